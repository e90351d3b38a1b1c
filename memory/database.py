"""The connection pool, and bringing a database's schema up to date."""

from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Self

from sqlalchemy import URL, Connection, func, make_url, select, text
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from masthead.errors import InputError, Transient
from masthead.text import one_line

MIGRATIONS = Path(__file__).parent / "migrations"
# Not Alembic's default name, which another application in the same database may be using.
VERSION_TABLE = "masthead_version"
OLDEST_PGVECTOR = (0, 8)  # The first that scans an index until enough rows pass a filter.
CONNECT_TIMEOUT_SECONDS = 10


class Database:
    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine

    @classmethod
    async def open(cls, url: str, *, pool_size: int = 10) -> Self:
        """Connect, and migrate if need be. Any number of processes may do so at once."""
        address = _address(url)
        engine = create_async_engine(
            address,
            pool_size=pool_size,
            max_overflow=0,
            pool_pre_ping=True,  # Connections that a restart of Postgres killed are replaced.
            hide_parameters=True,
            # The best plan depends on the size of a collection, so none is prepared for reuse.
            connect_args={"prepare_threshold": None},
        )
        try:
            await _prepare(engine)
        except BaseException:
            await engine.dispose()
            raise
        return cls(engine)

    def begin(self) -> AbstractAsyncContextManager[AsyncConnection]:
        """A connection in a transaction, which commits unless its block raises."""
        return self._engine.begin()

    async def close(self) -> None:
        await self._engine.dispose()


async def lock(connection: AsyncConnection, name: str) -> None:
    """Wait for, and hold until the transaction ends, the lock of that name."""
    key = func.hashtextextended(f"masthead:{name}", 0)
    await connection.execute(select(func.pg_advisory_xact_lock(key)))


def _address(url: str) -> URL:
    # The address is never quoted back, since it may hold a password.
    problem = "DATABASE_URL must look like postgresql://user:password@host:5432/database."
    try:
        address = make_url(url.strip())
    except (ArgumentError, ValueError):
        raise InputError(problem) from None
    if address.get_backend_name().lower() not in ("postgresql", "postgres"):
        raise InputError(problem)
    options = {"connect_timeout": str(CONNECT_TIMEOUT_SECONDS), **address.query}
    return address.set(drivername="postgresql+psycopg", query=options)


async def _prepare(engine: AsyncEngine) -> None:
    try:
        async with engine.begin() as connection:
            if await _is_current(connection):
                return
            await lock(connection, "migration")
            await _require_pgvector(connection)
            await connection.run_sync(_migrate)
    except OperationalError as error:
        raise Transient(f"Could not connect to Postgres: {_reason(error)}") from error
    except DBAPIError as error:
        raise InputError(
            f"Could not set up Masthead's tables: {_reason(error)}. "
            "Point DATABASE_URL at a database of its own, in which its user may create tables."
        ) from error


async def _is_current(connection: AsyncConnection) -> bool:
    """Whether the schema is the newest. This reads file names, since Alembic is slow to import."""
    if await connection.scalar(select(func.to_regclass(VERSION_TABLE))) is None:
        return False
    found = await connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    known = [path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py")]
    if found is not None and found not in known:
        raise InputError(
            f"This database was set up by a newer Masthead (its schema is {found}, and this "
            f"release knows {max(known)}). Upgrade Masthead, or use another database."
        )
    return bool(found == max(known))


async def _require_pgvector(connection: AsyncConnection) -> None:
    version = await connection.scalar(
        text(
            "SELECT coalesce(installed_version, default_version) "
            "FROM pg_available_extensions WHERE name = 'vector'"
        )
    )
    if version is None or tuple(map(int, version.split(".")[:2])) < OLDEST_PGVECTOR:
        raise InputError(
            f"This Postgres server has {f'pgvector {version}' if version else 'no pgvector'}. "
            "Install pgvector 0.8 or newer there, or unset DATABASE_URL to use the embedded server."
        )
    try:
        await connection.execute(text("CREATE EXTENSION IF NOT EXISTS vector"))
    except DBAPIError as error:
        raise InputError(
            f"Could not enable pgvector: {_reason(error)}. "
            "Ask the database's administrator to run `CREATE EXTENSION vector` in it."
        ) from error


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")


def _reason(error: DBAPIError) -> str:
    return one_line(str(error.orig).partition("\n")[0], 300)
