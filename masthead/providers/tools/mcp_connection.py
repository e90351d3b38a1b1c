"""Connects to an MCP server, and turns its failures into our errors, with any keys masked."""

import logging
import os
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import IO, TextIO, TypeVar, cast

import anyio
import httpx
import httpx2
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError
from mcp.types import Implementation

from masthead.errors import NeedsAttention, ProviderError, Rejected, Transient
from masthead.models.access import Access, McpServer
from masthead.providers.http import ROBOT_NAME
from masthead.providers.network import obstacle, proxy_for, ssl_context
from masthead.providers.service_requests import RemoteService
from masthead.providers.tools.secrets import with_secrets_of
from masthead.text import one_line

T = TypeVar("T")

_LAST_WORDS_BYTES = 20_000

# These log addresses, and whatever a server prints that is not a message. Either may hold a key.
for _name in ("mcp.client", "mcp.shared", "client", "httpx2"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)


class Conversation:
    def __init__(self, name: str, server: McpServer, access: Access) -> None:
        self._server = server
        self.secrets = with_secrets_of(access, server.url, _named_values(server))
        self._service = RemoteService(
            f"The MCP server {name}", f"[mcp.{name}] in masthead.toml", self.secrets
        )
        self._refusal: httpx.Response | None = None
        self._greeted = False

    async def hold(self, talk: Callable[[Client], Awaitable[T]]) -> T:
        """Connects, calls `talk`, and disconnects. A server that is a program is started anew
        each time, so that it holds keys no longer than needed and keeps no state between runs.
        """
        # Its error output may hold keys, so it goes to a temporary file and not to our log.
        with tempfile.TemporaryFile() as printed:
            try:
                with anyio.fail_after(self._server.timeout):
                    return await self._in_either_protocol(talk, printed)
            except Exception as error:
                failure = self._sorted(_first(error), printed)
        raise failure  # In the handler, it would be chained to an error that may quote a key.

    async def _in_either_protocol(
        self, talk: Callable[[Client], Awaitable[T]], printed: IO[bytes]
    ) -> T:
        """The older handshake goes first: a new server can refuse it, but an old server may
        crash when it is sent the newer one.
        """

        async def connect_and_talk(mode: str) -> T:
            async with self._client(printed, mode) as client:
                self._greeted = True
                return await talk(client)

        try:
            return await connect_and_talk("legacy")
        except Exception as error:
            cause = _first(error)
            answered = isinstance(cause, MCPError) and not isinstance(cause, ConnectionClosedError)
            unwelcome = self._refusal is not None and self._refusal.status_code not in (400, 404)
            if self._greeted or unwelcome or not answered:
                raise
        return await connect_and_talk("auto")

    @asynccontextmanager
    async def _client(self, printed: IO[bytes], mode: str) -> AsyncIterator[Client]:
        server, us = self._server, Implementation(name=ROBOT_NAME, version="0.1")
        connect = partial(Client, client_info=us, mode=mode, validate_tool_results=False)
        if server.command:
            program = StdioServerParameters(
                command=os.path.expanduser(server.command),  # noqa: PTH111 (Path drops a "./")
                args=list(server.args),
                env=server.env,
                cwd=server.cwd or None,
            )
            transport = stdio_client(program, cast(TextIO, printed))
            async with connect(transport) as client:
                yield client
            return
        async with httpx2.AsyncClient(
            headers=server.headers,
            timeout=None,
            verify=ssl_context(self.secrets),
            proxy=proxy_for(server.url, self.secrets),
            trust_env=False,
            event_hooks={"response": [self._note_status]},
        ) as http:
            transport = streamable_http_client(server.url, http_client=http)
            async with connect(transport) as client:
                yield client

    async def _note_status(self, response: httpx2.Response) -> None:
        """Remembers a failed response, because the SDK's errors leave out its HTTP status."""
        if response.request.method == "POST":
            seen = httpx.Response(response.status_code, headers=response.headers.raw)
            self._refusal = None if seen.is_success else seen

    def _sorted(self, error: BaseException, printed: IO[bytes]) -> ProviderError:
        who, check = self._service.name, f"Check {self._service.settings}."
        said = one_line(self.secrets.redact(str(error)), 300).rstrip(".")
        if isinstance(error, NeedsAttention):
            return error
        if isinstance(error, TimeoutError):
            return Transient(f"{who} did not answer within {self._server.timeout:g} s.")
        if isinstance(error, httpx2.InvalidURL | httpx2.UnsupportedProtocol):
            return NeedsAttention(f"{who} needs an http(s) url. {check}")
        if isinstance(error, httpx2.LocalProtocolError | UnicodeError):
            return NeedsAttention(f"{who} has a malformed header. {check}")
        if isinstance(error, httpx2.HTTPError):
            return obstacle(error, who) or Transient(f"{who} cannot be reached.")
        if isinstance(error, OSError):
            return NeedsAttention(
                f"{who} cannot be started: {said}. The command is one program, with the rest in "
                f"args. {check}"
            )
        if self._refusal is not None and (self._refusal.status_code != 400 or not self._greeted):
            refusal = self._service.refusal(self._refusal)
            return NeedsAttention(f"{refusal} {check}") if type(refusal) is Rejected else refusal
        if isinstance(error, ConnectionClosedError):
            said = self._last_words(printed)
            if self._greeted:
                return Transient(f"{who} stopped before it had answered. {said}".strip())
            return NeedsAttention(one_line(f"{who} stopped as it started. {said} {check}", 600))
        if isinstance(error, MCPError) and self._greeted:
            return Rejected(f"{who} said: {said}.")
        return NeedsAttention(f"{who} does not answer as MCP requires: {said}. {check}")

    def _last_words(self, printed: IO[bytes]) -> str:
        printed.seek(max(0, printed.seek(0, os.SEEK_END) - _LAST_WORDS_BYTES))
        text = self.secrets.redact(printed.read().decode(errors="replace"))
        last = one_line(text, _LAST_WORDS_BYTES)[-300:]
        return f'It printed "{last}".' if last else ""


def _named_values(server: McpServer) -> list[tuple[str, str]]:
    """The headers, variables and arguments that may be keys. Paths look like keys, but are not."""
    options = [(name, value) for name, value in pairwise(server.args) if name.startswith("-")]
    options += [(arg.partition("=")[0], arg.partition("=")[2]) for arg in server.args]
    values = [*server.env.items(), *options]
    exists = os.path.exists
    return [
        *server.headers.items(),
        *((n, v) for n, v in values if not exists(Path(server.cwd, v))),
    ]


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
