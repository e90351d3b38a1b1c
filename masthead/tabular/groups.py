"""Gives each row the labels of the groups that it is in."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from masthead.reading.layout.cells import marks_of
from masthead.reading.layout.headers import Row
from masthead.tabular.named_totals import TOTAL_WORD
from masthead.tabular.totals import Sorting

_DITTO = frozenset(('"', "''", "〃", "″", "”", "同上", "ditto"))
_LEAST_SHARE_OF_GAPS = 0.2  # Fewer gaps in a column are more likely to be missing values.


def filled_labels(
    sorting: Sorting, data: list[int], headings: Sequence[Row]
) -> dict[int, list[str]]:
    """The leading columns whose labels stand only in the first row of a group, with gaps filled.

    They are given by their place, with one label for each row of `data`.
    """
    body = sorting.body
    filled = {}
    outer: list[tuple[str, ...]] = [()] * len(data)  # Each row's labels in the columns before.
    for place in range(len(body.header) - 1):
        if body.is_amount(place):
            break
        cells = [body.cells[n][place] for n in data]
        if all(cells) and _DITTO.isdisjoint(cells):
            if cells == [str(count) for count in range(1, len(cells) + 1)]:
                continue  # Row numbers.
            if not any(a == b for a, b in pairwise(cells)):
                break
            labels = cells
        else:
            labels = list(_carried_down(sorting, set(data), headings, place))
            if not any(labels):
                continue
            if not _names_groups(cells, labels, outer, has_totals=len(sorting.totals) > 1):
                break
            filled[place] = labels
        outer = [(*before, label) for before, label in zip(outer, labels, strict=True)]
    return filled


def sections(sorting: Sorting, data: list[int]) -> list[list[str]]:
    """Columns with the labels of the subtotals that each row belongs to, outermost first.

    Only a label that stands in the same column as those of its rows needs a column of its own.
    """
    body = sorting.body
    paths: dict[int, list[str]] = {n: [] for n in data}
    for subtotal, rows in sorted(sorting.groups, key=lambda group: -len(group.rows)):
        label, members = body.label(subtotal), [n for n in rows if n in paths]
        if not label or TOTAL_WORD.search(label) or len(members) == len(data):
            continue
        place = body.cells[subtotal].index(label)
        own = (body.cells[n][place] for n in members)
        is_named_already = any(cell == label for cell in own) and place != body.naming[-1]
        if not is_named_already and (
            subtotal > rows.start or any(body.cells[n][place] for n in members)
        ):
            for n in members:
                paths[n].append(label)
    depth = max(map(len, paths.values()), default=0)
    return [["".join(paths[n][level : level + 1]) for n in data] for level in range(depth)]


def _carried_down(
    sorting: Sorting, data: set[int], headings: Sequence[Row], place: int
) -> Iterator[str]:
    body = sorting.body
    # A subheading or a subtotal gives the label only where the rows below it leave room.
    has_room = not any(body.cells[n][place] for n in data)
    rows = [(row, n in data) for n, row in enumerate(body.rows)] + [
        (row, False) for row in headings
    ]
    label = ""
    before: list[str] = []
    for (_, cells), is_data in sorted(rows, key=lambda pair: pair[0].number):
        own = cells[place] if cells[place] not in _DITTO else ""
        outer = [cell for cell in cells[:place] if not cell.isdecimal() and cell not in _DITTO]
        if any(outer) and outer != before:
            label, before = "", outer
        if own and (is_data or has_room or not TOTAL_WORD.search(own)):
            label = own if is_data or has_room or marks_of(own).is_hidden else ""
        if is_data:
            yield label


def _names_groups(
    cells: list[str], labels: list[str], outer: list[tuple[str, ...]], *, has_totals: bool
) -> bool:
    """Whether a column's gaps mean "as above". If they meant "unknown", labels would recur."""
    if "" not in cells:
        return True  # Its gaps are ditto marks.
    written = [(before, cell) for before, cell in zip(outer, cells, strict=True) if cell]
    gaps = len(cells) - len(written)
    has_gaps = has_totals or (gaps > 1 and gaps >= _LEAST_SHARE_OF_GAPS * len(cells))
    return all(labels) and has_gaps and len(set(written)) == len(written)
