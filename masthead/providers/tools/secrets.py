"""Finds the keys in a tool's settings, since tools echo their requests and their environment."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, unquote, urlsplit

from masthead.models.access import Access

_NAMES_A_KEY = re.compile("key|token|secret|pass|auth|sig|appid|credential|cookie", re.IGNORECASE)
_LOOKS_LIKE_A_KEY = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=.-]{16,}")


def with_secrets_of(access: Access, url: str, settings: Iterable[tuple[str, str]]) -> Access:
    """An Access that also masks whatever may be a key in this address and these named values."""
    pairs = [(name, value.rpartition(" ")[2]) for name, value in settings] + _parts(url)
    keys = [
        value
        for name, value in pairs
        if "{" not in value and (_NAMES_A_KEY.search(name) or _LOOKS_LIKE_A_KEY.fullmatch(value))
    ]
    found = {f"KEY_{index}": key for index, key in enumerate(keys)}
    return Access(variables=access.variables | found)


def _parts(url: str) -> list[tuple[str, str]]:
    try:
        parts = urlsplit(url)
    except ValueError:
        return []
    segments = [("", segment) for segment in parts.path.split("/")]
    return [*parse_qsl(parts.query), *segments, ("password", unquote(parts.password or ""))]
