"""Tells the Editor of a memo or of the user's own outline, and holds its plan to that."""

import re

from masthead.agents import editor
from masthead.agents.briefing import lines
from masthead.agents.editor import Plan, PlannedSection
from masthead.models.brief import Brief
from masthead.models.outline import Outline
from masthead.models.shapes import OwnOutline, OwnSection
from masthead.wording import letters

_MEMO = (
    "This is a memo of two pages, whose answer is added at its top. Plan only what the reader "
    "needs to decide, and at most one small table."
)
_OWN = (
    "The user's own outline follows. Plan exactly these sections, in this order and under these "
    "headings, even a summary or a conclusion: nothing is added. Set sums_up for each that is to "
    "be written from the finished other sections, such as a summary, a recommendation or next "
    "steps. It needs no questions or queries, so the others must find all that it needs."
)
# Headings that leave no doubt, for when the Editor passes them over.
_SUMS_UP = re.compile(
    r"(?:[\d.)]+|\w{1,3}、)? ?(?:(?:executive )?summary|conclusions?|recommendations?"
    r"|摘要|[总總][结結]|[结結][论論]|建[议議])",
    re.IGNORECASE,
)


def demands(brief: Brief, *, is_revised: bool) -> str:
    """The user's feedback may change even their own outline, so it is then not insisted on."""
    own = brief.outline
    if own and is_revised:
        return lines(_MEMO * (brief.shape == "memo"), "Nothing is added around these sections.")
    listed = (_described(n, each) for n, each in enumerate(own.sections if own else (), 1))
    return lines(_MEMO * (brief.shape == "memo" and not own), _OWN * bool(own), *listed)


def outline_for(brief: Brief, plan: Plan, previous: Outline | None, *, is_revised: bool) -> Outline:
    """The outline that a reply gives. With the user's own, only its research is the Editor's."""
    own, revised = brief.outline, previous if is_revised else None
    if not (own or (previous and previous.exact)):
        return editor.outline_of(plan, brief.question, brief.sections, brief.depth, revised=revised)
    is_extractive = bool(brief.team and brief.team.is_extractive)
    sections = plan.sections
    if own and not is_revised:
        sections = _aligned(plan, own, was_shown=not is_extractive)
    sums_up = [each.sums_up or bool(_SUMS_UP.fullmatch(each.heading)) for each in sections]
    if all(sums_up) or is_extractive:  # There would be nothing to sum up, or nobody to do it.
        sums_up = [False] * len(sections)
    sections = [
        each.model_copy(update={"sums_up": is_summary})
        for each, is_summary in zip(sections, sums_up, strict=True)
    ]
    given = plan.model_copy(update={"sections": sections})
    outline = editor.outline_of(
        given, brief.question, len(sections), brief.depth, is_exact=True, revised=revised
    )
    front = previous.front_matter if previous else own.front_matter if own else ()
    title = own.title if own and not is_revised else ""
    return outline.but(title=title or outline.title, front_matter=front)


def _described(number: int, section: OwnSection) -> str:
    below = "; ".join(section.subheadings)
    return (
        f"{number}) {section.heading}"
        + f": {section.goal}" * bool(section.goal)
        + (below and f" (subheadings: {below})")
    )


def _aligned(plan: Plan, own: OwnOutline, *, was_shown: bool) -> list[PlannedSection]:
    """The Editor's plan for each of the user's sections, found by its heading or else its place."""
    by_heading = {letters(each.heading): n for n, each in enumerate(plan.sections, 1)}
    named = [by_heading.get(letters(each.heading), 0) for each in own.sections]
    is_as_long = was_shown and len(plan.sections) == len(own.sections)
    theirs = [
        found or (place if is_as_long and place not in named else 0)
        for place, found in enumerate(named, 1)
    ]
    places = {number: place for place, number in enumerate(theirs, 1) if number}
    aligned = []
    for section, number in zip(own.sections, theirs, strict=True):
        planned = plan.sections[number - 1] if number else PlannedSection(heading="")
        below = "; ".join(section.subheadings)
        changes = {
            "heading": section.heading,
            "goal": section.goal or planned.goal,
            "builds_on": [places[n] for n in planned.builds_on if n in places],
            "criteria": [f"It has these subheadings, word for word: {below}"] * bool(below)
            + planned.criteria,
        }
        aligned.append(planned.model_copy(update=changes))
    return aligned
