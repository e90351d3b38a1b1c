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

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from masthead.reading.grids import SLACK, Cell, Grid, RuledLine, find_grids
from masthead.reading.headers import is_figure
from masthead.reading.wrapping import join_lines

_MOST_OBJECTS = 20_000  # Beyond these, a page is a map or a plot.
_MOST_POINTS = 20_000
_LEAST_FILLED = 0.2  # An emptier grid belongs to a chart.
_WIDE = 0.6
_MOST_GRIDS = 40
_SCAN_CHARACTERS = 40  # A scanner may add a stamp or a page number as text.
_NOT_TEXT = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")

Point = tuple[float, float]


@dataclass
class PageTable:
    edges: list[float]  # Of its columns.
    rows: list[list[str]]


@dataclass
class _Letter:
    index: int
    text: str  # With the spaces that follow it.
    x: float
    y: float
    height: float


def read_parts(page: pdfium.PdfPage) -> list[str | PageTable] | None:
    """The page's parts in order, or None if it shows something that cannot be read as text."""
    letters = page.get_textpage()
    text: str = letters.get_text_range()
    if len(text.strip()) < _SCAN_CHARACTERS and _is_picture(page, has_text=bool(text.strip())):
        return None
    if len(_NOT_TEXT.findall(text)) > len(text) / 3:
        return None  # Its fonts do not say which letters they draw.
    upright = _upright(letters)
    grids = list(islice(find_grids(*_rules(page, upright)), _MOST_GRIDS))
    return _with_tables(list(_letters(letters, upright)), grids) if grids else [text]


def _is_picture(page: pdfium.PdfPage, *, has_text: bool) -> bool:
    width, height = page.get_size()
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > (0.8 * width * height if has_text else 0))


def _upright(letters: pdfium.PdfTextPage) -> pdfium.PdfMatrix:
    """Turns the page so that most of its text runs to the right, and y downwards."""
    matrix, count = raw.FS_MATRIX(), letters.count_chars()
    directions = [(1, 0)]
    for index in range(0, count, count // 20 + 1):
        if not raw.FPDFText_IsGenerated(letters, index):
            raw.FPDFText_GetMatrix(letters, index, matrix)
            level = abs(matrix.a) >= abs(matrix.b)
            sign = 1 if (matrix.a if level else matrix.b) >= 0 else -1
            directions.append((sign, 0) if level else (0, sign))
    cos, sin = max(directions, key=directions.count)
    return pdfium.PdfMatrix(cos, sin, sin, -cos)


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


def _letters(letters: pdfium.PdfTextPage, upright: pdfium.PdfMatrix) -> Iterator[_Letter]:
    box = raw.FS_RECTF()
    last = None
    for index in range(letters.count_chars()):
        character = chr(min(raw.FPDFText_GetUnicode(letters, index), 0x10FFFF))
        if last and (character.isspace() or "\udc00" <= character <= "\udfff"):
            paired = (last.text + character).encode("utf-16", "surrogatepass")
            last.text = paired.decode("utf-16", "ignore")
        elif not character.isspace():
            raw.FPDFText_GetLooseCharBox(letters, index, box)
            x0, y0, x1, y1 = upright.on_rect(box.left, box.bottom, box.right, box.top)
            yield (last := _Letter(index, character, (x0 + x1) / 2, (y0 + y1) / 2, y1 - y0))


def _with_tables(letters: list[_Letter], grids: list[Grid]) -> list[str | PageTable]:
    if not letters:
        return []
    text_width = max(letter.x for letter in letters) - min(letter.x for letter in letters)
    found: list[tuple[Grid, PageTable, int]] = []  # Each with the index of its first letter.
    for grid in grids:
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
    parts: list[str | PageTable] = ["".join(prose[0])]
    for table, following in zip(tables, prose[1:], strict=True):
        parts += [table, "".join(following)]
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
    return ["".join(letter.text for letter in line).strip() for line in lines]
