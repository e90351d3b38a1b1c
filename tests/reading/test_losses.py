"""Words that a file shows and a reader could lose, or junk that it could take for words."""

import base64
import quopri
from struct import pack

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml

from masthead.reading.documents import read_document
from tests.reading.files import open_document, read, saved, text_of
from tests.reading.old_files import doc, drop_down, ppt, record, xls, xls_cell, xls_text_box

RUBY = r'EQ \* jc2 \* "Font:SimSun (Body)" \* hps10 \o\ad(\s\up 9(bó zhōu),亳州)'
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def test_rtf_skips_a_whole_group_only_if_it_begins_with_a_star():
    text = r"{\rtf1 It is {\b\*\cs7 not }{" + "\r\n" + r"\*\unknown junk}approved.\par}"
    assert text_of("a.rtf", text) == "It is not approved."


def test_a_word_with_its_pronunciation_above_it_is_read_without_that():
    escaped = "".join(c if c.isascii() else f"\\u{ord(c)}?" for c in RUBY.replace("\\", "\\\\"))
    document = docx.Document()
    paragraph = document.add_paragraph("在")
    for inner in (
        '<w:fldChar w:fldCharType="begin"/>',
        f"<w:instrText>{RUBY}</w:instrText>",
        '<w:fldChar w:fldCharType="end"/><w:t>。</w:t>',
    ):
        paragraph._p.append(parse_xml(f"<w:r {WORD}>{inner}</w:r>"))
    tagged = "在<ruby>亳州<rp>(</rp><rt>bó zhōu</rt><rp>)</rp></ruby>。"
    files = {
        "a.doc": doc(f"在\x13{RUBY}\x15。\r"),
        "a.rtf": r"{\rtf1\u22312?{\field{\*\fldinst " + escaped + r"}{\fldrslt}}\u12290?}",
        "a.docx": saved(document),
        "a.html": tagged,
        "a.md": tagged,
    }
    for name, data in files.items():
        assert text_of(name, data) == "在亳州。", name


@pytest.mark.parametrize(("choices", "shown"), [([], "Plan:"), (["Basic", "Full"], "Plan: Basic")])
def test_a_drop_down_gives_its_choice_and_nothing_else(choices, shown):
    following = pack("<H", 4) + "junk".encode("utf-16-le")
    data = doc("Plan: \x13 FORMDROPDOWN \x01\x15\r", drop_down(choices, 0) + following)
    assert text_of("a.doc", data) == shown


def test_an_old_slide_keeps_its_list_numbers():
    paragraphs = pack("<IHIIHIIHI", 6, 0, 0, 9, 1, 0, 5, 0, 0)
    letters = b"".join(pack("<IIH", size, 0x400, n << 10) for size, n in [(6, 0), (9, 1), (5, 0)])
    text = [record(3999, pack("<I", 1)), record(4008, b"Apply\rForm\rFee\rWait")]
    text.append(record(4001, paragraphs + letters))
    numbering = record(4012, *(pack("<I3H8x", 0x3000000, 1, *each) for each in [(3, 4), (9, 1)]))
    in_shape = ppt([record(0xF004, [record(5003, numbering), record(0xF00D, text)])])
    in_outline = ppt(
        [record(0xF004, [record(0xF00D, [record(3998, bytes(4))])])],
        text,
        [record(4014, [record(4015, pack("<II", 256, 1)), numbering])],
    )
    for data in (in_shape, in_outline):
        assert text_of("a.ppt", data) == "4. Apply\na) Form\nb) Fee\n5. Wait"


def test_a_sheets_text_boxes_are_read():
    frame = "<draw:frame><draw:text-box><text:p>In 千 euros</text:p></draw:text-box></draw:frame>"
    table = f'<table:table table:name="Costs"><table:shapes>{frame}</table:shapes></table:table>'
    files = {
        "a.xls": xls([("Empty", 0, []), ("Costs", 0, [xls_text_box("In 千 euros")])]),
        "a.ods": open_document("spreadsheet", table),
    }
    for name, data in files.items():
        assert read(name, data) == [("sheet Costs, text boxes", "In 千 euros")]


def test_a_sheet_that_excel_cannot_unhide_is_left_out_and_named():
    states = {"Open": "visible", "Folded": "hidden", "Pay": "veryHidden"}
    book = openpyxl.Workbook()
    for name, state in states.items():
        book.create_sheet(name).append([f"Words of {name}"])
        book[name].sheet_state = state
    old = xls([(name, n, [xls_cell(0, 0, f"Words of {name}")]) for n, name in enumerate(states)])
    for name, data in {"a.xlsx": saved(book), "a.xls": old}.items():
        found = read_document(name, data)
        assert [passage.text for passage in found.passages] == ["Words of Open", "Words of Folded"]
        assert "sheet Pay was left out" in found.note


@pytest.mark.parametrize(
    ("encoding", "encode"),
    [("base64", base64.encodebytes), ("quoted-printable", quopri.encodestring)],
)
def test_an_encoded_message_that_is_attached_is_read(encoding, encode):
    inner = "Subject: Quote\nContent-Type: text/plain; charset=utf-8\n\nThe crane costs 740 €."
    outer = "Subject: Fwd\nContent-Type: multipart/mixed; boundary=B\n\n--B\n"
    outer += f"Content-Type: message/rfc822\nContent-Transfer-Encoding: {encoding}\n\n"
    found = read("a.eml", outer.encode() + encode(inner.encode()) + b"\n--B--\n")
    assert found[-1] == ("attachment message.eml", "Subject: Quote\n\nThe crane costs 740 €.")


def test_mail_headers_in_gbk_are_read_however_they_are_labelled():
    words = "镕铸车间报价"
    labelled = b"=?gb2312?B?" + base64.b64encode(words.encode("gbk")) + b"?="
    for header in (labelled, words.encode("gbk"), words.encode()):
        mail = b'Subject: %s\nContent-Type: text/plain; name="%s.txt"\n\n740' % (header, header)
        assert read("a.eml", mail) == [
            ("", f"Subject: {words}"),
            (f"attachment {words}.txt", "740"),
        ]
