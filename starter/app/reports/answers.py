"""Questions about a finished report. Each is stored with the run, and so is its answer."""

import re
import secrets
from datetime import UTC, datetime, timedelta
from typing import Literal

from temporalio.client import WorkflowExecutionStatus

from activities.temporal import executions
from masthead.models.base import Frozen
from masthead.models.jobs import ASK_WORKFLOW, Answer, AskJob, StoredAnswer
from masthead.models.report import Report
from masthead.phrases import Phrase
from masthead.settings.briefs import checked_text, from_command_line
from masthead.settings.languages import language_of
from masthead.text import digest, one_line
from memory.history import answers, reports, steps
from memory.sources import withdrawals
from starter.app import notices
from starter.app.errors import Conflict, NotFound, operation
from starter.app.handover import require_language
from starter.app.reports import editing
from starter.app.reports.followups import section_index
from starter.app.reports.stored import find_report
from starter.app.runs.executions import find
from starter.app.session import Session
from starter.app.workforce import Workforce

_TIME_TO_START = timedelta(seconds=30)  # Between storing a question and starting its workflow.

AnswerStatus = Literal["running", "answered", "not_found", "failed"]


class Exchange(Frozen):
    """A question, and its answer so far."""

    id: str
    question: str
    version: int  # Of the report that it was asked of.
    asked_at: datetime
    status: AnswerStatus
    message: str = ""  # Why there is no answer.
    needs_attention: bool = False
    report: Report | None = None


@operation
async def ask(
    session: Session, run_id: str, question: str, language: str | None = None
) -> Exchange:
    """Waits for the answer. It is stored even if the caller goes away."""
    job, workforce = await _put(session, run_id, question, language, secrets.token_hex(3))
    notices.tell(
        "Researching the question, and checking the answer. It will be kept: see "
        f"`masthead answers {run_id} {job.answer_id}`."
    )
    await workforce.execute(ASK_WORKFLOW, job, job_id(run_id, job.answer_id), Answer)
    return await get_answer(session, run_id, job.answer_id)


@operation
async def start_asking(
    session: Session, run_id: str, question: str, language: str | None = None, *, once: bool = False
) -> str:
    """Returns the answer's id at once. With `once`, the same question has the same id."""
    answer_id = digest(run_id, question.strip(), length=12) if once else secrets.token_hex(3)
    job, _ = await _put(session, run_id, question, language, answer_id)
    await executions.start_job(await session.client(), ASK_WORKFLOW, job, job_id(run_id, answer_id))
    return answer_id


@operation
async def list_answers(session: Session, run_id: str) -> list[Exchange]:
    """The oldest first."""
    await find(session, run_id)
    stored = await answers.listing(await session.db(), run_id)
    return [await _exchange(session, run_id, each) for each in stored]


@operation
async def get_answer(session: Session, run_id: str, answer_id: str) -> Exchange:
    await find(session, run_id)
    name = one_line(answer_id, 40)
    if stored := await answers.get(await session.db(), run_id, name):
        return await _exchange(session, run_id, stored)
    text = f"The run {run_id} has no answer '{name}'. See `masthead answers {run_id}`."
    raise NotFound(Phrase("no_such_answer", text))


@operation
async def insert(session: Session, run_id: str, answer_id: str, section: str) -> int:
    """Put an answer at the end of a section, with its evidence. Returns the new version."""
    answer = (await get_answer(session, run_id, answer_id)).report
    if answer is None:
        raise Conflict(Phrase("no_answer_to_insert", "That question has no answer to put in."))
    run, report = await find_report(session, run_id)
    withdrawn = await withdrawals.withdrawn(await session.db(), run_id, run.brief)
    if any(source.id in withdrawn for source in answer.sources):
        text = "That answer cites a source that has since been excluded or replaced. Ask again."
        raise Conflict(Phrase("answer_is_outdated", text))
    if {claim.text for claim in answer.claims} <= {claim.text for claim in report.claims}:
        raise Conflict(Phrase("answer_is_in", "The report says all of that answer already."))
    return (await editing.insert(session, run_id, section_index(report, section), answer)).version


def job_id(run_id: str, answer_id: str) -> str:
    """It extends the run's id, so that deleting the run deletes its history too."""
    return f"{run_id}/ask-{answer_id}"


async def with_report(session: Session, run_id: str, answer: Answer) -> Answer:
    recorded = await steps.recorded(await session.db(), run_id, answer.record)
    return answer.but(report=reports.from_record(recorded[answer.record])) if recorded else answer


async def _put(
    session: Session, run_id: str, question: str, language: str | None, answer_id: str
) -> tuple[AskJob, Workforce]:
    """Check the question, see that there are workers for it, and store it."""
    question = checked_text(question, "question")
    language = from_command_line(language=language).language or language_of(question)
    run, report = await find_report(session, run_id)
    if run.brief.team:
        require_language(run.brief.team, language)
    workforce = Workforce(session, job_id(run_id, answer_id), run.brief.team)
    await workforce.engage()
    db = await session.db()
    parts = await reports.parts(db, run_id)
    findings = tuple(p.but(gaps=(), instructions=()) for p in parts.published) if parts else ()
    asked = StoredAnswer(
        id=answer_id, question=question, version=report.version, asked_at=datetime.now(UTC)
    )
    await answers.put(db, run_id, asked)
    job = AskJob(
        run_id=run_id, question=question, language=language, findings=findings, answer_id=answer_id
    )
    return job.but(edited_version=report.version if report.is_edited else 0), workforce


async def _exchange(session: Session, run_id: str, stored: StoredAnswer) -> Exchange:
    exchange = Exchange(**stored.model_dump(exclude={"answer"}), status="running")
    if stored.answer is None:
        if await _may_still_come(session, run_id, stored):
            return exchange
        return exchange.but(status="failed", message="No answer could be written. Ask again.")
    answer = await with_report(session, run_id, stored.answer)
    lack = "failed" if answer.has_failed or answer.needs_attention else "not_found"
    return exchange.but(
        status="answered" if answer.report else lack,
        message=answer.message,
        needs_attention=answer.needs_attention,
        report=answer.report,
    )


async def _may_still_come(session: Session, run_id: str, stored: StoredAnswer) -> bool:
    client = await session.client_if_up()
    if client is None:  # It goes on when the services do.
        return True
    found = await executions.describe(client, job_id(run_id, stored.id))
    if found is None:
        return datetime.now(UTC) - stored.asked_at < _TIME_TO_START
    # One that has just completed stored its answer after `stored` was read.
    return found.status in (WorkflowExecutionStatus.RUNNING, WorkflowExecutionStatus.COMPLETED)


def numbered(report: Report) -> tuple[str, list[str]]:
    """The text with numbered citations, and the id of the passage behind each number."""
    from masthead.publishing.report_json import as_json

    flat = as_json(report)
    claims = {claim.id: claim for claim in flat.claims}
    numbers: dict[str, int] = {}

    def cite(marker: re.Match[str]) -> str:
        claim = claims.get(marker[1])
        if claim is None:
            return ""
        labels = [f"[{numbers.setdefault(p, len(numbers) + 1)}]" for p in claim.passages]
        return "".join(labels) + ("" if claim.status == "supported" else f" ({claim.status})")

    text = "\n\n".join(section.markdown for section in flat.sections)
    return re.sub(r"\[\^(\w+)\]", cite, text), list(numbers)
