"""The checks that code makes on every statement of a draft."""

import re
from collections.abc import Iterable
from contextlib import suppress

from masthead.checking.basis import Basis, Evidence, texts_of
from masthead.checking.sums import Sums, Wrong
from masthead.checking.support import unknown_names
from masthead.checking.verdicts import Trial
from masthead.drafts.mending import is_lead_in
from masthead.models.draft import Draft, Result, Statement
from masthead.wording import plain

# Writers see each passage on one line, and may copy its table or heading just so.
_LAYOUT = re.compile(r"^#{1,6} (?!\d)| #{2,6} |```|\| ?:?-{3}| \| \| ")
_CODE_SPAN = re.compile(r"(?<!`)`[^`]+`(?!`)")
_RUN_TOGETHER = "A table or heading of its source is run into it. Write it as a sentence."
_UNCITED = "It cites no passage. Cite the one that says so, mark it [analysis], or delete it."


def check_draft(draft: Draft, evidence: Evidence) -> Draft:
    """Redoes each statement's sums and looks for its figures. It changes no citation."""
    # In a table of scores, the header may set the weights, and an uncited row may sum them.
    scored = {s.block for s in draft.statements if s.kind == "row" and s.assumption}
    statements = [
        s.but(assumption=True) if s.block in scored and not s.passages else s
        for s in draft.statements
    ]
    basis = Basis(draft.but(statements=tuple(statements)), evidence)
    # Sums come first, since a section may open with a result that it works out later.
    for statement in (s for s in statements if s.calculations):
        with suppress(Wrong):
            results = Sums(statement, basis).results
            basis.results += [each for each in results if each not in basis.results]
    checked = tuple(_checked(statement, basis) for statement in statements)
    return draft.but(statements=checked, results=tuple(basis.results))


def results_of(drafts: Iterable[Draft]) -> tuple[Result, ...]:
    """The calculated figures of some drafts, which a later one may use."""
    return tuple(dict.fromkeys(result for draft in drafts for result in draft.results))


def assumptions_of(drafts: Iterable[Draft]) -> tuple[str, ...]:
    """The assumptions of some drafts that have not failed, which a later one may use."""
    sound = [s for draft in drafts for s in draft.statements if not s.removal]
    used = [text for statement in sound for text in statement.rests_on]
    return tuple(dict.fromkeys([*(s.text for s in sound if s.assumption), *used]))


def _checked(statement: Statement, basis: Basis) -> Statement:
    # The Fact Checker's verdict stands, unless an assumption has since been changed or cut.
    if statement.fact_checked and not statement.rests_on:
        return statement
    try:
        checked = _tried(statement.but(fault=""), basis)
    except Wrong as wrong:
        see = (wrong.see,) if wrong.see else ()
        return statement.but(
            fault=str(wrong), cause=wrong.cause, detail=wrong.detail, suggested=see
        )
    return statement.but(rests_on=checked.rests_on) if statement.fact_checked else checked


def _tried(statement: Statement, basis: Basis) -> Statement:
    prose = _CODE_SPAN.sub("code", statement.text)
    if statement.kind in ("sentence", "item", "heading") and _LAYOUT.search(prose):
        raise Wrong("malformed", "", _RUN_TOGETHER)
    if statement.kind == "sentence" and statement.text.endswith("..."):
        raise Wrong("malformed", "", "It breaks off. Finish it, or delete it.")
    is_claim = statement.is_claim and not is_lead_in(statement)
    statement = Trial(statement, basis, is_claim=is_claim).verdict()
    is_own = statement.analysis or statement.assumed
    is_bare = is_claim and not (statement.passages or statement.suggested or is_own)
    if is_bare and not _may_go_uncited(statement, basis):
        raise Wrong("uncited", "", _UNCITED)
    return statement


def _may_go_uncited(statement: Statement, basis: Basis) -> bool:
    """A topic sentence, or a row of "No evidence", may if it brings no new figure or name."""
    draft = basis.draft
    known = [*texts_of(basis.shown.values()), draft.brief, *draft.headings]
    if statement.miscited or statement.unplaced or unknown_names(plain(statement.text), known):
        return False
    ids = [each.id for each in draft.statements]
    return statement.kind != "sentence" or any(
        each.block == statement.block or each.kind in ("item", "header", "row")
        for each in draft.statements[ids.index(statement.id) + 1 :][:1]
    )
