"""Finds the sections of an outline that was written as Markdown or as plain text."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

_PARSER = MarkdownIt("commonmark")
# Marks of a list that people type and Markdown does not know: "•", "一、", "2、", "1.Costs".
_TYPED_MARK = re.compile(r"(?:•|(?:\d{1,3}|[一二三四五六七八九十]{1,3})、|\d{1,3}[.)](?!\d))\s*")
_LIST_MARK = re.compile(r"^(?:•|\d{1,3}、|\d{1,3}[.)](?!\d))\s*")
_BEFORE_A_GOAL = re.compile(r": |：| [–—-] ")


class _Kind(IntEnum):
    """The kinds of line, from the highest rank to the lowest."""

    HEADING = 0
    BOLD = 1
    ITEM = 2
    PLAIN = 3


class _Line(NamedTuple):
    kind: _Kind
    depth: int
    text: str


class TypedSection(NamedTuple):
    heading: str
    goal: str
    subheadings: list[str]


def read_headings(text: str) -> tuple[str, list[tuple[str, str]]]:
    """The title if there is one, and each section's heading and goal, without their numbers."""
    title, sections = _sections(text, has_title=True)
    return title, [
        (_unmarked(top.text).rstrip(":： "), " ".join(_unmarked(line.text) for line in below))
        for top, below in sections
    ]


def read_sections(text: str, *, has_title: bool) -> tuple[str, list[TypedSection]]:
    """The same for an outline that is to be printed as given, so a heading keeps its number."""
    title, sections = _sections(text, has_title=has_title)
    typed = []
    for top, below in sections:
        is_listed = top.kind >= _Kind.ITEM
        heading = _LIST_MARK.sub("", top.text) if is_listed else top.text
        goals = [_unmarked(line.text) for line in below if line.kind != _Kind.HEADING]
        if is_listed and not goals:  # As in "Risks: what could go wrong".
            heading, *goals = _BEFORE_A_GOAL.split(heading, maxsplit=1)
        subheadings = [line.text for line in below if line.kind == _Kind.HEADING]
        typed.append(TypedSection(heading.rstrip(":： "), " ".join(goals).strip(), subheadings))
    return title, typed


def _sections(text: str, *, has_title: bool) -> tuple[str, list[tuple[_Line, list[_Line]]]]:
    """The sections are the highest kind of line that there is, each with the lines below it."""
    tokens = _PARSER.parse(text)
    lines = list(_lines(tokens, text))
    fences = [token for token in tokens if token.type in {"fence", "code_block"}]
    if fences and sum(line.kind != _Kind.PLAIN for line in lines) == 0:
        # The outline was pasted with a fence around it, and perhaps with a word before or after.
        inside = max((fence.content for fence in fences), key=len)
        if not lines or len(inside.strip().splitlines()) > 1:
            lines = list(_lines(_PARSER.parse(inside), inside))

    marked = [line.kind for line in lines if line.kind in {_Kind.BOLD, _Kind.ITEM}]
    if _Kind.ITEM in marked and (marked[0] == _Kind.ITEM or marked.count(_Kind.BOLD) == 1):
        # Here a bold line only labels the list or remarks on it, so it is no section.
        lines = [x._replace(kind=_Kind.PLAIN) if x.kind == _Kind.BOLD else x for x in lines]

    ranks = [line[:2] for line in lines]
    has_title &= bool(ranks) and ranks[0] == (_Kind.HEADING, 1) and ranks.count(ranks[0]) == 1
    title = lines.pop(0).text if has_title else ""
    top = min(ranks[has_title:], default=None)
    sections: list[tuple[_Line, list[_Line]]] = []
    for line in lines:
        if line[:2] == top:
            sections.append((line, []))
        elif sections:
            sections[-1][1].append(line)
    return title, sections


def _unmarked(text: str) -> str:
    mark = _TYPED_MARK.match(text)
    return text[mark.end() :] if mark else text


def _lines(tokens: Sequence[Token], text: str) -> Iterator[_Line]:
    source = text.split("\n")
    for place, token in enumerate(tokens):
        if token.type != "inline" or token.map is None:
            continue
        opening, rows = tokens[place - 1], list(_rows(token.children or []))
        if opening.type == "heading_open" and rows:
            # Markdown makes a heading of all the lines above an underline. People mean the last.
            yield from (_Line(_Kind.PLAIN, 0, words) for words, _ in rows[:-1])
            yield _Line(_Kind.HEADING, int(opening.tag[1]), rows[-1][0])
            continue
        begins_item = tokens[place - 2].type == "list_item_open"
        for number, (words, is_bold) in enumerate(rows):
            # In plain text the indent shows a line's rank. The parser drops it, so look it up.
            row = source[min(token.map[0] + number, len(source) - 1)].expandtabs(4)
            indent = len(row) - len(row.lstrip())
            if begins_item and number == 0:
                yield _Line(_Kind.ITEM, token.level // 2 - 1, words)
            elif is_bold and indent == 0:
                yield _Line(_Kind.BOLD, 0, words)
            else:
                yield _Line(_Kind.ITEM if _TYPED_MARK.match(words) else _Kind.PLAIN, indent, words)


def _rows(children: Sequence[Token]) -> Iterator[tuple[str, bool]]:
    """The words of each line of a paragraph, and whether all of them are bold."""
    words, light, bold = "", "", 0
    for child in [*children, Token("softbreak", "", 0)]:
        if child.type in {"softbreak", "hardbreak"}:
            if words.strip():
                yield words.strip(), not light.strip(" :：")
            words = light = ""
        elif child.type in {"strong_open", "strong_close"}:
            bold += child.nesting
        elif child.type in {"text", "code_inline"}:
            words += child.content
            light += "" if bold else child.content
