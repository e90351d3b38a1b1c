from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pypdfium2 as pdfium
import pytest

from masthead.errors import Unreadable
from masthead.reading.documents import read_document
from masthead.reading.pdf import document as reader
from tests.reading.boxes import extent, ink
from tests.reading.files import pdf, ruled, words

TABLE = [["City", "Staff"], ["Oslo", "12"], ["Rome", "34"]]


def read(*pages):
    return [(p.locator, p.text) for p in read_document("a.pdf", pdf(*pages)).passages]


def test_columns_are_read_in_turn_and_unwrapped():
    left = words("The first column has a hyphen-\nated word and a case of COVID-\n19 that runs on")
    right = words("into the second column here.", x=400)
    assert read("", left + right) == [
        (
            "page 2",
            "The first column has a hyphenated word and a case of COVID-19 that runs on "
            "into the second column here.",
        )
    ]


@pytest.mark.parametrize("turn", ["", "0 1 -1 0 800 0 cm\n"])
def test_a_ruled_table_is_read_by_rows_whatever_the_order_of_drawing(turn):
    assert read(turn + ruled(TABLE)) == [("page 1", "City: Oslo; Staff: 12\nCity: Rome; Staff: 34")]


def test_a_table_keeps_its_header_and_unit_on_the_next_page():
    first = ruled(TABLE) + words("In thousands") + words("* Estimated.", y=100)
    assert read(first, ruled([["Bern", "56"], ["Lima", "78"]]))[-1] == (
        "page 2",
        "In thousands\nCity: Bern; Staff: 56\nCity: Lima; Staff: 78",
    )


def test_a_new_table_with_the_same_columns_has_its_own_header():
    second = words("Stock") + ruled([["Part", "Price"], ["Bolt", "3"]])
    assert read(ruled(TABLE), second)[-1] == ("page 2", "Stock\nPart: Bolt; Price: 3")


def test_rows_of_figures_without_rules_keep_the_line_above_them():
    rows = [f"District number {n} 1,{n:03} 2.5%" for n in range(50)]
    found = read(words("\n".join(["Name People Growth", *rows])))
    assert len(found) > 1
    assert all(text.startswith("Name People Growth\n") for _, text in found)
    assert [line for _, text in found for line in text.splitlines()[1:]] == rows


def test_a_password_is_named():
    key = "0" * 64
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >> /ID [<00><00>]"
    with pytest.raises(Unreadable, match="password"):
        read_document("a.pdf", pdf(words("Secret."), trailer=lock))


@pytest.mark.parametrize(
    ("info", "title", "authors"),
    [
        ("/Title (Tides) /Author (Ann Lee; Bo Wu)", "Tides", ("Ann Lee", "Bo Wu")),
        ("/Title (Microsoft Word - v2.doc) /Author (jsmith)", "a.pdf", ()),
    ],
)
def test_only_properties_that_a_person_set_are_used(info, title, authors):
    source = read_document("a.pdf", pdf(words("Text."), info=info)).source
    assert (source.title, source.authors, source.published) == (title, authors, None)


def test_pages_past_the_limit_are_named():
    content = reader.read(pdf(words("One."), words("Two.")), max_pages=1)
    assert [block.text for block in content.blocks] == ["One."]
    assert "first 1 of its 2 pages" in content.note


def test_many_threads_read_at_once():
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda n: read(ruled([["N", "M"], [str(n), "1"]])), range(64)))
    assert found == [[("page 1", f"N: {n}; M: 1")] for n in range(64)]


@pytest.mark.parametrize(
    "mark",
    [
        "BT /F 70 Tf 0.7 0.7 -0.7 0.7 120 600 Tm (DRAFT) Tj ET",
        "0.8 g BT /F 70 Tf 50 650 Td (DRAFT) Tj ET 0 g",
        "".join(f"BT /F 9 Tf 0.9 0.4 -0.4 0.9 {x} 660 Tm (Ann Lee) Tj ET " for x in (60, 160, 260)),
    ],
    ids=["slanted", "level", "tiled"],
)
def test_a_watermark_is_left_out(mark):
    assert read(f"{mark}\n{ruled(TABLE)}") == read(ruled(TABLE))


@pytest.mark.parametrize("x", [20, 400])
def test_line_numbers_in_the_margin_are_left_out(x):
    lines = [
        "The court may order the firm to pay a fine of",
        "500 euros for each of the days on which it",
    ]
    lines += [
        "failed to file the return, and for each of the",
        "months that follow the first of those days.",
    ]
    page = "".join(
        words(str(n + 1), x, 700 - 14 * n) + words(line, y=700 - 14 * n)
        for n, line in enumerate(lines)
    )
    assert read(page) == [("page 1", " ".join(lines))]


def test_the_numbers_of_a_lists_items_stay():
    page = "".join(
        words(str(n), 20, 700 - 14 * n) + words("Pay the fee to the court.", y=700 - 14 * n)
        for n in range(1, 6)
    )
    assert "4 Pay the fee" in read(page)[0][1]


def test_radicals_become_the_characters_that_they_look_like():
    names = "/Encoding << /Differences [65 /A /B /C /D] >> /ToUnicode 8 0 R"
    letters = "4 beginbfchar <41> <2ED3> <42> <6C5F> <43> <2EC4> <44> <2F08> endbfchar"
    found = read_document("a.pdf", pdf(words("ABCD"), letters, font=names))
    assert found.passages[0].text == "长江西人"


@pytest.mark.parametrize(
    "page_says", ["/Rotate 0", "/Rotate 90", "/Rotate 270 /CropBox [20 300 700 790]"]
)
@pytest.mark.parametrize("turn", ["", "0 1 -1 0 800 300 cm 0.6 0 0 0.6 0 200 cm\n"])
def test_a_passages_boxes_cover_its_ink_and_no_other(turn, page_says):
    def shown(content):
        return pdf(turn + content).replace(b"/Type /Page ", f"/Type /Page {page_says} ".encode())

    prose, table = words("The harbour fee rose in the spring, and\nfell again."), ruled(TABLE, 600)
    passages = read_document("a.pdf", shown(prose + table)).passages
    for passage, alone in zip(passages, (prose, ruled(TABLE[1:], 580)), strict=True):
        picture = pdfium.PdfDocument(shown(alone))[0].render(grayscale=True).to_pil()
        assert extent(passage.boxes) == pytest.approx(ink(picture), abs=0.01)


def test_passages_of_one_page_are_marked_from_their_first_word_to_their_last():
    lines = [f"Depot {n} kept all of its vans on the road. It then hired more" for n in range(40)]
    passages = read_document("a.pdf", pdf(words("\n".join(lines)))).passages
    assert len(passages) > 2
    for before, after in pairwise(passages):
        end, start = before.boxes[-1], after.boxes[0]
        assert end.bottom == pytest.approx(start.bottom, abs=0.001) and end.right < start.left
