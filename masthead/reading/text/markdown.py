"""Markdown, kept as written under its headings. Only struck, raised and escaped text changes."""

import re
from collections.abc import Iterator
from html import unescape

import yaml

from masthead.reading.layout.sections import LONGEST_HEADING
from masthead.reading.layout.typography import shifted
from masthead.reading.metadata_dates import iso_date
from masthead.reading.passages import MAX_CHARACTERS, Block, Content, cut
from masthead.reading.text.markdown_tables import offer_table
from masthead.reading.text.plain_text import decode
from masthead.text import one_line

_FRONT_MATTER = re.compile(r"---[ \t]*\n(\w[^\n:]*:.{0,5000}?)\n(?:---|\.\.\.)[ \t]*\n", re.DOTALL)
# Only these matter here, and a full parser takes a hundred times a file's size in memory.
_LANDMARK = re.compile(
    r"""^[ ]{0,3}(?:
      (?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)(?s:.*?)(?:^[ ]{0,3}(?P=fence)[`~ ]*$|\Z)
    | (?P<hashes>\#{1,6})[ \t]+(?P<hashed>.{1,500})$
    | (?P<table>(?=.*\|).*+\n(?=.*\|)[ |:]*+-[-|: ]*+(?>(?:\n(?=.*\|).*+)+))
    | (?P<html><table\b(?s:(?:(?!</?table\b).)*+)</table>)
    | (?<![^\n]\n)(?P<underlined>[^\s*+>|-].{0,300}+)\n(?P<line>[=-])(?>(?P=line)+)[ ]*$
    )""",
    re.MULTILINE | re.VERBOSE,
)
_CAPTION_REACH = 300  # Characters.
_DECORATION = re.compile(r"\*\*|__|`|\]\([^()]*\)|\[|\{#[\w-]+\}")
_STYLED = re.compile(
    r"""(?P<code>^[ ]{0,3}(?P<fence>`{3,}+|~{3,}+)(?s:.*?)(?:^[ ]{0,3}(?P=fence)|\Z)|\\.
        | (?P<ticks>`++)[^\n]{1,500}?(?P=ticks))
    | ~~(?=[^\s~])(?:[^\n]|\n(?!\n)){1,2000}?(?<=\S)~~
    | <(?P<void>del|s|strike)(?:[ ][^<>]{0,200})?>(?s:.{0,2000}?)</(?P=void)>
    | <(?P<sound>r[tp])>[^<>]{0,100}</(?P=sound)>|</?(?:ruby|rb)>
    | <!--(?s:.{0,5000}?)-->
    | <(?P<shift>su[pb])>(?P<small>[^<>\n]{1,40})</(?P=shift)>
    | (?P<entity>&\#?\w{2,8};)""",
    re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)


def read(data: bytes) -> Content:
    return read_text(decode(data))


def read_text(text: str) -> Content:
    fields: dict[str, object] = {}
    if (front := _FRONT_MATTER.match(text)) and (fields := _fields(front[1])):
        text = text[front.end() :]
    title, blocks = _outline(_STYLED.sub(_as_seen, text[: MAX_CHARACTERS + 1]))
    authors = _strings(fields.get("author") or fields.get("authors"))
    return Content(
        blocks,
        title=next(iter(_strings(fields.get("title"))), title),
        authors=tuple(authors),
        published=iso_date("".join(_strings(fields.get("date")))),
    )


def _as_seen(found: re.Match[str]) -> str:
    if found["shift"]:
        before = found.string[found.start() - 1]
        is_raised = found["shift"].lower() == "sup"
        return shifted(unescape(found["small"]), "raised" if is_raised else "lowered", before)
    return found["code"] or unescape(found["entity"] or "")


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
    blocks: list[Block] = []
    title = heading = ""
    start = body = 0  # Where the open block begins, and where its last heading ends.
    for mark in _LANDMARK.finditer(text):
        first, last = mark.span()
        if name := mark["hashed"] or mark["underlined"]:
            if text[body:first].strip():
                blocks.append(Block(text[start:first], heading))
                start = first
            heading = one_line(_DECORATION.sub("", name.rstrip("# ")), LONGEST_HEADING)
            is_top = mark["hashes"] == "#" or mark["line"] == "="
            title, body = title or (heading if is_top else ""), last
        elif mark["table"]:
            offer_table(mark["table"], text[max(0, first - _CAPTION_REACH) : first], heading)
            if len(cut(mark["table"])) > 1:
                blocks += _long_table(text[start:first], mark["table"], heading)
                start = last
        elif mark["html"]:
            from masthead.reading.web import html  # Slow to import, and seldom needed.

            html.whole_page(mark["html"])  # Only to offer its table for queries.
    return title, [*blocks, Block(text[start:], heading)]


def _long_table(before: str, table: str, heading: str) -> Iterator[Block]:
    """Cut a long table into blocks. The later ones lack the header, so their locator gives it."""
    columns = " | ".join(name.strip() for name in table.partition("\n")[0].strip("| ").split("|"))
    first, *rest = cut(table)
    yield Block(before + first, heading)
    for rows in rest:
        yield Block(rows, f"{heading} ({columns})".strip())
