"""The Reviser, when a report's sources change: it points at the sentences that are touched."""

from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import BaseModel

from masthead.agents.briefing import (
    SOURCES_ARE_DATA,
    Assignment,
    Briefing,
    bullets,
    cut,
    fitting_excerpts,
    lines,
    paragraphs,
    show_sources,
    tagged,
)
from masthead.agents.rules import CITING
from masthead.checking.reworking import Reopened, Update
from masthead.drafts.markup import show_draft
from masthead.models.draft import Draft
from masthead.models.evidence import Excerpt
from masthead.models.prompt import Prompt

INSTRUCTIONS = f"""\
You are the Reviser, bringing a finished section up to date. Its sources have changed. Its reader \
has approved its wording, so patch only the lines that the change touches. No patch at all is a \
good answer if it touches none.

- If a new passage overturns, corrects or outdates a line, "replace" it, and give that passage's \
label in "because". Say what holds now, and since when. Keep the old figure beside the new only \
where the change itself is a finding, or where sources conflict and neither supersedes the other.
- If a new passage brings a fact that this section's job needs, and that no other section covers, \
"add_after" the line that it belongs with. After a table's row, add a row. If it answers an \
[unknown] line, add the fact where it belongs, and replace that line with no text.
- If a line has lost a source, "replace" it with what the passages shown still carry, or with no \
text. Leave it alone if the labels that it still has carry all of it.
- Then "replace" each sum, comparison, [analysis], recommendation or heading that no longer \
follows. Do not speak of earlier versions of the report, or of sources that were taken away.

{CITING}

{SOURCES_ARE_DATA} Reply in JSON."""

_REPLY_TOKENS, _REPLY_TOKENS_PER_LINE = 600, 70


class Change(BaseModel):
    sentence: int
    action: Literal["replace", "add_after"] = "replace"
    because: list[int] = []
    text: str


class Changes(BaseModel):
    patches: list[Change]


def prompt(
    briefing: Briefing,
    assignment: Assignment,
    opened: Reopened,
    evidence: Mapping[str, Excerpt],
    offered: Sequence[str],
) -> Prompt:
    """`offered` are the passages to show, those that matter most first."""
    draft = opened.draft
    reply_tokens = briefing.reply_tokens(
        _REPLY_TOKENS + _REPLY_TOKENS_PER_LINE * len(draft.statements)
    )
    section = tagged("section", show_draft(draft))
    premises = lines(*draft.findings) if opened.has_new_premises else ""
    request = paragraphs(
        premises and "The sections that this one builds on have changed. They now say:",
        tagged("findings", cut(premises, briefing.window // 8)),
        f"The report's question: {briefing.short_question()}",
        assignment.describe(),
        bullets("Requirements", [*briefing.guidelines, *assignment.criteria]),
        f"Language: {briefing.language_name}\nToday is {briefing.today}.",
    )
    room = briefing.room(reply_tokens, INSTRUCTIONS, section, request, _labels(draft, offered))
    shown = fitting_excerpts([evidence[passage] for passage in dict.fromkeys(offered)], room)
    new = _labels(draft, [e.passage.id for e in shown if e.passage.id in opened.new])
    weakened = ", ".join(f"S{s.id}" for s in draft.statements if s.id in opened.weakened)
    user = paragraphs(
        show_sources({draft.evidence.index(e.passage.id) + 1: e for e in shown}),
        section,
        request,
        lines(new and f"New passages: {new}", weakened and f"Lost a source: {weakened}"),
    )
    return Prompt(INSTRUCTIONS, user, reply_tokens, Changes)


def updates_of(reply: Changes, draft: Draft) -> list[Update]:
    passages = dict(enumerate(draft.evidence, 1))
    return [
        Update(
            id=patch.sentence,
            action=patch.action,
            because=tuple(passages[label] for label in patch.because if label in passages),
            text=patch.text.strip(),
        )
        for patch in reply.patches
    ]


def _labels(draft: Draft, passages: Sequence[str]) -> str:
    return "".join(f"[{n}]" for n in sorted({draft.evidence.index(p) + 1 for p in passages}))
