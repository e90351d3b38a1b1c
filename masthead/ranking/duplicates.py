"""Whether two texts say the same thing."""

import re
from difflib import SequenceMatcher
from itertools import pairwise

from masthead.keywords import fold, keywords
from masthead.text import terms

COPIED_SHARE = 0.7
SAME_MEANING_COSINE = 0.92

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*|[零一二两三四五六七八九十百千万亿]{2,}")
_SITE = re.compile(r"(?<![a-z0-9-])[a-z0-9-]+(?:\.[a-z0-9-]+)+")
_NAME = re.compile(r"(?<=[^.!?\s] )[A-Z]\w*")
_NEGATION = re.compile(r"\b(?:no|not|never|without|avoid|cannot)\b|n['’]t\b|[不没无未非勿]|避免")
_OPPOSITE_PREFIXES = ("un", "in", "im", "ir", "non", "dis")


class Wording:
    """A passage's word pairs and figures, which show whether it is a copy of another."""

    def __init__(self, text: str) -> None:
        words = keywords(text)
        self._pairs = set(pairwise(words)) or {(text, "")}
        self._figures = set(_FIGURE.findall(text))

    def copies(self, other: "Wording") -> bool:
        """Whether most of its word pairs, and all of its figures, are also in the other."""
        return self._figures <= other._figures and (
            len(self._pairs & other._pairs) >= COPIED_SHARE * len(self._pairs)
        )


def restates(new: str, old: str, cosine: float | None) -> bool:
    """Whether a new memory only repeats an old one. If unsure, it says no, so both are kept."""
    if _specifics(new) != _specifics(old):
        return False
    first, second = keywords(new), keywords(old)
    differing = set(terms(new)) ^ set(terms(old))
    if any(prefix + word in differing for word in differing for prefix in _OPPOSITE_PREFIXES):
        return False
    alike = SequenceMatcher(None, first, second, autojunk=False).ratio()
    if set(first) <= set(second) or set(second) <= set(first):
        return bool(first) and alike >= 0.85
    # One word in place of another may be a synonym or its opposite; only a model can tell.
    return cosine is not None and cosine >= SAME_MEANING_COSINE and alike >= 0.6


def _specifics(text: str) -> tuple[object, ...]:
    """What a rewording leaves alone: figures, sites, names, and whether it is negated."""
    folded = fold(text)
    return (
        _FIGURE.findall(folded),
        _SITE.findall(folded),
        _NAME.findall(text),
        len(_NEGATION.findall(folded)),
    )
