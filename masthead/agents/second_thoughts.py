"""The Editor checks whether its outline still fits, once the first pages have been read."""

from collections.abc import Sequence

from pydantic import BaseModel

from masthead.agents.briefing import (
    SOURCES_ARE_DATA,
    Briefing,
    bullets,
    fitting_excerpts,
    labelled,
    paragraphs,
    show_sources,
)
from masthead.models.evidence import Excerpt
from masthead.models.outline import Outline
from masthead.models.prompt import Prompt

INSTRUCTIONS = f"""\
You are the Editor, holding your outline against the first reading. If that shows that the brief \
or the outline assumes something false, or misses something so large that the answer would \
mislead, say what in one or two sentences as `flaw`. Otherwise leave it empty, as it usually is: \
researchers will read much more and find the details. {SOURCES_ARE_DATA} Reply in JSON."""


class Thoughts(BaseModel):
    flaw: str = ""


def prompt(briefing: Briefing, outline: Outline, excerpts: Sequence[Excerpt]) -> Prompt:
    reply_tokens = briefing.reply_tokens(400)
    request = paragraphs(
        f"Brief: {briefing.short_question()}",
        outline.reading and f"You took it so: {outline.reading}",
        bullets("Outline", [" ".join([f"{s.heading}:", *s.questions]) for s in outline.sections]),
        f"Today is {briefing.today}.",
    )
    shown = fitting_excerpts(excerpts, briefing.room(reply_tokens, INSTRUCTIONS, request))
    user = paragraphs(show_sources(labelled(shown)), request)
    return Prompt(INSTRUCTIONS, user, reply_tokens, Thoughts)
