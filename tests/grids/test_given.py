"""Columns and rows, as users give them."""

from io import BytesIO

import openpyxl
import pytest

from masthead.errors import InputError
from masthead.grids.columns import checked_columns, written
from masthead.grids.things import read_things
from masthead.models.grid import MAX_COLUMNS, MAX_ROWS

NAMES = ["Acme Inc.", "Müller AG", "东芝"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Law: Which law: state or federal?", ("Law", "Which law: state or federal?", "text")),
        ("Sales (USD m) (Number): In 2023?", ("Sales (USD m)", "In 2023?", "number")),
        ("Renews (yes / no)", ("Renews", "Renews", "yes/no")),
        ("生效日（日期）：何时生效？", ("生效日", "何时生效？", "date")),
    ],
)
def test_a_column_is_read_as_it_is_written(text, expected):
    [column] = checked_columns([text])
    assert (column.name, column.question, column.type) == expected
    assert checked_columns([written(column)]) == (column,)


@pytest.mark.parametrize(
    ("columns", "told"),
    [
        ([": Why?"], "no name"),
        (["Law: Which?", "law: Whose?"], "Two columns"),
        ([f"C{n}" for n in range(MAX_COLUMNS + 1)], "at most"),
        (["Law: " + "why " * 300], "too long"),
    ],
)
def test_bad_columns_are_refused(columns, told):
    with pytest.raises(InputError, match=told):
        checked_columns(columns)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "\ufeffAcme Inc.\r\n\r\nMüller AG\r\n东芝\r\nacme inc.\r\n"),
        ("a.md", "Our rivals\n1. Acme Inc.\n2. Müller AG\n3. 东芝"),
        ("a.csv", "Acme Inc.\nMüller AG\n东芝\n"),
        ("a.csv", "# Exported today\nCompany\nAcme Inc.\nMüller AG\n东芝\n"),
        ("a.csv", "ID;Holding;City\n1;Acme Inc.;Oslo\n2;Müller AG;Bonn\n3;东芝;Tokyo\n"),
        (
            "a.csv",
            "Rivals,,\n\nCountry,Firm,Staff\nNO,Acme Inc.,1\nDE,Müller AG,2\nJP,东芝,3\n,Total,6",
        ),
        ("a.tsv", "Company\tContact name\nAcme Inc.\tAnn\nMüller AG\tBo\n东芝\tChi\n"),
    ],
)
def test_rows_are_found_however_the_file_is_saved(name, text):
    assert [thing.name for thing in read_things(name, text.encode())] == NAMES


def test_a_workbook_gives_the_sheet_with_the_names_and_what_tells_them_apart():
    book, saved = openpyxl.Workbook(), BytesIO()
    for line in ("Exported from", "the CRM", "on Monday", "by Ann"):
        book.active.append([line])
    sheet = book.create_sheet()
    for row in [
        ("序号", "城市", "公司名称"),
        *zip((1, 2, 3), ("Oslo", "Bonn", "东京"), NAMES, strict=True),
    ]:
        sheet.append(row)
    book.save(saved)
    things = read_things("a.xlsx", saved.getvalue())
    assert ([thing.name for thing in things], things[0].about) == (NAMES, "城市: Oslo")


@pytest.mark.parametrize(
    ("name", "text", "told"),
    [
        ("a.csv", "Company,City\n", "has no names"),
        ("a.pdf", "Acme", "Save it as CSV"),
        ("a.xlsx", "Acme", "damaged"),
        ("a.txt", "x" * 400, "over 300"),
        pytest.param(
            "a.csv", "\n".join(f"Firm {n}" for n in range(MAX_ROWS + 2)), "at most", id="many"
        ),
    ],
)
def test_bad_rows_are_refused(name, text, told):
    with pytest.raises(InputError, match=told):
        read_things(name, text.encode())
