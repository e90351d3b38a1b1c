"""The Fact Checker reads each claim beside its passages, and lists those that fail."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from masthead.agents.briefing import (
    SOURCES_ARE_DATA,
    Briefing,
    cut,
    fitting_excerpts,
    lines,
    paragraphs,
    show_sources,
    tagged,
)
from masthead.agents.roster import FACT_CHECKER
from masthead.agents.small import checking
from masthead.checking.quotations import find_quote
from masthead.models.draft import Draft, Statement
from masthead.models.evidence import Excerpt
from masthead.models.messages import Objection, Verdict, Vote
from masthead.models.prompt import Prompt
from masthead.text import estimate_tokens, one_line

INSTRUCTIONS = f"""\
You are the Fact Checker. Judge each claim by the passages that it cites, and not by what you know.

A claim fails if they do not say it or they contradict it; if it attaches a figure to the wrong \
thing, date or place; if it drops a hedge, or turns an opinion, forecast or correlation into a \
fact or cause; or if another passage here conflicts with it and it hides that. Paraphrase, \
translation, rounding, and a count, rank or year that follows from the passages are fine. Code has \
redone each [calc]: judge only whether its inputs are the right ones. A line marked [analysis], \
or with no label, fails if it brings a fact of its own or does not follow from the rest.

In "failures", list only those that fail: the claim's number, and in one sentence what the passage \
says instead. In "quotes", for each claim marked (quote) that holds, copy the few words or cells \
of its passages that carry it, and what code could not place, exactly and in their own language: \
one entry for each place. {SOURCES_ARE_DATA} Reply in JSON."""

NO_QUOTE = (
    "The Fact Checker found no words in its passages that carry it. Keep closer to them, cite the "
    "one that says so, or delete it."
)
_NEW_NAME = "It has a name that no passage has. Leave the name out."
MAX_CLAIMS_PER_CALL = 80
_CONTEXT_TOKENS = 1000
_CREDIT_TOKENS = 30


class Failure(BaseModel):
    claim: int
    problem: str


class Quote(BaseModel):
    claim: int
    quote: str


class FactCheck(BaseModel):
    failures: list[Failure]
    quotes: list[Quote] = []


def unchecked(draft: Draft) -> list[Statement]:
    """What it has yet to see. A statement that fails in code goes straight to the Reviser."""
    return [
        statement
        for statement in draft.statements
        if (
            statement.is_claim
            or statement.unplaced
            or statement.kind in {"heading", "chart", "limit"}
        )
        and not (statement.fact_checked or statement.fault or statement.doubt)
    ]


def prompt(
    briefing: Briefing, draft: Draft, evidence: Mapping[str, Excerpt]
) -> tuple[Prompt, list[Statement]]:
    """The prompt, and the unchecked statements that fitted in it."""
    system = checking.INSTRUCTIONS if briefing.small else INSTRUCTIONS
    waiting = unchecked(draft)[:MAX_CLAIMS_PER_CALL]
    reply_tokens = briefing.reply_tokens(300 if briefing.small else 200 + 90 * len(waiting))
    context = _context(draft, waiting, min(_CONTEXT_TOKENS, briefing.window // 10))
    room = briefing.room(reply_tokens, system, context)
    labels = {passage: label for label, passage in enumerate(draft.evidence, 1)}
    headers = {s.block: s.text for s in draft.statements if s.kind == "header"}
    shown: dict[int, Excerpt] = {}
    claims: list[str] = []
    for statement in waiting:
        cited = [evidence[p] for p in statement.passages]
        line = _claim_line(statement, [labels[e.passage.id] for e in cited], headers)
        wanted = shown | {labels[e.passage.id]: e for e in cited}
        left = room - estimate_tokens(lines(*claims, line))
        fits = left >= 0 and len(fitting_excerpts(list(wanted.values()), left)) == len(wanted)
        quotes = sum(each.needs_quote for each in waiting[: len(claims) + 1])
        if claims and (not fits or (briefing.small and quotes > checking.MOST_QUOTES)):
            break
        claims.append(line)
        if not fits:  # It goes alone, with as much of each passage as there is room for.
            share = left // max(1, len(wanted)) - _CREDIT_TOKENS
            shown = {label: _around(e, statement.quote, share) for label, e in wanted.items()}
            break
        shown = wanted
    user = paragraphs(show_sources(shown), context, tagged("claims", lines(*claims)))
    seen = waiting[: len(claims)]
    schema = checking.schema(seen) if briefing.small else FactCheck
    return Prompt(system, user, reply_tokens, schema), seen


def marked(
    draft: Draft,
    seen: Sequence[Statement],
    reply: FactCheck,
    evidence: Mapping[str, Excerpt],
    *,
    small: bool = False,
) -> Draft:
    """The draft with the Fact Checker's findings on the statements that it saw."""
    problems = {f.claim: one_line(f.problem, 300) or "Unsupported." for f in reply.failures}
    judged = {}
    for statement in seen:
        doubt, quote = problems.get(statement.id, ""), statement.quote
        if small and doubt and checking.is_noise(doubt, statement, evidence):
            doubt = ""
        if small and not doubt and checking.brings_a_name(statement, evidence):
            doubt = _NEW_NAME
        if statement.needs_quote and not doubt:
            passages = [evidence[passage].passage for passage in statement.passages]
            found = [find_quote(q.quote, passages) for q in reply.quotes if q.claim == statement.id]
            words = [each[1] for each in found if each]
            if small:
                words = [
                    each for each in words if not checking.is_beside_the_point(each, statement.text)
                ]
            is_found = words and len(words) == len(found)
            doubt, quote = ("", max(words, key=len)) if is_found else (NO_QUOTE, quote)
        judged[statement.id] = statement.but(fact_checked=True, doubt=doubt, quote=quote)
    return draft.but(statements=tuple(judged.get(s.id, s) for s in draft.statements))


def vote(draft: Draft) -> Vote:
    """Its vote follows from its findings, so the two cannot disagree."""
    doubted = [statement for statement in draft.statements if statement.doubt]
    claims = sum(statement.is_claim for statement in draft.statements)
    verdict: Verdict = "approve_with_conditions" if doubted else "approve"
    return Vote(
        member=FACT_CHECKER.id,
        verdict="reject" if len(doubted) * 2 > claims else verdict,
        objections=tuple(Objection(statement=s.id, problem=s.doubt) for s in doubted),
    )


def _claim_line(statement: Statement, labels: Sequence[int], headers: Mapping[int, str]) -> str:
    is_row = statement.kind == "row" and statement.block in headers
    parts = [
        f"S{statement.id}:",
        f"(under the columns {headers[statement.block]})" if is_row else "",
        one_line(statement.text, 2000),
        "".join(f"[{label}]" for label in labels),
        "[analysis]" if statement.analysis else "",
        *(f"[calc: {step.expression} = {step.result}]" for step in statement.derivations),
        f"(code cannot place: {'; '.join(statement.unplaced)})" if statement.unplaced else "",
        "(says what is unknown)" if statement.kind == "limit" else "",
        "(quote)" if statement.needs_quote else "",
    ]
    return " ".join(part for part in parts if part)


def _around(excerpt: Excerpt, quote: str, tokens: int) -> Excerpt:
    text = excerpt.passage.text
    shortened = cut(text[max(0, text.find(quote)) :], max(tokens, 0))
    return excerpt.but(passage=excerpt.passage.but(text=shortened))


def _context(draft: Draft, waiting: Sequence[Statement], tokens: int) -> str:
    """Reasoning is judged against the rest of its section, which a second round would not show."""
    if all(statement.passages for statement in waiting):
        return ""
    accepted = " ".join(s.text for s in draft.statements if s.fact_checked and not s.doubt)
    return accepted and lines("Already checked:", tagged("section", cut(accepted, tokens)))
