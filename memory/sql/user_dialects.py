"""How each kind of database is made to refuse writes and to stop in time.

Every query has a connection of its own, which is closed without a commit.
"""

import math
import re
import sqlite3
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar

from sqlalchemy import URL, Engine, NullPool, create_engine

from masthead.errors import NeedsAttention

CONNECT_SECONDS = 10


class Dialect(ABC):
    title: ClassVar[str]
    opening: ClassVar[re.Pattern[str]] = re.compile("")  # How a statement has to begin.
    # Commands that act outside the transaction, which a read-only one would not stop.
    side_effects: ClassVar[re.Pattern[str] | None] = None

    def __init__(self, url: URL, seconds: float) -> None:
        self.url = url
        self.seconds = seconds

    @abstractmethod
    def engine(self) -> Engine: ...

    @abstractmethod
    def cursor(self, connection: Any, rows: int) -> Any:
        """A cursor on the driver's connection that takes one statement, and can only read."""

    def execute(self, cursor: Any, sql: str) -> None:
        cursor.execute(sql)

    @abstractmethod
    def may_pass(self, error: BaseException) -> bool:
        """Whether the error is a passing fault of the server, and not a fault of the query."""


class PostgresDialect(Dialect):
    title = "PostgreSQL"
    side_effects = re.compile(
        r"\b(set_config|dblink\w*|query_to_xml\w*|ts_stat|ts_rewrite|lo_export|lo_import"
        r"|pg_(terminate|cancel|reload|read|ls|logical|advisory|create|drop)_\w+)\b"
        r'|\bU&"',
        re.IGNORECASE,
    )
    _REFUSED = re.compile(
        "authentication failed|no password|does not exist|pg_hba|permission denied|not permitted"
        "|invalid .*(option|value)|certificate"
    )

    def engine(self) -> Engine:
        return create_engine(
            self.url.set(drivername="postgresql+psycopg"),
            poolclass=NullPool,
            connect_args={"connect_timeout": CONNECT_SECONDS},
        )

    def cursor(self, connection: Any, rows: int) -> Any:
        connection.execute("SET TRANSACTION READ ONLY")
        connection.execute(f"SET LOCAL statement_timeout = {math.ceil(self.seconds * 1000)}")
        superuser = connection.info.parameter_status("is_superuser") == "on"
        if superuser and connection.info.server_version >= 140000:
            # Read-only or not, a superuser's functions reach the server's files. With row
            # security off, a table whose rows this role would not all see gives an error.
            connection.execute("SET LOCAL ROLE pg_read_all_data; SET LOCAL row_security = off")
        # The server declares a named cursor only for a single SELECT that changes no data.
        return connection.cursor("masthead")

    def may_pass(self, error: BaseException) -> bool:
        if state := getattr(error, "sqlstate", None):
            return bool(state.startswith(("08", "40", "53300", "57P")))
        return type(error).__name__ in ("OperationalError", "ConnectionTimeout") and (
            not self._REFUSED.search(str(error))
        )


class MySQL(Dialect):
    title = "MySQL"
    # SET GLOBAL, KILL and their like are no part of a transaction.
    opening = re.compile(r"(?>(?:[\s(]|--\s[^\n]*+\n|/\*(?>.*?\*/))*)(select|with)\b", re.I | re.S)
    side_effects = re.compile(r"\b(outfile|dumpfile|load_file|get_lock)\b|/\*M?[!+]", re.IGNORECASE)
    _PASSING = (1040, 1053, 1203, 1205, 1213, 2002, 2003, 2006, 2013)

    def engine(self) -> Engine:
        waits = {"connect_timeout": CONNECT_SECONDS, "read_timeout": self.seconds + CONNECT_SECONDS}
        url = self.url.set(drivername="mysql+pymysql").difference_update_query(["client_flag"])
        return create_engine(url, poolclass=NullPool, connect_args=waits)

    def cursor(self, connection: Any, rows: int) -> Any:
        from pymysql.cursors import SSCursor

        cursor = connection.cursor(SSCursor)  # Unbuffered, and one statement at a time.
        if "MariaDB" in connection.get_server_info():
            time_limit = f"max_statement_time = {self.seconds}"
        else:
            time_limit = f"max_execution_time = {math.ceil(self.seconds * 1000)}"
        cursor.execute(f"SET SESSION {time_limit}, sql_select_limit = {rows}")
        cursor.execute("SET SESSION TRANSACTION READ ONLY")
        cursor.execute("START TRANSACTION READ ONLY")
        return cursor

    def may_pass(self, error: BaseException) -> bool:
        return bool(error.args) and error.args[0] in self._PASSING


class SQLite(Dialect):
    title = "SQLite"
    _LONGEST_VALUE = 20_000_000
    _HARMLESS_PRAGMAS = ("table_info", "table_xinfo", "foreign_key_list", "data_version")
    # Text and comments, then values that are compared with, and last a name in double quotes.
    _QUOTED = re.compile(
        r"""'[^']*'|--.*|/\*(?s:.*?)\*/|`[^`]*`|\[[^]]*]"""
        r"""|(?:=|<>|\b(?:like|then|else))\s*"[^"]*"|\bin\s*\((?:\s*"[^"]*"\s*,?)+"""
        r'|"((?:[^"]|"")*)"',
        re.IGNORECASE,
    )

    def engine(self) -> Engine:
        path = Path((self.url.database or "").removeprefix("file:")).expanduser().resolve()
        if not path.is_file():
            raise NeedsAttention(f"There is no SQLite file {path}. Check its url in masthead.toml.")
        address = f"{path.as_uri()}?mode=ro"
        return create_engine(
            "sqlite://", poolclass=NullPool, creator=lambda: sqlite3.connect(address, uri=True)
        )

    def cursor(self, connection: Any, rows: int) -> Any:
        deadline = time.monotonic() + self.seconds
        connection.execute("PRAGMA query_only = ON")
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # VACUUM INTO attaches its file too.
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, self._LONGEST_VALUE)
        connection.set_authorizer(self._authorize)
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
        return connection.cursor()

    def execute(self, cursor: Any, sql: str) -> None:
        """SQLite reads a misspelt "name" as text, which sums to 0. In backticks it fails."""
        strict = self._QUOTED.sub(_in_backticks, sql)
        if strict != sql:
            cursor.execute(f"EXPLAIN {strict}").fetchall()
        cursor.execute(sql)

    def may_pass(self, error: BaseException) -> bool:
        return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))

    def _authorize(self, action: int, name: str | None, *_: object) -> int:
        # Some pragmas change the whole process.
        refused = action == sqlite3.SQLITE_PRAGMA and name not in self._HARMLESS_PRAGMAS
        return sqlite3.SQLITE_DENY if refused else sqlite3.SQLITE_OK


def _in_backticks(found: re.Match[str]) -> str:
    return f"`{found[1].replace('`', '``')}`".replace('""', '"') if found[1] else found[0]


DIALECTS: dict[str, type[Dialect]] = {
    "postgresql": PostgresDialect,
    "postgres": PostgresDialect,
    "mysql": MySQL,
    "mariadb": MySQL,
    "sqlite": SQLite,
}
