"""Finds the columns of a table from the way its phrases stand beneath one another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from masthead.reading.pdf.geometry import Box, Word, around
from masthead.reading.pdf.tables.lines import Line, Phrase
from masthead.reading.pdf.tables.values import NUMBER, is_amount, is_value

Cells = list[Phrase | None]  # One line of a table, with a place for each column.


@dataclass(slots=True, eq=False)
class Column(Box):
    phrases: list[Phrase]

    @classmethod
    def of(cls, phrases: list[Phrase]) -> "Column":
        return cls(*around(phrases).edges(), phrases)

    @property
    def extent(self) -> Box:
        """Its box with its currency signs, which its name may be centred above."""
        return around(word for phrase in self.phrases for word in phrase.words)

    @property
    def is_numeric(self) -> bool:
        return 2 * sum(is_value(phrase.text) for phrase in self.phrases) > len(self.phrases)

    @property
    def is_aligned(self) -> bool:
        """Whether most of its cells share their left edge, middle, right edge or decimal point."""
        near = 1.2 * median(phrase.height for phrase in self.phrases)
        places = np.array([(p.left, p.x, p.right, _point(p)) for p in self.phrases])
        shares = (np.abs(places - np.median(places, axis=0)) < near).mean(axis=0)
        return bool(shares.max() >= 0.6)


def find_columns(lines: list[Line]) -> list[Column]:
    """The columns from left to right. Phrases that span several of them are in none."""
    rows = [line for line in lines if len(line.phrases) > 1]
    phrases = [phrase for line in rows for phrase in line.phrases]
    gaps = [pair for line in rows for pair in pairwise(line.phrases)]
    if not gaps:
        return []
    lefts, rights = np.array([(phrase.left, phrase.right) for phrase in phrases]).T
    starts, ends = np.array([(before.right, after.left) for before, after in gaps]).T
    spanning = np.zeros(len(phrases), bool)
    for before, after in gaps:
        # Either the gap is no border of a column, or the phrases that cover it span two columns.
        covering = (lefts < before.right) & (rights > after.left)
        alike = (starts < after.left) & (ends > before.right)
        if covering.sum() <= alike.sum():
            spanning |= covering
    groups: list[list[Phrase]] = []
    reach = -np.inf
    for index in np.argsort(lefts).tolist():
        if not spanning[index]:
            if lefts[index] >= reach:
                groups.append([])
            groups[-1].append(phrases[index])
            reach = max(reach, rights[index])
    return [Column.of(group) for group in groups]


def fitted_to_header(columns: list[Column], header: Sequence[Line]) -> list[Column]:
    """Join columns that are halves of one, and add those that have a name but no values."""
    names = max(reversed(header), key=lambda line: len(line.phrases)).phrases if header else []
    extents = [column.extent for column in columns]
    named = {nearest(name, extents) for name in names}
    fitted, last_named = columns[:1], 0 in named
    for place, column in enumerate(columns[1:], 1):
        last = fitted[-1]
        close = column.left - last.right < (6 if names else 1.5) * column.phrases[0].height
        halves = close and last.is_numeric == column.is_numeric and not _share_a_line(last, column)
        if halves and not (last_named and place in named):
            fitted[-1] = Column.of(last.phrases + column.phrases)
            last_named = last_named or place in named
        else:
            fitted.append(column)
            last_named = place in named
    names = [name for name in names if name.left > fitted[0].right]
    if len(names) >= len(fitted) > 1:
        extents = [column.extent for column in fitted[1:]]
        spare = [name for name in names if all(name.overlap(box) < 0 for box in extents)]
        spare.sort(key=lambda name: max(map(name.overlap, extents)))
        fitted += [Column.of([name]) for name in spare[: len(names) - len(extents)]]
    return sorted(fitted, key=lambda column: column.left)


def nearest(phrase: Box, columns: Sequence[Box]) -> int:
    return max(range(len(columns)), key=lambda place: phrase.overlap(columns[place]))


def into_cells(line: Line, columns: list[Column]) -> tuple[Cells, bool]:
    """The line's phrases by column, and whether two amounts had to share a cell."""
    held: list[list[Phrase]] = [[] for _ in columns]
    for whole in line.phrases:
        for phrase in _parted(whole, columns):
            touched = [n for n, column in enumerate(columns) if phrase.overlap(column) > 0]
            is_text = touched and not is_amount(phrase.text)
            held[touched[0] if is_text else nearest(phrase, columns)].append(phrase)
    crowded = any(sum(_is_bare_number(p) for p in cell) > 1 for cell in held[1:])
    return [_as_one(cell) for cell in held], crowded


def cut_between_columns(phrase: Phrase, columns: Sequence[Box], least_gap: float) -> list[Phrase]:
    """Cut a phrase wherever a gap of `least_gap` times its size lies between two columns."""
    groups: list[list[Word]] = [[phrase.words[0]]]
    for before, word in pairwise(phrase.words):
        between = any(
            word.left > left.right - 1 and before.right < right.left + 1
            for left, right in pairwise(columns)
        )
        moves_on = nearest(around(groups[-1]), columns) != nearest(word, columns)
        if between and moves_on and word.left - before.right >= least_gap * word.height:
            groups.append([])
        groups[-1].append(word)
    return [Phrase.of(group) for group in groups]


def _parted(phrase: Phrase, columns: list[Column]) -> Iterator[Phrase]:
    """A cell may stand so close to the next that the two were taken for one phrase."""
    if sum(phrase.overlap(column) > 0 for column in columns) < 2:
        yield phrase
        return
    parts = cut_between_columns(phrase, columns, 0.15)
    fitting = all(_lines_up(part, columns[nearest(part, columns)]) for part in parts[1:])
    yield from parts if fitting else [phrase]


def _lines_up(phrase: Phrase, column: Column) -> bool:
    if column.is_numeric:
        return is_value(phrase.text) and phrase.overlap(column) > 0
    return abs(phrase.left - column.left) < 1


def _as_one(phrases: list[Phrase]) -> Phrase | None:
    if len(phrases) < 2:
        return phrases[0] if phrases else None
    return Phrase.of([word for phrase in phrases for word in phrase.words])


def _is_bare_number(phrase: Phrase) -> bool:
    """Brackets may hold a footnote's number or a standard error, which share a figure's cell."""
    return bool(NUMBER.fullmatch(phrase.text)) and not phrase.text.startswith("(")


def _share_a_line(left: Column, right: Column) -> bool:
    return any(one.is_level_with(other) for one in left.phrases for other in right.phrases)


def _point(phrase: Phrase) -> float:
    """About where its decimal point is, or would be."""
    whole = phrase.text.partition(".")[0].partition(" (")[0]
    return phrase.left + phrase.width * len(whole) / len(phrase.text)
