"""The tables of the user's documents, kept in Postgres and seen through their collections."""

import asyncio
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from sqlalchemy import Select, exists, select, tuple_
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from masthead.models.tables import DataTable
from masthead.tabular.datasets import Dataset
from masthead.tabular.names import sql_name, unique
from memory.database import Database
from memory.sources import blocklist
from memory.sql.scratch_database import Answered, answer
from memory.tables.knowledge import data_tables, documents, sources

_KEY = (data_tables.c.blob, data_tables.c.file, data_tables.c.position)

Key = tuple[str, str, int]


async def store(
    connection: AsyncConnection, blob: str, file: str, datasets: Sequence[Dataset]
) -> None:
    """Store a file's tables in the caller's transaction. They are deleted with the file."""
    own = (data_tables.c.blob == blob) & (data_tables.c.file == file)
    await connection.execute(data_tables.delete().where(own))
    rows = [
        {"blob": blob, "file": file, "position": n, "record": table.model_dump(), "rows": packed}
        for n, (table, packed) in enumerate(datasets)
    ]
    if rows:
        await connection.execute(insert(data_tables).on_conflict_do_nothing(), rows)


async def any_in(db: Database, collections: Sequence[str]) -> bool:
    async with db.begin() as connection:
        return bool(await connection.scalar(select(exists(_in_view(collections)))))


async def listed(
    db: Database, collections: Sequence[str], without: Collection[str] = ()
) -> list[DataTable]:
    """`without` has the ids of sources whose tables are left out."""
    return list((await _catalogue(db, collections, without)).values())


async def query(
    db: Database,
    collections: Sequence[str],
    sql: str,
    most: int,
    others: Sequence[Dataset] = (),
    without: Collection[str] = (),
) -> Answered:
    """Run one SELECT over these documents' tables and any `others`. Raises Rejected if it fails."""
    catalogue = await _catalogue(db, collections, without)
    words = sql.lower()
    named = {key: table for key, table in catalogue.items() if table.name in words}
    wanted = select(*_KEY, data_tables.c.rows).where(tuple_(*_KEY).in_(list(named)))
    async with db.begin() as connection:
        stored = [
            Dataset(named[row[0], row[1], row[2]], row[3])
            for row in await connection.execute(wanted)
        ]
    if "sqlite_" in words:  # SQLite's own list of tables should have them all.
        stored += [Dataset(table, b"") for key, table in catalogue.items() if key not in named]
    taken = {table.name for table in catalogue.values()}
    stored += [dataset for dataset in others if dataset.table.name not in taken]
    return await asyncio.to_thread(answer, stored, sql, most)


def _in_view(collections: Sequence[str]) -> Select[str, str, int, object]:
    same_file = (documents.c.blob == data_tables.c.blob) & (documents.c.name == data_tables.c.file)
    return (
        select(*_KEY, data_tables.c.record)
        .join(documents, same_file)
        .where(documents.c.collection.in_(collections), documents.c.state == "indexed")
        .where(documents.c.source.not_in(blocklist.DOCUMENT_SOURCES))
    )


async def _catalogue(
    db: Database, collections: Sequence[str], without: Collection[str]
) -> dict[Key, DataTable]:
    left_out = select(sources.c.number).where(sources.c.id.in_(without))
    in_view = _in_view(collections).where(documents.c.source.not_in(left_out))
    in_order = in_view.order_by(documents.c.name, documents.c.path, *_KEY)
    async with db.begin() as connection:
        rows = (await connection.execute(in_order)).all()
    tables = {
        (blob, file, position): DataTable.model_validate(record).but(source=file)
        for blob, file, position, record in rows
    }
    sizes = Counter(key[:2] for key in tables)
    stems = Counter(PurePosixPath(file).stem.lower() for _, file in sizes)

    def name(key: Key, table: DataTable) -> str:
        path = PurePosixPath(table.source)
        words = path.stem if stems[path.stem.lower()] == 1 else table.source
        file = sql_name(words, "table") or "table_1"
        sheet = table.place.removeprefix("sheet ") if table.place.startswith("sheet ") else ""
        part = sql_name(sheet, "").lstrip("_") or str(key[2] + 1)
        return f"{file}_{part}" if sizes[key[:2]] > 1 else file

    names = unique(name(key, table) for key, table in tables.items())
    return {key: tables[key].but(name=each) for key, each in zip(tables, names, strict=True)}
