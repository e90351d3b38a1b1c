"""Starts a run. Whatever is needed only to follow it is loaded once it is under way."""

from dataclasses import replace

from masthead.errors import InputError
from masthead.models.brief import Brief
from masthead.settings.briefs import PreparedBrief
from masthead.settings.staffing import require_keys
from masthead.text import one_line
from memory import runs
from starter.app.handover import settle_local_model
from starter.app.runs import executions
from starter.app.session import Session
from starter.app.workforce import Workforce, served_by_others
from starter.cli import terminal
from starter.cli.delivery import Delivery


async def launch(
    session: Session, run_id: str, assignment: PreparedBrief, delivery: Delivery, *, may_exist: bool
) -> int:
    delivery = replace(delivery, drafts=assignment.verbose)
    template = None
    if assignment.template:
        from starter.app.documents import read_template

        template = read_template(assignment.template)
    brief = await _staffed(session, assignment)
    workforce = Workforce(session, run_id, brief.team)

    # An existing run has its own team, which must not wait for this one's model to download.
    run = await runs.get(await session.db(), run_id) if may_exist else None
    is_new = False
    if run is None:
        await workforce.engage()
        await session.client()
        # Files go first: a run that exists can then always be resumed.
        brief = await _with_uploads(session, run_id, brief, assignment, template)
        run, is_new = await runs.create(await session.db(), run_id, brief)
    if is_new:
        leaving = f"\nTo go on with the run: {delivery.command('resume', run_id)}"
        session.on_interrupt = lambda: terminal.say(leaving)
        await executions.start(session, run_id, brief)
        terminal.say(f"Run {run_id}", "bold")
        _announce(brief)

        from starter.app.runs.following import attend

        return await attend(session, workforce, run, delivery)
    if run.brief.question.split() != brief.question.split():
        raise InputError(
            f"The run {run_id} is about another question ({one_line(run.brief.question, 80)}). "
            "Choose another --id."
        )

    from starter.app.runs.resuming import resume

    terminal.say(f"The run {run_id} exists, so it keeps the options that it began with.")
    return await resume(session, run_id, assignment.options, delivery)


async def _staffed(session: Session, assignment: PreparedBrief) -> Brief:
    brief, team = assignment.brief, assignment.team
    if not await served_by_others(session):
        require_keys(team, session.settings.access())
    elif assignment.for_any_team and "TEMPORAL_ADDRESS" in session.environment:
        if session.settings.config.search.engines and brief.web:
            raise InputError(
                "RETRIEVER is set here, but no model is. Name the workers' model in SMART_LLM, "
                "or unset RETRIEVER to use the workers' own settings."
            )
        return assignment.for_any_team
    named = assignment.for_any_team is None
    return brief.but(team=settle_local_model(session, team, brief.language, named=named))


async def _with_uploads(
    session: Session, run_id: str, brief: Brief, assignment: PreparedBrief, template: bytes | None
) -> Brief:
    if not (assignment.documents or template):
        return brief

    from memory import collections, library
    from starter.app import documents

    db = await session.db()
    found = documents.find(assignment.documents)
    uploaded = sum(await library.upload(db, collections.docs(run_id), found.contents()))
    documents.say_skipped(found.skipped)
    if assignment.documents:
        terminal.say(f"Found {terminal.count(uploaded, 'document')} to read.")
    return brief.but(template=await library.put_blob(db, template) if template else None)


def _announce(brief: Brief) -> None:
    if brief.documents and brief.web:
        terminal.say(
            "Queries drawn from your documents will reach a search engine. --no-web prevents that.",
            "yellow",
        )
    if brief.team and brief.team.is_small:
        terminal.say(
            f"{brief.team.smart[0]} is a small model, so the report will be short and plain. "
            "A hosted model writes far better: set OPENAI_API_KEY or SMART_LLM."
        )
