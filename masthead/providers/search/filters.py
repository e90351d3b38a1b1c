"""Normalises addresses, and applies a run's filters by domain and date to any engine's hits."""

import re
from contextlib import suppress
from urllib.parse import quote, urlsplit, urlunsplit

from masthead.models.brief import SourceFilter

_TRACKING = re.compile(
    r"utm_\w+|gclid|gclsrc|dclid|gbraid|wbraid|fbclid|msclkid|yclid|twclid|igshid|srsltid"
    r"|mc_cid|mc_eid|_ga|_gl|_hsenc|_hsmi|mkt_tok|ref_src|spm|spm_id_from|vd_source",
    re.IGNORECASE,
)
_DEFAULT_PORTS = {"http": 80, "https": 443}
_ESCAPE = re.compile("%[0-9a-f]{2}", re.IGNORECASE)
_LEFT_AS_WRITTEN = "%/:@!$&'()*+,;=?[]"
_PARTIAL_DATE = re.compile(r"\d{4}(-\d\d){0,2}")


def normal_url(url: str) -> str:
    """The standard spelling of an address, so that one page is not fetched twice."""
    try:
        parts = urlsplit(url.strip())
        host, port = _ascii(parts.hostname or ""), parts.port
    except ValueError:
        return url.strip()
    if parts.scheme not in _DEFAULT_PORTS or not host:
        return url.strip()
    netloc = f"[{host}]" if ":" in host else host
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        netloc += f":{port}"
    pairs = parts.query.split("&")
    query = "&".join(p for p in pairs if p and not _TRACKING.fullmatch(p.partition("=")[0]))
    return urlunsplit((parts.scheme, netloc, _escaped(parts.path or "/"), _escaped(query), ""))


def domain_of(entry: str) -> str:
    """The domain in a list entry, which may be typed as `*.gov`, `WWW.who.int` or an address."""
    name = entry.strip().rpartition("://")[2].partition("/")[0].partition(":")[0]
    return _ascii(name.lstrip("*.")).removeprefix("www.")


def admits_url(filter: SourceFilter, url: str) -> bool:
    """A listed domain covers its subdomains, and exclusion wins."""
    try:
        host = _ascii(urlsplit(url.strip()).hostname or "")
    except ValueError:
        return False

    def among(entries: tuple[str, ...]) -> bool:
        return any(f".{host}".endswith(f".{domain_of(entry)}") for entry in entries)

    wanted = not filter.domains or among(filter.domains)
    return bool(host) and wanted and not among(filter.exclude_domains)


def admits_date(filter: SourceFilter, published: str | None) -> bool:
    """Only a date known to be outside the range is refused, since most pages declare none."""
    known = _PARTIAL_DATE.match(published or "")
    if not known:
        return True
    day = known[0]
    too_early = filter.since and day < filter.since.isoformat()[: len(day)]
    too_late = filter.until and day > filter.until.isoformat()[: len(day)]
    return not (too_early or too_late)


def _ascii(host: str) -> str:
    with suppress(UnicodeError):
        host = host.rstrip(".").encode("idna").decode()
    return host.lower().rstrip(".")


def _escaped(part: str) -> str:
    quoted = quote(part, safe=_LEFT_AS_WRITTEN, errors="replace")
    return _ESCAPE.sub(lambda escape: escape[0].upper(), quoted)
