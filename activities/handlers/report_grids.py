"""Orders the grid that an outline asks for, and hands it to the Researchers."""

import asyncio

from activities.handlers.tools import keep_result, query_documents
from activities.runtime.assignments import outline_of
from activities.runtime.step import Step
from activities.runtime.tables import grids_in_view
from activities.tasks.base import Nothing
from activities.tasks.report_grids import FilledGrid, OrderGrid, SurveyGrid
from masthead.errors import Rejected
from masthead.grids.columns import written
from masthead.models.grid import GridPlan, NamedThing
from masthead.tabular.grids import fingerprint, listing_query
from memory.grids import plans
from memory.history import steps


async def order_grid(task: OrderGrid, step: Step) -> Nothing:
    outline = outline_of(step)
    things = [NamedThing(name=name) for name in outline.grid_things]
    earlier = await plans.get(step.db, step.run.id)
    plan = GridPlan(
        question=step.brief.question,
        columns=outline.grid_columns,
        rows_are="things" if things else "documents",
        columns_by="agent",
        rows_by="agent",
        with_library=earlier.with_library if earlier else not step.brief.documents,
    )
    await plans.save(step.db, step.run.id, plan, things)
    columns = "\n".join(map(written, plan.columns))
    step.say("decision", f"Ordered a grid, with these columns:\n{columns}", once=True)
    return Nothing()


async def survey_grid(task: SurveyGrid, step: Step) -> FilledGrid:
    own = (each for each in await grids_in_view(step) if each.table.grid == step.run.id)
    if (dataset := next(own, None)) is None:
        raise Rejected("The report's grid has been deleted.")
    now, before = await asyncio.to_thread(fingerprint, dataset), _key(task.previous_edition)
    step.outcome.records[_key(task.edition)] = now
    listing = await query_documents(listing_query(dataset.table), step)
    await keep_result(listing, step, is_sql=True)
    return FilledGrid(
        fingerprint=now,
        listing=listing.source.id if dataset.table.rows else None,
        has_changed=(await steps.recorded(step.db, step.run.id, before)).get(before) != now,
    )


def _key(edition: int) -> str:
    return f"grid-of-edition-{edition}"
