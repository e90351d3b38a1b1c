"""Recognises running text, so that it is kept out of tables and its line numbers out of it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from masthead.reading.pdf.geometry import Word, around, drawn_lines, line_text
from masthead.reading.pdf.tables.lines import lines_of
from masthead.text import count_words, has_cjk

_LONG_LINE_WORDS = 4
_FEWEST_COLUMN_LINES = 5
_FEWEST_LINE_NUMBERS = 3


def in_paragraphs(words: list[Word]) -> set[Word]:
    """The words in columns of running text. A table may stand beside such a column."""
    found: set[Word] = set()
    for stack in _stacks(words):
        widths = [around(line).width for line in stack]
        texts = [line_text(line) for line in stack]
        least = 0.75 * sorted(widths)[len(widths) * 3 // 4]
        full = [n for n, text in enumerate(texts) if widths[n] >= least and _is_long(text)]
        if len(full) >= _FEWEST_COLUMN_LINES and _runs_on([texts[n] for n in full]):
            end = full[-1] + (1 if texts[full[-1]].endswith((".", ":", "。", "：")) else 2)
            found.update(word for line in stack[full[0] : end] for word in line)
    return found


def without_line_numbers(words: list[Word]) -> list[Word]:
    """Bills, pleadings and manuscripts number their lines in the left or right margin."""
    for side in (-1, 1):
        numbers = _outermost_numbers(words, side)
        if len(numbers) >= _FEWEST_LINE_NUMBERS:
            taken = set(numbers)
            rest = [word for word in words if word not in taken]
            words = rest if _count_lines_of(numbers, rest) else words
    return words


def _stacks(words: list[Word]) -> Iterator[list[list[Word]]]:
    """Lines that were drawn one beneath the other. A table's cells are drawn side by side."""
    stack: list[list[Word]] = []
    for line in drawn_lines(word for word in words if not word.turned):
        if stack:
            box, last = around(line), around(stack[-1])
            beneath = 0.5 * box.height < box.y - last.y < 4 * box.height
            if not beneath or box.overlap(last) < -4 * box.height:
                yield stack
                stack = []
        stack.append(line)
    if stack:
        yield stack


def _is_long(text: str) -> bool:
    words = [word for word in text.split() if any(map(str.isalpha, word))]
    return count_words(" ".join(words)) >= _LONG_LINE_WORDS and 2 * len(words) > len(text.split())


def _runs_on(lines: Sequence[str]) -> bool:
    """Whether many of the lines begin in mid-sentence, which the labels of a table do not."""
    carried = sum(
        line[0].islower() or (has_cjk(before[-1]) and ("，" in before or "。" in before))
        for before, line in pairwise(lines)
    )
    return carried >= 0.25 * len(lines)


def _outermost_numbers(words: list[Word], side: int) -> list[Word]:
    """The whole numbers in a column at one side of the page, from top to bottom."""
    numbers = [word for word in words if word.text.isdecimal() and len(word.text) < 6]
    if len(numbers) < _FEWEST_LINE_NUMBERS:
        return []
    outermost = max(numbers, key=lambda word: side * word.x)
    column = [word for word in numbers if word.overlap(outermost) > -0.5 * word.height]
    return sorted(column, key=lambda word: word.y)


def _count_lines_of(numbers: list[Word], words: list[Word]) -> bool:
    """Whether the numbers count lines of prose, and not the rows of a table or items of a list."""
    steps = [int(below.text) - int(above.text) for above, below in pairwise(numbers)]
    step = median(steps)
    if step not in (1, 5) or steps.count(int(step)) < 0.8 * len(steps):
        return False
    margin = around(numbers)
    beside = [word for word in words if margin.top < word.y < margin.bottom and not word.turned]
    if not beside or around(beside).overlap(margin) > 0:
        return False
    lines = lines_of(beside, [])
    prose = [line.text for line in lines if _is_long(line.text) and not line.has_amounts]
    every_line = len(lines) <= 1.6 * step * len(numbers)
    return every_line and 2 * len(prose) >= len(lines) and _runs_on(prose)
