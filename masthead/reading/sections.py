"""Paragraphs gathered under their headings."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from masthead.reading.passages import Block
from masthead.text import one_line

LONGEST_HEADING = 120


class Paragraph(NamedTuple):
    text: str
    heading: bool = False


def sections(paragraphs: Iterable[Paragraph]) -> Iterator[Block]:
    """One block to a heading. The heading is its locator, and stays in its text to be searched."""
    texts: list[str] = []
    locator = ""
    has_body = False
    for text, heading in paragraphs:
        if not text.strip():
            continue
        if heading:
            if has_body:
                yield Block("\n\n".join(texts), locator)
                texts = []
            locator = one_line(text, LONGEST_HEADING)
        has_body = not heading
        texts.append(text)
    if texts:
        yield Block("\n\n".join(texts), locator)
