"""The tables of an HTML page: their merged cells, their headers, and which of them hold data."""

import re
from copy import deepcopy
from itertools import takewhile

from lxml import etree
from lxml.html import HtmlElement

from masthead.reading.layout.cells import marked
from masthead.reading.layout.flow import FlowTable, Part, laid_out
from masthead.reading.layout.headers import is_figure
from masthead.reading.layout.sections import StyledText
from masthead.reading.layout.tables import table_text

# trafilatura's output has names of its own: head, list, item, quote, row, cell and lb.
HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "head"}
BREAKS = re.compile(
    "p|div|br|lb|hr|li|item|list|[uod]l|d[td]|pre|(block)?quote|section|article|main|header"
    "|footer|aside|figure|figcaption|caption|address|summary|details|table|t[rdh]|row|cell"
)
_LONGEST_MERGED_CELL = 200
_LONGEST_DATA_CELL = 600
_WIDEST_MERGE = 50
_MOST_COPIES = 20_000  # Of merged cells, in one page.
_COPY = "data-merged-copy"
_INDENT = re.compile(r"(?:padding-left|margin-left|text-indent) ?: ?(\d{1,4}(?:\.\d+)?)(r?em)?")
_PIXELS_AN_EM = 16


def unmerge_all(tree: HtmlElement) -> None:
    room = _MOST_COPIES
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
                cells.append(cell if original else _copy_of(cell))
                room -= not original
                original = False
        row.extend(cells + waiting[::-1])
    return room


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.attrib.pop(name, "").strip()
    most = _WIDEST_MERGE if name == "colspan" else 9999
    return min(max(int(value), 1), most) if value.isdecimal() and len(value) < 5 else 1


def _copy_of(cell: HtmlElement) -> HtmlElement:
    copy, text = cell.makeelement(cell.tag, {_COPY: "yes"}), flat_text(cell)
    copy.text = text if len(text) <= _LONGEST_MERGED_CELL else None
    return copy


def holds_data(table: HtmlElement) -> bool:
    """Whether a table of a web page is surely data, and neither a menu nor the page's layout."""
    rows = _rows(table)
    if not _is_grid(table, rows) or table.find(".//table") is not None:
        return False
    texts = [[flat_text(cell) for cell in row] for row in rows]
    if max(len(text) for row in texts for text in row) > _LONGEST_DATA_CELL:
        return False
    has_header = len(set(texts[0])) > 1 and all(cell.tag == "th" for cell in rows[0][1:])
    with_figures = sum(
        any(is_figure(text) and cell.find(".//a") is None for text, cell in zip(*pair, strict=True))
        for pair in zip(texts, rows, strict=True)
    )
    linked = sum(len(flat_text(link)) for link in table.iter("a"))
    return has_header or 2 * with_figures >= len(rows) or 2 * linked < len(flat_text(table))


def _is_grid(table: HtmlElement, rows: list[list[HtmlElement]]) -> bool:
    has_heading = next(table.iterdescendants(*HEADINGS), None) is not None
    return len(rows) > 1 and max(map(len, rows)) > 1 and not has_heading


def written_rows(table: HtmlElement, place: str) -> str:
    """The rows of a table as text. Empty if it only lays out a page."""
    rows = _rows(table)
    if not _is_grid(table, rows):
        return ""
    if table.find(".//table") is not None:
        nested = _nested(table) if table.find(".//table//table//table") is None else None
        return "\n\n".join(part.text for part in laid_out([nested], place)) if nested else ""
    heads = [[cell.tag == "th" or cell.get("role") == "head" for cell in row] for row in rows]
    texts = [[_cell(cell) for cell in row] for row in rows]
    caption = [flat_text(caption) for caption in table.iter("caption")]
    depth = len(list(takewhile(all, heads)))
    # In an infobox, each row is a name and its value, and no row names the columns.
    if [True, False] in heads[: depth + 1] and not (depth and len(set(texts[depth - 1])) == 2):
        lines = [": ".join(dict.fromkeys(filter(None, row))) for row in texts]
        return "\n\n".join([*caption, *lines])
    # A title or a group of columns is not the header's last row, though trafilatura marks no more.
    last = texts[depth - 1]
    complete = depth > 1 or (depth and len(set(last)) == len(last) and all(last[1:]))
    return table_text(texts, depth if complete else None, " ".join(caption), place)


def _cell(cell: HtmlElement) -> str:
    text, written = flat_text(cell), "".join(cell.itertext()).lstrip(" \t\r\n")
    styles = " ".join(part.get("style", "") for part in (cell, *cell[:1]))
    indents = (float(size) * (_PIXELS_AN_EM if em else 1) for size, em in _INDENT.findall(styles))
    return marked(
        text,
        is_copy=_COPY in cell.attrib,
        is_bold=any(flat_text(part) == text for part in cell.iter("b", "strong")),
        indent=round(sum(indents)) + len(written) - len(written.lstrip()),
    )


def _rows(table: HtmlElement) -> list[list[HtmlElement]]:
    rows = (row for row in table.iter("tr", "row") if next(row.iterancestors("table")) is table)
    return [list(row.iterchildren("td", "th", "cell")) for row in rows]


def _nested(table: HtmlElement) -> FlowTable | None:
    """Read a table that has others in its cells. None if long texts show it to be a layout."""
    rows: list[list[list[Part]]] = []
    for row in _rows(table):
        rows.append([])
        for cell in row:
            own = deepcopy(cell)
            etree.strip_elements(own, "table", with_tail=False)
            inner = [
                _nested(t) for t in cell.iter("table") if next(t.iterancestors("table")) is table
            ]
            if len(text := flat_text(own)) > _LONGEST_MERGED_CELL or None in inner:
                return None
            rows[-1].append([StyledText(text), *filter(None, inner)])
    return FlowTable(rows, caption=" ".join(map(flat_text, table.iterchildren("caption"))))


def flat_text(element: HtmlElement) -> str:
    parts = [element.text or ""]
    for event, inner in etree.iterwalk(element, events=("start", "end")):
        if inner is not element:
            gap = " " if BREAKS.fullmatch(inner.tag) else ""
            parts += [gap, (inner.text if event == "start" else inner.tail) or ""]
    return " ".join("".join(parts).split())
