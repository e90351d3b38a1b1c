"""Reading and embedding the user's documents."""

import asyncio

from temporalio import workflow

from activities.tasks.indexing import EmbedDocuments, ListUnread, ReadDocument
from masthead.models.jobs import INDEX_WORKFLOW, Indexed, IndexJob
from workflows.steps import StepFailed, Steps, child_id


@workflow.defn(name=INDEX_WORKFLOW)
class IndexLibrary:
    """Asks Postgres for the remaining work each time, so it can restart at any point."""

    @workflow.run
    async def run(self, job: IndexJob) -> Indexed:
        steps = Steps(run_id=job.run_id)
        while unread := (await steps.do(ListUnread(collection=job.collection))).names:
            await asyncio.gather(
                *(steps.do(ReadDocument(document=key, name=name)) for key, name in unread.items())
            )
            _keep_history_short(job)
        while job.embedding:
            try:
                batch = await steps.do(
                    EmbedDocuments(collection=job.collection, model=job.embedding, paths=job.paths)
                )
            except StepFailed as failure:
                cause = failure.why if failure.needs_attention else None
                return Indexed(note=str(failure), cause=cause)
            if not batch.size:
                return Indexed(note=batch.note)
            _keep_history_short(job)
        return Indexed()


async def index(steps: Steps, collection: str, embedding: str | None) -> None:
    """Index a run's documents in a child workflow, and park the run if that needs a person."""
    job = IndexJob(collection=collection, embedding=embedding, run_id=steps.run_id)
    while True:
        resumes = steps.resumes
        indexed = await workflow.execute_child_workflow(
            IndexLibrary.run, job, id=child_id("documents"), static_summary="Index the documents"
        )
        if not indexed.cause:
            return
        await steps.park(indexed.cause, resumes)


def _keep_history_short(job: IndexJob) -> None:
    if workflow.info().is_continue_as_new_suggested():
        workflow.continue_as_new(job)
