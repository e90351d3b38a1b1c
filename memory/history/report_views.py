"""Queries for showing a report, each of which needs only one trip to Postgres."""

from typing import Any

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.dialects.postgresql import aggregate_order_by

from masthead.models.messages import Envelope
from masthead.models.report import Report
from memory.database import Database
from memory.history.reports import from_row
from memory.tables.runs import messages, reports, runs

_OF_A_REVIEW = ("proposal", "revision", "vote", "ruling")


async def with_reviews(
    db: Database, run_id: str, version: int | None
) -> tuple[Report, list[Envelope]] | None:
    """A version, by default the run's present one, and the messages of the reviews before it."""
    in_order: ColumnElement[Any] = aggregate_order_by(messages.c.envelope, messages.c.seq)
    said = select(func.jsonb_agg(in_order)).where(
        messages.c.run_id == run_id,
        messages.c.at <= reports.c.created_at,
        messages.c.envelope["type"].astext.in_(_OF_A_REVIEW),
    )
    wanted = func.coalesce(version, runs.c.version, reports.c.version)
    query = (
        select(reports.c.report, reports.c.makeup, said.scalar_subquery().label("said"))
        .join_from(reports, runs)
        .where(reports.c.run_id == run_id, reports.c.version == wanted)
        .order_by(reports.c.version.desc())
        .limit(1)
    )
    async with db.begin() as connection:
        row = (await connection.execute(query)).first()
    return (from_row(row), list(map(Envelope.model_validate, row.said or ()))) if row else None


async def last_with_claim(db: Database, run_id: str, claim_id: str) -> tuple[int, str] | None:
    """The latest version that has this claim, and the claim's text there."""
    claims = reports.c.report["claims"]
    query = (
        select(reports.c.version, claims)
        .where(reports.c.run_id == run_id, claims.contains([{"id": claim_id}]))
        .order_by(reports.c.version.desc())
        .limit(1)
    )
    async with db.begin() as connection:
        found = (await connection.execute(query)).first()
    if found is None:
        return None
    return found.version, next(each["text"] for each in found[1] if each["id"] == claim_id)
