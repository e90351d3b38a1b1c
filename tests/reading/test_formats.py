"""The further formats, files with flaws, encodings and dates."""

import datetime
import json
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from masthead.errors import Unreadable
from masthead.reading.documents import read_document
from tests.reading.files import (
    edited,
    open_document,
    pdf,
    read,
    sample,
    saved,
    text_of,
    unzipped,
    words,
    zipped,
)

FERRY = "The ferry took 8,200."


def office_files():
    document, deck, book = docx.Document(), pptx.Presentation(), openpyxl.Workbook()
    document.add_paragraph(FERRY)
    deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = FERRY
    book.active["A1"] = FERRY
    return {"a.docx": saved(document), "a.pptx": saved(deck), "a.xlsx": saved(book)}


def dangling(data):
    link = '<Relationship Id="x" Type="x/image" Target="../NULL"/></Relationships>'
    return edited(data, "</Relationships>", link)


def strict(data):
    return edited(data, "http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/")


def unknown_attributes(data):
    return edited(data, " xmlns=", ' surprise="1" xmlns=')


def broken_extras(data):
    parts = unzipped(data)
    return zipped(parts | {n: b"<" for n in parts if "styles" in n or "docProps" in n})


def paths_of_windows(data):
    return zipped({name.upper().replace("/", "\\"): part for name, part in unzipped(data).items()})


def test_what_office_opens_in_spite_of_a_flaw_is_read():
    for name, data in office_files().items():
        for flaw in (dangling, strict, unknown_attributes, broken_extras, paths_of_windows):
            assert text_of(name, flaw(data)) == FERRY, (name, flaw.__name__)


def test_a_file_under_one_of_offices_names_is_read_by_what_it_holds():
    assert text_of("a.doc", office_files()["a.docx"]) == FERRY
    assert text_of("a.doc", rf"{{\rtf1 {FERRY}}}") == FERRY
    assert text_of("a.xls", f"<html><p>{FERRY}") == FERRY
    assert text_of("a.xls", "City\tStaff\nOslo\t12") == "City: Oslo; Staff: 12"
    assert "12.5 t" in text_of("a.xlsx", sample("mill.xls"))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("地区,销售额\n华南,4100", "gbk"),
        ("地區,銷售額\n台北,12\n高雄,3", "big5"),
        ("名前,住所\n髙橋淳,名古屋\n佐藤太郎,東京", "cp932"),
        ("Ort;Preis\nKöln;5 €", "cp1252"),
        ("Item,Price\nTea,£5", "cp1252"),
        ("Without a byte order mark", "utf-16-le"),
        ('`<meta charset="gbk">` Zürich', "utf-8"),
    ],
)
def test_text_is_read_as_windows_saved_it(text, encoding):
    assert text_of("a.txt", text.encode(encoding)) == text


def test_office_97_keeps_headings_tables_notes_and_properties():
    assert read("a.doc", sample("lease.doc"))[1:] == [
        ("footnotes", "¹ Without agency workers."),
        ("text boxes", "Boxed 31."),
    ]
    lease = text_of("a.doc", sample("lease.doc"))
    assert "see the site." in lease and "City | Staff Men | Staff Women\nOslo | 5 | 7" in lease
    fees = read_document("a.doc", sample("fees.doc"))
    assert (fees.source.title, fees.passages[0].locator) == ("Harbour fees", "Fees")
    deck = read_document("a.ppt", sample("fees.ppt"))
    assert deck.passages[0].text.endswith("Unaudited.") and "chart" in deck.note
    assert deck.passages[1].text == "Table\n\nCity | Staff\nOslo | 12\nRome | 34"


def test_rtf_reads_code_pages_unicode_deletions_and_tables():
    row = r"\trowd\cellx1\cellx900\intbl %s\cell %s\cell\row "
    rtf = r"{\rtf1\ansi{\fonttbl{\f1\fcharset134 SimSun;}}{\*\x no}Caf\'e9 \u8722?20 {\deleted 7}"
    rtf += r"{\f1\'bb\'aa\'c4\'cf}.\par " + row % ("City", "Staff") + row % ("Oslo", "12") + "}"
    assert text_of("a.rtf", rtf) == "Café −20 华南.\n\nCity | Staff\nOslo | 12"


RTF = r"{ } \u-1 \cell \row \nestrow \itap9 \* \footnote \'e9 \bin9 a"


@given(st.lists(st.sampled_from(RTF.split())))
@example([r"\cell", r"\nestrow", r"\cell", r"\row", r"\row", r"\row"])
def test_no_rtf_is_ever_called_damaged(tokens):
    assert "Fee" in text_of("a.rtf", r"{\rtf1 Fee\par " + " ".join(tokens))


def test_open_documents_slides_and_padded_sheets():
    slide = "<draw:page><draw:frame><text:p>%s</text:p></draw:frame></draw:page>"
    deck = open_document("presentation", slide % "One" + slide % "Two")
    assert read("a.odp", deck) == [("slide 1", "One"), ("slide 2", "Two")]
    cell = '<table:table-cell table:number-columns-repeated="%d">%s</table:table-cell>'
    row = '<table:table-row table:number-rows-repeated="%d">%s</table:table-row>'
    rows = row % (1, cell % (1, "<text:p>Oslo</text:p>") + cell % (1, "<text:p>5</text:p>"))
    rows += row % (1048575, cell % (16384, ""))
    sheet = open_document("spreadsheet", f'<table:table table:name="Q">{rows}</table:table>')
    assert read("a.ods", sheet) == [("sheet Q, row 1", "Oslo; 5")]


def test_a_book_is_read_in_the_order_of_its_spine_with_its_styles():
    items = '<manifest><item id="a" href="a.xhtml"/><item id="b" href="b%201.xhtml"/></manifest>'
    spine = '<spine><itemref idref="b"/><itemref idref="a"/></spine>'
    about = "<metadata><title>Tides</title><date>2019-05-01</date></metadata>"
    head = '<head><title/><link rel="stylesheet" href="s.css"/></head>'
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="x/book.opf"/></container>',
        "x/book.opf": f"<package>{about}{items}{spine}</package>",
        "x/s.css": ".up {vertical-align: super}",
        "x/a.xhtml": f'<html>{head}<body><h1>Two</h1><p>10<i class="up">6</i></p></body></html>',
        "x/b 1.xhtml": "<h1>One</h1><p>First.</p>",
    }
    assert read("a.epub", zipped(parts)) == [("One", "One\n\nFirst."), ("Two", "Two\n\n10⁶")]
    assert read_document("a.epub", zipped(parts)).source.published == "2019-05-01"
    parts["META-INF/encryption.xml"] = '<e><CipherReference URI="x/a.xhtml"/></e>'
    with pytest.raises(Unreadable, match="DRM"):
        read("a.epub", zipped(parts))


def test_an_email_is_read_as_shown_with_its_attachments():
    earlier, mail = EmailMessage(), EmailMessage()
    earlier.set_content("It was 30.")
    mail["From"], mail["Subject"] = "Ann Lee <ann@example.com>", "泊位 fee"
    mail["Date"] = "Thu, 09 May 2024 10:00:00 +0200"
    mail.set_content("It is 4055.")
    mail.add_alternative("<p>It is <s>40</s>55.</p>", subtype="html")
    for name, data in {"q.csv": b"City,Staff\nOslo,12", "x.zip": b"PK"}.items():
        mail.add_attachment(data, "application", "octet-stream", filename=name)
    mail.add_attachment(earlier)
    found = read_document("a.eml", mail.as_bytes())
    assert found.passages[0].text.endswith("Subject: 泊位 fee\n\nIt is 55.")
    assert [(passage.locator, passage.text) for passage in found.passages[1:]] == [
        ("attachment q.csv, row 2", "City: Oslo; Staff: 12"),
        ("attachment message.eml", "It was 30."),
    ]
    assert (found.source.authors, found.source.published) == (("Ann Lee",), "2024-05-09")
    assert found.note.startswith("x.zip within it was not read.")


def test_json_keeps_names_and_figures_as_written():
    text = (
        '{"unit": {"cost": "EUR"}, "sites": [{"at": {"city": "Oslo"}, "cost": 1.50}, {"cost": 2}]}'
    )
    assert read("a.json", text) == [
        ("", "unit.cost: EUR"),
        ("sites, rows 1-2", "sites\nat.city: Oslo; cost: 1.50\ncost: 2"),
    ]
    assert text_of("a.jsonl", '{"a": 1, "b": true}\n{"a": 2}') == "a: 1; b: true\na: 2"
    with pytest.raises(Unreadable, match="line 2"):
        read("a.json", '{"a":\n}')


@given(
    st.recursive(
        st.just("leaf"),
        lambda inner: (
            st.lists(inner, min_size=1, max_size=3)
            | st.dictionaries(st.sampled_from("abc"), inner, min_size=1)
        ),
        max_leaves=8,
    )
)
@example([["leaf"], ["leaf", "leaf", "leaf"]])
@example([["leaf"], ["leaf", "a"], ["leaf", "a"]])
def test_no_shape_of_json_loses_its_value(value):
    assert "needle" in text_of("a.json", json.dumps(value).replace("leaf", "needle", 1))


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("Travel policy\n\nEffective 1 March 2024\n\nMeals are paid.", "2024-03-01"),
        ("# Policy\n\n**Last updated:** May 9, 2024. Meals are paid.", "2024-05-09"),
        ("Policy\n\nVersion 2, June 2023\n\nMeals are paid.", "2023-06"),
        ("差旅制度\n\n发布日期：2024年3月1日\n\n正文。", "2024-03-01"),
        ("The firm was founded on 1 March 1901.", None),
        ("Date: 01/02/2024", None),
    ],
)
def test_a_document_has_the_date_that_it_gives_itself(text, date):
    assert read_document("a.md", text.encode()).source.published == date


def test_the_day_a_file_was_saved_is_kept_apart_from_its_date():
    document = docx.Document()
    document.add_paragraph(FERRY)
    assert read_document("a.docx", saved(document)).source.saved is None  # Its template's.
    document.core_properties.modified = datetime.datetime(2024, 5, 9)
    printed = pdf(words(FERRY), info="/CreationDate (D:20240509100000)")
    for name, data in {"a.docx": saved(document), "a.pdf": printed}.items():
        source = read_document(name, data).source
        assert (source.published, source.saved) == (None, "2024-05-09")
    assert read_document("a.csv", b"Date\n2024-05-09\n2024-05-10").source.published is None
