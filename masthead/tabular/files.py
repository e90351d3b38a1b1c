"""Reads a file both as passages and as tables."""

import logging
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from masthead.isolation.progress import advance
from masthead.models.evidence import Reading
from masthead.reading.documents import read_document
from masthead.reading.layout.collecting import PrintedTable, collecting
from masthead.reading.layout.headers import Row
from masthead.tabular.datasets import Dataset, make_dataset

MAX_TABLES = 2000
# How much of one file's rows becomes passages. Of a table that does not fit, only the start does.
SEARCHABLE_CHARACTERS = 18_000_000
_FEWEST_SAMPLE_ROWS, _MOST_SAMPLE_ROWS = 50, 10_000
_ROWS_A_STEP = 10_000

logger = logging.getLogger(__name__)


class ReadFile(NamedTuple):
    reading: Reading
    datasets: list[Dataset]


def read_with_tables(name: str, data: bytes) -> ReadFile:
    """Raises Unreadable, as `read_document` does."""
    return with_tables(partial(read_document, name, data))


def with_tables(read: Callable[[], Reading]) -> ReadFile:
    """Run a reader, and type the tables that it meets."""
    collected = _Collected()
    with collecting(collected.take):
        reading = read()
    note = " ".join(filter(None, [reading.note, *collected.notes]))
    return ReadFile(reading.but(note=note), collected.datasets)


class _Collected:
    def __init__(self) -> None:
        self.datasets: list[Dataset] = []
        self.notes: dict[str, None] = {}
        self._room = SEARCHABLE_CHARACTERS

    def take(self, table: PrintedTable) -> Iterator[Row]:
        rows = list(_advancing(table.rows))
        self._keep(table, rows)
        labels = sum(len(name) + len(": ; ") for name in table.header)
        ends = list(accumulate((labels + sum(map(len, row.cells)) for row in rows), initial=0))
        count = len(rows)
        if ends[-1] > self._room:
            fitting = bisect(ends, self._room) - 1
            count = min(count, max(_FEWEST_SAMPLE_ROWS, min(fitting, _MOST_SAMPLE_ROWS)))
        if count < len(rows):
            where = f" in {table.place}" if table.place else ""
            note = f"All {len(rows):,} rows{where} can be queried; the first {count:,} can"
            self.notes[f"{note} also be searched as text."] = None
        self._room -= ends[count]
        return _advancing(rows[:count])

    def _keep(self, table: PrintedTable, rows: list[Row]) -> None:
        if len(self.datasets) == MAX_TABLES:
            self.notes[f"Only its first {MAX_TABLES:,} tables can be queried."] = None
            return
        try:
            dataset = make_dataset(table, rows)
        except (ArithmeticError, LookupError, TypeError, ValueError):
            logger.exception("A table could not be typed.")  # Its text is still worth having.
            self.notes["One of its tables can be searched as text, but not queried."] = None
        else:
            self.datasets += [dataset] if dataset else []


def _advancing(rows: Iterable[Row]) -> Iterator[Row]:
    for count, row in enumerate(rows, 1):
        if count % _ROWS_A_STEP == 0:
            advance(f"row {count:,}")
        yield row
