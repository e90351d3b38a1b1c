"""A grid's rows, and which of their cells are still to be filled."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Delete, Select, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert

from masthead.models.base import Frozen
from memory import collections
from memory.database import Database
from memory.grids.cells import cites_any
from memory.grids.plans import next_revision
from memory.sources.evidence import any_of
from memory.tables.grids import grid_cells, grid_rows
from memory.tables.knowledge import holdings, sources
from memory.tables.originals import cited_files
from memory.tables.runs import records

RECORDS = "cells"  # A row's records have keys that begin with this, a hyphen and the row's basis.


class StoredRow(Frozen):
    id: str
    position: int  # From 1.
    name: str
    about: str = ""
    sources: tuple[str, ...] = ()  # Its document, or the documents that name it.
    basis: str = ""  # A hash of what its cells are read from. When that changes, they are deleted.
    unreadable: str = ""  # Why its document could not be read.
    note: str = ""
    failures: int = 0  # How often it has been left with an unread cell.
    revision: int = 0


_BASIS = func.split_part(records.c.key, "-", 2)
_GIVEN = ("position", "name", "about", "sources", "basis", "unreadable", "note")


async def lay_out(db: Database, run_id: str, rows: Sequence[StoredRow]) -> None:
    """Make these the grid's rows. What was read from a changed or removed document is deleted."""
    own = grid_rows.c.run_id == run_id
    async with db.begin() as connection:
        revision = await next_revision(connection, run_id)
        before = {row.id: row for row in await connection.execute(select(grid_rows).where(own))}
        changed = [r.id for r in rows if r.id in before and before[r.id].basis != r.basis]
        await connection.execute(
            delete(grid_cells).where(
                grid_cells.c.run_id == run_id, grid_cells.c.row_id == any_of(changed)
            )
        )
        left_out = own & (grid_rows.c.id == any_of(before.keys() - {row.id for row in rows}))
        has_documents = func.cardinality(grid_rows.c.sources) > 0
        await connection.execute(
            delete(grid_rows).where(left_out, has_documents | (grid_rows.c.unreadable != ""))
        )
        await connection.execute(update(grid_rows).where(left_out).values(position=None))
        if rows:
            statement = insert(grid_rows).values(run_id=run_id, revision=revision)
            await connection.execute(
                statement.on_conflict_do_update(
                    index_elements=["run_id", "id"],
                    set_={name: statement.excluded[name] for name in (*_GIVEN, "revision")},
                ),
                [row.model_dump(mode="json", include={"id", *_GIVEN}) for row in rows],
            )
        await connection.execute(_delete_records(run_id).where(_BASIS.not_in(_bases(own))))


async def read_again(db: Database, run_id: str, barred: Collection[str]) -> None:
    """Empty the rows that cite any of these sources, and forget what was read for them."""
    of_cells = grid_cells.c.run_id == run_id
    citing = select(grid_cells.c.row_id).where(of_cells, cites_any(barred))
    async with db.begin() as connection:
        found = list(await connection.scalars(citing.distinct()))
        own = (grid_rows.c.run_id == run_id) & (grid_rows.c.id == any_of(found))
        await connection.execute(
            delete(grid_cells).where(of_cells, grid_cells.c.row_id == any_of(found))
        )
        await connection.execute(_delete_records(run_id).where(_BASIS.in_(_bases(own))))


async def empty(db: Database, run_id: str) -> None:
    """Every cell is filled anew. What was read stays on record, so the same pages cost nothing."""
    async with db.begin() as connection:
        await connection.execute(delete(grid_cells).where(grid_cells.c.run_id == run_id))


async def ids_by_thing(db: Database, run_id: str) -> dict[tuple[str, str], str]:
    """By each row's name in lower case, and what tells it from its namesakes."""
    query = select(grid_rows).where(grid_rows.c.run_id == run_id)
    async with db.begin() as connection:
        return {(r.name.casefold(), r.about): r.id for r in await connection.execute(query)}


async def release_old_documents(db: Database, run_id: str) -> int:
    """Let go of the documents that no row rests on any more, and count them."""
    used = select(func.unnest(grid_rows.c.sources)).where(grid_rows.c.run_id == run_id)
    old = select(sources.c.number).where(sources.c.kind == "document", sources.c.id.not_in(used))
    async with db.begin() as connection:
        released = await connection.execute(
            delete(holdings).where(
                holdings.c.collection == collections.report(run_id),
                holdings.c.source.in_(old),
            )
        )
        await connection.execute(
            delete(cited_files).where(cited_files.c.run_id == run_id, cited_files.c.source.in_(old))
        )
    return released.rowcount


async def get(db: Database, run_id: str, row_id: str) -> StoredRow | None:
    query = select(grid_rows).where(
        grid_rows.c.run_id == run_id, grid_rows.c.id == row_id, grid_rows.c.position.is_not(None)
    )
    async with db.begin() as connection:
        row = (await connection.execute(query)).first()
    return StoredRow.model_validate(row._asdict()) if row else None


async def first(db: Database, run_id: str, limit: int) -> list[StoredRow]:
    """The first rows that can be read."""
    query = select(grid_rows).where(
        grid_rows.c.run_id == run_id, grid_rows.c.position > 0, grid_rows.c.unreadable == ""
    )
    async with db.begin() as connection:
        found = await connection.execute(query.order_by(grid_rows.c.position).limit(limit))
    return [StoredRow.model_validate(row._asdict()) for row in found]


async def unfilled(
    db: Database, run_id: str, columns: Sequence[str], *, after: int = 0, limit: int | None = None
) -> list[tuple[StoredRow, list[str]]]:
    """Rows past a position, each with the keys of the columns that are missing or unread."""
    filled = func.array(
        select(grid_cells.c.column_key)
        .where(grid_cells.c.run_id == run_id, grid_cells.c.row_id == grid_rows.c.id)
        .where(grid_cells.c.status != "unread", grid_cells.c.column_key == any_of(columns))
        .scalar_subquery()
    )
    query = (
        select(grid_rows, filled.label("filled"))
        .where(grid_rows.c.run_id == run_id, grid_rows.c.position > after)
        .where(grid_rows.c.unreadable == "", func.cardinality(filled) < len(columns))
        .order_by(grid_rows.c.position)
        .limit(limit)
    )
    async with db.begin() as connection:
        found = await connection.execute(query)
    return [
        (StoredRow.model_validate(row._asdict()), [key for key in columns if key not in row.filled])
        for row in found
    ]


def _delete_records(run_id: str) -> Delete:
    of_rows = records.c.key.startswith(f"{RECORDS}-")
    return delete(records).where(records.c.run_id == run_id, of_rows)


def _bases(which: ColumnElement[bool]) -> Select[str]:
    return select(grid_rows.c.basis).where(which)
