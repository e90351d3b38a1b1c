"""Separates tables that stand side by side in one grid, so that their rows are not joined."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile

from masthead.reading.layout.headers import Row, could_be_header, is_amount, is_figure

_ROWS_INSPECTED = 30


def side_by_side(rows: Iterable[Row]) -> Iterator[Iterable[Row]]:
    """The rows of each table, from left to right."""
    rows = iter(rows)
    top = list(islice(rows, _ROWS_INSPECTED))
    body = [row.cells for row in top if len(set(row.cells) - {""}) > 1]
    width = max(map(len, body), default=0)
    edge = next((column for column in range(2, width - 1) if _begins_table(body, column)), None)
    if edge is None:
        yield chain(top, rows)
        return
    kept = [*top, *rows]
    titles = list(takewhile(lambda row: len(set(row.cells) - {""}) < 2, kept))
    # A line above both headers, such as a unit, is true of both.
    level = any(body[0][:edge]) and any(body[0][edge:])
    shared = {row.number for row in titles if level and not any(row.cells[edge:])}
    yield [Row(number, cells[:edge]) for number, cells in kept]
    yield from side_by_side(
        Row(number, cells[:edge] if number in shared else cells[edge:]) for number, cells in kept
    )


def _begins_table(rows: list[list[str]], column: int) -> bool:
    """Whether a second table begins at this column, with row labels of its own.

    An empty column is not enough: accounts put one between their years.
    """
    left, right = _filled(row[:column] for row in rows), _filled(row[column:] for row in rows)
    if len(left) < 2 or len(right) < 2 or not could_be_header(right[0]):
        return False
    if not any(is_figure(cell) for row in left[1:] for cell in row):
        return False
    corner, *names = (row[0] for row in right)
    # A header that repeats over one column of labels, as in `,1993,1994,1993,1994`, is one table's.
    has_empty_corner = not left[0][0] and any(row[0] for row in left[1:])
    if (
        corner
        and not has_empty_corner
        and corner == next(filter(None, left[0]))
        and corner not in left[0][-1:]
    ):
        return len(right[0]) > 1 and right[0][1] != corner
    after_gap = not any(any(row[column - 1 : column]) for row in rows)
    named = sum(bool(name) and not is_amount(name) for name in names)
    numbered = len(left) != len(right) and all(right[0][:2]) and all(names)
    return after_gap and (2 * named > len(names) or (numbered and corner not in left[0]))


def _filled(rows: Iterable[list[str]]) -> list[list[str]]:
    return [row for row in rows if len(set(row) - {""}) > 1]
