import csv
import datetime
import zipfile
from io import BytesIO, StringIO

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import example, given
from hypothesis import strategies as st
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from masthead.errors import Unreadable
from masthead.reading import documents
from masthead.reading.documents import SUFFIXES, read_document
from tests.reading.files import read, saved, text_of

ROWS = "City: Oslo; Staff: 12\nCity: 北京; Staff: 340"


def test_a_document_is_known_by_its_path_and_has_no_address():
    source = read_document("notes/Q3.TXT", b"Sales rose.").source
    assert (source.kind, source.file, source.title) == ("document", "notes/Q3.TXT", "Q3.TXT")
    assert not source.url


def test_markdown_is_verbatim_under_its_headings():
    text = "---\ntitle: Plan\nauthor: [Ann, Bo]\ndate: 2024-05-09\n---\n# Top\n\n## **Cost**\n\n"
    text += "It is *low*.\n\n```\n# code\n```\n\nRisk\n----\nIt is high."
    found = read_document("a.md", text.encode())
    assert [passage.locator for passage in found.passages] == ["Cost", "Risk"]
    assert all(passage.text in text for passage in found.passages)
    source = found.source
    assert (source.title, source.authors, source.published) == ("Plan", ("Ann", "Bo"), "2024-05-09")
    assert read("a.md", "\ufeff" + text.replace("\n", "\r\n")) == read("a.md", text)


def test_later_rows_of_a_markdown_table_keep_their_columns_in_the_locator():
    rows = [f"| Town {n}. Near the coast | {n} |" for n in range(80)]
    first, *rest = read("a.md", "# Staff\n\n| City | Count |\n|--|--|\n" + "\n".join(rows))
    assert "| City | Count |" in first[1]
    assert {locator for locator, _ in rest} == {"Staff (City | Count)"}
    assert all(line in rows for _, text in rest for line in text.splitlines())


@pytest.mark.parametrize(
    "data",
    [
        "City,Staff\nOslo,12\n北京,340",
        "\ufeffCity;Staff\r\nOslo;12\r\n北京;340\r\n",
        "City\tStaff\rOslo\t12\r北京\t340".encode("utf-16"),
        'sep=|\n"City"|"Staff"\n\nOslo| 12 \n|\n北京|340\n',
        ",City,Staff,\n,Oslo,12,\n,City,Staff,\n,北京,340,\n",
    ],
)
def test_a_table_reads_alike_however_it_was_saved(data):
    assert text_of("a.csv", data) == ROWS


def test_every_passage_of_a_table_has_its_title_and_headers():
    found = read("a.csv", "Sales, in thousands\n\nYear;Sum;Note\n" + "2020;1,5;ok\n" * 100)
    assert found[0][0].startswith("rows 4-")
    assert len(found) > 1
    assert all(text.startswith("Sales, in thousands\nYear: 2020; Sum: 1,5;") for _, text in found)


@pytest.mark.parametrize(
    ("data", "last_line"),
    [
        ("Land,2022,2023\nPeru,5,6", "Land: Peru; 2022: 5; 2023: 6"),
        ("City,Staff,Cost\n,-,$\nOslo,12,5", "City: Oslo; Staff: 12; Cost $: 5"),
        ("Exported,today\nCity,Staff,Cost\nOslo,12,5", "City: Oslo; Staff: 12; Cost: 5"),
        ("Peru,5\nChad,6", "Chad; 6"),
        ("City,Staff\nOslo,12\n\nPart,Price\nBolt,3", "Part: Bolt; Price: 3"),
        ("City,Staff\nOslo,12\n\nRome,n/a\nBern,3", "City: Bern; Staff: 3"),
        ("City,Staff\nOslo,12\n\nRome,2000\nBern,3", "City: Bern; Staff: 3"),
    ],
)
def test_only_a_row_of_names_is_taken_for_a_header(data, last_line):
    assert text_of("a.csv", data).splitlines()[-1] == last_line


cells = st.text('ab,;"|\n\t 京', min_size=1, max_size=8).map("x{}x".format)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=8), st.sampled_from(",;\t"))
@example(
    [("Acme", "Hall 2, Gate 4\nMain Street, 12\nBergen, Norway\nor, by post\nBox 9, Oslo")], ";"
)
def test_any_cell_survives_quoting(rows, separator):
    file = StringIO()
    writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL)
    writer.writerows([("Left", "Right"), *rows])
    expected = [" ".join(f"Left: {left}; Right: {right}".split()) for left, right in rows]
    assert text_of("a.csv", file.getvalue()).splitlines() == expected


def test_word_keeps_headings_merged_cells_equations_and_accepted_changes():
    document = docx.Document()
    document.add_heading("Results", 1)
    paragraph = document.add_paragraph("Yield was 10")
    paragraph.add_run("6").font.superscript = True
    for xml in (
        "<w:del {}><w:r><w:t> wrong</w:t></w:r></w:del>",
        "<w:ins {}><w:r><w:t> or </w:t></w:r></w:ins>",
        "<m:oMath {}><m:f><m:num><m:t>a+1</m:t></m:num><m:den><m:t>2</m:t></m:den></m:f></m:oMath>",
    ):
        paragraph._p.append(parse_xml(xml.format(nsdecls("w", "m"))))
    document.add_heading("人员", 2)
    table = document.add_table(3, 2)
    for place, text in {(0, 0): "City", (0, 1): "Staff", (1, 1): "12", (2, 1): "14"}.items():
        table.cell(*place).text = text
    table.cell(1, 0).merge(table.cell(2, 0)).text = "Oslo"
    assert read("a.docx", saved(document)) == [
        ("Results", "Results\n\nYield was 10⁶ or (a+1)/2"),
        ("人员", "人员\n\nCity | Staff\nOslo | 12\nOslo | 14"),
    ]
    assert read_document("a.docx", saved(document)).source.authors == ()


def test_slides_give_their_text_chart_data_and_notes():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Growth"
    chart = CategoryChartData()
    chart.categories = ["Q1", "Q2"]
    chart.add_series("Sales", [1.5, 2])
    slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, chart)
    slide.notes_slide.notes_text_frame.text = "Unaudited."
    [(locator, text)] = read("a.pptx", saved(deck))
    assert (locator, text) == ("slide 2", "Growth\n\n| Sales\nQ1 | 1.5\nQ2 | 2\n\nUnaudited.")


def test_a_sheet_keeps_units_dates_and_two_levels_of_headers():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Plan"
    sheet.append(["Day", "2024", None])
    sheet.append([None, "Share", "Cost"])
    sheet.append([datetime.datetime(2024, 5, 9), 0.07, -1200.5])
    sheet.merge_cells("B1:C1")
    sheet["B3"].number_format, sheet["C3"].number_format = "0%", '"$"#,##0'
    row = "Day: 2024-05-09; 2024 Share: 7%; 2024 Cost: -$1,201"
    assert read("a.xlsx", saved(book)) == [("sheet Plan, row 3", row)]
    assert not read_document("a.xlsx", saved(book)).note
    sheet["C4"] = "=SUM(C3)"
    assert "formulas" in read_document("a.xlsx", saved(book)).note


def test_an_html_file_is_read_whole():
    html = "<title>Memo</title><script>x()</script><h2>Cost</h2>Low<div>and <b>fall</b>ing</div>"
    html += "<table><tr><th>Founded</th><td>1901</td><tr><th>Staff</th><td>12</td></table>"
    assert read("a.html", html) == [
        ("Cost", "Cost\n\nLow\n\nand falling\n\nFounded: 1901\n\nStaff: 12")
    ]


def bomb():
    file = BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(41_000_000))
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.txt", lambda: bytes(range(256)), "binary"),
        ("a.csv", lambda: b'A,B\n1,"2\n3,4\n', "line 2 is never closed"),
        ("a.docx", bomb, "zip bomb"),
        (
            "a.xlsx",
            lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"),
            "password",
        ),
        ("a.pptx", lambda: b"\xd0\xcf\x11\xe0", "not really PPTX"),
        ("a.docx", lambda: b"plain words", "not really DOCX"),
        ("a.md", lambda: b" \n", "no text"),
        ("a.pdf", lambda: b"", "empty"),
        ("a.exe", lambda: b"MZ", "not supported"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(name, make, cause):
    with pytest.raises(Unreadable, match=cause):
        read_document(name, make())


def test_a_file_over_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(documents, "MAX_FILE_BYTES", 3)
    with pytest.raises(Unreadable, match="larger than"):
        read_document("a.txt", b"four")


@given(st.sampled_from([".csv", ".md", ".txt", ".html"]), st.text('a1,;"\n#|-<>/p ', max_size=60))
def test_no_text_file_is_ever_called_damaged(suffix, text):
    assert suffix in SUFFIXES
    try:
        assert read_document(f"a{suffix}", text.encode()).passages
    except Unreadable as error:
        assert error.__cause__ is None
