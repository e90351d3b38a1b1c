"""One grid of cells, saved in each format that can hold a table."""

import csv
from dataclasses import dataclass, field
from html import escape
from io import StringIO
from struct import pack

import docx
import openpyxl
from openpyxl.styles import Alignment, Font

from masthead.tabular.datasets import unpack
from masthead.tabular.files import read_with_tables
from tests.reading.files import open_document, saved, unzipped, zipped
from tests.reading.old_files import biff, xls, xls_cell

UP, LEFT = "^", "<"  # A place that is covered by the merged cell above it, or to its left.


@dataclass
class Grid:
    """Rows are counted from 0. A format drops the features that it does not have."""

    rows: list[list]
    indents: dict[int, int] = field(default_factory=dict)
    hidden: set[int] = field(default_factory=set)
    bold: set[int] = field(default_factory=set)
    formulas: dict[tuple[int, int], str] = field(default_factory=dict)

    def span(self, top, left):
        """How many rows and columns the cell at that place covers."""
        down = across = 1
        while self.rows[top + down : top + down + 1] and self.rows[top + down][left:][:1] == [UP]:
            down += 1
        while self.rows[top][left + across :][:1] == [LEFT]:
            across += 1
        return down, across

    def cells(self):
        for top, row in enumerate(self.rows):
            for left, value in enumerate(row):
                if value not in (UP, LEFT):
                    yield top, left, value, *self.span(top, left)

    def texts(self):
        return [["" if value in (UP, LEFT) else str(value) for value in row] for row in self.rows]


def as_xlsx(grid):
    book = openpyxl.Workbook()
    sheet = book.active
    for top, left, value, down, across in grid.cells():
        cell = sheet.cell(top + 1, left + 1, None if value == "" else value)
        if top in grid.bold:
            cell.font = Font(bold=True)
        if not left and top in grid.indents:
            cell.alignment = Alignment(indent=grid.indents[top])
        if down * across > 1:
            sheet.merge_cells(None, top + 1, left + 1, top + down, left + across)
    for top in grid.hidden:
        sheet.row_dimensions[top + 1].hidden = True
    parts = unzipped(saved(book))
    for (top, left), formula in grid.formulas.items():  # openpyxl cannot save their results.
        tag = f'<c r="{chr(65 + left)}{top + 1}" t="n">'.encode()
        name = "xl/worksheets/sheet1.xml"
        assert tag in parts[name]
        parts[name] = parts[name].replace(tag, tag + f"<f>{formula}</f>".encode())
    return zipped(parts)


def as_xls(grid):
    records = [biff(0x208, pack("<4H4xI", top, 0, 9, 255, 0x120)) for top in grid.hidden]
    for top, left, value, down, across in grid.cells():
        style = 4 * (top in grid.bold) + (0 if left else grid.indents.get(top, 0))
        records.append(xls_cell(top, left, value, style))
        if down * across > 1:
            records.append(biff(0xE5, pack("<5H", 1, top, top + down - 1, left, left + across - 1)))
    return xls([("Sheet", 0, records)])


def as_ods(grid):
    lines = []
    for top, row in enumerate(grid.rows):
        cells = []
        for left, value in enumerate(row):
            if value in (UP, LEFT):
                cells.append("<table:covered-table-cell/>")
                continue
            down, across = grid.span(top, left)
            about = f'table:number-rows-spanned="{down}" table:number-columns-spanned="{across}"'
            about += "" if isinstance(value, str) else f' office:value="{value}"'
            if formula := grid.formulas.get((top, left)):
                formula = formula.replace("(", "([.").replace(":", ":.").replace(")", "])")
                about += f' table:formula="of:={formula}"'
            about += ' table:style-name="bold"' * (top in grid.bold)
            indent = "" if left else f'<text:s text:c="{grid.indents.get(top)}"/>'
            text = f"<text:p>{indent * bool(grid.indents.get(top))}{escape(str(value))}</text:p>"
            cells.append(f"<table:table-cell {about}>{text}</table:table-cell>")
        hidden = ' table:visibility="collapse"' * (top in grid.hidden)
        lines.append(f"<table:table-row{hidden}>{''.join(cells)}</table:table-row>")
    bold = """<style:style style:name="bold" style:family="table-cell">
        <style:text-properties style:font-weight="bold"/></style:style>"""
    table = f'<table:table table:name="Sheet">{"".join(lines)}</table:table>'
    return open_document("spreadsheet", table, bold)


def as_csv(grid):
    rows = grid.texts()
    for top, indent in grid.indents.items():
        rows[top][0] = "  " * indent + rows[top][0]
    csv.writer(out := StringIO()).writerows(rows)
    return out.getvalue().encode()


def as_markdown(grid):
    rows = grid.texts()
    for top in grid.bold:
        rows[top] = [cell and f"**{cell}**" for cell in rows[top]]
    for top, indent in grid.indents.items():
        rows[top][0] = "&nbsp;" * indent + rows[top][0]
    rows.insert(1, ["---"] * len(rows[0]))
    return "".join(f"| {' | '.join(row)} |\n" for row in rows).encode()


def as_html(grid):
    rows = [[] for _ in grid.rows]
    for top, left, value, down, across in grid.cells():
        text = f"<b>{escape(str(value))}</b>" if top in grid.bold else escape(str(value))
        style = "" if left else f' style="padding-left: {grid.indents.get(top, 0)}em"'
        rows[top].append(f'<td rowspan="{down}" colspan="{across}"{style}>{text}')
    return ("<table>" + "".join(f"<tr>{''.join(row)}" for row in rows) + "</table>").encode()


def as_docx(grid):
    document = docx.Document()
    table = document.add_table(len(grid.rows), max(map(len, grid.rows)))
    for top, left, value, down, across in grid.cells():
        cell = table.cell(top, left)
        if down * across > 1:
            cell = cell.merge(table.cell(top + down - 1, left + across - 1))
        cell.text = str(value)
    return saved(document)


WRITERS = {"xlsx": as_xlsx, "xls": as_xls, "ods": as_ods, "csv": as_csv, "md": as_markdown}
WRITERS |= {"html": as_html, "docx": as_docx}


def read_back(grid, suffix):
    """The grid's one table, and its rows as dictionaries."""
    ((table, packed),) = read_with_tables(f"a.{suffix}", WRITERS[suffix](grid)).datasets
    names = [column.name for column in table.columns]
    return table, [dict(zip(names, row, strict=True)) for row in unpack(packed)]


def total(rows, column, label=None):
    """The sum of a column, over the rows that have that label in any column."""
    chosen = (row for row in rows if label is None or label in row.values())
    return round(sum(row[column] or 0 for row in chosen), 6)
