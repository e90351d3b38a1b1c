"""Remembers why a library's passages got no vectors, so that nobody is told that they are ready."""

from datetime import timedelta

from masthead.models.base import Frozen
from masthead.text import digest
from memory import collections
from memory.coordination import cache
from memory.search import vectors
from starter.app.errors import operation
from starter.app.session import Session

_LIFETIME = timedelta(days=3650)


class MissingVectors(Frozen):
    reason: str  # The embedding model's refusal.
    paths: frozenset[str]  # Of the documents that only keywords can find.


async def record(session: Session, collection: str, reason: str) -> None:
    """After a success the reason is empty. An earlier one then stays if it still applies."""
    if reason or not await _in_collection(session, collection):
        async with (await session.db()).begin() as connection:
            await cache.put(connection, _key(collection), reason, _LIFETIME, None)


@operation
async def find(session: Session, project: str | None = None) -> MissingVectors | None:
    return await _in_collection(session, collections.library(session.project(project)))


async def _in_collection(session: Session, collection: str) -> MissingVectors | None:
    db = await session.db()
    reason = await cache.get(db, _key(collection))
    model = reason and session.settings.team(web=False).embedding
    paths = model and await vectors.unembedded_documents(db, model, collection)
    return MissingVectors(reason=reason, paths=frozenset(paths)) if paths else None


def _key(collection: str) -> str:
    return f"missing-vectors-{digest(collection)}"
