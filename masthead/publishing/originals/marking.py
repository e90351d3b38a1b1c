"""Finds the words that a citation points at among the words of a printed page.

Words that could stand in more than one place are not marked, since a wrong mark would mislead.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

from masthead.models.evidence import PageBox, Passage
from masthead.publishing.document.printed_rows import PrintedRow, rows_of
from masthead.publishing.elements import Span
from masthead.reading.pdf.geometry import Box, Word
from masthead.reading.pdf.places import Frame, as_lines, letters_of
from masthead.reading.pdf.wrapping import UNSPACED, printed_width

_SLACK = 0.003  # Of the page. Stored boxes are rounded.
_LINES_OF_A_ROW = 6  # A cell further than this from the rest belongs to another row.


class _Letter(NamedTuple):
    word: Word
    place: int  # In the word's text.


class _Print:
    """The letters and digits of some words, in order. Reading changes spaces and hyphens."""

    def __init__(self, words: Sequence[Word]) -> None:
        spelled = [
            (letter, _Letter(word, place))
            for word in words
            for place, character in enumerate(word.text)
            for letter in _spelled(character)
        ]
        self.text = "".join(letter for letter, _ in spelled)
        self._letters = [each for _, each in spelled]

    def places_of(self, text: str) -> Iterator[Span]:
        """Each place where the text stands as whole words, so that 12 is not found in 2012."""
        wanted, start = _spelled(text), -1
        while wanted and (start := self.text.find(wanted, start + 1)) >= 0:
            if self._is_edge(start) and self._is_edge(start + len(wanted)):
                yield start, start + len(wanted)

    def word_at(self, place: Span) -> Word:
        return self._letters[place[0]].word

    def boxes(self, place: Span) -> list[Box]:
        by_word: dict[Word, list[int]] = {}
        for letter in self._letters[slice(*place)]:
            by_word.setdefault(letter.word, []).append(letter.place)
        return [_part_of(word, places[0], places[-1] + 1) for word, places in by_word.items()]

    def _is_edge(self, at: int) -> bool:
        if at in (0, len(self.text)) or UNSPACED.search(self.text[at - 1 : at + 1]):
            return True
        return self._letters[at - 1].word is not self._letters[at].word


def boxes_of(
    passage: Passage, spans: Sequence[Span], words: Sequence[Word], frame: Frame
) -> tuple[PageBox, ...]:
    own = _Print([word for word in words if _lies_in(passage, word, frame)])
    rows = rows_of(passage.text)
    start = own.text.find(_spelled(passage.text))
    boxes: list[Box] = []
    for span in spans:
        if start >= 0:  # It is printed just as it was read.
            first, last = (start + len(_spelled(passage.text[:edge])) for edge in span)
            boxes += own.boxes((first, last))
        elif cited := [row for row in rows if _overlap(row.span, span)]:
            boxes += [box for row in cited for box in _in_row(passage.text, row, span, own)]
        else:
            for line in passage.text[slice(*span)].splitlines():
                # A table's title and unit are printed above the passage's own boxes.
                boxes += _only_place(line, own) or _only_place(line, _Print(words))
    return tuple(box for line in as_lines(boxes) for box in frame.shown([line]))


def _only_place(text: str, among: _Print) -> list[Box]:
    places = list(among.places_of(text))
    return among.boxes(places[0]) if len(places) == 1 else []


def _in_row(passage: str, row: PrintedRow, span: Span, own: _Print) -> list[Box]:
    """A passage repeats the columns' names in each row, so only the values are looked for."""
    cells = {cell: list(own.places_of(passage[slice(*cell)])) for cell in _cells(passage, row)}
    cells = {cell: places for cell, places in cells.items() if places}
    anchors = min(cells.values(), key=len, default=[])
    ways = [_row_beside(own.word_at(anchor), cells, own) for anchor in anchors]
    ways.sort(key=lambda way: way.misfit)
    if not ways or (ways[1:] and ways[0].misfit == ways[1].misfit):
        return []
    cited = [place for cell, place in ways[0].places.items() if _overlap(cell, span)]
    return [box for place in cited for box in own.boxes(place)]


class _PlacedRow(NamedTuple):
    places: dict[Span, Span]  # Where each cell of the passage is printed.
    misfit: int  # How many lines the cells are from the anchor, in all.


def _row_beside(anchor: Word, cells: dict[Span, list[Span]], own: _Print) -> _PlacedRow:
    def distance(place: Span) -> tuple[int, float]:
        word = own.word_at(place)
        return round(abs(word.y - anchor.y) / anchor.height), word.left

    placed: dict[Span, Span] = {}
    for cell, places in cells.items():
        free = [p for p in places if not any(_overlap(p, taken) for taken in placed.values())]
        if free and distance(nearest := min(free, key=distance))[0] <= _LINES_OF_A_ROW:
            placed[cell] = nearest
    lost = (len(cells) - len(placed)) * (_LINES_OF_A_ROW + 1)
    return _PlacedRow(placed, lost + sum(distance(place)[0] for place in placed.values()))


def _cells(passage: str, row: PrintedRow) -> Iterator[Span]:
    at, end = row.span
    for (name, _), value in row.cells.items():
        named = passage.find(f"{name}: {value}", at, end) if name else -1
        start = named + len(name) + 2 if named >= 0 else passage.find(value, at, end)
        if value and start >= 0:
            at = start + len(value)
            yield start, at


def _part_of(word: Word, start: int, end: int) -> Box:
    """A whole line of Chinese is one word, so it is divided by the width of its characters."""
    if word.turned or not UNSPACED.search(word.text):
        return Box(*word.edges())
    each = word.width / printed_width(word.text)
    left, right = (word.left + each * printed_width(word.text[:edge]) for edge in (start, end))
    return Box(left, word.top, right, word.bottom)


def _lies_in(passage: Passage, word: Word, frame: Frame) -> bool:
    x, y = frame.matrix[:2] @ (word.x, word.y, 1)
    return any(
        box.page == frame.page
        and box.left - _SLACK <= x <= box.right + _SLACK
        and box.top - _SLACK <= y <= box.bottom + _SLACK
        for box in passage.boxes
    )


def _spelled(text: str) -> str:
    """A raised digit is an ordinary one on the page, and is only marked as raised in a passage."""
    return "".join(letters_of(normalize("NFKC", character)) for character in text)


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
