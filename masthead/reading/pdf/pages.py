"""Reads one page of a PDF, or finds that it needs OCR."""

import re

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from masthead.reading.pdf.annotations import annotations
from masthead.reading.pdf.drawing import drawn_rules
from masthead.reading.pdf.forms import with_entries
from masthead.reading.pdf.geometry import Rules, Word
from masthead.reading.pdf.layout import PrintedPage, lay_out, page_grids
from masthead.reading.pdf.letters import PageLetters
from masthead.reading.pdf.places import Frame
from masthead.reading.pdf.tables.grids import merged_rules
from masthead.reading.pdf.words import page_words

# A scanner or a court may add a stamp as text: a few words anywhere, or more in the margins.
_FEW_CHARACTERS, _STAMP_CHARACTERS, _MARGIN = 40, 400, 0.1
_OUTLINED_LETTERS = 100  # So many shapes on a page without text may be letters.
_NOT_TEXT = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_QUARTER_TURN = np.array([[0, -1, 1], [1, 0, 0], [0, 0, 1]])  # Clockwise, of shares of a page.


def read_page(page: pdfium.PdfPage, number: int) -> PrintedPage:
    letters = PageLetters(page.get_textpage())
    frame = Frame(number, _to_shares(page, letters.upright))
    text = "".join(letters.texts).strip()
    if len(_NOT_TEXT.findall(text)) > len(text) / 3:
        return PrintedPage(frame, [], needs_ocr=True)  # Its fonts do not name their letters.
    if text and letters.is_invisible():
        return lay_out(page_words(letters, []), Rules([], []), frame)._replace(by_ocr=True)
    across, down = drawn_rules(page, letters.upright)
    entries, struck = annotations(page, letters.upright)
    striking = letters.mend(across, struck)
    rules = Rules([line for line in across if line not in striking], down)
    words = page_words(letters, merged_rules(down))
    if entries:
        return lay_out(with_entries(words, entries, page_grids(rules)), rules, frame)
    scanned = len(text) < _STAMP_CHARACTERS and _is_scan(page, letters.upright, words, text)
    return lay_out(words, rules, frame)._replace(needs_ocr=scanned)


def typed_words(page: pdfium.PdfPage, number: int) -> tuple[list[Word], Frame, bool]:
    """The page's own words, and whether they are a scanner's invisible ones."""
    letters = PageLetters(page.get_textpage())
    if not "".join(letters.texts).strip():
        return [], Frame(number, np.eye(3)), False
    is_hidden = letters.is_invisible()
    down = [] if is_hidden else drawn_rules(page, letters.upright)[1]
    frame = Frame(number, _to_shares(page, letters.upright))
    return page_words(letters, merged_rules(down)), frame, is_hidden


def _to_shares(page: pdfium.PdfPage, upright: pdfium.PdfMatrix) -> np.ndarray:
    left, bottom, right, top = page.get_bbox()
    width, height = max(right - left, 1), max(top - bottom, 1)
    # The upright matrix is a reflection, so it is its own inverse.
    back = np.array([[upright.a, upright.c, 0], [upright.b, upright.d, 0], [0, 0, 1]])
    shares = np.array([[1 / width, 0, -left / width], [0, -1 / height, top / height], [0, 0, 1]])
    turn = np.linalg.matrix_power(_QUARTER_TURN, page.get_rotation() // 90)
    return np.asarray(turn @ shares @ back)


def _is_scan(page: pdfium.PdfPage, upright: pdfium.PdfMatrix, words: list[Word], text: str) -> bool:
    width, height = page.get_size()
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    if not text:
        return bool(covered or raw.FPDFPage_CountObjects(page) > _OUTLINED_LETTERS)
    _, top, _, bottom = upright.on_rect(*page.get_bbox())
    margin = _MARGIN * (bottom - top)
    stamped = all(not top + margin < word.y < bottom - margin for word in words)
    return bool(covered > (0.4 if stamped else 0.8) * width * height) and (
        stamped or len(text) < _FEW_CHARACTERS
    )
