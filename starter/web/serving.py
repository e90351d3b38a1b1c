"""Listens on a port until it is told to stop."""

import asyncio
import gc
import socket
from collections.abc import Callable, Iterable
from typing import cast
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI

from masthead.errors import InputError
from starter.app import notices, workforce
from starter.app.operations import services
from starter.app.session import Session
from starter.web import tokens
from starter.web.guards import HOSTS_SETTING, URL_SETTING, Admission
from starter.web.site import Extension, create_site

_EVERYWHERE = ("0.0.0.0", "::")


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --host or --port."
        ) from None


def admission_for(session: Session, host: str, listener: socket.socket) -> Admission:
    named = session.environment.get(HOSTS_SETTING, "").replace(",", " ").lower().split()
    own = ["0.0.0.0", socket.gethostname()] if host in _EVERYWHERE else [host]
    hosts = frozenset(name.lower() for name in [*named, *own])
    url = session.environment.get(URL_SETTING) or link_to(listener, None)
    return Admission(tokens.token_for(session.environment), hosts, f"{url.rstrip('/')}/")


def link_to(listener: socket.socket, token: str | None) -> str:
    host, port = listener.getsockname()[:2]
    host = "localhost" if host in _EVERYWHERE else f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}/" + (f"?token={quote(token, safe='')}" if token else "")


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Event streams may never end by themselves, and the shutdown would wait for them.
        state = cast(FastAPI, self.config.app).state
        state.run_watcher.close()
        await super().shutdown(sockets)
        await state.admission.sign_outs.share(state.session)


async def serve(
    session: Session,
    host: str,
    port: int,
    extensions: Iterable[Extension],
    ready: Callable[[str], None],
) -> None:
    """Starts the services, calls `ready` with the link to open, and serves until it is stopped."""
    with listen(host, port) as listener:
        admission = admission_for(session, host, listener)
        await services.up(session)
        await session.db()
        await admission.sign_outs.share(session)
        site = create_site(session, admission, extensions)
        # There is no access log, because it would record the token in the link.
        config = uvicorn.Config(
            site, access_log=False, log_level="warning", ws="none", timeout_graceful_shutdown=3
        )
        chosen = session.environment.get(tokens.SETTING, "").strip()
        ready(link_to(listener, None if chosen else admission.token))
        gc.freeze()  # Otherwise requests stall while the collector scans every imported module.
        patrol = asyncio.create_task(workforce.keep_watch(session))
        sharing = asyncio.create_task(admission.sign_outs.keep_sharing(session))
        try:
            with notices.listening(lambda _: None):  # Requests' warnings stay off our terminal.
                await _Server(config).serve([listener])
        finally:
            patrol.cancel()
            sharing.cancel()
