"""Each run's brief and state. They outlive its Temporal history."""

from collections.abc import Collection, Sequence
from datetime import date, datetime, timedelta
from typing import Any, Literal

from sqlalchemy import case, delete, func, select, type_coerce, update
from sqlalchemy.dialects.postgresql import JSONB, insert

from masthead.cause_wording import describe_cause
from masthead.models.base import Frozen
from masthead.models.brief import OPEN_STATUSES, Brief, Status
from masthead.models.causes import Cause, CauseKind
from masthead.models.outline import Outline
from masthead.models.report import MemoryNote
from masthead.text import clean
from memory.database import Database
from memory.tables.runs import reports, runs, steps

OutlineState = Literal["proposed", "accepted", "approved", "edited"]
_WORKED = runs.c.seconds_worked + func.coalesce(
    func.extract("epoch", func.now() - runs.c.running_since), 0
)


class Run(Frozen):
    id: str
    brief: Brief
    status: Status
    cause: Cause | None  # Why it waits or has stopped.
    outline: Outline | None
    outline_state: OutlineState
    memories: tuple[MemoryNote, ...]
    windows: dict[str, int]  # Context windows, by model, that providers' errors have revealed.
    version: int | None  # Of the latest published report.
    started_on: date  # Of this edition. Prompts give it as today's date, even after a resume.
    seconds_worked: float = 0  # On this edition, up to `running_since`. Waiting does not count.
    running_since: datetime | None = None
    created_at: datetime
    updated_at: datetime

    @property
    def message(self) -> str:
        return describe_cause(self.cause, self.id)

    def is_held_by(self, *kinds: CauseKind) -> bool:
        return self.cause is not None and self.cause.kind in kinds


async def create(
    db: Database, run_id: str, brief: Brief, document_paths: Sequence[str] = ()
) -> tuple[Run, bool]:
    """The run with this id, and whether it is new. An existing one is left as it is."""
    statement = insert(runs).values(
        id=run_id,
        brief=brief.model_dump(mode="json"),
        started_on=date.today(),
        document_paths=[clean(path) for path in document_paths],
    )
    async with db.begin() as connection:
        made = await connection.scalar(statement.on_conflict_do_nothing().returning(runs.c.id))
        row = (await connection.execute(select(runs).where(runs.c.id == run_id))).one()
    return Run.model_validate(row._asdict()), made is not None


async def get(db: Database, run_id: str) -> Run | None:
    async with db.begin() as connection:
        row = (await connection.execute(select(runs).where(runs.c.id == run_id))).first()
    return Run.model_validate(row._asdict()) if row else None


async def document_paths(db: Database, run_id: str) -> list[str]:
    async with db.begin() as connection:
        paths = await connection.scalar(select(runs.c.document_paths).where(runs.c.id == run_id))
    return list(paths or ())


async def change_document_paths(
    db: Database, run_id: str, more: Sequence[str] = (), *, without: Collection[str] = ()
) -> None:
    paths = dict.fromkeys([*await document_paths(db, run_id), *map(clean, more)])
    await _change(db, run_id, document_paths=[path for path in paths if path not in without])


async def listing(db: Database, project: str | None = None, limit: int = 50) -> list[Run]:
    """Newest first."""
    query = select(runs).order_by(runs.c.created_at.desc()).limit(limit)
    if project is not None:
        query = query.where(runs.c.brief["project"].astext == project)
    async with db.begin() as connection:
        return [Run.model_validate(row._asdict()) for row in await connection.execute(query)]


async def running(db: Database) -> list[Run]:
    async with db.begin() as connection:
        rows = await connection.execute(select(runs).where(runs.c.status == "running"))
    return [Run.model_validate(row._asdict()) for row in rows]


async def open_ids(db: Database) -> list[str]:
    query = select(runs.c.id).where(runs.c.status.in_(OPEN_STATUSES)).order_by(runs.c.created_at)
    async with db.begin() as connection:
        return list(await connection.scalars(query))


async def complete_for(db: Database, age: timedelta) -> list[str]:
    """The runs that were completed at least so long ago."""
    old = (runs.c.status == "complete") & (runs.c.updated_at < func.now() - age)
    async with db.begin() as connection:
        return list(await connection.scalars(select(runs.c.id).where(old)))


async def reopen(
    db: Database, run_id: str, brief: Brief, *, keeping: str = "", still_waits: bool = False
) -> None:
    """Prepare for a new execution, by deleting the steps that the last one left unfinished."""
    stored = brief.model_dump(mode="json")
    same_edition = runs.c.brief["edition"].as_integer() == brief.edition
    started_on = case((same_edition, runs.c.started_on), else_=date.today())
    status = {} if still_waits else {"status": "running", "cause": None}
    worked = case((same_edition, _WORKED), else_=0)
    await _change(db, run_id, brief=stored, started_on=started_on, **status, seconds_worked=worked)
    unfinished = (steps.c.run_id == run_id) & (steps.c.state != "done") & (steps.c.key != keeping)
    async with db.begin() as connection:
        await connection.execute(delete(steps).where(unfinished))


async def claim_edition(db: Database, run_id: str, brief: Brief) -> bool:
    """Begin follow-up work, unless other work has begun since the run was read."""
    unclaimed = (
        (runs.c.id == run_id)
        & (runs.c.brief["edition"].as_integer() == brief.edition - 1)
        & runs.c.status.not_in(OPEN_STATUSES)
    )
    claim = update(runs).where(unclaimed).returning(runs.c.id)
    stored = brief.model_dump(mode="json")
    async with db.begin() as connection:
        claimed = await connection.scalar(
            claim.values(
                brief=stored,
                status="running",
                cause=None,
                started_on=date.today(),
                seconds_worked=0,
                running_since=func.now(),
                updated_at=func.now(),
            )
        )
    return claimed is not None


async def cancel(db: Database, run_id: str) -> None:
    """Mark a run as cancelled. If it already has a report, it takes that report's status."""
    published = select(reports.c.report["status"].astext).where(
        reports.c.run_id == run_id, reports.c.version == runs.c.version
    )
    await _change(
        db,
        run_id,
        status=func.coalesce(published.scalar_subquery(), "cancelled"),
        cause=func.jsonb_build_object(
            "kind", case((runs.c.version.is_(None), "cancelled"), else_="follow_up_cancelled")
        ),
    )


async def amend(db: Database, run_id: str, brief: Brief) -> None:
    """Change the caps or models of a run. Its next steps read them from here."""
    await _change(db, run_id, brief=brief.model_dump(mode="json"))


async def set_status(
    db: Database,
    run_id: str,
    status: Status,
    cause: Cause | None = None,
    *,
    version: int | None = None,
) -> None:
    await _change(
        db,
        run_id,
        status=status,
        cause=cause and cause.model_dump(),
        version=func.greatest(version, runs.c.version),  # An edit may have made a later one.
    )


async def correct_status(db: Database, seen: Run, status: Status, cause: Cause | None) -> None:
    """Set the status, unless the workflow has changed it since the run was `seen`."""
    unchanged = (runs.c.id == seen.id) & (runs.c.status == seen.status)
    async with db.begin() as connection:
        await connection.execute(
            update(runs)
            .where(unchanged)
            .values(status=status, cause=cause and cause.model_dump(), **_clock(status))
        )


async def set_outline(db: Database, run_id: str, outline: Outline, state: OutlineState) -> None:
    await _change(db, run_id, outline=outline.model_dump(mode="json"), outline_state=state)


async def set_memories(db: Database, run_id: str, memories: tuple[MemoryNote, ...]) -> None:
    await _change(db, run_id, memories=[memory.model_dump() for memory in memories])


async def learn_window(db: Database, run_id: str, model: str, window: int) -> None:
    await _change(db, run_id, windows=runs.c.windows.concat(type_coerce({model: window}, JSONB)))


def _clock(status: object) -> dict[str, Any]:
    """Adds up the time worked when the status changes. It goes on only while the run is running."""
    is_running = isinstance(status, str) and status == "running"
    return {"seconds_worked": _WORKED, "running_since": func.now() if is_running else None}


async def _change(db: Database, run_id: str, **values: Any) -> None:
    if "status" in values:
        values = _clock(values["status"]) | values
    async with db.begin() as connection:
        await connection.execute(
            update(runs).where(runs.c.id == run_id).values(updated_at=func.now(), **values)
        )
