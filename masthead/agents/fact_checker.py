"""The Fact Checker gives a verdict on each claim, and points at the lines that support it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from masthead.agents.briefing import (
    SOURCES_ARE_DATA,
    Briefing,
    cut,
    fitting,
    fitting_excerpts,
    lines,
    paragraphs,
    show_sources,
    tagged,
)
from masthead.agents.roster import FACT_CHECKER
from masthead.checking.basis import Basis, Evidence
from masthead.checking.pointing import confirmed, lines_of, unpointed
from masthead.checking.support import overlap
from masthead.drafts.markup import flags_of
from masthead.drafts.mending import points_back
from masthead.models.claims import Span
from masthead.models.draft import Draft, Statement
from masthead.models.evidence import Excerpt
from masthead.models.messages import Objection, Verdict, Vote
from masthead.models.prompt import Prompt
from masthead.text import estimate_tokens, one_line

INSTRUCTIONS = f"""\
You are the Fact Checker. Judge each claim by the passages that it cites, and not by what you know.

A claim fails if they do not say it or they contradict it; if it gives a figure to the wrong \
thing, row, year or place; if it drops a hedge, or turns an opinion, forecast, hypothesis or \
correlation into a fact or cause; or if another passage here conflicts with it and it hides that. \
Paraphrase, translation, rounding, and a count, rank or date that follows from the passages are \
fine. Code has redone each [calc]: judge whether its inputs and formula are the right ones. A line \
marked [analysis], or with no label, fails if it brings a fact of its own or does not follow from \
the rest. An [assumption] sets the writer's or the user's own figures, as a scenario, proposal, \
weight or score. Those need no source, but it fails if it passes one off as a fact about the world.

In "failures", give the number of each claim that fails, and in one sentence what the passage says \
instead. Then give every claim a verdict, as {{"n": 4, "v": "yes", "at": [12, 13]}}:
- v is "no" if it fails, and "yes" if it holds. Say "each" if it holds and two or more sources \
that you point at each state all of it alone, and "assumed" if it holds only given the assumptions.
- at lists the numbered lines <12> of its own passages that carry it: all that are needed, with \
each of its figures and inputs, and no others. Leave it empty if it uses no passage.
{SOURCES_ARE_DATA} Reply in JSON."""

MOST_ASKS = 2
_NOT_SHOWN = (
    "The Fact Checker found no line of its passages that carries it. Keep closer to them, cite the "
    "one that says so, or delete it."
)
_CONTEXT_TOKENS = 1500
_CREDIT_TOKENS = 40
_LINE_NUMBER = re.compile(r"<(\d+)>")


class Failure(BaseModel):
    claim: int
    problem: str


class ClaimVerdict(BaseModel):
    # The names are short because the length of the reply sets the time of the call.
    n: int
    v: Literal["yes", "each", "assumed", "no"]
    at: list[int] = []


class FactCheck(BaseModel):
    failures: list[Failure] = []
    verdicts: list[ClaimVerdict] = []


@dataclass(frozen=True)
class Shown:
    """What went into a prompt."""

    statements: Sequence[Statement]
    lines: Sequence[Span]  # Line <1> is the first.
    basis: Basis


def unchecked(draft: Draft) -> list[Statement]:
    """The statements that need a verdict. Those that failed in code go straight to the Reviser."""
    return [
        s
        for s in draft.statements
        if s.is_claim or s.unplaced or s.kind in ("heading", "chart", "limit")
        if not (draft.extractive or s.fact_checked or s.fault or s.doubt)
    ]


def waiting(draft: Draft) -> list[Statement]:
    """The unchecked statements that may still be asked about. Each is asked at most twice."""
    return [statement for statement in unchecked(draft) if statement.asked < MOST_ASKS]


def prompt(
    briefing: Briefing, draft: Draft, evidence: Evidence, call: int = 0, calls: int = 1
) -> tuple[Prompt, Shown]:
    """The prompt for one call's share of the waiting claims. Claims that do not fit wait on."""
    basis, left = Basis(draft, evidence), waiting(draft)
    batch = left[len(left) * call // calls : len(left) * (call + 1) // calls]
    reply_tokens = briefing.reply_tokens(200 + 90 * len(batch))
    closing = f"Today is {briefing.today}. Write each problem in {briefing.language_name}."
    context = _context(draft, batch, min(_CONTEXT_TOKENS, briefing.window // 20))
    room = briefing.room(reply_tokens, INSTRUCTIONS, context, closing)
    claims: list[str] = []
    spans: list[Span] = []
    for statement in batch:
        line = _claim_line(statement, basis)
        own = [span for p in statement.offered for span in lines_of(evidence[p].passage)]
        wanted = list(dict.fromkeys([*spans, *own]))
        shown = list(_numbered(wanted, basis).values())
        spare = room - estimate_tokens(lines(*claims, line))
        if spare < 0 or len(fitting_excerpts(shown, spare)) < len(shown):
            if not claims:  # Send this claim alone, with as many source lines as fit.
                spare -= _CREDIT_TOKENS * len(shown)
                claims, spans = [line], _closest(statement, own, basis, spare)
            break
        claims, spans = [*claims, line], wanted
    sources = show_sources(_numbered(spans, basis))
    user = paragraphs(sources, context, tagged("claims", lines(*claims)), closing)
    return Prompt(INSTRUCTIONS, user, reply_tokens, FactCheck), Shown(
        batch[: len(claims)], spans, basis
    )


def marked(shown: Shown, reply: FactCheck) -> Draft:
    """The draft with the verdicts. A claim that the reply leaves out stays unchecked."""
    problems = {each.claim: one_line(each.problem, 300) for each in reply.failures}
    problems = {each.n: "" for each in reply.verdicts if each.v == "no"} | problems
    verdicts = {each.n: each for each in reply.verdicts}
    judged = {}
    for statement in (each.but(asked=each.asked + 1) for each in shown.statements):
        if statement.id in problems:
            statement = _failed(statement, problems[statement.id])
        elif statement.id in verdicts:
            statement = _passed(statement, verdicts[statement.id], shown)
        judged[statement.id] = statement
    draft = shown.basis.draft
    return draft.but(statements=tuple(judged.get(s.id, s) for s in draft.statements))


def unanswered(draft: Draft) -> Draft:
    """After a failed call: the draft with one more attempt counted for each waiting claim."""
    ids = {statement.id for statement in waiting(draft)}
    asked = (s.but(asked=s.asked + 1) if s.id in ids else s for s in draft.statements)
    return draft.but(statements=tuple(asked))


def joined(drafts: Sequence[Draft]) -> Draft:
    """One draft with the verdicts of several calls, each of which marked its own copy."""
    copies = zip(*(draft.statements for draft in drafts), strict=True)
    return drafts[0].but(statements=tuple(max(each, key=lambda s: s.asked) for each in copies))


def vote(draft: Draft) -> Vote:
    """Its vote follows from its verdicts, so the two cannot disagree."""
    doubted = [statement for statement in draft.statements if statement.doubt]
    claims = sum(statement.is_claim for statement in draft.statements)
    verdict: Verdict = "approve_with_conditions" if doubted else "approve"
    return Vote(
        member=FACT_CHECKER.id,
        verdict="reject" if len(doubted) * 2 > claims else verdict,
        objections=tuple(Objection(statement=s.id, problem=s.doubt) for s in doubted),
    )


def _failed(statement: Statement, problem: str) -> Statement:
    doubt = problem or _NOT_SHOWN
    return statement.but(fact_checked=True, doubt=doubt, cause="not_supported", detail=problem)


def _passed(statement: Statement, verdict: ClaimVerdict, shown: Shown) -> Statement:
    """Accept a "yes" only if the lines it points at are in the claim's passages.

    Those lines must also hold the claim's figures. Otherwise the claim is asked about again, and
    fails the second time.
    """
    basis = shown.basis
    pointed = [shown.lines[number - 1] for number in verdict.at if 0 < number <= len(shown.lines)]
    pointed = [span for span in pointed if span.passage in statement.offered]
    is_own = statement.analysis or statement.assumed or statement.derivations
    must_point = (statement.passages or statement.suggested) and not is_own
    if (must_point and not pointed) or unpointed(statement, pointed, basis):
        return statement if statement.asked < MOST_ASKS else _failed(statement, "")
    is_assumed = statement.assumed or (verdict.v == "assumed" and bool(basis.assumptions))
    passed = confirmed(statement, pointed, basis, each_alone=verdict.v == "each")
    return passed.but(assumed=is_assumed)


def _claim_line(statement: Statement, basis: Basis) -> str:
    draft = basis.draft
    header = [s.text for s in draft.statements if s.kind == "header" and s.block == statement.block]
    figures = "; ".join(unpointed(statement, (), basis)) if statement.asked else ""
    unplaced = "; ".join(statement.unplaced)
    parts = [
        f"S{statement.id}:",
        f"(under the columns {header[0]})" if header and statement.kind == "row" else "",
        one_line(statement.text, 2000),
        "".join(f"[{draft.evidence.index(passage) + 1}]" for passage in statement.offered),
        flags_of(statement),
        *(f"[calc: {s.working or s.expression} = {s.result}]" for s in statement.derivations),
        "(uses an assumption)" if statement.rests_on and not statement.assumption else "",
        f"(code cannot confirm: {unplaced})" if unplaced and not statement.assumed else "",
        f"(point at the lines with: {figures})" if figures else "",
        {"limit": "(says what was not found)", "heading": "(a heading)"}.get(statement.kind, ""),
    ]
    return " ".join(part for part in parts if part)


def _text(span: Span, basis: Basis) -> str:
    return basis.shown[span.passage].passage.text[span.start : span.end]


def _numbered(spans: Sequence[Span], basis: Basis) -> dict[int, Excerpt]:
    """The passages by label, each rewritten as its numbered lines."""
    texts: dict[str, list[str]] = {}
    for number, span in enumerate(spans, 1):
        text = _LINE_NUMBER.sub(r"‹\1›", " ".join(_text(span, basis).split()))
        text = f"| {text} |" if " | " in text and not text.endswith("|") else text
        texts.setdefault(span.passage, []).append(f"<{number}> {text}")
    labelled = {}
    for name, numbered in texts.items():
        excerpt = basis.shown[name]
        # The scale of a table may stand in a passage that no claim cites.
        notes = [f.note for f in basis.figures(excerpt).figures if f.note]
        absent = dict.fromkeys(note for note in notes if note not in excerpt.passage.text)
        said = [f"(Elsewhere this source says: {'; '.join(absent)})"] if absent else []
        passage = excerpt.passage.but(text=lines(*numbered, *said))
        labelled[basis.draft.evidence.index(name) + 1] = excerpt.but(passage=passage)
    return labelled


def _closest(statement: Statement, spans: Sequence[Span], basis: Basis, room: int) -> list[Span]:
    ranked = sorted(spans, key=lambda span: -overlap(statement.text, _text(span, basis)).share)
    kept = ranked[: fitting((f"<10> {_text(span, basis)}" for span in ranked), room)]
    return [span for span in spans if span in kept]


def _context(draft: Draft, batch: Sequence[Statement], tokens: int) -> str:
    """The context that the claims need: assumptions, and the statements around them."""
    places = {statement.id: place for place, statement in enumerate(draft.statements)}
    asked = {places[statement.id] for statement in batch}
    rest = [s for s in draft.statements if places[s.id] not in asked and not s.removal]
    if all(s.passages and not (s.analysis or s.assumed) for s in batch):
        needing = {places[s.id] for s in batch if s.kind == "item" or points_back(s.text)}
        rest = [s for s in rest if places[s.id] + 1 in needing]
    rest.sort(key=lambda s: min(abs(places[s.id] - place) for place in asked))
    nearest = sorted(rest[: fitting((s.text for s in rest), tokens)], key=lambda s: places[s.id])
    assumptions = dict.fromkeys([*(text for s in batch for text in s.rests_on), *draft.assumptions])
    has_analysis = any(s.analysis or not s.passages for s in batch if s.is_claim)
    return paragraphs(
        _titled("What the user asked", [draft.brief] * has_analysis, tokens // 3),
        _titled("Checked findings of other sections", draft.findings * has_analysis, 3 * tokens),
        _titled("Assumptions that were set elsewhere, or by the user", assumptions, tokens),
        _titled(
            "Other lines of the text, which need no verdict", (s.text for s in nearest), tokens
        ),
    )


def _titled(title: str, texts: Iterable[str], tokens: int) -> str:
    text = cut(lines(*texts), tokens)
    return text and lines(f"{title}:", tagged("section", text))
