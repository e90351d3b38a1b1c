"""Which rows of a table are its titles and headers, when the file does not say."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise, zip_longest
from typing import NamedTuple

from masthead.reading.layout.cells import marks_of
from masthead.text import one_line

_LONGEST_NAME = 200
_ROWS_REMEMBERED = 200
_FIGURE = re.compile(
    r"[-+−(]{0,2}(?:[A-Z]{0,2}[$€£¥￥₹₩]|CHF)? ?[-−(]?\d[\d,.' ]*+[%)€]{0,2}[⁰¹²³⁴-⁹]{0,2}"
)
_YEAR = re.compile(r"(19|20)\d\d")
_NO_VALUE = re.compile(
    r"\W*|#?n[/.]?a\.?|nan|nil|null|none|tb[acd]|unknown|not .*|pending|confidential"
    r"|withheld|undisclosed|无|不适用|未知|待定",
    re.I,
)
# What a form or a fact sheet lists, and what else a column of values is called.
_FACT = re.compile(
    r"\b(revenue|sales|turnover|profit|income|staff|employees|headcount|founded|ceo|address|budget"
    r"|owner|status|date|year|cost|price|total|amount|country|city|phone|email)\b"
    r"|收入|销售额|利润|人数|员工|成立|法人|地址|预算|负责人|状态|日期|成本|价格|金额|电话",
    re.IGNORECASE,
)
_COLUMN = re.compile(
    r"\b(item|metric|measure|indicator|field|key|parameter|account|category|line|value|count|number"
    r"|score|result|answer|detail|description|note|actual|quantity|qty|rate|size|fy\d*|q\d|\d{4})s?\b"
    r"|项目|指标|科目|类别|名称$|值|数量|内容|说明|结果|[(（%]",
    re.IGNORECASE,
)


class Row(NamedTuple):
    number: int
    cells: list[str]


class InnerHeaders:
    """Finds the headers of tables that lie in a cell of another.

    Saved as a grid, such a table is several columns under one outer name. A row of words in
    those columns names the figures below it.
    """

    def __init__(self, header: list[str]) -> None:
        self._header = header
        runs = (list(run) for name, run in groupby(range(len(header)), header.__getitem__) if name)
        self._spans = [slice(run[0], run[-1] + 1) for run in runs if len(run) > 1]
        self._inner: dict[int, list[str]] = {}  # By the first column of their span.

    def names_for(self, cells: list[str]) -> list[str]:
        """The names of the next row's cells."""
        names = self._header
        for span in self._spans:
            values = cells[span]
            if len(set(values) - {""}) < 2:
                self._inner.pop(span.start, None)
            elif not any(map(is_figure, values)):
                self._inner[span.start] = values
            elif inner := self._inner.get(span.start):
                names = names.copy()
                for column, name in enumerate(inner, span.start):
                    names[column] = f"{names[column]} {name}".strip()
        return names


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell))


def is_amount(cell: str) -> bool:
    """Whether a cell is a figure other than a year. A year may be a label."""
    return is_figure(cell) and not _YEAR.fullmatch(cell)


def is_subheading(cells: list[str], *, among_figures: bool = True) -> bool:
    """Whether a row is one text, alone at its start or merged across it."""
    is_one_text = len(cells) > 2 and set(cells) <= {cells[0], ""} and not is_figure(cells[0])
    return is_one_text and (among_figures or not repeats_by_chance(cells))


def repeats_by_chance(cells: list[str]) -> bool:
    """Whether several cells hold text of their own, as in "No, No, No", and are not one merge."""
    return sum(bool(cell) and not marks_of(cell).is_copy for cell in cells) > 1


def stacked_tables(rows: Iterable[Row]) -> Iterator[Iterator[Row]]:
    """Split the rows into tables, wherever a new header begins. Empty rows are dropped."""
    for _, table in groupby(_with_table_numbers(rows), key=lambda pair: pair[0]):
        yield (row for _, row in table)


def count_titles(rows: list[list[str]]) -> int:
    """Count the rows above the header. They fill too few of the columns to be part of it."""
    widths = [len(set(row) - {""}) for row in rows]
    widest = max(widths, default=0)
    full = [row for row, width in zip(rows, widths, strict=True) if width == widest][:2]
    plain_header = [*map(could_be_header, full)] == [True, False]
    if _is_cut_title(rows):
        return 1 + count_titles(rows[1:])
    for index, (row, width) in enumerate(zip(rows, widths, strict=True)):
        empty_corner = not row[0] and width == widest - 1 == len(row) - 1
        wide = width > 1 and 2 * sum(map(bool, row)) > widest
        remark = plain_header and not any(row[2:])  # Such as `Exported,2024-05-09`.
        if width == widest or empty_corner or (wide and not remark):
            return index - _count_upper_levels(rows[:index], row)
    return 0


def count_headers(rows: list[list[str]]) -> int:
    if not rows or not could_be_header(rows[0]):
        return 0
    if _is_form(rows):
        return 0
    depth = 1
    while depth + 1 < len(rows) and _continues_header(rows[:depth], rows[depth], rows[depth + 1 :]):
        depth += 1
    return depth


def column_names(levels: list[list[str]]) -> list[str]:
    columns = zip(*_spread(levels), strict=True)
    return [
        one_line(" ".join(dict.fromkeys(names)).removesuffix(" -"), _LONGEST_NAME)
        for names in columns
    ]


def _continues_header(above: list[list[str]], row: list[str], below: list[list[str]]) -> bool:
    """Whether a row names the parts, or the units, of the columns that the rows above it name."""
    if not could_be_header(row) or (len(above) > 1 and not any(row[1:])):
        return False
    columns = list(zip(_spread([*above, row])[-2], row, strict=False))
    divides = any(a[0] and a[0] == b[0] and a[1] != b[1] for a, b in pairwise(columns))
    if len(above) == 1 and len(set(above[0]) - {""}) == sum(map(bool, above[0])):
        # Without a merge, only names that repeat show that gaps belong to the name before them.
        divides = divides and _has_repeats(row)
    reaches_down = any(lower in ("", upper) for upper, lower in columns)
    data = next((cells for cells in below if not could_be_header(cells)), below[0])
    over_figures = [
        name
        for name, value in zip(row, data, strict=False)
        if is_figure(value) and not (_YEAR.fullmatch(name) and _YEAR.fullmatch(value))
    ]
    has_no_label = not row[0] or row[0] == above[-1][0]
    if has_no_label and any(map(_is_unit, over_figures)):
        return True
    if len(above) > 1 and over_figures and not any(map(_is_unit, over_figures)):
        return False
    return divides and (reaches_down or not could_be_header(below[0]))


def _count_upper_levels(titles: list[list[str]], header: list[str]) -> int:
    """Count the last titles that name groups of the header's columns, as in `,2023,,2024,`."""
    count = 0
    for row in reversed(titles):
        if not (could_be_header(row) and _has_repeats(header) and len(set(row[1:]) - {""}) > 1):
            break
        count, header = count + 1, row
    return count


def _has_repeats(row: list[str]) -> bool:
    names = [name for name, _ in groupby(filter(None, row))]
    return len(set(names)) < len(names)


def _spread(levels: list[list[str]]) -> list[list[str]]:
    """Repeat each name over the gaps to its right, where a merge was lost by saving as CSV."""
    columns = [list(column) for column in zip_longest(*levels, fillvalue="")]
    for left, column in pairwise(columns[1:]):
        for depth in range(len(levels) - 1):
            if column[depth] or column[:depth] != left[:depth]:
                continue
            if any(column[depth + 1 :]) and any(left[depth + 1 :]):
                column[depth] = left[depth]
    return [list(level) for level in zip(*columns, strict=True)]


def _is_unit(cell: str) -> bool:
    return bool(cell.strip("-")) and not (_NO_VALUE.fullmatch(cell) and re.search(r"\w", cell))


def _is_cut_title(rows: list[list[str]]) -> bool:
    """Whether the first row is a title with a comma in it, above a header of two columns."""
    if len(rows) < 4 or {len(row) for row in rows} != {2} or not all(rows[0] + rows[1]):
        return False
    plain = could_be_header(rows[0]) and could_be_header(rows[1]) and rows[0][0] != rows[1][0]
    return (
        plain and not _NO_VALUE.fullmatch(rows[1][1]) and _is_header_of_figures(rows[1:], rows[0])
    )


def _is_header_of_figures(rows: list[list[str]], above: list[str]) -> bool:
    (name, heading), *body = rows
    wordy = " " in above[0] or " " in above[1] or _COLUMN.search(heading) or _FACT.search(heading)
    plain = not is_figure(heading) and not _is_form([above, *rows]) and not _FACT.search(name)
    return bool(wordy and plain) and all(is_figure(value) for _, value in body)


def _is_form(rows: list[list[str]]) -> bool:
    """Whether each row, the first too, is a name and its value."""
    if max(map(len, rows)) != 2 or len(rows[0]) != 2:
        return False
    (name, value), pairs = rows[0], [row for row in rows[1:] if len(row) == 2 and all(row)]
    if name.endswith((":", "：")):
        return True
    if not name or _COLUMN.fullmatch(name) or _COLUMN.search(value) or _FACT.search(value):
        return False
    facts = sum(bool(_FACT.search(label)) for label, _ in pairs)
    figures = sum(bool(re.search(r"\d", text)) for _, text in pairs)
    words = sum(not re.search(r"\d", text) and not _NO_VALUE.fullmatch(text) for _, text in pairs)
    mixed = figures and words and (facts or 3 * words >= len(pairs) > 3)
    return bool(mixed) or 2 * facts > len(pairs)


def _with_table_numbers(rows: Iterable[Row]) -> Iterator[tuple[int, Row]]:
    table = 0
    recent: deque[list[str]] = deque(maxlen=_ROWS_REMEMBERED)
    after_break = False
    held: list[Row] = []  # A subheading is the title of the next table, if a header follows it.
    for row in rows:
        if not any(row.cells):
            after_break = True
            continue
        if is_subheading(row.cells) or not any(row.cells[1:]):
            yield from ((table, earlier) for earlier in held)
            held, after_break = [row], True
            continue
        may_begin = recent and (after_break or not row.cells[0])
        if may_begin and _renames(row.cells, recent[-1]) and not _is_like_data(row.cells, recent):
            table += 1
        yield from ((table, each) for each in (*held, row))
        recent.append(row.cells)
        held, after_break = [], False
    yield from ((table, earlier) for earlier in held)


def _is_like_data(cells: list[str], earlier: Iterable[list[str]]) -> bool:
    """Whether a row shares a label with a row of figures. It may say "pending" for its own."""
    return any(
        any(a == b and a and not is_figure(a) for a, b in zip(cells, row, strict=False))
        and not could_be_header(row)
        for row in earlier
    )


def _renames(cells: list[str], last_data: list[str]) -> bool:
    """Whether a row is a new header: it has words where the row before it had figures."""
    names = [name for name, above in zip(cells, last_data, strict=False) if is_figure(above)]
    years = [int(cell) for cell in cells if _YEAR.fullmatch(cell)]
    figures = sum(map(is_figure, cells))
    only_a_run_of_years = figures == len(years) and _steps(years) in ({1}, {-1})
    return (
        bool(names)
        and (not figures or only_a_run_of_years)
        and not could_be_header(last_data)
        and not any(_NO_VALUE.fullmatch(name) for name in names)
        and (bool(cells[0]) or len(set(names)) > 1)
        and could_be_header(cells)
    )


def could_be_header(row: list[str]) -> bool:
    figures = [cell for cell in row if is_amount(cell)]
    whole = [int(cell) for cell in figures if cell.isdecimal() and len(cell) < 4]
    # Months 1, 2, 3, 4 name columns too.
    counts_up = len(whole) == len(figures) > 3 and _steps(whole) == {1}
    return (not figures or counts_up) and max(map(len, row)) <= _LONGEST_NAME


def _steps(numbers: list[int]) -> set[int]:
    return {b - a for a, b in pairwise(numbers)}
