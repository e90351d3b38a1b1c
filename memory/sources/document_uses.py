"""Which runs drew on which documents. A run keeps the passages that its writers were shown."""

from collections.abc import Iterable

from sqlalchemy import Select, func, select

from memory import collections
from memory.database import Database
from memory.sources.evidence import any_of
from memory.tables.knowledge import documents, holdings, sources
from memory.tables.runs import runs

# A source has its document's name. The result of a query lists those of all that it read.
IS_FROM_THE_DOCUMENT = (sources.c.kind != "web") & (
    func.strpos(", " + sources.c.record["file"].astext + ", ", ", " + documents.c.name + ", ") > 0
)


async def of_run(db: Database, run_id: str, project: str) -> dict[str, str]:
    """The names of the stored documents that a run's reports drew on, by slot."""
    query = _uses().where(
        runs.c.id == run_id, documents.c.collection.in_(collections.documents_of(run_id, project))
    )
    async with db.begin() as connection:
        return {row.slot: row.name for row in await connection.execute(query)}


async def runs_using(db: Database, project: str, paths: Iterable[str]) -> list[str]:
    """The runs whose reports drew on these documents of a project's library, in any version."""
    query = _uses().where(
        runs.c.brief["project"].astext == project,
        documents.c.collection == collections.library(project),
        documents.c.path == any_of(paths),
    )
    async with db.begin() as connection:
        return sorted({row.id for row in await connection.execute(query)})


def _uses() -> Select[str, str, str]:
    other = documents.alias()
    # A source that is the reading of one stored file is not from another file of the same name.
    is_another_files = (
        select(other).where(other.c.source == sources.c.number).exists()
    ) & documents.c.source.is_distinct_from(sources.c.number)
    return (
        select(runs.c.id, documents.c.slot, documents.c.name)
        .select_from(runs)
        .join(holdings, holdings.c.collection == collections.report("") + runs.c.id)
        .join(sources, sources.c.number == holdings.c.source)
        .join(documents, IS_FROM_THE_DOCUMENT & ~is_another_files)
    )
