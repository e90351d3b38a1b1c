"""The last edits, made by code: what failed goes, and so does what was told before."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from masthead.checking.findings import Fact, fact_of
from masthead.drafts.mending import is_lead_in, remove
from masthead.models.draft import Draft, Statement

REPEATED = "The report already says this."
_UNREAD = "Code could not tell whether it holds, and the Fact Checker did not read it."
# A fact is compared with the few earlier ones that share most of its rarest terms.
_RAREST_TERMS = 12
_LATEST_PER_TERM = 40
_CANDIDATES = 8


def settle(draft: Draft) -> Draft:
    """Removes and records what failed, and what only the Fact Checker could have let through."""
    reasons = {s.id: s.fault or s.doubt or _UNREAD * _is_unvouched(s) for s in draft.statements}
    return remove(draft, {number: reason for number, reason in reasons.items() if reason})


def _is_unvouched(statement: Statement) -> bool:
    is_bare = statement.is_claim and not (statement.passages or statement.analysis)
    is_open = statement.unplaced or (is_bare and not is_lead_in(statement))
    return bool(is_open) and not statement.fact_checked


def drop_repeats(drafts: Sequence[Draft]) -> list[Draft]:
    """Keeps only the first telling of each fact. Table rows may repeat the prose."""
    told = _Told()
    settled: list[Draft] = []
    for draft in drafts:
        repeats = {}
        for statement in draft.statements:
            is_prose = statement.kind in ("sentence", "item") and not is_lead_in(statement)
            if is_prose and not (statement.fault or statement.doubt):
                fact = fact_of(statement)
                if any(map(fact.repeats, told.like(fact))):
                    repeats[statement.id] = REPEATED
                else:
                    told.add(fact, (len(settled), statement.id))
        shorter = remove(draft, repeats) if repeats else draft
        # A sentence that went with the one before it was not told after all.
        left = {statement.id for statement in shorter.statements}
        told.forget({(len(settled), s.id) for s in draft.statements if s.id not in left})
        settled.append(shorter)
    return settled


class _Told:
    """An index of facts by their terms."""

    def __init__(self) -> None:
        self._facts: dict[tuple[int, int], Fact] = {}
        self._by_term: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)

    def add(self, fact: Fact, key: tuple[int, int]) -> None:
        self._facts[key] = fact
        for term in (*fact.terms, fact.text):
            self._by_term[term].append(key)

    def forget(self, keys: set[tuple[int, int]]) -> None:
        for key in keys:
            self._facts.pop(key, None)

    def like(self, fact: Fact) -> list[Fact]:
        known = [term for term in (*fact.terms, fact.text) if term in self._by_term]
        rarest = sorted(known, key=lambda term: (len(self._by_term[term]), term))[:_RAREST_TERMS]
        votes = Counter(key for term in rarest for key in self._by_term[term][-_LATEST_PER_TERM:])
        return [self._facts[key] for key, _ in votes.most_common(_CANDIDATES) if key in self._facts]
