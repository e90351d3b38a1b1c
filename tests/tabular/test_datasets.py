import csv
from datetime import date
from io import BytesIO, StringIO

import docx
import pytest
from babel.dates import format_date
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from masthead.reading.layout.cells import Shown
from masthead.tabular import files
from masthead.tabular.columns import WrittenColumn, conventions
from masthead.tabular.datasets import unpack
from masthead.tabular.describing import schemas
from masthead.tabular.files import read_with_tables


def only_table(name, data):
    ((table, packed),) = read_with_tables(name, data).datasets
    return table, list(unpack(packed))


def table_of(text):
    return only_table("a.csv", text.encode())


def typed(*cells):
    column = WrittenColumn("x", cells)
    return column.typed(conventions([column]))


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["1.234,50 €", "980 €", "-3,10 €"], [1234.5, 980, -3.1], "€"),
        (["(300)", "1,200", "300-", "−4", "-", "n/a"], [-300, 1200, -300, -4, None, None], ""),
        (["12%", "(3.5%)", "0.5 %"], [12, -3.5, 0.5], "%"),
        (["$(1,200.50)", "-$5", "$ 7*", "($2)"], [-1200.5, -5, 7, -2], "$"),
        (["CHF 1'234.50", "CHF 20.-"], [1234.5, 20], "CHF"),
        (["1 234,5", "12"], [1234.5, 12], ""),
        (["₹12,34,567", "₹5"], [1234567, 5], "₹"),
        (["1.234", "12.500", "980"], [1234, 12500, 980], ""),
        (["△525", "▲ 1,200", "30"], [-525, -1200, 30], ""),
        (["▲5%", "▼2%"], [5, -2], "%"),
        (["1.234", "980"], [1.234, 980], ""),
        (["412³", "2×10⁶", "1.5 × 10⁻³"], [412, 2_000_000, 0.0015], ""),
        (["1.234", "0.125"], [1.234, 0.125], ""),
        (["1.2E+03", ".5", "１２"], [1200, 0.5, 12], ""),
        (["$1.2bn", "$300m"], [1_200_000_000, 300_000_000], "$"),
        (["1.5亿元", "3000万元"], [150_000_000, 30_000_000], "元"),
        (["12 kg", "3.5 kg"], [12, 3.5], "kg"),
        ([Shown("1.2", 1.24), Shown("1.2", 1.16)], [1.24, 1.16], ""),
    ],
)
def test_numbers_are_read_as_they_are_written(cells, values, unit):
    (column,) = typed(*cells)
    assert (column.type, column.values, column.unit) == ("number", values, unit)


@pytest.mark.parametrize(
    "cells",
    [
        ["02134", "10115"],
        ["4111111111111111111", "5"],
        ["4G", "5G"],
        ["10³", "10⁶"],
        ["1st", "2nd"],
        ["INV 204", "INV 205"],
        ["TOP-10", "TOP-20"],
        ["1.2.10", "1.3.11"],
        ["10-20", "20-30"],
        ["12 High Street", "3 Mill Lane", "8 Elm Road"],
        ["NA", "EU"],
        ["▲5%", "▲2%"],
    ],
)
def test_names_with_digits_stay_text(cells):
    (column,) = typed(*cells)
    assert (column.type, column.values) == ("text", cells)


@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=5),
    st.sampled_from(["en_US", "de_DE", "fr_FR", "de_CH", "en_IN", "zh_CN", "pt_BR", "nl_NL"]),
    st.sampled_from(["standard", "accounting"]),
)
def test_money_in_any_locale_comes_back(cents, locale, style):
    amounts = [each / 100 for each in cents]
    out = StringIO()
    written = [format_currency(a, "EUR", locale=locale, format_type=style) for a in amounts]
    if locale == "de_CH":  # Babel takes two of its apostrophes for quotation marks, and drops them.
        written = [f"EUR {a:,.2f}".replace(",", "'") for a in amounts]
    csv.writer(out, delimiter=";").writerows([["Item", "Amount"], *(["a", w] for w in written)])
    assert [row[1] for row in table_of(out.getvalue())[1]] == amounts


@given(
    st.lists(st.dates(date(1970, 1, 1), date(2060, 1, 1)), max_size=4),
    st.sampled_from(["en_US", "en_GB", "de_DE", "zh_CN", "fr_FR", "ja_JP"]),
    st.sampled_from(["short", "medium", "long"]),
)
def test_dates_in_any_locale_come_back(days, locale, length):
    days = [*days, date(2024, 12, 31)]
    (column,) = typed(*(format_date(day, length, locale) for day in days))
    assert (column.type, column.values) == ("date", [day.isoformat() for day in days])


@given(st.lists(st.lists(st.text('01,.-(%) aT"', max_size=6), max_size=4), max_size=8))
def test_any_rows_can_be_typed(rows):
    out = StringIO()
    csv.writer(out).writerows([["Name", "Sum"], ["a", "1"], *rows, ["Total", "1"]])
    found = read_with_tables("a.csv", ("sep=,\n" + out.getvalue()).encode())
    assert not found.reading.note
    assert all(len(list(unpack(packed))) == table.rows for table, packed in found.datasets)


def test_what_is_in_doubt_is_said_and_nothing_is_lost():
    table, rows = table_of(
        "Day,Weight,Fee,Count\n01/02/2024,1.234,$5,7\n03/04/2024,2.500,€6,about 9\n"
        "05/06/2024,3.750,$7,8\n"
    )
    assert rows[1] == ["03/04/2024", 2.5, 6, "€", None, "about 9"]
    said = " ".join(table.remarks)
    assert all(words in said for words in ["01/02/2024", "1.234", "fee_unit", "about 9"])


def test_one_column_settles_how_the_others_are_written():
    _, rows = table_of("From;To;Units;Price\n01/02/2024;25/02/2024;1.234;2,50\n")
    assert rows == [["2024-02-01", "2024-02-25", 1234, 2.5]]


def test_a_date_that_lost_its_format_is_known_by_its_header():
    table, rows = table_of("Order date,Sales to date\n45306,45306\n")
    assert rows == [["2024-01-15", 45306]] and "45306" in table.remarks[0]


def test_titles_totals_and_notes_are_not_rows():
    table, rows = table_of(
        "Sales in 2024,,\n\nRegion,City,Amount\nNorth,Oslo,10\nNorth,Bergen,20\nNorth total,,30\n"
        "South,Rome,5\nSouth,Total Wine,7\nSouth,Bari,\nSubtotal,,12\n\nGrand Total,,42\n"
        "Average,,10.5\n\nSource: ledger,,\nConfidential,,\n"
    )
    assert [row[1] for row in rows] == ["Oslo", "Bergen", "Rome", "Total Wine", "Bari"]
    assert table.title == "Sales in 2024" and "Source: ledger" in table.remarks[-1]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Firm,Sales\nShell,30\nTotal,20\nBP,25\n", 3),
        ("Firm,Country,Sales\nShell,UK,30\nBP,UK,25\nTotal,France,20\n", 3),
        ("Firm,Sales\nShell,30\nBP,25\nTotal Energies,20\n", 3),
        ("Firm,Sales\nShell,30\nBP,25\nEni,55\n", 3),
        ("Firm,Sales,Staff\nShell,30,1\nEni,,\nBP,25,2\nOMV,,\n", 4),
        ("Firm,Sales\nShell,30\nBP,25\n,55\n", 2),
        ("Firm,Sales\nAll firms,55\nShell,30\nBP,25\n", 2),
        ("Year,Sales\n2023,30\n2024,25\nTOTAL:,56\n", 2),
        ("Year,Sex,People\n2024,Men,30\n2024,Women,25\n2024,Total,55\n2025,Men,31\n", 3),
        (",Years ended,\n,2019,2018\n,(in millions),\nSales,30,25\nCosts,9,8\n", 2),
        ("Firm,Sales\nShell,30\n---,---\nBP,25\n```\n", 2),
        ("地区,销售额\n华南,30\n华北,25\n合 计,55\n注：未经审计,\n", 2),
    ],
)
def test_a_total_is_known_by_its_label_its_place_and_its_sum(text, kept):
    assert table_of(text)[0].rows == kept


def test_a_row_that_only_sounds_like_a_total_is_pointed_out():
    table, _ = table_of("Item,Value\nCash,30\nTotal assets,90\nDebt,25\n")
    assert table.rows == 3 and "Total assets" in table.remarks[0]


@pytest.mark.parametrize(
    "text",
    [
        "Region,City,Units\nN,a,1\nW,,\nN,c,pending\nS,d,4\n",
        "Region,City,Units\nN,a,1\nS,b,2\n\nS,c,pending\nS,d,4\n",
        "Name,Units,Cost\n,n/a,n/a\nBob,1,2\nCy,3,4\nDi,5,6\n",
        "Name,Year,Kind\n,2020,a\nBob,2021,b\nCy,2022,c\nDi,2022,c\n",
    ],
)
def test_a_row_with_gaps_or_words_is_not_taken_for_a_header(text):
    assert table_of(text)[0].rows == 4


def test_an_accent_makes_one_group_however_it_is_encoded():
    assert typed("Caf\u00e9", "Cafe\u0301")[0].values == ["Café", "Café"]


def test_subheadings_become_a_column():
    _, rows = table_of("Item,Cost,Units\nFruit,,\nFig,1,2\nPear,3,4\nNuts,,\nPecan,5,6\n")
    assert [(row[0], row[-1]) for row in rows] == [
        ("Fig", "Fruit"),
        ("Pear", "Fruit"),
        ("Pecan", "Nuts"),
    ]


def test_word_and_excel_tables_are_data_too():
    cells = [
        ["Group", "Fee (€)", "Fee (€)"],
        ["a", "5", "1"],
        ["b", "7", "2"],
        ["Total", "12", "3"],
    ]
    document, book = docx.Document(), Workbook()
    for row, written in zip(document.add_table(4, 3).rows, cells, strict=True):
        book.active.append(written)
        for cell, text in zip(row.cells, written, strict=True):
            cell.text = text
    for name, made in {"a.docx": document, "a.xlsx": book}.items():
        made.save(saved := BytesIO())
        table, rows = only_table(name, saved.getvalue())
        assert rows == [["a", 5, 1], ["b", 7, 2]]
        assert '"group" text' in schemas([table], "", 1000)
        assert "fee_2 “Fee (€)” number: 1 to 2" in schemas([table], "", 1000)


def test_rows_past_the_room_for_text_can_still_be_queried(monkeypatch):
    monkeypatch.setattr(files, "SEARCHABLE_CHARACTERS", 100)
    text = "Name,Count\n" + "".join(f"n{n},{n}\n" for n in range(300))
    reading, ((table, _),) = read_with_tables("a.csv", text.encode())
    assert table.rows == 300 and "All 300 rows can be queried" in reading.note
    assert "n299" not in reading.passages[-1].text


def test_the_tables_that_bear_on_the_subject_are_described_first():
    table, _ = table_of("Depot,Vans\nNorth,14\n")
    wanted = table_of("County,Layoffs\nKern,9\n")[0].but(name="notices")
    text = schemas([*(table.but(name=f"t{n}") for n in range(99)), wanted], "layoffs", 600)
    assert text.startswith("Table notices") and "more" in text and len(text) <= 600
