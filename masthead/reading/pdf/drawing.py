"""The horizontal and vertical lines that are drawn on a PDF page."""

import ctypes
from collections.abc import Iterator
from itertools import islice, pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from masthead.reading.pdf.geometry import SLACK, RuledLine, Rules

_MOST_OBJECTS = 20_000  # Beyond these, a page is a map or a plot.
_MOST_POINTS = 20_000

Point = tuple[float, float]


def drawn_rules(page: pdfium.PdfPage, upright: pdfium.PdfMatrix) -> Rules:
    rules = Rules([], [])
    for (x0, y0), (x1, y1) in islice(_strokes(page, upright), _MOST_POINTS):
        width, height = abs(x1 - x0), abs(y1 - y0)
        if height <= SLACK < width:
            rules.across.append(RuledLine((y0 + y1) / 2, min(x0, x1), max(x0, x1)))
        elif width <= SLACK < height:
            rules.down.append(RuledLine((x0 + x1) / 2, min(y0, y1), max(y0, y1)))
    return rules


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
