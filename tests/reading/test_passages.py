import pytest
from hypothesis import given
from hypothesis import strategies as st

from masthead.checking.quotations import locate
from masthead.reading import passages
from masthead.reading.metadata_dates import iso_date
from masthead.reading.passages import MAX_TOKENS, Block, cut, make_reading
from masthead.text import estimate_tokens

PIECES = [
    "Sales rose 4%. ",
    "营收增长了。",
    "word ",
    "字",
    "\n",
    "\n\n",
    " ",
    "x",
    ", ",
    "\n- a",
    "😀",
]
texts = st.lists(st.tuples(st.sampled_from(PIECES), st.integers(1, 400)), max_size=12).map(
    lambda runs: "".join(piece * count for piece, count in runs)
)


def reading(*blocks, **about):
    return make_reading(blocks, **{"kind": "web", "title": "T", "url": "https://a.test/"} | about)


@given(texts | st.text())
def test_passages_are_short_verbatim_spans_that_lose_only_white_space(text):
    pieces = cut(text)
    assert all(piece and piece in text and estimate_tokens(piece) <= MAX_TOKENS for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


@pytest.mark.parametrize(
    "sentence",
    ["Dr. Lee of the U.S. Army counted {} ships at sea. ", "第{}家公司的收入比去年增长了。"],
)
def test_a_long_paragraph_is_cut_between_sentences(sentence):
    pieces = cut("".join(map(sentence.format, range(100))))
    assert all(100 <= estimate_tokens(piece) <= 250 for piece in pieces[:-1])
    assert all(piece[0] == sentence[0] and piece.endswith(("sea.", "了。")) for piece in pieces)


def test_paragraphs_of_a_good_size_stay_as_they_are():
    paragraphs = [f"Paragraph {n} goes on. " * 22 for n in range(3)]
    assert cut("\n\n".join(paragraphs)) == [paragraph.strip() for paragraph in paragraphs]


def test_ids_follow_the_address_and_text_but_not_the_clock():
    first = reading(Block("Rose 4%."), retrieved_at="2020-01-01T00:00:00+00:00")
    again = reading(Block("Rose 4%."))
    assert (first.source.id, first.passages) == (again.source.id, again.passages)
    assert reading(Block("Rose 5%.")).source.id != first.source.id
    assert reading(Block("Rose 4%."), url="https://b.test/").source.id != first.source.id


def test_a_repeated_passage_is_kept_once_in_each_place():
    found = reading(Block("Same.", "page 1"), Block("Same.", "page 1"), Block("Same.", "page 2"))
    assert [passage.locator for passage in found.passages] == ["page 1", "page 2"]
    assert len({passage.id for passage in found.passages}) == 2


def test_text_and_metadata_are_safe_to_store():
    found = reading(Block("a\0b\rc\x0cd\ud800", "x\0"), title="T\0\n\x1b1", authors=["A\0", ""])
    assert (found.passages[0].text, found.passages[0].locator) == ("ab\nc\nd", "x")
    assert (found.source.title, found.source.authors) == ("T 1", ("A",))


def test_text_past_the_limit_is_left_with_a_note(monkeypatch):
    monkeypatch.setattr(passages, "MAX_CHARACTERS", 10)
    found = reading(Block("One. Two."), Block(" Three."), Block("Four."))
    assert [passage.text for passage in found.passages] == ["One. Two."]
    assert "first 10 characters" in found.note


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-05-09T23:00:00-08:00", "2024-05-09"),
        ("2024/5/9", "2024-05-09"),
        ("2024年05月09日 10:00", "2024-05-09"),
        ("20240509", "2024-05-09"),
        ("Thu, 09 May 2024 10:00:00 GMT", "2024-05-09"),
        ("September 9th, 2024", "2024-09-09"),
        ("2024 May 9", "2024-05-09"),
        ("May 2024", "2024-05"),
        ("2024", "2024"),
        ("01/02/2024", None),
        ("2024-13-01", None),
        ("3 days ago", None),
    ],
)
def test_dates_are_read_only_where_they_are_unambiguous(text, expected):
    assert iso_date(text) == expected


def test_a_quotation_is_found_where_a_file_keeps_accents_apart_from_their_letters():
    stored = reading(Block("The cafe\u0301 on the Ma\u030ake closed.")).passages
    assert locate("café on the Måke", stored[0].text)
