"""Collects the tables that a parser meets, however deep in a document they lie."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from masthead.reading.layout.headers import Row


class PrintedTable(NamedTuple):
    """A table as its document has it, with totals and notes among the rows."""

    place: str  # Such as "sheet Sales" or "pages 1-16".
    title: str
    header: list[str]  # Empty if it has none.
    rows: Iterable[Row]


# Takes a table, and gives back those of its rows that should also become passages.
Collector = Callable[[PrintedTable], Iterable[Row]]

_collector: ContextVar[Collector | None] = ContextVar("collector", default=None)


@contextmanager
def collecting(collector: Collector) -> Iterator[None]:
    token = _collector.set(collector)
    try:
        yield
    finally:
        _collector.reset(token)


def offer(table: PrintedTable) -> Iterable[Row]:
    """Hand a table to whoever is collecting them, and return the rows to write out as text."""
    collector = _collector.get()
    return collector(table) if collector else table.rows
