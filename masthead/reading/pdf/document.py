"""PDF, page by page. A table that runs over several pages keeps its header on all of them."""

import math
import re
import threading
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby, pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from masthead.errors import Unreadable
from masthead.isolation.progress import advance
from masthead.reading.documents import PASSWORD
from masthead.reading.layout.headers import count_headers
from masthead.reading.layout.tables import gather, joined, nearest, table_lines
from masthead.reading.passages import Block, Content
from masthead.reading.pdf.pages import PageTable, PrintedPage, read_parts
from masthead.reading.pdf.tables.grids import SLACK
from masthead.reading.pdf.wrapping import full_line, paragraphs, printed_lines
from masthead.reading.pictures import ocr
from masthead.reading.pictures.scans import MOST_PIXELS
from masthead.reading.properties import from_properties
from masthead.text import one_line

MAX_PAGES = 5000
_MARGIN_LINES = 2
_CAPTION_LINES = 4
_SCAN_SCALE = 300 / 72  # Dots to the inch, over points to the inch.
_WEB_SCAN = "It is a scan. Download it and give it with --docs, to have it read by OCR."

_PDFIUM = threading.Lock()  # No two threads may be inside it, even with different files.

Part = tuple[int, list[str] | PageTable]  # A page's number, with some of its lines or a table.


@dataclass
class _LongTable:
    caption: str
    edges: list[float]
    rows: list[list[str]]
    pages: list[int]  # Of each row.

    def takes(self, table: PageTable, page: int) -> bool:
        """Add a table on the next page, if it has these columns, or no header and some merged."""
        edges = [edge - table.edges[0] + self.edges[0] for edge in table.edges]
        aligned = all(any(abs(a - b) <= 2 * SLACK for b in self.edges) for a in edges)
        aligned = aligned and abs(edges[-1] - self.edges[-1]) <= 2 * SLACK
        if not aligned or page != self.pages[-1] + 1:
            return False
        if len(edges) != len(self.edges) and count_headers(table.rows):
            return False
        columns = [bisect(edges[1:-1], (a + b) / 2) for a, b in pairwise(self.edges)]
        if len(set(columns)) < len(edges) - 1:
            return False
        self.rows += [[row[column] for column in columns] for row in table.rows]
        self.pages += [page] * len(table.rows)
        return True

    def texts(self) -> Iterator[tuple[int, str]]:
        first, last = self.pages[0], self.pages[-1]
        place = f"page {first}" if first == last else f"pages {first}-{last}"
        lines = table_lines(self.rows, caption=self.caption, place=place)
        for page, on_page in groupby(lines, key=lambda line: self.pages[max(line.number - 1, 0)]):
            yield from ((page, joined(group)) for group in gather(on_page))


def read(data: bytes, max_pages: int = MAX_PAGES, max_scans: int = ocr.MAX_PAGES) -> Content:
    with _PDFIUM:
        document = _open(data)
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
    parts: list[Part] = [
        (number, printed_lines(part) if isinstance(part, str) else part)
        for number, page in pages.items()
        for part in page.parts
    ]
    if unread and not any(part for _, part in parts):
        raise Unreadable(ocr.NOTHING_FOUND if scans else _WEB_SCAN)
    notes = [f"No text could be read on page {one_line(', '.join(unread))}."] if unread else []
    if total > max_pages:
        notes.append(f"Only the first {max_pages} of its {total} pages were read.")
    blocks = [Block(text, f"page {n}", pages[n].by_ocr) for n, text in _texts(parts)]
    # A scan's date is the day that it was scanned.
    saved = "" if scans else (about["ModDate"] or about["CreationDate"]).removeprefix("D:")[:8]
    return from_properties(blocks, about["Title"], about["Author"], saved, notes)


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable(PASSWORD) from None
        raise


def _read_page(document: pdfium.PdfDocument, number: int) -> PrintedPage:
    advance()
    try:
        # A page at a time, so that a long file does not hold up the others.
        with _PDFIUM, closing(document[number - 1]) as page:
            return read_parts(page)
    except pdfium.PdfiumError:
        return PrintedPage([], needs_ocr=True)


def _fuller(typed: PrintedPage, lines: list[str]) -> PrintedPage:
    """OCR replaces a page's own words only if it finds more, as it does not on a book's cover."""
    own = "".join(part for part in typed.parts if isinstance(part, str)).strip()
    if len(text := "\n".join(lines)) > 1.2 * len(own):
        return PrintedPage([text], by_ocr=True)
    return typed._replace(needs_ocr=not lines)


def _recognised(document: pdfium.PdfDocument, number: int) -> list[str]:
    try:
        with _PDFIUM, closing(document[number - 1]) as page:
            width, height = page.get_size()
            scale = min(_SCAN_SCALE, math.sqrt(MOST_PIXELS / max(1, width * height)))
            picture = page.render(scale, grayscale=True).to_pil().convert("L")
    except pdfium.PdfiumError:
        return []
    return ocr.read_lines(picture)


def _texts(parts: list[Part]) -> list[tuple[int, str]]:
    running = _running_lines(parts)
    usual = full_line([line for _, part in parts if isinstance(part, list) for line in part])
    with_tables = {page for page, part in parts if isinstance(part, PageTable)}
    pieces: list[_LongTable | tuple[int, str]] = []
    table: _LongTable | None = None
    above: list[str] = []  # The lines since the last table.
    last_prose = 0
    for page, part in parts:
        if isinstance(part, PageTable):
            # After a footnote a table may go on; after a title, it begins with a header.
            parted = bool(above) and (last_prose == page or count_headers(part.rows) > 0)
            if not table or parted or not table.takes(part, page):
                table = _LongTable(_caption(above), part.edges, part.rows, [page] * len(part.rows))
                pieces.append(table)
            above = []
            continue
        own = [line for line in part if _unnumbered(line) not in running]
        if own:
            above, last_prose = own, page
        if own or page not in with_tables:  # A running head alone would be a useless passage.
            pieces.append((page, "\n\n".join(paragraphs(part, usual))))
    texts = [
        text
        for piece in pieces
        for text in (piece.texts() if isinstance(piece, _LongTable) else [piece])
    ]
    return sorted(texts, key=lambda text: text[0])


def _running_lines(parts: list[Part]) -> set[str]:
    """The heads and feet of pages: lines at the margins that differ only in their numbers."""
    seen: Counter[str] = Counter()
    for _, on_page in groupby(parts, key=lambda part: part[0]):
        lines = [line for _, part in on_page if isinstance(part, list) for line in part]
        seen.update(set(map(_unnumbered, lines[:_MARGIN_LINES] + lines[-_MARGIN_LINES:])))
    most_pages = max(2, 0.4 * parts[-1][0]) if parts else 0
    return {line for line, pages in seen.items() if pages >= most_pages}


def _unnumbered(line: str) -> str:
    return re.sub(r"\d+", "#", line)


def _caption(above: list[str]) -> str:
    """The short lines just above a table, which give its title and its units."""
    lines = above[-_CAPTION_LINES:]
    ends = [
        i for i, line in enumerate(lines, 1) if line.endswith((".", "。")) and "Tab" not in line
    ]
    return "\n".join(nearest(lines[max(ends, default=0) :]))
