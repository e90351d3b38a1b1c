from concurrent.futures import ThreadPoolExecutor

import pytest

from masthead.errors import Unreadable
from masthead.reading.documents import read_document
from masthead.reading.pdf import document as reader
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
