"""Serves the MCP tools on standard input and output, or at a route of the web server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import metadata
from typing import TYPE_CHECKING

from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings

from starter.app import workforce
from starter.app.session import Session
from starter.mcp.tools import INSTRUCTIONS, add_tools

if TYPE_CHECKING:
    from fastapi import FastAPI


def create_server(session: Session) -> MCPServer:
    server = MCPServer(
        "masthead",
        title="Masthead",
        instructions=INSTRUCTIONS,
        version=metadata.version("masthead"),
        log_level=None,  # Keeps the SDK from setting up this process's logging.
        subscriptions=False,
    )
    add_tools(server, session)
    return server


async def serve_stdio(session: Session) -> None:
    """Serves until the client closes our input. Services start on first need, and stay up."""
    patrol = asyncio.create_task(workforce.keep_watch(session))
    try:
        await create_server(session).run_stdio_async()
    finally:
        patrol.cancel()


def attach(site: "FastAPI", session: Session) -> None:
    from fastapi import APIRouter

    server = create_server(session)
    app = server.streamable_http_app(
        stateless_http=True,  # So that clients survive a restart, and any server will do.
        json_response=True,
        # The site's guard checks Host and Origin, and knows the user's own names for it.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )

    @asynccontextmanager
    async def running(_: "FastAPI") -> AsyncIterator[None]:
        async with server.session_manager.run():
            yield

    site.include_router(APIRouter(lifespan=running))
    site.router.routes.extend(app.routes)
