"""OpenDocument's texts, spreadsheets and presentations."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import chain

from lxml.etree import _Element as Element
from openpyxl.utils import get_column_letter

from masthead import reasons
from masthead.errors import Unreadable
from masthead.reading.layout.cells import Shown, marked
from masthead.reading.layout.flow import FlowTable, Part, as_text, chapters, margins
from masthead.reading.layout.numbering import ListCounter
from masthead.reading.layout.sections import StyledText
from masthead.reading.layout.tables import cell_text
from masthead.reading.layout.typography import Run, checkbox, shifted, typeset
from masthead.reading.office.archive import Package, resolve, setting, whole
from masthead.reading.office.opendocument_styles import OpenStyles
from masthead.reading.passages import Block, Content
from masthead.reading.properties import from_properties
from masthead.reading.spreadsheets.formulas import own_column_formula
from masthead.reading.spreadsheets.sheets import (
    MAX_CELLS,
    Merge,
    as_label,
    hidden_row,
    sheet_blocks,
    text_boxes,
)

_SIGNS = {"s": " ", "tab": " ", "line-break": "\n"}
# Deleted text, comments, ready-made lists of headings, descriptions and prompts.
_SKIPPED = {"tracked-changes", "annotation", "table-of-content-source", "desc", "title", "forms"}
_SKIPPED |= {"page-number", "hidden-text", "ruby-text", "placeholder", "binary-data", "number"}
_LAST_COLUMN = 16_384
_MOST_REPEATS = 1024  # Beyond that, a program is padding the sheet to its edge.


def read(data: bytes) -> Content:
    package = Package(data)
    if package.optional("META-INF/manifest.xml").find(".//encryption-data") is not None:
        raise Unreadable(reasons.PASSWORD)
    root, shared = package.xml("content.xml"), package.optional("styles.xml")
    document = _Document(package, root, OpenStyles(shared, root))
    blocks = list(chain.from_iterable(map(document.sheet, root.iterfind("body/spreadsheet/table"))))
    for number, page in enumerate(root.iterfind("body/presentation/page"), 1):
        blocks.append(Block(as_text(document.body(page), f"slide {number}"), f"slide {number}"))
    for text in root.iterfind("body/text"):
        blocks += chapters(document.body(text))
        blocks += margins(p for page in shared.iter("master-page") for p in document.body(page))
    about = package.optional("meta.xml")
    title, author, saved = (
        about.findtext(f"meta/{n}") for n in ("title", "initial-creator", "date")
    )
    return from_properties(blocks, title, author, saved)


class _Document:
    def __init__(self, package: Package, root: Element, styles: OpenStyles) -> None:
        self._package, self._styles = package, styles
        self._controls = {item.get("id"): item for item in root.iterfind("body//form/*")}
        self._counters: dict[str, ListCounter] = defaultdict(ListCounter)
        self._cited: list[StyledText] = []

    def body(self, root: Element) -> Iterator[Part]:
        for part in self._parts(root, Run("")):
            cited, self._cited = self._cited, []
            yield from (part, *cited)

    def sheet(self, table: Element) -> Iterator[Block]:
        merges: list[Merge] = []
        rows: list[list[str]] = []
        room = MAX_CELLS
        columns = [
            column.get("default-cell-style-name", "")
            for column in table.iter("table-column")
            for _ in range(_repeats(column, "columns"))
        ]
        for line in table.iter("table-row"):
            row: list[str] = []
            depth = len(list(line.iterancestors("table-row-group")))
            for cell in line.iterchildren("*"):
                across, down = _spans(cell)
                left, top = len(row) + 1, len(rows) + 1
                if across * down > 1:
                    merges.append(Merge(left, top, left + across - 1, top + down - 1))
                style = cell.get("style-name") or "".join(columns[left - 1 : left])
                text = self._cell(cell, style, left, depth) if len(cell) else ""
                row += [text] * _repeats(cell, "columns")
            while row and not row[-1]:
                row.pop()
            if line.get("visibility") in ("collapse", "filter"):
                row = hidden_row(row)
            times = whole(line.get("number-rows-repeated"), 1) if row else _repeats(line, "rows")
            times = min(times, max(room, 0) // (len(row) + 1) + 1)
            room -= times * (len(row) + 1)
            rows += [row.copy() for _ in range(times)]
        hidden = self._styles.is_hidden(table)
        name = table.get("name", "")
        yield from sheet_blocks(name, rows, merges, hidden=hidden)
        drawn = table.xpath(".//text-box//p | .//custom-shape//p | .//rect//p")
        yield text_boxes(name, (self._text(line, Run(""), []) for line in drawn))

    def _cell(self, cell: Element, style: str, column: int, depth: int) -> str:
        """`depth` is how many groups of rows the cell is in."""
        text = self._value(cell, style)
        if cell.get("value") is None:
            is_bold, indent = self._styles.emphasis(style)
            spaces = 0 if cell.findtext("p") else len(cell.xpath("p[1]/*[1][self::s]"))
            spaces *= whole(setting(cell, "p/s", "c"), 1)
            return as_label(text, is_bold, indent + depth + spaces)
        if (source := cell.get("formula")) and column <= _LAST_COLUMN:
            return marked(text, formula=own_column_formula(source, get_column_letter(column)))
        return text

    def _value(self, cell: Element, style: str) -> str:
        """A cell's text, with the exact number or date that the file stores beside it."""
        look = self._styles.look("table-cell", style, Run(""))
        text = " ".join(self._text(line, look, []) for line in cell.iterchildren("p")).strip()
        day, number = cell.get("date-value"), cell.get("value")
        if (
            text
            and day
            and len(re.findall(r"\d+", text)) > 2
            and not re.search(r"[^\W\d]{3}", text)
        ):
            return str(day.removesuffix("T00:00:00").replace("T", " "))
        if text and day:
            return Shown(text, date.fromisoformat(day[:10]))
        if not re.search(r"\d", text) or not number or re.fullmatch(r"0\d+", text):
            return text
        if self._styles.is_general(style):
            return cell_text(float(number))
        if number.startswith("-") and not re.search("[-−(]", text):
            text = f"-{text}"  # Only its colour showed the sign.
        scale = 100 if cell.get("value-type") == "percentage" else self._styles.scale(style)
        return Shown(text, float(f"{float(number) * scale:.15g}"))

    def _parts(
        self, parent: Element, look: Run, style: str = "", depth: int = -1
    ) -> Iterator[Part]:
        """`style` and `depth` are those of the list that the parent is in."""
        for child in parent.iterchildren("*"):
            if child.tag in ("p", "h"):
                boxes: list[Part] = []
                text = self._text(child, look, boxes)
                label = self._label(child, style, depth)
                yield from (StyledText(text and label + text, child.tag == "h"), *boxes)
            elif child.tag == "table":
                yield self._table(child)
            elif child.tag == "object":
                yield from self._object(child)
            elif child.tag == "list":
                name = style or child.get("style-name", "")
                goes_on = child.get("continue-numbering") == "true" or child.get("continue-list")
                if depth < 0 and not goes_on:
                    self._counters[name].leave(0)
                yield from self._parts(child, look, name, depth + 1)
            elif child.tag not in _SKIPPED and child.get("display") != "none":
                yield from self._parts(child, look, style, depth)

    def _label(self, paragraph: Element, style: str, depth: int) -> str:
        item = paragraph.getparent()
        if item.tag == "list-item" and item[0] is paragraph:
            if start := item.get("start-value"):
                self._counters[style].restart(depth, whole(start, 1))
            return self._counters[style].next(self._styles.levels(style), depth)
        if paragraph.tag == "h" and paragraph.get("is-list-header") != "true":
            rank = whole(paragraph.get("outline-level"), 1) - 1
            return self._counters["Outline"].next(self._styles.levels("Outline"), rank)
        return ""

    def _text(self, paragraph: Element, look: Run, boxes: list[Part]) -> str:
        look = self._styles.look("paragraph", paragraph.get("style-name", ""), look)
        return typeset(self._runs(paragraph, look, boxes)).strip()

    def _runs(self, parent: Element, look: Run, boxes: list[Part]) -> Iterator[Run]:
        yield look._replace(text=(parent.text or "").replace("\n", " "))
        for child in parent.iterchildren("*"):
            if child.tag in _SIGNS:
                yield Run(_SIGNS[child.tag], void=look.void)
            elif child.tag == "note":
                mark = child.findtext("note-citation") or ""
                note = as_text(self._parts(child, Run("")))
                self._cited.append(StyledText(f"{shifted(mark, 'raised', '')} {note}"))
                yield Run(mark, "raised")
            elif child.tag == "fieldmark":
                yield Run(_chosen(child))
            elif child.tag == "control":
                yield Run(_entered(self._controls.get(child.get("control"))))
            elif child.tag in ("frame", "custom-shape", "g", "rect"):
                boxes += self._parts(child, Run(""))
            elif child.tag not in _SKIPPED or (child.tag == "title" and not len(child)):
                inner = self._styles.look("text", child.get("style-name", ""), look)
                yield from self._runs(child, inner, boxes)
            yield look._replace(text=(child.tail or "").replace("\n", " "))

    def _table(self, table: Element) -> FlowTable:
        rows: list[list[list[Part]]] = []
        covered: dict[tuple[int, int], list[Part]] = {}
        for line in table.xpath("table-row | */table-row"):
            row: list[list[Part]] = []
            for cell in line.iterchildren("*"):
                top, left = len(rows), len(row)
                parts = covered.pop((top, left), None) or list(self._parts(cell, Run("")))
                across, down = _spans(cell)
                for below in range(down if across * down <= _MOST_REPEATS else 0):
                    covered.update(
                        ((top + below, left + beside), parts) for beside in range(across)
                    )
                row += [parts] * _repeats(cell, "columns")
            rows.append(row)
        return FlowTable(rows, len(table.findall("table-header-rows/table-row")) or None)

    def _object(self, link: Element) -> Iterator[Part]:
        """Read an embedded chart from its table of data, or an equation from its source."""
        inner = self._package.optional(resolve("", f"{link.get('href', '')}/content.xml"))
        yield from (StyledText(source.text or "") for source in inner.iterfind("*/annotation"))
        for table in inner.iterfind("body/chart/chart/table"):
            titles = ("".join(title.itertext()).strip() for title in inner.iter("title"))
            found = self._table(table)
            found.caption = "\n".join(titles)
            yield found


def _entered(control: Element | None) -> str:
    if control is None:
        return ""
    if control.tag in ("checkbox", "radio"):
        ticked = control.get("current-state") == "checked" or control.get("current-selected")
        return checkbox(ticked in (True, "true")) + str(control.get("label", ""))
    chosen = setting(control, "option[@current-selected='true']", "label")
    return chosen or str(control.get("current-value", ""))


def _chosen(field: Element) -> str:
    """What was chosen in a check box or drop-down list that was converted from Word."""
    state = {param.get("name"): param.get("value") for param in field}
    if field.get("type", "").endswith("CHECKBOX"):
        return checkbox(state.get("Checkbox_Checked") == "true")
    entries = [param.get("value") for param in field if param.get("name") == "Dropdown_ListEntry"]
    return "".join(entries[whole(state.get("Dropdown_Selected")) :][:1])


def _repeats(element: Element, what: str) -> int:
    return min(whole(element.get(f"number-{what}-repeated"), 1), _MOST_REPEATS)


def _spans(cell: Element) -> tuple[int, int]:
    return whole(cell.get("number-columns-spanned"), 1), whole(cell.get("number-rows-spanned"), 1)
