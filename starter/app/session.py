"""One command's settings and connections. Each is made, and its server started, on first use."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from masthead.errors import InputError, MastheadError, Transient
from masthead.settings.loading import Settings, load, merge_environment, read_dotenv
from masthead.text import one_line
from starter.cli import terminal
from starter.cli.exits import Exit
from starter.services.stack import Addresses, Stack

# Loading these two takes longer than many a command does.
if TYPE_CHECKING:
    from temporalio.client import Client

    from memory.database import Database

# Libraries read these from the process's own environment.
_FOR_LIBRARIES = ("MASTHEAD_HOME", "MASTHEAD_CACHE", "HF_", "OTEL_", "SSL_CERT_")


class Session:
    def __init__(self) -> None:
        self.environment = merge_environment(read_dotenv(Path.cwd()), os.environ)
        for name, value in self.environment.items():
            if name.startswith(_FOR_LIBRARIES) or name.upper().endswith("_PROXY"):
                os.environ[name] = value
        self.stack = Stack(self.environment, terminal.say)
        self.on_interrupt: Callable[[], None] = lambda: None
        self.addresses: Addresses | None = None
        self._db: Database | None = None
        self._client: Client | None = None

    @cached_property
    def settings(self) -> Settings:
        """Apart from the environment, so that a mistake in them cannot stop `masthead down`."""
        return load()

    def project(self, given: str | None) -> str:
        from masthead.models.brief import DEFAULT_PROJECT
        from masthead.settings.briefs import from_command_line, standing_options

        options = from_command_line(project=given).over(standing_options(self.settings, []))
        return options.project or DEFAULT_PROJECT

    async def db(self) -> "Database":
        if self._db is None:
            url = self.addresses.database_url if self.addresses else self.stack.ensure_database()
            from memory.database import Database

            try:
                self._db = await Database.open(url, pool_size=3)
            except Transient as error:
                if "DATABASE_URL" in self.environment:
                    raise InputError(f"{str(error).rstrip('.')}. Check DATABASE_URL.") from None
                raise
        return self._db

    async def client(self) -> "Client":
        if self._client is None:
            addresses = self.servers()
            from starter.app.connection import connect

            self._client = await connect(addresses.temporal, addresses.namespace, self.environment)
        return self._client

    async def client_if_up(self) -> "Client | None":
        """For commands that only look, and so should not start Temporal."""
        self.addresses = self.addresses or self.stack.addresses()
        try:
            return await self.client() if self.addresses else None
        except MastheadError as error:
            terminal.warn(str(error))
            return None

    def servers(self) -> Addresses:
        self.addresses = self.addresses or self.stack.ensure_servers()
        return self.addresses

    def ui(self) -> str | None:
        """The address of Temporal's UI, if it is up and known."""
        addresses = self.addresses or self.stack.addresses()
        return (addresses.ui or self.environment.get("MASTHEAD_UI_URL")) if addresses else None

    async def move_to(self, addresses: Addresses) -> None:
        """A server that was started again may have found its old port taken."""
        if self.addresses not in (None, addresses):
            await self.close()
        self.addresses = addresses

    async def close(self) -> None:
        db, self._db, self._client = self._db, None, None
        if db:
            await db.close()


def in_session(command: Callable[[Session], Awaitable[int | None]]) -> int:
    session = Session()
    # Not asyncio.run, under which Ctrl-C would wait for a download or a question to end.
    loop = asyncio.new_event_loop()
    try:
        try:
            return loop.run_until_complete(command(session)) or Exit.OK
        finally:
            for task in asyncio.all_tasks(loop):
                task.cancel()
            loop.run_until_complete(session.close())
    except KeyboardInterrupt:
        session.on_interrupt()
        return Exit.INTERRUPTED
    except MastheadError:
        raise
    except Exception as error:
        raise _explained(error) from None


def _explained(error: Exception) -> Exception:
    from temporalio.service import RPCError

    from starter.app.connection import is_outage, server_of

    if is_outage(error):
        return MastheadError(f"{server_of(error)} stopped answering. Run the command again.")
    if isinstance(error, RPCError):
        return MastheadError(f"Temporal refused the request: {one_line(error.message)}")
    return error
