"""Pages, sites and documents that the user never wants cited.

A rule is a web address without its scheme, or `FILE` followed by a document's or folder's path.
"""

import re
from urllib.parse import unquote, urlsplit

from sqlalchemy import delete, func, select
from sqlalchemy.dialects.postgresql import insert

from masthead.errors import InputError
from masthead.text import clean, one_line
from memory.database import Database
from memory.tables.knowledge import blocked_sources, documents

LONGEST_RULE_BYTES = 2000
FILE = "file:"

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_HOST = re.compile(r"[\w-]+(\.[\w-]+)*|[0-9a-f:.]+")
_DOCUMENT_RULE = FILE + documents.c.path + "/"

# The numbers of the sources that blocked documents were read into.
DOCUMENT_SOURCES = (
    select(documents.c.source)
    .where(
        # Usually there is no such rule, and this spares Postgres a look at each document.
        select(blocked_sources)
        .where(blocked_sources.c.rule.startswith(FILE))
        .exists()
        .correlate(None),
        documents.c.source.is_not(None),
        select(blocked_sources)
        .where(func.starts_with(_DOCUMENT_RULE, blocked_sources.c.rule + "/"))
        .exists(),
    )
    .correlate(None)
)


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


async def documents_covered(db: Database, rule: str) -> set[str]:
    """The names of the stored documents that a rule covers."""
    query = select(documents.c.name).where(func.starts_with(_DOCUMENT_RULE, f"{rule}/"))
    async with db.begin() as connection:
        return set(await connection.scalars(query))


async def paths_named(db: Database, name: str) -> list[str]:
    """The paths of the stored documents that have this name, in any project or run."""
    query = select(documents.c.path).where(documents.c.name == clean(name)).distinct()
    async with db.begin() as connection:
        return sorted(await connection.scalars(query))


def covers(rule: str, target: str) -> bool:
    """A rule covers a page, a site with its subdomains, a file, or a folder with all in it."""
    if rule.startswith(FILE) or target.startswith(FILE):
        return f"{target}/".startswith(f"{rule}/")
    return any(own in addresses(target) for own in addresses(rule)[:1])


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
    """The same spelling whether or not the part was percent-encoded. Safe to apply twice."""
    return re.sub(
        r"[%?#\s\x00-\x1f\x7f-\x9f\ufffe\uffff]",
        lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()),
        unquote(part),
    )


def _rule(url: str) -> str:
    found = [clean(url)] if url.startswith(FILE) else addresses(url)
    if not found:
        raise InputError(
            f"{one_line(url, 80)!r} is not a web address or a document. "
            "Give a page (https://example.com/page), a site (example.com) or a file's path."
        )
    if len(found[0].encode()) > LONGEST_RULE_BYTES:
        raise InputError(
            f"That address is longer than {LONGEST_RULE_BYTES:,} bytes. "
            "Leave out the part after `?`, or block its site."
        )
    return found[0]
