"""The pages and sites that no run may use."""

from masthead.text import one_line
from memory.history import reports
from memory.history.reports import Citing
from memory.sources import blocklist
from starter.app.errors import Conflict, operation
from starter.app.session import Session


@operation
async def block(session: Session, url: str) -> list[Citing]:
    """Returns the reports that cite it."""
    db = await session.db()
    await blocklist.block(db, url)
    return await reports.citing(db, url)


@operation
async def unblock(session: Session, url: str) -> bool:
    """Whether it was blocked."""
    db = await session.db()
    removed = await blocklist.unblock(db, url)
    wider = [rule for rule in await blocklist.blocked(db) if blocklist.covers(rule, url)]
    if wider:
        raise Conflict(f"{one_line(url)} stays blocked, as a part of {wider[0]}. Unblock that.")
    return removed


@operation
async def listing(session: Session) -> list[str]:
    return await blocklist.blocked(await session.db())
