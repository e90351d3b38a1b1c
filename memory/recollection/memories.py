"""What is remembered between runs, short-term and long-term.

Working memory is a run's own collection of sources, and its records (see `steps`).
"""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import (
    ColumnElement,
    Row,
    any_,
    cast,
    delete,
    exists,
    func,
    literal,
    select,
    true,
    update,
)
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from masthead.errors import InputError
from masthead.models.base import Frozen
from masthead.ranking.duplicates import restates
from masthead.ranking.keywords import fold
from masthead.text import clean, digest, estimate_tokens
from memory.database import Database, lock
from memory.recollection.memory_search import Match, indexed_words, matches
from memory.recollection.memory_upkeep import ACTIVE, LOCK
from memory.recollection.memory_upkeep import upkeep as upkeep
from memory.search import nearest
from memory.sources.evidence import any_of
from memory.tables.knowledge import memories, memory_vectors

Tier = Literal["short-term", "long-term"]
Kind = Literal["preference", "lesson", "decision", "finding", "report"]

MOST_CHARACTERS = 4000
REWARD = 0.5
HIGHEST_VALUE = 5.0
RELATED_COSINE = 0.35
LESSONS_ASSURED = 5  # Of a project's own, however the question is worded.

_CANDIDATES = 50
_RETRY_WINDOW = timedelta(minutes=10)
_RAISED = func.least(memories.c.value + REWARD, HIGHEST_VALUE)
_USED = {"used_at": func.now(), "decayed_at": func.now()}


class Memory(Frozen):
    id: str
    tier: Tier
    kind: Kind
    text: str
    project: str | None = None  # None: it applies to every project.
    run_id: str | None = None  # The run that learned it first.
    value: float = 1.0
    state: Literal["active", "archived", "forgotten"] = "active"
    created_at: datetime | None = None


async def add(
    db: Database,
    *,
    tier: Tier,
    kind: Kind,
    text: str,
    project: str | None,
    run_id: str | None = None,
    model: str | None = None,
    vector: Sequence[float] | None = None,
) -> Memory:
    """Remember a text, or strengthen the memory that already says it.

    What the user has forgotten comes back with the state "forgotten" and is not stored, unless it
    is a preference, which only the user can state.
    """
    text = clean(text).strip()
    if not 0 < len(text) <= MOST_CHARACTERS:
        raise InputError(f"A memory must have 1 to {MOST_CHARACTERS:,} characters of text.")
    fingerprint = digest(kind, " ".join(fold(text).split()).rstrip(".!。"), length=32)
    # A report belongs to its run, however alike those of two runs are.
    private = kind == "report"
    id_ = digest(fingerprint, ascii(project), f"{tier} {run_id}" if private else "", length=12)
    if model is not None and vector is not None:
        await nearest.ensure_index(db, memory_vectors, model, len(vector))

    async with db.begin() as connection:
        await lock(connection, LOCK)
        if kind != "preference" and await _was_forgotten(connection, fingerprint, project):
            return Memory(
                id=id_, tier=tier, kind=kind, text=text, project=project, state="forgotten"
            )
        this = memories.c.id == id_
        await connection.execute(delete(memories).where(this, ~ACTIVE))
        row = (await connection.execute(select(memories).where(this))).first()
        if row is None and not private and kind != "preference":
            row = await _restated(connection, kind, text, project, model, vector)
        if row is None:
            new = insert(memories).values(
                id=id_,
                fingerprint=fingerprint,
                tier=tier,
                kind=kind,
                state="active",
                project=project,
                runs=[run_id] if run_id else [],
                value=1.0,
                keywords=indexed_words(text),
                text=text,
            )
            row = (await connection.execute(new.returning(memories))).one()
        elif run_id and run_id not in row.runs:
            confirmed = update(memories).where(memories.c.id == row.id)
            confirmed = confirmed.values(runs=[*row.runs, run_id], value=_RAISED, **_USED)
            row = (await connection.execute(confirmed.returning(memories))).one()
        if model is not None and vector is not None:
            await _set_vector(connection, row.id, model, vector)
    return _memory(row)


async def recall(
    db: Database,
    text: str,
    *,
    project: str | None,
    model: str | None,
    vector: Sequence[float] | None,
    token_budget: int,
) -> list[Memory]:
    """What a run should know: preferences, the project's best lessons, then whatever is related."""
    among = _applies_to(project)
    is_preference = memories.c.kind == "preference"
    async with db.begin() as connection:
        preferences = await connection.execute(
            select(memories)
            .where(among, is_preference)
            .order_by(memories.c.created_at.desc(), memories.c.id)
        )
        lessons = await connection.scalars(
            select(memories.c.id)
            .where(among, memories.c.project == project, memories.c.kind == "lesson")
            .order_by(memories.c.value.desc(), memories.c.created_at.desc(), memories.c.id)
            .limit(_CANDIDATES)
        )
        found = await matches(
            connection,
            text,
            among & ~is_preference,
            model=model,
            vector=vector,
            wanted=_CANDIDATES,
            also=lessons.all(),
        )
    found.sort(key=lambda match: -(match.score + 0.05) * match.row.value**0.25)
    own = [m.row for m in found if m.row.kind == "lesson" and m.row.project == project]
    related = [match.row for match in found if _is_related(match)]
    ordered = [*preferences, *own[:LESSONS_ASSURED], *related, *own[LESSONS_ASSURED:]]

    recalled: dict[str, Memory] = {}
    for row in ordered:
        cost = estimate_tokens(row.text)
        if row.fingerprint not in recalled and cost <= token_budget:
            recalled[row.fingerprint] = _memory(row)
            token_budget -= cost
    return list(recalled.values())


async def search(
    db: Database,
    text: str,
    *,
    project: str | None,
    model: str | None,
    vector: Sequence[float] | None,
    limit: int,
) -> list[Memory]:
    """The closest memories that apply to a project or, with None, of all projects."""
    among = ACTIVE if project is None else _applies_to(project)
    async with db.begin() as connection:
        found = await matches(
            connection, text, among, model=model, vector=vector, wanted=max(limit, _CANDIDATES)
        )
    return [_memory(match.row) for match in found if _is_related(match)][:limit]


async def listing(db: Database, project: str | None) -> list[Memory]:
    """The memories that apply to a project or, with None, all of them; oldest first."""
    query = select(memories).where(ACTIVE if project is None else _applies_to(project))
    async with db.begin() as connection:
        rows = await connection.execute(query.order_by(memories.c.created_at, memories.c.id))
    return [_memory(row) for row in rows]


async def forget(db: Database, id: str) -> bool:
    """Erase a memory. Only a hash of its wording stays, so that it is not learned again."""
    id = clean(id).strip().lower()
    async with db.begin() as connection:
        await lock(connection, LOCK)
        await connection.execute(delete(memory_vectors).where(memory_vectors.c.memory == id))
        erased = await connection.execute(
            update(memories)
            .where(memories.c.id == id, memories.c.state != "forgotten")
            .values(state="forgotten", text="", keywords=indexed_words(""), runs=[])
        )
    return erased.rowcount > 0


async def forget_run(db: Database, run_id: str) -> None:
    """Delete what only this run learned. The user's preferences stay."""
    its = literal(run_id) == any_(memories.c.runs)
    only_its = its & (func.cardinality(memories.c.runs) == 1) & (memories.c.kind != "preference")
    async with db.begin() as connection:
        await lock(connection, LOCK)
        await connection.execute(delete(memories).where(only_its))
        await connection.execute(
            update(memories).where(its).values(runs=func.array_remove(memories.c.runs, run_id))
        )


async def reward(db: Database, ids: Iterable[str]) -> None:
    """Raise the value of memories that were of use. A repeat within minutes is a retry."""
    rested = func.coalesce(memories.c.rewarded_at < func.now() - _RETRY_WINDOW, true())
    async with db.begin() as connection:
        await lock(connection, LOCK)
        await connection.execute(
            update(memories)
            .where(memories.c.id == any_of(ids), ACTIVE, rested)
            .values(value=_RAISED, rewarded_at=func.now(), **_USED)
        )


async def unembedded(db: Database, model: str, limit: int) -> list[Memory]:
    embedded = exists().where(
        memory_vectors.c.memory == memories.c.id, memory_vectors.c.model == model
    )
    query = select(memories).where(ACTIVE, ~embedded).order_by(memories.c.id).limit(limit)
    async with db.begin() as connection:
        return [_memory(row) for row in await connection.execute(query)]


async def set_vector(db: Database, id: str, model: str, vector: Sequence[float]) -> None:
    await nearest.ensure_index(db, memory_vectors, model, len(vector))
    async with db.begin() as connection:
        await lock(connection, LOCK)
        await _set_vector(connection, id, model, vector)


async def _set_vector(
    connection: AsyncConnection, id_: str, model: str, vector: Sequence[float]
) -> None:
    row = select(
        memories.c.id,
        literal(model),
        literal(len(vector)),
        literal(len(vector) <= nearest.MOST_INDEXED_DIMENSIONS),
        cast(literal(nearest.unit(vector)), memory_vectors.c.embedding.type),
    ).where(memories.c.id == id_, ACTIVE)
    columns = ["memory", "model", "dimensions", "indexed", "embedding"]
    await connection.execute(
        insert(memory_vectors).from_select(columns, row).on_conflict_do_nothing()
    )


async def _was_forgotten(
    connection: AsyncConnection, fingerprint: str, project: str | None
) -> bool:
    marks = exists().where(memories.c.fingerprint == fingerprint, memories.c.state == "forgotten")
    if project is not None:
        marks = marks.where((memories.c.project == project) | memories.c.project.is_(None))
    return bool(await connection.scalar(select(marks)))


async def _restated(
    connection: AsyncConnection,
    kind: Kind,
    text: str,
    project: str | None,
    model: str | None,
    vector: Sequence[float] | None,
) -> Row[Any] | None:
    peers = ACTIVE & (memories.c.project == project) & (memories.c.kind == kind)
    found = await matches(connection, text, peers, model=model, vector=vector, wanted=5)
    return next((m.row for m in found if restates(text, m.row.text, m.cosine)), None)


def _applies_to(project: str | None) -> ColumnElement[bool]:
    return ACTIVE & ((memories.c.project == project) | memories.c.project.is_(None))


def _is_related(match: Match) -> bool:
    return match.shared > 0 or (match.cosine or 0.0) >= RELATED_COSINE


def _memory(row: Row[Any]) -> Memory:
    return Memory.model_validate({**row._mapping, "run_id": next(iter(row.runs), None)})
