"""Paragraphs gathered under their headings."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from masthead.reading.passages import Block
from masthead.text import estimate_tokens, one_line

LONGEST_HEADING = 120


class StyledText(NamedTuple):
    text: str
    heading: bool = False


def sections(paragraphs: Iterable[StyledText], least_tokens: int = 1) -> Iterator[Block]:
    """Make one block for each heading. The heading is its locator, and is part of its text too.

    A section with fewer tokens than `least_tokens` runs on into the next.
    """
    texts: list[str] = []
    locator = ""
    size = 0
    for text, heading in paragraphs:
        if not text.strip():
            continue
        if heading and size >= least_tokens:
            yield Block("\n\n".join(texts), locator)
            texts, size = [], 0
        if not heading:
            size += estimate_tokens(text) if size < least_tokens else 0
        elif not size:
            locator = one_line(text, LONGEST_HEADING)
        texts.append(text)
    if texts:
        yield Block("\n\n".join(texts), locator)
