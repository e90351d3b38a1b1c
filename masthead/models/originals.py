"""What is asked of a kept file, and the pictures of its pages."""

import re
from typing import Literal, NamedTuple

from masthead.models.evidence import Passage

_WITH_PAGES = (".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff")
_PAGE = re.compile(r"pages? (\d{1,6})\b")
_PAGE_OF_TABLE = re.compile(r"From a table of [^(\n]*, (page|slide)s? (\d{1,6})(?:-(\d{1,6}))?\b")
_MOST_PAGES_OF_A_TABLE = 20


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


def place_of_table(result: Passage) -> re.Match[str] | None:
    """The first line of a query's result says where its table is printed, if it read only one."""
    return _PAGE_OF_TABLE.match(result.text) if result.text.count("From a table of") == 1 else None


def pages_of(passage: Passage) -> list[int]:
    """Where it is printed. A passage that an earlier release read has only its locator."""
    if passage.boxes:
        return sorted({box.page for box in passage.boxes})
    if named := _PAGE.match(passage.locator):
        return [int(named[1])]
    table = place_of_table(passage)
    pages = range(int(table[2]), int(table[3] or table[2]) + 1) if table else ()
    return list(pages[:_MOST_PAGES_OF_A_TABLE])
