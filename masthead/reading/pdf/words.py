"""Gathers a PDF page's characters into words, and leaves watermarks out."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median

import numpy as np

from masthead.reading.pdf.geometry import Box, RuledLine, Word
from masthead.reading.pdf.letters import LEVEL_DEGREES, PageLetters
from masthead.reading.pdf.wrapping import BREAK_MARKS, UNSPACED

# As shares of the height of the text.
_WORD_GAP, _LINE_STEP, _ABOVE_BASELINE = 0.35, 0.5, 0.8
_MOST_RULES = 500
_LEADER = re.compile(r"[.·…]{4,}")  # Dots that lead the eye from a label to its figure.
_NEXT_COLUMNS_SIGN = re.compile(r"(?<=[\d)%—])\$")


def page_words(letters: PageLetters, down: list[RuledLine]) -> list[Word]:
    """The words in their order of drawing. None crosses one of the vertical rules `down`."""
    drawn = [index for index, text in enumerate(letters.texts) if text.strip()]
    if not drawn:
        return []
    boxes = letters.boxes(drawn)
    breaks = _breaks(letters, drawn, boxes, down)
    starts = [0, *breaks]
    edges = np.hstack(
        [np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)]
    )
    found: dict[Word, int] = {}  # Each with one of its characters.
    spans = zip(pairwise([*starts, len(drawn)]), edges.tolist(), strict=True)
    for order, ((start, end), box) in enumerate(spans):
        first = letters.bases.get(drawn[start], drawn[start])
        text = _whole("".join(letters.texts[drawn[start] : drawn[end - 1] + 1]))
        left, top, right, bottom = box
        word = Word(left, top, right, bottom, text, order, breaks.get(end, "\n"))
        word.turned = letters.angle(first) > LEVEL_DEGREES
        word.font = letters.font(first)
        if not word.turned:
            _fit_to_type(word, letters.baseline(first), letters.size(first))
        if text and word.height > 0:
            found[word] = first
    marks = _watermarks(found, letters)
    return [word for word in found if word not in marks]


def _breaks(
    letters: PageLetters, drawn: list[int], boxes: np.ndarray, down: list[RuledLine]
) -> dict[int, str]:
    """The places in `drawn` where a word begins, each with the white space before it.

    pdfium's own spaces are not enough: it joins single digits that stand in different cells.
    """
    before, this = boxes[:-1], boxes[1:]
    sizes = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    size = np.maximum(np.maximum(sizes[:-1], sizes[1:]), 0.01)
    gaps = np.maximum(this[:, :2] - before[:, 2:], before[:, :2] - this[:, 2:]).max(axis=1) / size
    steps = np.abs(this[:, 3] - before[:, 3]) / size
    cuts = _cut_by_rules(boxes, down) | (gaps > _WORD_GAP)
    text = "".join(letters.texts[index][0] for index in drawn)
    for leader in _LEADER.finditer(text):
        cuts[[end - 1 for end in leader.span() if 0 < end < len(drawn)]] = True
    for sign in _NEXT_COLUMNS_SIGN.finditer(text):
        cuts[sign.start() - 1] = True
    suspects = np.flatnonzero(cuts | (steps > _LINE_STEP) | (np.diff(drawn) > 1))
    breaks = {}
    for place in suspects.tolist():
        left, right = drawn[place], drawn[place + 1]
        space = "".join(letters.texts[left + 1 : right])
        new_line = steps[place] > _LINE_STEP and _is_on_another_line(letters, left, right)
        pair = text[place : place + 2]
        if space:
            breaks[place + 1] = "\n" if new_line or "\n" in space else " "
        elif (new_line or cuts[place]) and not "\udc00" <= pair[1] <= "\udfff":
            spaced_out = pair.isalpha() and gaps[place] < 1 and not new_line
            glued = spaced_out or pair[0] in BREAK_MARKS or all(map(UNSPACED.match, pair))
            apart = gaps[place] > _WORD_GAP or new_line
            breaks[place + 1] = "" if glued or not apart else "\n" if new_line else " "
    return breaks


def _is_on_another_line(letters: PageLetters, left: int, right: int) -> bool:
    left, right = letters.bases.get(left, left), letters.bases.get(right, right)
    step = abs(letters.baseline(left) - letters.baseline(right))
    level = min(letters.angle(left), letters.angle(right)) <= LEVEL_DEGREES
    return level and step > _LINE_STEP * letters.size(left)


def _cut_by_rules(boxes: np.ndarray, down: list[RuledLine]) -> np.ndarray:
    """For each pair of neighbouring characters, whether a vertical rule runs between them."""
    xs, ys = ((boxes[:, :2] + boxes[:, 2:]) / 2).T
    cuts = np.zeros(len(boxes) - 1, bool)
    for at, start, end in down[:_MOST_RULES]:
        cuts |= (xs[:-1] < at) & (at < xs[1:]) & (start < ys[1:]) & (ys[1:] < end)
    return cuts


def _fit_to_type(word: Word, baseline: float, size: float) -> None:
    """Fonts give their letters boxes of very different heights, so go by the size of the type."""
    if not 0.1 * size < word.width / max(1, len(word.text)) < 2 * size:
        size = word.height or size  # The font has a scale of its own.
    word.top = baseline - _ABOVE_BASELINE * size
    word.bottom = word.top + size


def _whole(text: str) -> str:
    """Join the two halves in which pdfium gives a character beyond the first 65,536."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _watermarks(words: dict[Word, int], letters: PageLetters) -> set[Word]:
    """Slanted words that are large, pale or repeated, and very large words across other text."""
    level = [word for word in words if not word.turned]
    if not level:
        return set()
    usual = median(word.height for word in level)
    slanted = [
        word
        for word, index in words.items()
        if word.turned and LEVEL_DEGREES < letters.angle(index) % 90 < 90 - LEVEL_DEGREES
    ]
    times = Counter(word.text for word in slanted)
    tiled = bool(slanted) and median(times[word.text] for word in slanted) > 2
    marks = {
        word
        for word in slanted
        if tiled or letters.size(words[word]) > 1.3 * usual or letters.is_pale(words[word])
    }
    large = [word for word in level if word.height > 2.5 * usual]
    small = [word for word in level if word.height <= 1.5 * usual] if large else []
    for word in large:
        inked = Box(
            word.left, word.top + 0.15 * word.height, word.right, word.y + 0.3 * word.height
        )
        if sum(map(inked.holds, small)) >= (1 if letters.is_pale(words[word]) else 4):
            marks.add(word)
    return marks
