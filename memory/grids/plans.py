"""What each grid asks, and of which named things."""

from collections.abc import Sequence

from sqlalchemy import select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from masthead.models.grid import Estimate, GridPlan, NamedThing
from memory.database import Database
from memory.tables.grids import grids
from memory.tables.runs import runs


async def save(
    db: Database, run_id: str, plan: GridPlan, things: Sequence[NamedThing] = ()
) -> None:
    """Without `things`, those that it has stay. Its rows follow when it is next filled."""
    values: dict[str, object] = {"plan": plan.model_dump(mode="json")}
    if things:
        values["things"] = [thing.model_dump(exclude_defaults=True) for thing in things]
    statement = insert(grids).values(run_id=run_id, **values)
    changes = values | {"revision": grids.c.revision + 1}
    async with db.begin() as connection:
        await connection.execute(
            statement.on_conflict_do_update(index_elements=["run_id"], set_=changes)
        )


async def get(db: Database, run_id: str) -> GridPlan | None:
    async with db.begin() as connection:
        plan = await connection.scalar(select(grids.c.plan).where(grids.c.run_id == run_id))
    return None if plan is None else GridPlan.model_validate(plan)


async def things_of(db: Database, run_id: str) -> list[NamedThing]:
    async with db.begin() as connection:
        things = await connection.scalar(select(grids.c.things).where(grids.c.run_id == run_id))
    return [NamedThing.model_validate(thing) for thing in things or ()]


async def ids_in(db: Database, project: str, *, of_reports: bool = True) -> list[str]:
    """The project's runs that have a grid, the oldest first."""
    query = select(runs.c.id).join(grids).where(runs.c.brief["project"].astext == project)
    query = query if of_reports else query.where(runs.c.brief["grid"].as_boolean())
    async with db.begin() as connection:
        return list(await connection.scalars(query.order_by(runs.c.created_at)))


async def set_estimate(db: Database, run_id: str, estimate: Estimate) -> None:
    async with db.begin() as connection:
        await connection.execute(
            update(grids).where(grids.c.run_id == run_id).values(estimate=estimate.model_dump())
        )


async def next_revision(connection: AsyncConnection, run_id: str) -> int | None:
    """It locks the grid until the transaction ends, so revisions appear in their order."""
    raised = update(grids).where(grids.c.run_id == run_id).values(revision=grids.c.revision + 1)
    revision: int | None = await connection.scalar(raised.returning(grids.c.revision))
    return revision
