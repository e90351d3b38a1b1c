"""The Reviser corrects the sentences that drew objections, and leaves the others alone."""

import re
from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from masthead.agents.briefing import (
    SOURCES_ARE_DATA,
    Assignment,
    Briefing,
    bullets,
    cut,
    fitting,
    fitting_excerpts,
    lines,
    paragraphs,
    show_sources,
    tagged,
)
from masthead.agents.reviewer import show_objections
from masthead.agents.rules import CITING
from masthead.drafts.limits import open_limits
from masthead.drafts.markup import show_draft
from masthead.keywords import keyword_set
from masthead.models.draft import Draft, Patch, Statement
from masthead.models.evidence import Excerpt
from masthead.models.messages import Objection
from masthead.models.prompt import Prompt
from masthead.text import estimate_tokens

INSTRUCTIONS = f"""\
You are the Reviser. Meet each objection with the smallest change that does it. A patch gives a \
sentence's number and the text that takes its place: one sentence or several, or none to delete \
it. Number 0 adds text at the end. Delete what the passages cannot support, and mend a neighbour \
that would then read badly. If they cannot meet a demand, add a line that names what is missing: \
"[unknown] Acme's prices after the merger. Search: Acme price list increase".

{CITING}

{SOURCES_ARE_DATA} Reply in JSON."""

NEW_FINDS = """\
The [unknown] lines ({lines}) have been looked up, and these passages may answer them: {labels}. \
Where they answer one, tell it where it belongs, mend any sentence or cell that it fills or \
corrects, and delete the line, or narrow it to what is still missing. Leave alone a line that they \
do not answer."""

_TOKENS_FOR_A_WISH, _TOKENS_FOR_ANOTHER = 600, 250


class Replacement(BaseModel):
    sentence: int
    text: str


class Revision(BaseModel):
    patches: list[Replacement]


def objections_to(draft: Draft, raised: Sequence[Objection]) -> list[Objection]:
    """Failed checks come first, since a sentence that is not mended is removed."""
    failed = [
        Objection(statement=statement.id, problem=statement.fault or statement.doubt)
        for statement in draft.statements
        if statement.fault or statement.doubt
    ]
    return list(dict.fromkeys([*failed, *raised]))


def prompt(
    briefing: Briefing,
    assignment: Assignment,
    draft: Draft,
    objections: Sequence[Objection],
    evidence: Mapping[str, Excerpt],
    *,
    independent: Sequence[str] = (),
    found: Sequence[str] = (),
) -> Prompt:
    faulted = {objection.statement for objection in objections if objection.statement}
    unknown = [f"S{limit.id}" for limit in open_limits(draft)] if found else []
    labels = "".join(f"[{draft.evidence.index(passage) + 1}]" for passage in found)
    general = any(objection.statement is None for objection in objections)
    wanted = 400 + 200 * len(objections) + 400 * len(unknown)
    reply_tokens = briefing.reply_tokens(wanted + (assignment.words * 3 if general else 0))
    request = paragraphs(
        lines(f"Section: {assignment.plan.heading}", f"Language: {briefing.language_name}"),
        bullets("Requirements", [*briefing.guidelines, *assignment.criteria]),
        cut(bullets("Objections", show_objections(objections)), briefing.window // 6),
        NEW_FINDS.format(lines=", ".join(unknown), labels=labels) if unknown else "",
        f"Today is {briefing.today}.",
    )
    room = briefing.room(reply_tokens, INSTRUCTIONS, request)
    # A new fact may belong anywhere in the section.
    only = None if general or unknown else _with_neighbours(draft, faulted)
    text = cut(show_draft(draft, only), room * 2 // 3)
    room -= estimate_tokens(text)

    named = [passage for objection in objections for passage in objection.passages]
    # A small window loses the end of the list, and no sentence can be mended without its own.
    cited = [passage for s in draft.statements if s.id in faulted for passage in _used_by(s)]
    passages = [*cited, *independent, *found, *named, *_likeliest(draft, objections, evidence)]
    excerpts = [
        evidence[passage] for passage in dict.fromkeys(passages) if passage in draft.evidence
    ]
    shown = fitting_excerpts(excerpts, room)
    sources = show_sources({draft.evidence.index(e.passage.id) + 1: e for e in shown})
    in_part = "" if only is None else "Only these lines of the section are shown."
    user = paragraphs(sources, tagged("section", text), in_part, request)
    return Prompt(INSTRUCTIONS, user, reply_tokens, Revision)


def patches_of(reply: Revision) -> list[Patch]:
    return [Patch(id=patch.sentence, text=patch.text) for patch in reply.patches]


def _with_neighbours(draft: Draft, ids: set[int]) -> set[int]:
    """These statements, their neighbours, their tables' headers and the assumptions."""
    order = [statement.id for statement in draft.statements]
    places = [place for place, statement_id in enumerate(order) if statement_id in ids]
    blocks = {statement.block for statement in draft.statements if statement.id in ids}
    headers = {s.id for s in draft.statements if s.kind == "header" and s.block in blocks}
    assumptions = {s.id for s in draft.statements if s.assumption}
    return (
        headers
        | assumptions
        | {near for place in places for near in order[max(0, place - 1) : place + 2]}
    )


def _used_by(statement: Statement) -> list[str]:
    """The passages that it cites or was offered, and those that its sums take inputs from."""
    return [*statement.offered, *re.findall(r"@\{(.*?)\}", " ".join(statement.calculations))]


def _likeliest(
    draft: Draft, objections: Sequence[Objection], evidence: Mapping[str, Excerpt]
) -> list[str]:
    """The passages that may support an uncited sentence, or meet an objection to the section."""
    faulted = {objection.statement for objection in objections}
    at_fault = [statement for statement in draft.statements if statement.id in faulted]
    uncited = [s.text for s in at_fault if not s.passages and s.kind != "limit"]
    wanted = [
        *uncited,
        *(each.problem for each in objections if not (each.statement or each.passages)),
    ]
    words = keyword_set(" ".join(wanted))
    texts = {passage: evidence[passage].passage.text for passage in draft.evidence}
    ranked = sorted(texts, key=lambda passage: -len(words & keyword_set(texts[passage])))
    room = _TOKENS_FOR_A_WISH + _TOKENS_FOR_ANOTHER * (len(wanted) - 1) if wanted else 0
    return ranked[: fitting(map(texts.__getitem__, ranked), room)]
