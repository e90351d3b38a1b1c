"""Markdown, cut into verbatim spans under their headings."""

import re
from collections.abc import Iterator
from itertools import accumulate

import yaml
from markdown_it import MarkdownIt

from masthead.reading.dates import iso_date
from masthead.reading.passages import MAX_CHARACTERS, Block, Content, cut
from masthead.reading.plain_text import decode
from masthead.reading.sections import LONGEST_HEADING
from masthead.text import one_line

_FRONT_MATTER = re.compile(r"---[ \t]*\n(\w[^\n:]*:.{0,5000}?)\n(?:---|\.\.\.)[ \t]*\n", re.DOTALL)
_DECORATION = re.compile(r"\*\*|__|`|\]\([^()]*\)|\[|\{#[\w-]+\}")


def read(data: bytes) -> Content:
    text = decode(data)
    fields: dict[str, object] = {}
    if (front := _FRONT_MATTER.match(text)) and (fields := _fields(front[1])):
        text = text[front.end() :]
    title, blocks = _outline(text[: MAX_CHARACTERS + 1])
    authors = _strings(fields.get("author") or fields.get("authors"))
    return Content(
        blocks,
        title=next(iter(_strings(fields.get("title"))), title),
        authors=tuple(authors),
        published=iso_date("".join(_strings(fields.get("date")))),
    )


def _fields(source: str) -> dict[str, object]:
    try:
        fields = yaml.load(source, yaml.BaseLoader)  # Builds only strings, lists and mappings.
    except (yaml.YAMLError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def _strings(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [item for item in values if isinstance(item, str)]


def _outline(text: str) -> tuple[str, list[Block]]:
    """The first top-level heading, and the blocks."""
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(text)
    blocks: list[Block] = []
    title = heading = ""
    start = 0
    has_body = False
    for index, token in enumerate(tokens):
        if token.level or not token.map:
            continue
        first, last = (starts[line] for line in token.map)
        if token.type == "heading_open":
            if has_body:
                blocks.append(Block(text[start:first], heading))
                start = first
            heading = one_line(_DECORATION.sub("", tokens[index + 1].content), LONGEST_HEADING)
            title = title or (heading if token.tag == "h1" else "")
        elif token.type == "table_open" and len(cut(text[first:last])) > 1:
            blocks += _long_table(text[start:first], text[first:last], heading)
            start = last
        has_body = token.type != "heading_open"
    return title, [*blocks, Block(text[start:], heading)]


def _long_table(before: str, table: str, heading: str) -> Iterator[Block]:
    """Later rows cannot hold the header and stay verbatim, so their locator names the columns."""
    columns = " | ".join(name.strip() for name in table.partition("\n")[0].strip("| ").split("|"))
    first, *rest = cut(table)
    yield Block(before + first, heading)
    for rows in rest:
        yield Block(rows, f"{heading} ({columns})".strip())
