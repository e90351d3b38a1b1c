"""Tables within, beside and beneath other things: each value keeps its own header."""

import docx
import openpyxl
import pytest

from tests.reading.files import pdf, ruled, sample, saved, text_of

BESIDE = [
    ["Depot", "Revenue", "", "Supplier", "Debt"],
    ["North", "900", "", "Alder", "31"],
    ["South", "700", "", "Birch", "45"],
]


def fill(table, rows):
    for line, row in zip(table.rows, rows, strict=True):
        for cell, text in zip(line.cells, row, strict=True):
            cell.text = text
    return table


def html(rows):
    return "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows) + "</table>"


def every_format(rows):
    document, book = docx.Document(), openpyxl.Workbook()
    fill(document.add_table(len(rows), len(rows[0])), rows)
    for row in rows:
        book.active.append(row)
    files = {"a.docx": saved(document), "a.xlsx": saved(book), "a.html": html(rows)}
    return files | {"a.csv": "\n".join(map(",".join, rows)), "a.pdf": pdf(ruled(rows))}


def test_tables_side_by_side_are_kept_apart():
    for name, data in every_format(BESIDE).items():
        lines = text_of(name, data).splitlines()
        [north], [alder] = ([line for line in lines if word in line] for word in ("North", "Alder"))
        assert north in ("North | 900", "Depot: North; Revenue: 900"), name
        assert alder in ("Alder | 31", "Supplier: Alder; Debt: 31"), name


@pytest.mark.parametrize(
    ("data", "last_lines"),
    [
        (
            "Item,2023,,2024,Change\nRent,5,,6,1\nTax,2,,3,1",
            "Item: Tax; 2023: 2; 2024: 3; Change: 1",
        ),
        ("Town,Vans,Town,Vans\nA,1,C,3\nB,2,D,4", "Town: C; Vans: 3\nTown: D; Vans: 4"),
        ("In tonnes\nTown,Ore,,Year,Coal\nA,1,,2020,3\nB,2", "Ore: 2\nYear: 2020; Coal: 3"),
        (
            "East,,,West\nTown,Ore,,Town,Ore\nA,1,,C,3\nB,2,,D,4",
            "West\nTown: C; Ore: 3\nTown: D; Ore: 4",
        ),
        ("Company,Acme\nCEO,Ann Lee\nRevenue,1200", "Company; Acme\nCEO; Ann Lee\nRevenue; 1200"),
        ("Firm,Acme\nStaff,40\nRevenue,1200", "Revenue; 1200"),
        ("公司,华星\n法人,李安\n收入,1200", "收入; 1200"),
        ("Metric,Value\nCEO,Ann Lee\nRevenue,1200", "Metric: Revenue; Value: 1200"),
        ("Pupil,Mark\nAnn,absent\nBo,3\nCy,4\nDi,5", "Pupil: Di; Mark: 5"),
        ("Acme, Inc. sales\nDepot,Vans\nNorth,14\nSouth,11", "Depot: South; Vans: 11"),
        ("Town,Vans\nOslo,some\nRome,14\nBern,11", "Town: Bern; Vans: 11"),
    ],
)
def test_only_a_real_header_names_a_value(data, last_lines):
    assert text_of("a.csv", data).endswith(last_lines)


def test_a_table_in_a_cell_keeps_its_headers_and_its_row():
    inner = [["Bread", "Cakes"], ["300", "410"]]
    outer = [["City", "Split"], ["Oslo", ""], ["Rome", "none"]]
    document = docx.Document()
    fill(fill(document.add_table(3, 2), outer).cell(1, 1).add_table(2, 2), inner)
    outer[1][1] = html(inner)
    files = {"a.docx": saved(document), "a.html": html(outer), "a.doc": sample("fees.doc")}
    for name, data in files.items():
        assert "Oslo, Split\nBread: 300; Cakes: 410" in text_of(name, data), name
    # In a grid, the outer table's cells are merged around the inner one's.
    grid = "City,Split,Split\nRome,none,none\nOslo,Bread,Cakes\nOslo,300,410"
    assert text_of("a.csv", grid).endswith("City: Oslo; Split Bread: 300; Split Cakes: 410")


def test_the_unit_above_a_table_in_word_is_in_each_of_its_passages():
    document = docx.Document()
    document.add_paragraph("Sales rose.")
    document.add_paragraph("In thousands")
    fill(document.add_table(81, 2), [["Town", "Sales"], *([f"Town {n}", "12"] for n in range(80))])
    text = text_of("a.docx", saved(document))
    assert text.count("In thousands\nTown | Sales") == text.count("Town | Sales") > 1
    assert text.count("Sales rose.") == 1
