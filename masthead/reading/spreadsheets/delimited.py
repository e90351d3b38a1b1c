"""CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO

from masthead import reasons
from masthead.errors import Unreadable
from masthead.reading.layout.tables import row_blocks, table_lines
from masthead.reading.passages import MAX_CHARACTERS, Content
from masthead.reading.text.plain_text import decode

_SEPARATORS = "\t;,|"  # A tie goes to the earlier: `1,5;2,5` has decimal commas.
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[^\S\n]*\n', re.IGNORECASE)
_COMMENTS = re.compile(r"\A(?:(?:#.*)?\n)++")
_SAMPLE_CHARACTERS = 100_000
_SAMPLE_ROWS = 1000

csv.field_size_limit(MAX_CHARACTERS)


def read(data: bytes) -> Content:
    return read_text(decode(data))


def read_text(text: str) -> Content:
    if hint := _EXCEL_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    else:
        sample = _COMMENTS.sub("", text, count=1)[:_SAMPLE_CHARACTERS] or text
        separator = max(_SEPARATORS, key=lambda candidate: _regularity(sample, candidate))
    return Content(row_blocks(table_lines(_rows(text, separator))))


def _regularity(text: str, separator: str) -> int:
    """Score a separator by how many lines it cuts into the same number of cells.

    `csv.Sniffer` is not used, because a title above the table misleads it.
    """
    rows = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    alike: Counter[int] = Counter()
    for _ in range(_SAMPLE_ROWS):
        before = rows.line_num
        with suppress(csv.Error):  # With the wrong separator, quotations end in the wrong places.
            if (width := len(next(rows, ()))) > 1:
                # By lines, or the commas in one cell of many lines would outvote its row.
                alike[width] += rows.line_num - before
    return alike.total() + max(alike.values(), default=0)


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    indents: list[str] = []  # Of the lines of the row that is being read. `csv` drops them.

    def lines() -> Iterator[str]:
        # The added mark comes back as a row of its own, unless an open quotation swallows it.
        for line in StringIO(text + "\n\0"):
            indents.append(line[: len(line) - len(line.lstrip(" "))])
            yield line

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    begins = 1
    for row in reader:
        if row == ["\0"]:
            return
        if row and row[-1].endswith("\0"):
            raise Unreadable(reasons.OPEN_QUOTATION.format(line=begins))
        begins = reader.line_num + 1
        if row and indents[0]:
            row[0] = indents[0] + row[0]
        indents.clear()
        yield row
