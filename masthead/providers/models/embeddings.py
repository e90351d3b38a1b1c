"""Embeddings, from a provider or from a small model on this machine."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import openai

from masthead.errors import ContextOverflow, ProviderError, Rejected, Transient
from masthead.models.access import Access
from masthead.providers.models import local_encoders
from masthead.providers.models.model_clients import client_for
from masthead.providers.models.model_endpoints import (
    PROVIDERS,
    Endpoint,
    endpoint_for,
    name_of,
    provider_of,
)
from masthead.providers.models.model_errors import (
    Fault,
    fault_in,
    fault_of,
    sort_fault,
    unreachable,
)
from masthead.text import estimate_tokens

TIMEOUT_SECONDS = 60
SELF_HOSTED_TIMEOUT_SECONDS = 300
# Only the start of a longer text is embedded, which keeps a full batch within providers' limits.
MAX_TOKENS_A_TEXT = 1500
_SHORTEST_START = 200  # In characters.
_REMEDY = "Set EMBEDDING to another model, or to none."

_largest_batches: dict[tuple[str, str], int] = {}  # Lowered when a server refuses a batch.


@dataclass(frozen=True)
class Embedded:
    vectors: list[list[float]]
    tokens: int


def batch_size(model: str) -> int:
    return PROVIDERS[provider_of(model)].embedding_batch


async def embed(model: str, texts: Sequence[str], access: Access) -> Embedded:
    """A vector for each of up to `batch_size(model)` texts, in their order.

    A request that the server finds too large is split.
    """
    if not texts:
        return Embedded([], 0)
    if provider_of(model) == "local":
        return Embedded(await asyncio.to_thread(local_encoders.embed, name_of(model), texts), 0)

    endpoint = endpoint_for(model, access)
    left = [_fitted(text) for text in texts]
    vectors: list[list[float]] = []
    tokens = 0
    while left:
        batch = left[: _largest_batches.get((endpoint.url, endpoint.name), len(left))]
        try:
            answer = await _request(endpoint, batch, access)
        except ContextOverflow as too_large:
            if len(batch) > 1:
                _largest_batches[endpoint.url, endpoint.name] = (len(batch) + 1) // 2
            elif len(batch[0]) > _SHORTEST_START:
                left[0] = batch[0][: len(batch[0]) // 2]
            else:
                raise Rejected(f"{too_large} {_REMEDY}") from None
        except ProviderError as error:
            error.billed = (tokens, 0)
            raise
        else:
            vectors += answer.vectors
            tokens += answer.tokens
            del left[: len(batch)]
    return Embedded(vectors, tokens)


async def _request(endpoint: Endpoint, inputs: list[str], access: Access) -> Embedded:
    model = endpoint.model
    timeout = SELF_HOSTED_TIMEOUT_SECONDS if endpoint.self_hosted else TIMEOUT_SECONDS
    try:
        async with asyncio.timeout(timeout):
            answer = await client_for(endpoint, access).post(
                "/embeddings",
                body={"model": endpoint.name, "input": inputs, "encoding_format": "float"},
                cast_to=object,
            )
        if not isinstance(answer, dict):
            failure = _sorted(Fault(404, "it answered with a page", ""), endpoint, access)
        elif answer.get("error"):
            failure = _sorted(fault_in(answer, access), endpoint, access)
        else:
            return _read(answer, inputs)
    except TimeoutError:
        failure = Transient(f"{model} did not answer in {timeout} s.")
    except openai.APIConnectionError as error:
        failure = unreachable(error, endpoint, access)
    except openai.APIError as error:
        failure = _sorted(fault_of(error, access), endpoint, access)
    except (ValueError, TypeError, AttributeError, KeyError):
        failure = Transient(f"{model} sent something other than a vector for each text.")
    raise failure  # Not in a handler, where it would be chained to an error that quotes a key.


def _fitted(text: str) -> str:
    start = text[: MAX_TOKENS_A_TEXT * 4]
    kept = len(start) * MAX_TOKENS_A_TEXT // max(MAX_TOKENS_A_TEXT, estimate_tokens(start))
    return start[:kept].strip() or "."  # Providers refuse an empty text.


def _read(answer: dict[str, Any], inputs: list[str]) -> Embedded:
    items = sorted(answer["data"], key=lambda item: item.get("index") or 0)
    vectors = [list(map(float, item["embedding"])) for item in items]
    whole = all(v and len(v) == len(vectors[0]) and math.isfinite(sum(v)) for v in vectors)
    if not whole or len(vectors) != len(inputs):
        raise ValueError("not a vector for each text")
    tokens = int((answer.get("usage") or {}).get("prompt_tokens") or 0)
    return Embedded(vectors, tokens or sum(map(estimate_tokens, inputs)))


def _sorted(fault: Fault, endpoint: Endpoint, access: Access) -> ProviderError:
    failure = sort_fault(fault, endpoint, access)
    # A 403 means that the key is sound, but may not use this model.
    if fault.status in {400, 403, 404, 405, 501} and not isinstance(failure, ContextOverflow):
        return Rejected(
            f"{endpoint.model} gave no embeddings ({fault.said or fault.status}). {_REMEDY}"
        )
    return failure
