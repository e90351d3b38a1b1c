"""A grid's columns and rows, before any cell is filled."""

import math
from collections import Counter
from collections.abc import Sequence

from activities.runtime import exclusions
from activities.runtime.asking import ask, window_of
from activities.runtime.row_sources import MATERIAL_TOKENS, given_sources, plan_of, sources_naming
from activities.runtime.step import Step
from activities.tasks.base import Nothing
from activities.tasks.grids import (
    AdoptColumns,
    ConsultGrid,
    CountCells,
    Layout,
    LayOutRows,
    ListRows,
    Orders,
    Proposal,
    ProposeColumns,
    RowOrder,
    Stage,
)
from masthead.agents import cells, grid_columns
from masthead.agents.roster import READER
from masthead.errors import Rejected
from masthead.grids.columns import written
from masthead.grids.estimates import describe_estimate
from masthead.models.grid import MAX_ROWS, PREVIEW_ROWS, Estimate, GridPlan, GridProgress
from masthead.providers.models.prices import cost
from masthead.providers.models.replies import parse_reply
from masthead.text import digest
from memory import collections, erasure
from memory.grids import loading, plans, rows
from memory.grids.rows import StoredRow
from memory.sources import evidence, extents, library
from memory.sources.blocklist import FILE

_NAMES_SHOWN, _OPENING_PASSAGES = 12, 12  # To the Editor.
_USABLE_WINDOW = 0.7  # About what is left for passages, beside the reply.
_LOOKS_AT_A_THING, _SEARCHES_FOR_A_THING = 1.5, 3  # On average.


async def consult_grid(task: ConsultGrid, step: Step) -> Stage:
    plan = await plan_of(step)
    asked = digest(plan.question, plan.feedback, *(column.key for column in plan.columns))
    return Stage(
        columns_wanted=asked if plan.feedback or not plan.columns else "",
        needs_approval=plan.needs_approval,
    )


async def propose_columns(task: ProposeColumns, step: Step) -> Proposal:
    plan = await plan_of(step)
    first = await rows.first(step.db, task.run_id, _NAMES_SHOWN)
    documents = dict.fromkeys(source for row in first[:PREVIEW_ROWS] for source in row.sources[:1])
    openings = [
        excerpt
        for source in documents
        for excerpt in await evidence.passages_of(step.db, source, _OPENING_PASSAGES)
    ]
    names = [row.name for row in first]

    async def read(text: str, _: None) -> Proposal:
        return Proposal(columns=grid_columns.columns_of(parse_reply(text, grid_columns.Columns)))

    return await ask(step, lambda b: (grid_columns.prompt(b, plan, names, openings), None), read)


async def adopt_columns(task: AdoptColumns, step: Step) -> Nothing:
    plan = (await plan_of(step)).but(columns=task.columns, columns_by="agent", feedback="")
    await plans.save(step.db, task.run_id, plan)
    for column in task.columns:
        step.say("decision", f"Column: {written(column)}")
    return Nothing()


async def lay_out_rows(task: LayOutRows, step: Step) -> Layout:
    db, run_id, plan = step.db, task.run_id, await plan_of(step)
    laid = await (_named_rows if plan.rows_are == "things" else _document_rows)(step)
    if len(laid) > MAX_ROWS:
        raise Rejected(f"A grid has at most {MAX_ROWS:,} rows, and this one has {len(laid):,}.")
    if plan.rows_are == "things":
        await _drop_outdated_cells(step)
    await rows.lay_out(db, run_id, laid)
    # A report's earlier versions still cite the documents that they were written from.
    if step.brief.grid and await rows.release_old_documents(db, run_id):
        await erasure.erase_loose_documents(db)
    if task.estimate:
        estimate = await _estimate(step, plan)
        await plans.set_estimate(db, run_id, estimate)
        step.say("note", describe_estimate(estimate, step.brief.budget_usd))
    preview = [row.position for row in laid if not row.unreadable][:PREVIEW_ROWS]
    return Layout(
        rows_are_things=plan.rows_are == "things", last_of_preview=max(preview, default=0)
    )


async def list_rows(task: ListRows, step: Step) -> Orders:
    keys = [column.key for column in (await plan_of(step)).columns]
    found = await rows.unfilled(step.db, task.run_id, keys, after=task.after, limit=task.limit)
    fields = set(RowOrder.model_fields)
    return Orders(
        rows=tuple(RowOrder(columns=own, **row.model_dump(include=fields)) for row, own in found)
    )


async def count_cells(task: CountCells, step: Step) -> GridProgress:
    return await loading.progress(step.db, task.run_id) or GridProgress()


async def _document_rows(step: Step) -> list[StoredRow]:
    """The run's own documents, or the library's if it was given none."""
    own, shared = collections.documents_for(step.run.id, step.brief)
    with_library = (await plan_of(step)).with_library or not step.brief.documents
    sources: dict[str, str] = {}
    by_path: dict[str, library.StoredDocument] = {}
    for collection in [shared] * with_library + [own] * step.brief.documents:
        usable = set(await exclusions.held(step, collection))
        sources |= await library.source_ids(step.db, collection)
        # A version that waits to be read comes after the one in use.
        for document in await library.documents(step.db, collection):
            is_blocked = document.id in sources and sources[document.id] not in usable
            if not is_blocked and FILE + document.name not in step.brief.excluded:
                by_path.setdefault(document.path, document)
    names = Counter(document.name for document in by_path.values())
    laid = []
    for position, document in enumerate(by_path.values(), 1):
        # By its name, a row stays the same when its folder is moved.
        name = document.name if names[document.name] == 1 else document.path
        row = StoredRow(id=digest("document", name), position=position, name=name)
        if source := sources.get(document.id):
            # Cells from an earlier copy are not shown, but are kept in case that copy comes back.
            row = row.but(sources=(source,), basis=digest(source), note=document.reason)
            row = row.but(unreadable=document.newer_unread)
        else:
            is_skipped = document.state == "skipped"
            row = row.but(unreadable=document.reason if is_skipped else "It has not been read yet.")
        laid.append(row)
    return laid


async def _named_rows(step: Step) -> list[StoredRow]:
    """A row keeps its id, and so its corrections, when its namesakes come, go or change places."""
    given, things = await given_sources(step), await plans.things_of(step.db, step.run.id)
    known = await rows.ids_by_thing(step.db, step.run.id)
    taken = {known.get((thing.name.casefold(), thing.about)) for thing in things}
    laid: dict[str, StoredRow] = {}
    for thing in things:
        key = digest("thing", thing.name.casefold())
        key = digest(key, thing.about) if key in taken or key in laid else key  # A namesake.
        key = known.get((thing.name.casefold(), thing.about), key)
        sources = await sources_naming(step, thing.name, given) if given else ()
        basis = digest(key, thing.about, str(step.brief.web), *sources)
        row = StoredRow(id=key, position=len(laid) + 1, basis=basis, sources=sources, **dict(thing))
        laid.setdefault(key, row)
    return list(laid.values())


async def _drop_outdated_cells(step: Step) -> None:
    """A row's basis does not cover the pages that searches found for it."""
    db, run_id = step.db, step.run.id
    blocked = await evidence.blocked_in(db, collections.report(run_id))
    if barred := blocked | await exclusions.withdrawn_sources(step):
        await rows.read_again(db, run_id, barred)
    if step.brief.refresh and step.brief.web:
        await rows.empty(db, run_id)


async def _estimate(step: Step, plan: GridPlan) -> Estimate:
    columns = {column.key: column for column in plan.columns}
    unfilled = await rows.unfilled(step.db, step.run.id, list(columns))
    sizes = await extents.tokens_of(step.db, {key for row, _ in unfilled for key in row.sources})
    stretch = min(cells.LONGEST_STRETCH, window_of(step, READER) * _USABLE_WINDOW)
    is_searched = plan.rows_are == "things" and step.brief.web
    calls = tokens_in = tokens_out = 0.0
    for row, keys in unfilled:
        text = _tokens_to_read(plan, [sizes.get(key, 0) for key in row.sources], is_searched)
        own = math.ceil(text / stretch) * (_LOOKS_AT_A_THING if is_searched else 1)
        calls += own
        tokens_in += text * (_LOOKS_AT_A_THING if is_searched else 1)
        tokens_in += own * cells.overhead([columns[key] for key in keys])
        tokens_out += own * len(keys) * cells.TOKENS_PER_CELL
    # Some prices rise with the length of a prompt, so one usual call is priced.
    usual = (round(tokens / max(1, calls)) for tokens in (tokens_in, tokens_out))
    price = cost(READER.models(step.team)[0], *usual, prices=step.team.prices)
    return Estimate(
        cells=sum(len(keys) for _, keys in unfilled),
        calls=math.ceil(calls),
        tokens=round(tokens_in + tokens_out),
        searches=len(unfilled) * _SEARCHES_FOR_A_THING * len(step.team.engines) * is_searched,
        cost_usd=None if price is None else price * calls,
    )


def _tokens_to_read(plan: GridPlan, documents: Sequence[int], is_searched: bool) -> int:
    if plan.rows_are == "documents":
        return sum(documents)
    return MATERIAL_TOKENS if is_searched else min(MATERIAL_TOKENS, sum(documents))
