"""Looks up what a task about one section needs: its assignment, its draft and its evidence."""

from collections.abc import Iterable, Sequence
from typing import Any

from activities.runtime.step import Step
from activities.tasks.base import SectionTask
from masthead.agents import writer
from masthead.agents.briefing import Assignment
from masthead.errors import Rejected
from masthead.models.draft import Draft
from masthead.models.evidence import Excerpt
from masthead.models.marks import SourceNote
from masthead.models.outline import Outline, SectionPlan
from masthead.models.parts import ANSWER, SUMMARY, Part, SectionResult
from masthead.models.shapes import MEMO_ANSWER_WORDS
from masthead.publishing.edits.drafts import as_edited
from masthead.text import one_line
from memory.history import reports, steps
from memory.sources import evidence, run_sources

ANSWER_WORDS = 150
LONGEST_SECTION_WORDS = 4000  # More than this does not come in one reply.


def outline_of(step: Step) -> Outline:
    if step.run.outline is None:
        raise Rejected("The run has no outline yet.")
    return step.run.outline


def assignment_of(task: SectionTask[Any], step: Step) -> Assignment:
    if task.part is None:
        raise Rejected(f"{task.activity} was given no part of the report.")
    return assignment_for(task.part, step, task.instruction)


def assignment_for(part: Part, step: Step, instruction: str = "") -> Assignment:
    outline, brief = outline_of(step), step.brief
    body_words = brief.words or brief.words_per_section * len(outline.sections)
    if part == ANSWER:
        plan = SectionPlan(
            heading=one_line(instruction),
            goal=one_line(
                f"Answer this directly, or say that it is [unknown]: {instruction}", 1000
            ),
        )
        return Assignment(plan, outline.but(sections=(plan,), criteria=()), ANSWER_WORDS)
    if part.sums_up and not part.place:
        words = MEMO_ANSWER_WORDS if part == SUMMARY else writer.summary_words(body_words)
        return Assignment(writer.PLANS[part], outline, words, instruction)
    words = min(max(30, body_words // len(outline.sections)), LONGEST_SECTION_WORDS)
    words = min(words, writer.MOST_OWN_SUMMARY_WORDS) if part.sums_up else words
    return Assignment(part.plan_in(outline), outline, words, instruction)


def note_key(source_id: str, *, from_opening: bool) -> str:
    return f"about-{source_id}" + ("" if from_opening else "-later")


async def excerpts_of(step: Step, passages: Iterable[str]) -> dict[str, Excerpt]:
    """Each with what the Reader took its source to be, and the date that it found there."""
    found = await evidence.excerpts(step.db, dict.fromkeys(passages))
    sources = {excerpt.source.id for excerpt in found.values()}
    keys = [note_key(source, from_opening=first) for source in sources for first in (True, False)]
    notes = await steps.recorded(step.db, step.run.id, *keys) if keys else {}

    def described(excerpt: Excerpt) -> Excerpt:
        source = excerpt.source
        later = notes.get(note_key(source.id, from_opening=False), {})
        note = SourceNote.model_validate(notes.get(note_key(source.id, from_opening=True), later))
        dated = source.but(published=source.published or note.published)
        return excerpt.but(source=dated, about=note.about)

    return {key: described(excerpt) for key, excerpt in found.items()}


async def draft_with_evidence(
    step: Step, draft_id: str, more: Sequence[str] = ()
) -> tuple[Draft, dict[str, Excerpt]]:
    """`more` are passages to add to those that its writer was shown."""
    (draft,) = await step.load(Draft, draft_id)
    draft = draft.but(evidence=tuple(dict.fromkeys([*draft.evidence, *more])))
    return draft, await excerpts_of(step, draft.evidence)


async def edited_drafts_of(
    step: Step, results: Sequence[SectionResult], *, with_failed: bool = False
) -> list[Draft]:
    """The drafts as the user has edited them, for a summary or an answer to build on."""
    drafts, report = await drafts_of(step, results), await reports.get(step.db, step.run.id)
    if report is None:
        return drafts
    pairs = zip((result.part for result in results if result.draft), drafts, strict=True)
    is_overtaken = step.brief.has_new_sources and not with_failed
    edited = [
        as_edited(draft, part, report, with_failed=with_failed, has_new_sources=is_overtaken)
        for part, draft in pairs
    ]
    own = [
        [s for s in new.statements if s.id >= old.next_id]
        for new, old in zip(edited, drafts, strict=True)
    ]
    cited = await evidence.excerpts(step.db, (p for each in own for s in each for p in s.passages))
    # An edit whose source has been excluded or replaced is no finding until it is checked again.
    sources = await run_sources.current(step.db, step.run) if cited else ()
    gone = {name for name, excerpt in cited.items() if excerpt.source.id not in sources}
    return [
        draft.but(
            statements=tuple(
                s for s in draft.statements if s not in added or gone.isdisjoint(s.passages)
            )
        )
        for draft, added in zip(edited, own, strict=True)
    ]


async def drafts_of(step: Step, results: Iterable[SectionResult]) -> list[Draft]:
    return await step.load(Draft, *(result.draft for result in results if result.draft))
