"""A small Editor splits the question, and code makes an outline of that."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import mode

from pydantic import BaseModel

from masthead.agents import editor
from masthead.agents.briefing import Briefing, at_most, bullets, cut, paragraphs
from masthead.agents.small.translating import other_language
from masthead.models.evidence import Excerpt
from masthead.models.outline import Outline
from masthead.models.prompt import Prompt

INSTRUCTIONS = """\
You are the Editor. Split the brief into the separate questions that it asks, in its own words, \
one for each section of a report. Add no subject of your own. Give each a heading of one or two \
words, and the report a short title. Reply in JSON."""


class Section(BaseModel):
    question: str = at_most(characters=160)
    heading: str = at_most(characters=80)


class Plan(BaseModel):
    title: str = at_most(characters=120)
    sections: list[Section] = at_most(6)

    def as_the_editors(self, most: int) -> editor.Plan:
        """Questions beyond `most` sections share the last one, so that none is dropped."""
        groups = [*([each] for each in self.sections[: most - 1]), self.sections[most - 1 :]]
        sections = []
        for group in filter(None, groups):
            heading, questions = " / ".join(s.heading for s in group), [s.question for s in group]
            # A question often leaves out the subject, which the title names.
            queries = [" ".join(questions), f"{self.title} {heading}"]
            sections.append(
                editor.PlannedSection(heading=heading, questions=questions, queries=queries)
            )
        return editor.Plan(title=self.title, sections=sections)


def prompt(
    briefing: Briefing,
    sections: int,
    openings: Sequence[Excerpt],
    previous: Outline | None,
    feedback: Sequence[str],
) -> Prompt:
    reply_tokens = briefing.reply_tokens(630)
    request = paragraphs(
        bullets("Guidelines", briefing.guidelines),
        bullets("Your last outline", [p.heading for p in previous.sections] if previous else []),
        bullets("The user asks for these changes. Make them, and keep the rest", feedback),
        f"{_languages(briefing, openings)}\nPlan at most {sections} sections. "
        "Keep each question as short as it is in the brief, and write the JSON on one line.",
    )
    question = cut(briefing.question, briefing.room(reply_tokens, INSTRUCTIONS, request) // 2)
    return Prompt(INSTRUCTIONS, paragraphs(f"Brief: {question}", request), reply_tokens, Plan)


def _languages(briefing: Briefing, openings: Sequence[Excerpt]) -> str:
    """The questions are searched for as they stand, so they must be in the documents' language."""
    others = [other_language(each, briefing.language) for each in openings]
    if not (others and all(others)):
        return f"Write the plan in {briefing.language_name}."
    theirs = replace(briefing, language=mode(others)).language_name
    return (
        f"Write the title and headings in {briefing.language_name}. The documents are in "
        f"{theirs}, so translate each question into {theirs}."
    )
