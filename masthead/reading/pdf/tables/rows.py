"""Joins the printed lines of a table into rows, where a label or a cell wraps."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from masthead.reading.pdf.geometry import Box, RuledLine, around
from masthead.reading.pdf.tables.columns import Cells
from masthead.reading.pdf.tables.lines import Phrase
from masthead.reading.pdf.tables.values import is_value
from masthead.reading.pdf.wrapping import join_lines
from masthead.text import count_words, has_cjk

_UNFINISHED = re.compile(
    r"(?:[,;&/(，、（\x02\ufffe]|-|\b(?:and|or|of|to|for|from|in|on|by|with|the|at|per|before))$"
)
_MOST_INDENTS = 6


class PrintedRow(NamedTuple):
    cells: list[str]
    box: Box


def rule_between(above: Box, below: Box, rules: list[RuledLine], column: Box) -> bool:
    """Whether one of the sorted horizontal `rules` parts two lines, in this column."""
    first = bisect_left(rules, above.y, key=lambda rule: rule.at)
    last = bisect_right(rules, below.y, key=lambda rule: rule.at)
    return any(rule.start < column.x < rule.end for rule in rules[first:last])


def join_rows(lines: list[Cells], label_room: float, rules: list[RuledLine]) -> list[PrintedRow]:
    """`label_room` is how far to the right a label could reach before it had to wrap."""
    wraps = _Wraps(lines, label_room, rules)
    groups = [[0]]
    for index in range(1, len(lines)):
        if not wraps.continues(groups[-1], index):
            groups.append([])
        groups[-1].append(index)
    rows = [[lines[index] for index in group] for group in groups]
    found = [
        PrintedRow(_texts(row), around(cell for line in row for cell in line if cell))
        for row in rows
    ]
    for row, indent in zip(found, _indents(rows), strict=True):
        row.cells[0] = " " * indent + row.cells[0]
    return found


def would_fit(above: Phrase, below: Phrase, room: float) -> bool:
    """Whether the first word of `below` had room at the end of `above`, so that it did not wrap."""
    word = below.words[0]
    width = word.height if has_cjk(word.text[0]) else word.width + 0.3 * word.height
    return above.right + width < room


class _Wraps:
    def __init__(self, lines: list[Cells], label_room: float, rules: list[RuledLine]) -> None:
        self._lines, self._room, self._rules = lines, label_room, rules
        self._boxes = [around(cell for cell in line if cell) for line in lines]
        numeric = [
            place
            for place, column in enumerate(zip(*lines, strict=True))
            if place and 2 * sum(is_value(c.text) for c in column if c) > sum(map(bool, column))
        ]
        self._valued = [
            any(cell and is_value(cell.text) for cell in map(line.__getitem__, numeric))
            for line in lines
        ]
        steps = [
            self._boxes[n + 1].y - self._boxes[n].y
            for n, pair in enumerate(pairwise(self._valued))
            if all(pair)
        ]
        self._row_step = median(steps) if steps else 0.0
        labels = [line[0].text for line in lines if line[0]]
        self._capitalised = 2 * sum(label[0].islower() for label in labels) <= len(labels)

    def continues(self, row: list[int], index: int) -> bool:
        """Whether a line belongs to the row that the lines numbered `row` begin."""
        line, box, before = self._lines[index], self._boxes[index], self._boxes[index - 1]
        row_valued = any(self._valued[n] for n in row)
        if row_valued and self._valued[index]:
            return False
        labels = [label for n in row if (label := self._lines[n][0])]
        if rule_between(before, box, self._rules, labels[-1] if labels else box):
            return False
        distance = box.y - before.y
        if distance < 0.8 * min(box.height, before.height):
            return True  # Values stand halfway between the two lines of their label.
        if labels and line[0] and not row_valued and _UNFINISHED.search(labels[-1].text):
            return distance < 3.5 * box.height
        has_next = row_valued and index + 1 < len(self._lines) and self._valued[index + 1]
        ahead = self._boxes[index + 1].y - box.y if has_next else distance
        if ahead < 0.7 * distance and not self._lines[index + 1][0]:
            return False  # It is the first line of the next row.
        if distance > max(1.3 * self._row_step, 1.8 * box.height):
            return False
        if labels and labels[-1].text.endswith((":", "：")) and not row_valued:
            return False
        if line[0] is None:
            return self._valued[index] or self._has_text_above(row, line)
        if not labels:
            return not row_valued and self._valued[index] and self._has_text_above(row, line)
        if self._reads_on(labels[-1], line[0]):
            return True
        following = self._lines[index + 1][0] if has_next else None
        if following and self._reads_on(line[0], following):
            return False  # It begins the label of the next row.
        return (
            self._is_set_close(distance, ahead, box.height)
            or (row_valued and self._text_runs_on(index))
            or self._ran_out_of_room(row, labels[-1], line[0], index)
        )

    def _is_set_close(self, distance: float, ahead: float, size: float) -> bool:
        """Whether a line is nearer to the one above than rows are to each other."""
        nearer = distance < 0.92 * min(ahead, self._row_step or ahead) and distance < 1.4 * size
        return nearer or distance < 0.8 * self._row_step

    def _text_runs_on(self, index: int) -> bool:
        """Whether a cell other than the label goes on in lower case from the line above."""
        cells = zip(self._lines[index - 1][1:], self._lines[index][1:], strict=True)
        return any(a and b and not is_value(a.text) and b.text.islower() for a, b in cells)

    def _has_text_above(self, row: list[int], line: Cells) -> bool:
        """Whether one of the line's cells may be the rest of a text in the row."""
        return any(
            above and cell and not is_value(above.text)
            for n in row
            for above, cell in zip(self._lines[n], line, strict=True)
        )

    def _reads_on(self, above: Phrase, below: Phrase) -> bool:
        first = below.text.lstrip("(").partition(" ")[0]
        unclosed = sum(map(above.text.count, "(（")) > sum(map(above.text.count, ")）"))
        lower = first[:1].islower() and first.islower() and not re.fullmatch(r"\w{1,3}[.)]", first)
        return unclosed or bool(_UNFINISHED.search(above.text)) or (lower and self._capitalised)

    def _ran_out_of_room(self, row: list[int], above: Phrase, below: Phrase, index: int) -> bool:
        """Whether a label wrapped because it was full. A subheading may be full by chance."""
        if count_words(above.text) < 2 or would_fit(above, below, self._room):
            return False
        if above.words[0].font != below.words[0].font != above.words[-1].font:
            return False
        following = self._lines[index + 1][0] if index + 1 < len(self._lines) else None
        indented = below.left > above.left + 1
        if indented and following and following.left > below.left - 1:
            return False  # The next label is indented as far, so `above` heads them both.
        if any(any(self._lines[n][1:]) for n in row):
            return indented and not any(self._lines[index][1:])
        return count_words(above.text) > 2 and below.left > above.left - 1


def _texts(lines: list[Cells]) -> list[str]:
    columns = ([cell.text for cell in column if cell] for column in zip(*lines, strict=True))
    return [join_lines(texts) if texts else "" for texts in columns]


def _indents(rows: Sequence[list[Cells]]) -> list[int]:
    """How deeply each row's label is indented. Centred or right-aligned labels have no indent."""
    labels = [next((line[0] for line in row if line[0]), None) for row in rows]
    levels: list[float] = []
    for left in sorted(label.left for label in labels if label and not is_value(label.text)):
        if not levels or left > levels[-1] + 2:
            levels.append(left)
    if len(levels) > min(_MOST_INDENTS, len(rows) // 2 + 1):
        return [0] * len(rows)
    return [max(0, bisect_right(levels, label.left) - 1) if label else 0 for label in labels]
