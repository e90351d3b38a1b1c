"""The Researcher decides what to look up next."""

from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import BaseModel

from masthead.agents.briefing import (
    SOURCES_ARE_DATA,
    Assignment,
    Briefing,
    at_most,
    bullets,
    cut,
    fitting,
    lines,
    paragraphs,
    tagged,
)
from masthead.models.base import Frozen
from masthead.models.evidence import Excerpt
from masthead.models.prompt import Prompt
from masthead.text import one_line

MAX_ACTIONS = 3
INSTRUCTIONS = f"""\
You are the Researcher, deciding what to look up before you write a section. Compare its job with \
what you have. Go after what is missing, the primary source behind a second-hand figure, and a \
second source for a surprising one. Repeat nothing that you have tried. Choose at most \
{MAX_ACTIONS} actions, or none once the job can be done. {SOURCES_ARE_DATA} Reply in JSON."""

WEB_TOOLS = {
    "search": "input is a web search query",
    "read": "input is one of the addresses listed under Leads",
}
OWN_TOOLS = {
    "library": "input is a query of the user's documents, and of the pages read so far",
    "calculate": "input is arithmetic, such as (1200 - 950) / 950 * 100",
}
_DIGEST_TOKENS, _SMALL_DIGEST_TOKENS = 1500, 200


class Action(Frozen):
    tool: Literal["search", "read", "library", "calculate", "sql", "http", "mcp"]
    name: str = ""  # Of the user's database or endpoint.
    input: str


class NextSteps(BaseModel):
    actions: list[Action] = at_most(MAX_ACTIONS)


class SmallAction(BaseModel):
    tool: Literal["search", "library"]
    input: str = at_most(characters=120)


class SmallSteps(BaseModel):
    actions: list[SmallAction] = at_most(2)


def prompt(
    briefing: Briefing,
    assignment: Assignment,
    *,
    tools: Mapping[str, str],
    excerpts: Sequence[Excerpt],
    leads: Sequence[str],
    tried: Sequence[str],
) -> Prompt:
    reply_tokens = briefing.reply_tokens(200 if briefing.small else 900)
    share = briefing.window // (5 * max(1, len(tools)))
    request = paragraphs(
        bullets("Leads", leads[: 3 if briefing.small else 12]),
        lines("Tools:", *(f"- {name}: {cut(use, max(share, 60))}" for name, use in tools.items())),
        bullets("Tried so far", [one_line(line, 300) for line in tried[-12:]]),
        lines(f"The report's question: {briefing.short_question()}", assignment.describe()),
        bullets("Requirements", assignment.criteria),
    )
    have = [f"- {one_line(e.source.title, 60)}: {one_line(e.passage.text, 240)}" for e in excerpts]
    budget = _SMALL_DIGEST_TOKENS if briefing.small else _DIGEST_TOKENS
    shown = fitting(have, min(budget, briefing.room(reply_tokens, INSTRUCTIONS, request)))
    user = paragraphs(tagged("sources", lines(*have[:shown])), request)
    only_searches = briefing.small and tools.keys() <= {*WEB_TOOLS, *OWN_TOOLS}
    return Prompt(INSTRUCTIONS, user, reply_tokens, SmallSteps if only_searches else NextSteps)
