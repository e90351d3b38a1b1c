"""Reads a PDF page by page, and sends its scanned pages to OCR."""

import math
import threading
from contextlib import closing

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from masthead import reasons
from masthead.errors import Unreadable
from masthead.isolation.progress import advance
from masthead.reading.passages import Content
from masthead.reading.pdf.blocks import page_blocks
from masthead.reading.pdf.layout import PrintedPage
from masthead.reading.pdf.pages import read_page
from masthead.reading.pdf.places import Frame
from masthead.reading.pictures import ocr
from masthead.reading.pictures.scans import MOST_PIXELS
from masthead.reading.properties import from_properties
from masthead.text import one_line

MAX_PAGES = 5000
_SCAN_SCALE = 300 / 72  # Dots to the inch, over points to the inch.

_PDFIUM = threading.Lock()  # No two threads may be inside it, even with different files.


def read(data: bytes, max_pages: int = MAX_PAGES, max_scans: int = ocr.MAX_PAGES) -> Content:
    with _PDFIUM:
        document = opened(data)
    try:
        with _PDFIUM:
            document.init_forms()
            total, about = len(document), document.get_metadata_dict()
        pages = {n: _read_page(document, n) for n in range(1, min(total, max_pages) + 1)}
        scans = [number for number, page in pages.items() if page.needs_ocr][:max_scans]
        for done, number in enumerate(scans, 1):
            advance(f"OCR, page {done} of {len(scans)}")
            pages[number] = _fuller(pages[number], _recognised(document, number))
    finally:
        with _PDFIUM:
            document.close()
    unread = [str(number) for number, page in pages.items() if page.needs_ocr]
    if unread and not any(page.parts for page in pages.values()):
        raise Unreadable(reasons.NO_TEXT_IN_SCAN if scans else reasons.WEB_SCAN)
    notes = [reasons.UNREAD_PAGES.format(pages=one_line(", ".join(unread)))] if unread else []
    if total > max_pages:
        notes.append(reasons.FIRST_PAGES.format(read=max_pages, total=total))
    blocks = page_blocks(list(pages.values()))
    # A scan's date is the day that it was scanned.
    saved = "" if scans else (about["ModDate"] or about["CreationDate"]).removeprefix("D:")[:8]
    return from_properties(blocks, about["Title"], about["Author"], saved, notes)


def opened(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable(reasons.PASSWORD) from None
        raise


def _read_page(document: pdfium.PdfDocument, number: int) -> PrintedPage:
    advance()
    try:
        # A page at a time, so that a long file does not hold up the others.
        with _PDFIUM, closing(document[number - 1]) as page:
            return read_page(page, number)
    except pdfium.PdfiumError:
        return PrintedPage(Frame(number, np.eye(3)), [], needs_ocr=True)


def _fuller(typed: PrintedPage, scanned: PrintedPage | None) -> PrintedPage:
    """Keep the page's own text unless OCR finds clearly more. On a book's cover it does not."""
    if scanned and scanned.letters > 1.2 * typed.letters:
        return scanned
    return typed._replace(needs_ocr=not (scanned and scanned.parts))


def _recognised(document: pdfium.PdfDocument, number: int) -> PrintedPage | None:
    try:
        with _PDFIUM, closing(document[number - 1]) as page:
            picture = as_scanned(page)
    except pdfium.PdfiumError:
        return None
    return ocr.read_page(picture, number)


def as_scanned(page: pdfium.PdfPage) -> Image.Image:
    """The page as a grey picture, of the size that OCR reads best."""
    width, height = page.get_size()
    scale = min(_SCAN_SCALE, math.sqrt(MOST_PIXELS / max(1, width * height)))
    picture: Image.Image = page.render(scale, grayscale=True).to_pil().convert("L")
    return picture
