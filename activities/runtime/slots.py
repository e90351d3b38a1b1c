"""Waiting for a free slot under limits that hold across all workers. No timeout runs meanwhile."""

import asyncio
import random
import uuid
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import timedelta

from activities.runtime.halting import Halted
from activities.runtime.step import DATABASE_IS_AWAY, Step
from masthead.errors import NeedsAttention
from masthead.models.causes import Cause
from masthead.phrases import Phrase
from memory.coordination import leases
from memory.database import Database
from memory.history import calls

LEASE = timedelta(seconds=8)
_RENEW_SECONDS = 2
_FIRST_POLL_SECONDS, _LONGEST_POLL_SECONDS = 0.05, 0.5


@asynccontextmanager
async def slot(db: Database, name: str, at_once: int) -> AsyncIterator[None]:
    holder = uuid.uuid4().hex
    await _take(db, name, at_once, holder, LEASE)
    renewing = asyncio.create_task(_renew(db, holder))
    try:
        yield
    finally:
        renewing.cancel()
        with suppress(*DATABASE_IS_AWAY):  # It will expire.
            await leases.give_back(db, holder)


@asynccontextmanager
async def at_service(
    step: Step, service: str, *, at_once: int | None = None, interval: float = 0
) -> AsyncIterator[None]:
    """A slot at a provider or engine. The user's own limits overrule `at_once` and `interval`."""
    limit = step.team.limit_on(service)
    at_once = limit.concurrency or at_once
    interval = 60 / limit.requests_per_minute if limit.requests_per_minute else interval
    agent = step.task.performer()
    own = step.team.agents.get(agent)
    async with AsyncExitStack() as held:
        if own and own.concurrency:
            await held.enter_async_context(slot(step.db, f"agent:{agent}", own.concurrency))
        if at_once:
            await held.enter_async_context(slot(step.db, f"service:{service}", at_once))
        if interval:  # A lease that is never given back spaces the requests.
            await _take(step.db, f"pace:{service}", 1, "", timedelta(seconds=interval))
        yield


async def reserve(step: Step, *, tokens: int, usd: float | None) -> None:
    """Set aside the most that a call can cost, or park the run before it would overspend."""
    brief = step.owner.brief if step.owner else None
    if brief is None or not (brief.budget_usd or brief.max_tokens):
        return
    if brief.budget_usd and usd is None:
        raise NeedsAttention(
            Phrase(
                "budget_unpriced",
                "The budget cannot be kept, because a model's price is unknown. "
                "Give it under [prices] in masthead.toml.",
            )
        )
    earlier = step.outcome.calls  # Those of this attempt, which are not in the ledger yet.
    tokens += sum(call.tokens_in + call.tokens_out for call in earlier if call.kind == "chat")
    usd = (usd or 0) + sum(call.cost_usd or 0 for call in earlier)
    while True:
        verdict = await calls.reserve(
            step.db,
            step.run.id,
            step.key,
            tokens=tokens,
            usd=usd,
            max_tokens=brief.max_tokens,
            budget_usd=brief.budget_usd,
        )
        if verdict == "granted":
            return
        if verdict in ("over_budget", "over_tokens"):
            spent = await calls.usage(step.db, step.run.id)
            if verdict == "over_budget":
                limit, needed = f"${brief.budget_usd:g}", (spent.cost_usd or 0) + usd
            else:
                limit, needed = f"{brief.max_tokens:,}", spent.tokens_in + spent.tokens_out + tokens
            raise Halted(Cause(kind=verdict, detail=limit, needed=needed), step.run.id)
        await asyncio.sleep(_LONGEST_POLL_SECONDS)


async def _take(db: Database, name: str, at_once: int, holder: str, lifetime: timedelta) -> None:
    pause = _FIRST_POLL_SECONDS
    while not await leases.take(db, name, at_once, holder, lifetime):
        await asyncio.sleep(pause * random.uniform(0.5, 1))
        pause = min(pause * 1.5, _LONGEST_POLL_SECONDS)


async def _renew(db: Database, holder: str) -> None:
    while True:
        await asyncio.sleep(_RENEW_SECONDS)
        with suppress(*DATABASE_IS_AWAY):
            await leases.renew(db, holder, LEASE)
