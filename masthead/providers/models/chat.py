"""One streamed chat request. Nothing here retries: the errors say whether to."""

import asyncio
import json
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any

import httpx2
import openai

from masthead.errors import (
    ContextOverflow,
    NeedsAttention,
    ProviderError,
    Rejected,
    SpoiledReply,
    Transient,
)
from masthead.models.access import Access
from masthead.models.prompt import Completion, Prompt
from masthead.providers.models.chat_requests import learn_refusal, request_body
from masthead.providers.models.cut_prompts import window_if_cut
from masthead.providers.models.model_clients import client_for
from masthead.providers.models.model_endpoints import Endpoint, endpoint_for, reasoning_allowance
from masthead.providers.models.model_errors import fault_of, sort_fault, unreachable
from masthead.providers.models.replies import without_thinking
from masthead.text import clean, estimate_tokens, one_line

__all__ = ["Completion", "Prompt", "complete", "reasoning_allowance"]

# These bound the whole call, for a server that trickles, or that ignores the token limit.
SLOWEST_TOKENS_PER_SECOND = 10
SLOWEST_LOCAL_TOKENS_PER_SECOND = 1
MOST_CHARACTERS_PER_TOKEN = 20
USAGE_SECONDS = 3  # How long a finished reply waits for its token counts.

_DONE = object()
_BROKEN_OFF = frozenset({"error", "abort", "insufficient_system_resource"})


@dataclass
class _Reply:
    text: str = ""
    thinking: str = ""
    refusal: str = ""
    finish: str = ""
    tokens_in: int = 0
    tokens_out: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    has_begun: bool = False

    def add(self, chunk: dict[str, Any]) -> None:
        self.has_begun = True
        for choice in (chunk.get("choices") or [])[:1]:
            part = choice.get("delta") or choice.get("message") or {}
            self._add_content(part.get("content") or "")
            self.thinking += part.get("reasoning_content") or part.get("reasoning") or ""
            self.refusal += part.get("refusal") or ""
            if choice.get("finish_reason") in _BROKEN_OFF:
                raise ConnectionError("it broke off its reply")
            self.finish = choice.get("finish_reason") or self.finish
        if usage := chunk.get("usage"):
            details = usage.get("prompt_tokens_details") or {}
            self.tokens_in = int(usage.get("prompt_tokens") or 0)
            # Gemini counts its thinking in the total alone.
            rest = int(usage.get("total_tokens") or 0) - self.tokens_in if self.tokens_in else 0
            self.tokens_out = max(int(usage.get("completion_tokens") or 0), rest)
            cached = details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens")
            self.cached_tokens = int(cached or 0)
            self.cache_write_tokens = int(details.get("cache_write_tokens") or 0)

    def _add_content(self, content: str | list[Any]) -> None:
        for part in content if isinstance(content, list) else [content]:
            if isinstance(part, str):
                self.text += part
            elif part.get("type", "text") in {"text", "output_text"}:
                self.text += part.get("text") or ""
            else:
                self.refusal += part.get("refusal") or ""
                self.thinking += str(part.get("thinking") or "")

    def end(self, limit: int) -> None:
        """Called when the stream is complete. Supplies a finish reason if the server gave none."""
        if not self.finish and (self.text or self.thinking or self.refusal):
            self.finish = "length" if self.tokens_out >= limit or not self.text else "stop"

    def completion(self, body: dict[str, Any]) -> Completion:
        sent = [message["content"] for message in body["messages"]]
        sent.append(json.dumps(body.get("response_format", "")))
        filtered = "The provider's content filter withheld the reply."
        return Completion(
            text=clean(without_thinking(self.text)),
            tokens_in=self.tokens_in or estimate_tokens("".join(sent)),
            tokens_out=self.tokens_out or estimate_tokens(self.thinking + self.text + self.refusal),
            cached_tokens=min(self.cached_tokens, self.tokens_in),
            cache_write_tokens=min(self.cache_write_tokens, self.tokens_in),
            cut=self.finish in {"length", "max_tokens"},
            refusal=one_line(self.refusal) or (filtered if self.finish == "content_filter" else ""),
        )


async def complete(
    model: str,
    prompt: Prompt,
    access: Access,
    *,
    timeout: float,
    on_text: Callable[[str], None] | None = None,
) -> Completion:
    """Ask once. `timeout` is the longest silence, and `on_text` gets the text so far.

    A reply that was cut or refused is returned and not raised, because it was billed.
    If the server read only a part of the prompt, ContextOverflow is raised.
    """
    endpoint = endpoint_for(model, access)
    reply, counted = await _request(endpoint, prompt, access, timeout, on_text)
    tokens_in, tokens_out = reply.tokens_in, reply.tokens_out

    async def count(trial: Prompt) -> int:
        nonlocal tokens_in, tokens_out
        answer, counted = await _request(endpoint, trial, access, timeout, None)
        tokens_in, tokens_out = tokens_in + answer.tokens_in, tokens_out + answer.tokens_out
        return counted

    try:
        if window := await window_if_cut(endpoint, prompt, counted, count):
            raise ContextOverflow(
                f"{model} read only {counted:,} tokens of a longer prompt.", window=window
            )
    except ProviderError as error:
        error.billed = (error.billed[0] + tokens_in, error.billed[1] + tokens_out)
        raise
    return replace(reply, tokens_in=tokens_in, tokens_out=tokens_out)


async def _request(
    endpoint: Endpoint,
    prompt: Prompt,
    access: Access,
    timeout: float,
    on_text: Callable[[str], None] | None,
) -> tuple[Completion, int]:
    """The reply, and the server's own count of the prompt's tokens, or 0 if it gave none."""
    model = endpoint.model
    body = request_body(endpoint, prompt)
    is_slow = endpoint.self_hosted or prompt.small
    pace = SLOWEST_LOCAL_TOKENS_PER_SECOND if is_slow else SLOWEST_TOKENS_PER_SECOND
    longest = 2 * timeout + prompt.max_tokens / pace
    now = asyncio.get_running_loop().time
    deadline = now() + longest
    reply = _Reply()
    silence = timeout if "stream" in body else longest
    failure: ProviderError = Transient(f"{model} stopped before the end of its reply.")
    try:
        async with (
            asyncio.timeout(silence) as clock,
            aclosing(_chunks(endpoint, body, access)) as chunks,
        ):
            async for chunk in chunks:
                known = len(reply.text)
                if chunk is _DONE:
                    reply.end(prompt.max_tokens)
                else:
                    reply.add(chunk)
                if len(reply.text) > prompt.max_tokens * MOST_CHARACTERS_PER_TOKEN + 1000:
                    reply.finish = "length"
                    break
                if on_text and reply.text[known:] and (text := clean(without_thinking(reply.text))):
                    on_text(text)
                patience = min(timeout, USAGE_SECONDS) if reply.finish else timeout
                clock.reschedule(min(deadline, now() + patience))
    except TimeoutError:
        failure = Transient(
            f"{model} had not finished after {longest:.0f} s."
            if now() >= deadline
            else f"{model} was silent for {timeout:g} s (MASTHEAD_MODEL_TIMEOUT)."
        )
    except (openai.APIConnectionError, httpx2.HTTPError, ConnectionError) as error:
        failure = unreachable(error, endpoint, access)
    except openai.APIError as error:
        failure = _sorted(error, endpoint, body, access)
    except (ValueError, TypeError, AttributeError, KeyError):
        failure = Transient(f"{model} sent something that is not a chat reply.")
    if reply.finish:  # Whatever broke after that, the reply is whole, and paid for.
        return reply.completion(body), reply.tokens_in
    if reply.has_begun or isinstance(failure, SpoiledReply):
        so_far = reply.completion(body)
        failure.billed = (so_far.tokens_in, max(so_far.tokens_out, failure.billed[1]))
    raise failure  # Not in a handler, where it would be chained to an error that quotes a key.


async def _chunks(
    endpoint: Endpoint, body: dict[str, Any], access: Access
) -> AsyncGenerator[Any, None]:
    # Chunks stay plain dictionaries: servers differ in their fields, and validation is slow.
    stream = await client_for(endpoint, access).post(
        "/chat/completions",
        body=body,
        cast_to=object,
        stream=True,
        stream_cls=openai.AsyncStream[object],
    )
    async with stream:
        response = stream.response
        kind = response.headers.get("content-type", "")
        if "html" in kind:
            raise NeedsAttention(
                f"{endpoint.provider.url_setting} leads to a web page, not to a model's API. "
                "Such an address usually ends in /v1."
            )
        if "application/json" in kind:  # The server does not stream, or reports an error.
            yield _parsed(await response.aread(), response)
            yield _DONE
            return
        # We read the events ourselves because the openai library hides [DONE]. If a server gives
        # no finish reason, only [DONE] shows that the reply is whole. Some omit the content type.
        response.headers["content-type"] = "text/event-stream"
        async for event in httpx2.EventSource(response):
            if event.data.startswith("[DONE]"):
                yield _DONE
            elif event.data.strip():
                yield _parsed(event.data, response)


def _parsed(data: str | bytes, response: httpx2.Response) -> Any:
    chunk = json.loads(data)
    if chunk.get("error"):
        raise openai.APIError("", response.request, body=chunk["error"])
    return chunk


def _sorted(
    error: openai.APIError, endpoint: Endpoint, body: dict[str, Any], access: Access
) -> ProviderError:
    fault = fault_of(error, access)
    failure = sort_fault(fault, endpoint, access)
    if isinstance(failure, Rejected | NeedsAttention) and (
        part := learn_refusal(endpoint, body, fault)
    ):
        return Transient(
            f"{endpoint.model} does not accept {part}, so it is asked another way.", retry_after=0
        )
    return failure
