"""Splits a model's Markdown into paragraphs, lists and tables. CommonMark would misread it.

Models leave out blank lines and a table's rule, wrap a reply in a fence, and stop in mid-row.
"""

import re
from dataclasses import dataclass
from typing import Literal

Kind = Literal["prose", "item", "row", "header", "heading", "math"]

_FENCE = re.compile(r"\s*+(?:```+|~~~+)[\w+#. -]*+(?:\[\d+\] ?)*$")
_QUOTE_MARKS = re.compile(r"^(?: {0,3}>(?=[ >]|$) ?+(?![\d=$€£¥]))+")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s+|(?=[^\x00-\x7f]))(.*)")
_BOLD_LINE = re.compile(r"\*\*([^*\[\]]{1,80}[^*.:。：!！\[\]])\*\*")
_ITEM = re.compile(
    r"(\s*)(?:([-*+•·–])\s+|•|(\d{1,3})(?:[.)]\s+|[、）]\s*|\.(?=[^\x00-\x7f])))(.*)"
)
_RULE = re.compile(r"[-*_=\s]{3,}")
_TABLE_RULE = re.compile(r"[\s|:]*+-[-\s|:]*")
_CELL_WALL = re.compile(r"(?<!\\)\|")
_MATH = {"$$": "$$", "\\[": "\\]"}
_DEEPEST_LIST = 3


@dataclass
class Line:
    kind: Kind
    block: int  # Lines of one paragraph, list or table share it.
    text: str
    prefix: str = ""  # A heading's hashes, or an item's bullet or number, indented by its depth.
    fenced: bool = False


def read_lines(markdown: str) -> list[Line]:
    reader = _Reader()
    for line in markdown.lstrip("\ufeff").splitlines():
        reader.read(_QUOTE_MARKS.sub("", line.expandtabs(4)).rstrip())
    return [line for line in reader.lines if line.text.strip()]


def cells(row: str) -> list[str]:
    inner = row.strip().removeprefix("|")
    if inner.endswith("|") and not inner.endswith("\\|"):
        inner = inner[:-1]
    return [cell.strip() for cell in _CELL_WALL.split(inner)]


def as_row(row_cells: list[str]) -> str:
    return f"| {' | '.join(row_cells)} |"


class _Reader:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self._after_gap = True
        self._fenced = False
        self._math_closer = ""
        self._indents: list[int] = []

    def read(self, line: str) -> None:
        text = line.strip()
        last = self.lines[-1] if self.lines and not self._after_gap else None
        if not text or _FENCE.match(line):
            self._fenced ^= bool(text)
            self._after_gap, self._math_closer = True, ""
        elif self._math_closer:
            self._continue_math(text)
        elif last and "|" in text and "|" in last.text and _TABLE_RULE.fullmatch(text):
            if last.kind == "prose" and len(self.lines) > 1:
                last.block += 1
            if len(self.lines) < 2 or self.lines[-2].block != last.block:
                last.kind = "header"
        elif _RULE.fullmatch(text) or _TABLE_RULE.fullmatch(text):
            if last and last.kind == "prose" and set(text) == {"="}:
                last.kind, last.prefix = "heading", "#"
            self._after_gap = True
        elif text[:2] in _MATH:
            self._add("math", "")
            self._math_closer = _MATH[text[:2]]
            self._continue_math(text[2:])
        elif heading := _HEADING.match(line):
            self._add("heading", heading[2].rstrip("# "), heading[1])
        elif bold := _BOLD_LINE.fullmatch(line):
            self._add("heading", bold[1], "###")
        elif text.startswith("|") or ("|" in text and last and last.kind in ("row", "header")):
            self._add("row", text, joins=bool(last and last.kind in ("row", "header")))
        elif item := _ITEM.match(line):
            self._add_item(len(item[1]), f"{item[3]}." if item[3] else "-", item[4])
        elif last and last.kind == "item" and line[0] == " ":
            last.text += "\n" + text
        else:
            self._add("prose", text, joins=bool(last and last.kind == "prose"))

    def _add(self, kind: Kind, text: str, prefix: str = "", *, joins: bool = False) -> None:
        block = self.lines[-1].block + (not joins) if self.lines else 0
        self.lines.append(Line(kind, block, text, prefix, self._fenced))
        self._after_gap = False

    def _add_item(self, indent: int, bullet: str, text: str) -> None:
        joins = bool(self.lines) and self.lines[-1].kind == "item"
        self._indents = [each for each in self._indents if joins and each < indent - 1] + [indent]
        depth = min(len(self._indents), _DEEPEST_LIST) - 1
        self._add("item", text, "    " * depth + bullet, joins=joins)

    def _continue_math(self, text: str) -> None:
        formula, closed, rest = text.partition(self._math_closer)
        self.lines[-1].text = f"{self.lines[-1].text} {formula}".strip()
        if closed:
            self._math_closer = ""
            if rest.strip(" .,。"):
                self._add("prose", rest.strip())
