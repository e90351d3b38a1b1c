"""Cited words are found on the file's own page, and a drawn page carries nothing else."""

from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from masthead.errors import Unreadable
from masthead.models.originals import Pointed, pages_of
from masthead.publishing.originals.pack import Cited, Cover, PackedSource, pack
from masthead.publishing.originals.pages import count_pages, draw_pages, find_words
from masthead.reading.documents import read_document
from tests.memory.samples import document
from tests.reading.files import pdf, ruled, unzipped, words
from tests.reading.test_scans import encoded, picture

PROSE = "The fee was 12 euros in 2012.\nThe harbour opened in May.\nThe fee was 12 euros in 2019."
ROWS = [["Port", "2023", "2024"], ["Aldby", "120", "120"], ["Brenn", "75", "120"]]


def marked(name, data, cited, nth=0):
    """The boxes of the nth place where a passage has these words."""
    passage = next(p for p in read_document(name, data).passages if cited in p.text)
    start = -1
    for _ in range(nth + 1):
        start = passage.text.index(cited, start + 1)
    return find_words(name, data, [Pointed(passage, ((start, start + len(cited)),))])[0]


def holds(box, x, y):
    """`x` and `y` are in the points of the sample's page, which count from its bottom left."""
    return box.left <= x / 800 <= box.right and box.top <= 1 - y / 800 <= box.bottom


@pytest.mark.parametrize(("nth", "y"), [(0, 753), (1, 729)])
def test_words_that_stand_twice_are_marked_where_they_were_pointed_at(nth, y):
    (box,) = marked("a.pdf", pdf(words("Cover"), words(PROSE)), "12 euros", nth)
    assert box.page == 2 and holds(box, 125, y) and not holds(box, 60, y)
    assert box.bottom - box.top < 14 / 800


@pytest.mark.parametrize(("nth", "x", "y"), [(0, 210, 669), (1, 360, 669), (2, 360, 649)])
def test_a_figure_of_a_table_is_marked_in_its_own_row_and_column(nth, x, y):
    (box,) = marked("a.pdf", pdf(ruled(ROWS)), "120", nth)
    assert holds(box, x, y) and box.right - box.left < 30 / 800


def test_a_query_leads_to_the_pages_of_its_table_if_it_read_only_one():
    lead = "From a table of 40 rows in a.pdf, pages 7-8."
    for text, pages in ((lead, [7, 8]), (f"{lead}\n{lead}", [])):
        assert pages_of(document("a.pdf", f"{text}\ntotal: 5").passages[0]) == pages


def test_words_are_marked_on_a_scan():
    scan = encoded("PNG", picture("The harbour opened in May.", "The fee is 55 euros a night."))
    (box,) = marked("a.png", scan, "55 euros")
    assert box.left < 280 / 1100 < box.right < 450 / 1100 and box.top < 150 / 240 < box.bottom


def test_a_drawn_page_carries_nothing_else_of_its_file():
    about = Image.Exif()
    about[0x010E] = "Zorvexa"
    photo = BytesIO()
    Image.effect_noise((1400, 1400), 90).save(photo, "JPEG", exif=about, comment="Zorvexa")
    filing = pdf(words("Fees"), words("Zorvexa"), info="/Title (Zorvexa)")
    for name, data in (("a.jpg", photo.getvalue()), ("a.pdf", filing)):
        (page,) = draw_pages(name, data, [1])
        assert b"Zorvexa" in data and b"Zorvexa" not in page.data
        assert Image.open(BytesIO(page.data)).size == (page.width, page.height)
    assert count_pages("a.pdf", filing) == 2
    with pytest.raises(Unreadable, match="no page 3"):
        draw_pages("a.pdf", filing, [3])


@given(st.text(max_size=30), st.sampled_from([".pdf", ".HTML", ".xhtml"]))
def test_no_name_leads_out_of_the_zip_or_runs_a_script(stem, suffix):
    name = f"../<script>{stem}a{suffix}"
    reading = document(name, "<script>1</script>")
    cited = Cited("<script>", Pointed(reading.passages[0], ((1, 4),)))
    source = PackedSource(reading.source, [cited], whole_text=reading.passages, files={name: b"x"})
    files = unzipped(pack(Cover("report.html", b"", "en"), [source]))
    (original,) = (path for path, data in files.items() if data == b"x")
    assert len(original.split("/")) == 4 and "\\" not in original
    assert original.endswith((".pdf", ".txt"))
    assert not any(b"<script" in data for data in files.values())
