"""Answers one query over documents' tables. Workers share no disk, so each has its own SQLite."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from sqlalchemy import URL

from masthead.errors import Rejected
from masthead.models.tables import DataTable
from masthead.tabular.datasets import Dataset, unpack
from memory.sql.user_databases import QueryRows, select
from memory.sql.user_dialects import SQLite

QUERY_SECONDS = 30
_SQL_TYPES = {"number": "NUMERIC", "date": "TEXT", "text": "TEXT"}
_WINDOW = re.compile(r"\bover\b", re.IGNORECASE)


class Answered(NamedTuple):
    found: QueryRows
    tables: list[DataTable]  # Those that the query read.
    columns: frozenset[tuple[str, str]]  # Those that it read, each after its table's name.


def answer(datasets: Sequence[Dataset], sql: str, most: int) -> Answered:
    with TemporaryDirectory(prefix="masthead-tables-") as folder:
        path = Path(folder, "tables.db")
        _fill(path, datasets, sql)
        dialect = _Scratch(URL.create("sqlite", database=str(path)), QUERY_SECONDS)
        try:
            found = select("of the documents' tables", dialect, sql, most)
        except Rejected as error:
            raise Rejected(_explained(str(error), datasets)) from None
    read = [table for table, _ in datasets if {table.name, table.totals_name} & dialect.tables_read]
    return Answered(found, read, frozenset(dialect.columns_read))


def _fill(path: Path, datasets: Sequence[Dataset], sql: str) -> None:
    with closing(sqlite3.connect(path)) as scratch:
        scratch.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        for table, packed in datasets:
            columns = ", ".join(f'"{c.name}" {_SQL_TYPES[c.type]}' for c in table.columns)
            marks = ", ".join("?" * len(table.columns))
            for name in [table.name, *[table.totals_name] * (table.totals_name in sql.lower())]:
                rows = unpack(packed, totals=name != table.name)
                scratch.execute(f'CREATE TABLE "{name}" ({columns})')
                scratch.executemany(f'INSERT INTO "{name}" VALUES ({marks})', rows)
        scratch.commit()


def _explained(reason: str, datasets: Sequence[Dataset]) -> str:
    if "user-defined aggregate" in reason:
        return "SUM was given text that is not a number. Sum a column of the type number."
    if not reason.startswith("no such"):
        return reason
    known = [f"{t.name}({', '.join(c.name for c in t.columns)})" for t, _ in datasets]
    there = f" There are: {'; '.join(known)}" if reason.startswith("no such column") else ""
    return f"{reason.partition(' (Only')[0]}.{there}"


class _Scratch(SQLite):
    def __init__(self, url: URL, seconds: float) -> None:
        super().__init__(url, seconds)
        self.tables_read: set[str] = set()
        self.columns_read: set[tuple[str, str]] = set()

    def execute(self, cursor: Any, sql: str) -> None:
        if not _WINDOW.search(sql):  # Only SQLite's own SUM can serve over a window.
            cursor.connection.create_aggregate("sum", 1, _ExactSum)
        super().execute(cursor, sql)

    def _authorize(self, action: int, name: str | None, *more: object) -> int:
        if action == sqlite3.SQLITE_READ and name:
            self.tables_read.add(name.lower())
            self.columns_read.add((name.lower(), str(more[0]).lower()))
        return super()._authorize(action, name, *more)


class _ExactSum:
    """Adds in decimal, and refuses text. SQLite's own SUM drifts, and counts any text as 0."""

    def __init__(self) -> None:
        self._total: int | Decimal | None = None

    def step(self, value: int | float | str | None) -> None:
        if value is not None:
            exact = value if isinstance(value, int) else Decimal(str(value))
            self._total = (self._total or 0) + exact

    def finalize(self) -> int | float | None:
        total = self._total
        return (
            total if total is None or (type(total) is int and abs(total) < 2**63) else float(total)
        )
