"""Reads the progress of many runs at once, in the same few queries for any number of them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime

from sqlalchemy import BigInteger, Text, column, func, select, values

from masthead.models.base import Frozen
from masthead.models.report import Skipped
from memory import collections
from memory.database import Database
from memory.history.messages import Logged
from memory.history.runs import Run
from memory.history.steps import RecordedStep
from memory.tables.knowledge import documents, holdings, sources
from memory.tables.runs import messages, runs, steps

LATEST_SOURCES = 8


class SourceRead(Frozen):
    kind: str
    title: str
    url: str


async def fingerprints(db: Database, run_ids: Collection[str]) -> dict[str, str]:
    """For each run that exists, a text that changes whenever the run, a step or its log does."""
    stepping = func.concat(func.max(steps.c.updated_at), func.sum(func.length(steps.c.preview)))
    query = select(
        runs.c.id,
        func.concat_ws(
            " ",
            runs.c.updated_at,
            select(stepping).where(steps.c.run_id == runs.c.id).scalar_subquery(),
            select(func.count()).where(messages.c.run_id == runs.c.id).scalar_subquery(),
        ),
    ).where(runs.c.id.in_(run_ids))
    async with db.begin() as connection:
        return {row[0]: row[1] for row in await connection.execute(query)}


async def runs_of(db: Database, run_ids: Collection[str]) -> list[tuple[Run, datetime]]:
    """The runs, each with the time at which its latest execution (such as a `redo`) began."""
    opened = select(func.max(steps.c.started_at)).where(
        steps.c.run_id == runs.c.id, steps.c.task == "OpenRun"
    )
    query = select(runs, opened.scalar_subquery().label("opened_at")).where(runs.c.id.in_(run_ids))
    async with db.begin() as connection:
        rows = await connection.execute(query)
    return [(Run.model_validate(row._asdict()), row.opened_at or row.created_at) for row in rows]


async def unfinished_steps(db: Database, run_ids: Collection[str]) -> dict[str, list[RecordedStep]]:
    query = select(steps).where(
        steps.c.run_id.in_(run_ids), steps.c.state.in_(["running", "retrying", "parked"])
    )
    found = defaultdict(list)
    async with db.begin() as connection:
        for row in await connection.execute(query.order_by(steps.c.queued_at)):
            found[row.run_id].append(RecordedStep.model_validate(row._asdict()))
    return found


async def messages_after(db: Database, last: Mapping[str, int]) -> dict[str, list[Logged]]:
    """For each run, what was logged after the message with that number."""
    heard = values(column("run_id", Text), column("seq", BigInteger), name="heard")
    heard = heard.data(list(last.items()))
    query = select(messages).join(
        heard, (heard.c.run_id == messages.c.run_id) & (messages.c.seq > heard.c.seq)
    )
    found = defaultdict(list)
    async with db.begin() as connection:
        for row in await connection.execute(query.order_by(messages.c.seq)):
            found[row.run_id].append(Logged.model_validate(row._asdict()))
    return found


async def unread_files(db: Database, run_ids: Collection[str]) -> dict[str, list[Skipped]]:
    """The files that each run was given, and could not read."""
    owners = {collections.docs(run_id): run_id for run_id in run_ids}
    query = select(documents.c.collection, documents.c.name, documents.c.reason).where(
        documents.c.collection.in_(owners), documents.c.state == "skipped"
    )
    found = defaultdict(list)
    async with db.begin() as connection:
        for row in await connection.execute(query.order_by(documents.c.name)):
            found[owners[row.collection]].append(Skipped(name=row.name, reason=row.reason))
    return found


async def sources_read(
    db: Database, run_ids: Collection[str]
) -> tuple[dict[str, int], dict[str, list[SourceRead]]]:
    """How many sources each run holds, and the latest of them."""
    owners = values(column("collection", Text), column("run_id", Text), name="owners").data(
        [(named(each), each) for each in run_ids for named in (collections.run, collections.docs)]
    )
    run_id, newest = owners.c.run_id, (func.min(holdings.c.held_at).desc(), holdings.c.source)
    ranked = (
        select(
            run_id,
            holdings.c.source,
            func.row_number().over(partition_by=run_id, order_by=newest).label("place"),
            func.count().over(partition_by=run_id).label("total"),
        )
        .join(holdings, holdings.c.collection == owners.c.collection)
        .group_by(run_id, holdings.c.source)
        .subquery()
    )
    query = (
        select(ranked, sources.c.kind, sources.c.url, sources.c.record["title"].label("title"))
        .join(sources, sources.c.number == ranked.c.source)
        .where(ranked.c.place <= LATEST_SOURCES)
        .order_by(ranked.c.place)
    )
    counts, latest = {}, defaultdict(list)
    async with db.begin() as connection:
        for row in await connection.execute(query):
            counts[row.run_id] = row.total
            latest[row.run_id].append(SourceRead.model_validate(row._asdict()))
    return counts, latest
