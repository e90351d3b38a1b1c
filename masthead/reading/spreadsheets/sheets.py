"""What all spreadsheets share, whatever their format."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from masthead.errors import Unreadable
from masthead.reading.layout.tables import row_blocks, table_lines
from masthead.reading.passages import Block

MAX_CELLS = 20_000_000  # To a sheet, with the empty ones between.
_MOST_MERGED_CELLS = 1000


class Merge(NamedTuple):
    """Counted from 1, with both ends."""

    left: int
    top: int
    right: int
    bottom: int


def sheet_blocks(
    name: str, rows: Iterable[list[str]], merges: Iterable[Merge], *, hidden: bool
) -> Iterator[Block]:
    place = f"sheet {name} (hidden)" if hidden else f"sheet {name}"
    return row_blocks(table_lines(_filled(name, rows, merges), place=place), place)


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
            raise Unreadable(f"Its sheet {name} spans over {MAX_CELLS:,} cells. Split it.")
        hanging = [(merge, text) for merge, text in hanging if merge.bottom >= number]
        hanging += [(m, row[m.left - 1]) for m in starting.get(number, ()) if m.left <= len(row)]
        for (left, _, right, _), text in hanging:
            row += [""] * (right - len(row))
            row[left - 1 : right] = [text] * (right - left + 1)
        yield row
