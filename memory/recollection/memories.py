"""What is remembered between runs, short-term and long-term.

Working memory is a run's own collection of sources, and its records (see `steps`).
"""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import (
    ColumnElement,
    Row,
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
from masthead.keywords import fold
from masthead.models.base import Frozen
from masthead.phrases import Phrase
from masthead.ranking.duplicates import restates
from masthead.text import clean, digest, estimate_tokens
from memory.database import Database, lock
from memory.recollection.forgetting import LOCK
from memory.recollection.memory_search import Match, indexed_words, matches
from memory.recollection.memory_upkeep import ACTIVE
from memory.search import nearest
from memory.sources.evidence import any_of
from memory.tables.knowledge import memories, memory_vectors

Tier = Literal["short-term", "long-term"]
Kind = Literal["preference", "lesson", "decision", "finding", "report"]

MOST_CHARACTERS = 4000
REWARD = 0.5
HIGHEST_VALUE = 5.0
RELATED_COSINE = 0.35
LESSONS_ASSURED = 5  # So many of a project's lessons are recalled, whatever the question.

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
    is_public: bool = False  # The run that learned it had read nothing but the public web.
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
    files: Sequence[str] = (),
    is_public: bool = False,
    model: str | None = None,
    vector: Sequence[float] | None = None,
) -> Memory:
    """Remember a text, or strengthen the memory that already says it.

    `files` are the slots of the documents that it was learned from. A text that the user has
    had forgotten is not stored again, and is returned with the state "forgotten". A preference is
    the exception, since only the user adds those.
    """
    text = clean(text).strip()
    if not 0 < len(text) <= MOST_CHARACTERS:
        raise InputError(
            Phrase(
                "memory_length",
                f"A memory must have 1 to {MOST_CHARACTERS:,} characters of text.",
                most=MOST_CHARACTERS,
            )
        )
    fingerprint = digest(kind, " ".join(fold(text).split()).rstrip(".!。"), length=32)
    # The memory of a report is never merged with that of another run's, however alike they are.
    is_report = kind == "report"
    id_ = digest(fingerprint, ascii(project), f"{tier} {run_id}" if is_report else "", length=12)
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
        if row is None and not is_report and kind != "preference":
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
                files=sorted(set(files)),
                is_public=is_public,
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
    """Fill the budget with preferences, then the project's best lessons, then related memories."""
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
    """The memories closest to a text. With no project, those of all projects are searched."""
    among = ACTIVE if project is None else _applies_to(project)
    async with db.begin() as connection:
        found = await matches(
            connection, text, among, model=model, vector=vector, wanted=max(limit, _CANDIDATES)
        )
    return [_memory(match.row) for match in found if _is_related(match)][:limit]


async def listing(db: Database, project: str | None) -> list[Memory]:
    """A project's memories, oldest first. With no project, those of all projects."""
    query = select(memories).where(ACTIVE if project is None else _applies_to(project))
    async with db.begin() as connection:
        rows = await connection.execute(query.order_by(memories.c.created_at, memories.c.id))
    return [_memory(row) for row in rows]


async def by_id(db: Database, ids: Sequence[str]) -> list[Memory]:
    """These memories, in this order. One that has been erased is left out."""
    if not ids:
        return []
    query = select(memories).where(memories.c.id == any_of(ids), memories.c.state != "forgotten")
    async with db.begin() as connection:
        found = {row.id: _memory(row) for row in await connection.execute(query)}
    return [found[id_] for id_ in ids if id_ in found]


async def reward(db: Database, ids: Iterable[str]) -> None:
    """Raise the value of memories that were of use. A retry within minutes does not count again."""
    rested = func.coalesce(memories.c.rewarded_at < func.now() - _RETRY_WINDOW, true())
    async with db.begin() as connection:
        await lock(connection, LOCK)
        await connection.execute(
            update(memories)
            .where(memories.c.id == any_of(ids), ACTIVE, rested)
            .values(value=_RAISED, rewarded_at=func.now(), **_USED)
        )


async def any_for(db: Database, project: str | None) -> bool:
    async with db.begin() as connection:
        return bool(await connection.scalar(select(exists().where(_applies_to(project)))))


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
