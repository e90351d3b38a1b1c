"""Stores and compares the vectors of passages and of memories. Each model has its own index."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import ColumnElement, Double, Table, Text, and_, cast, func, literal, select
from sqlalchemy.ext.asyncio import AsyncConnection

from masthead.errors import Rejected
from masthead.text import digest
from memory.database import Database, lock

MOST_DIMENSIONS = 16_000
MOST_INDEXED_DIMENSIONS = 4000  # pgvector's limit. Longer vectors are scanned.
EXACT_SCAN_LIMIT = 3000  # Up to here, comparing every vector is about as quick as the index.


def unit(vector: Sequence[float]) -> str:
    """pgvector's spelling of a vector, scaled to length 1 so that inner products are cosines."""
    length = math.hypot(*vector)
    if not 0 < len(vector) <= MOST_DIMENSIONS or not math.isfinite(length):
        raise Rejected(
            f"The embedding model gave a vector that is not 1 to {MOST_DIMENSIONS:,} finite "
            "numbers. Set EMBEDDING to another model."
        )
    scaled = np.divide(vector, length or 1.0).tolist()
    return f"[{','.join(['%.5f'] * len(scaled))}]" % tuple(scaled)


def of_model(table: Table, model: str, vector: Sequence[float]) -> ColumnElement[bool]:
    """Two servers may use one name for different models, so the size must agree too."""
    return and_(table.c.model == model, table.c.dimensions == len(vector))


def distance(table: Table, vector: Sequence[float]) -> ColumnElement[float]:
    """The negated cosine, in the same SQL as the index has, so that Postgres can use the index."""
    sized: Any = HALFVEC(len(vector))
    query = cast(literal(unit(vector)), sized)
    return cast(table.c.embedding, sized).op("<#>", return_type=Double)(query)


async def prefer_index(connection: AsyncConnection, wanted: int) -> None:
    """Make this transaction walk the index, and go on until enough rows pass its filters."""
    await connection.execute(
        select(
            func.set_config("hnsw.iterative_scan", "relaxed_order", True),
            func.set_config("hnsw.ef_search", str(min(1000, max(wanted, 100))), True),
        )
    )


async def ensure_index(db: Database, table: Table, model: str, dimensions: int) -> None:
    """An index holds vectors of one size, so each model gets its own when it is first used."""
    if not 0 < dimensions <= MOST_INDEXED_DIMENSIONS:
        return
    async with db.begin() as connection:
        await create_index(connection, table, model, dimensions)


async def create_index(
    connection: AsyncConnection, table: Table, model: str, dimensions: int
) -> None:
    name = f"hnsw_{table.name}_{digest(model, str(dimensions))}"
    if await connection.scalar(select(func.to_regclass(name))) is not None:
        return
    await lock(connection, name)
    # CREATE INDEX takes no parameters, so the server is asked to quote the model's name.
    quoted = await connection.scalar(select(func.quote_literal(cast(model, Text))))
    await connection.exec_driver_sql(
        f"CREATE INDEX IF NOT EXISTS {name} ON {table.name} "
        f"USING hnsw ((CAST(embedding AS halfvec({dimensions}))) halfvec_ip_ops) "
        f"WHERE indexed AND model = {quoted} AND dimensions = {dimensions}",
        execution_options={"no_parameters": True},
    )
