"""Blocks and unblocks the pages, sites and documents that no run may use."""

from pathlib import Path

from masthead.errors import InputError
from masthead.reading.documents import SUFFIXES
from masthead.text import one_line
from memory.grids import cells
from memory.history import reports
from memory.history.reports import Citing
from memory.sources import blocklist
from starter.app.errors import Conflict, operation
from starter.app.knowledge.library import UPLOADED
from starter.app.session import Session


@operation
async def rule_for(session: Session, given: str) -> str:
    """The rule for what the user typed: a web address, a path, or a stored document's name."""
    if "://" in given or given.startswith(blocklist.FILE) or not given.strip():
        return given
    if given.startswith(UPLOADED):
        return blocklist.FILE + given.removeprefix(UPLOADED)
    db, path = await session.db(), session.path(given).resolve()
    rule = blocklist.FILE + str(path)
    if path.exists() or rule in await blocklist.blocked(db):
        return rule
    if await blocklist.documents_covered(db, rule):
        return rule
    stored = await blocklist.paths_named(db, given)
    if len(stored) > 1:
        choices = ", ".join(each if each.startswith("/") else UPLOADED + each for each in stored)
        raise InputError(f"Several documents are called {one_line(given)}. Name one of: {choices}")
    if stored:
        return blocklist.FILE + stored[0]
    host, slash, _ = given.partition("/")
    if Path(given).suffix.lower() in SUFFIXES and not (slash and "." in host.strip(".")):
        raise InputError(
            f"There is no document {one_line(given)}. If it is on the web, begin with https://."
        )
    return given


@operation
async def block(session: Session, rule: str) -> list[Citing]:
    """Returns the reports and grids that cite what is now blocked."""
    db = await session.db()
    await blocklist.block(db, rule)
    return await reports.citing(db, rule) + await cells.citing(db, rule)


@operation
async def unblock(session: Session, rule: str) -> bool:
    """Returns whether there was such a rule."""
    db = await session.db()
    removed = await blocklist.unblock(db, rule)
    wider = [other for other in await blocklist.blocked(db) if blocklist.covers(other, rule)]
    if wider:
        raise Conflict(f"{one_line(rule)} stays blocked, as a part of {wider[0]}. Unblock that.")
    return removed


@operation
async def listing(session: Session) -> list[str]:
    return await blocklist.blocked(await session.db())
