"""The evidence that a run has now, against which its user's edits are checked."""

from collections.abc import Sequence

from masthead.models.evidence import Excerpt
from memory import collections
from memory.database import Database
from memory.history.runs import Run
from memory.search import retrieval
from memory.search.retrieval import Query, Scope
from memory.sources import evidence, withdrawals


async def current(db: Database, run: Run) -> tuple[str, ...]:
    """The ids of its documents, its query results, and the newest version of each of its pages."""
    holdings = (collections.run(run.id), collections.report(run.id))
    withdrawn = await withdrawals.withdrawn(db, run.id, run.brief)
    withdrawn |= {source for name in holdings for source in await evidence.blocked_in(db, name)}
    read = {source for name in holdings for source in await evidence.held(db, name)} - withdrawn
    by_age = sorted(await evidence.sources(db, sorted(read)), key=lambda s: s.retrieved_at)
    # A document is held by its own collection for as long as it is current.
    newest = {s.url if s.kind == "web" else s.id: s.id for s in by_age if s.kind != "document"}
    own = collections.documents_for(run.id, run.brief)
    documents = [source for name in own for source in await evidence.held(db, name)]
    return (*newest.values(), *(source for source in documents if source not in withdrawn))


async def closest(db: Database, sources: Sequence[str], text: str, most: int) -> list[Excerpt]:
    """The passages that share most words with the text. They are candidates, and no more."""
    scope = Scope(sources=tuple(sources))
    return await retrieval.search(db, Query(text), scope, model=None, limit=most)
