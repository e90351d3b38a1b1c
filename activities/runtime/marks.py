"""Looks up what the Reader was asked and what it marked, and how much of the text that was."""

from collections.abc import Iterable, Sequence
from typing import Any

from activities.runtime import pools
from activities.runtime.assignments import assignment_for, assignment_of, outline_of
from activities.runtime.step import Step
from activities.tasks.base import SectionTask
from masthead.agents import reader
from masthead.models.draft import Draft
from masthead.models.evidence import Excerpt
from masthead.models.marks import Marks, Question
from masthead.models.parts import ANSWER, body_of
from masthead.models.report import Coverage
from masthead.text import digest, one_line
from memory.history import steps
from memory.sources import extents

_PREFIX = "marks-"


def job_of(task: SectionTask[Any]) -> str:
    """Each version of a report has a reading budget of its own, and so has each answer."""
    return f"ask-{digest(task.instruction)}" if task.part == ANSWER else str(task.edition)


def questions_for(task: SectionTask[Any], step: Step, given: Sequence[str] = ()) -> list[Question]:
    if given or task.part == ANSWER:
        texts = [one_line(text, 2000) for text in given or [task.instruction]]
        return [Question(text=text, search=one_line(text, 380)) for text in texts]
    if task.part:
        return reader.questions_of(assignment_of(task, step))
    every = (assignment_for(part, step) for part in body_of(outline_of(step)))
    to_read = (each for each in every if not each.plan.columns)  # A grid reads for the others.
    return list({q.key: q for each in to_read for q in reader.questions_of(each)}.values())


def keep(step: Step, marks: Marks) -> None:
    key = digest(marks.job, marks.stretch.model_dump_json(), *marks.asked)
    step.outcome.records[_PREFIX + key] = marks.model_dump(mode="json")


async def of_run(step: Step) -> list[Marks]:
    """In an order that does not depend on which call ended first."""
    stored = await steps.recorded_under(step.db, step.run.id, _PREFIX)
    found = map(Marks.model_validate, stored)
    return sorted(found, key=lambda each: (each.stretch.source, each.stretch.ranges, each.asked))


def passages_for(question: Question, found: Iterable[Marks]) -> dict[str, list[str]]:
    """The ids of the passages that were marked for it, by source."""
    by_source: dict[str, list[str]] = {}
    for marks in found:
        if ids := marks.passages.get(question.key):
            by_source.setdefault(marks.stretch.source, []).extend(ids)
    return by_source


def positions_read(found: Iterable[Marks]) -> dict[str, set[int]]:
    read: dict[str, set[int]] = {}
    for marks in found:
        read.setdefault(marks.stretch.source, set()).update(marks.stretch.positions)
    return read


def has_read_for(found: Sequence[Marks], drafts: Sequence[Draft]) -> bool:
    """Whether the Reader sought all that the drafts call missing, and its finds were used."""
    asked = {key for marks in found if not marks.failed for key in marks.asked}
    answered = {key for marks in found for key in marks.passages}
    limits = [s for draft in drafts for s in draft.statements if s.kind == "limit"]
    keys = [(Question(text=one_line(limit.text, 300)).key, limit.looked_up) for limit in limits]
    return all(key in asked and (was_seen or key not in answered) for key, was_seen in keys)


async def coverage(
    step: Step,
    found: Sequence[Marks],
    shown: Sequence[Excerpt],
    for_grid: Iterable[tuple[str, int]] = (),
) -> Coverage:
    """Of all the run's pages and documents, how much the Reader or a writer was `shown`.

    `for_grid` has the source and position of each passage that was read for a grid.
    """
    read = positions_read(marks for marks in found if not marks.failed)
    for source, position in (*for_grid, *((each.source.id, each.position) for each in shown)):
        read.setdefault(source, set()).add(position)
    pages = await pools.read_by_the_run(step, [excerpt.source.id for excerpt in shown])
    sizes = await extents.of_sources(step.db, [*pages, *await pools.document_ids(step)])
    shares = {key: len(read.get(key, ())) / max(1, size.passages) for key, size in sizes.items()}
    length = sum(size.length for size in sizes.values())
    share = sum(shares[key] * size.length for key, size in sizes.items()) / length if length else 1
    return Coverage(
        sources=len(sizes),
        sources_read=sum(own >= 1 for own in shares.values()),
        share_read=int(share * 1000) / 1000,  # Rounded down, so that 1 means all.
    )
