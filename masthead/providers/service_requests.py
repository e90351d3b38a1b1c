"""Sends one request to a search engine or an endpoint, and turns failures into our errors."""

import asyncio
import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx

from masthead.errors import NeedsAttention, ProviderError, Rejected, Transient
from masthead.models.access import Access
from masthead.phrases import Phrase
from masthead.providers.http import failure_of, headers_for, read_body, retry_after
from masthead.providers.network import obstacle, proxy_for, ssl_context
from masthead.text import one_line

MAX_REPLY_BYTES = 10_000_000

# At INFO, httpx logs every address, and SerpApi, OpenAlex and endpoints take their keys there.
logging.getLogger("httpx").setLevel(logging.WARNING)


@dataclass(frozen=True)
class RemoteService:
    name: str
    settings: str  # The settings that the user should check if it refuses us.
    access: Access
    seconds: float = 20

    def client(self, url: str) -> httpx.AsyncClient:
        return httpx.AsyncClient(
            verify=ssl_context(self.access),
            proxy=proxy_for(url, self.access),
            trust_env=False,
            timeout=self.seconds,
            headers=headers_for(self.access),
        )

    async def get(
        self,
        url: str,
        params: Mapping[str, str | int] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> httpx.Response:
        """The whole reply, of any status. Redirects are followed on the same host only."""
        with self.reaching():
            async with asyncio.timeout(self.seconds), self.client(url) as client:
                request = client.build_request("GET", url, params=params, headers=headers)
                return await self._send(client, request, redirects=3)

    @contextmanager
    def reaching(self) -> Iterator[None]:
        """Replaces connection errors with our own, since the originals may quote a key."""
        failure: ProviderError
        try:
            yield
            return
        except (
            httpx.InvalidURL,
            httpx.UnsupportedProtocol,
            httpx.LocalProtocolError,
            UnicodeError,
        ):
            failure = NeedsAttention(
                f"The address or key of {self.name} is malformed. Check {self.settings}."
            )
        except (TimeoutError, httpx.HTTPError) as error:
            failure = obstacle(error, self.name) or Transient(f"{self.name} {failure_of(error)}.")
        raise failure from None

    def refusal(self, reply: httpx.Response, detail: str = "") -> ProviderError:
        """The error for a status, as most services mean it. Adapters handle special cases first."""
        status, message = reply.status_code, self.told(reply, detail)
        if status in (408, 409, 425, 429) or status >= 500:
            wait = retry_after(reply.headers)
            return Transient(message, retry_after=wait, rate_limited=status == 429)
        if status in (401, 402, 403, 404, 405, 407) or status < 400:
            return NeedsAttention(
                Phrase(
                    "service_refused",
                    f"{message} Check {self.settings}.",
                    service=self.name,
                    setting=self.settings.split()[0],  # The key is named first.
                    detail=message,
                )
            )
        return Rejected(message)

    def told(self, reply: httpx.Response, detail: str = "") -> str:
        # Redacted before it is cut, or half of a key could remain.
        said = one_line(self.access.redact(detail), 300).rstrip(".")
        return f"{self.name} answered {reply.status_code}{': ' if said else ''}{said}."

    async def _send(
        self, client: httpx.AsyncClient, request: httpx.Request, redirects: int
    ) -> httpx.Response:
        response = await client.send(request, stream=True)
        try:
            body, cut = await read_body(response, lambda _: MAX_REPLY_BYTES)
        finally:
            await response.aclose()
        onward = response.next_request
        if onward and redirects and _same_site(request.url, onward.url):
            return await self._send(client, onward, redirects - 1)
        if cut:
            raise Rejected(
                f"{self.name} sent more than {MAX_REPLY_BYTES // 10**6} MB. Ask for less."
            )
        response.headers.pop("content-encoding", None)
        return httpx.Response(response.status_code, headers=response.headers, content=body)


def _same_site(url: httpx.URL, onward: httpx.URL) -> bool:
    return url.netloc == onward.netloc and onward.scheme in (url.scheme, "https")


def json_object(reply: httpx.Response) -> dict[str, Any]:
    """The reply's JSON object, or an empty one: an error page is often HTML."""
    try:
        value = json.loads(reply.content)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
