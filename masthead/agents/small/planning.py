"""A small Editor splits the question, and code makes a plan of that."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import mode

from pydantic import BaseModel

from masthead.agents import editor
from masthead.agents.briefing import Briefing, at_most, bullets, cut, lines, paragraphs
from masthead.agents.small.reading import other_language
from masthead.agents.small.versions import superseded
from masthead.models.brief import Brief
from masthead.models.evidence import Source
from masthead.models.outline import Outline
from masthead.models.prompt import Prompt
from masthead.publishing.labels import label

INSTRUCTIONS = """\
You are the Editor. Split the brief into the separate questions that it asks, in its own words, \
one for each section of a report. Add no subject of your own. Give each a heading of one or two \
words, and the report a short title. Reply in JSON."""

_TOKENS_PER_SECTION = 90


class Section(BaseModel):
    question: str = at_most(characters=160)
    heading: str = at_most(characters=80)


class Plan(BaseModel):
    title: str = at_most(characters=120)
    sections: list[Section] = at_most(6)


def prompt(
    briefing: Briefing,
    sections: int,
    documents: Sequence[Source],
    previous: Outline | None,
    feedback: Sequence[str],
) -> Prompt:
    reply_tokens = briefing.reply_tokens(_TOKENS_PER_SECTION * 7)
    request = paragraphs(
        bullets("Guidelines", briefing.guidelines),
        bullets(
            "Your last outline", [plan.heading for plan in previous.sections] if previous else []
        ),
        bullets("The user asks for these changes. Make them, and keep the rest", feedback),
        lines(_languages(briefing, documents), f"Plan at most {sections} sections."),
    )
    question = cut(briefing.question, briefing.room(reply_tokens, INSTRUCTIONS, request) // 2)
    return Prompt(INSTRUCTIONS, paragraphs(f"Brief: {question}", request), reply_tokens, Plan)


def _languages(briefing: Briefing, documents: Sequence[Source]) -> str:
    """The questions are searched for as they stand, so they must be in the documents' language."""
    others = [other_language(each, each.title, briefing.language) for each in documents]
    if not (others and all(others)):
        return f"Write the plan in {briefing.language_name}."
    theirs = replace(briefing, language=mode(others)).language_name
    return (
        f"Write the title and headings in {briefing.language_name}. The documents are in "
        f"{theirs}, so translate each question into {theirs}."
    )


def widened(plan: Plan, brief: Brief, documents: Sequence[Source]) -> editor.Plan:
    # Its question often leaves out the subject, which its title names.
    sections = [
        editor.PlannedSection(
            heading=each.heading,
            questions=[each.question],
            queries=[each.question, f"{plan.title} {each.heading}"],
        )
        for each in plan.sections
    ]
    latest = dict.fromkeys(f"“{d.title}”" for d in superseded(documents, brief.question).values())
    reading = label("latest", brief.language).format(", ".join(latest)) if latest else ""
    return editor.Plan(title=plan.title, reading=reading, sections=sections)
