"""Sums over the steps and calls of one run, or of all recent ones."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Executable, Float, case, cast, func, select

from memory.database import Database
from memory.tables.runs import calls, runs, steps

Figures = dict[str, Any]


@dataclass(frozen=True)
class Period:
    run_id: str | None
    recent: timedelta  # Applies when no run is named.

    def holds(self, run_id: ColumnElement[str], time: ColumnElement[Any]) -> ColumnElement[bool]:
        return time > func.now() - self.recent if self.run_id is None else run_id == self.run_id


async def totals(db: Database, scope: Period, first_task: str, last_task: str) -> Figures:
    """The number of runs that have ended, and the median and p95 of their latest execution."""
    began = func.max(steps.c.queued_at).filter(steps.c.task == first_task)
    ended = func.max(steps.c.ended_at).filter(steps.c.task == last_task)
    lengths = (
        select(_seconds(ended - began).label("seconds"))
        .select_from(runs.join(steps))
        .where(scope.holds(runs.c.id, runs.c.created_at))
        .group_by(runs.c.id)
        .having(ended > began)
        .subquery()
    )
    query = select(
        func.count().label("runs"),
        func.coalesce(_percentile(0.5, lengths.c.seconds), 0.0).label("seconds"),
        func.coalesce(_percentile(0.95, lengths.c.seconds), 0.0).label("p95_seconds"),
    )
    return (await _rows(db, query))[0]


async def by_agent(db: Database, scope: Period) -> list[Figures]:
    """Totals for each agent. The times of steps that ran at once are all added up."""
    time = (
        select(
            steps.c.agent,
            func.count().label("steps"),
            func.coalesce(_seconds(func.sum(steps.c.ended_at - steps.c.started_at)), 0.0).label(
                "seconds"
            ),
        )
        .where(scope.holds(steps.c.run_id, steps.c.queued_at))
        .group_by(steps.c.agent)
    )
    chat = calls.c.kind == "chat"
    spending = (
        select(
            calls.c.agent,
            _whole(func.sum(calls.c.tokens_in).filter(chat)).label("tokens_in"),
            _whole(func.sum(calls.c.tokens_out).filter(chat)).label("tokens_out"),
            case((func.every(calls.c.cost_usd.is_not(None)), func.sum(calls.c.cost_usd))).label(
                "cost_usd"
            ),
        )
        .where(scope.holds(calls.c.run_id, calls.c.started_at))
        .group_by(calls.c.agent)
    )
    nothing = {
        "agent": "",
        "steps": 0,
        "seconds": 0.0,
        "tokens_in": 0,
        "tokens_out": 0,
        "cost_usd": 0.0,
    }
    agents: dict[str, Figures] = {}
    for row in [*await _rows(db, time), *await _rows(db, spending)]:
        agents[row["agent"]] = agents.get(row["agent"], nothing) | row
    return sorted(agents.values(), key=lambda row: -row["seconds"])


async def by_service(db: Database, scope: Period) -> list[Figures]:
    """Pages count as one service, since there may be thousands of sites."""
    service = case((calls.c.kind == "page", "web pages"), else_=calls.c.service).label("service")
    real = ~calls.c.cached
    query = (
        select(
            service,
            calls.c.kind,
            func.count().filter(real).label("calls"),
            func.count().filter(real, ~calls.c.ok).label("failures"),
            func.count().filter(calls.c.cached).label("cache_hits"),
            _percentile(0.95, case((real, calls.c.seconds))).label("p95_seconds"),
        )
        .where(scope.holds(calls.c.run_id, calls.c.started_at))
        .group_by(calls.c.kind, service)
        .order_by(calls.c.kind, service)
    )
    return await _rows(db, query)


def _seconds(interval: ColumnElement[Any]) -> ColumnElement[float]:
    return cast(func.extract("epoch", interval), Float)


def _whole(total: ColumnElement[Any]) -> ColumnElement[int]:
    return cast(func.coalesce(total, 0), BigInteger)


def _percentile(share: float, values: ColumnElement[Any]) -> ColumnElement[Any]:
    return func.percentile_cont(share).within_group(values)


async def _rows(db: Database, query: Executable) -> list[Figures]:
    async with db.begin() as connection:
        return [dict(row) for row in (await connection.execute(query)).mappings()]
