"""The Arbiter rules when one member of the panel approves what another rejects."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel

from masthead.agents.briefing import (
    SOURCES_ARE_DATA,
    Assignment,
    Briefing,
    at_most,
    bullets,
    cut,
    fitting_excerpts,
    lines,
    paragraphs,
    show_sources,
    tagged,
)
from masthead.agents.reviewer import show_objections
from masthead.agents.roster import name_of
from masthead.drafts.markup import show_draft
from masthead.models.draft import Draft
from masthead.models.evidence import Excerpt
from masthead.models.messages import Vote
from masthead.models.prompt import Prompt

INSTRUCTIONS = f"""\
You are the Arbiter. One member of the panel approves a section that another rejects. Give your \
reason in a sentence or two, then rule on the rejection.

- uphold: an objection is right, and would mislead or fail the reader. Members judge different \
things, so one's approval does not answer another's objection.
- overrule: the objections are mistaken, or matters of taste.
- investigate: they turn on a fact that independent sources could settle. Give a search query that \
does not presume the answer. It is public, so use no name or figure from the user's own sources.

{SOURCES_ARE_DATA} Reply in JSON."""


class Judgement(BaseModel):
    reason: str = at_most(characters=400)
    ruling: Literal["uphold", "overrule", "investigate"]
    query: Annotated[str, at_most(characters=150)] = ""


def prompt(
    briefing: Briefing,
    assignment: Assignment,
    draft: Draft,
    votes: Sequence[Vote],
    *,
    independent: Sequence[Excerpt] | None,
) -> Prompt:
    """`independent` holds the passages that the Arbiter's own search found, or None before one."""
    reply_tokens = briefing.reply_tokens(600)
    opinions = [
        lines(f"{name_of(vote.member)}: {vote.verdict}", *show_objections(vote.objections[:6]))
        for vote in votes
    ]
    request = paragraphs(
        lines(f"The report's question: {briefing.short_question()}", assignment.describe()),
        bullets("Requirements", [*briefing.guidelines, *assignment.criteria]),
        cut(paragraphs(*opinions), briefing.window // 6),
        "" if independent is None else "The search has been made. Now uphold or overrule.",
    )
    room = briefing.room(reply_tokens, INSTRUCTIONS, request)
    found = fitting_excerpts(independent or [], room // 2)
    # The new passages are numbered after the draft's own, so that no label has two meanings.
    sources = show_sources(dict(enumerate(found, len(draft.evidence) + 1)))
    text = cut(show_draft(draft), room // 2 if found else room)
    user = paragraphs(sources, tagged("section", text), request)
    return Prompt(INSTRUCTIONS, user, reply_tokens, Judgement)
