"""What a reader sees on the page: numbers, citations, captions, limits, marks and editions."""

import io
import re

import docx
import pypdfium2
import pytest

from masthead.models.claims import Derivation
from masthead.models.evidence import Passage
from masthead.models.report import Skipped
from masthead.publishing.formats import publish
from masthead.publishing.loading.files import load_report
from masthead.publishing.markdown.fences import with_web_links
from masthead.publishing.report_json import as_json
from tests.publishing.reading import READABLE, page_of, pdf_pages, text_of
from tests.publishing.samples import CHINESE, ENGLISH, PASSAGES, report_of


def pdf_lines(report):
    pages = pypdfium2.PdfDocument(publish(report, "pdf"))
    return [line for page in pages for line in page.get_textpage().get_text_range().splitlines()]


def rendered_again(folder, report):
    (folder / "report.json").write_text(as_json(report).model_dump_json())
    (folder / "report.md").write_bytes(publish(report, "md"))
    return load_report(folder / "report.md")


def test_a_numbered_list_starts_at_its_first_number():
    report = report_of([("A", "body", "1. One\n2. Two\n\nText\n\n7. Seven\n8. Eight\n   1. In")])

    assert re.findall(r"\d+(?=\.)", " ".join(pdf_lines(report))) == ["1", "2", "7", "8", "1"]
    assert page_of(report).xpath("//li/@value") == ["1", "2", "7", "8", "1"]


@pytest.mark.parametrize(
    ("ending", "group"),
    [
        ("⟦{}end.¦sales,wait,grid⟧", "end.[1][2][3,p.7]"),
        ("⟦{}末。¦sales,wait,grid⟧", "。[1][2][3,p.7]"),
        ("{}end [1][2][3].", "end[1][2][3]"),
    ],
)
def test_a_group_of_citations_stays_on_the_line_of_the_word_before_it(ending, group):
    # Each paragraph pushes the group a little further towards the margin, and then past it.
    paragraphs = [ending.format("words " * 12 + "i " * count) for count in range(24)]
    sources = "\n\n[1] One\n\n[2] Two\n\n[3] Three"
    report = report_of([("A", "body", "\n\n".join(paragraphs) + sources)], PASSAGES)

    lines = ["".join(line.split()) for line in pdf_lines(report)]

    assert sum(group in line for line in lines) == 24
    assert any(line.startswith(("end", "末")) for line in lines), (
        "No line was long enough to break."
    )


@pytest.mark.parametrize("format", READABLE)
def test_a_citation_of_a_paged_source_gives_the_page(format):
    assert ("page 7" if format == "docx" else "[3, p. 7]") in text_of(ENGLISH, format)


@pytest.mark.parametrize(
    ("locators", "fields", "cited"),
    [
        (["page 9", "page 3", "page 4", "page 3"], {}, "[1, pp. 3–4, 9]"),
        (["slide 2"], {}, "[1, slide 2]"),
        (["page 7"], {"language": "zh-Hans"}, "[1, 第7页]"),
        (["page 7"], {"style": "apa"}, " (Board paper on the grid, n.d., p. 7)"),
        (["page layout", "sheet Q1, row 2"], {}, "[1]"),
    ],
)
def test_pages_are_given_in_order_in_any_style_and_language(locators, fields, cited):
    passages = [
        Passage(id=f"p{n}", source="file", text="Text.", locator=locator)
        for n, locator in enumerate(locators)
    ]
    claim = f"⟦Text.¦{','.join(passage.id for passage in passages)}⟧"

    page = page_of(report_of([("A", "body", claim)], passages, **fields))

    assert page.xpath("//main/p/a/text()") == [cited]


@pytest.mark.parametrize("format", READABLE)
def test_a_passage_read_by_ocr_is_marked(format):
    scanned = ENGLISH.but(passages=tuple(p.but(ocr=p.id == "grid") for p in PASSAGES))

    found = text_of(scanned, format)

    assert all(each in found for each in ("page 7 (OCR)", "read from a picture"))
    assert ("[3, p. 7, OCR]" in found) == (format != "docx")  # Word has a footnote in its place.


def test_every_calculation_of_a_sentence_is_shown():
    first = Derivation(expression="120000 * 2", inputs=("120000",), result="240,000")
    second = Derivation(expression="900 + 450", inputs=("900", "450"), result="1,350")
    details = {"c1": {"status": "derived", "derivation": first, "further_derivations": (second,)}}
    report = report_of([("A", "body", "⟦Sums.¦orders⟧")], PASSAGES, details=details)

    for format in ("md", "html", "docx", "xlsx"):
        assert "120,000 × 2 = 240,000" in text_of(report, format)
        assert "900 + 450 = 1,350" in text_of(report, format)


def test_key_findings_have_one_title():
    text = "⟦So.¦⟧\n\n**Key findings:**\n\n- ⟦Both.¦sales,wait⟧"
    details = {"c2": {"key_finding": True}}

    found = text_of(report_of([("A", "introduction", text)], PASSAGES, details=details), "md")

    assert found.count("Key findings") == 1


TABLE = "| Town | Staff |\n|-|-|\n| ⟦Oslo | 5¦orders⟧ |"


def test_tables_have_numbered_captions_which_outlive_an_edit(tmp_path):
    text = f"### Table: Where staff work\n\n{TABLE}\n\n### Table: Removed\n\n⟦So.¦⟧\n\n{TABLE}"
    report = report_of([("A", "body", text)], PASSAGES)

    for each in (report, rendered_again(tmp_path, report)):
        page = page_of(each)
        captions = [caption.text for caption in page.find_class("caption")]
        assert captions == ["Table 1. Where staff work", "Table 2. Staff by Town"]
        assert not page.xpath("//h3")
        assert len(each.claims) == 3
    assert "表 2　安装能力：2023年（台）、2024年（台）" in text_of(CHINESE, "docx")


def test_an_author_who_numbers_tables_keeps_those_numbers():
    report = report_of([("A", "body", "See Table 4.\n\n| a | b |\n|-|-|\n| c | d |")])
    assert not page_of(report).find_class("caption")


@pytest.mark.parametrize("format", READABLE)
def test_the_limits_say_what_was_not_found_and_which_files_were_not_read(format, tmp_path):
    report = ENGLISH.but(
        limits=("Sales in 2025.",),
        sources_read=14,
        reading="Norland, the country.",
        skipped=(
            Skipped(name="locked.pdf", reason="It has a password."),
            Skipped(name="big.csv", reason="Rows past 9 were left.", partly=True),
            *ENGLISH.skipped,
        ),
    )

    front = text_of(report, format).partition("How the market grew")[0]

    for expected in (
        "Read as: Norland, the country.",
        "Not found in the 14 sources read:",
        "Not read: locked.pdf. It has a password.",
        "Read only in part: big.csv. Rows past 9 were left.",
    ):
        assert expected in front
    assert "paywall" not in front
    assert rendered_again(tmp_path, report).limits == report.limits


def test_a_mark_stands_on_every_page():
    report = ENGLISH.but(mark="机密 <R&D> only")
    template = io.BytesIO()
    house = docx.Document()
    house.sections[0].header.paragraphs[0].text = "House"
    house.save(template)

    pages = pdf_pages(publish(report, "pdf"))
    assert len(pages) > 1
    assert all("机密<R&D>only" in page.replace(" ", "") for page in pages)
    assert all(report.mark in text_of(report, format) for format in ("md", "html", "bib"))
    plain = docx.Document(io.BytesIO(publish(report, "docx"))).sections[0]
    assert plain.header.paragraphs[0].text == plain.first_page_header.paragraphs[0].text
    styled = docx.Document(io.BytesIO(publish(report, "docx", template.getvalue()))).sections[0]
    assert [paragraph.text for paragraph in styled.header.paragraphs] == [report.mark, "House"]


BRIEF = ENGLISH.but(edition="brief")


@pytest.mark.parametrize("format", READABLE)
def test_the_brief_edition_has_the_answer_and_its_references_and_no_passage(format):
    found = text_of(BRIEF, format).lower()

    for expected in ("186,000 units", "key findings", "sales for 2025", "[3, p. 7]", "references"):
        assert expected in found
    for absent in ("detached houses", "training installers", "our survey", "orders by region"):
        assert absent not in found
    if format == "html":
        assert b"Our survey" not in publish(BRIEF, format)


def test_the_brief_editions_citations_lead_to_its_references(tmp_path):
    page = page_of(BRIEF)

    assert {link[1:] for link in page.xpath("//a[starts-with(@href, '#')]/@href")} == set(
        page.xpath("//p/@id | //p[@class='reference']/a/@id")
    )
    assert "(https://news.example.com/installers)" in with_web_links(publish(BRIEF, "md").decode())
    assert publish(rendered_again(tmp_path, BRIEF), "md") == publish(BRIEF, "md")
