"""Which claims differ between two versions of a report."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from masthead.checking.grounding import is_grounded
from masthead.models.claims import Claim
from masthead.models.report import Change
from masthead.wording import is_negated, stems, trend

_SAME_SUBJECT = 0.5  # The share of their words, figures aside, that two tellings of a fact share.
_ORDER = ("changed", "dropped", "added")


def changes(before: Sequence[Claim], after: Sequence[Claim]) -> tuple[Change, ...]:
    """A claim that is only reworded has not changed."""
    old = dict.fromkeys(claim.text for claim in before if claim.status != "analysis")
    new = dict.fromkeys(claim.text for claim in after if claim.status != "analysis")
    arrivals = [text for text in new if text not in old]
    words = [_subject(text) for text in arrivals]
    holders: dict[str, list[int]] = defaultdict(list)
    for place, held in enumerate(words):
        for word in held:
            holders[word].append(place)

    found, matched = [], set()
    for text in (text for text in old if text not in new):
        own = _subject(text)
        shared = Counter(place for word in sorted(own) for place in holders.get(word, ()))
        likeness = {place: count / len(own | words[place]) for place, count in shared.items()}
        twin = max(likeness, key=likeness.__getitem__, default=None)
        if twin is None or likeness[twin] < _SAME_SUBJECT:
            found.append(Change(kind="dropped", before=text))
            continue
        matched.add(twin)
        if not _say_the_same(text, arrivals[twin]):
            found.append(Change(kind="changed", before=text, after=arrivals[twin]))
    found += [Change(kind="added", after=t) for n, t in enumerate(arrivals) if n not in matched]
    return tuple(sorted(found, key=lambda change: _ORDER.index(change.kind)))


def _subject(text: str) -> set[str]:
    return {word for word in stems(text) if not word[0].isdigit()}


def _say_the_same(one: str, other: str) -> bool:
    figures_agree = is_grounded(one, [other]) and is_grounded(other, [one])
    return figures_agree and is_negated(one) == is_negated(other) and trend(one) * trend(other) >= 0
