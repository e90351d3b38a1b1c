"""A document as paragraphs and tables, whatever its format, and how those become text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from masthead.reading.layout.cells import merged_copy
from masthead.reading.layout.headers import count_headers, is_figure
from masthead.reading.layout.sections import LONGEST_HEADING, StyledText, sections
from masthead.reading.layout.tables import MAX_LEAD_TOKENS, gather, joined, table_lines
from masthead.reading.passages import Block
from masthead.text import estimate_tokens, one_line

_CAPTION_LINES = 2
_CAPTION = re.compile(r"(table|表) ?\d|.*\bin (thousands|[mb]illions)|.*单位[:：]", re.IGNORECASE)
_ITEM = re.compile(r"- |\(?\w{1,3}[.)] ")
_PAGE_NUMBER = re.compile(r"(page|of|[第页共]|[\W\d])*", re.IGNORECASE)


@dataclass
class FlowTable:
    # A merged cell is the same list in each place that it covers.
    rows: list[list[list["Part"]]] = field(default_factory=list)
    header_rows: int | None = None
    caption: str = ""


Part = StyledText | FlowTable


def chapters(parts: Iterable[Part]) -> list[Block]:
    """Make one block of each heading with the text under it."""
    return list(sections(laid_out(parts)))


def as_text(parts: Iterable[Part], place: str = "") -> str:
    return "\n\n".join(part.text for part in laid_out(parts, place) if part.text)


def margins(parts: Iterable[Part]) -> list[Block]:
    """The text of page headers and footers, such as a unit or "Draft". Each line comes once."""
    lines = dict.fromkeys(part.text for part in laid_out(parts))
    text = "\n\n".join(line for line in lines if not _PAGE_NUMBER.fullmatch(line))
    return [Block(text, "page header and footer")] if text else []


def laid_out(parts: Iterable[Part], place: str = "") -> Iterator[StyledText]:
    """Turn tables into text, and pass paragraphs through.

    Short lines above a table are taken as its title and unit, and go into each of its passages.
    """
    above: list[StyledText] = []
    heading = ""
    for part in parts:
        if isinstance(part, FlowTable):
            yield from _table(part, [line.text for line in above], place or heading)
            above = []
        elif part.text.strip():
            heading = one_line(part.text, LONGEST_HEADING) if part.heading else heading
            above.append(part)
            kept = _CAPTION_LINES if _could_be_caption(part) else 0
            while len(above) > kept:
                yield above.pop(0)
    yield from above


def _could_be_caption(line: StyledText) -> bool:
    if line.heading or estimate_tokens(line.text) > MAX_LEAD_TOKENS // (_CAPTION_LINES + 1):
        return False
    if _ITEM.match(line.text):
        return False
    return bool(_CAPTION.match(line.text)) or not line.text.rstrip().endswith((".", "。"))


def _table(
    table: FlowTable, above: list[str], place: str, *, nested: bool = False
) -> Iterator[StyledText]:
    caption = "\n".join(filter(None, [*above, table.caption]))
    cells = list({id(cell): cell for row in table.rows for cell in row}.values())
    grid = _grid(table)
    if sum(map(any, grid)) < 2 and not any(map(_holds_table, cells)) and len(cells) > 1:
        yield StyledText(caption)  # A strip of boxes, such as a name beside its value.
        yield StyledText("; ".join(filter(None, map(_own_text, cells))))
        return
    if len(grid) < 2 or max(map(len, grid)) < 2:  # It only lays out the page.
        yield StyledText(caption)
        for cell in cells:
            yield from laid_out(cell, place)
        return
    lines = table_lines(grid, table.header_rows, caption=caption, compact=not nested, place=place)
    yield StyledText("\n\n".join(map(joined, gather(lines))))
    # A table in a cell follows the outer one, under the names of its row and its column.
    has_header = table.header_rows or count_headers([row for row in grid if row])
    done: set[int] = set()
    for texts, row in zip(grid, table.rows, strict=True):
        for column, cell in enumerate(row):
            for inner in cell:
                if isinstance(inner, FlowTable) and id(inner) not in done:
                    done.add(id(inner))
                    top = grid[0][column : column + 1] if has_header else []
                    names = (texts[0], *top, texts[column])
                    own = ", ".join(dict.fromkeys(n for n in names if n and not is_figure(n)))
                    yield from _table(inner, [caption, one_line(own, 100)], place, nested=True)


def _grid(table: FlowTable) -> list[list[str]]:
    seen: set[int] = set()

    def text_of(cell: list[Part]) -> str:
        is_copy = id(cell) in seen
        seen.add(id(cell))
        return merged_copy(_own_text(cell)) if is_copy else _own_text(cell)

    return [list(map(text_of, row)) for row in table.rows]


def _own_text(cell: list[Part]) -> str:
    return " ".join(" ".join(p.text for p in cell if isinstance(p, StyledText)).split())


def _holds_table(cell: list[Part]) -> bool:
    return any(isinstance(part, FlowTable) for part in cell)
