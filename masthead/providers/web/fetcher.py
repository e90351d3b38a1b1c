"""Fetches web pages politely, within limits, and never from a private network unless allowed."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

import httpx

from masthead import reasons
from masthead.errors import Forbidden, Transient, Unreadable
from masthead.models.access import Access
from masthead.providers.http import failure_of, headers_for, read_body, retry_after
from masthead.providers.network import TRUST_IT, proxy_for, ssl_context, untrusted
from masthead.providers.web import meta_refresh, robots
from masthead.providers.web.guard import port_of
from masthead.providers.web.sites import Site
from masthead.reading.web.fetched import (
    HTML_TYPES,
    PDF_TYPES,
    TEXT_TYPES,
    Fetched,
    is_pdf,
    media_type_of,
)
from masthead.text import one_line

_UNLABELLED_TYPES = ("", "application/octet-stream", "binary/octet-stream")
_ACCEPT = "text/html,application/xhtml+xml,application/pdf;q=0.9,text/plain;q=0.8,*/*;q=0.1"
_IDLE_SITES_KEPT = 128  # Each may hold sockets, and macOS allows a process 256.


@dataclass(frozen=True)
class Limits:
    seconds: float = 45  # For everything: robots.txt, waiting for a turn, redirects and the body.
    silent_seconds: float = 10
    page_bytes: int = 3_000_000
    pdf_bytes: int = 30_000_000
    redirects: int = 8
    requests_per_host: int = 8


class Fetcher:
    """A worker has one. It keeps each site's connections, robots.txt and queue of requests."""

    def __init__(self, limits: Limits | None = None) -> None:
        self._limits = limits or Limits()
        self._sites: dict[tuple[object, ...], Site] = {}

    async def fetch(
        self, url: str, access: Access, allowed: Callable[[str], bool] = lambda _: True
    ) -> Fetched:
        """Raises Unreadable for a page to skip, and Transient for one to try again."""
        try:
            async with asyncio.timeout(self._limits.seconds):
                return await self._fetch(_parse(url), access, allowed)
        except (TimeoutError, httpx.HTTPError) as error:
            if untrusted(error):
                raise Unreadable(f"The site {failure_of(error)}. {TRUST_IT}") from None
            raise Transient(f"The site {failure_of(error)}.") from None

    async def aclose(self) -> None:
        while self._sites:
            await self._sites.popitem()[1].aclose()

    async def _fetch(
        self, url: httpx.URL, access: Access, allowed: Callable[[str], bool]
    ) -> Fetched:
        cookies = httpx.Cookies()  # Some journals redirect for ever unless we keep cookies.
        for _ in range(self._limits.redirects + 1):
            async with self._follow(url, access, allowed, cookies) as response:
                page = await self._read(response)
            target = meta_refresh.target_of(page.body) if page.media_type in HTML_TYPES else None
            if target is None or (url := _parse(target, base=response.url)) == response.url:
                return page
        raise Unreadable(reasons.REDIRECTS.format(times=self._limits.redirects))

    @asynccontextmanager
    async def _follow(
        self,
        url: httpx.URL,
        access: Access,
        allowed: Callable[[str], bool] | None,
        cookies: httpx.Cookies,
    ) -> AsyncIterator[httpx.Response]:
        """The response after any redirects. `allowed` is left out only to fetch robots.txt."""
        for _ in range(self._limits.redirects + 1):
            if allowed and not allowed(str(url)):
                raise Unreadable(reasons.LEADS_TO_EXCLUDED.format(host=url.host))
            async with self._visit(url, access) as site:
                addresses = await site.locate(url, access.get("MASTHEAD_ALLOW_HOSTS"))
                download = partial(self._download_robots, url, access)
                if allowed and not await site.robots.allows(str(url), download):
                    raise Unreadable(reasons.ROBOTS)
                async with site.send(self._request(url, access, cookies), addresses) as response:
                    cookies.extract_cookies(response)
                    if not response.has_redirect_location:
                        yield response
                        return
                    url = _parse(response.headers["location"], base=url)
        raise Unreadable(reasons.REDIRECTS.format(times=self._limits.redirects))

    @asynccontextmanager
    async def _visit(self, url: httpx.URL, access: Access) -> AsyncIterator[Site]:
        proxy, trusted = proxy_for(str(url), access), ssl_context(access)
        key = (url.scheme, url.host, port_of(url), proxy, trusted)
        site = self._sites.pop(key, None) or Site(self._limits.requests_per_host, proxy, trusted)
        self._sites[key] = site  # Last, as the most recently used.
        site.visitors += 1
        try:
            idle = [name for name, known in self._sites.items() if not known.visitors]
            for stale in [self._sites.pop(name) for name in idle[:-_IDLE_SITES_KEPT]]:
                await stale.aclose()
            yield site
        finally:
            site.visitors -= 1

    def _request(self, url: httpx.URL, access: Access, cookies: httpx.Cookies) -> httpx.Request:
        return httpx.Request(
            "GET",
            url,
            headers={**headers_for(access), "Accept": _ACCEPT},
            cookies=cookies,
            extensions={"timeout": httpx.Timeout(self._limits.silent_seconds).as_dict()},
        )

    async def _download_robots(self, page: httpx.URL, access: Access) -> str:
        try:
            async with (
                asyncio.timeout(self._limits.seconds),
                self._follow(page.join("/robots.txt"), access, None, httpx.Cookies()) as response,
            ):
                _check_status(response, "The site's robots.txt")
                body, _ = await read_body(response, lambda _: robots.MAX_BYTES)
        except Unreadable:
            return ""  # RFC 9309: a site that offers no robots.txt allows everything.
        return body.decode("utf-8-sig", errors="replace")

    async def _read(self, response: httpx.Response) -> Fetched:
        _check_status(response, "The site")
        content_type = response.headers.get("content-type", "")
        media_type = media_type_of(content_type)
        unsupported = Unreadable(reasons.OTHER_MEDIA.format(type=one_line(media_type, 80)))
        if media_type not in (*HTML_TYPES, *TEXT_TYPES, *PDF_TYPES, *_UNLABELLED_TYPES):
            raise unsupported
        limits = self._limits
        body, truncated = await read_body(
            response, lambda start: limits.pdf_bytes if is_pdf(start) else limits.page_bytes
        )
        if is_pdf(body):
            if truncated:  # A PDF's index is at its end.
                raise Unreadable(
                    reasons.LARGE_WEB_PDF.format(megabytes=limits.pdf_bytes / 1000000.0)
                )
        elif media_type and media_type in _UNLABELLED_TYPES:
            raise unsupported
        return Fetched(str(response.url), content_type, body, truncated)


def _parse(address: str, base: httpx.URL | None = None) -> httpx.URL:
    try:
        url = base.join(address.strip()) if base else httpx.URL(address.strip())
        usable = url.scheme in ("http", "https") and bool(url.host) and 0 < port_of(url) < 65536
    except (httpx.InvalidURL, ValueError):
        usable = False
    if not usable:
        raise Unreadable(f"It {'does not redirect to' if base else 'is not'} an http(s) address.")
    # A password in an address would be stored with the source, and printed in the report.
    return url.copy_with(userinfo=b"", fragment=None)


def _check_status(response: httpx.Response, who: str) -> None:
    status = response.status_code
    message = reasons.SITE_REFUSED.format(
        who=who, status=f"{status} {httpx.codes.get_reason_phrase(status)}".strip()
    )
    throttled = status == 406 and f".{response.url.host}".endswith(".arxiv.org")
    if throttled or status in (408, 425, 429) or 500 <= status < 600:
        wait = retry_after(response.headers)
        raise Transient(message, retry_after=wait, rate_limited=status == 429)
    if not response.is_success:
        raise Forbidden(message) if status == 403 else Unreadable(message)
