"""HTTP helpers for every client of an outside service: headers, waits and bounded reading."""

import math
import zlib
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import quote

import httpx

from masthead.models.access import Access
from masthead.providers.network import untrusted

ROBOT_NAME = "Masthead"

_COMPRESSED = ("gzip", "x-gzip", "deflate")
_PIECE_BYTES = 1 << 18


def headers_for(access: Access) -> dict[str, str]:
    """Wikimedia and others ask a robot to say how its owner can be reached."""
    contact = quote(access.get("MASTHEAD_CONTACT"), safe="@:/?=&+%,; ") or "research assistant"
    return {
        "User-Agent": f"Mozilla/5.0 (compatible; {ROBOT_NAME}/0.1; {contact})",
        "Accept-Encoding": "gzip",
    }


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks us to wait, if it says so in a way that can be read."""
    named = {name.lower(): value for name, value in headers.items()}
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        try:
            seconds = float(named[name]) / per_second
        except (KeyError, ValueError):
            continue
        if math.isfinite(seconds):
            return max(0.0, seconds)
    try:
        moment = parsedate_to_datetime(named.get("retry-after", ""))
    except (ValueError, OverflowError):
        return None
    return max(
        0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    )


def failure_of(error: Exception) -> str:
    """Why a request got no answer. The error's own text is not used, as it may quote a key."""
    if isinstance(error, TimeoutError | httpx.TimeoutException):
        return "did not answer in time"
    if isinstance(error, httpx.ConnectError | httpx.ProxyError):
        return "has a certificate that is not trusted" if untrusted(error) else "cannot be reached"
    return "dropped the connection"


async def _unpacked(response: httpx.Response) -> AsyncGenerator[bytes, None]:
    """Decompresses a body in small pieces. httpx would unpack even a huge one all at once."""
    coding = response.headers.get("content-encoding", "").lower()
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32) if coding in _COMPRESSED else None
    async for chunk in response.aiter_raw():
        if inflater is None:
            yield chunk
            continue
        try:
            while piece := inflater.decompress(chunk, _PIECE_BYTES):
                yield piece
                chunk = inflater.unconsumed_tail
        except zlib.error:
            raise httpx.DecodingError("The body is not compressed as declared.") from None
        if inflater.eof:
            return


async def read_body(
    response: httpx.Response, limit: Callable[[bytearray], int]
) -> tuple[bytes, bool]:
    """The body, and whether it was cut. `limit` gives the most bytes, from those read so far."""
    body = bytearray()
    async with aclosing(_unpacked(response)) as pieces:
        async for piece in pieces:
            body += piece
            if len(body) > (most := limit(body)):
                return bytes(body[:most]), True
    return bytes(body), False
