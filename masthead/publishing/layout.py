"""Estimates of how wide text is, and the column widths that follow from them."""

import re
from dataclasses import dataclass
from unicodedata import east_asian_width

from masthead.models.tree import Text
from masthead.publishing.elements import Citation, Inline, Table, plain
from masthead.publishing.labels import label
from masthead.text import CJK

WIDE = re.compile(f"[{CJK}\u3000-\u303f\uff00-\uffef]")  # With their punctuation.
ROW_LINK = "›"  # Leads to the passage of a row whose citation is printed below its table.
SHORT_TABLE = 7  # Rows. Such a table is kept on one page.

_UNBREAKABLE = re.compile(rf"\[\d[^\[\]]{{0,40}}\]|[^\s{CJK}，、；/-]+.?|[{CJK}]{{1,3}}")
_FIGURE = re.compile(r"[^\d\s]{0,4} ?\d[\d,.]* ?\S{0,10}|[-–—]?|n/?a", re.IGNORECASE)
_PADDING = 1.3
_LONGEST_WORD = 12
_PAGE_POINTS = 460
_NARROW = 0.7
_TYPE_SIZES = (9.0, 8.0, 7.0, 6.0)


@dataclass(frozen=True, slots=True)
class SetTable:
    """A table as it is set on a page."""

    rows: list[list[list[Inline]]]
    alignments: list[str]
    shares: list[float]  # Of the table's width.
    breadth: float  # The table's share of the page's width.
    points: float  # The largest type in which its words need not be broken.


def width_of(text: str) -> float:
    """An estimate of the width, in ems."""
    if text.isascii():
        return 0.52 * len(text)
    return sum(1 if east_asian_width(character) in "WF" else 0.52 for character in text)


def cut_to(text: str, ems: float) -> str:
    if width_of(text) <= ems:
        return text
    text = text[: int(ems * 2)]
    while width_of(text) > ems - 1:
        text = text[:-1]
    return re.sub(r"(?<=.{10}) [A-Za-z]{0,9}$", "", text).rstrip(" ,:;") + "…"


def grid_of(table: Table, language: str) -> SetTable:
    """Lays a table out. Rows' citations get their own column, so that the figures line up."""
    rows, alignments = table.rows, table.alignments
    ends = [row_citation(row) for row in rows]
    if any(ends):
        rows = [
            [*row[:-1], row[-1][:-1], [end]] if end else [*row, []]
            for row, end in zip(rows, ends, strict=True)
        ]
        rows[0][-1] = [Text(label("source", language))] if any(e and e.labels for e in ends) else []
        alignments = [*alignments, "right"]
    columns = [[as_shown(cell) for cell in column] for column in zip(*rows, strict=True)]
    least = [
        min(_LONGEST_WORD, max(map(width_of, _UNBREAKABLE.findall(" ".join(texts))), default=1))
        + _PADDING
        for texts in columns
    ]
    wanted = [
        max(floor, min(40, max(map(width_of, texts))) + _PADDING)
        for floor, texts in zip(least, columns, strict=True)
    ]
    points = next((p for p in _TYPE_SIZES if sum(least) * p <= _PAGE_POINTS), _TYPE_SIZES[-1])
    spare = max(0, _PAGE_POINTS / points - sum(least))
    met = min(1, spare / (sum(wanted) - sum(least) or 1))
    widths = [floor + (most - floor) * met for floor, most in zip(least, wanted, strict=True)]
    alignments = [
        given or ("right" if index and _are_figures(texts[1:]) else "left")
        for index, (given, texts) in enumerate(zip(alignments, columns, strict=True))
    ]
    # A small table is kept narrow, so that each name stays near its figure.
    breadth = _NARROW if 2 * sum(wanted) * points < _PAGE_POINTS else 1
    return SetTable(rows, alignments, [width / sum(widths) for width in widths], breadth, points)


def row_citation(row: list[list[Inline]]) -> Citation | None:
    """The citation of a whole row, which ends its last cell. A cell's own stays in the cell."""
    end = row[-1][-1] if row[-1] else None
    return end if isinstance(end, Citation) and end.claim.column is None else None


def _are_figures(texts: list[str]) -> bool:
    """Whether a column holds figures. A few short words such as "not given" are allowed."""
    words = [text for text in texts if not _FIGURE.fullmatch(text)]
    return len(words) * 3 <= len(texts) and all(width_of(text) <= 8 for text in words)


def as_shown(cell: list[Inline]) -> str:
    citations = (run for run in cell if isinstance(run, Citation))
    return plain(cell) + " ".join(plain(filter(None, (*c.labels, c.tag))) for c in citations)
