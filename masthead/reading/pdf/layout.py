"""Divides the words of a page, typed or scanned, into prose and tables."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from masthead.reading.pdf.geometry import Rules, Word, around, running_text
from masthead.reading.pdf.places import Frame, WordPlaces
from masthead.reading.pdf.prose import in_paragraphs, without_line_numbers
from masthead.reading.pdf.tables.captions import lines_over
from masthead.reading.pdf.tables.found import Found, PageTable
from masthead.reading.pdf.tables.grids import Grid, find_grids
from masthead.reading.pdf.tables.lines import is_filler
from masthead.reading.pdf.tables.ruled import ruled_table
from masthead.reading.pdf.tables.unruled import unruled_tables
from masthead.reading.pdf.wrapping import printed_lines

_MOST_GRIDS = 40
_WIDE = 0.6  # Of the width of the page's text.


class Prose(NamedTuple):
    lines: list[str]
    places: WordPlaces


class PrintedPage(NamedTuple):
    frame: Frame
    parts: list[Prose | Found]  # In the order of reading.
    letters: int = 0  # How much text it has.
    needs_ocr: bool = False  # It shows something that cannot be read as text.
    by_ocr: bool = False
    # Its parts if a few lines at its top turn out to end the table of the page before.
    if_continued: Sequence[Prose | Found] = ()

    @property
    def lines(self) -> list[str]:
        """Of its prose."""
        return [line for part in self.parts if isinstance(part, Prose) for line in part.lines]


def page_grids(rules: Rules) -> list[Grid]:
    """The smallest come first, so that a table in a cell of another takes its own words."""
    grids = islice(find_grids(rules.across, rules.down), _MOST_GRIDS)
    return sorted(grids, key=lambda grid: grid.box.height)


def lay_out(words: list[Word], rules: Rules, frame: Frame) -> PrintedPage:
    """`words` are in their order of drawing."""
    words = without_line_numbers(words)
    running = in_paragraphs(words)
    found = list(_tables(words, running, rules))
    sure = [each for each in found if not (isinstance(each[0], PageTable) and each[0].is_fragment)]
    return PrintedPage(
        frame,
        _parts(words, running, sure, frame),
        letters=sum(len(word.text) for word in words),
        if_continued=_parts(words, running, found, frame) if len(sure) < len(found) else (),
    )


def _parts(
    words: list[Word], running: set[Word], found: list[tuple[Found, list[Word]]], frame: Frame
) -> list[Prose | Found]:
    taken = {word for _, own in found for word in own}
    boxes = [table.box for table, _ in found]
    prose = [
        word
        for word in words
        if word not in taken and not (is_filler(word) and any(box.holds(word) for box in boxes))
    ]
    found = [(replace(t, above=lines_over(t.box, prose, boxes, running)), own) for t, own in found]
    # Text belongs above or below a table that crosses the page, whenever it was drawn.
    wide = all(box.width > _WIDE * around(words).width for box in boxes)
    starts = [table.box.top if wide else min(word.order for word in own) for table, own in found]
    tables = [found[index][0] for index in sorted(range(len(found)), key=starts.__getitem__)]
    starts.sort()
    stretches: list[list[Word]] = [[] for _ in range(len(tables) + 1)]
    for word in prose:
        stretches[bisect(starts, word.y if wide else word.order)].append(word)
    parts: list[Prose | Found] = []
    for index, stretch in enumerate(stretches):
        if lines := printed_lines(running_text(stretch)):
            parts.append(Prose(lines, WordPlaces(stretch, frame)))
        parts += tables[index : index + 1]
    return parts


def _tables(
    words: list[Word], running: set[Word], rules: Rules
) -> Iterator[tuple[Found, list[Word]]]:
    """Each table with its words. Ruled lines are trusted first, and then alignment."""
    for grid in page_grids(rules):
        inside = [word for word in words if grid.cell_at(word.x, word.y)]
        outside = [word for word in words if not grid.cell_at(word.x, word.y)]
        if table := ruled_table(grid, inside, [word for word in outside if word not in running]):
            yield table, inside
            words = outside
    yield from unruled_tables([w for w in words if not w.turned and w not in running], rules)
