"""Coming back to a finished report: to ask it a question, or to refresh it on a schedule."""

from temporalio import workflow

from activities.tasks.coordinating import Consult, NextEdition, Playbook
from activities.tasks.drafting import ComposeAnswer
from masthead.agents.editor import default_query
from masthead.models.brief import Publication
from masthead.models.jobs import ASK_WORKFLOW, REFRESH_WORKFLOW, Answer, AskJob
from masthead.models.makeup import ANSWER
from masthead.text import one_line
from workflows import policies
from workflows.chief_editor import ChiefEditor
from workflows.section import Commission, Section
from workflows.sections import child_id
from workflows.steps import Desk


@workflow.defn(name=ASK_WORKFLOW, failure_exception_types=[Exception])
class Ask:
    """An answer is a short section, written from the run's evidence and checked like any other."""

    @workflow.run
    async def run(self, job: AskJob) -> Answer:
        question = one_line(job.question, 2000)
        desk = Desk(run_id=job.run_id, part=ANSWER, instruction=question, language=job.language)
        standing = await desk.do(Consult())
        commission = Commission(
            run_id=job.run_id,
            edition=1,
            part=ANSWER,
            playbook=Playbook(has_documents=True, review_rounds=1, small=standing.small),
            queries=(default_query(question),),
            instruction=question,
            language=job.language,
        )
        filed = await workflow.execute_child_workflow(
            Section.run,
            commission,
            id=child_id(ANSWER),
            static_summary=one_line(question, 120),
            execution_timeout=policies.ANSWER,
        )
        return await desk.do(ComposeAnswer(result=filed.result))


@workflow.defn(name=REFRESH_WORKFLOW, failure_exception_types=[Exception])
class Refresh:
    """A Schedule's input is fixed, so this looks up which edition comes next."""

    @workflow.run
    async def run(self, run_id: str) -> Publication:
        brief = await Desk(run_id=run_id).do(NextEdition())
        return await workflow.execute_child_workflow(
            ChiefEditor.run, brief, id=run_id, static_summary=one_line(brief.question, 120)
        )
