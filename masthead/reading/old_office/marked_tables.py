"""Tables as RTF and Word 97 store them: a stream of paragraphs, with marks where cells end."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from masthead.reading.layout.flow import FlowTable, Part

_SLACK = 30  # Twentieths of a point by which the edges of one column may differ.
_DEEPEST = 10


class CellShape(NamedTuple):
    right: int  # Its edge.
    joins_left: bool = False
    joins_above: bool = False


@dataclass
class _Open:
    rows: list[list[tuple[CellShape, list[Part]]]] = field(default_factory=list)
    cells: list[list[Part]] = field(default_factory=list)
    cell: list[Part] = field(default_factory=list)


class PartStream:
    """Builds paragraphs and tables from the stream. A `depth` counts the tables around a part."""

    def __init__(self) -> None:
        self._open = [_Open()]
        self._held: list[Part] = []

    def add(self, part: Part, depth: int, notes: Sequence[Part] = ()) -> None:
        """Add a paragraph. Its footnotes follow it or, if it is in a table, follow that table."""
        level = self._at(depth)
        if not depth:
            level.cell += [*self._held, part, *notes]
            self._held = []
        else:
            level.cell.append(part)
            self._held += notes

    def end_cell(self, depth: int) -> None:
        level = self._at(depth)
        level.cells.append(level.cell)
        level.cell = []

    def end_row(self, depth: int, shapes: Sequence[CellShape]) -> None:
        level = self._at(depth)
        if len(shapes) < len(level.cells):
            shapes = [CellShape(1000 * column) for column in range(len(level.cells))]
        level.rows.append(list(zip(shapes, level.cells, strict=False)))
        level.cells = []

    def parts(self) -> list[Part]:
        return self._at(0).cell + self._held

    def _at(self, depth: int) -> _Open:
        depth = min(depth, _DEEPEST)
        while len(self._open) > depth + 1:
            closed = self._open.pop()
            unfinished = [part for cell in (*closed.cells, closed.cell) for part in cell]
            self._open[-1].cell += [_table(closed), *unfinished]
        self._open += [_Open() for _ in range(depth + 1 - len(self._open))]
        return self._open[-1]


def _table(closed: _Open) -> FlowTable:
    """Make a grid of the rows. The cells' right edges show which of them span several columns."""
    edges: list[int] = []
    for right in sorted({shape.right for row in closed.rows for shape, _ in row}):
        if not edges or right > edges[-1] + _SLACK:
            edges.append(right)
    even = len({len(row) for row in closed.rows}) == 1
    rows: list[list[list[Part]]] = []
    for cells in closed.rows:
        row: list[list[Part]] = []
        for shape, parts in cells:
            if shape.joins_left and row:
                parts = row[-1]
            elif shape.joins_above and rows and len(rows[-1]) > len(row):
                parts = rows[-1][len(row)]
            width = 1 if even else sum(edge <= shape.right for edge in edges) - len(row)
            row += [parts] * max(1, width)
        rows.append(row)
    return FlowTable(rows)
