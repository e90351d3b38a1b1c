"""Finds the runs of lines that may be the body of a table without rules."""

from itertools import pairwise
from statistics import median

from masthead.reading.pdf.geometry import Box
from masthead.reading.pdf.tables.lines import Line, Phrase
from masthead.reading.pdf.tables.values import INTRODUCES, TITLE, is_amount, is_period, is_value

# Distances between the middles of lines, as multiples of the size of the type.
_WIDEST_STEP, _WIDE_STEP = 4.5, 2.2
_MOST_LINES_BETWEEN_ROWS = 7
_RECENT_ROWS = 30


def body_of_figures(lines: list[Line], start: int) -> int:
    """Where a body that begins at `start` stops. It has no lines unless that one has amounts.

    Subheadings and wrapped labels between the rows belong to it.
    """
    if not lines[start].has_amounts:
        return start
    return _without_strays(lines, range(start, _last_row(lines, start) + 1)).stop


def body_of_text(lines: list[Line], start: int) -> int:
    """Likewise for lines of three phrases or more, and the wrapped cells between them."""
    if len(lines[start].phrases) < 3:
        return start
    last = start
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if step(lines[index - 1], line) > 3 or _crosses_columns(line, lines[last]):
            break
        if len(line.phrases) > 2:
            last = index
    return last + 1


def step(above: Box, below: Box) -> float:
    """The distance between two lines, in multiples of the size of their type."""
    return (below.y - above.y) / max(above.height, below.height)


def _last_row(lines: list[Line], start: int) -> int:
    rows = [lines[start]]
    last, crossings = start, 0
    for index in range(start + 1, len(lines)):
        line, distance = lines[index], step(lines[index - 1], lines[index])
        amounts = [phrase for row in rows[-_RECENT_ROWS:] for phrase in row.amounts]
        if distance > _WIDEST_STEP or index - last > _MOST_LINES_BETWEEN_ROWS:
            break
        if _introduces_table(line) or _is_new_header(line, amounts, distance, len(rows)):
            break
        if line.has_amounts:
            interrupted = crossings or distance > _WIDE_STEP
            if interrupted and 2 * len(_under(line.amounts, amounts)) < len(line.amounts):
                break
            rows.append(line)
            last, crossings = index, 0
        elif _is_sentence(line, amounts):
            crossings += 1
            if crossings > 1 or line.text.endswith((".", "。")):
                break
        elif index == last + 1 and distance < _WIDE_STEP and _is_thin_row(line, amounts):
            last = index
    return last


def _introduces_table(line: Line) -> bool:
    is_sentence = len(line.phrases) == 1 and len(line.words) > 5 and line.text[0].isupper()
    return bool(TITLE.match(line.text) or (is_sentence and INTRODUCES.search(line.text)))


def _under(phrases: list[Phrase], amounts: list[Phrase]) -> list[Phrase]:
    """Those of the phrases that stand in a column of the amounts."""
    return [one for one in phrases if any(one.overlap(other) > -one.height for other in amounts)]


def _is_new_header(line: Line, amounts: list[Phrase], distance: float, rows: int) -> bool:
    """Whether a line has names or years where the rows above it have amounts."""
    if line.has_amounts:
        return False
    left = min(phrase.left for phrase in amounts) - 4 * line.height
    names = [phrase for phrase in line.phrases if phrase.left > left]
    if not all(is_period(name.text) for name in names):
        names = _under(names, amounts)
    labelled = line.phrases[0].left <= left
    years = [name for name in names if is_period(name.text)]
    if len(names) < 2:
        return bool(years) and distance > _WIDE_STEP
    if len(years) == len(names) and all(year.text.isdecimal() for year in years):
        steps = {abs(int(a.text) - int(b.text)) for a, b in pairwise(years)}
        return not labelled or min(steps) == 1  # Amounts, too, may lie near 2000.
    return rows > 1 and (not labelled or bool(years) or distance > _WIDE_STEP)


def _is_sentence(line: Line, amounts: list[Phrase]) -> bool:
    """Whether text runs from among the labels through the first column of amounts."""
    first = min(amounts, key=lambda phrase: phrase.right)
    return any(
        phrase.left < first.left - 6 * phrase.height and phrase.right > first.right
        for phrase in line.phrases
    )


def _is_thin_row(line: Line, amounts: list[Phrase]) -> bool:
    """A last row with no amount beside a label: a bare total, or words in place of amounts."""
    cells = _under(line.phrases, amounts)
    if len(line.phrases) == 1:
        return bool(cells) and is_amount(line.text)
    return len(cells) == len(line.phrases) - 1 and all(
        is_value(cell.text) or len(cell.words) < 3 for cell in cells
    )


def _crosses_columns(line: Line, row: Line) -> bool:
    return any(sum(phrase.overlap(cell) > 0 for cell in row.phrases) > 1 for phrase in line.phrases)


def _without_strays(lines: list[Line], body: range) -> range:
    """Leave out a page's foot, which has a number too but stands apart and has fewer cells."""
    if len(body) < 4:
        return body
    usual = median(step(lines[index], lines[index + 1]) for index in body[:-1])
    cells = median(len(lines[index].phrases) for index in body if lines[index].has_amounts)
    last = lines[body[-1]]
    if step(lines[body[-2]], last) > 1.8 * usual and len(last.phrases) < cells:
        return range(body.start, max(n for n in body[:-1] if lines[n].has_amounts) + 1)
    return body
