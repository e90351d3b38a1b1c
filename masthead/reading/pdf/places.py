"""Says where on its page a passage is printed."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from masthead.models.evidence import PageBox
from masthead.reading.pdf.geometry import Box, Word
from masthead.reading.pdf.wrapping import normalised

_NOT_A_LETTER = re.compile(r"[\W_]+")


class Frame(NamedTuple):
    """Converts boxes on the upright page to shares of the page as a viewer shows it."""

    page: int
    matrix: np.ndarray  # It takes the column (x, y, 1) to the two shares.

    def shown(self, boxes: Iterable[Box]) -> tuple[PageBox, ...]:
        """Boxes that follow one another in a line or a column are joined."""
        return tuple(self._shown(box) for box in _joined(boxes))

    def _shown(self, box: Box) -> PageBox:
        corners = [(x, y, 1) for x in (box.left, box.right) for y in (box.top, box.bottom)]
        shares = (np.array(corners) @ self.matrix[:2].T).clip(0, 1).round(4)
        (left, top), (right, bottom) = shares.min(axis=0).tolist(), shares.max(axis=0).tolist()
        return PageBox(page=self.page, left=left, top=top, right=right, bottom=bottom)


class WordPlaces:
    """Finds passages among the words that they were made from.

    Only letters and digits are compared, since unwrapping changes spaces and hyphens. The boxes
    are packed in an array because those of a whole document are held at once.
    """

    def __init__(self, words: Sequence[Word], frame: Frame) -> None:
        spelled = [letters_of(word.text) for word in words]
        self._letters = "".join(spelled)
        self._ends = np.cumsum([len(letters) for letters in spelled], dtype=np.int32)
        self._boxes = np.array([word.edges() for word in words], np.float32)
        self._frame = frame

    def locate(self, passage: str) -> tuple[PageBox, ...]:
        # A passage that repeats a header above its rows is found line by line.
        pieces = [passage] if letters_of(passage) in self._letters else passage.splitlines()
        rows: list[list[float]] = []
        end = 0
        for letters in filter(None, map(letters_of, pieces)):
            start = self._letters.find(letters, end)
            if start >= 0:
                end = start + len(letters)
                first, last = np.searchsorted(self._ends, [start, end - 1], side="right")
                rows += self._boxes[first : last + 1].tolist()
        return self._frame.shown(as_lines(Box(*row) for row in rows or self._boxes.tolist()))


def letters_of(text: str) -> str:
    return _NOT_A_LETTER.sub("", text if text.isascii() else normalised(text))


def as_lines(words: Iterable[Box]) -> list[Box]:
    lines: list[Box] = []
    for word in words:
        if lines and word.is_level_with(lines[-1]) and word.overlap(lines[-1]) > -3 * word.height:
            _extend(lines[-1], word)
        else:
            lines.append(word)
    return lines


def _joined(lines: Iterable[Box]) -> list[Box]:
    blocks: list[Box] = []
    for line in lines:
        last, near = blocks[-1] if blocks else None, min(line.height, 12)
        if (
            last
            and abs(line.top - last.bottom) < near
            and max(abs(line.left - last.left), abs(line.right - last.right)) < 2 * near
        ):
            _extend(last, line)
        else:
            blocks.append(Box(*line.edges()))
    return blocks


def _extend(box: Box, other: Box) -> None:
    box.left, box.right = min(box.left, other.left), max(box.right, other.right)
    box.top, box.bottom = min(box.top, other.top), max(box.bottom, other.bottom)
