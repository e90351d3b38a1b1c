"""A grid's files: typed values, the evidence for each, and text that stays text."""

import csv
import io
import json
from datetime import datetime

import lxml.html
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from masthead.models.grid import Cell, Finding, Grid
from masthead.publishing.grids.files import grid_files
from masthead.publishing.grids.quotations import Quotations
from tests.publishing.grids import HOSTILE, LEASES, passage


def test_the_workbook_has_typed_cells_with_their_evidence():
    book = load_workbook(io.BytesIO(grid_files(LEASES, ["xlsx"])["xlsx"]))

    values, evidence, columns = book.worksheets
    assert list(values.values) == [
        ("Document", "Law", "Rent (USD)", "Start", "Renews", "Parties"),
        ("a.pdf", "New York", 12500, datetime(2021, 3, 5), "yes", "Acme; Birch"),
        ("b.pdf", "Ohio", "[disputed]", "2020-07", None, HOSTILE),
        ("c.pdf", *["[unread]"] * 5),
        (HOSTILE, "State of New York", "€900", None, "no", None),
    ]
    assert values["B2"].comment.text == "“the laws of New York”\na.pdf, page 2"
    assert values["B3"].comment.text.startswith("corrected by the user\n\nBefore the correction: I")
    assert values["B3"].font.italic and not values["B2"].font.italic
    assert not [c for sheet in book for row in sheet for c in row if c.data_type == "f"]
    sides = [row[2:5] for row in evidence.values if row[:2] == ("b.pdf", "Rent")]
    assert sides == [("$700", "disputed", "rent of $700"), ("$750", "disputed", "rent of $750")]
    assert list(columns.values)[2] == (
        "Rent (USD)",
        "What is the rent?",
        "number",
        2,
        0,
        1,
        1,
        0,
        0,
    )


def test_the_csv_has_values_then_evidence_and_no_formula():
    data = grid_files(LEASES, ["csv"])["csv"]

    assert data.startswith(b"\xef\xbb\xbf")
    first, second, _, last = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    assert (first["Rent (USD)"], first["Start"]) == ("12500", "2021-03-05")
    assert first["Law: Quotation"] == "the laws of New York"
    assert first["Law: Source"] == "a.pdf, page 2"
    assert (second["Renews"], second["Renews: Status"]) == ("", "not stated")
    assert second["Law: Status"] == "corrected by the user"
    assert last["Document"] == second["Parties"] == f"'{HOSTILE}"


def test_the_page_marks_each_quotation_and_runs_nothing():
    files = grid_files(LEASES.but(language="zh-Hans"))

    page = lxml.html.fromstring(files["html"])
    assert not page.xpath("//script | //img | //*[@src]")
    law = page.xpath("//tbody/tr[1]/td[1]")[0]
    assert law.xpath(".//mark/text()") == ["the laws of New York"]
    assert "a.pdf，第2页" in law.text_content()
    assert page.xpath("//tbody/tr[4]/th/text()") == [HOSTILE]
    assert "已找到 2 项，有分歧 1 项，未能读取 1 项" in page.xpath("//thead")[0].text_content()
    assert Grid.model_validate(json.loads(files["json"])).rows == LEASES.rows


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(0, 39), st.integers(1, 40), st.integers(1, 39))
def test_a_quotation_is_placed_even_if_it_runs_into_the_next_passage(start, length, cut):
    text = "".join(chr(0x4E00 + n) for n in range(40))
    end, passages = start + length, [passage("a", text[:cut]), passage("a", text[cut:])]
    touched = passages[start >= cut : 1 + (end > cut)]
    finding = Finding(
        answer="", quote=text[start:end], passages=[p.id for p in touched], source="a"
    )

    (quotation,) = Quotations(passages, ()).of(Cell(findings=(finding,)))

    texts = {each.id: each.text for each in passages}
    assert "".join(texts[s.passage][s.start : s.end] for s in quotation.spans) == text[start:end]
