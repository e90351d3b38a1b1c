"""A grid as its screen needs it: the rows that changed, and one cell's evidence."""

from typing import Literal

from masthead.models.base import Frozen
from masthead.models.grid import (
    Author,
    CellEvidence,
    CellStatus,
    Grid,
    GridColumn,
    GridValue,
)
from masthead.models.said import Said, said
from masthead.publishing.grids.quotations import Quotation, Quotations
from masthead.publishing.labels import locator_in
from masthead.text import digest
from starter.web.reading import QuotedTable, tables_in


class ShownCell(Frozen):
    value: GridValue
    status: CellStatus
    author: Author


class ShownRow(Frozen):
    place: int  # From 0.
    id: str
    name: str
    note: Said | None
    cells: tuple[ShownCell, ...]


class GridChanges(Frozen):
    seen: str  # Send it with the next request.
    question: str
    language: str
    rows_are: Literal["documents", "things"]
    columns: tuple[GridColumn, ...]
    size: int  # How many rows it has in all.
    changed: tuple[ShownRow, ...]


class MarkedPassage(Frozen):
    passage: str
    place: str
    words: tuple[tuple[int, int], ...]  # Where the quotations stand, in code points.


class MarkedAnswers(Frozen):
    answers: tuple[str, ...]
    supports: tuple[MarkedPassage, ...]


class CellView(CellEvidence):
    note: Said | None
    quotations: tuple[MarkedAnswers, ...]  # For a corrected cell, those of what it replaced.
    tables: dict[str, list[QuotedTable]]  # By passage.


def changes_of(grid: Grid, seen: str) -> GridChanges:
    """Other columns, or another unit, may change every row."""
    layout = digest(*(column.model_dump_json() for column in grid.columns), length=8)
    known, _, revision = seen.partition("-")
    after = int(revision) if known == layout and revision.isdecimal() else -1
    changed = (
        ShownRow(
            place=place,
            id=row.id,
            name=row.name,
            note=said(row.note) if row.note else None,
            cells=tuple(
                ShownCell(value=c.value, status=c.status, author=c.author) for c in row.cells
            ),
        )
        for place, row in enumerate(grid.rows)
        if row.revision > after
    )
    return GridChanges(
        seen=f"{layout}-{max((row.revision for row in grid.rows), default=0)}",
        question=grid.question,
        language=grid.language,
        rows_are=grid.rows_are,
        columns=grid.columns,
        size=len(grid.rows),
        changed=tuple(changed),
    )


def cell_view(evidence: CellEvidence, language: str) -> CellView:
    cell = evidence.cell
    by_passages: dict[tuple[str, ...], list[Quotation]] = {}
    for each in Quotations(evidence.passages, evidence.sources).of(cell.replaced or cell):
        by_passages.setdefault(each.finding.passages, []).append(each)
    return CellView(
        **dict(evidence),
        note=said(cell.note) if cell.note else None,
        quotations=tuple(_marked(own, language) for own in by_passages.values()),
        tables={each.id: found for each in evidence.passages if (found := tables_in(each.text))},
    )


def _marked(quotations: list[Quotation], language: str) -> MarkedAnswers:
    """They all quote the same passages, which are then shown once."""
    spans = [span for each in quotations for span in each.spans]
    supports = (
        MarkedPassage(
            passage=passage.id,
            place=locator_in(passage.locator, language),
            words=tuple(sorted({(s.start, s.end) for s in spans if s.passage == passage.id})),
        )
        for passage in quotations[0].passages
    )
    answers = dict.fromkeys(each.finding.answer for each in quotations)
    return MarkedAnswers(answers=tuple(answers), supports=tuple(supports))
