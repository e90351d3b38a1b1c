"""Brings a finished draft in line with changed sources. What they do not touch stays as it is."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

from masthead.checking.claims import assumptions_of, results_of
from masthead.checking.settling import settle
from masthead.drafts.markup import apply_patches, parse_draft
from masthead.drafts.mending import points_back, remove
from masthead.models.base import Frozen
from masthead.models.draft import Draft, Patch, Result, Statement

# The fields that a statement's writer set. The checks fill in the others.
_AS_WRITTEN = {"id", "kind", "block", "text", "prefix"}
_AS_WRITTEN |= {"analysis", "assumption", "disputed", "calculations"}


class Update(Frozen):
    """What a model says of one statement. Its id is 0 for the end of the draft."""

    id: int
    action: Literal["replace", "add_after"]
    because: tuple[str, ...] = ()  # The passages that call for it.
    text: str = ""


@dataclass(frozen=True)
class Reopened:
    """A draft without its withdrawn passages, and with the passages that it may now cite."""

    draft: Draft
    new: frozenset[str]  # Passages of added sources.
    weakened: frozenset[int]  # Statements that rested on a withdrawn passage or a lost result.
    bare: frozenset[int]  # Those of them that have no passage left.
    has_new_premises: bool  # A section that it builds on has changed.


def resting_on(draft: Draft, passages: Collection[str]) -> list[Statement]:
    """The statements that cite these passages, or take an input of a sum from one."""

    def used(statement: Statement) -> set[str]:
        inputs = (each.span for sum_ in statement.derivations for each in sum_.operands)
        return {*statement.passages, *(span.passage for span in inputs if span)}

    return [s for s in draft.statements if not used(s).isdisjoint(passages)]


def reopened(
    draft: Draft,
    *,
    withdrawn: Collection[str],
    new: Sequence[str],
    others: Sequence[str] = (),
    premises: tuple[Sequence[Draft], Sequence[Draft]] = ((), ()),
) -> Reopened:
    """`premises` are the drafts that it builds on, as they were and as they are."""
    before, now = premises
    lost = _sums_of(before) - _sums_of(now)
    weakened = {s.id for s in resting_on(draft, withdrawn)}
    weakened |= {s.id for s in draft.statements if lost & _sums(s)}
    statements = [
        _unchecked(s, without=withdrawn) if s.id in weakened else s for s in draft.statements
    ]
    bare = {s.id for s in statements if s.id in weakened and not s.passages}
    results = [r for r in (*draft.results, *results_of(now)) if lost.isdisjoint(_sums(r))]
    results = [r for r in dict.fromkeys(results) if set(r.passages).isdisjoint(withdrawn)]
    evidence = [*draft.evidence, *new, *others, *(p for r in results for p in r.passages)]
    draft = draft.but(
        statements=tuple(statements),
        evidence=tuple(p for p in dict.fromkeys(evidence) if p not in withdrawn),
        results=tuple(results),
        removed=tuple(each for each in draft.removed if set(each.passages).isdisjoint(withdrawn)),
    )
    if has_changed := claims_of(before) != claims_of(now):
        draft = draft.but(findings=claims_of(now), assumptions=assumptions_of(now))
    return Reopened(draft, frozenset(new), frozenset(weakened), frozenset(bare), has_changed)


def updated(opened: Reopened, updates: Sequence[Update]) -> Draft:
    """The draft with those updates that have a reason. It must then be checked."""
    draft = before = opened.draft
    # From the last to the first, so that several additions after one statement keep their order.
    allowed = _allowed(opened, updates)
    for update in (each for each in reversed(allowed) if each.action == "add_after"):
        draft = _with_addition(draft, update)
    replacing = [Patch(id=u.id, text=u.text) for u in allowed if u.action == "replace" and u.id]
    cuts = [Patch(id=key, text="") for key in sorted(opened.bare - {p.id for p in replacing})]
    draft = apply_patches(draft, [*replacing, *cuts])
    # A patch that only repeats a bare statement has found no passage for it.
    if left := {s.id: None for s in draft.statements if s.id in opened.bare}:
        draft = remove(draft, left)

    kept = {statement.id for statement in draft.statements}
    gone = [s for s in before.statements if s.id not in kept and s.is_claim]
    if not (gone or opened.weakened or opened.has_new_premises):
        return draft
    stale = {each for statement in gone for each in _sums(statement, first=1)}
    old = {statement.id for statement in before.statements}

    def reconsidered(statement: Statement) -> Statement:
        """An inference, or a sum of sums, may have followed from what has gone."""
        is_inferred = statement.analysis or stale & _sums(statement)
        return _unchecked(statement) if statement.id in old and is_inferred else statement

    return draft.but(
        statements=tuple(map(reconsidered, draft.statements)),
        results=tuple(r for r in draft.results if stale.isdisjoint(_sums(r))),
    )


def requoted(draft: Draft, withdrawn: Collection[str], added: Draft | None) -> Draft:
    """An extractive draft without the withdrawn quotations, and with the added ones first."""
    quoted = {(s.text, s.passages) for s in draft.statements if s.is_claim}
    shift = max(draft.next_id, 1 + max((s.block for s in draft.statements), default=0))
    new = [
        s.but(id=s.id + shift, block=s.block + shift)
        for s in (added.statements if added else ())
        if (s.text, s.passages) not in quoted
    ]
    left = [s for s in (*new, *draft.statements) if set(s.passages).isdisjoint(withdrawn)]
    # A heading names the source of the quotations below it, and goes with the last of them.
    ends = [*(following.kind == "heading" for following in left[1:]), True]
    kept = [s for s, is_last in zip(left, ends, strict=False) if s.is_claim or not is_last]
    return draft.but(
        statements=tuple(kept),
        evidence=tuple(dict.fromkeys(passage for s in kept for passage in s.passages)),
        next_id=shift + (added.next_id if added else 0),
    )


def claims_of(drafts: Sequence[Draft]) -> tuple[str, ...]:
    return tuple(s.text for draft in drafts for s in settle(draft).statements if s.is_claim)


def _allowed(opened: Reopened, updates: Sequence[Update]) -> list[Update]:
    """A sound, cited statement changes only for a new passage, and only for cited text."""
    draft = opened.draft
    by_id = {statement.id: statement for statement in draft.statements}
    updates = [each for each in updates if each.id in by_id or (not each.id and each.text)]

    def cited(update: Update) -> set[str]:
        return {p for s in parse_draft(update.text, draft.evidence).statements for p in s.passages}

    def is_called_for(update: Update) -> bool:
        if update.action == "add_after" or not update.id:
            return bool(opened.new & cited(update))
        if update.id in opened.bare:
            return bool(cited(update)) or not update.text
        return update.id in opened.weakened or bool(opened.new & {*update.because, *cited(update)})

    called_for = [each for each in updates if is_called_for(each)]
    if not (called_for or opened.weakened or opened.has_new_premises):
        return []
    changed = {each.id for each in called_for if each.action == "replace"} | opened.bare
    leaning = {
        b.id for a, b in pairwise(draft.statements) if a.id in changed and points_back(b.text)
    }
    leaning |= {s.id for s in draft.statements if s.analysis or s.derivations or not s.passages}
    return [
        each if each.id else each.but(action="add_after")
        for each in updates
        if each in called_for or (each.action == "replace" and each.id in leaning - opened.bare)
    ]


def _with_addition(draft: Draft, update: Update) -> Draft:
    """New text joins the statement's paragraph, list or table if it is of that kind."""
    grown = apply_patches(draft, [Patch(id=0, text=update.text)])
    old, new = list(draft.statements), list(grown.statements[len(draft.statements) :])
    place = next((n for n, s in enumerate(old) if s.id == update.id), None)
    if place is None or not new:
        return grown
    anchor, first = old[place], [*next(groupby(new, lambda s: s.block))[1]]
    fits = first[0].kind == ("row" if anchor.kind == "header" else anchor.kind)
    inside = [s.but(block=anchor.block, prefix=anchor.prefix) for s in first] if fits else []
    end = place + 1
    while end < len(old) and (old[end].block == anchor.block or old[end].kind == "chart"):
        end += 1
    # It must not come between a sentence and a following "It" or "This".
    while place + 1 < end and points_back(old[place + 1].text):
        place += 1
    spliced = [*old[: place + 1], *inside, *old[place + 1 : end], *new[len(inside) :], *old[end:]]
    return grown.but(statements=tuple(spliced))


def _unchecked(statement: Statement, without: Collection[str] = ()) -> Statement:
    return Statement(
        **statement.model_dump(include=_AS_WRITTEN),
        passages=tuple(passage for passage in statement.passages if passage not in without),
    )


def _sums(holder: Statement | Result, first: int | None = None) -> set[str]:
    """Its calculations. The first is its own, and those of its inputs follow."""
    return {f"{each.expression} = {each.result}" for each in holder.derivations[:first]}


def _sums_of(drafts: Sequence[Draft]) -> set[str]:
    return {each for draft in drafts for s in settle(draft).statements for each in _sums(s)}
