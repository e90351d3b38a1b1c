"""Finds a model's quotation in the passages that it was shown, and nowhere else."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from masthead.checking.quotations import locate
from masthead.models.evidence import Excerpt

_BETWEEN_PASSAGES = "\n\n"
_MOST_PASSAGES = 3  # That one quotation may run through.
_FOOTNOTE_MARK = re.compile(r"\[\d{1,3}\]")  # Prompts leave these out.
_OPENING_SIGNS = re.compile(r"[$€£¥₹₩(（\[“‘\"'「《−-]+$")
_CLOSING_SIGNS = re.compile(r"[%‰％°€)）\]”’\"'」》.。]+")


class Quoted(NamedTuple):
    excerpts: tuple[Excerpt, ...]  # Neighbours in one source.
    text: str  # Of them all.
    start: int
    end: int

    @property
    def words(self) -> str:
        return self.text[self.start : self.end]


def find_quotation(words: str, shown: Sequence[Excerpt], pointed_at: int) -> Quoted | None:
    """`pointed_at` is an index into `shown`. Models miscount, so the others are tried too."""
    for run in _runs(shown, pointed_at):
        text = _BETWEEN_PASSAGES.join(each.passage.text for each in run)
        unmarked = _FOOTNOTE_MARK.sub(lambda mark: " " * len(mark[0]), text)
        if span := locate(words, unmarked) or (unmarked != text and locate(words, text)):
            start, end = span
            before = _OPENING_SIGNS.search(text, max(0, start - 3), start)
            after = _CLOSING_SIGNS.match(text, end)
            return Quoted(
                tuple(run), text, before.start() if before else start, after.end() if after else end
            )
    return None


def _runs(shown: Sequence[Excerpt], pointed_at: int) -> Iterator[Sequence[Excerpt]]:
    """Single passages before runs of neighbours, and the nearest first."""
    for length in range(1, _MOST_PASSAGES + 1):
        for first in sorted(range(len(shown) - length + 1), key=lambda n: abs(n - pointed_at)):
            run = shown[first : first + length]
            is_one_source = run[0].source.id == run[-1].source.id
            if is_one_source and run[-1].position - run[0].position == length - 1:
                yield run
