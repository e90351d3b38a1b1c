"""What is asked of a kept file, and the pictures of its pages."""

import re
from typing import Literal, NamedTuple

from masthead.models.evidence import Passage

_WITH_PAGES = (".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff")
_PAGE = re.compile(r"pages? (\d{1,6})\b")


class Pointed(NamedTuple):
    """A passage, and the stretches of its text that a citation points at."""

    passage: Passage
    spans: tuple[tuple[int, int], ...]


class Picture(NamedTuple):
    data: bytes
    format: Literal["png", "jpeg"]
    width: int
    height: int


def has_pages(file_name: str) -> bool:
    return file_name.lower().endswith(_WITH_PAGES)


def pages_of(passage: Passage) -> list[int]:
    """Where it is printed. A passage that an earlier release read has only its locator."""
    if passage.boxes:
        return sorted({box.page for box in passage.boxes})
    named = _PAGE.match(passage.locator)
    return [int(named[1])] if named else []
