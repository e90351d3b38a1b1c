"""PDF."""

import threading

import pypdfium2 as pdfium

from masthead.reading.passages import Block, Content

_PDFIUM = threading.Lock()


def read(data: bytes, max_pages: int = 5000) -> Content:
    with _PDFIUM, pdfium.PdfDocument(data) as pdf:
        return Content(
            [
                Block(pdf[i].get_textpage().get_text_bounded(), f"page {i + 1}")
                for i in range(min(len(pdf), max_pages))
            ]
        )
