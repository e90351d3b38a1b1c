"""Excel: each sheet as a table, with the values that Excel last calculated."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries

from masthead.errors import Unreadable
from masthead.reading.office import checked_archive
from masthead.reading.passages import Content
from masthead.reading.properties import from_properties
from masthead.reading.tables import cell_text, row_blocks, table_lines

MAX_CELLS = 20_000_000  # To a sheet, with the empty ones between.

_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_CELL_OF_TEXT = b't="str"'
_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')
_CURRENCY = re.compile(r"(?<!\[)\$|[€£¥￥₹₩]")
_CHUNK_BYTES = 1 << 20
_MOST_MERGED_CELLS = 1000

# It warns of each feature that it would lose on saving, and nothing is saved here.
warnings.filterwarnings("ignore", module="openpyxl")


@dataclass
class _Survey:
    """What openpyxl leaves out when it streams a sheet."""

    # By their first row: the first column, the last column and the last row.
    merges: dict[int, set[tuple[int, int, int]]] = field(default_factory=lambda: defaultdict(set))
    uncalculated: bool = False


def read(data: bytes) -> Content:
    file = checked_archive(data, streamed="xl/worksheets/")
    book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    with ZipFile(file) as archive:
        sheets = [(sheet, _survey(archive, sheet._worksheet_path)) for sheet in book.worksheets]
    blocks = chain.from_iterable(
        row_blocks(table_lines(_rows(sheet, survey), place=place), place)
        for sheet, survey in sheets
        for place in [f"sheet {sheet.title}"]
    )
    content = from_properties(blocks, book.properties.title, book.properties.creator)
    if any(survey.uncalculated for _, survey in sheets):
        return replace(content, note="Some formulas have no saved result. Save it again in Excel.")
    return content


def _survey(archive: ZipFile, path: str) -> _Survey:
    survey = _Survey()
    text = b""
    with archive.open(path) as part:
        while chunk := part.read(_CHUNK_BYTES):
            text = text[-200:] + chunk  # A tag may lie across two chunks.
            for merge in _MERGE.findall(text):
                left, top, right, bottom = range_boundaries(merge.decode())
                if (right - left + 1) * (bottom - top + 1) <= _MOST_MERGED_CELLS:
                    survey.merges[top].add((left, right, bottom))
            survey.uncalculated = survey.uncalculated or any(
                _CELL_OF_TEXT not in text[text.rfind(b"<c ", 0, found.start()) : found.start()]
                for found in _UNCALCULATED.finditer(text)
            )
    return survey


def _rows(sheet: Any, survey: _Survey) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Programs declare a size of one cell, or of the whole grid.
    merged: list[tuple[int, int, int, str]] = []
    room = MAX_CELLS
    for number, cells in enumerate(sheet.iter_rows(), 1):
        room -= len(cells) + 1
        if room < 0:
            raise Unreadable(f"Its sheet {sheet.title} spans over {MAX_CELLS:,} cells. Split it.")
        row = ["" if cell.value is None else _shown(cell) for cell in cells]
        merged = [merge for merge in merged if merge[2] >= number]
        for left, right, bottom in survey.merges.get(number, ()):
            merged.append((left, right, bottom, "".join(row[left - 1 : left])))
        for left, right, _, text in merged:
            row += [""] * (right - len(row))
            row[left - 1 : right] = [text] * (right - left + 1)
        yield row


def _shown(cell: Any) -> str:
    """The value with the unit that its format shows. It is not rounded."""
    value = cell.value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return cell_text(value)
    pattern = cell.number_format or ""
    if "%" in _LITERAL.sub("", pattern):
        return f"{cell_text(value * 100)}%"
    if set(pattern) == {"0"} and isinstance(value, int):
        return f"{value:0{len(pattern)}}"  # A postcode or an account number.
    currency = _CURRENCY.search(pattern)
    sign = "-" if value < 0 else ""
    return f"{sign}{currency[0] if currency else ''}{cell_text(abs(value))}"
