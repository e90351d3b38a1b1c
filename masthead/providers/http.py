"""What every client of an outside service needs from HTTP."""

import math
import ssl
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache

import httpx

ROBOT_NAME = "Masthead"
USER_AGENT = f"Mozilla/5.0 (compatible; {ROBOT_NAME}/0.1; research assistant)"


@cache
def ssl_context() -> ssl.SSLContext:
    """One context for all clients, since loading the certificates blocks for tens of ms."""
    return httpx.create_ssl_context()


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
