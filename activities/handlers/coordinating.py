"""The Chief Editor's own bookkeeping."""

from math import inf

from activities.handlers import searching
from activities.runtime.reading_budget import describe_budget, reading_budget
from activities.runtime.step import Step
from activities.tasks.base import Nothing
from activities.tasks.coordinating import (
    AdoptOutline,
    CloseRun,
    Consult,
    Log,
    NextEdition,
    NoteClarifications,
    Opening,
    OpenRun,
    Playbook,
    ProposeOutline,
)
from masthead.agents.roster import REVIEWER
from masthead.cause_wording import describe_cause
from masthead.errors import Rejected
from masthead.models.brief import DEFAULT_PROJECT, Brief, Publication, Redo
from masthead.models.causes import Cause
from masthead.models.parts import Part, ReportParts
from masthead.models.profile import profile_for
from masthead.models.team import Team
from masthead.text import digest
from memory import collections
from memory.grids import querying
from memory.history import calls, messages, reports, runs, steps
from memory.sources import document_tables, evidence, library, publicity

MAX_PAGES_READ_AGAIN = 200
MOST_RESEARCH_SECONDS = 1200
_MOST_FILES_NAMED = 20


async def open_run(task: OpenRun, step: Step) -> Opening:
    db, run_id, brief = step.db, task.run_id, task.brief
    team = (brief.team or step.resources.keyring.own_team(web=brief.web)).for_a_run()
    brief = brief.but(team=team)
    if not (brief.documents or await runs.get(db, run_id)):
        # An interrupted command may have left documents under this id.
        await library.drop(db, collections.docs(run_id))
    run, _ = await runs.create(db, run_id, brief)
    if run.brief.question != brief.question:
        raise Rejected(f"The run {run_id} has another question. Choose another id.")
    # A command sets the status to running first. So a run that still waits here was carried over
    # from an earlier release.
    is_same = task.brief.but(run_id="") == run.brief.but(run_id="")
    still_waits = is_same and run.status in ("parked", "awaiting_approval")
    await runs.reopen(db, run_id, brief, keeping=step.key, still_waits=still_waits)
    step.owner = run

    previous = await reports.parts_before(db, run_id, brief.edition)
    if (brief.redo or brief.refresh) and previous is None:
        raise Rejected(f"The run {run_id} has no report to work on yet.")
    redo_part = _part_to_redo(brief.redo, previous) if brief.redo and previous else None
    if redo_part and redo_part.sums_up and profile_for(brief).extractive:
        raise Rejected(f"A small model writes no {redo_part}. Choose another section.")
    last = await reports.report_before(db, run_id, brief.edition) if previous else None
    cited = [source.url for source in last.sources if source.url] if last and brief.refresh else []
    playbook = await _playbook(step, brief, team)
    if playbook.reading_tokens:
        step.say("note", describe_budget(playbook.reading_tokens, team), once=True)
    return Opening(
        playbook=playbook,
        embedding=team.embedding,
        outline=run.outline,
        outline_accepted=run.outline is not None and run.outline_state != "proposed",
        parked_by=run.cause if still_waits and run.status == "parked" else None,
        previous=previous.results if previous else (),
        previous_edition=previous.edition if previous else 0,
        previous_status=last.status if last else "complete",
        previous_limits=previous.limits if previous else None,
        redo_part=redo_part,
        cited_urls=tuple(cited[:MAX_PAGES_READ_AGAIN]) if brief.web else (),
    )


def _part_to_redo(redo: Redo, previous: ReportParts) -> Part | None:
    if redo.section is None:
        return None
    by_index = dict(enumerate(result.part for result in previous.published))
    part = redo.part or by_index.get(redo.section, "")
    if part not in by_index.values():
        raise Rejected(f"The report has no section {redo.section}.")
    return Part(part)


async def consult(task: Consult, step: Step) -> Playbook:
    return await _playbook(step, step.brief.but(depth=task.depth), step.team)


async def next_edition(task: NextEdition, step: Step) -> Brief:
    return step.brief.next_refresh()


async def log(task: Log, step: Step) -> Nothing:
    step.outcome.envelopes += task.envelopes
    if task.status:
        await runs.set_status(step.db, task.run_id, task.status, task.cause)
    return Nothing()


async def note_clarifications(task: NoteClarifications, step: Step) -> Nothing:
    brief = step.brief.but(clarify=not task.settled, clarifications=task.clarifications)
    await runs.amend(step.db, task.run_id, brief)
    return Nothing()


async def propose_outline(task: ProposeOutline, step: Step) -> Nothing:
    await runs.set_outline(step.db, task.run_id, task.outline, "proposed")
    return Nothing()


async def adopt_outline(task: AdoptOutline, step: Step) -> Playbook:
    # A later execution adopts the stored outline again, which does not undo the user's approval.
    is_again = task.state == "accepted" and step.run.outline_state != "proposed"
    state = step.run.outline_state if is_again else task.state
    await runs.set_outline(step.db, task.run_id, task.outline, state)
    return await _playbook(step, step.brief, step.team)


async def close_run(task: CloseRun, step: Step) -> Publication:
    db, run_id = step.db, task.run_id
    if task.cause and task.cause.kind == "no_sources":
        task = task.but(cause=await _unread_files(step) or task.cause)
    report = await reports.get(db, run_id, task.version) if task.version else None
    if report and task.failed_formats:
        gaps = tuple(dict.fromkeys([*report.gaps, *task.failed_formats]))
        report = report.but(status="partial", gaps=gaps)
        await reports.amend(db, report)
    if step.owner and digest(step.brief.question) == task.question:
        if step.brief.project != DEFAULT_PROJECT:
            read = await evidence.held(db, collections.run(run_id))
            public = await publicity.public_among(db, read)  # The rest is for this report alone.
            await evidence.hold(db, collections.project(step.brief.project), public)
        async with db.begin() as connection:
            await messages.store(connection, run_id, task.envelopes)
        await steps.abandon_waiting(db, run_id)
        if task.cause and task.cause.kind == "nothing_added":
            await _forget_unread_additions(step)
        if task.status == "cancelled":
            await runs.cancel(db, run_id)
        else:
            await runs.set_status(db, run_id, task.status, task.cause, version=task.version)
    return Publication(
        run_id=run_id,
        status=task.status,
        version=task.version,
        formats=await reports.formats(db, run_id, task.version) if task.version else (),
        gaps=report.gaps if report else (),
        message=describe_cause(task.cause, run_id),
        usage=await calls.usage(db, run_id),
    )


async def _forget_unread_additions(step: Step) -> None:
    """A mistyped address or a damaged file must not be listed as unread in every later version."""
    db, brief, collection = step.db, step.brief, collections.docs(step.run.id)
    pages = await evidence.sources(db, await evidence.held(db, collections.run(step.run.id)))
    read = {page.url for page in pages}
    read |= {d.path for d in await library.documents(db, collection) if d.state != "skipped"}
    unread = {each.key for each in brief.added if each.edition == brief.edition} - read
    added = tuple(each for each in brief.added if each.key not in unread)
    urls = tuple(url for url in brief.urls if url not in unread)
    await runs.amend(db, step.run.id, brief.but(added=added, urls=urls))
    await library.remove(db, collection, unread)
    await runs.change_document_paths(db, step.run.id, without=unread)


async def _unread_files(step: Step) -> Cause | None:
    """The cause of a run that was given files, and could read none."""
    given = await library.documents(step.db, collections.docs(step.task.run_id))
    if not given or any(each.state != "skipped" for each in given):
        return None
    named = (f"  {each.name}: {each.reason}" for each in given[:_MOST_FILES_NAMED])
    return Cause(kind="unread_files", detail="\n".join(named))


async def _playbook(step: Step, brief: Brief, team: Team) -> Playbook:
    db, project = step.db, brief.project
    reuses = brief.web and not brief.bypasses_caches and project != DEFAULT_PROJECT
    given = await library.documents(db, collections.docs(step.run.id)) if brief.documents else []
    return Playbook(
        profile=profile_for(brief),
        lanes=await searching.lanes_for(step, brief, team),
        reviewers=(REVIEWER.id, *(specialist.name for specialist in team.specialists)),
        review_rounds=brief.review_rounds,
        section_seconds=brief.section_seconds,
        research_seconds=min(MOST_RESEARCH_SECONDS, (brief.deadline_seconds or inf) / 3),
        reading_tokens=reading_budget(brief, team, profile_for(brief)),
        gathering_seconds=brief.deadline_seconds and brief.deadline_seconds / 2,
        has_tools=bool(team.tools or await querying.for_report(db, step.run.id, brief))
        or await document_tables.any_in(db, collections.documents_for(step.run.id, brief)),
        has_documents=any(each.state != "skipped" for each in given)
        or bool(await evidence.held(db, collections.library_for(brief))),
        has_project_evidence=reuses and bool(await evidence.held(db, collections.project(project))),
    )
