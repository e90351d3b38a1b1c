"""Pages and sites that the user never wants cited."""

import re
from urllib.parse import unquote, urlsplit

from sqlalchemy import delete, select
from sqlalchemy.dialects.postgresql import insert

from masthead.errors import InputError
from masthead.text import clean, one_line
from memory.database import Database
from memory.tables.knowledge import blocked_sources

LONGEST_RULE_BYTES = 2000

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_HOST = re.compile(r"[\w-]+(\.[\w-]+)*|[0-9a-f:.]+")


async def block(db: Database, url: str) -> None:
    async with db.begin() as connection:
        await connection.execute(
            insert(blocked_sources).values(rule=_rule(url)).on_conflict_do_nothing()
        )


async def unblock(db: Database, url: str) -> bool:
    """Whether there was such a rule."""
    async with db.begin() as connection:
        gone = await connection.execute(
            delete(blocked_sources).where(blocked_sources.c.rule == _rule(url))
        )
    return gone.rowcount > 0


async def blocked(db: Database) -> list[str]:
    async with db.begin() as connection:
        return sorted(await connection.scalars(select(blocked_sources.c.rule)))


def covers(rule: str, url: str) -> bool:
    """A rule covers its page or, if it has no path, its whole site with the subdomains."""
    return any(own in addresses(url) for own in addresses(rule)[:1])


def addresses(url: str) -> list[str]:
    """Every rule that covers an address, the narrowest first. Empty if it is no address."""
    url = clean(url).strip()
    try:
        parts = urlsplit(url if _SCHEME.match(url) else f"//{url}")
        host = (parts.hostname or "").rstrip(".").encode("idna").decode()
        port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    except ValueError:
        return []
    if not _HOST.fullmatch(host):
        return []
    host = re.sub(r"^(www\.)+", "", f"[{host}]" if ":" in host else host)
    page = host + port + _spelling(parts.path).rstrip("/")
    labels = host.split(".")
    found = [f"{page}?{_spelling(parts.query)}"] if parts.query else []
    found += [page, host + port, *(".".join(labels[start:]) for start in range(len(labels)))]
    return list(dict.fromkeys(found))


def _spelling(part: str) -> str:
    """One spelling, whether or not it was percent-encoded, and one that reads back the same."""
    return re.sub(
        r"[%?#\s\x00-\x1f\x7f-\x9f\ufffe\uffff]",
        lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()),
        unquote(part),
    )


def _rule(url: str) -> str:
    found = addresses(url)
    if not found:
        raise InputError(
            f"{one_line(url, 80)!r} is not a web address. "
            "Give a page (https://example.com/page) or a site (example.com)."
        )
    if len(found[0].encode()) > LONGEST_RULE_BYTES:
        raise InputError(
            f"That address is longer than {LONGEST_RULE_BYTES:,} bytes. "
            "Leave out the part after `?`, or block its site."
        )
    return found[0]
