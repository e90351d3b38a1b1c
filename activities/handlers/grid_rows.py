"""Filling one row of a grid. Each task makes at most one call, so a crash repeats no other."""

import asyncio
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from activities.runtime.asking import ask
from activities.runtime.row_sources import Material, best_places, excerpts_at, places_in, plan_of
from activities.runtime.step import Step, in_thread, persistently
from activities.tasks.base import Nothing
from activities.tasks.grids import (
    ChooseMaterial,
    Chosen,
    JoinCells,
    Queries,
    ReadCells,
    Reading,
    RowTask,
    StoreCells,
    WriteQueries,
)
from masthead.agents import cells
from masthead.agents.briefing import credit
from masthead.errors import Rejected
from masthead.grids.answers import Answers, Tally, cell_of
from masthead.grids.notes import note
from masthead.models.base import Frozen
from masthead.models.evidence import Excerpt
from masthead.models.grid import Cell, GridColumn, GridPlan, NamedThing
from masthead.providers.models.replies import parse_reply
from masthead.text import one_line
from memory.grids import cells as stored_cells
from memory.grids import rows
from memory.grids.rows import StoredRow
from memory.history import steps
from memory.sources import evidence

_NAMES_IN_A_QUERY, _MOST_FURTHER_SEARCHES, _LONGEST_QUERY = 6, 4, 380


class _Reply(Frozen):
    row: cells.Row
    shown: int  # How many passages the prompt had room for.


async def write_queries(task: WriteQueries, step: Step) -> Queries:
    """The rest of a row's line in the user's file may be private, so it is never searched for."""
    plan, columns = await _columns(task, step)
    if not task.is_second_look:
        topics = ["", " ".join(column.name for column in columns[:_NAMES_IN_A_QUERY])]
    elif len(columns) <= _MOST_FURTHER_SEARCHES:
        topics = [column.question for column in columns]
    else:
        shares = (columns[n::_MOST_FURTHER_SEARCHES] for n in range(_MOST_FURTHER_SEARCHES))
        topics = [" ".join(column.name for column in share) for share in shares]
    return Queries(
        queries=tuple(one_line(f"{task.name} {topic}", _LONGEST_QUERY) for topic in topics),
        own_words=(
            *([task.name] if plan.rows_by == "user" else []),
            *(topics if plan.columns_by == "user" else []),
        ),
    )


async def choose_material(task: ChooseMaterial, step: Step) -> Chosen:
    (_, columns), row = await _columns(task, step), await _row(task, step)
    earlier = await step.load(Material, *filter(None, [task.beyond]))
    read = [place for material in earlier for place in material.places]
    places = await best_places(step, row.name, columns, [*row.sources, *task.pages], read)
    return Chosen(material=step.keep(_kind(task), Material(places=tuple(places))) if places else "")


async def read_cells(task: ReadCells, step: Step) -> Reading:
    (plan, columns), row = await _columns(task, step), await _row(task, step)
    tally, is_again = await _tally(task.tally, step), task.again_until is not None
    if task.material:
        places = list((await step.load(Material, task.material))[0].places)
    elif not (places := await places_in(step, row.sources)):
        raise Rejected("Its document has no text, or has been removed or blocked.")
    rest = places[task.start : task.again_until]
    rest = rest[: max(1, bisect(list(accumulate(p[2] for p in rest)), cells.LONGEST_STRETCH))]
    # A source's opening says what it is, so a later stretch of it begins with that.
    opening = [place for place in places[: task.start] if place[0] == rest[0][0]][:1]
    excerpts = await excerpts_at(step, [*opening, *rest])
    request = _request(plan, row, columns, tally if is_again else Tally())

    reply = await _reply(task, step, request, excerpts[: len(opening)], excerpts[len(opening) :])
    answers = await in_thread(
        step.resources.checking,
        lambda: cells.answers_in(reply.row, columns, excerpts[: reply.shown]),
    )
    joined = dict(tally.cells)
    for column in columns:
        before, new = joined.get(column.key, Answers()), answers[column.key]
        joined[column.key] = (before.mended_by if is_again else before.joined_by)(new, column.type)
    end = task.again_until or task.start + reply.shown - len(opening)
    return _kept(task, step, Tally(cells=joined)).but(end=end, is_last=end >= len(places))


async def join_cells(task: JoinCells, step: Step) -> Reading:
    (plan, columns), row = await _columns(task, step), await _row(task, step)
    answers = (await _tally(task.tally, step)).cells
    mixed = [column for column in columns if answers[column.key].is_mixed]
    cited = (finding.source for column in mixed for finding in answers[column.key].findings)
    credits = {source.id: credit(source) for source in await evidence.sources(step.db, cited)}
    request = _request(plan, row, mixed, Tally())

    async def read(text: str, _: None) -> dict[str, Answers]:
        return cells.settled(parse_reply(text, cells.Settlement), mixed, answers)

    settled = await ask(
        step, lambda b: (cells.joining_prompt(b, request, answers, credits), None), read
    )
    return _kept(task, step, Tally(cells=answers | settled))


async def store_cells(task: StoreCells, step: Step) -> Nothing:
    (_, columns), tally = await _columns(task, step), await _tally(task.tally, step)
    made, language = {}, step.language
    gap = task.gap or (note("no_pages", language) if task.found_no_pages else "")
    for column in columns:
        cell = cell_of(tally.cells.get(column.key, Answers()), column.type, language)
        if reason := task.failure or (gap if cell.status == "not_stated" else ""):
            cell = Cell(status="unread", note=reason)
        elif not task.tally:
            cell = cell.but(note=note("no_documents", language))
        made[column.key] = cell
    unread = [cell.note for cell in made.values() if cell.status == "unread"]
    failures = task.failures + bool(unread)
    await stored_cells.store(step.db, task.run_id, task.row, task.basis, made, failures)
    if unread:
        step.say("note", f"{one_line(task.name, 80)}: {unread[0]}")
    return Nothing()


async def _reply(
    task: ReadCells,
    step: Step,
    request: cells.Request,
    opening: Sequence[Excerpt],
    stretch: Sequence[Excerpt],
) -> _Reply:
    """It is stored as soon as it comes, since many rows may be waiting for their checks."""
    key = f"{step.key}-reply"
    if earlier := await steps.recorded(step.db, task.run_id, key):
        return _Reply.model_validate(earlier[key])

    async def read(text: str, shown: list[Excerpt]) -> _Reply:
        return _Reply(row=parse_reply(text, cells.Row), shown=len(shown))

    reply = await ask(
        step, lambda b: cells.prompt(b, request, opening, stretch), read, fresh=task.failures > 0
    )
    paid = steps.Outcome(records={key: reply.model_dump(mode="json")}, calls=step.outcome.calls)
    await asyncio.shield(persistently(lambda: steps.end(step.db, task.run_id, key, paid)))
    return reply


async def _columns(task: RowTask[Any], step: Step) -> tuple[GridPlan, list[GridColumn]]:
    plan = await plan_of(step)
    columns = [column for column in plan.columns if column.key in task.columns]
    if len(columns) < len(task.columns):
        raise Rejected("The grid's columns have changed.")
    return plan, columns


async def _row(task: RowTask[Any], step: Step) -> StoredRow:
    row = await rows.get(step.db, task.run_id, task.row)
    if row is None or row.basis != task.basis:
        raise Rejected("The grid's rows have changed.")
    return row


async def _tally(key: str, step: Step) -> Tally:
    return (await step.load(Tally, key))[0] if key else Tally()


def _request(
    plan: GridPlan, row: StoredRow, columns: Sequence[GridColumn], refusals: Tally
) -> cells.Request:
    thing = NamedThing(name=row.name, about=row.about) if plan.rows_are == "things" else None
    refused = {key: answers.refused for key, answers in refusals.cells.items()}
    return cells.Request(columns, thing, plan.question, refused)


def _kept(task: RowTask[Any], step: Step, tally: Tally) -> Reading:
    found = tally.cells.items()
    return Reading(
        tally=step.keep(_kind(task), tally),
        refused=tuple(key for key, answers in found if answers.refused),
        unanswered=tuple(key for key, answers in found if not answers.findings),
        is_mixed=any(answers.is_mixed for _, answers in found),
    )


def _kind(task: RowTask[Any]) -> str:
    return f"{rows.RECORDS}-{task.basis}"
