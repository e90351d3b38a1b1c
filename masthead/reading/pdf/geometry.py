"""Words and lines at their places on an upright page, where y grows downwards."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

SLACK = 3.0  # Points by which lines that were meant to meet may miss each other.
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


@dataclass(slots=True, eq=False)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        """The middle, from left to right."""
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        """The middle, from top to bottom."""
        return (self.top + self.bottom) / 2

    def edges(self) -> tuple[float, float, float, float]:
        return self.left, self.top, self.right, self.bottom

    def overlap(self, other: "Box") -> float:
        """How much width the two share. Below zero, it is the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def is_level_with(self, other: "Box") -> bool:
        return abs(self.y - other.y) < 0.45 * max(self.height, other.height)

    def holds(self, other: "Box") -> bool:
        """Whether the middle of `other` lies in this box."""
        return self.left <= other.x <= self.right and self.top <= other.y <= self.bottom


@dataclass(slots=True, eq=False)
class Word(Box):
    """A word whose box is as high as its type is large."""

    text: str
    order: float  # Its place in the order of drawing, which is usually that of reading.
    after: str = " "  # What parts it from the next word drawn: a space, a line break or nothing.
    turned: bool = False  # It does not run from left to right.
    font: int = 0  # The same for the words of one font.


class RuledLine(NamedTuple):
    """A horizontal line at height `at`, or a vertical one at that distance from the left."""

    at: float
    start: float
    end: float


class Rules(NamedTuple):
    across: list[RuledLine]
    down: list[RuledLine]


def around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*(box.edges() for box in boxes), strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def in_order(words: Iterable[Word]) -> list[Word]:
    return sorted(words, key=lambda word: word.order)


def line_text(words: Sequence[Word]) -> str:
    """The text of words that stand on one line, given from left to right."""
    if any(RIGHT_TO_LEFT.search(word.text) for word in words):
        words = in_order(words)
    parts = [words[0].text]
    for before, word in pairwise(words):
        glued = not before.after and word.order == before.order + 1
        parts += [word.text] if glued else [" ", word.text]
    return "".join(parts)


def running_text(words: Sequence[Word]) -> str:
    """The text of words in their order of drawing, of which some may have been taken out."""
    parts = [word.text for word in words[:1]]
    for before, word in pairwise(words):
        if word.order == before.order + 1:
            parts += [before.after, word.text]
        else:
            parts += [" " if word.is_level_with(before) else "\n", word.text]
    return "".join(parts)


def drawn_lines(words: Iterable[Word]) -> list[list[Word]]:
    """Words that were drawn one after another on a line. A wide gap ends such a line."""
    lines: list[list[Word]] = []
    for word in words:
        last = lines[-1][-1] if lines else None
        if last and word.is_level_with(last) and word.overlap(last) > -2.5 * word.height:
            lines[-1].append(word)
        else:
            lines.append([word])
    return lines
