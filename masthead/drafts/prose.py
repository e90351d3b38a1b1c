"""Running text, as against the headings, captions, tables and code that a passage may also hold."""

import re
from itertools import groupby

from masthead.drafts.blocks import read_lines
from masthead.drafts.inline import LINK
from masthead.drafts.mending import without_closing_colon

_STOP = re.compile(r"[.!?:。！？：]")
_CODE_SPAN = re.compile(r"(?<!`)`[^`]+`(?!`)")
_LAYOUT = re.compile(r"^#{1,6} (?!\d)| #{2,6} |```|\| ?:?-{3}| \| \| ")


def prose_of(passage: str) -> str:
    """Its paragraphs and list items, without links. Empty if it is all table or code."""
    lines = [line for line in read_lines(passage) if not line.fenced]
    paragraphs: list[str] = []
    for (_, kind), block in groupby(lines, lambda line: (line.block, line.kind)):
        if kind != "item" and paragraphs:
            paragraphs[-1] = without_closing_colon(paragraphs[-1])
        if kind in ("prose", "item"):
            texts = [LINK.sub(r"\g<text>", line.text).replace("**", "") for line in block]
            if kind == "item":
                paragraphs += texts
            elif _STOP.search(paragraph := " ".join(texts)):  # A caption has none.
                paragraphs.append(paragraph)
    return without_closing_colon("\n\n".join(paragraphs))


def has_layout(sentence: str) -> bool:
    """Writers see each passage on one line, and may copy its table or heading just so."""
    return bool(_LAYOUT.search(_CODE_SPAN.sub("code", sentence)))
