"""A report as its editor sees it: line by line, with each edit's verdict and likely passages."""

import asyncio
from collections.abc import Mapping

from masthead.models import tree
from masthead.models.base import Frozen
from masthead.models.claims import Author, ClaimStatus
from masthead.models.edits import LineKind, Standing
from masthead.models.evidence import Excerpt, Source
from masthead.models.report import Report
from masthead.publishing.edits.authorship import standing_of
from masthead.publishing.edits.headings import unfounded_headings
from masthead.publishing.edits.lines import Box, Line, lines_of
from masthead.publishing.labels import locator_in
from masthead.text import clean
from memory.sources import evidence, run_sources
from starter.app.errors import operation
from starter.app.reports.stored import find_report
from starter.app.session import Session

MOST_FOUND = 8


class OfferedPassage(Frozen):
    id: str
    text: str
    place: str  # Its page or heading.
    source: Source


class Verdict(Frozen):
    id: str  # The claim's: that of its line, or of one cell.
    status: ClaimStatus
    awaits_check: bool = False
    problem: str
    evidence_changed: bool = False
    cited: tuple[str, ...] = ()
    offered: tuple[str, ...] = ()  # Passages that come close to it, and that it does not cite.


class EditableLine(Frozen):
    id: str
    kind: LineKind
    text: str  # As `change` takes it.
    cells: tuple[str, ...]  # Its words without markup. Only a row has several.
    author: Author
    standing: Standing
    block: int  # Neighbours with the same number share a paragraph, list item or table.
    depth: int  # How many lists it is in.
    rival_of: str  # In a conflict: the line with the other text.
    is_edited: bool
    verdicts: tuple[Verdict, ...]


class EditableText(Frozen):
    version: int
    language: str
    undoable: tuple[int, ...]  # The versions whose edits can be taken back, oldest first.
    lines: tuple[EditableLine, ...]
    passages: dict[str, OfferedPassage]  # Those that edited lines cite or are offered.


@operation
async def editable(session: Session, run_id: str, version: int | None = None) -> EditableText:
    _, report = await find_report(session, run_id, version)
    lines = await asyncio.to_thread(_lines, report)
    verdicts = [verdict for line in lines if line.is_edited for verdict in line.verdicts]
    wanted = (passage for each in verdicts for passage in (*each.cited, *each.offered))
    found = await evidence.excerpts(await session.db(), wanted)
    return EditableText(
        version=report.version,
        language=report.language,
        undoable=report.editing.undoable,
        lines=lines,
        passages={name: _offered(each, report.language) for name, each in found.items()},
    )


@operation
async def search(session: Session, run_id: str, words: str) -> list[OfferedPassage]:
    """Passages of the run's own evidence, for the user to cite."""
    (run, report), db = await find_report(session, run_id), await session.db()
    found = await run_sources.closest(
        db, await run_sources.current(db, run), clean(words), MOST_FOUND
    )
    return [_offered(each, report.language) for each in found]


def _offered(excerpt: Excerpt, language: str) -> OfferedPassage:
    passage = excerpt.passage
    place = locator_in(passage.locator, language)
    return OfferedPassage(id=passage.id, text=passage.text, place=place, source=excerpt.source)


def _lines(report: Report) -> tuple[EditableLine, ...]:
    lines = lines_of(report)
    blocks: dict[Box | str, int] = {}
    for line in lines:
        blocks.setdefault(line.boxes[-1] if line.boxes else line.id, len(blocks))
    ids = {line.id for line in lines}
    unfounded = {
        name: (Verdict(id=name, status="unsupported", problem=problem),)
        for name, problem in unfounded_headings(report).items()
    }
    shown = (_line(line, blocks, ids) for line in lines)
    return tuple(line.but(verdicts=unfounded.get(line.id, line.verdicts)) for line in shown)


def _line(line: Line, blocks: Mapping[Box | str, int], ids: set[str]) -> EditableLine:
    node = line.node
    cells = [tree.words_of(c.runs) for c in node.cells] if isinstance(node, tree.Row) else []
    verdicts = (
        Verdict(
            id=piece.id,
            status=grounds.status,
            awaits_check=bool(piece.edit and piece.edit.awaits_check),
            problem=grounds.problem,
            evidence_changed=grounds.evidence_changed,
            cited=grounds.passages,
            offered=tuple(
                p for p in (piece.edit.offered if piece.edit else ()) if p not in grounds.passages
            ),
        )
        for piece in line.pieces
        if (grounds := piece.grounds)
    )
    return EditableLine(
        id=line.id,
        kind=line.kind,
        text=line.markdown,
        cells=tuple(cells or [line.text]),
        author="user" if line.is_users else "agent",
        standing=standing_of(node),
        block=blocks[line.boxes[-1] if line.boxes else line.id],
        depth=sum(isinstance(box.shell, tree.Item) for box in line.boxes),
        rival_of=line.edit.rival_of if line.edit.rival_of in ids else "",
        is_edited=any(piece.edit for piece in line.pieces),
        verdicts=tuple(verdicts),
    )
