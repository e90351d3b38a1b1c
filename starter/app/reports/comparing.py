"""Which facts differ between any two versions of a report."""

import asyncio

from masthead.models.base import Frozen
from masthead.models.report import Change
from masthead.publishing.changes import changes
from starter.app.errors import operation
from starter.app.reports.stored import get_report
from starter.app.session import Session


class LocatedChange(Change):
    before_claim: str | None  # The claim's id in each version.
    after_claim: str | None


class VersionComparison(Frozen):
    title: str
    language: str
    before: int
    after: int
    changes: tuple[LocatedChange, ...]


@operation
async def compare(
    session: Session, run_id: str, before: int | None = None, after: int | None = None
) -> VersionComparison:
    """By default, the latest version with the one before it."""
    new = await get_report(session, run_id, after)
    old = await get_report(session, run_id, before or max(1, new.version - 1))
    old_ids, new_ids = ({c.text: c.id for c in report.claims} for report in (old, new))
    located = (
        LocatedChange(
            **dict(change),
            before_claim=old_ids.get(change.before),
            after_claim=new_ids.get(change.after),
        )
        for change in await asyncio.to_thread(changes, old.claims, new.claims)
    )
    return VersionComparison(
        title=new.title,
        language=new.language,
        before=old.version,
        after=new.version,
        changes=tuple(located),
    )
