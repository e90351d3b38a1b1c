"""The tables that a run's Researcher may query: those of its documents, and grids."""

from activities.runtime import exclusions
from activities.runtime.step import Step
from masthead.models.tables import DataTable
from masthead.tabular.datasets import Dataset
from memory import collections
from memory.grids import querying
from memory.sources import document_tables


async def tables_of_documents(step: Step) -> list[DataTable]:
    held = collections.documents_for(step.run.id, step.brief)
    return await document_tables.listed(step.db, held, await exclusions.withdrawn_sources(step))


async def grids_in_view(step: Step, sql: str | None = None) -> list[Dataset]:
    """With `sql`, only those that it names."""
    grids = await querying.for_report(step.db, step.run.id, step.brief)
    if not grids:
        return []
    beside, withdrawn = await tables_of_documents(step), await exclusions.withdrawn_sources(step)
    return await querying.datasets(step.db, grids, beside, sql, withdrawn)
