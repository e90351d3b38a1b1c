"""Settings and connections, for one command or for all of a server's callers at once.

Each connection is made, and its server started, on first use.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from masthead import folders
from masthead.errors import InputError, MastheadError, Transient
from masthead.phrases import Phrase
from masthead.settings.config import CONFIG_FILE
from masthead.settings.loading import Settings, load, merge_environment, read_dotenv
from starter.app import notices
from starter.services.stack import Addresses, Stack

# Loading these two takes longer than many a command does.
if TYPE_CHECKING:
    from temporalio.client import Client

    from masthead.isolation.pool import ParserPool
    from memory.database import Database

# Libraries read these from the process's own environment.
_FOR_LIBRARIES = ("MASTHEAD_HOME", "MASTHEAD_CACHE", "HF_", "OTEL_", "SSL_CERT_")
_LEAST_POOL = 3


class Session:
    def __init__(
        self,
        folder: Path,
        environment: Mapping[str, str] = os.environ,
        *,
        pool_size: int = _LEAST_POOL,
    ) -> None:
        """`folder` holds `.env` and `masthead.toml`, and relative paths start from it."""
        self.folder = folder
        self._exported = dict(environment)
        self.environment = merge_environment(read_dotenv(folder), self._exported)
        for name, value in self.environment.items():
            if name.startswith(_FOR_LIBRARIES) or name.upper().endswith("_PROXY"):
                os.environ[name] = value
        self.stack = Stack(self.environment, notices.tell)
        self.addresses: Addresses | None = None
        self._pool_size = max(pool_size, _LEAST_POOL)
        self._loaded: tuple[list[int], Settings] | None = None
        self._db: Database | None = None
        self._client: Client | None = None
        self._parsers: ParserPool | None = None
        self._opening_db, self._connecting = asyncio.Lock(), asyncio.Lock()
        # Whoever locks a run holds one connection and needs more, so only a few may do so at once.
        self._lock_slots = asyncio.Semaphore(self._pool_size // _LEAST_POOL)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def settings(self) -> Settings:
        """What the files say now. They are read only when needed, so `down` works without them."""
        files = (self.folder / ".env", self.folder / CONFIG_FILE)
        written = [file.stat().st_mtime_ns if file.is_file() else 0 for file in files]
        if self._loaded is None or self._loaded[0] != written:
            self._loaded = written, load(self.folder, self._exported)
        return self._loaded[1]

    @property
    def parsers(self) -> "ParserPool":
        """The processes in which a kept file is opened, to draw its pages."""
        from masthead.isolation.pool import for_documents

        self._parsers = self._parsers or for_documents()
        return self._parsers

    def is_exported(self, name: str) -> bool:
        """Whether this process was started with that variable, which overrules `.env`."""
        return bool(self._exported.get(name))

    def path(self, given: Path | str) -> Path:
        return self.folder / folders.expanded(given)

    def project(self, given: str | None) -> str:
        from masthead.models.brief import DEFAULT_PROJECT
        from masthead.settings.briefs import from_command_line, standing_options

        options = from_command_line(project=given).over(standing_options(self.settings, []))
        return options.project or DEFAULT_PROJECT

    async def db(self) -> "Database":
        async with self._opening_db:
            if self._db is None:
                self._db = await self._open_db()
            return self._db

    async def client(self) -> "Client":
        async with self._connecting:
            if self._client is None:
                addresses = await self.servers()
                from activities.temporal.carrying_over import carry_over
                from starter.app.connection import connect

                client = await connect(addresses.temporal, addresses.namespace, self.environment)
                await carry_over(await self.db(), client, notices.tell)
                self._client = client
            return self._client

    async def client_if_up(self) -> "Client | None":
        """For operations that only look, and so should not start Temporal."""
        up = self.stack.addresses()
        if up is None:
            return None
        await self.move_to(up)
        try:
            return await self.client()
        except MastheadError as error:
            notices.warn(str(error))
            return None

    async def servers(self) -> Addresses:
        self.addresses = self.addresses or await asyncio.to_thread(self.stack.ensure_servers)
        return self.addresses

    def ui(self) -> str | None:
        """The address of Temporal's UI, if it is up and known."""
        addresses = self.addresses or self.stack.addresses()
        return (addresses.ui or self.environment.get("MASTHEAD_UI_URL")) if addresses else None

    @asynccontextmanager
    async def exclusive(self, run_id: str) -> AsyncIterator[None]:
        """Lock a run across all processes, to start, reopen or delete it. Do not nest."""
        from memory.database import lock

        async with self._lock_slots, (await self.db()).begin() as connection:
            await lock(connection, f"turn:{run_id}")
            yield

    async def move_to(self, addresses: Addresses) -> None:
        """Connect anew if a server has moved, as it does when it finds its old port taken."""
        moved, self.addresses = self.addresses not in (None, addresses), addresses
        if moved:
            await self.close()

    async def close(self) -> None:
        db, self._db, self._client = self._db, None, None
        parsers, self._parsers = self._parsers, None
        if parsers:
            await parsers.aclose()
        if db:
            await db.close()

    async def _open_db(self) -> "Database":
        if self.addresses:
            url = self.addresses.database_url
        else:
            url = await asyncio.to_thread(self.stack.ensure_database)
        from memory.database import Database

        try:
            return await Database.open(url, pool_size=self._pool_size)
        except Transient as error:
            if "DATABASE_URL" in self.environment:
                raise InputError(
                    Phrase(
                        "service_down",
                        f"{str(error).rstrip('.')}. Check DATABASE_URL.",
                        service="Postgres",
                        detail=str(error),
                    )
                ) from None
            raise
