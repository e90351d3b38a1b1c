"""How a memo, the user's own outline and the brief edition are printed."""

import pytest

from masthead.models.evidence import Passage, Source
from masthead.models.report import Unwritten
from masthead.models.shapes import FrontLine
from masthead.publishing.formats import publish
from masthead.publishing.loading.files import load_report
from masthead.publishing.report_json import as_json
from tests.publishing.reading import docx_part, find, paragraphs, pdf_pages, text_of
from tests.publishing.samples import PASSAGES, RETRIEVED, report_of

SENTENCES = {
    "en": "Customers in the northern districts now wait about {} weeks for an installer to come.",
    "zh-Hans": "据行业协会统计，北部各区的客户目前等待安装人员上门大约需要{}周时间。",
}
SECTIONS = [
    ("Summary", "body", "⟦Sales rose 24% in 2024.¦sales⟧"),
    ("Risks", "body", "⟦Our survey puts the wait at 9 weeks.¦grid⟧"),
]


def memo(language, sentences, sources):
    """Four sections, a table of six rows, and references with long addresses."""
    cited = [
        Source(
            id=f"s{n}",
            title=f"Heat pumps in Norland and its neighbours: market review number {n}",
            url=f"https://energy.example.org/publications/2025/heat-pump-market-review-{n}",
            publisher="Norland Energy Agency",
            retrieved_at=RETRIEVED,
        )
        for n in range(sources)
    ]
    passages = [Passage(id=each.id, source=each.id, text="A wait.") for each in cited]
    claims = [f"⟦{SENTENCES[language].format(n)}¦s{n % sources}⟧" for n in range(sentences)]
    texts = [" ".join(claims[n::4]) for n in range(4)]
    texts[1] += "\n\n| Town | Weeks |\n|---|---|\n" + "| Aldby | 12 |\n" * 6
    sections = [(f"Part {n}", "body", text) for n, text in enumerate(texts)]
    limits = ("What installers charge.", "How long repairs take.")
    return report_of(sections, passages, cited, shape="memo", language=language, limits=limits)


@pytest.mark.parametrize("language", SENTENCES)
def test_a_full_memo_is_set_smaller_to_fit_two_pages(language):
    def type_size(report):
        styles = docx_part(publish(report, "docx"), "styles.xml")
        return int(find(styles, "w:docDefaults//w:sz/@w:val")[0]) / 2

    full = memo(language, 56, 24)
    pages = pdf_pages(publish(full, "pdf"))
    assert len(pages) == 2 and "review number 23" in pages[1]
    assert type_size(full) < type_size(memo(language, 32, 8)) == 10
    assert not find(docx_part(publish(full, "docx"), "document.xml"), "//w:footnoteReference")


def test_a_docx_cites_a_page_once():
    data = publish(report_of(SECTIONS, PASSAGES), "docx")
    assert "Our survey puts the wait at 9 weeks." in paragraphs(docx_part(data, "document.xml"))
    assert "page 7" in paragraphs(docx_part(data, "footnotes.xml"))[-1]


def test_an_own_outline_keeps_its_front_matter_and_missing_sections_when_rendered_again(tmp_path):
    report = report_of(
        SECTIONS,
        PASSAGES,
        date="2026-03-04",
        own_outline=True,
        front_matter=(FrontLine(name="To", value="<b>Board</b>"), FrontLine(name="Date")),
        unwritten=(Unwritten(heading="Costs", before=1),),
    )
    for format in ("pdf", "docx", "html"):
        text = text_of(report, format)
        order = ["To: <b>Board</b>", "Date: 4 March 2026", "Summary", "Costs", "Risks"]
        assert sorted(order, key=text.index) == order and "contents" not in text.lower()

    (tmp_path / "report.json").write_text(as_json(report).model_dump_json())
    (tmp_path / "report.md").write_text(publish(report, "md").decode().replace("Board", "Bank"))
    edited = load_report(tmp_path / "report.md")
    assert edited.front_matter == (
        FrontLine(name="To", value="<b>Bank</b>"),
        FrontLine(name="Date"),
    )
    assert [section.heading for section in edited.sections] == ["Summary", "Risks"]


def test_the_brief_edition_keeps_the_section_that_recommends():
    advice = ("What to do", "body", "⟦Hire now.¦⟧ ⟦Stop if the wait falls.¦⟧")
    report = report_of(
        [("Introduction", "introduction", SECTIONS[0][2]), SECTIONS[1], advice], PASSAGES
    )
    *others, last = report.sections
    text = text_of(report.but(sections=(*others, last.but(in_brief=True)), edition="brief"), "md")
    assert text.index("Sales rose") < text.index("Hire now.") < text.index("Stop if the wait")
    assert "Our survey" not in text


def test_an_edited_sentence_of_a_memo_keeps_its_passage(tmp_path):
    report = report_of(SECTIONS, PASSAGES, shape="memo")
    (tmp_path / "report.json").write_text(as_json(report).model_dump_json())
    (tmp_path / "report.md").write_text(publish(report, "md").decode().replace("rose", "grew"))
    edited = load_report(tmp_path / "report.md").claims[0]
    assert (edited.author, edited.passages) == ("user", ("sales",))
