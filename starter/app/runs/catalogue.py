"""Finds earlier runs, and says what a new one would be like."""

from datetime import UTC, datetime

from masthead.errors import InputError
from masthead.models.base import Frozen
from masthead.models.brief import Brief, Status
from masthead.phrases import Phrase
from masthead.settings.briefs import prepare
from masthead.settings.options import RunOptions
from masthead.text import clean
from memory.history import catalogue
from memory.history.catalogue import RunEntry
from starter.app.errors import operation
from starter.app.session import Session


class RunsFound(Frozen):
    items: tuple[RunEntry, ...]
    next: str | None  # The cursor of the next page. Runs that start meanwhile do not shift it.


@operation
async def find_runs(
    session: Session,
    *,
    project: str | None = None,
    status: Status | None = None,
    text: str = "",
    cursor: str | None = None,
    limit: int = 30,
) -> RunsFound:
    found = await catalogue.entries(
        await session.db(),
        project=session.project(project) if project else None,
        status=status,
        text=clean(text),
        before=_place(cursor) if cursor else None,
        limit=limit + 1,
    )
    last = found[limit - 1] if len(found) > limit else None
    after = f"{last.created_at.astimezone(UTC):%Y%m%dT%H%M%S.%fZ}~{last.run_id}" if last else None
    return RunsFound(items=tuple(found[:limit]), next=after)


def _place(cursor: str) -> tuple[datetime, str]:
    time, _, run_id = clean(cursor).partition("~")
    try:
        return datetime.fromisoformat(time), run_id
    except ValueError:
        raise InputError(
            Phrase("bad_cursor", "That is not a cursor. Give the `next` of the page before.")
        ) from None


@operation
async def projects(session: Session) -> list[str]:
    return await catalogue.projects(await session.db())


def usual_brief(session: Session) -> Brief:
    """The brief that a run would get from the settings alone, with no options."""
    return prepare(session.settings, RunOptions(question="What?")).brief
