"""What all spreadsheets share, whatever their format."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from masthead import reasons
from masthead.errors import Unreadable
from masthead.reading.layout.cells import marked, marks_of, merged_copy, tidied
from masthead.reading.layout.tables import row_blocks, table_lines
from masthead.reading.passages import Block

MAX_CELLS = 20_000_000  # To a sheet, with the empty ones between.
_MOST_MERGED_CELLS = 100_000


class Merge(NamedTuple):
    """The edges of a merged cell. They are counted from 1, and are part of it."""

    left: int
    top: int
    right: int
    bottom: int


def sheet_blocks(
    name: str, rows: Iterable[list[str]], merges: Iterable[Merge], *, hidden: bool
) -> Iterator[Block]:
    place = f"sheet {name} (hidden)" if hidden else f"sheet {name}"
    return row_blocks(table_lines(_filled(name, rows, merges), place=place), place)


def very_hidden(name: str) -> str:
    """The note for a sheet that its author hid beyond the reach of Excel's Unhide command."""
    return reasons.HIDDEN_SHEET.format(sheet=name)


def text_boxes(name: str, texts: Iterable[str]) -> Block:
    return Block("\n".join(dict.fromkeys(texts)), f"sheet {name}, text boxes")


def as_label(text: str, is_bold: bool, indent: int) -> str:
    """A cell of text, with the formats that set a subtotal's label apart."""
    if not (is_bold or indent):
        return text
    return marked(text, is_bold=is_bold, indent=indent + marks_of(tidied(text)).indent)


def hidden_row(cells: list[str]) -> list[str]:
    return [marked(cell, is_hidden=True) for cell in cells]


def _filled(name: str, rows: Iterable[list[str]], merges: Iterable[Merge]) -> Iterator[list[str]]:
    """The rows, with each merged cell repeated in every place that it covers."""
    starting: dict[int, set[Merge]] = defaultdict(set)
    for merge in merges:
        if (merge.right - merge.left + 1) * (merge.bottom - merge.top + 1) <= _MOST_MERGED_CELLS:
            starting[merge.top].add(merge)
    hanging: list[tuple[Merge, str]] = []
    room = MAX_CELLS
    for number, row in enumerate(rows, 1):
        room -= len(row) + 1
        if room < 0:
            raise Unreadable(reasons.TOO_MANY_CELLS.format(sheet=name, cells=MAX_CELLS))
        hanging = [(merge, text) for merge, text in hanging if merge.bottom >= number]
        hanging += [(m, row[m.left - 1]) for m in starting.get(number, ()) if m.left <= len(row)]
        is_hidden = bool(hanging) and any(marks_of(cell).is_hidden for cell in row)
        for (left, top, right, _), text in hanging:
            room -= max(0, right - len(row))
            row += [""] * (right - len(row))
            copy = marked(merged_copy(text), is_hidden=is_hidden)
            row[left - 1 : right] = [text if top == number else copy] + [copy] * (right - left)
        yield row
