"""One page of a PDF, as its prose and its ruled tables.

pdfium gives text in the order it was drawn. That keeps columns of prose apart, but scatters
the cells of a table, so those are placed by the lines around them.
"""

import ctypes
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from masthead.reading.layout.headers import is_figure
from masthead.reading.pdf.annotations import Entry, annotations
from masthead.reading.pdf.letters import Box, PageLetters
from masthead.reading.pdf.tables.grids import SLACK, Cell, Grid, RuledLine, find_grids
from masthead.reading.pdf.wrapping import join_lines

_MOST_OBJECTS = 20_000  # Beyond these, a page is a map or a plot.
_MOST_POINTS = 20_000
_LEAST_FILLED = 0.2  # An emptier grid belongs to a chart.
_WIDE = 0.6
_MOST_GRIDS = 40
# A scanner or a court may add a stamp as text: a few words anywhere, or more in the margins.
_FEW_CHARACTERS, _STAMP_CHARACTERS, _MARGIN = 40, 400, 0.1
_OUTLINED_LETTERS = 100  # So many shapes on a page without text may be letters.
_NOT_TEXT = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")

Point = tuple[float, float]


@dataclass
class PageTable:
    edges: list[float]  # Of its columns.
    rows: list[list[str]]


@dataclass
class _Letter:
    index: float
    text: str  # With the spaces that follow it.
    x: float
    y: float
    height: float


class PrintedPage(NamedTuple):
    parts: list[str | PageTable]
    needs_ocr: bool = False  # It shows something that cannot be read as text.
    by_ocr: bool = False


def read_parts(page: pdfium.PdfPage) -> PrintedPage:
    letters = PageLetters(page.get_textpage())
    text = "".join(letters.texts).strip()
    if len(_NOT_TEXT.findall(text)) > len(text) / 3:
        return PrintedPage([], needs_ocr=True)  # Its fonts do not say which letters they draw.
    if text and letters.is_invisible():
        return PrintedPage([text], by_ocr=True)
    across, down = _rules(page, letters.upright)
    entries, struck = annotations(page, letters.upright)
    striking = letters.mend(across, struck)
    rules = (line for line in across if line not in striking)
    grids = list(islice(find_grids(rules, down), _MOST_GRIDS))
    scanned = len(text) < _STAMP_CHARACTERS and not entries and _is_scan(page, letters, text)
    if not grids and not entries:
        return PrintedPage([_whole("".join(letters.texts))], scanned)
    placed = _with_entries(list(_letters(letters)), entries, grids)
    return PrintedPage(_with_tables(placed, grids), scanned)


def _whole(text: str) -> str:
    """pdfium gives a character beyond the first 65,536 as two halves."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _is_scan(page: pdfium.PdfPage, letters: PageLetters, text: str) -> bool:
    width, height = page.get_size()
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    if not text:
        return bool(covered or raw.FPDFPage_CountObjects(page) > _OUTLINED_LETTERS)
    _, top, _, bottom = letters.upright.on_rect(*page.get_bbox())
    margin = _MARGIN * (bottom - top)
    stamped = all(not top + margin < letter.y < bottom - margin for letter in _letters(letters))
    return bool(covered > (0.4 if stamped else 0.8) * width * height) and (
        stamped or len(text) < _FEW_CHARACTERS
    )


def _rules(
    page: pdfium.PdfPage, upright: pdfium.PdfMatrix
) -> tuple[list[RuledLine], list[RuledLine]]:
    across: list[RuledLine] = []
    down: list[RuledLine] = []
    for (x0, y0), (x1, y1) in islice(_strokes(page, upright), _MOST_POINTS):
        width, height = abs(x1 - x0), abs(y1 - y0)
        if height <= SLACK < width:
            across.append(RuledLine((y0 + y1) / 2, min(x0, x1), max(x0, x1)))
        elif width <= SLACK < height:
            down.append(RuledLine((x0 + x1) / 2, min(y0, y1), max(y0, y1)))
    return across, down


def _strokes(page: pdfium.PdfPage, upright: pdfium.PdfMatrix) -> Iterator[tuple[Point, Point]]:
    """Each stroked line, and each filled shape's diagonal: Office draws lines as thin boxes."""
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    for path in islice(page.get_objects([raw.FPDF_PAGEOBJ_PATH]), _MOST_OBJECTS):
        matrix, holder = path.get_matrix(), path.container
        while holder is not None:
            matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
        raw.FPDFPath_GetDrawMode(path, filled, stroked)
        for points in _outlines(path, matrix.multiply(upright)):
            if stroked.value:
                yield from pairwise(points)
            elif filled.value:
                xs, ys = zip(*points, strict=True)
                yield (min(xs), min(ys)), (max(xs), max(ys))


def _outlines(path: pdfium.PdfObject, matrix: pdfium.PdfMatrix) -> list[list[Point]]:
    outlines: list[list[Point]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(min(raw.FPDFPath_CountSegments(path), _MOST_POINTS)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not outlines or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x.value, y.value))
    return outlines


def _letters(letters: PageLetters) -> Iterator[_Letter]:
    last = None
    for index, text in enumerate(letters.texts):
        if last and (text.isspace() or "\udc00" <= text <= "\udfff"):
            last.text += text
        elif text.strip():
            yield (last := _letter_in(letters.box(index), index, text))


def _letter_in(box: Box, index: float, text: str) -> _Letter:
    middle = (box.left + box.right) / 2, (box.top + box.bottom) / 2
    return _Letter(index, text, *middle, box.height)


def _with_entries(letters: list[_Letter], entries: list[Entry], grids: list[Grid]) -> list[_Letter]:
    """Put each entry of a form beside the words that ask for it, or else give it its own name."""
    placed = []
    for entry in sorted(entries, key=lambda entry: (round(entry.box.top), entry.box.left)):
        own = _letter_in(entry.box, len(letters) and letters[-1].index + 1, "")
        level = [
            letter for letter in letters if entry.box.top - 2 < letter.y < entry.box.bottom + 2
        ]
        before = max((one for one in level if one.x < own.x), key=lambda one: one.x, default=None)
        after = min((one for one in level if one.x > own.x), key=lambda one: one.x, default=None)
        if entry.is_tick and after and after.x - entry.box.right < 2 * after.height:
            own.index, own.text = after.index - 0.5, f"{entry.text} "
        elif before or any(grid.cell_at(own.x, own.y) for grid in grids):
            before = before or _Letter(own.index, "", 0, 0, own.height)
            word = before.text.rstrip()
            own.index, own.text = (
                before.index + 0.5,
                f" {entry.text}{before.text[len(word) :] or ' '}",
            )
            before.text, own.height = word, before.height
        else:
            label = _words_above(entry.box, letters) or entry.name
            own.text = f"\n{label.rstrip(':')}: {entry.text}\n" if label else f"\n{entry.text}\n"
        placed.append(own)
    return sorted(letters + placed, key=lambda letter: letter.index)


def _words_above(box: Box, letters: list[_Letter]) -> str:
    above = (
        letter.text
        for letter in letters
        if box.left - SLACK < letter.x < box.right and 0 < box.top - letter.y < 1.3 * letter.height
    )
    return " ".join("".join(above).split())


def _with_tables(letters: list[_Letter], grids: list[Grid]) -> list[str | PageTable]:
    if not letters:
        return []
    text_width = max(letter.x for letter in letters) - min(letter.x for letter in letters)
    found: list[tuple[Grid, PageTable, float]] = []  # Each with the index of its first letter.
    # The smallest first, so that a table in a cell of another takes its own letters.
    for grid in sorted(grids, key=lambda grid: grid.ys[-1] - grid.ys[0]):
        owners = grid.owners()
        cells: dict[Cell, list[_Letter]] = defaultdict(list)
        outside: list[_Letter] = []
        for letter in letters:
            place = grid.cell_at(letter.x, letter.y)
            (cells[owners[place]] if place else outside).append(letter)
        if table := _table(grid, owners, cells):
            found.append((grid, table, min(cell[0].index for cell in cells.values())))
            letters = outside
    # Text belongs above or below a table that crosses the page, whenever it was drawn.
    wide = all(grid.xs[-1] - grid.xs[0] > _WIDE * text_width for grid, _, _ in found)
    starts = [grid.ys[0] if wide else first for grid, _, first in found]
    tables = [found[index][1] for index in sorted(range(len(found)), key=starts.__getitem__)]
    starts.sort()
    prose: list[list[str]] = [[] for _ in range(len(tables) + 1)]
    for letter in letters:
        prose[bisect(starts, letter.y if wide else letter.index)].append(letter.text)
    parts: list[str | PageTable] = [_whole("".join(prose[0]))]
    for table, following in zip(tables, prose[1:], strict=True):
        parts += [table, _whole("".join(following))]
    return parts


def _table(
    grid: Grid, owners: dict[Cell, Cell], cells: dict[Cell, list[_Letter]]
) -> PageTable | None:
    if len(cells) < max(2, _LEAST_FILLED * len(set(owners.values()))):
        return None
    lines = {cell: _lines(letters) for cell, letters in cells.items()}
    if any(len(held) > 2 and all(map(is_figure, held)) for held in lines.values()):
        return None  # Only its columns are ruled, so its rows are the lines of the text.
    texts = {cell: join_lines(held) for cell, held in lines.items()}
    rows: list[list[str]] = [[] for _ in grid.ys[1:]]
    for (row, _), owner in owners.items():
        rows[row].append(texts.get(owner, ""))
    return PageTable(grid.xs, rows)


def _lines(letters: list[_Letter]) -> list[str]:
    lines = [[letters[0]]]
    for letter in letters[1:]:
        first = lines[-1][0]
        if abs(letter.y - first.y) > 0.6 * max(letter.height, first.height):
            lines.append([])
        lines[-1].append(letter)
    lines.sort(key=lambda line: line[0].y)
    return [_whole("".join(letter.text for letter in line)).strip() for line in lines]
