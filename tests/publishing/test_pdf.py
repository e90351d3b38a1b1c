import subprocess
import sys

import pypdfium2
import pytest

from benchmarks.rendering import faults
from masthead.publishing.document.composing import compose
from masthead.publishing.formats import publish
from masthead.publishing.pdf import pango, typesetting
from tests.publishing.reading import pdf_pages
from tests.publishing.samples import ENGLISH, report_of


def body(markdown, **fields):
    return report_of([("Findings", "body", markdown)], **fields)


def test_the_first_page_has_the_answer_and_contents_with_true_page_numbers():
    data = publish(ENGLISH, "pdf")
    first, *later = pdf_pages(data)
    assert "rose 24% in 2024" in first
    assert "No source gives sales for 2025." in first
    for number, page in enumerate(later, 2):
        assert ENGLISH.title in page
        assert f"{number} / {len(later) + 1}" in page
    bookmarks = {
        b.get_title(): b.get_dest().get_index() for b in pypdfium2.PdfDocument(data).get_toc()
    }
    contents = first.replace(".", "").replace(" ", "")
    for heading in ("What holds it back", "Efficiency", "Evidence"):
        assert f"{heading.replace(' ', '')}{bookmarks[heading] + 1}" in contents


def test_every_citation_links_to_its_passage():
    document = compose(ENGLISH)
    pages = typesetting.lay_out(document).pages
    links = {target for page in pages for kind, target, *_ in page.links if kind == "internal"}
    assert {
        citation.supports[0].anchor for citation in document.citations if citation.supports
    } <= links
    assert links <= {anchor for page in pages for anchor in page.anchors}


def test_a_long_table_repeats_its_header_on_letter_paper():
    rows = "".join(f"| Town {n} | {n} |\n" for n in range(50))
    data = publish(body(f"| Place | Dwellings |\n|-|-|\n{rows}", paper="letter"), "pdf")
    assert pypdfium2.PdfDocument(data)[0].get_size() == (612, 792)
    assert ["Place Dwellings" in page for page in pdf_pages(data)] == [True, True]


@pytest.mark.parametrize(("language", "font"), [("zh-Hans", "SC"), ("zh-Hant", "TC"), ("en", "SC")])
def test_chinese_is_set_in_the_font_of_its_region(language, font):
    pages = typesetting.lay_out(compose(body("骨直**角**", language=language)))
    assert "骨直角" in pdf_pages(pages.write_pdf())[0].replace(" ", "")
    names = [each.family for each in pages.fonts.values() if "Subset" in each.family]
    assert names
    assert all(f" {font} " in name or "Microsoft" in name for name in names)


def test_awkward_content_has_its_glyphs_and_stays_on_the_page():
    wide = "| " + " | ".join(["Internationalisation"] * 14) + " |\n"
    markdown = (
        f"{wide}{'|-' * 14}|\n{wide}\n"
        f"{'`-32700`(ParseError)、' * 9}\n\n"
        f"https://example.org/{'a' * 300}\n\n```\n{'x' * 300}\n```\n\n"
        f"Cited {'[12]' * 40}\n\n[12] A source\n\n"
        f"$$\n{'+'.join(['x_i'] * 60)}\n$$\n\n"
        + "".join(f"{'  ' * depth}- level\n" for depth in range(18))
        + "\n✅ 🚀 ⚠️ 👍🏽 🇩🇪 ≥ ∑ → β Ж पुण्डरीक ไทย 한국어 ひらがな"
    )
    assert faults(body(markdown, title="Unbroken" * 20)) == (0, 0)


def test_text_can_be_copied_as_it_was_written():
    address = "https://example.org/" + "-".join(["words"] * 30)
    report = body(f"{address} and `code`\n\n" + "Text\n\n" * 40, title="A long title " * 9)
    first, second = pdf_pages(publish(report, "pdf"))
    assert f"{address}andcode" in first.replace(" ", "")
    assert "A long title A long title" in second


def test_a_machine_without_pango_gets_conda_forges():
    script = (
        "from masthead.publishing import formats; from masthead.publishing.pdf import pango\n"
        "pango._system_has = lambda names: False\n"
        "import psutil; from tests.publishing.samples import CHINESE\n"
        "assert formats.publish(CHINESE, 'pdf').startswith(b'%PDF')\n"
        "print(*{m.path for m in psutil.Process().memory_maps() if 'libpango' in m.path})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert loaded
    assert all("/programs/pango-" in path for path in loaded)


def test_the_search_that_ctypes_makes_on_macos_finds_conda_forges_pango(tmp_path, monkeypatch):
    dyld = pytest.importorskip("ctypes.macholib.dyld", reason="Debian's Python leaves it out.")
    monkeypatch.setenv("DYLD_FALLBACK_LIBRARY_PATH", "")
    for name in ("gobject-2.0", "pango-1.0"):
        (tmp_path / f"lib{name}.0.dylib").touch()
    (tmp_path / "libpango-1.0.dylib").symlink_to("libpango-1.0.0.dylib")  # GLib comes without.
    pango._offer_to_ctypes(tmp_path)
    for name in ("gobject-2.0", "pango-1.0"):
        assert (tmp_path / f"lib{name}.0.dylib").samefile(dyld.dyld_find(f"lib{name}.dylib"))
