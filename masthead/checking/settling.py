"""The last edits, made by code: what failed goes, and so does what was already said."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from masthead.drafts.mending import is_lead_in, points_back, remove
from masthead.models.claims import Removal
from masthead.models.draft import Draft, Statement
from masthead.wording import fold, plain


def settle(draft: Draft) -> Draft:
    """Removes and records what failed, and what rests on an assumption that failed."""
    while removals := _removals(draft):
        before, draft = draft, remove(draft, removals)
        left = {statement.id for statement in draft.statements}
        lost = {s.text for s in before.statements if s.assumption and s.id not in left}
        unfounded = {"fault": "Its assumption was removed.", "cause": "lost_referent"}
        marked = (s.but(**unfounded) if lost & set(s.rests_on) else s for s in draft.statements)
        draft = draft.but(statements=tuple(marked))
    return remove(draft, {})


def _removals(draft: Draft) -> dict[int, Removal]:
    unvouched = {s.id: s.removed_for("not_checked") for s in draft.statements if _is_unvouched(s)}
    return unvouched | {s.id: s.removal for s in draft.statements if s.removal}


def _is_unvouched(statement: Statement) -> bool:
    """Whether only the Fact Checker could have let it through, and has not."""
    is_bare = statement.is_claim and not (statement.passages or statement.analysis)
    is_open = statement.unplaced or (is_bare and not is_lead_in(statement))
    return bool(is_open) and not statement.fact_checked


def drop_repeats(drafts: Sequence[Draft]) -> list[Draft]:
    """Removes a sentence that has the very words of an earlier one, and cites the same passage.

    Whether other words say the same is for the Copy Editor to judge.
    """
    told: set[tuple[str, str]] = set()
    shorter = []
    for draft in drafts:
        repeats, earlier = {}, set(told)
        for statement, following in zip_longest(draft.statements, draft.statements[1:]):
            # Cutting it would take with it a next sentence that says something new.
            is_needed = following and points_back(following.text)
            if earlier & (tellings := _tellings(statement)) and not is_needed:
                repeats[statement.id] = statement.removed_for("repeat")
            earlier |= tellings
        shorter.append(remove(draft, repeats) if repeats else draft)
        told.update(*map(_tellings, shorter[-1].statements))
    return shorter


def _tellings(statement: Statement) -> set[tuple[str, str]]:
    """A row, a sub-item or an "It rose" takes its meaning from its place, so it repeats nothing."""
    is_prose = statement.kind in ("sentence", "item") and not statement.prefix.startswith(" ")
    if not is_prose or statement.removal or points_back(statement.text):
        return set()
    words = re.sub(r"\s+|[.。]$", "", fold(plain(statement.text)))
    return {(words, passage) for passage in statement.passages}
