"""Starts a run. To start quickly, it imports nothing that is needed only to follow one."""

import asyncio

from activities.temporal import executions
from masthead.agents.roster import RESEARCHER
from masthead.errors import InputError
from masthead.models.base import Frozen
from masthead.models.brief import Brief
from masthead.models.profile import extractive_minutes
from masthead.phrases import Phrase
from masthead.settings.briefs import PreparedBrief
from masthead.settings.staffing import require_keys
from masthead.text import count, one_line
from memory.history import runs
from memory.history.runs import Run
from starter.app import notices
from starter.app.errors import Conflict, operation
from starter.app.handover import require_language
from starter.app.runs.requesting import RunRequest
from starter.app.session import Session
from starter.app.workforce import Workforce, served_by_others


class Started(Frozen):
    run: Run
    is_new: bool


@operation
async def start(session: Session, request: RunRequest) -> Started:
    """Returns once the run is under way. Asked again, it gives the same run and changes nothing."""
    run_id = request.run_id
    brief = await staffed(session, request.prepared)
    # Look first: an existing run keeps its own models, so this request's need no download.
    run = await runs.get(await session.db(), run_id) if request.is_named else None
    if run is None:
        workforce = Workforce(session, run_id, brief.team)
        has_own_worker = await workforce.summon()
        await session.client()
        async with session.exclusive(run_id):
            run = await runs.get(await session.db(), run_id)
            if run is None:
                if has_own_worker:  # Under the lock, so two commands' keys never mix.
                    await workforce.brief_the_worker()
                # The files are stored first, so that any run that exists can be resumed.
                brief = await _with_uploads(session, request, brief)
                paths = [str(path) for path in request.prepared.documents]
                run, _ = await runs.create(await session.db(), run_id, brief, paths)
                await executions.start_run(await session.client(), run_id, brief)
                _announce(brief)
                return Started(run=run, is_new=True)
    if run.brief.question.split() != brief.question.split():
        raise Conflict(
            Phrase(
                "id_taken",
                f"The run {run_id} is about another question ({one_line(run.brief.question, 80)}). "
                "Choose another --id.",
                id=run_id,
                field="id",
            )
        )
    await _finish_starting(session, run)
    return Started(run=run, is_new=False)


async def _finish_starting(session: Session, run: Run) -> None:
    """Start the workflow if the command that stored the run was stopped before it could."""
    if run.status == "running" and run.updated_at == run.created_at:
        client = await session.client()
        async with session.exclusive(run.id):
            if await executions.describe(client, run.id) is None:
                await executions.start_run(client, run.id, run.brief)


async def staffed(session: Session, prepared: PreparedBrief) -> Brief:
    brief, team = prepared.brief, prepared.team
    if not await served_by_others(session):
        require_keys(team, session.settings.access())
    elif prepared.for_any_team and "TEMPORAL_ADDRESS" in session.environment:
        if session.settings.config.search.engines and brief.web:
            raise InputError(
                Phrase(
                    "engine_without_model",
                    "RETRIEVER is set here, but no model is. Name the workers' model in SMART_LLM, "
                    "or unset RETRIEVER to use the workers' own settings.",
                )
            )
        return prepared.for_any_team
    require_language(team, brief.language)
    return brief


async def _with_uploads(session: Session, request: RunRequest, brief: Brief) -> Brief:
    if not (brief.documents or request.template or request.is_named):
        return brief

    from memory import collections, erasure
    from memory.sources import library
    from starter.app import documents

    db, collection = await session.db(), collections.docs(request.run_id)
    if await library.documents(db, collection):  # Left by a command that was interrupted.
        await library.drop(db, collection)
        await erasure.erase_loose_documents(db)
    if brief.documents:
        paths = request.prepared.documents
        found = await asyncio.to_thread(documents.find, session, paths, request.uploads)
        stored = await documents.store(db, collection, found)
        documents.warn_of(found.skipped)
        notices.tell(f"Found {count(stored.new, 'document')} to read.")
    template = request.template
    return brief.but(template=await library.put_blob(db, template) if template else None)


def _announce(brief: Brief) -> None:
    if brief.team and brief.team.is_extractive:
        notices.tell(
            f"{RESEARCHER.models(brief.team)[0]} is a small model, so the report will only quote "
            f"its sources. On two cores, expect about {extractive_minutes(brief)} minutes after "
            "any downloads. A hosted model writes far better, in a minute or two: set "
            "OPENAI_API_KEY or SMART_LLM."
        )
        if brief.team.tools:
            notices.warn(
                Phrase(
                    "small_model_tools",
                    "A small model does not query your databases, endpoints or MCP servers.",
                )
            )
