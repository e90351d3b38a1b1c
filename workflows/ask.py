"""Answering a question about a finished report."""

from temporalio import workflow

from activities.tasks.coordinating import Consult
from activities.tasks.publishing import ComposeAnswer
from activities.tasks.searching import Trail
from masthead.agents.editor import default_query
from masthead.models.jobs import ASK_WORKFLOW, Answer, AskJob
from masthead.models.parts import ANSWER
from masthead.text import one_line
from workflows import policies
from workflows.commissions import Commission
from workflows.section import SectionWorkflow
from workflows.steps import Steps, child_id


@workflow.defn(name=ASK_WORKFLOW)
class Ask:
    """An answer is a short section, researched and checked like any other."""

    @workflow.run
    async def run(self, job: AskJob) -> Answer:
        question = one_line(job.question, 2000)
        steps = Steps(run_id=job.run_id, part=ANSWER, instruction=question, language=job.language)
        standing = await steps.do(Consult(depth="standard"))
        commission = Commission(
            run_id=job.run_id,
            edition=1,
            part=ANSWER,
            # Use the run's stored sources first, and search the web only for the rest.
            playbook=standing.but(
                reviewers=(),
                review_rounds=1,
                has_documents=True,
                has_project_evidence=False,
            ),
            trail=Trail(
                questions=(question,), wider_query=default_query(question), everything=True
            ),
            reading_tokens=standing.reading_tokens,
            findings=job.findings,
            instruction=question,
            language=job.language,
            edited_version=job.edited_version,
        )
        filed = await workflow.execute_child_workflow(
            SectionWorkflow.run,
            commission,
            id=child_id(ANSWER),
            static_summary=one_line(question, 120),
            execution_timeout=policies.ANSWER,
        )
        return await steps.do(ComposeAnswer(result=filed.result, answer_id=job.answer_id))
