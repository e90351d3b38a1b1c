"""The ledger of outside calls: what a run has spent, and how each service has been doing."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from masthead.models.base import Frozen
from masthead.models.report import Usage
from memory.database import Database
from memory.tables.runs import calls, runs, steps

CallKind = Literal["chat", "embedding", "search", "page", "tool"]
# A reservation expires after this, in case its worker died. No call takes as long.
RESERVATION_LIFETIME = timedelta(hours=1)
NO_USAGE = Usage(cost_usd=0.0)


class Call(Frozen):
    id: str
    step: str
    agent: str
    kind: CallKind
    service: str  # A model, an engine, a host or a tool.
    started_at: datetime
    seconds: float = 0.0
    ok: bool = True
    cached: bool = False
    probe: bool = False  # A test call, made only to see whether the service works.
    tokens_in: int = 0
    tokens_out: int = 0
    cost_usd: float | None = 0.0  # None: the price is unknown.


async def usage(db: Database, run_id: str) -> Usage:
    async with db.begin() as connection:
        return await _usage(connection, run_id)


async def usages(db: Database, run_ids: Collection[str]) -> dict[str, Usage]:
    """What each of these runs has spent. A run that has made no call is left out."""
    async with db.begin() as connection:
        return await _usages(connection, run_ids)


async def _usage(connection: AsyncConnection, run_id: str) -> Usage:
    return (await _usages(connection, [run_id])).get(run_id, NO_USAGE)


async def _usages(connection: AsyncConnection, run_ids: Collection[str]) -> dict[str, Usage]:
    chat = calls.c.kind == "chat"
    query = select(
        calls.c.run_id,
        func.coalesce(func.sum(calls.c.tokens_in).filter(chat), 0),
        func.coalesce(func.sum(calls.c.tokens_out).filter(chat), 0),
        func.count().filter(calls.c.kind == "search", calls.c.ok, ~calls.c.cached),
        func.coalesce(func.sum(calls.c.cost_usd), 0.0),
        func.count().filter(calls.c.cost_usd.is_(None)),
    ).where(calls.c.run_id.in_(run_ids))
    rows = await connection.execute(query.group_by(calls.c.run_id))
    return {
        run_id: Usage(
            tokens_in=int(tokens_in),
            tokens_out=int(tokens_out),
            searches=searches,
            cost_usd=None if unpriced else cost,
        )
        for run_id, tokens_in, tokens_out, searches, cost, unpriced in rows
    }


async def models(db: Database, run_id: str) -> tuple[str, ...]:
    """The chat models that answered for this run."""
    answered = (calls.c.run_id == run_id) & (calls.c.kind == "chat") & calls.c.ok & ~calls.c.probe
    query = select(calls.c.service).where(answered).distinct().order_by(calls.c.service)
    async with db.begin() as connection:
        return tuple(await connection.scalars(query))


async def paid_failures(db: Database, run_id: str, step: str) -> int:
    """How many of a step's calls failed after the model had begun to write."""
    failed = (calls.c.run_id == run_id) & (calls.c.step == step) & ~calls.c.ok & ~calls.c.probe
    async with db.begin() as connection:
        found = await connection.execute(select(func.count()).where(failed, calls.c.tokens_out > 0))
    return found.scalar_one()


async def reserve(
    db: Database,
    run_id: str,
    step: str,
    *,
    tokens: int,
    usd: float,
    max_tokens: int | None,
    budget_usd: float | None,
) -> Literal["granted", "wait", "over_tokens", "over_budget"]:
    """Set aside the most that a call can cost. "wait" means it may fit once others have ended."""
    in_flight = select(
        func.coalesce(func.sum(steps.c.reserved_tokens), 0),
        func.coalesce(func.sum(steps.c.reserved_usd), 0.0),
    ).where(
        steps.c.run_id == run_id,
        steps.c.key != step,
        steps.c.updated_at > func.now() - RESERVATION_LIFETIME,
    )
    priced = select(func.coalesce(func.sum(calls.c.cost_usd), 0.0)).where(calls.c.run_id == run_id)
    async with db.begin() as connection:
        await connection.execute(
            select(runs.c.id).where(runs.c.id == run_id).with_for_update(key_share=True)
        )
        # Reservations are read first: a call that ends in between is counted twice, not missed.
        held_tokens, held_usd = (await connection.execute(in_flight)).one()
        spent = await _usage(connection, run_id)
        spent_usd = (await connection.execute(priced)).scalar_one()
        tokens_left = (max_tokens or float("inf")) - spent.tokens_in - spent.tokens_out - tokens
        usd_left = (budget_usd or float("inf")) - spent_usd - usd
        if tokens_left < 0:
            return "over_tokens"
        if usd_left < 0:
            return "over_budget"
        if int(held_tokens) > tokens_left or held_usd > usd_left:
            return "wait"
        await connection.execute(
            update(steps)
            .where(steps.c.run_id == run_id, steps.c.key == step)
            .values(reserved_tokens=tokens, reserved_usd=usd, updated_at=func.now())
        )
    return "granted"


async def listing(db: Database, run_id: str | None = None, *, days: int = 7) -> list[Call]:
    """One run's calls, or everyone's in the last days."""
    recent = calls.c.started_at > func.now() - timedelta(days=days)
    query = select(calls).where(recent if run_id is None else calls.c.run_id == run_id)
    async with db.begin() as connection:
        rows = await connection.execute(query.order_by(calls.c.started_at))
    return [Call.model_validate(row._asdict()) for row in rows]


async def latest(db: Database, service: str, within: timedelta, limit: int) -> list[Call]:
    """A service's latest real calls, from any run, newest first."""
    query = (
        select(calls)
        .where(calls.c.service == service, ~calls.c.cached)
        .where(calls.c.started_at > func.now() - within)
        .order_by(calls.c.started_at.desc())
        .limit(limit)
    )
    async with db.begin() as connection:
        return [Call.model_validate(row._asdict()) for row in await connection.execute(query)]
