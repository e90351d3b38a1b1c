"""The user's own SQL databases, as a tool of the Researcher. A query and its rows are a source."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from sqlalchemy import Connection, Inspector, inspect, make_url
from sqlalchemy.engine.reflection import ObjectKind
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.types import NullType

from masthead.errors import NeedsAttention, ProviderError, Rejected, Transient
from masthead.models.access import Access, DatabaseTool
from masthead.models.evidence import Reading
from masthead.reading.passages import plain
from masthead.reading.results import Record, read_rows
from masthead.text import one_line
from memory.sql.user_dialects import DIALECTS, Dialect

MAX_DESCRIPTION_CHARACTERS = 6000
MAX_SQL_CHARACTERS = 20_000
_MOST_TABLES = 100
_MOST_COLUMNS = 60


class QueryRows(NamedTuple):
    sql: str
    columns: list[str]
    rows: list[Any]

    def records(self) -> list[Record]:
        return [list(zip(self.columns, row, strict=True)) for row in self.rows]


def describe(tool: DatabaseTool) -> str:
    """A database's dialect, tables and columns, for the prompt."""
    dialect = _dialect(tool)
    with _connected("The database", dialect) as connection:
        try:
            tables = _tables(inspect(connection))
        except DBAPIError as error:
            raise _unreachable("The database", dialect, error) from None
    lines = [f"{dialect.title}. One SELECT at a time; at most {tool.max_rows} rows. Tables:"]
    room = MAX_DESCRIPTION_CHARACTERS
    for index, (name, columns) in enumerate(tables):
        line = f"{name}({columns})"
        room -= len(line) + 1
        if room < 0 or not columns:
            lines.append(one_line(f"Also: {', '.join(name for name, _ in tables[index:])}", 1000))
            break
        lines.append(line)
    return "\n".join(lines)


def query(name: str, tool: DatabaseTool, sql: str) -> Reading:
    """Run a model's SQL. Rejected carries the database's reason, for the model to correct."""
    found = select(name, _dialect(tool), sql, tool.max_rows + 1)
    return read_rows(name, found.sql, found.records(), tool.max_rows)


def select(name: str, dialect: Dialect, sql: str, most: int) -> QueryRows:
    sql = plain(sql).strip().rstrip("; \t\n")
    _screen(sql, dialect)
    with _connected(f"The database {name}", dialect) as connection:
        started = time.monotonic()
        try:
            return _run(connection, dialect, sql, most)
        except connection.dialect.loaded_dbapi.Error as error:
            said = _said(dialect, error)
            if time.monotonic() - started >= dialect.seconds:
                raise Rejected(f"The query ran over {dialect.seconds:g} s. Ask for less.") from None
            if dialect.may_pass(error):
                raise Transient(f"The database {name} did not answer: {said}") from None
            raise Rejected(f"{said} (Only one SELECT, which changes nothing, can run.)") from None


def _screen(sql: str, dialect: Dialect) -> None:
    if not sql or len(sql) > MAX_SQL_CHARACTERS:
        raise Rejected(f"Send one SELECT of 1 to {MAX_SQL_CHARACTERS:,} characters.")
    if not dialect.opening.match(sql):
        raise Rejected("Only one SELECT, which changes nothing, can run.")
    if dialect.side_effects and (found := dialect.side_effects.search(sql)):
        raise Rejected(f"A query may only read tables, so it cannot use {found[0]}.")


def _run(connection: Connection, dialect: Dialect, sql: str, most: int) -> QueryRows:
    connection.rollback()
    cursor = dialect.cursor(connection.connection.driver_connection, most)
    try:
        dialect.execute(cursor, sql)
        if not cursor.description:
            raise Rejected("That statement returns no rows. Send a SELECT.")
        return QueryRows(
            sql, [each[0] for each in cursor.description], list(cursor.fetchmany(most))
        )
    finally:
        cursor.close()


def _dialect(tool: DatabaseTool) -> Dialect:
    try:
        url = make_url(tool.url)
    except (ArgumentError, ValueError):
        raise NeedsAttention(
            "A database's url in masthead.toml is malformed. "
            "Write it as postgresql://user:password@host/name."
        ) from None
    if (backend := url.get_backend_name()) not in DIALECTS:
        raise NeedsAttention(
            f"Masthead cannot keep a {backend} database read-only. "
            "In masthead.toml, name a PostgreSQL, MySQL, MariaDB or SQLite one."
        )
    return DIALECTS[backend](url, tool.timeout)


@contextmanager
def _connected(who: str, dialect: Dialect) -> Iterator[Connection]:
    try:
        connection = dialect.engine().connect()
    except DBAPIError as error:
        raise _unreachable(who, dialect, error) from None
    try:
        yield connection
    finally:
        connection.invalidate()  # Closes it, which undoes everything, even if it is broken.
        connection.close()


def _unreachable(who: str, dialect: Dialect, error: DBAPIError) -> ProviderError:
    cause = error.orig or error
    if dialect.may_pass(cause):
        return Transient(f"{who} cannot be reached: {_said(dialect, cause)}")
    return NeedsAttention(f"{who} refused: {_said(dialect, cause)} Check its url in masthead.toml.")


def _said(dialect: Dialect, error: BaseException) -> str:
    secrets = Access(variables={"PASSWORD": dialect.url.password or ""})
    # PostgreSQL quotes the line at fault, with the cursor that we put around it.
    lines = [line for line in str(error).splitlines() if not line.startswith(("LINE ", "  "))]
    return one_line(secrets.redact(" ".join(lines)), 500)


def _tables(inspector: Inspector) -> list[tuple[str, str]]:
    """Each table's name and, for the first of them, its columns."""
    schemas: list[str | None] = [None]
    if inspector.dialect.name == "postgresql":
        own = (inspector.default_schema_name, "information_schema")
        schemas += [name for name in inspector.get_schema_names() if name not in own][:20]
    quoted = inspector.dialect.identifier_preparer.quote
    tables: list[tuple[str, str]] = []
    for schema in schemas:
        names = sorted({*inspector.get_table_names(schema), *inspector.get_view_names(schema)})
        first = names[: max(0, _MOST_TABLES - len(tables))]
        found = (
            inspector.get_multi_columns(schema, filter_names=first, kind=ObjectKind.ANY)
            if first
            else {}
        )
        for name in names:
            columns = [
                quoted(c["name"]) + ("" if isinstance(c["type"], NullType) else f" {c['type']}")
                for c in found.get((schema, name), [])
            ]
            more = ["…"] if len(columns) > _MOST_COLUMNS else []
            path = ".".join(quoted(part) for part in (schema, name) if part)
            tables.append((path, ", ".join(columns[:_MOST_COLUMNS] + more)))
    return sorted(tables, key=lambda table: not table[1])
