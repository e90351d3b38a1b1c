"""Offers the tables of a Markdown text for queries. Their passages stay as they were written."""

import re
from collections import deque

from masthead.reading.layout.cells import marked
from masthead.reading.layout.tables import table_lines

_BAR = re.compile(r"(?<!\\)\|")
_BOLD = re.compile(r"(\*\*|__).+\1")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,3}|`)(?=\S)(.+?)(?<=\S)\1(?![\w*])")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_TAG = re.compile(r"<br ?/?>|</?(?:b|i|em|strong|span)\b[^<>]*>", re.IGNORECASE)
_ESCAPE = re.compile(r"\\([^\w\s])")
_LONGEST_CAPTION = 120
_LONGEST_STYLED_CELL = 2000


def offer_table(table: str, before: str, heading: str) -> None:
    """`before` is the text above it. A short last line of that is taken as its title."""
    header, _, *lines = table.splitlines()
    above = before.rstrip().rpartition("\n")[2]
    is_caption = len(above) <= _LONGEST_CAPTION and not above.endswith((".", "。", "|"))
    rows = [_cells(line) for line in (header, *lines)]
    caption = _plain(above.lstrip("# ")) if is_caption else ""
    deque(table_lines(rows, caption=caption, place=heading), maxlen=0)


def _cells(line: str) -> list[str]:
    cells = _BAR.split(line.strip().removeprefix("|"))
    # Ordinary spaces only pad a cell. Others, such as &nbsp;, indent it.
    texts = (cell.strip(" \t") for cell in (cells if cells[-1] else cells[:-1]))
    return [marked(_plain(text), is_bold=bool(_BOLD.fullmatch(text.strip()))) for text in texts]


def _plain(text: str) -> str:
    if len(text) > _LONGEST_STYLED_CELL:
        return text
    text = _TAG.sub(lambda tag: " " * tag[0].lower().startswith("<br"), _LINK.sub(r"\1", text))
    return _ESCAPE.sub(r"\1", _EMPHASIS.sub(r"\2", text))
