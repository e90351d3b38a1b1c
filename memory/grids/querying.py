"""Grids as tables, beside those of the documents. They are given as names in SQL, by run id."""

import asyncio
from collections.abc import Collection, Iterable

from masthead.models.brief import DEFAULT_PROJECT, Brief
from masthead.models.tables import DataTable
from masthead.tabular.datasets import Dataset
from masthead.tabular.grids import dataset_of
from masthead.tabular.names import REPORT_GRID, sql_name, unique
from memory import collections
from memory.database import Database
from memory.grids import loading, plans
from memory.sources import evidence


async def of_project(db: Database, project: str) -> dict[str, str]:
    """All that the user may query, with those that reports ordered."""
    return {run_id: _name_of(run_id) for run_id in await plans.ids_in(db, project)}


async def shared_with(db: Database, brief: Brief) -> dict[str, str]:
    """The grids that a report may use as it does its project's library.

    A grid holds private findings. The user shares one by starting it in a named project.
    """
    if brief.grid or brief.project == DEFAULT_PROJECT or not brief.library:
        return {}
    ids = await plans.ids_in(db, brief.project, of_reports=False)
    return {run_id: _name_of(run_id) for run_id in ids}


async def for_report(db: Database, run_id: str, brief: Brief) -> dict[str, str]:
    own = {run_id: REPORT_GRID} if await plans.get(db, run_id) else {}
    return own | await shared_with(db, brief)


async def datasets(
    db: Database,
    grids: dict[str, str],
    beside: Iterable[DataTable] = (),
    sql: str | None = None,
    without: Collection[str] = (),
) -> list[Dataset]:
    """Each under a name that no table `beside` it has. With `sql`, only those that it names.

    A cell counts as unread if it cites a blocked source, or one of those in `without`.
    """
    taken = [table.name for table in beside]
    names = unique([*taken, *grids.values()])[len(taken) :]
    found = []
    for run_id, name in zip(grids, names, strict=True):
        if not (sql is None or name in sql.lower() or "sqlite_" in sql.lower()):
            continue
        barred = (await evidence.blocked_in(db, collections.report(run_id))).union(without)
        if grid := await loading.load(db, run_id, evidence=False, without=barred):
            found.append(await asyncio.to_thread(dataset_of, grid, name))
    return found


def _name_of(run_id: str) -> str:
    return sql_name(f"grid {run_id}", "")
