"""Reports and answers for API clients, which start work, poll it, and may repeat a request.

Such a piece of work is an errand. Its id is the run's, or `RUN~ask-HASH` for an answer. Errands
have no table of their own: their state is read from the run or the workflow.
"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count

from temporalio.client import WorkflowExecutionStatus
from temporalio.service import RPCError

from activities.temporal import executions
from masthead.agents.roster import CHIEF_EDITOR
from masthead.models.base import Frozen
from masthead.models.brief import OPEN_STATUSES, Status
from masthead.models.jobs import ASK_WORKFLOW, Answer
from masthead.models.report import Report, Usage
from masthead.phrases import Phrase
from masthead.settings.options import RunOptions
from masthead.text import digest
from memory.history import calls, runs, steps
from starter.app.errors import NotFound, Unavailable, operation
from starter.app.reports import answers, stored
from starter.app.runs import control, inspection, resuming, starting
from starter.app.runs.requesting import prepare_run
from starter.app.session import Session

# Within this time after a run ends, the same request returns that run. Later, it starts a new one.
RETRY_WINDOW = timedelta(hours=1)
POLL_SECONDS = 0.5


class ErrandState(Frozen):
    id: str
    run_id: str
    status: Status
    created_at: datetime
    message: str = ""  # Why it waits, has stopped or has found nothing.
    doing: tuple[str, ...] = ()
    usage: Usage = Usage()  # An answer's is counted with its run's.
    report: Report | None = None
    is_grid: bool = False

    @property
    def is_answer(self) -> bool:
        return self.id != self.run_id


@operation
async def research(session: Session, options: RunOptions, key: str = "") -> str:
    """Start a run, or return a recent one for the same request. With a `key`, one of any age."""
    options = options.but(approve=False, clarify=False)  # Nobody is there to be asked.
    stem = f"r-{digest(key, options.model_dump_json(exclude_none=True), length=12)}"
    if options.guidelines:  # A client cannot see those of masthead.toml, so it adds to them.
        standing = session.settings.config.run.guidelines or ()
        options = options.but(guidelines=tuple(dict.fromkeys([*standing, *options.guidelines])))
    prepare_run(session, options, run_id=stem)  # Bad input starts no server.
    db, latest = await session.db(), None
    for number in count(1):
        run_id = f"{stem}-{number}"
        if not (run := await runs.get(db, run_id)):
            break
        latest = run
    if latest and (key or _is_current(latest)):
        run_id = latest.id
        if latest.status in ("parked", "failed"):  # Whatever stopped it may have been mended.
            return (await resuming.resume(session, run_id)).id
    return (await starting.start(session, prepare_run(session, options, run_id=run_id))).run.id


@operation
async def ask(session: Session, about: str, question: str) -> str:
    """`about` is an earlier errand. A question that is asked again reuses its recorded steps."""
    run_id = about.partition("~")[0]
    return of_answer(run_id, await answers.start_asking(session, run_id, question, once=True))


def of_answer(run_id: str, answer_id: str) -> str:
    return f"{run_id}~ask-{answer_id}"


@operation
async def look(session: Session, errand_id: str) -> ErrandState:
    run_id, is_answer, _ = errand_id.partition("~")
    run, db = await inspection.get_run(session, run_id), await session.db()
    if is_answer:
        return await _answer(session, errand_id, run_id)
    state = ErrandState(
        id=run_id,
        run_id=run_id,
        status=run.status,
        created_at=run.created_at,
        message=run.message,
        usage=await calls.usage(db, run_id),
        is_grid=run.brief.grid,
    )
    if run.status in ("complete", "partial") and not run.brief.grid:
        return state.but(report=await stored.get_report(session, run_id))
    if run.status != "running":
        return state
    if session.stack.addresses() is None:
        return state.but(message="Masthead's services are stopped. Resume the run to start them.")
    under_way = await steps.listing(db, run_id, unfinished=True)
    doing = (
        f"{step.summary} ({step.reason})" if step.reason else step.summary
        for step in under_way
        if step.agent != CHIEF_EDITOR.id
    )
    return state.but(doing=tuple(dict.fromkeys(doing)))


async def watch(session: Session, errand_id: str) -> AsyncGenerator[ErrandState, None]:
    """Yield the errand's state at intervals, through any outage, until it stops running."""
    while True:
        with suppress(Unavailable):
            yield (state := await look(session, errand_id))
            if state.status != "running":
                return
        await asyncio.sleep(POLL_SECONDS)


async def wait(session: Session, errand_id: str, seconds: float) -> None:
    """Wait until the errand stops running, or for about `seconds`."""
    now = asyncio.get_running_loop().time
    deadline = now() + seconds
    while now() < deadline and (await look(session, errand_id)).status == "running":
        await asyncio.sleep(POLL_SECONDS)


@operation
async def cancel(session: Session, errand_id: str) -> ErrandState:
    state = await look(session, errand_id)
    if not state.is_answer:
        await control.cancel(session, errand_id)
    elif state.status == "running":
        handle = executions.handle(await session.client(), _workflow_id(errand_id))
        with suppress(RPCError):  # It has ended meanwhile.
            await handle.terminate(reason="Cancelled by the user")
    return await look(session, errand_id)


def _is_current(run: runs.Run) -> bool:
    is_recent = datetime.now(UTC) - run.updated_at < RETRY_WINDOW
    return run.status in OPEN_STATUSES or (is_recent and run.status != "cancelled")


def _workflow_id(errand_id: str) -> str:
    """An answer's workflow id extends its run's, so that deleting the run deletes it too."""
    return errand_id.replace("~", "/")


async def _answer(session: Session, errand_id: str, run_id: str) -> ErrandState:
    with suppress(NotFound):  # An earlier release kept an answer only in its workflow's history.
        asked = await answers.get_answer(session, run_id, errand_id.partition("~ask-")[2])
        if asked.report:
            report = asked.report.but(title="")
            return ErrandState(
                id=errand_id,
                run_id=run_id,
                status="complete",
                created_at=asked.asked_at,
                report=report,
            )
    client, workflow_id = await session.client(), _workflow_id(errand_id)
    found = await executions.describe(client, workflow_id)
    if found is None or found.workflow_type != ASK_WORKFLOW:
        raise NotFound(
            Phrase("no_answer", f"The run {run_id} has no such answer. Ask the question again.")
        )
    state = ErrandState(id=errand_id, run_id=run_id, status="running", created_at=found.start_time)
    if found.status == WorkflowExecutionStatus.RUNNING:
        return state.but(doing=("Answering from the report's evidence",))
    if found.status == WorkflowExecutionStatus.TERMINATED:
        return state.but(status="cancelled", message="The question was cancelled.")
    if found.status != WorkflowExecutionStatus.COMPLETED:
        return state.but(status="failed", message="No answer could be written. Ask again.")
    result = await executions.handle(client, workflow_id, Answer).result()
    answer = await answers.with_report(session, run_id, result)
    if answer.report:
        return state.but(status="complete", report=answer.report.but(title=""))
    status = "failed" if answer.needs_attention else "no_evidence"
    return state.but(status=status, message=answer.message)
