"""Vectors for queries and passages. Where they cannot be had, keywords rank alone."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from activities.runtime import slots
from activities.runtime.billing import charge
from activities.runtime.halting import blamed_on
from activities.runtime.preflight import require_models
from activities.runtime.step import Step, persistently
from masthead.errors import ProviderError, Rejected, Transient
from masthead.models.evidence import Passage
from masthead.providers.models import embeddings
from masthead.providers.models.model_endpoints import provider_of
from masthead.providers.models.prices import cost
from masthead.text import estimate_tokens
from memory.search import vectors

# About a minute. A longer outage will hold up the chat model anyway, and be waited out there.
MAX_ATTEMPTS = 8


async def embed(
    step: Step,
    model: str,
    *,
    queries: Sequence[str] = (),
    passages: Sequence[Passage] = (),
    indexed: bool = False,
) -> None:
    """Each reply is stored before the next request, so a retry pays only for what is left."""
    items: list[str | Passage] = [*queries, *passages]
    size = embeddings.batch_size(model)
    for start in range(0, len(items), size):
        batch = items[start : start + size]
        texts = [item if isinstance(item, str) else item.text for item in batch]
        with blamed_on("ranking_model"):
            found = await _request(step, model, texts)
        asked = [item for item in batch if isinstance(item, str)]
        read = [item for item in batch if isinstance(item, Passage)]
        if asked:
            await persistently(
                partial(vectors.remember, step.db, model, asked, found[: len(asked)])
            )
        if read:
            store = partial(vectors.store, step.db, model, read, found[len(asked) :])
            await persistently(partial(store, indexed=indexed))


async def or_keywords(step: Step, work: Callable[[], Awaitable[None]]) -> str:
    """Run `work`. If embedding fails for good, return a note that says why, and otherwise ""."""
    try:
        await work()
    except (Rejected, Transient) as error:
        if isinstance(error, Transient) and step.attempt < MAX_ATTEMPTS:
            raise
        note = f"Ranking by keywords alone. {error}"
        step.say("note", note, once=True)
        return note
    return ""


async def vector_of(step: Step, texts: Sequence[str]) -> dict[str, list[float]]:
    """Vectors for memories and their queries, by text. Empty if there is no embedding model."""
    model = step.team.embedding
    if model is None:
        return {}
    known = await vectors.cached(step.db, model, texts)
    missing = [text for text in dict.fromkeys(texts) if text not in known]
    if missing and not await or_keywords(step, lambda: embed(step, model, queries=missing)):
        return await vectors.cached(step.db, model, texts)
    return known


async def _request(step: Step, model: str, texts: Sequence[str]) -> list[list[float]]:
    prices = step.team.prices
    await require_models(step)
    async with slots.at_service(step, provider_of(model)):
        most = cost(model, 2 * sum(map(estimate_tokens, texts)), 0, prices=prices)
        await slots.reserve(step, tokens=0, usd=most)
        async with step.calling("embedding", model) as bill:
            try:
                reply = await embeddings.embed(model, texts, step.access)
            except ProviderError as error:
                if any(error.billed):
                    charge(step, bill, model, *error.billed)
                raise
            charge(step, bill, model, reply.tokens, 0)
    return reply.vectors
