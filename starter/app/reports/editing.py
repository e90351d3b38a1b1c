"""The user's edits. Each is stored as a version first, and only then checked."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial

from masthead.errors import InputError
from masthead.models.base import Frozen
from masthead.models.edits import Alteration, Choice, Citing
from masthead.models.evidence import Excerpt
from masthead.models.report import Change, Report
from masthead.phrases import Phrase
from masthead.publishing.changes import changes
from masthead.publishing.edits import altering, checks, deciding
from masthead.publishing.edits.lines import lines_of, with_lines
from masthead.publishing.edits.merging import Merged, merged
from masthead.publishing.lasting_ids import unused_ids
from masthead.text import clean
from memory import collections
from memory.history import reports
from memory.history.reports import Shelf
from memory.sources import evidence, run_sources
from starter.app.errors import Conflict, NotFound, operation
from starter.app.reports.stored import find_report
from starter.app.session import Session

MOST_CHANGES = 500  # In one request.
_VERSIONS_TRIED = 10  # For a file that does not say which version it was made from.


class EditOutcome(Frozen):
    version: int  # The latest.
    is_new: bool  # False: there was nothing to change.
    changes: tuple[Change, ...] = ()
    lines: tuple[str, ...] = ()  # The ids of those that were written or moved.
    unchecked: tuple[str, ...] = ()  # The claims that this edit has left to be checked.
    conflicts: tuple[str, ...] = ()  # Texts of this edit that stand behind somebody else's.
    spared: tuple[str, ...] = ()  # Lines that were not cut, since somebody had rewritten them.
    not_taken: tuple[str, ...] = ()  # Lines of a file that were typed into its generated parts.


@operation
async def edit(
    session: Session, run_id: str, wanted: Sequence[Alteration], version: int | None = None
) -> EditOutcome:
    """`version` is the one that the user is looking at. What others did since then is kept."""
    if len(wanted) > MOST_CHANGES:
        advice = f"Make at most {MOST_CHANGES} changes at a time, or hand back the edited file."
        raise InputError(Phrase("edit_too_many", advice, most=MOST_CHANGES))
    _, base = await find_report(session, run_id, version)
    typed = [each for each in wanted if not isinstance(each, Citing | Choice)]
    mine = await asyncio.to_thread(altering.altered, base, typed)
    cited = await _cited(session, run_id, [c.passage for c in wanted if isinstance(c, Citing)])

    def change(latest: Report, ids: Iterator[str]) -> Merged:
        result = merged(base, mine, latest, ids)
        report = result.report
        for each in wanted:
            if isinstance(each, Citing):
                report = deciding.citing(report, each.line, cited[each.passage])
            elif isinstance(each, Choice):
                report = deciding.chosen(report, each, ids)
        return Merged(report, result.rivals, result.spared)

    return await _store(session, run_id, _in_a_thread(change))


@operation
async def take_file(session: Session, run_id: str, markdown: str) -> EditOutcome:
    """Take in an edited report.md, of this version or of an earlier one."""
    from masthead.publishing.loading.files import checked_markdown
    from masthead.publishing.loading.returned import returned, version_of

    _, latest = await find_report(session, run_id)
    text, db = checked_markdown(markdown, "The file"), await session.db()
    named = version_of(text, latest)
    numbers = [named] if named else range(latest.version, 0, -1)[:_VERSIONS_TRIED]
    versions = [
        (
            (await find_report(session, run_id, number))[1],
            (await reports.published_files(db, run_id, number)).get("md"),
        )
        for number in numbers
    ]
    file = await asyncio.to_thread(returned, text, versions)
    outcome = await _store(session, run_id, _in_a_thread(partial(merged, file.base, file.mine)))
    return outcome.but(not_taken=file.strays)


@operation
async def insert(session: Session, run_id: str, section: int, answer: Report) -> EditOutcome:
    """Put a checked answer at the end of a section, counted from 0."""
    _, base = await find_report(session, run_id)
    mine = altering.with_answer(base, section, answer)
    sources = (source.id for source in answer.sources)
    await evidence.hold(await session.db(), collections.report(run_id), sources)
    return await _store(session, run_id, _in_a_thread(partial(merged, base, mine)))


@operation
async def undo(session: Session, run_id: str, version: int | None = None) -> EditOutcome:
    """Take back the edit that made `version`, or else the last one. Other edits stay."""
    await find_report(session, run_id)

    async def change(shelf: Shelf, latest: Report, ids: Iterator[str]) -> Merged:
        undoable = latest.editing.undoable
        undone = version or (undoable[-1] if undoable else 0)
        after, before = await shelf.get(undone), await shelf.get(undone - 1)
        if undone not in undoable or not (after and before):
            why = "There is no such edit to undo. Those from before a redo or a refresh are final."
            raise Conflict(Phrase("edit_no_undo", why))
        left = tuple(each for each in undoable if each != undone)
        if undone == undoable[-1] and left == before.editing.undoable:
            return Merged(before)
        result = await asyncio.to_thread(merged, after, before, latest, ids, as_it_was=True)
        if result.rivals or result.spared:
            why = "That text has been edited again since. Undo the later edit first."
            raise Conflict(Phrase("edit_undo_later", why))
        return Merged(result.report.but(editing=result.report.editing.but(undoable=left)))

    return await _store(session, run_id, change, is_undo=True)


_Change = Callable[[Shelf, Report, Iterator[str]], Awaitable[Merged]]


def _in_a_thread(change: Callable[[Report, Iterator[str]], Merged]) -> _Change:
    return lambda _, latest, ids: asyncio.to_thread(change, latest, ids)


async def _store(
    session: Session, run_id: str, change: _Change, *, is_undo: bool = False
) -> EditOutcome:
    async with reports.locked(await session.db(), run_id) as shelf:
        if (latest := await shelf.get()) is None:
            raise NotFound(Phrase("edit_run_gone", f"The run {run_id} has been deleted."))
        result = await change(shelf, latest, unused_ids(s.id for s in await shelf.sentences()))
        report, version = result.report, latest.version + 1
        was = with_lines(latest, lines_of(latest))
        if not is_undo:
            if _text_of(report) == _text_of(was):
                return EditOutcome(version=latest.version, is_new=False, spared=result.spared)
            undoable = (*latest.editing.undoable, version)
            # What a refresh changed is told in the version that it made, and may now be cut.
            report = report.but(changes=(), editing=report.editing.but(undoable=undoable))
        await shelf.add_edited(report)
    before = {line.id: line.node for line in lines_of(was)}
    waited = {(each.claim.id, each.fingerprint) for each in checks.waiting(latest)}
    due = ((each.claim.id, each.fingerprint) for each in checks.waiting(report))
    return EditOutcome(
        version=version,
        is_new=True,
        changes=await asyncio.to_thread(changes, latest, report),
        lines=tuple(n.id for n in lines_of(report) if n.node.edit and before.get(n.id) != n.node),
        unchecked=tuple(each[0] for each in due if each not in waited),
        conflicts=result.rivals,
        spared=result.spared,
    )


def _text_of(report: Report) -> object:
    notes = report.front_matter, report.limits, report.gaps
    return report.title, report.sections, notes, report.editing.withdrawn


async def _cited(session: Session, run_id: str, passages: Sequence[str]) -> dict[str, Excerpt]:
    """Only the run's own evidence can be cited: another run's may be private."""
    if not passages:
        return {}
    (run, _), db = await find_report(session, run_id), await session.db()
    found, sources = (
        await evidence.excerpts(db, map(clean, passages)),
        await run_sources.current(db, run),
    )
    if any(each not in found or found[each].source.id not in sources for each in passages):
        raise NotFound(Phrase("edit_no_passage", "This run's sources have no such passage."))
    await evidence.hold(db, collections.report(run_id), (e.source.id for e in found.values()))
    return found
