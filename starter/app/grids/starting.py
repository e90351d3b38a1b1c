"""Starts a grid, or brings one that exists up to date with other rows, columns or files."""

from activities.temporal import executions
from masthead.errors import InputError
from masthead.grids.things import require_few_enough
from masthead.models.brief import OPEN_STATUSES, Brief
from masthead.models.grid import GridPlan
from masthead.phrases import Phrase
from masthead.text import count, one_line
from memory import collections, erasure
from memory.grids import plans
from memory.history import runs
from memory.history.runs import Run
from memory.sources import library
from starter.app import documents, notices
from starter.app.errors import Conflict, operation
from starter.app.grids.requesting import GridRequest, nothing_asked, prepare_grid, title_of
from starter.app.runs import resuming
from starter.app.runs.starting import Started, staffed
from starter.app.session import Session
from starter.app.workforce import Workforce

__all__ = ["GridRequest", "prepare_grid", "start_grid"]


@operation
async def start_grid(session: Session, request: GridRequest) -> Started:
    """Returns once the grid is under way. Only the cells that it lacks will be paid for."""
    run = await runs.get(await session.db(), request.run_id)
    if run is None and (run := await _create(session, request)):
        return Started(run=run, is_new=True)
    return Started(run=await _update(session, request), is_new=False)


async def _create(session: Session, request: GridRequest) -> Run | None:
    """None if another command has created it meanwhile."""
    db, run_id, files = await session.db(), request.run_id, request.files
    if not (request.question or request.columns):
        raise nothing_asked()
    brief = await staffed(session, request.run.prepared)
    brief = brief.but(grid=True, documents=bool(files.paths()))
    await _require_sources(session, request, brief)
    workforce = Workforce(session, run_id, brief.team)
    has_own_worker = await workforce.summon()
    client = await session.client()
    async with session.exclusive(run_id):
        if await runs.get(db, run_id):
            return None
        if has_own_worker:
            await workforce.brief_the_worker()
        await library.drop(db, collections.docs(run_id))  # An interrupted command may leave some.
        await _store_files(session, request)
        run, _ = await runs.create(db, run_id, brief, [str(p) for p in request.options.docs or ()])
        plan = _changed(GridPlan(), request).but(needs_approval=brief.approve)
        await plans.save(db, run_id, plan, request.things)
        await executions.start_run(client, run_id, brief)
    if brief.team and brief.team.is_extractive:
        text = "A small model reads slowly, and misses much. For a hosted one, set FAST_LLM."
        notices.warn(Phrase("small_model_in_grid", text))
    return run


async def _update(session: Session, request: GridRequest) -> Run:
    db, run_id = await session.db(), request.run_id
    run = await runs.get(db, run_id)
    if run is None or not run.brief.grid:
        text = f"The run {run_id} is a report. Choose another --id for the grid."
        raise Conflict(Phrase("not_a_grid", text, run=run_id))
    brief = _amended(session, run, request)
    await Workforce(session, run_id, brief.team).engage()
    client = await session.client()
    async with session.exclusive(run_id):
        before = await plans.get(db, run_id) or GridPlan()
        plan = _changed(before, request)
        has_new_rows = request.things and list(request.things) != await plans.things_of(db, run_id)
        is_changed = await _store_files(session, request) or has_new_rows or plan != before
        is_open = run.status in OPEN_STATUSES and await executions.is_open(client, run_id)
        if is_changed or brief.web != run.brief.web or not is_open:
            # Calls that are under way finish, and the new execution finds them recorded.
            await executions.terminate(client, run_id, "Updated by the user")
            await plans.save(db, run_id, plan, request.things)
            _tell_of_columns_left_out(before, plan)
            # The question passes the privacy gate, so the Editor's columns stay out of it.
            title = plan.question or title_of(plan.columns if plan.columns_by == "user" else ())
            brief = brief.but(question=title or brief.question)
            return await resuming.reopen(session, run_id, brief)
    return await resuming.resume(session, run_id, request.options)


def _changed(plan: GridPlan, request: GridRequest) -> GridPlan:
    before = plan
    if request.things:
        plan = plan.but(rows_are="things")
    if request.columns:
        plan = plan.but(columns=request.columns, columns_by="user", feedback="")
    elif request.question not in ("", plan.question) and plan.columns_by == "agent":
        plan = plan.but(columns=(), feedback="")  # The Editor chose them for another question.
    is_undecided = before.needs_approval or plan.columns != before.columns
    return plan.but(
        question=request.question or plan.question,
        needs_approval=bool(request.options.approve) and is_undecided,
    )


def _amended(session: Session, run: Run, request: GridRequest) -> Brief:
    """A grid keeps its settings, but for those that are given. So --no-web is never forgotten."""
    options, brief = request.options, run.brief
    if options.project not in (None, brief.project):
        text = f"The grid {run.id} is in the project {brief.project}. Choose another --id."
        raise Conflict(Phrase("grid_in_other_project", text, run=run.id, project=brief.project))
    sites = request.run.prepared.brief.filter
    if (options.domains or options.exclude_domains) and sites != brief.filter:
        text = f"The grid {run.id} was read from other sites than these. Choose another --id."
        raise Conflict(Phrase("grid_of_other_sites", text, run=run.id))
    brief = resuming.amended(session, run, options)
    if options.web is not None and (request.things or not options.web):
        team = request.run.prepared.team
        brief = brief.but(web=options.web, team=(brief.team or team).but(engines=team.engines))
    return brief.but(
        documents=brief.documents or bool(request.files.paths()),
        language=options.language or brief.language,
    )


async def _require_sources(session: Session, request: GridRequest, brief: Brief) -> None:
    if brief.documents or (request.things and brief.web):
        return
    held = await library.documents(await session.db(), collections.library_for(brief))
    if not held and request.things:
        text = "Without the web, the rows need documents to be looked up in. Add --docs."
        raise InputError(Phrase("rows_need_sources", text))
    if not held:
        text = (
            "The grid has no rows. Give --docs, --rows or --row, or add documents to the library "
            f"of the project {brief.project}."
        )
        raise InputError(Phrase("grid_has_no_rows", text, project=brief.project))
    if not request.things:
        require_few_enough(len(held))


async def _store_files(session: Session, request: GridRequest) -> bool:
    """Files from paths replace those from other paths, and uploads add. True if any changed."""
    files, db, collection = request.files, await session.db(), collections.docs(request.run_id)
    if not files.paths():
        return False
    before = await library.documents(db, collection)
    stored = await documents.store(db, collection, files)
    documents.warn_of(files.skipped)
    named = files.paths() | set(map(str, files.refused))
    others = [each.path for each in before if not each.is_upload and each.path not in named]
    if others and request.options.docs:
        await library.remove(db, collection, others)
    if before:
        await erasure.erase_loose_documents(db)
    if stored.new:
        notices.tell(f"Found {count(stored.new, 'document')} to read.")
    return before != await library.documents(db, collection)


def _tell_of_columns_left_out(before: GridPlan, plan: GridPlan) -> None:
    kept = {column.name.casefold() for column in plan.columns}
    if plan.columns and (gone := [c.name for c in before.columns if c.name.casefold() not in kept]):
        names = one_line(", ".join(gone), 400)
        text = f"These columns are left out now, and cost nothing to bring back: {names}"
        notices.tell(Phrase("columns_left_out", text, names=names))
