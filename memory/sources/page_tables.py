"""The tables of fetched pages. They last as long as their page's passages do."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Select, exists, func, literal, select
from sqlalchemy.dialects.postgresql import insert

from masthead.models.evidence import Excerpt
from masthead.models.tables import DataTable
from masthead.tabular.datasets import Dataset
from memory.database import Database
from memory.sources import evidence
from memory.tables.knowledge import holdings, sources
from memory.tables.pages import page_tables

# The passages of a shorter table fit a prompt whole, so it is not worth a turn with the model.
_LONG_TABLE_ROWS = 20


async def store(db: Database, source_id: str, datasets: Sequence[Dataset]) -> None:
    """Add its tables to a page that has been saved."""
    if not datasets:
        return
    number = select(sources.c.number).where(sources.c.id == source_id).scalar_subquery()
    rows = [
        {"name": table.name, "record": table.model_dump(), "rows": packed}
        for table, packed in datasets
    ]
    async with db.begin() as connection:
        adding = insert(page_tables).values(source=number).on_conflict_do_nothing()
        await connection.execute(adding, rows)


async def listed(db: Database, source_ids: Iterable[str]) -> list[DataTable]:
    query = _tables().where(sources.c.id == evidence.any_of(source_ids))
    async with db.begin() as connection:
        return [DataTable.model_validate(record) for record in await connection.scalars(query)]


async def has_long_table(db: Database, excerpts: Sequence[Excerpt]) -> bool:
    """Whether any of these passages names a column of figures in a long table of its page."""
    pages = [excerpt for excerpt in excerpts if excerpt.source.kind == "web"]
    tables = await listed(db, {excerpt.source.id for excerpt in pages}) if pages else []
    return any(
        column.header in excerpt.passage.text or column.header in excerpt.passage.locator
        for table in tables
        for column in table.columns
        if table.rows >= _LONG_TABLE_ROWS and column.type == "number"
        for excerpt in pages
        if excerpt.source.url == table.url
    )


async def named_in(db: Database, collection: str, sql: str) -> list[Dataset]:
    """The tables that a query names, among those of the pages that the collection holds."""
    is_held = exists().where(
        holdings.c.source == sources.c.number, holdings.c.collection == collection
    )
    is_named = func.strpos(literal(sql.lower().replace("\0", "")), page_tables.c.name) > 0
    query = _tables().add_columns(page_tables.c.rows).where(is_held, is_named)
    async with db.begin() as connection:
        rows = await connection.execute(query)
    found = (Dataset(DataTable.model_validate(record), packed) for record, packed in rows)
    return list({dataset.table.name: dataset for dataset in found}.values())


def _tables() -> Select[object]:
    joined = select(page_tables.c.record).join(sources)
    return joined.where(evidence.NOT_BLOCKED).order_by(page_tables.c.name, sources.c.id)
