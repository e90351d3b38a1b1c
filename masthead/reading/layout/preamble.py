"""The lines that stand above a table in a sheet or a CSV file, however many there are."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile

from masthead.reading.layout.headers import Row, could_be_header, count_headers, is_amount

LONGEST_PREAMBLE = 5000  # Rows.
_LONGEST_TITLE_BLOCK = 15  # So few lines are left in place, to be found as the table's titles.
_TITLES_KEPT = 3
# A cell such as "#", "#12" or "#ff8800" names a column or a thing.
_NO_COMMENT = re.compile(r"#\d*|#[0-9a-f]{6}", re.IGNORECASE)


def split_preamble(rows: Iterable[Row]) -> tuple[list[Row], Iterator[Row]]:
    """The lines of a long preamble, and the rows from the table's nearest titles on."""
    rows = iter(rows)
    top = _with_comments_joined(list(islice(rows, LONGEST_PREAMBLE)))
    filled = [index for index, row in enumerate(top) if any(row.cells)]
    narrow = len(list(takewhile(lambda index: _width(top[index]) < 3, filled)))
    lone = len(list(takewhile(lambda index: _width(top[index]) < 2, filled)))
    after = [top[index] for index in filled[narrow : narrow + 2]]
    is_wider = len(after) == 2 and _width(after[1]) > 2 and could_be_header(after[0].cells)
    pairs = [top[index].cells for index in filled[lone:narrow]]
    count = narrow if is_wider and not _is_table(pairs) else lone
    if count <= _LONGEST_TITLE_BLOCK or len(filled) - count < 2:
        return [], chain(top, rows)
    start = filled[count - _TITLES_KEPT]
    return [row for row in top[:start] if any(row.cells)], chain(top[start:], rows)


def _with_comments_joined(rows: list[Row]) -> list[Row]:
    """Make one cell of each opening `#` line, since its commas do not part columns."""
    comments = list(takewhile(lambda row: _is_comment(row) or not any(row.cells), rows))
    below = [row for row in rows[len(comments) :] if any(row.cells)][:2]
    if not (comments and below):
        return rows
    is_as_wide = _width(comments[-1]) >= max(2, _width(below[0]))
    has_own_header = could_be_header(below[0].cells) and not could_be_header(below[-1].cells)
    if is_as_wide and not has_own_header:
        comments.pop()  # Such as `# year,rainfall`, which is the header.
    joined = [Row(number, [", ".join(filter(None, cells))]) for number, cells in comments]
    return joined + rows[len(comments) :]


def _is_comment(row: Row) -> bool:
    first = "".join(row.cells[:1])
    return first.startswith("#") and (_width(row) == 1 or not _NO_COMMENT.fullmatch(first))


def _is_table(pairs: list[list[str]]) -> bool:
    """Whether rows of two cells are a header over figures, and not names with their values."""
    return bool(count_headers(pairs)) and all(any(map(is_amount, row)) for row in pairs[1:6])


def _width(row: Row) -> int:
    return len(set(row.cells) - {""})
