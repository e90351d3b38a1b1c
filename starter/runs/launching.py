"""Starts a new run, or sets an existing one going again."""

import asyncio
from dataclasses import replace

from masthead.errors import InputError
from masthead.models.brief import Brief
from masthead.models.team import Team
from masthead.settings.briefing import Assignment
from masthead.settings.options import RunOptions
from masthead.settings.staffing import chat_models, names_a_model, require_keys, require_prices
from masthead.text import one_line
from memory import runs
from memory.runs import Run
from starter import terminal
from starter.handover import settle_local_model
from starter.runs import executions
from starter.runs.delivery import Delivery
from starter.runs.following import attend
from starter.runs.outcome import conclude
from starter.session import Session
from starter.workforce import Workforce, served_by_others


async def launch(
    session: Session, run_id: str, assignment: Assignment, delivery: Delivery, *, may_exist: bool
) -> int:
    delivery = replace(delivery, drafts=assignment.verbose)
    template = None
    if assignment.template:
        from starter.documents import read_template

        template = read_template(assignment.template)
    brief = await _staffed(session, assignment)
    workforce = Workforce(session, run_id, brief.team)

    # An existing run has its own team, which must not wait for this one's model to download.
    run = await runs.get(await session.db(), run_id) if may_exist else None
    if run is None:
        await workforce.engage()
        # Files go first: a run that exists can then always be resumed.
        brief = await _with_uploads(session, run_id, brief, assignment, template)
        run, is_new = await runs.create(await session.db(), run_id, brief)
        if is_new:
            terminal.say(f"Run {run_id}", "bold")
            await executions.start(session, run_id, brief)
            _announce(brief)
            return await attend(session, workforce, run, delivery)
    if run.brief.question.split() != brief.question.split():
        raise InputError(
            f"The run {run_id} is about another question ({one_line(run.brief.question, 80)}). "
            "Choose another --id."
        )
    terminal.say(
        f"The run {run_id} exists, so it is continued with the options that it began with."
    )
    return await resume(session, run_id, assignment.options, delivery)


async def resume(session: Session, run_id: str, options: RunOptions, delivery: Delivery) -> int:
    delivery.check(run_id)
    run = await executions.find(session, run_id)
    if run.status == "complete":
        return await conclude(session, run, delivery)

    brief = _amended(session, run, options)
    workforce = Workforce(session, run_id, brief.team)
    await workforce.engage()
    # Its own workers may have finished it as soon as they were back.
    run = await executions.find(session, run_id)
    client, nudge = await session.client(), executions.new_nudge()
    if run.status in executions.OPEN_STATUSES:
        await runs.amend(await session.db(), run_id, brief)
        if brief.deadline_seconds != run.brief.deadline_seconds:
            terminal.warn("An open run keeps its deadline. To change it, cancel and then resume.")
        if run.status == "awaiting_approval" and await executions.is_open(client, run_id):
            return await attend(session, workforce, run, delivery)
        if await executions.signal(client, run_id, "resume", nudge):
            return await attend(session, workforce, run, delivery, nudge)
        run = await executions.find(session, run_id)
    if run.status == "complete":
        return await conclude(session, run, delivery)
    return await reopen(session, workforce, run_id, brief, delivery)


async def reopen(
    session: Session, workforce: Workforce, run_id: str, brief: Brief, delivery: Delivery
) -> int:
    """A new execution of a run that has ended. Every finished step is reused from its record."""

    async def closed() -> None:
        # A run's status is final slightly before its workflow closes.
        while (await executions.find(session, run_id)).status not in executions.OPEN_STATUSES:
            if not await executions.is_open(await session.client(), run_id):
                return
            await asyncio.sleep(0.1)

    await workforce.during(closed())
    await runs.reopen(await session.db(), run_id, brief)
    await executions.start(session, run_id, brief)
    return await attend(session, workforce, await executions.find(session, run_id), delivery)


async def _staffed(session: Session, assignment: Assignment) -> Brief:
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
    session: Session, run_id: str, brief: Brief, assignment: Assignment, template: bytes | None
) -> Brief:
    if not (assignment.documents or template):
        return brief

    from memory import collections, library
    from starter import documents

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
    if brief.team and brief.team.profile == "local":
        terminal.say(
            f"{brief.team.smart[0]} is a small model, so the report will be short and plain. "
            "A hosted model writes far better: set OPENAI_API_KEY or SMART_LLM."
        )


def _amended(session: Session, run: Run, options: RunOptions) -> Brief:
    """The brief with any new caps, and with the settings that the user has mended since."""
    caps = {
        "budget_usd": options.budget,
        "max_tokens": options.max_tokens,
        "deadline_seconds": options.deadline,
    }
    brief = run.brief.but(**{name: value for name, value in caps.items() if value})
    if brief.team is None and not options.model:
        return brief
    now = session.settings.team(options.model, web=brief.web)
    team = (brief.team or now).but(prices=(brief.team or now).prices | now.prices)
    if run.status in {"parked", "failed", "partial"}:
        team = _mended(session, run, team, now)
    if options.model:
        team = _with_models(team, now)
    if brief.team and chat_models(team) != chat_models(brief.team):
        team = settle_local_model(session, team, brief.language, named=True)
        terminal.say(f"The run goes on with {', '.join(chat_models(team))}.")
    if brief.budget_usd:
        require_prices(team)
    return brief.but(team=team)


def _mended(session: Session, run: Run, team: Team, now: Team) -> Team:
    """Only what stopped the run is replaced: a raised budget must not undo its --model."""
    config = session.settings.config

    def at_fault(names: list[str]) -> bool:
        return run.status == "failed" or any(name.lower() in run.message.lower() for name in names)

    if names_a_model(config) and at_fault(chat_models(team)):
        team = _with_models(team, now)
    if config.models.embedding and at_fault(
        [team.embedding or "EMBEDDING", team.reranker or "RERANKER"]
    ):
        team = team.but(embedding=now.embedding, reranker=now.reranker)
    if config.search.engines:
        team = team.but(engines=now.engines)
    return team.but(
        context_window=config.models.context_window or team.context_window,
        model_timeout=config.models.timeout or team.model_timeout,
    )


def _with_models(team: Team, now: Team) -> Team:
    return team.but(
        fast=now.fast,
        smart=now.smart,
        agents=now.agents,
        profile=now.profile,
        context_window=now.context_window,
    )
