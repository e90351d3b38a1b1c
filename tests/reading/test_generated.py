"""What a program works out as it shows a file: formats, numbers of items, charts and forms."""

import datetime

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st
from pptx.chart.data import BubbleChartData, CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from masthead.reading.documents import read_document
from masthead.reading.layout.numbering import numeral
from masthead.reading.spreadsheets.number_formats import shown
from tests.reading.files import (
    edited,
    open_document,
    pdf,
    ruled,
    sample,
    saved,
    text_of,
    unzipped,
    words,
    zipped,
)


@pytest.mark.parametrize(
    ("value", "pattern", "text", "exact"),
    [
        (5000.126, '"R$" #,##0.00', "R$ 5,000.13", 5000.126),
        (7000, "[$CHF-807] #,##0", "CHF 7,000", 7000),
        (12.5, 'General" t"', "12.5 t", 12.5),
        (0.07512, "0.0%", "7.5%", 7.512),
        (1234567, "#,##0,", "1,235", 1234.567),
        (123456, '0!.0,"万元"', "12.3万元", 12.3456),
        (-300, "#,##0;(#,##0)", "(300)", -300),
        (-4, "0;[Red]0", "-4", -4),
        (12345, "0.00E+00", "1.23E+04", 12345),
        (123, "00000", "00123", None),
        (0.1 + 0.2, "General", "0.3", None),
        (4, ";;;", "", None),
        (1.5625, "[h]:mm", "37:30", None),
        (45355, "dd/mm/yy", "2024-03-04", None),
        (45355, "mmmm yyyy", "March 2024", datetime.date(2024, 3, 4)),
    ],
)
def test_a_number_is_shown_by_its_format_and_keeps_its_value(value, pattern, text, exact):
    found = shown(value, pattern)
    assert (found, getattr(found, "value", None)) == (text, exact)


@given(st.floats(), st.text('0#?.,%;"\\[]$-E+/@*_dmyhs t', max_size=12))
def test_no_format_stops_a_sheet(value, pattern):
    assert isinstance(shown(value, pattern), str)


def test_each_kind_of_spreadsheet_shows_its_formats():
    book = openpyxl.Workbook()
    book.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904
    book.active.append(["Day", "Cost"])
    book.active.append([datetime.date(2024, 3, 4), 6000])
    book.active["B2"].number_format = '"HK$"#,##0'
    assert text_of("a.xlsx", saved(book)) == "Day: 2024-03-04; Cost: HK$6,000"
    assert "R$ 1,200.50\nItem: b; Value: 12.5 t" in text_of("a.xls", sample("mill.xls"))
    cells = [
        ('office:date-value="2024-03-04"', "04/03/24"),
        ('office:value="6000" table:style-name="money"', "HK$6,000"),
    ]
    row = "".join(
        f"<table:table-cell {a}><text:p>{t}</text:p></table:table-cell>" for a, t in cells
    )
    sheet = f"<table:table><table:table-row>{row}</table:table-row></table:table>"
    style = '<style:style style:name="money" style:family="table-cell" style:data-style-name="N"/>'
    assert text_of("a.ods", open_document("spreadsheet", sheet, style)) == "2024-03-04; HK$6,000"


def test_items_have_the_numbers_that_their_reader_sees():
    document = docx.Document()
    for text in ("Rent", "Term"):
        document.add_paragraph(text, "List Number")
    assert text_of("a.docx", saved(document)) == "1. Rent\n\n2. Term"
    clauses = edited(saved(document), 'w:lvlText w:val="%1."', 'w:lvlText w:val="Article %1"')
    assert text_of("a.docx", edited(clauses, '"decimal"', '"upperRoman"')).endswith("II Term")

    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = "Rent\nTerm"
    numbered = '<a:p><a:pPr><a:buAutoNum type="alphaLcParenR" startAt="3"/></a:pPr><a:r>'
    assert text_of("a.pptx", edited(saved(deck), "<a:p><a:r>", numbered)) == "c) Rent\nd) Term"
    assert text_of("a.html", "<ol start=7><li>Rent<li><p>Term</ol>") == "7. Rent\n\n8. Term"
    assert "7. Rent\n\n7.a) Monthly\n\n7.b) Yearly\n\n8." in text_of("a.doc", sample("lease.doc"))
    assert [numeral(n, "一") for n in (3, 10, 12, 20, 21)] == ["三", "十", "十二", "二十", "二十一"]


def word_with(*pieces):
    document = docx.Document()
    paragraph = document.add_paragraph()
    paragraph._p.extend(parse_xml(f"<w:p {nsdecls('w', 'r')}>{''.join(pieces)}</w:p>"))
    return saved(document)


def with_part(data, kind, xml):
    """A Word file with one more part, whose link has the id `new`."""
    link = f'<Relationship Id="new" Type="x/{kind}" Target="/new.xml"/></Relationships>'
    return zipped(unzipped(edited(data, "</Relationships>", link)) | {"new.xml": xml})


def field(code, data="", result=""):
    runs = [f'<w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar>']
    runs += [f"<w:instrText>{code}</w:instrText>", '<w:fldChar w:fldCharType="separate"/>']
    runs += [f"<w:t>{result}</w:t>", '<w:fldChar w:fldCharType="end"/>']
    return "".join(f"<w:r>{run}</w:r>" for run in runs)


def test_a_footnote_follows_its_paragraph_and_a_page_header_is_read():
    data = word_with('<w:r><w:t>Staff 412</w:t><w:footnoteReference w:id="5"/></w:r>')
    note = '<w:footnote w:id="5"><w:p><w:r><w:t>Full time.</w:t></w:r></w:p></w:footnote>'
    data = with_part(data, "footnotes", f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>")
    assert text_of("a.docx", data) == "Staff 412¹\n\n¹ Full time."
    rtf = r"{\rtf1{\header In thousands\par}Staff 412{\super\chftn}{\*\footnote\chftn Full time.}}"
    assert text_of("a.rtf", rtf) == "Staff 412¹\n\n¹ Full time.\nIn thousands"


def test_a_form_gives_what_was_entered():
    choices = '<w:result w:val="1"/><w:listEntry w:val="Low"/><w:listEntry w:val="High"/>'
    prompt = "<w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent><w:r><w:t>Click</w:t></w:r>"
    data = word_with(
        field("FORMCHECKBOX", "<w:checkBox><w:checked/></w:checkBox>"),
        field("FORMTEXT", result="Insured "),
        field("FORMDROPDOWN", f"<w:ddList>{choices}</w:ddList>"),
        f"<w:sdt>{prompt}</w:sdtContent></w:sdt>",
    )
    assert text_of("a.docx", data) == "☒ Insured High"
    assert "☒ Insured High." in text_of("a.doc", sample("lease.doc"))
    page = "<input type=checkbox checked>Insured<select><option>Low<option selected>High</select>"
    page += "<input value=48,500><input type=hidden value=9>"
    assert text_of("a.html", page) == "☒ Insured High 48,500"


def test_a_pdf_forms_entries_stand_beside_their_labels():
    widget = "/Subtype /Widget /FT /{} /T ({}) /V {} /Rect [{}]"
    marks = [
        widget.format("Tx", "f1", "(48,500)", "120 746 200 760"),
        widget.format("Btn", "f2", "/Yes /AS /Yes /AP << /N << /Yes 4 0 R >> >>", "38 736 48 746"),
        widget.format("Tx", "Town", "(Oslo)", "400 300 500 315"),
        widget.format("Tx", "f4", "(Hidden) /F 2", "400 200 500 215"),
    ]
    found = text_of("a.pdf", pdf(words("Amount:\nInsured"), marks=marks))
    assert found.split() == ["Amount:", "48,500", "☒", "Insured", "Town:", "Oslo"]
    table = ruled([["City", "Staff"], ["Oslo", ""], ["Rome", "34"]])
    cell = widget.format("Tx", "f1", "(12)", "205 662 340 678")
    assert "City: Oslo; Staff: 12" in text_of("a.pdf", pdf(table, marks=[cell]))


def deck_with(kind, data, change=lambda chart: None):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    change(slide.shapes.add_chart(kind, 0, 0, 9, 9, data).chart)
    return saved(deck)


def test_a_chart_gives_each_axis_with_its_title():
    points = BubbleChartData()
    points.add_series("Yield").add_data_point(410, 21, 3)

    def name_axes(chart):
        chart.category_axis.axis_title.text_frame.text = "Rain (mm)"
        chart.value_axis.axis_title.text_frame.text = "tonnes"

    data = deck_with(XL_CHART_TYPE.BUBBLE, points, name_axes)
    assert text_of("a.pptx", data) == "Rain (mm) | Yield (tonnes) | Yield size\n410 | 21 | 3"


def test_any_kind_of_chart_gives_its_data_in_its_formats_in_slides_and_in_word():
    shares = CategoryChartData(number_format="0%")
    shares.categories = [datetime.date(2024, 3, 4), datetime.date(2024, 3, 5)]
    shares.add_series("Share", [0.125, 0.2])
    data = edited(deck_with(XL_CHART_TYPE.LINE, shares), "c:lineChart", "c:surface3DChart")
    rows = "2024-03-04 | 12.5%\n2024-03-05 | 20%"
    assert text_of("a.pptx", data).endswith(rows)
    [part] = [xml for name, xml in unzipped(data).items() if "charts/chart" in name]
    frame = word_with(
        '<w:r><w:drawing><graphicData><chart r:id="new"/></graphicData></w:drawing></w:r>'
    )
    assert text_of("a.docx", with_part(frame, "chart", part)).endswith(rows)
    waterfall = (
        '<chartSpace><chartData><data id="0"><strDim><lvl><pt idx="0">Tax</pt></lvl></strDim>'
    )
    waterfall += '<numDim><lvl><pt idx="0">-7</pt></lvl></numDim></data></chartData></chartSpace>'
    assert "Tax; -7" in text_of("a.docx", with_part(frame, "chartEx", waterfall))
    empty = with_part(edited(frame, "<w:drawing>", "<w:t>See</w:t><w:drawing>"), "chart", "<a/>")
    assert "chart" in read_document("a.docx", empty).note
