"""How well a text supports a claim, judged by their words alone."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from masthead.checking.grounding import Particulars
from masthead.checking.sentences import sentence_spans
from masthead.checking.wording import stems


class Overlap(NamedTuple):
    share: float
    quote: str


@lru_cache(maxsize=512)
def _sentences(text: str) -> list[tuple[int, int, frozenset[str]]]:
    return [(a, b, frozenset(stems(text[a:b]))) for a, b in sentence_spans(text)]


def overlap(claim: str, text: str) -> Overlap:
    wanted = set(stems(claim))
    found = [(len(wanted & held), -a, b) for a, b, held in _sentences(text)]
    if not found or not wanted:
        return Overlap(0, "")
    count, a, b = max(found)
    return Overlap(count / len(wanted), text[-a:b])


class Verdict(NamedTuple):
    supported: bool
    reason: str = ""
    final: bool = False


def assess(claim: str, texts: Sequence[str]) -> Verdict:
    if Particulars.of(claim).absent_from(texts).figures:
        return Verdict(False, "The pages lack one of its figures.", True)
    share = max(overlap(claim, text).share for text in texts)
    return Verdict(share > 0.4, "The pages have too few of its words.")


def is_supported(claim: str, source_text: str) -> bool:
    return assess(claim, [source_text]).supported
