"""Draws the pages of a PDF or a scan, and finds cited words on them."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from io import BytesIO

import pypdfium2 as pdfium
from PIL import Image, ImageOps

from masthead.errors import MastheadError, Unreadable
from masthead.isolation.progress import advance
from masthead.models.evidence import PageBox
from masthead.models.originals import Picture, Pointed
from masthead.publishing.originals.marking import boxes_of
from masthead.reading.documents import parsing
from masthead.reading.pdf import document as pdf
from masthead.reading.pdf.geometry import Word
from masthead.reading.pdf.pages import typed_words
from masthead.reading.pdf.places import Frame
from masthead.reading.pictures import files as pictures
from masthead.reading.pictures import ocr

_WIDTH = 1500  # Pixels. The footnotes of a filing can be read at this size.
_MOST_PIXELS = 12_000_000
_LARGEST_PNG = 600_000  # Bytes. A larger one is a photograph or a scan, which JPEG suits.


def count_pages(name: str, data: bytes) -> int:
    with _opened(name, data) as file:
        return len(file) if isinstance(file, pdfium.PdfDocument) else pictures.page_count(file)


def draw_pages(name: str, data: bytes, numbers: Sequence[int]) -> list[Picture]:
    """Each page as pixels alone, so it carries no script, metadata or other part of its file."""
    with _opened(name, data) as file:
        return [_encoded(_drawn(file, number)) for number in numbers]


def find_words(name: str, data: bytes, cited: Sequence[Pointed]) -> list[tuple[PageBox, ...]]:
    """Where the words of each citation are printed. Empty where they cannot be placed."""
    pages: dict[int, tuple[list[Word], Frame] | None] = {}
    found = []
    with _opened(name, data) as file:
        for passage, spans in cited:
            boxes: tuple[PageBox, ...] = ()
            for number in sorted({box.page for box in passage.boxes}) if spans else ():
                if number not in pages:
                    pages[number] = _words(file, number, by_ocr=passage.ocr)
                if page := pages[number]:
                    boxes += boxes_of(passage, spans, *page)
            found.append(boxes)
    return found


@contextmanager
def _opened(name: str, data: bytes) -> Iterator[pdfium.PdfDocument | Image.Image]:
    suffix = name.rpartition(".")[2].upper()
    with parsing(suffix):
        if suffix != "PDF":
            yield pictures.opened(data)
            return
        with closing(pdf.opened(data)) as document:
            document.init_forms()
            yield document


def _drawn(file: pdfium.PdfDocument | Image.Image, number: int) -> Image.Image:
    advance()
    if isinstance(file, Image.Image):
        picture = _frame(file, number)
        is_plain = picture.mode in ("RGB", "CMYK", "P") and not picture.has_transparency_data
        picture = picture.convert("RGB") if is_plain else pictures.on_white(picture)
        picture.thumbnail((_WIDTH, _MOST_PIXELS // _WIDTH))
        return picture
    if not 1 <= number <= len(file):
        raise Unreadable(f"It has no page {number}.")
    with closing(file[number - 1]) as page:
        width, height = (max(side, 1) for side in page.get_size())
        scale = min(_WIDTH / min(width, height), math.sqrt(_MOST_PIXELS / (width * height)))
        drawn: Image.Image = page.render(scale).to_pil().convert("RGB")
        return drawn


def _frame(file: Image.Image, number: int) -> Image.Image:
    if not 1 <= number <= pictures.page_count(file):
        raise Unreadable(f"It has no page {number}.")
    file.seek(number - 1)
    return ImageOps.exif_transpose(file)


def _encoded(picture: Image.Image) -> Picture:
    picture.info = {}
    file = BytesIO()
    picture.save(file, "PNG", compress_level=3)
    if file.tell() <= _LARGEST_PNG:
        return Picture(file.getvalue(), "png", *picture.size)
    file = BytesIO()
    picture.save(file, "JPEG", quality=80)
    return Picture(file.getvalue(), "jpeg", *picture.size)


def _words(
    file: pdfium.PdfDocument | Image.Image, number: int, *, by_ocr: bool
) -> tuple[list[Word], Frame] | None:
    advance()
    if isinstance(file, Image.Image):
        picture = pictures.on_white(_frame(file, number))
    else:
        with closing(file[number - 1]) as page:
            words, frame, is_hidden = typed_words(page, number)
            # A scanner's own text lies hidden under the picture, and is what was read.
            if is_hidden or not by_ocr:
                return words, frame
            picture = pdf.as_scanned(page)
    try:
        recognised = ocr.recognise(picture, number)
    except MastheadError:  # OCR is not to be had here, so the whole passage is marked.
        return None
    return (recognised.words, recognised.frame) if recognised else None
