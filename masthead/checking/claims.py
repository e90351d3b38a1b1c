"""The checks that code makes on every statement of a draft."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from masthead.checking.attribution import Evidence, Grounds, particulars_of, texts_of
from masthead.checking.grounding import Particulars
from masthead.checking.support import unknown_names
from masthead.checking.verdicts import Trial, Wrong
from masthead.drafts.mending import is_lead_in
from masthead.drafts.prose import has_layout
from masthead.models.draft import Draft, Result, Statement
from masthead.text import count_words

_UNCITED = "It cites no passage. Cite the one that says so, mark it [analysis], or delete it."
_TEX_NOISE = re.compile(r"[\^_]\{?\d\}?|\\[,;! ]|[{}]")
_LONGEST_CAPTION = 12


def check_draft(draft: Draft, evidence: Evidence) -> Draft:
    """Fills in each statement's passages, quote, derivations and verdict."""
    grounds = Grounds(draft, evidence)
    fresh = {"derivations": (), "fault": "", "needs_quote": False}
    statements = [
        s.but(passages=tuple(name for name in s.passages if name in grounds.shown), **fresh)
        for s in draft.statements
    ]
    claims = list(map(_particulars, statements, _above(statements)))
    # Calculations come first, since a section may open with a result that it works out later.
    for statement, claim in zip(statements, claims, strict=True):
        trial = Trial(statement, claim, grounds)
        with suppress(Wrong):
            trial.calculate()
        known = {result.derivations[0] for result in grounds.results}
        grounds.results += [each for each in trial.results if each.derivations[0] not in known]
    checked = [_checked(s, claim, grounds) for s, claim in zip(statements, claims, strict=True)]
    return draft.but(statements=tuple(checked), results=tuple(grounds.results))


def results_of(drafts: Iterable[Draft]) -> tuple[Result, ...]:
    """The calculated figures of some drafts, which a later one may use."""
    return tuple(dict.fromkeys(result for draft in drafts for result in draft.results))


def _checked(statement: Statement, claim: Particulars, grounds: Grounds) -> Statement:
    try:
        if statement.kind in ("sentence", "item", "heading") and has_layout(statement.text):
            raise Wrong("A table or heading of its source is run into it. Write it as a sentence.")
        if statement.kind == "sentence" and statement.text.endswith("..."):
            raise Wrong("It breaks off. Finish it, or delete it.")
        trial, draft = Trial(statement, claim, grounds), grounds.draft
        is_claim = statement.is_claim and not is_lead_in(statement)
        statement = trial.of_a_claim() if is_claim else trial.of_a_frame()
        if draft.strict and statement.unplaced:
            raise Wrong(f"No passage has the figure {statement.unplaced[0]}. Leave it out.")
        # A topic sentence or a row of "No evidence" needs no passage, if it brings nothing new.
        if is_claim and not statement.passages and not statement.analysis:
            known = [*texts_of(grounds.shown.values()), draft.brief, *draft.headings]
            is_free = not (draft.strict or statement.miscited) and _may_go_uncited(statement, draft)
            if not is_free or statement.unplaced or unknown_names(claim.text, known):
                raise Wrong(_UNCITED)
    except Wrong as error:
        return statement.but(fault=str(error), quote="")
    return statement


def _may_go_uncited(statement: Statement, draft: Draft) -> bool:
    ids = [each.id for each in draft.statements]
    return statement.kind != "sentence" or any(
        each.block == statement.block or each.kind in ("item", "header", "row")
        for each in draft.statements[ids.index(statement.id) + 1 :][:1]
    )


def _above(statements: list[Statement]) -> list[str]:
    """For each row, its table's header, and the caption above that which may give a unit."""
    headers = {}
    for before, statement in pairwise([*statements[:1], *statements]):
        is_short = before.kind == "sentence" and count_words(before.text) <= _LONGEST_CAPTION
        is_caption = before.kind == "heading" or (is_short and not before.passages)
        if statement.kind == "header":
            headers[statement.block] = f"{before.text * is_caption}\n{statement.text}"
    return [headers.get(s.block, "\n") if s.kind == "row" else "" for s in statements]


def _particulars(statement: Statement, above: str) -> Particulars:
    if statement.kind == "math":
        formula = statement.text.replace("{,}", ",").replace("\\%", "%")
        found = Particulars.of(_TEX_NOISE.sub(" ", formula))
        constants = [f for f in found.figures if f.is_small_count or f.text in ("100", "100%")]
        return replace(found, figures=[f for f in found.figures if f not in constants])
    found = particulars_of(statement.text, above)
    is_cited = statement.calculations or (statement.passages and not statement.analysis)
    return found if is_cited else found.without_small_counts()
