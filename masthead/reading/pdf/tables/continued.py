"""Joins the parts of a table that runs over several pages."""

import re
from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise

from masthead.reading.layout.cells import merged_copy
from masthead.reading.layout.headers import count_headers
from masthead.reading.pdf.geometry import SLACK, Box
from masthead.reading.pdf.places import Frame
from masthead.reading.pdf.tables.found import PageTable
from masthead.reading.pdf.tables.values import is_value
from masthead.reading.pdf.wrapping import join_lines

CONTINUED = re.compile(r"\bcontinued\b|\bcont(?:'d|d|\.)|[(（]\s*[续續]|[续續]表|[续續]上", re.I)


@dataclass
class LongTable:
    caption: str
    first: PageTable
    rows: list[list[str]]
    places: list[list[tuple[Frame, Box]]]  # Of each row.
    label_runs_on: bool
    ocr: bool = False

    @classmethod
    def of(cls, table: PageTable, frame: Frame, caption: str) -> "LongTable":
        rows = [row.cells for row in table.rows]
        return cls(
            caption, table, rows, [[(frame, row.box)] for row in table.rows], table.label_runs_on
        )

    @property
    def last_page(self) -> int:
        return self.places[-1][-1][0].page

    def fits(self, table: PageTable, frame: Frame) -> bool:
        """Whether a table is on the next page, and has the same columns."""
        follows = frame.page == self.last_page + 1 and table.ruled == self.first.ruled
        return follows and bool(self._in_columns(table))

    def extend(self, table: PageTable, frame: Frame) -> None:
        """Add the rows of a table that fits, without its repeated header."""
        rows = self._in_columns(table)
        boxes = [row.box for row in table.rows]
        header = self.rows[: max(1, count_headers(self.rows[:30]))]
        while rows and rows[0] in header:
            del rows[0], boxes[0]
        if rows and _is_rest_of(self.rows[-1], rows[0], self.label_runs_on):
            pairs = zip(self.rows[-1], rows.pop(0), strict=True)
            self.rows[-1] = [join_lines([a, b]) if a and b else a or b for a, b in pairs]
            self.places[-1].append((frame, boxes.pop(0)))
        self.rows += rows
        self.label_runs_on = table.label_runs_on
        self.places += [[(frame, box)] for box in boxes]

    def _in_columns(self, table: PageTable) -> list[list[str]]:
        """Another table's rows in the columns of this one. Empty if they do not fit."""
        return self._ruled_rows(table) if table.ruled else self._unruled_rows(table)

    def _ruled_rows(self, table: PageTable) -> list[list[str]]:
        """Its rows, if it has these edges. If it has no header, it may lack some inner edges."""
        own, rows = self.first.edges, [row.cells for row in table.rows]
        edges = [edge - table.edges[0] + own[0] for edge in table.edges]
        aligned = all(any(abs(a - b) <= 2 * SLACK for b in own) for a in edges)
        if not aligned or abs(edges[-1] - own[-1]) > 2 * SLACK:
            return []
        if len(edges) != len(own) and count_headers(rows):
            return []
        columns = [bisect(edges[1:-1], (a + b) / 2) for a, b in pairwise(own)]
        if len(set(columns)) < len(edges) - 1:
            return []
        repeats = [False, *(a == b for a, b in pairwise(columns))]
        return [
            [
                merged_copy(row[n]) if again else row[n]
                for n, again in zip(columns, repeats, strict=True)
            ]
            for row in rows
        ]

    def _unruled_rows(self, table: PageTable) -> list[list[str]]:
        """Its rows, if it repeats this header, or has none and stands in these columns."""
        rows, own = [row.cells for row in table.rows], self.first.edges
        if table.header_rows:
            same = rows[0] == self.rows[0] and table.shared == self.first.shared
            return rows if same else []
        columns = [0, *(bisect(own[1:-1], x) for x in table.middles[1:])]
        near = abs(table.edges[0] - own[0]) < 40 and table.middles[-1] < own[-1] + 20
        if not near or len(set(columns)) < len(columns) or 2 * len(columns) < len(own):
            return []
        places = range(len(own) - 1)
        return [[row[columns.index(n)] if n in columns else "" for n in places] for row in rows]


def has_header(table: PageTable) -> bool:
    rows = [row.cells for row in table.rows]
    return bool(count_headers(rows) if table.header_rows is None else table.header_rows)


def _is_rest_of(last: list[str], row: list[str], label_runs_on: bool) -> bool:
    """Whether the first row on a page only finishes the texts of the last row before it."""
    filled = [(above, cell) for above, cell in zip(last, row, strict=True) if cell]
    if not filled or any(not above or is_value(above) or is_value(cell) for above, cell in filled):
        return False
    in_mid_sentence = row[0].strip()[:1].islower() and not last[0].strip()[:1].islower()
    return not row[0] or in_mid_sentence or label_runs_on
