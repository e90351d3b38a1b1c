"""Reads the tables whose cells are drawn with lines."""

from collections import defaultdict
from itertools import pairwise

from masthead.reading.layout.cells import merged_copy
from masthead.reading.pdf.geometry import Box, Word, around, in_order, line_text, running_text
from masthead.reading.pdf.tables.bodies import step
from masthead.reading.pdf.tables.columns import Cells
from masthead.reading.pdf.tables.found import PageTable
from masthead.reading.pdf.tables.grids import Cell, Grid
from masthead.reading.pdf.tables.lines import Line, Phrase, level_words, lines_of
from masthead.reading.pdf.tables.rows import PrintedRow, join_rows, would_fit
from masthead.reading.pdf.tables.values import CLOSER, CURRENCY, NUMBER, is_amount
from masthead.reading.pdf.wrapping import is_wrapped_figure, join_lines
from masthead.text import has_cjk

_LEAST_FILLED = 0.2  # An emptier grid belongs to a chart.
_EMPTY_LINE = 1.9  # Between the middles of the lines around it, in sizes of type.
_SLIVER, _NEXT_LINE = 12, 22  # Points.


def ruled_table(grid: Grid, inside: list[Word], outside: list[Word]) -> PageTable | None:
    """None if the grid is no table, or rules only a part of one, whose alignment must be read."""
    owners = grid.owners()
    words: dict[Cell, list[Word]] = defaultdict(list)
    for word in inside:
        if place := grid.cell_at(word.x, word.y):
            words[owners[place]].append(word)
    if len(words) < max(2, _LEAST_FILLED * len(set(owners.values()))):
        return None
    lines = {cell: lines_of([w for w in held if not w.turned], []) for cell, held in words.items()}
    if _hides_columns(lines) or _goes_on_outside(grid, lines, outside):
        return None
    texts = {cell: _text(held, lines[cell]) for cell, held in words.items()}
    rows = []
    for row, (top, bottom) in enumerate(pairwise(grid.ys)):
        cells = [owners[row, column] for column in range(len(grid.xs) - 1)]
        own = [lines.get(cell, []) if cell == (row, n) else [] for n, cell in enumerate(cells)]
        whole = [texts.get(cell, "") for cell in cells]
        whole = [
            text if cells[n] == (row, n) else merged_copy(text) for n, text in enumerate(whole)
        ]
        band = Box(grid.xs[0], top, grid.xs[-1], bottom)
        below = {owners.get((row + 1, n)) for n in range(len(cells))}
        # A cell that is merged over several bands is true of every row in them.
        merged = [cell[0] != row or cell in below for cell in cells]
        own = [[] if spans else held for held, spans in zip(own, merged, strict=True)]
        if _holds_rows(own, grid):
            kept = [text if spans else "" for text, spans in zip(whole, merged, strict=True)]
            rows += _rows_in(band, own, kept, grid)
        else:
            rows.append(PrintedRow(whole, band))
    edges = list(grid.xs)
    _drop_slivers(rows, edges)
    _attach_signs(rows, edges)
    last = lines.get((len(grid.ys) - 2, 0), [])[-1:]
    full = any(line.right + 1.6 * line.height > grid.xs[1] and has_cjk(line.text) for line in last)
    return PageTable(grid.box, edges, rows, ruled=True, label_runs_on=full)


def _text(words: list[Word], lines: list[Line]) -> str:
    if any(word.turned for word in words):
        return join_lines(running_text(in_order(words)).splitlines())
    return join_lines([line.text for line in lines] or [line_text(words)])


def _hides_columns(cells: dict[Cell, list[Line]]) -> bool:
    """Whether many cells hold several columns, with no rule between them."""
    with_figures = [
        line
        for lines in cells.values()
        for line in lines
        if any(NUMBER.fullmatch(phrase.text) for phrase in line.phrases)
    ]
    split = sum(
        any(not p.text.startswith("(") and NUMBER.fullmatch(p.text) for p in line.phrases[1:])
        for line in with_figures
    )
    return split > 1 and split > 0.25 * len(with_figures)


def _goes_on_outside(grid: Grid, cells: dict[Cell, list[Line]], outside: list[Word]) -> bool:
    """Whether the rules leave out a table's header, its labels or some of its rows."""
    box, enough = grid.box, min(2, len(grid.xs) - 2)
    figures = [cell for cell, lines in cells.items() if any(is_amount(one.text) for one in lines)]
    reach = _NEXT_LINE if figures else 2 * _NEXT_LINE
    over = Box(box.left, box.top - reach, box.right, box.top)
    under = Box(box.left, box.bottom, box.right, box.bottom + reach)
    above, below = (lines_of(filter(area.holds, outside), []) for area in (over, under))
    if not figures:
        return len(grid.ys) <= 4 and sum(line.has_amounts for line in below) > 1
    if any(len(line.amounts) >= enough for line in above + below):
        return True
    unnamed = sum(row == 0 for row, _ in figures) >= enough
    if unnamed and any(len(line.phrases) >= max(2, len(grid.xs) - 2) for line in above):
        return True
    first = [line for cell in figures if cell[1] == 0 for line in cells[cell]]
    beside = [word for word in outside if word.right < box.left and box.top < word.y < box.bottom]
    labelled = sum(any(word.is_level_with(line) for word in beside) for line in first)
    return len(first) > 1 and labelled > 0.8 * len(first)


def _holds_rows(cells: list[list[Line]], grid: Grid) -> bool:
    """Whether the band between two horizontal rules holds several rows, and not one that wraps."""
    if sum(len(lines) > 1 for lines in cells) < 2:
        return False
    labels = next(lines for lines in cells if lines)
    for lines in cells[1:]:
        amounts = [line for line in lines if is_amount(line.text) and line.text[0] not in "(["]
        labelled = sum(any(line.is_level_with(label) for label in labels) for line in amounts)
        if labelled > 1 and not is_wrapped_figure([line.text for line in lines]):
            return True
    # Among texts, a row begins after an empty line in two columns at once.
    spaced = [b for lines in cells for a, b in pairwise(lines) if step(a, b) > _EMPTY_LINE]
    if any(one in spaced and sum(map(one.is_level_with, spaced)) > 1 for one in labels):
        return True
    # Or it begins where the line above had room left, in two columns at once.
    breaks = [
        below
        for lines, right in zip(cells, grid.xs[1:], strict=True)
        for above, below in pairwise(lines)
        if would_fit(above.phrases[-1], below.phrases[0], right - above.height)
        and not below.text[0].islower()
    ]
    starts = sum(
        label in breaks and sum(label.is_level_with(other) for other in breaks) > 1
        for label in labels
    )
    return starts >= max(2, len(grid.ys) - 2, 0.4 * max(map(len, cells)))


def _rows_in(band: Box, cells: list[list[Line]], kept: list[str], grid: Grid) -> list[PrintedRow]:
    column_of = {word: n for n, lines in enumerate(cells) for line in lines for word in line.words}
    printed: list[Cells] = []
    for level in level_words(column_of):
        groups = ([word for word in level if column_of[word] == n] for n in range(len(cells)))
        printed.append([Phrase.of(group) if group else None for group in groups])
    room = grid.xs[1] - around(level_words(column_of)[0]).height / 2
    return [
        PrintedRow(
            [
                own or (merged_copy(shared) if number else shared)
                for own, shared in zip(texts, kept, strict=True)
            ],
            Box(band.left, box.top, band.right, box.bottom),
        )
        for number, (texts, box) in enumerate(join_rows(printed, room, []))
    ]


def _drop_slivers(rows: list[PrintedRow], edges: list[float]) -> None:
    """Remove the narrow, empty columns that double lines and padding make."""
    for place in reversed(range(len(edges) - 1)):
        beside = [n for n in (place - 1, place + 1) if 0 <= n < len(edges) - 1]
        empty = all(row.cells[place] in ("", *(row.cells[n] for n in beside)) for row in rows)
        if empty and edges[place + 1] - edges[place] < _SLIVER and len(edges) > 3:
            for row in rows:
                if row.cells[place : place + 2] == 2 * [row.cells[place]]:
                    row.cells[place + 1] = row.cells[place]  # The cell, in place of its copy.
                del row.cells[place]
            del edges[min(place + 1, len(edges) - 2)]


def _attach_signs(rows: list[PrintedRow], edges: list[float]) -> None:
    """Join a column that holds only currency signs, or only closing signs, to its figures."""
    for place in reversed(range(1, len(edges) - 2)):
        pairs = [(row.cells[place], row.cells[place + 1]) for row in rows]
        differing = [(left, right) for left, right in pairs[1:] if left != right]
        lefts, rights = ({pair[side] for pair in differing} - {""} for side in (0, 1))
        signs_left = lefts and all(map(CURRENCY.fullmatch, lefts))
        signs_right = rights and all(CLOSER.fullmatch(text) and text[0] in "%)" for text in rights)
        if (signs_left and any(map(is_amount, rights))) or (signs_right and lefts):
            for row, (left, right) in zip(rows, pairs, strict=True):
                space = " " if row is rows[0] and not is_amount(left + right) else ""
                text = left if left == right else f"{left}{space}{right}".strip()
                row.cells[place : place + 2] = [text]
            del edges[place + 1]
