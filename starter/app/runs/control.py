"""Answers, cancels and deletes runs."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from temporalio.service import RPCError

from activities.temporal import schedules
from activities.temporal.executions import delete_histories, handle, is_open, terminate
from masthead.errors import InputError, MastheadError
from masthead.models.base import Frozen
from masthead.models.brief import OPEN_STATUSES
from masthead.models.messages import Answers, Approval
from masthead.models.outline import Outline
from masthead.phrases import Phrase
from masthead.settings.briefs import checked_text
from masthead.settings.files import validated
from masthead.settings.outline_files import read_outline
from masthead.text import clean
from memory import erasure
from memory.history import runs
from memory.history.runs import Run
from starter.app import notices
from starter.app.errors import Conflict, operation
from starter.app.runs import executions
from starter.app.runs.inspection import proposal_of, questions_of
from starter.app.session import Session
from starter.app.workforce import Workforce, vacancies

CANCEL_SECONDS = 10


class Cancellation(Frozen):
    run: Run  # It may have been published before it could be cancelled.
    was_open: bool


@operation
async def approve(
    session: Session,
    run_id: str,
    *,
    feedback: str | None = None,
    outline: Outline | Path | None = None,
    outline_id: str | None = None,
) -> Run:
    """`outline_id` names the outline that the user saw. Without it, the present one is meant."""
    if feedback is not None and isinstance(outline, Path):
        raise InputError(Phrase("feedback_or_file", "Give --feedback or --outline, not both."))
    feedback = "" if feedback is None else checked_text(feedback, "feedback")
    run = await executions.find(session, run_id)
    proposal = proposal_of(run)
    if proposal is None:
        raise Conflict(
            Phrase("not_waiting", f"The run {run_id} does not await approval. {_state_of(run)}")
        )
    if isinstance(outline, Path):
        outline = read_outline(session.path(outline), proposal)
    if outline:
        _require_headings(outline)
    approval = Approval(feedback=feedback, outline=outline, outline_id=outline_id or proposal.id)
    return await _send(session, run, "approve", approval)


@operation
async def answer(session: Session, run_id: str, answers: Sequence[str]) -> Run:
    """Answer the Editor's questions, in their order. A blank answer leaves one open."""
    given = validated(Answers, {"answers": list(map(clean, answers))}, lambda _: "An answer")
    run = await executions.find(session, run_id)
    if not questions_of(run):
        raise Conflict(
            Phrase("not_waiting", f"The run {run_id} does not await answers. {_state_of(run)}")
        )
    return await _send(session, run, "answer", given)


@operation
async def cancel(session: Session, run_id: str) -> Cancellation:
    run = await executions.find(session, run_id)
    if run.status not in OPEN_STATUSES:
        return Cancellation(run=run, was_open=False)
    client = await session.client()
    if await is_open(client, run_id) and "coordinate" not in await vacancies(session):
        with suppress(RPCError):
            await handle(client, run_id).cancel()
        deadline = time.monotonic() + CANCEL_SECONDS
        while await is_open(client, run_id) and time.monotonic() < deadline:
            await asyncio.sleep(0.1)
    await terminate(client, run_id, "Cancelled by the user")
    if (await executions.find(session, run_id)).status not in {"complete", "partial", "cancelled"}:
        await runs.cancel(await session.db(), run_id)
    return Cancellation(run=await executions.find(session, run_id), was_open=True)


@operation
async def delete(session: Session, run_id: str) -> None:
    await executions.find(session, run_id)
    client = await session.client()
    async with session.exclusive(run_id):
        await schedules.stop(await session.db(), client, run_id)
        await terminate(client, run_id, "Deleted by the user")
        try:
            await delete_histories(client, run_id)
        except RPCError as error:
            notices.warn(
                Phrase(
                    "histories_kept",
                    f"Temporal keeps the run's histories until they expire: {error.message}",
                )
            )
        await erasure.delete_run(await session.db(), run_id)


def _require_headings(outline: Outline) -> None:
    """Outlines that were stored earlier may have blank ones, so the model itself allows them."""
    if not any(map(str.isalnum, outline.title)):
        raise InputError(Phrase("empty", "The outline has no title.", field="title"))
    for number, plan in enumerate(outline.sections, 1):
        if not any(map(str.isalnum, plan.heading)):
            text = f"Section {number} has no heading. Give it one, or remove the section."
            raise InputError(Phrase("no_heading", text, number=number))


async def _send(session: Session, run: Run, update: str, value: Approval | Answers) -> Run:
    workforce = Workforce(session, run.id, run.brief.team)
    await workforce.engage()
    if not await workforce.deliver(run.id, update, value):
        raise MastheadError(
            Phrase(
                "workflow_ended",
                f"The run's workflow has ended. Start it again: masthead resume {run.id}",
            )
        )
    return await executions.find(session, run.id)


def _state_of(run: Run) -> str:
    if questions_of(run):
        return "The Editor's questions await answers."
    return f"Its status is: {run.status.replace('_', ' ')}."
