"""Excel 97 to 2003."""

from collections.abc import Iterator
from io import StringIO
from itertools import chain, pairwise
from typing import Any

import xlrd

from masthead.errors import Unreadable
from masthead.reading.documents import PASSWORD
from masthead.reading.layout.typography import Level, Run
from masthead.reading.old_office.compound import CompoundFile
from masthead.reading.passages import Content
from masthead.reading.spreadsheets.number_formats import BUILT_IN, shown
from masthead.reading.spreadsheets.sheets import Merge, sheet_blocks
from masthead.reading.spreadsheets.workbook import in_cell

_LEVELS: dict[int, Level] = {1: "raised", 2: "lowered"}
_CURRENCY_FORMATS = (5, 6, 7, 8, 42, 44)  # The file says which currency its author's Excel had.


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
            raise Unreadable(PASSWORD) from None
        raise
    blocks = chain.from_iterable(
        sheet_blocks(
            sheet.name,
            _rows(book, sheet),
            (Merge(left + 1, top + 1, right, end) for top, end, left, right in sheet.merged_cells),
            hidden=bool(sheet.visibility),
        )
        for sheet in book.sheets()
    )
    return CompoundFile(data).content(blocks)


def _rows(book: Any, sheet: Any) -> Iterator[list[str]]:
    for row in range(sheet.nrows):
        yield [
            _cell(book, cell, sheet.rich_text_runlist_map.get((row, column), []))
            for column, cell in enumerate(sheet.row(row))
        ]


def _cell(book: Any, cell: Any, changes: list[tuple[int, int]]) -> str:
    """`changes` are the places in its text where another font begins."""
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
        return in_cell(runs, pattern, look)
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
