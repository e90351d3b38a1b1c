"""Refreshing a finished report on a schedule."""

from temporalio import workflow

from activities.tasks.coordinating import NextEdition
from masthead.models.brief import Publication
from masthead.models.jobs import REFRESH_WORKFLOW
from masthead.text import one_line
from workflows.chief_editor import ChiefEditor
from workflows.status import attributes_of_run
from workflows.steps import Steps


@workflow.defn(name=REFRESH_WORKFLOW)
class Refresh:
    """A Schedule's input is fixed, so this looks up which edition comes next."""

    @workflow.run
    async def run(self, run_id: str) -> Publication:
        brief = await Steps(run_id=run_id).do(NextEdition())
        return await workflow.execute_child_workflow(
            ChiefEditor.run,
            brief.but(run_id=run_id),
            id=workflow.info().workflow_id.partition("/")[0],
            static_summary=one_line(brief.question, 120),
            search_attributes=attributes_of_run(brief.project),
        )
