"""Excel 97 to 2003."""

from collections.abc import Iterator
from io import StringIO
from itertools import chain, pairwise
from struct import unpack_from
from typing import Any

import xlrd

from masthead import reasons
from masthead.errors import Unreadable
from masthead.reading.layout.typography import Level, Run
from masthead.reading.old_office.compound import CompoundFile
from masthead.reading.passages import Block, Content
from masthead.reading.spreadsheets.number_formats import BUILT_IN, shown
from masthead.reading.spreadsheets.sheets import (
    Merge,
    as_label,
    hidden_row,
    sheet_blocks,
    text_boxes,
    very_hidden,
)
from masthead.reading.spreadsheets.workbook import in_cell

_LEVELS: dict[int, Level] = {1: "raised", 2: "lowered"}
_CURRENCY_FORMATS = (5, 6, 7, 8, 42, 44)  # The file says which currency its author's Excel had.
_VERY_HIDDEN = 2
# The kinds of records, as [MS-XLS] numbers them.
_BEGIN, _END, _SHEET, _OBJECT, _TEXT, _CONTINUE = 0x0809, 0x000A, 0x0085, 0x005D, 0x01B6, 0x003C
_SHAPES = (2, 3, 6, 9, 30)  # Kinds of objects. The others are comments, charts and controls.


def read(data: bytes) -> Content:
    try:
        book = xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            ragged_rows=True,
            logfile=StringIO(),
            ignore_workbook_corruption=True,
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable(reasons.PASSWORD) from None
        raise
    file = CompoundFile(data)
    boxes = _text_boxes(file.stream("Workbook")) if "Workbook" in file else []
    sheets: list[Iterator[Block]] = []
    notes = []
    for number, sheet in enumerate(book.sheets()):
        if sheet.visibility == _VERY_HIDDEN:
            notes.append(very_hidden(sheet.name))
            continue
        merges = [
            Merge(left + 1, top + 1, right, end) for top, end, left, right in sheet.merged_cells
        ]
        blocks = sheet_blocks(sheet.name, _rows(book, sheet), merges, hidden=bool(sheet.visibility))
        texts = chain.from_iterable(boxes[number : number + 1])
        sheets.append(chain(blocks, [text_boxes(sheet.name, texts)]))
    return file.content(chain.from_iterable(sheets), notes)


def _text_boxes(stream: bytes) -> list[list[str]]:
    """The texts of each worksheet's boxes and shapes, which xlrd passes over."""
    sheets = (unpack_from("<IxB", body) for kind, body in _records(stream, 0) if kind == _SHEET)
    return [list(_shape_texts(_records(stream, start))) for start, kind in sheets if kind == 0]


def _shape_texts(records: Iterator[tuple[int, bytes]]) -> Iterator[str]:
    is_shape, wanted, text = False, 0, b""
    for kind, body in records:
        if kind == _OBJECT:
            is_shape = int.from_bytes(body[4:6], "little") in _SHAPES
        elif kind == _TEXT and is_shape:
            wanted, text = 2 * int.from_bytes(body[10:12], "little"), b""
        elif kind == _CONTINUE and len(text) < wanted:
            # Each piece begins with a byte that says whether its characters take two bytes.
            text += (
                body[1:] if body[:1] == b"\1" else body[1:].decode("latin-1").encode("utf-16-le")
            )
            if len(text) >= wanted:
                yield text[:wanted].decode("utf-16-le", "replace")


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """The kind and body of each record in the section that begins at that offset."""
    depth = 0  # A chart is a section within its sheet's.
    while at + 4 <= len(stream):
        kind, size = unpack_from("<HH", stream, at)
        depth += (kind == _BEGIN) - (kind == _END)
        if depth <= 0:
            return
        yield kind, stream[at + 4 : at + 4 + size]
        at += 4 + size


def _rows(book: Any, sheet: Any) -> Iterator[list[str]]:
    for row in range(sheet.nrows):
        about, runs = sheet.rowinfo_map.get(row), sheet.rich_text_runlist_map
        depth = about.outline_level if about else 0
        cells = [
            _cell(book, cell, runs.get((row, column), []), depth)
            for column, cell in enumerate(sheet.row(row))
        ]
        yield hidden_row(cells) if about and about.hidden else cells


def _cell(book: Any, cell: Any, changes: list[tuple[int, int]], depth: int) -> str:
    """`changes` says where in its text another font begins. `depth` is its row's outline level."""
    if cell.value == "":
        return ""
    style = book.xf_list[cell.xf_index]
    key, look = style.format_key, _look(book, style.font_index)
    stored = getattr(book.format_map.get(key), "format_str", None) or ""
    pattern = stored if key in _CURRENCY_FORMATS else BUILT_IN.get(key, stored)
    if cell.ctype == xlrd.XL_CELL_TEXT:
        edges = pairwise([(0, style.font_index), *changes, (len(cell.value), 0)])
        runs: list[Run | str] = [
            _look(book, font)._replace(text=cell.value[start:end])
            for (start, font), (end, _) in edges
        ]
        is_bold = any(font.weight > 400 for font in book.font_list[style.font_index :][:1])
        return as_label(in_cell(runs, pattern, look), is_bold, style.alignment.indent_level + depth)
    if look.void:
        return ""
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    return shown(cell.value, pattern, from_1904=bool(book.datemode))


def _look(book: Any, index: int) -> Run:
    if index >= len(book.font_list):
        return Run("")
    font = book.font_list[index]
    return Run("", _LEVELS.get(font.escapement, ""), font.name, bool(font.struck_out))
