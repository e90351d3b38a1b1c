"""The connections to one site, made only to addresses that the guard has checked."""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

import httpx

from masthead.errors import Transient, Unreadable
from masthead.providers.web import guard
from masthead.providers.web.robots import Robots

_ADDRESSES_TRIED = 3


class Site:
    """The connections to one scheme, host and port.

    We connect by IP address, and several sites can share one. A shared pool could then send one
    site's request over a connection whose certificate was checked for another.
    """

    def __init__(self, requests_at_once: int, proxy: str | None, trusted: ssl.SSLContext) -> None:
        self.robots = Robots()
        self.visitors = 0
        self._slots = asyncio.Semaphore(requests_at_once)
        self._proxy = proxy
        self._trusted = trusted
        self._pools: dict[str | None, httpx.AsyncHTTPTransport] = {}

    async def locate(self, url: httpx.URL, allow_hosts: str) -> list[guard.Address]:
        """The checked IP addresses to connect to. With none, the proxy is given the name."""
        try:
            addresses = await guard.resolve(url)
        except (Transient, Unreadable):
            if self._proxy and "." in url.host.strip("."):
                return []  # Behind a proxy, outside names often resolve only there.
            raise
        guard.check(url, addresses, allow_hosts)
        return [] if self._proxy and all(map(guard.is_public, addresses)) else addresses

    @asynccontextmanager
    async def send(
        self, request: httpx.Request, addresses: list[guard.Address]
    ) -> AsyncIterator[httpx.Response]:
        async with self._slots, aclosing(await self._connect(request, addresses)) as response:
            response.request = request
            yield response

    async def aclose(self) -> None:
        self.robots.close()
        for pool in self._pools.values():
            await pool.aclose()

    async def _connect(
        self, request: httpx.Request, addresses: list[guard.Address]
    ) -> httpx.Response:
        if not addresses:
            return await self._pool(self._proxy).handle_async_request(request)
        try:
            return await self._pool(None).handle_async_request(_pinned(request, addresses[0]))
        except (httpx.ConnectError, httpx.ConnectTimeout):
            if others := addresses[1:_ADDRESSES_TRIED]:
                return await self._connect(request, others)
            raise

    def _pool(self, proxy: str | None) -> httpx.AsyncHTTPTransport:
        if proxy not in self._pools:
            self._pools[proxy] = httpx.AsyncHTTPTransport(verify=self._trusted, proxy=proxy)
        return self._pools[proxy]


def _pinned(request: httpx.Request, address: guard.Address) -> httpx.Request:
    """The request aimed at a checked IP address, so that DNS is not asked a second time."""
    return httpx.Request(
        request.method,
        request.url.copy_with(host=str(address)),
        headers=request.headers,
        extensions={**request.extensions, "sni_hostname": request.url.raw_host.decode()},
    )
