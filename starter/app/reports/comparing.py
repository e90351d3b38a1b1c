"""Which sentences differ between any two versions of a report."""

import asyncio

from masthead.models.base import Frozen
from masthead.models.report import Change, Report
from masthead.publishing.changes import changed_words, differences
from masthead.publishing.elements import Span
from starter.app.errors import operation
from starter.app.reports.stored import get_report
from starter.app.session import Session


class LocatedChange(Change):
    before_claim: str | None  # The claim's id in each version.
    after_claim: str | None
    before_words: list[Span]  # Those that differ, counted in code points.
    after_words: list[Span]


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
    located = await asyncio.to_thread(_located, old, new)
    return VersionComparison(
        title=new.title,
        language=new.language,
        before=old.version,
        after=new.version,
        changes=located,
    )


def _located(old: Report, new: Report) -> tuple[LocatedChange, ...]:
    located = []
    for change, before_claim, after_claim in differences(old, new):
        before_words, after_words = changed_words(change)
        located.append(
            LocatedChange(
                **dict(change),
                before_claim=before_claim,
                after_claim=after_claim,
                before_words=before_words,
                after_words=after_words,
            )
        )
    return tuple(located)
