"""OCR, with the real Tesseract, on pictures that are drawn here."""

from io import BytesIO

import pytest
from PIL import Image, ImageDraw, ImageFont

from masthead import programs
from masthead.errors import Transient, Unreadable
from masthead.isolation import progress
from masthead.reading.documents import read_document
from masthead.reading.web.fetched import Fetched
from masthead.reading.web.pages import read_page
from masthead.tabular.datasets import unpack
from masthead.tabular.files import read_with_tables
from tests.reading.boxes import extent, ink
from tests.reading.files import PICTURE, pdf, words

LINE = "The harbour fee is 55 euros a night."


def picture(*rows, font=None, ruled=False):
    page = Image.new("L", (1100, 100 + 70 * len(rows)), 255)
    pen = ImageDraw.Draw(page)
    for down, row in enumerate(rows):
        for across, cell in enumerate(row.split("|")):
            x, y = 50 + 330 * across, 50 + 70 * down
            pen.text((x + 10, y + 10), cell, 0, font or ImageFont.load_default(36))
            if ruled:
                pen.rectangle((x, y, x + 330, y + 70), outline=0, width=2)
    return page


def encoded(kind, first, *others):
    file = BytesIO()
    first.save(
        file,
        kind,
        resolution=300,
        **({"save_all": True, "append_images": others} if others else {}),
    )
    return file.getvalue()


def test_a_scanned_pdf_is_read_and_marked_with_progress_and_its_blank_page_named():
    told = []
    token = progress.listener.set(lambda news, _: told.append(news))
    found = read_document("a.pdf", encoded("PDF", picture(LINE), picture()))
    progress.listener.reset(token)
    assert [(p.locator, p.text, p.ocr) for p in found.passages] == [("page 1", LINE, True)]
    assert "OCR, page 2 of 2" in told and "page 2" in found.note


def test_a_tilted_table_is_read_by_rows():
    table = picture("Depot|Vans|Cost", "North|14|1,200.50", "South|9|300", "East|7|45%", ruled=True)
    [passage] = read_document("a.jpg", encoded("JPEG", table.rotate(1.5, fillcolor=255))).passages
    assert passage.text.splitlines() == [
        "Depot: North; Vans: 14; Cost: 1,200.50",
        "Depot: South; Vans: 9; Cost: 300",
        "Depot: East; Vans: 7; Cost: 45%",
    ]


def test_each_page_of_a_tiff_is_read_in_its_own_language():
    font = ImageFont.truetype(programs.ensure("cjk-fonts") / "fonts/NotoSansCJKsc-VF.ttf", 40)
    font.set_variation_by_axes([400])
    chinese = "华南地区的销售额为4100万元"
    found = read_document("a.tif", encoded("TIFF", picture(LINE), picture(chinese, font=font)))
    assert [(p.text, p.ocr) for p in found.passages] == [(LINE, True), (chinese, True)]


def test_a_picture_without_text_is_refused():
    with pytest.raises(Unreadable, match="no English or Chinese"):
        read_document("a.png", encoded("PNG", picture()))


def test_only_text_from_ocr_is_marked_though_the_scanner_did_it():
    layered = PICTURE + "3 Tr " + words("Scanned.")
    found = read_document("a.pdf", pdf(words("Typed."), layered))
    assert [(p.text, p.ocr) for p in found.passages] == [("Typed.", False), ("Scanned.", True)]


def test_a_scan_on_the_web_is_not_read():
    with pytest.raises(Unreadable, match="--docs"):
        read_page(Fetched("https://example.com/a.pdf", "application/pdf", pdf(PICTURE), False))


def test_a_failed_install_is_not_the_files_fault(tmp_path, monkeypatch):
    (tmp_path / "packages").write_text("a file where a folder should be")
    monkeypatch.setenv("MASTHEAD_CACHE", str(tmp_path))
    with pytest.raises(Transient, match="Could not install Tesseract"):
        read_document("a.png", encoded("PNG", picture(LINE)))


@pytest.mark.parametrize("ruled", [False, True])
def test_a_scanned_table_can_be_queried(ruled):
    table = picture("Depot|Vans|Cost", "North|14|1,200", "South||300", "East|27|450", ruled=ruled)
    reading, [dataset] = read_with_tables("a.pdf", encoded("PDF", table))
    assert list(unpack(dataset.packed)) == [
        ["North", 14, 1200],
        ["South", None, 300],
        ["East", 27, 450],
    ]
    assert reading.passages[0].ocr and dataset.table.place == "page 1 (OCR)"


def test_dots_that_lead_to_a_figure_are_not_read_as_words():
    rows = [
        f"{name} {'. ' * 18}||{figure}" for name, figure in [("Summer", 140), ("Autumn", 275)] * 2
    ]
    [passage] = read_document("a.png", encoded("PNG", picture(*rows))).passages
    assert passage.text.splitlines()[:2] == ["Summer; 140", "Autumn; 275"]


@pytest.mark.parametrize("degrees", [2, 90])
def test_boxes_lie_on_the_scan_as_it_was_given(degrees):
    page = Image.new("L", (1500, 1100), 255)
    page.paste(picture(*[LINE] * 6))
    page = page.rotate(degrees, expand=True, fillcolor=255)
    [passage] = read_document("a.png", encoded("PNG", page)).passages
    assert extent(passage.boxes) == pytest.approx(ink(page), abs=0.015)
