"""Finds the rows of a table in a passage, where each is a line of text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby, takewhile, zip_longest
from typing import NamedTuple

from masthead.drafts.blocks import cells
from masthead.publishing.elements import Span

Column = tuple[str, int]  # Its header, and how many columns before it have the same one.

_LINE = re.compile(r"\S.*")
_BEFORE_A_NAME = re.compile(r"; (?=[^;:]{1,120}: )")
_RULE = re.compile(r"[-\s|:]+")
_QUANTITY = re.compile(r"(?!(?:19|20)\d\d$)[-−(]?[$€£¥]?\d[\d,.]*[%)]?")


class PrintedRow(NamedTuple):
    span: Span
    cells: dict[Column, str]


@lru_cache(maxsize=256)
def rows_of(passage: str) -> tuple[PrintedRow, ...]:
    """Lines such as `City: Oslo; Staff: 12`, and lines of cells between bars, less their header."""
    rows: list[PrintedRow] = []
    for has_bars, run in groupby(_LINE.finditer(passage), lambda line: "|" in line[0]):
        found = [line for line in run if not _RULE.fullmatch(line[0])]
        if not has_bars:
            rows += [PrintedRow(line.span(), row) for line in found if (row := _labelled(line[0]))]
        elif len(found) > 1:
            header = cells(found[0][0])
            # A table that goes on from an earlier passage starts with figures.
            header = [] if any(map(_QUANTITY.fullmatch, header)) else header
            for line in found[bool(header) :]:
                pairs = zip_longest(header, cells(line[0]), fillvalue="")
                rows.append(PrintedRow(line.span(), _keyed(pairs)))
    return tuple(rows)


def table_start(passage: str, first: PrintedRow) -> int:
    """Where a row's table begins: at its header, if it has one on a line of its own."""
    lines = reversed([*_LINE.finditer(passage, 0, first.span[1])])
    barred = takewhile(lambda line: "|" in line[0], lines)
    return min((line.start() for line in barred), default=first.span[0])


def as_tables(rows: Sequence[PrintedRow]) -> list[tuple[list[Column], list[PrintedRow]]]:
    """Groups neighbouring rows into tables if they share most of their columns."""
    tables: list[tuple[list[Column], list[PrintedRow]]] = []
    for row in rows:
        if not tables or 2 * len(row.cells.keys() & tables[-1][0]) <= len(row.cells):
            tables.append(([], []))
        columns, members = tables[-1]
        place = 0
        for column in row.cells:
            if column not in columns:
                columns.insert(place, column)
            place = columns.index(column) + 1
        members.append(row)
    return tables


def _labelled(line: str) -> dict[Column, str]:
    first, *rest = _BEFORE_A_NAME.split(line.rstrip())
    pairs = [cell.partition(": ")[::2] for cell in rest]
    pairs.insert(0, first.partition(": ")[::2] if ": " in first else ("", first))
    # Prose has its colons and semicolons too, but seldom two of each without a full stop.
    named = sum(bool(name) for name, _ in pairs)
    return _keyed(pairs) if named > 2 or (named == 2 and not line.endswith((".", "。"))) else {}


def _keyed(pairs: Iterable[tuple[str, str]]) -> dict[Column, str]:
    seen: Counter[str] = Counter()
    row = {}
    for name, value in pairs:
        row[name, seen[name]] = value
        seen[name] += 1
    return row
