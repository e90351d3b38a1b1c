"""Reads tables whose columns are shown only by the alignment of their words."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from masthead.reading.pdf.geometry import Box, RuledLine, Rules, Word, around
from masthead.reading.pdf.tables.bodies import body_of_figures, body_of_text, step
from masthead.reading.pdf.tables.columns import (
    Cells,
    Column,
    find_columns,
    fitted_to_header,
    into_cells,
)
from masthead.reading.pdf.tables.found import AlignedText, Found, PageTable
from masthead.reading.pdf.tables.grids import merged_rules
from masthead.reading.pdf.tables.headers import column_names, header_lines_in, lines_above
from masthead.reading.pdf.tables.lines import TYPED_RULE, Line, lines_of
from masthead.reading.pdf.tables.rows import PrintedRow, join_rows, rule_between
from masthead.reading.pdf.tables.values import UNIT, is_amount, is_value
from masthead.reading.pdf.wrapping import printed_width
from masthead.text import count_words

_MOST_WORDS = 20_000  # Beyond these, a page is a map or a plot.
_MOST_COLUMNS = 60
_FEWEST_ROWS = 3  # Without a header.
_TOP_LINES = 4  # The rest of the last page's table begins within these.

Taken = tuple[Found, list[Line]]  # With the lines that it was made from.


def unruled_tables(words: list[Word], rules: Rules) -> Iterator[tuple[Found, list[Word]]]:
    """Each table, with its words."""
    if len(words) > _MOST_WORDS:
        return
    typed = [RuledLine(w.y, w.left, w.right) for w in words if TYPED_RULE.fullmatch(w.text)]
    across = merged_rules([*rules.across, *typed])
    lines = lines_of(words, merged_rules(rules.down))
    stretches = [lines]
    for find, read in ((body_of_figures, _table_of_figures), (body_of_text, _table_of_text)):
        left_over = []
        for stretch in stretches:
            free = start = 0  # The first line that no table has taken, and the next to try.
            while start < len(stretch):
                stop = find(stretch, start)
                parts = stretch[free:start], stretch[start:stop], stretch[stop:]
                found = read(*parts, across) if stop > start else None
                if found and (not _is_fragment(found[0]) or (stretch is lines and not free)):
                    table, own = found
                    yield table, [word for line in own for word in line.words]
                    left_over.append(stretch[free : stretch.index(own[0])])
                    free = start = stretch.index(own[-1]) + 1
                else:
                    start = max(stop, start + 1)
            left_over.append(stretch[free:])
        stretches = left_over


def _is_fragment(found: Found) -> bool:
    return isinstance(found, PageTable) and found.is_fragment


def _table_of_figures(
    above: list[Line], body: list[Line], below: list[Line], rules: list[RuledLine]
) -> Taken | None:
    columns = find_columns(body)
    if not 1 < len(columns) <= _MOST_COLUMNS:
        return _in_doubt([], body)
    header, labels = lines_above(above, body[0], columns, rules)
    if not labels and (depth := header_lines_in(body, header, columns, rules)):
        header, body = [*header, *body[:depth]], body[depth:]
        columns = find_columns(body)
    if (stop := _before_repeat(header, body)) < len(body):
        body, below = body[:stop], []
        columns = find_columns(body)
    if len(columns) > 1 and not labels and _ends_in_panel_heading(header, body, columns):
        labels = [header.pop()]
    columns = fitted_to_header(columns, header)
    if len(columns) < 2:
        return _in_doubt(header, body)
    body = [*labels, *body]
    units = [body.pop(0)] if header and _is_unit_of_all(body) else []
    placed = [into_cells(line, columns) for line in body]
    cells = [
        _heading_first(line, each, columns) for line, (each, _) in zip(body, placed, strict=True)
    ]
    if _is_chart(cells) or not _has_figures(cells):
        return None
    if any(crowded for _, crowded in placed) or not _is_regular(cells, columns, header):
        return _in_doubt([*header, *units], body)
    rows, body = _rows_with_last_wrap(body, cells, below, columns, rules)
    table = _table(header, body, rows, columns, rules)
    table.shared += [line.text for line in units]
    header = [*header, *units]
    count = sum(any(row.cells[1:]) for row in rows)
    names = len(set(table.rows[0].cells[1:]) - {""}) if table.header_rows else 0
    if count >= _FEWEST_ROWS or (2 * names >= len(columns) - 1 and count * names > 1):
        return table, [*header, *body]
    if len(above) - len(header) < _TOP_LINES and (count > 1 or len(columns) > 2):
        table.is_fragment = True
        return table, [*header, *body]
    return None


def _table_of_text(
    above: list[Line], body: list[Line], below: list[Line], rules: list[RuledLine]
) -> Taken | None:
    """Without figures to go by, only short cells in strict columns are taken for a table."""
    columns = find_columns(body)
    if not 2 < len(columns) <= _MOST_COLUMNS or not all(c.is_aligned for c in columns):
        return None
    ruled = [
        n for n, pair in enumerate(pairwise(body[:4]), 1) if rule_between(*pair, rules, columns[-1])
    ]
    header, body = body[: min(ruled, default=1)], body[min(ruled, default=1) :]
    if not body or len(max(header, key=lambda line: len(line.phrases)).phrases) < len(columns) - 1:
        return None
    cells = [into_cells(line, columns)[0] for line in body]
    rows, body = _rows_with_last_wrap(body, cells, below, columns, rules)
    texts = [text.strip() for row in rows for text in row.cells if text]
    full = sum(all(row.cells) for row in rows)
    is_form = sum(":" in text or "：" in text for text in texts) > 0.25 * len(texts)
    shortest = min(median(count_words(p.text) for p in column.phrases) for column in columns)
    if full < max(_FEWEST_ROWS, 0.6 * len(rows)) or is_form or shortest > 3:
        return None
    return _table(header, body, rows, columns, rules), [*header, *body]


def _table(
    header: list[Line],
    body: list[Line],
    rows: list[PrintedRow],
    columns: list[Column],
    rules: list[RuledLine],
) -> PageTable:
    box = around([*header, *body])
    names, shared = column_names(header, columns, rules)
    rows = [PrintedRow(names, around(header)), *rows] if any(names) else rows
    edges = [box.left, *((a.right + b.left) / 2 for a, b in pairwise(columns)), box.right]
    wide = [PrintedRow(cells, Box(box.left, at.top, box.right, at.bottom)) for cells, at in rows]
    middles = [column.x for column in columns]
    return PageTable(box, edges, wide, middles, header_rows=int(any(names)), shared=shared)


def _rows_with_last_wrap(
    body: list[Line],
    cells: list[Cells],
    below: list[Line],
    columns: list[Column],
    rules: list[RuledLine],
) -> tuple[list[PrintedRow], list[Line]]:
    """The rows and their lines, with any line below the body that finishes its last row."""
    signs = min(phrase.words[0].left for phrase in columns[1].phrases)
    room = max(columns[0].right, signs - 3 * body[0].height)
    rows = join_rows(cells, room, rules)
    for line in below[:3]:
        inside = all(sum(p.overlap(column) > 0 for column in columns) == 1 for p in line.phrases)
        if not inside or step(body[-1], line) > 1.5 or any(is_value(p.text) for p in line.phrases):
            break
        cells = [*cells, into_cells(line, columns)[0]]
        longer = join_rows(cells, room, rules)
        if len(longer) > len(rows):
            break
        rows, body = longer, [*body, line]
    return rows, body


def _before_repeat(header: list[Line], body: list[Line]) -> int:
    """How many lines of the body come before a second header, which begins as the first does."""
    openings = {line.phrases[0].text for line in header if len(line.phrases) > 1}
    openings = {text for text in openings if not is_value(text)}
    for index, line in enumerate(body):
        if index and line.phrases[0].text in openings and len(line.phrases) > 1:
            return max((n + 1 for n in range(index) if body[n].has_amounts), default=len(body))
    return len(body)


def _ends_in_panel_heading(header: list[Line], body: list[Line], columns: list[Column]) -> bool:
    """Whether the header's last line is only the first of the headings among the figures."""
    if len(header) < 2 or len(header[-2].phrases) < 2:
        return False
    return _is_panel_heading(header[-1], columns) and any(
        _is_panel_heading(line, columns) for line in body
    )


def _is_unit_of_all(body: list[Line]) -> bool:
    """Whether the first line gives a unit, and no later line gives another."""
    units = [line for line in body if len(line.phrases) == 1 and UNIT.search(line.text)]
    return units == body[:1] and len(body) > 1 and body[0].text.lower().startswith(("(", "in "))


def _is_panel_heading(line: Line, columns: list[Column]) -> bool:
    """Whether a line is one text that stands above the figures, and heads the rows below it."""
    touched = [column for column in columns if line.overlap(column) > 0]
    among_figures = line.left > columns[0].right and all(column.is_numeric for column in touched)
    wordy = len(touched) != 1 or bool(UNIT.search(line.text))
    return len(line.phrases) == 1 and among_figures and wordy and not is_amount(line.text)


def _heading_first(line: Line, cells: Cells, columns: list[Column]) -> Cells:
    if _is_panel_heading(line, columns):
        return [line.phrases[0], *[None] * (len(columns) - 1)]
    return cells


def _has_figures(lines: list[Cells]) -> bool:
    """Whether a column holds mostly amounts. Numbers strewn through prose form no such column."""
    for column in list(zip(*lines, strict=True))[1:]:
        texts = [cell.text for cell in column if cell]
        amounts = [text for text in texts if is_amount(text)]
        if 2 * len(amounts) > len(texts) and any(map(str.isdecimal, "".join(amounts))):
            return True
    return False


def _is_chart(lines: list[Cells]) -> bool:
    """Whether the first column counts down in even steps, as the axis of a chart does."""
    labels = [line[0].text.strip("%$€£").replace(",", "") for line in lines if line[0]]
    ticks = [float(label) for label in labels if label.replace(".", "", 1).isdecimal()]
    steps = {round(below - above, 6) for above, below in pairwise(ticks)}
    years = bool(ticks) and 1900 < min(ticks) < 2100
    return (
        len(ticks) > 2
        and len(steps) == 1
        and steps.pop() < 0
        and not years
        and (ticks[-1] == 0 or len(lines[0]) == 2 or len(ticks) < len(lines))
    )


def _is_regular(lines: list[Cells], columns: list[Column], header: list[Line]) -> bool:
    """Whether the rows have labels and the columns are straight, unlike the labels of a chart."""
    rows = [line for line in lines if any(cell and is_amount(cell.text) for cell in line[1:])]
    labels = sum(bool(line[0] or (line[1] and not is_amount(line[1].text))) for line in lines)
    straight = sum(column.is_aligned for column in columns[1:] if column.is_numeric)
    numeric = sum(column.is_numeric for column in columns[1:])
    named = any(len(line.phrases) >= len(columns) - 1 for line in header)
    lonely = 0 if named or len(rows) < 4 else sum(len(column.phrases) == 1 for column in columns)
    return labels >= 0.4 * len(rows) and straight >= 0.8 * numeric and 3 * lonely <= len(columns)


def _in_doubt(header: list[Line], body: list[Line]) -> Taken | None:
    """Keep the page's alignment, if there are enough rows of figures for it to matter."""
    if sum(len(line.amounts) > 1 for line in body) < 2:
        return None
    lines = [*header, *body]
    box = around(lines)
    letter = median(word.width / printed_width(word.text) for line in lines for word in line.words)
    texts = [_spaced(line, box.left, max(letter, 1)) for line in lines]
    if any(text.startswith(" ") for text in texts):
        texts = [f"| {text}" for text in texts]  # A passage would lose its leading spaces.
    spaced = list(zip(texts[len(header) :], body, strict=True))
    rows = [(text, Box(box.left, line.top, box.right, line.bottom)) for text, line in spaced]
    return AlignedText(box, texts[: len(header)], rows), lines


def _spaced(line: Line, margin: float, letter: float) -> str:
    text = ""
    for phrase in line.phrases:
        start = round((phrase.left - margin) / letter)
        text += " " * max(start - printed_width(text), 2 if text else 0) + phrase.text
    return text
