"""Before anything is searched, the Editor may ask the user what an ambiguous brief means."""

from pydantic import BaseModel

from masthead.agents.briefing import Briefing, bullets, lines, paragraphs
from masthead.models.brief import MAX_CLARIFICATIONS
from masthead.models.prompt import Prompt
from masthead.text import one_line

INSTRUCTIONS = f"""\
You are the Editor of a research report, and may question the person who asked for it, once, \
before any research. Ask only where the request can be read in ways that would give different \
reports: which of several things a name means, which place, period or market, or what decision \
the report must serve. Do not ask what research can find out, what the request already says, or \
about length and format.

Give at most {MAX_CLARIFICATIONS} questions, the most important first. Each is one sentence that \
names the likely choices. If the request is clear, give none. Reply in JSON."""


class Doubts(BaseModel):
    questions: list[str]


def prompt(briefing: Briefing) -> Prompt:
    request = paragraphs(
        lines(f"Today is {briefing.today}.", f"The request: {briefing.question}"),
        bullets("Requirements", briefing.guidelines),
        "Ask in the language of the request.",
    )
    return Prompt(INSTRUCTIONS, request, briefing.reply_tokens(300), Doubts)


def questions_of(doubts: Doubts) -> tuple[str, ...]:
    asked = dict.fromkeys(one_line(question, 400) for question in doubts.questions)
    return tuple(filter(None, asked))[:MAX_CLARIFICATIONS]
