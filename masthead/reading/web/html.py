"""HTML: the main text of a web page, or all the text of a user's file."""

import re
import warnings
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import replace
from itertools import islice, takewhile

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring

from masthead.errors import Unreadable
from masthead.reading.layout.flow import FlowTable, Part, laid_out
from masthead.reading.layout.sections import StyledText, sections
from masthead.reading.layout.tables import table_text
from masthead.reading.passages import TINY_TOKENS, Block, Content
from masthead.reading.text.plain_text import decode_served
from masthead.reading.web.html_styles import apply_styles, write_generated
from masthead.reading.web.metadata import declared

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "SOCKS support")  # About its downloader, which is not used.
    import trafilatura

MAX_ELEMENTS = 20_000

# trafilatura's output has names of its own: head, list, item, quote, row, cell and lb.
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "head"}
_BREAKS = re.compile(
    "p|div|br|lb|hr|li|item|list|[uod]l|d[td]|pre|(block)?quote|section|article|main|header"
    "|footer|aside|figure|figcaption|caption|address|summary|details|table|t[rdh]|row|cell"
)
_UNSEEN = ("script", "style", "template", "svg", "nav", "button", "select", "noscript", "iframe")
# XHTML, as books have it. An HTML parser would take all that follows for their content.
_SELF_CLOSED = re.compile(r"<(title|script|style|a|span|div)\b([^<>]*)/>")
_LONGEST_MERGED_CELL = 200
_WIDEST_MERGE = 50
_THIN_CHARACTERS = 200


def read_web_page(text: str) -> Content:
    tree = _parse(text)
    about = declared(tree)
    etree.strip_elements(tree, "svg", "select", with_tail=False)
    if _shorten(tree):
        about = replace(about, note=f"Only its first {MAX_ELEMENTS:,} elements were read.")
    apply_styles(tree, None)
    _unmerge_all(tree)
    blocks = _main_text(tree, about.title, precise=True)
    if _length(blocks) < _THIN_CHARACTERS:
        blocks = max(blocks, _main_text(tree, about.title, precise=False), key=_length)
    if not blocks:
        raise Unreadable("It holds no text, or shows it only after running scripts.")
    return replace(about, blocks=blocks)


def read(data: bytes) -> Content:
    return whole_page(decode_served(data, None))


def whole_page(text: str, stylesheet: Callable[[str], str] = lambda _: "") -> Content:
    """A user's file is read whole: nothing in it may be dropped as probable boilerplate."""
    tree = _parse(_SELF_CLOSED.sub(r"<\1\2></\1>", text))
    about = declared(tree)
    apply_styles(tree, stylesheet)
    write_generated(tree)
    _unmerge_all(tree)
    etree.strip_elements(tree, "head", *_UNSEEN, with_tail=False)
    return replace(about, blocks=list(sections(_paragraphs(tree))))


def _parse(text: str) -> HtmlElement:
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        return document_fromstring(text.encode(), parser)
    except etree.LxmlError:
        raise Unreadable("It holds no text.") from None


def _shorten(tree: HtmlElement) -> bool:
    """Drop the end of a huge page: extraction takes more than linear time in its elements."""
    last = next(islice(tree.iter(), MAX_ELEMENTS, None), None)
    if last is None:
        return False
    for element in (last, *last.iterancestors()):
        element.tail = None
        for later in list(element.itersiblings()):
            element.getparent().remove(later)
    del last[:]
    return True


def _unmerge_all(tree: HtmlElement) -> None:
    room = MAX_ELEMENTS
    for table in tree.xpath("//table[(tr | */tr)/*[@rowspan or @colspan]]"):
        room = _unmerge(table, room)


def _unmerge(table: HtmlElement, room: int) -> int:
    """Repeat a merged cell in every place that it covers, while there is room for more cells."""
    hanging: dict[int, tuple[HtmlElement, int]] = {}  # By column: a cell and the rows still to go.
    for row in table.xpath("tr | */tr"):
        waiting = list(row.iterchildren("td", "th"))[::-1]
        cells: list[HtmlElement] = []
        while room > 0 and (waiting or len(cells) in hanging):
            if len(cells) in hanging:
                cell, down = hanging.pop(len(cells))
                across, original = 1, False
            else:
                cell, original = waiting.pop(), True
                across, down = _span(cell, "colspan"), _span(cell, "rowspan")
            for _ in range(across):
                if down > 1:
                    hanging[len(cells)] = (cell, down - 1)
                cells.append(cell if original else _echo(cell))
                room -= not original
                original = False
        row.extend(cells + waiting[::-1])
    return room


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.attrib.pop(name, "").strip()
    most = _WIDEST_MERGE if name == "colspan" else 9999
    return min(max(int(value), 1), most) if value.isdecimal() and len(value) < 5 else 1


def _echo(cell: HtmlElement) -> HtmlElement:
    echo, text = cell.makeelement(cell.tag), _flat(cell)
    echo.text = text if len(text) <= _LONGEST_MERGED_CELL else None
    return echo


def _main_text(tree: HtmlElement, title: str, *, precise: bool) -> list[Block]:
    found = trafilatura.bare_extraction(
        tree, fast=precise, favor_precision=precise, include_comments=False
    )
    if not isinstance(found, trafilatura.settings.Document):
        return []
    paragraphs = (p for p in _paragraphs(found.body) if not (p.heading and p.text == title))
    return list(sections(paragraphs, TINY_TOKENS))


def _length(blocks: list[Block]) -> int:
    return sum(len(block.text) for block in blocks)


def _paragraphs(root: HtmlElement) -> Iterator[StyledText]:
    run: list[str] = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if tag in _HEADINGS or _BREAKS.fullmatch(tag):
            yield StyledText(" ".join("".join(run).split()))
            run = []
        if event == "end":
            run.append(element.tail or "")
        elif tag in _HEADINGS:
            yield StyledText(_flat(element), heading=True)
            walk.skip_subtree()
        elif tag == "table" and (rows := _data_table(element)):
            yield StyledText(rows)
            walk.skip_subtree()
        else:
            run.append(element.text or "")
    yield StyledText(" ".join("".join(run).split()))


def _data_table(table: HtmlElement) -> str:
    """The rows of a table, unless it only lays out a page."""
    rows = _rows(table)
    if len(rows) < 2 or max(map(len, rows)) < 2:
        return ""
    if next(table.iterdescendants(*_HEADINGS), None) is not None:
        return ""
    if table.find(".//table") is not None:
        nested = _nested(table) if table.find(".//table//table//table") is None else None
        return "\n\n".join(part.text for part in laid_out([nested])) if nested else ""
    marked = [[cell.tag == "th" or cell.get("role") == "head" for cell in row] for row in rows]
    texts = [[_flat(cell) for cell in row] for row in rows]
    caption = [_flat(caption) for caption in table.iter("caption")]
    depth = len(list(takewhile(all, marked)))
    if [True, False] in marked[: depth + 1]:  # An infobox: each row is a name and its value.
        lines = [": ".join(dict.fromkeys(filter(None, row))) for row in texts]
        return "\n\n".join([*caption, *lines])
    # A title or a group of columns is not the header's last row, though trafilatura marks no more.
    last = texts[depth - 1]
    complete = depth > 1 or (depth and len(set(last)) == len(last) and all(last[1:]))
    return table_text(texts, depth if complete else None, caption=" ".join(caption))


def _rows(table: HtmlElement) -> list[list[HtmlElement]]:
    rows = (row for row in table.iter("tr", "row") if next(row.iterancestors("table")) is table)
    return [list(row.iterchildren("td", "th", "cell")) for row in rows]


def _nested(table: HtmlElement) -> FlowTable | None:
    """A table with others in its cells, unless their text is so long that it lays out a page."""
    rows: list[list[list[Part]]] = []
    for row in _rows(table):
        rows.append([])
        for cell in row:
            own = deepcopy(cell)
            etree.strip_elements(own, "table", with_tail=False)
            inner = [
                _nested(t) for t in cell.iter("table") if next(t.iterancestors("table")) is table
            ]
            if len(text := _flat(own)) > _LONGEST_MERGED_CELL or None in inner:
                return None
            rows[-1].append([StyledText(text), *filter(None, inner)])
    return FlowTable(rows, caption=" ".join(map(_flat, table.iterchildren("caption"))))


def _flat(element: HtmlElement) -> str:
    parts = [element.text or ""]
    for event, inner in etree.iterwalk(element, events=("start", "end")):
        if inner is not element:
            gap = " " if _BREAKS.fullmatch(inner.tag) else ""
            parts += [gap, (inner.text if event == "start" else inner.tail) or ""]
    return " ".join("".join(parts).split())
