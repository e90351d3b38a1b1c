"""Excel: each sheet as a table, with the values that Excel last calculated."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from lxml import etree
from lxml.etree import _Element as Element
from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries
from openpyxl.utils.escape import unescape

from masthead import reasons
from masthead.reading.layout.cells import marked
from masthead.reading.layout.typography import SCRIPTS, Run, typeset
from masthead.reading.office.archive import Package, is_on, setting, strip_namespaces, whole
from masthead.reading.office.charts import drawn_text
from masthead.reading.passages import Block, Content
from masthead.reading.spreadsheets.formulas import own_column_formula
from masthead.reading.spreadsheets.number_formats import BUILT_IN, shown
from masthead.reading.spreadsheets.sheets import (
    Merge,
    as_label,
    hidden_row,
    sheet_blocks,
    text_boxes,
    very_hidden,
)

_MERGE = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})["']""")
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_CELL_OF_TEXT = b't="str"'
_CHUNK_BYTES = 1 << 20
_LAST_ROW = 1_048_576


class _CellStyle(NamedTuple):
    pattern: str = ""
    look: Run = Run("")
    is_bold: bool = False
    indent: int = 0


def read(data: bytes) -> Content:
    package = Package(data, streamed="xl/worksheets/")
    main = package.main("xl/workbook.xml")
    root, links = package.xml(main), package.links(main)
    book = _Book(package, main, setting(root, "workbookPr", "date1904") in ("1", "true"))
    sheets: list[Iterator[Block]] = []
    notes: list[str] = []
    for sheet in root.iterfind("sheets/sheet"):
        name, link = sheet.get("name", ""), links.get(sheet.get("link"))
        if link is None:
            notes.append(reasons.MISSING_SHEET.format(sheet=name))
        elif sheet.get("state") == "veryHidden":
            notes.append(very_hidden(name))
        elif link.kind == "worksheet":
            merges = _survey(package, link.part, notes)
            hidden = sheet.get("state", "visible") != "visible"
            blocks = sheet_blocks(name, book.rows(link.part), merges, hidden=hidden)
            sheets.append(chain(blocks, _text_boxes(package, link.part, name)))
    return package.content(chain.from_iterable(sheets), notes)


class _Book:
    def __init__(self, package: Package, main: str, from_1904: bool) -> None:
        self._package, self._from_1904 = package, from_1904
        self._strings = [_runs(item) for item in package.first(main, "sharedStrings")]
        styles = package.first(main, "styles")
        own = styles.iterfind("numFmts/numFmt")
        patterns = BUILT_IN | {whole(one.get("numFmtId")): one.get("formatCode", "") for one in own}
        fonts = dict(enumerate(map(_look, styles.iterfind("fonts/font"))))
        bold = {n for n, font in enumerate(styles.iterfind("fonts/font")) if is_on(font.find("b"))}
        self._styles = {
            str(number): _CellStyle(
                patterns.get(whole(style.get("numFmtId")), ""),
                fonts.get(whole(style.get("fontId")), Run("")),
                whole(style.get("fontId")) in bold,
                whole(setting(style, "alignment", "indent")),
            )
            for number, style in enumerate(styles.iterfind("cellXfs/xf"))
        }

    def rows(self, part: str) -> Iterator[list[str]]:
        """Yield one row at a time, since a sheet's XML can be larger than memory."""
        done = 0
        with self._package.open(part) as stream:
            for _, line in etree.iterparse(stream, tag="{*}row", resolve_entities=False):
                number = min(whole(line.get("r"), done + 1), _LAST_ROW)
                yield from ([] for _ in range(number - done - 1))
                done = number
                yield self._row(line)
                line.clear()
                while line.getprevious() is not None:
                    del line.getparent()[0]

    def _row(self, line: Element) -> list[str]:
        row: list[str] = []
        column, depth = 0, whole(line.get("outlineLevel"))
        for cell in line.iterchildren("{*}c"):
            letters = cell.get("r", "").rstrip("0123456789")
            column = column_index_from_string(letters) if letters else column + 1
            style = self._styles.get(cell.get("s", "0"), _CellStyle())
            if not (len(cell) and (text := self._cell(cell, style.pattern, style.look))):
                continue
            if cell.get("t") in ("s", "inlineStr", "str"):
                text = as_label(text, style.is_bold, style.indent + depth)
            elif len(cell) > 1 and (source := cell.findtext("{*}f")):
                text = marked(text, formula=own_column_formula(source, get_column_letter(column)))
            row += [""] * (column - len(row))
            row[column - 1] = text
        return hidden_row(row) if line.get("hidden") in ("1", "true") else row

    def _cell(self, cell: Element, pattern: str, look: Run) -> str:
        kind, value = cell.get("t", "n"), cell.findtext("{*}v") or ""
        if kind == "s" and value:
            return in_cell(self._strings[int(value)], pattern, look)
        if kind == "inlineStr":
            for element in cell.iter("*"):
                strip_namespaces(element)
            return in_cell([run for item in cell.iter("is") for run in _runs(item)], pattern, look)
        if look.void or not value:
            return ""
        if kind == "b":
            return "FALSE" if value in ("0", "false") else "TRUE"
        try:
            number = float(value) if kind == "n" else None
        except ValueError:
            number = None
        if number is None:
            return value.removesuffix("T00:00:00") if kind == "d" else unescape(value)
        return shown(number, pattern, from_1904=self._from_1904)


def in_cell(runs: list[Run | str], pattern: str, look: Run) -> str:
    """A cell's text. Runs without a format of their own take the cell's `look`."""
    text = typeset(look._replace(text=run) if isinstance(run, str) else run for run in runs)
    written = "".join(run if isinstance(run, str) else run.text for run in runs[:1])
    text = " " * (len(written) - len(written.lstrip())) + text.lstrip()  # Spaces may indent it.
    section = pattern.rpartition(";")[2]
    if text.strip() and "@" in section and '"' in section:  # Such as `@" kg"`.
        return re.sub(r'["\\]|[_*].', "", section).replace("@", text)
    return text


def _runs(item: Element) -> list[Run | str]:
    runs: list[Run | str] = []
    for part in item.iterchildren("t", "r"):  # Not `rPh`, which is how Japanese is pronounced.
        text = unescape((part.text if part.tag == "t" else part.findtext("t")) or "")
        font = part.find("rPr")
        runs.append(text if font is None else _look(font)._replace(text=text))
    return runs


def _look(font: Element) -> Run:
    level = SCRIPTS.get(setting(font, "vertAlign"), "")
    name = setting(font, "name") or setting(font, "rFont")
    return Run("", level, name, is_on(font.find("strike")))


def _survey(package: Package, part: str, notes: list[str]) -> set[Merge]:
    """Find the merged cells, which the file lists after the rows. Note unsaved results too."""
    merges = set()
    text = b""
    with package.open(part) as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            text = text[-200:] + chunk  # A tag may lie across two chunks.
            merges |= {Merge(*range_boundaries(found.decode())) for found in _MERGE.findall(text)}
            if any(
                _CELL_OF_TEXT not in text[text.rfind(b"<c ", 0, found.start()) : found.start()]
                for found in _UNCALCULATED.finditer(text)
            ):
                notes.append(reasons.UNSAVED_FORMULAS)
    return merges


def _text_boxes(package: Package, part: str, name: str) -> Iterator[Block]:
    paragraphs = package.first(part, "drawing").iterfind(".//txBody/p")
    yield text_boxes(name, map(drawn_text, paragraphs))
