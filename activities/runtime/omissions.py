"""Finds what a draft leaves out: things that the user asked about, and findings of the Reader's."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

from activities.runtime import marks, report_grids
from activities.runtime.assignments import assignment_for, excerpts_of
from activities.runtime.step import Step
from masthead.agents import reader
from masthead.agents.briefing import Assignment
from masthead.checking.settling import settle
from masthead.models.draft import Draft
from masthead.models.evidence import Excerpt
from masthead.models.grid import Grid
from masthead.models.marks import Marks
from masthead.models.parts import Gap, Part, SectionResult
from masthead.ranking.things import is_named

_MOST_NAMED = 30


async def unused_findings(step: Step, assignment: Assignment, draft: Draft) -> list[Excerpt]:
    """Marked passages that its writer saw and did not cite, each question's best first."""
    found, cited = await marks.of_run(step), _cited(draft)
    lists = [
        [key for lap in zip_longest(*marks.passages_for(question, found).values()) for key in lap]
        for question in reader.questions_of(assignment)
    ]
    unused = set(draft.evidence) - cited
    mixed = (key for lap in zip_longest(*lists) for key in lap if key in unused)
    return list((await excerpts_of(step, mixed)).values())


def with_uncovered(
    step: Step,
    results: Sequence[SectionResult],
    drafts: Mapping[Part, Draft],
    found: list[Marks],
    grid: Grid | None,
) -> tuple[SectionResult, ...]:
    """Gives a gap to each section that was to cover several things, and covers fewer."""
    checked = []
    for result in results:
        gaps = [gap for gap in result.gaps if gap.kind != "uncovered"]
        if result.draft and result.part.number:
            assignment, draft = assignment_for(result.part, step), settle(drafts[result.part])
            if grid and (places := report_grids.places_of(assignment.plan, grid)):
                names = report_grids.rows_unread(grid, places)
                names[_MOST_NAMED:] = [f"… ({len(names):,})"] * (len(names) > _MOST_NAMED)
            else:
                names = _things_lacking(step, assignment, draft, found)
            gaps += [Gap(kind="uncovered", detail="; ".join(names))] if names else []
        checked.append(result.but(gaps=tuple(gaps)))
    return tuple(checked)


def _things_lacking(
    step: Step, assignment: Assignment, draft: Draft, found: list[Marks]
) -> list[str]:
    """The things that the user asked about and the draft neither names nor cites a passage on."""
    brief, cited = step.brief, _cited(draft)
    told = [s.text for s in draft.statements if s.kind != "limit"]

    def is_asked_for(thing: str) -> bool:
        is_theirs = assignment.plan.all_required or step.run.outline_state == "edited"
        return is_theirs or is_named(thing, brief.subject, *brief.guidelines)

    def is_covered(thing: str) -> bool:
        marked = marks.passages_for(reader.question_about(thing, assignment), found).values()
        return any(is_named(thing, text) for text in told) or any(map(cited.intersection, marked))

    return [t for t in assignment.plan.covers if is_asked_for(t) and not is_covered(t)]


def _cited(draft: Draft) -> set[str]:
    return {passage for statement in draft.statements for passage in statement.passages}
