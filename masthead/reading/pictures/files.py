"""PNG, JPEG and TIFF files, read by OCR."""

from io import BytesIO

from PIL import Image, ImageOps, ImageSequence

from masthead import reasons
from masthead.errors import Unreadable
from masthead.isolation.progress import advance
from masthead.reading.passages import Content
from masthead.reading.pdf.blocks import page_blocks
from masthead.reading.pictures import ocr
from masthead.text import one_line

_MOST_PIXELS = 150_000_000
_TOO_LARGE = reasons.TOO_MANY_PIXELS.format(millions=_MOST_PIXELS // 10**6)


def opened(data: bytes) -> Image.Image:
    try:
        return Image.open(BytesIO(data), formats=("PNG", "JPEG", "TIFF", "WEBP"))
    except Image.DecompressionBombError:
        raise Unreadable(_TOO_LARGE) from None


def page_count(picture: Image.Image) -> int:
    return getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1


def read(data: bytes) -> Content:
    printed, picture = [], opened(data)
    total = page_count(picture)
    pages = range(1, min(total, ocr.MAX_PAGES) + 1)
    for number, page in zip(pages, ImageSequence.Iterator(picture), strict=False):
        if page.width * page.height > _MOST_PIXELS:
            raise Unreadable(_TOO_LARGE)
        advance(f"OCR, page {number} of {total}")
        printed.append(ocr.read_page(on_white(ImageOps.exif_transpose(page)), number))
    unread = [str(page.frame.page) for page in printed if not page.parts]
    if len(unread) == len(pages):
        raise Unreadable(reasons.NO_TEXT_IN_SCAN)
    notes = [reasons.UNREAD_PAGES.format(pages=one_line(", ".join(unread)))] if unread else []
    if total > len(pages):
        notes.append(reasons.FIRST_PAGES.format(read=len(pages), total=total))
    return Content(page_blocks(printed), note=" ".join(notes))


def on_white(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I"):  # Sixteen bits of grey, which `convert` would clip.
        return picture.convert("I").point(lambda shade: shade / 256).convert("L")
    if not picture.has_transparency_data:
        return picture.convert("L")
    paper = Image.new("RGBA", picture.size, "white")
    return Image.alpha_composite(paper, picture.convert("RGBA")).convert("L")
