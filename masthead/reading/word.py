"""Word documents, with tracked changes accepted."""

import re
from collections.abc import Iterator
from itertools import chain, takewhile

import docx
from docx.document import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn
from lxml.etree import _Element as Element

from masthead.reading.equations import linear, raised
from masthead.reading.office import checked_archive
from masthead.reading.passages import Block, Content
from masthead.reading.properties import from_properties
from masthead.reading.sections import StyledText, sections
from masthead.reading.tables import table_text

_VALUE = qn("w:val")
_SIGNS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# Deleted text, formatting, and the second copy of a text box that is kept for old readers.
_SKIPPED = {qn(f"w:{name}") for name in ("del", "moveFrom", "pPr", "rPr", "rt")} | {
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
}
_HEADING_STYLE = re.compile(r"heading \d|title", re.IGNORECASE)
_WIDEST_MERGE = 63  # Word's own limit on columns.


def read(data: bytes) -> Content:
    document = docx.Document(checked_archive(data))
    styles = {
        style.style_id
        for style in document.styles
        if _HEADING_STYLE.fullmatch(style.name or "") or _has_level(style.element)
    }
    body = sections(_paragraphs(document.element.body, styles))
    about = document.core_properties
    return from_properties(chain(body, _notes(document)), about.title, about.author)


def _paragraphs(parent: Element, heading_styles: set[str]) -> Iterator[StyledText]:
    for child in _within(parent, "w:p", "w:tbl"):
        if child.tag == qn("w:tbl"):
            yield from _table(child, heading_styles)
        else:
            styled = _setting(child, "w:pPr/w:pStyle") in heading_styles
            yield StyledText(_text(child).strip(), heading=styled or _has_level(child))


def _table(table: Element, heading_styles: set[str]) -> Iterator[StyledText]:
    rows = [row for row in _within(table, "w:tr") if row.find("w:trPr/w:del", nsmap) is None]
    grid: list[list[str]] = []
    for row in rows:
        texts = [""] * _count(row, "w:trPr/w:gridBefore", 0)
        for cell in _within(row, "w:tc"):
            text = _text(cell)
            merge = cell.find("w:tcPr/w:vMerge", nsmap)
            if grid and merge is not None and merge.get(_VALUE) != "restart":
                text = "".join(grid[-1][len(texts) : len(texts) + 1]) or text
            texts += [text] * _count(cell, "w:tcPr/w:gridSpan", 1)
        grid.append(texts)
    if len(grid) > 1 and max(map(len, grid)) > 1:
        marked = takewhile(lambda row: row.find("w:trPr/w:tblHeader", nsmap) is not None, rows)
        yield StyledText(table_text(grid, len(list(marked)) or None))
    else:  # A box around some paragraphs.
        for row in rows:
            yield from _paragraphs(row, heading_styles)


def _notes(document: Document) -> Iterator[Block]:
    for relation in document.part.rels.values():
        kind = relation.reltype.rpartition("/")[2]
        if kind in ("footnotes", "endnotes"):
            notes = parse_xml(relation.target_part.blob)
            yield Block("\n\n".join(map(_text, notes)), kind)


def _within(parent: Element, *names: str) -> Iterator[Element]:
    """The outermost elements of these names, through wrappers such as content controls."""
    tags = [qn(name) for name in names]
    for child in parent.iterchildren("*"):
        if child.tag in tags:
            yield child
        elif child.tag not in _SKIPPED:
            yield from _within(child, *names)


def _text(element: Element) -> str:
    tag = element.tag
    if tag == qn("w:t"):
        return element.text or ""
    if tag in _SKIPPED:
        return ""
    if tag == qn("m:oMath"):
        return linear(element)
    text = _SIGNS.get(tag) or "".join(map(_text, element.iterchildren("*")))
    if tag == qn("w:r") and _setting(element, "w:rPr/w:vertAlign") == "superscript":
        return raised(text)
    return f"\n{text}\n" if tag == qn("w:p") else text


def _setting(element: Element, path: str) -> str:
    found = element.find(path, nsmap)
    return "" if found is None else str(found.get(_VALUE, ""))


def _count(element: Element, path: str, default: int) -> int:
    value = _setting(element, path)
    return min(int(value), _WIDEST_MERGE) if value.isdecimal() else default


def _has_level(element: Element) -> bool:
    return _setting(element, "w:pPr/w:outlineLvl") not in ("", "9")  # 9 is body text.
