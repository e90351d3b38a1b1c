"""What the reader is told of a claim is what a model confirmed, and it stays out of the way."""

import re

import pytest

from masthead.models.claims import Derivation, Removal, Span
from masthead.models.draft import Draft
from masthead.models.evidence import Excerpt, Passage, Source
from masthead.publishing.assembling import HeadedDraft, compose
from masthead.publishing.formats import publish
from starter.web.reading import view_of
from tests.publishing.reading import READABLE, page_of, pdf_pages, sheet_of, text_of
from tests.publishing.samples import ENGLISH, PASSAGES, RETRIEVED, SOURCES, report_of

CLAUSE = "It is construed under the statutes of New York."
CONTRACT = Passage(id="p", source="file", text=f"8. GOVERNING LAW. {'Filler words. ' * 9}{CLAUSE}")
POINTER = Span(passage="p", start=CONTRACT.text.index(CLAUSE), end=len(CONTRACT.text))


def body(text, passages=PASSAGES, role="body", **fields):
    return report_of([("A", role, text)], passages, **fields)


def test_every_format_marks_what_the_fact_checker_pointed_at_and_nothing_else():
    other = Passage(id="q", source="news", text="The governing law is a clause.")
    details = {"c1": {"spans": (POINTER,), "quote": "8. GOVERNING LAW."}}
    report = body("⟦The governing law is that state's.¦q,p⟧", [CONTRACT, other], details=details)

    assert set(page_of(report).xpath("//mark/text()")) == {CLAUSE}
    assert re.findall(r"^> .*\*\*(.*)\*\*", text_of(report, "md"), re.MULTILINE) == [CLAUSE]
    assert re.findall("“(.*?)”", text_of(report, "docx")) == [CLAUSE]
    assert [row[11] for row in sheet_of(publish(report, "xlsx")).values][1:] == [CLAUSE, None]
    marked = [(each.passage, each.words) for each in view_of(report).claims[0].supports]
    assert marked == [("p", ((POINTER.start, POINTER.end),)), ("q", ())]


def test_only_a_report_with_no_pointers_is_marked_by_shared_words():
    text = "⟦It follows the statutes.¦p⟧ ⟦Peak load will exceed capacity.¦grid⟧"

    def marked(**details):
        view = view_of(body(text, [CONTRACT, *PASSAGES], details=details))
        return bool(view.claims[1].supports[0].words)

    assert (marked(), marked(c1={"spans": (POINTER,)})) == (True, False)


@pytest.mark.parametrize(
    ("count", "spans", "badge"),
    [
        (3, (POINTER,), ["3 independent sources"]),
        (1, (POINTER,), []),
        (0, (POINTER,), []),
        (3, (), []),
    ],
)
def test_a_badge_gives_a_count_that_a_model_confirmed(count, spans, badge):
    details = {"c1": {"key_finding": True, "independent_sources": count, "spans": spans}}
    report = body("- ⟦So.¦p,sales,wait⟧", [CONTRACT, *PASSAGES], "introduction", details=details)

    page = page_of(report)

    assert [tag.text for tag in page.find_class("tag")] == badge
    assert re.findall(r"(?:\d independent|one) sources?", page.text_content())[:1] == badge
    assert view_of(report).claims[0].independent_sources == count * bool(spans)


SUM = Derivation(
    expression="20 * 1200",
    inputs=("20", "1200"),
    result="24,000 units",
    working="20 sites * 1,200 units",
)
SCENARIO = report_of(
    [
        ("Introduction", "introduction", "⟦At worst it needs 24,000 units.¦orders⟧"),
        (
            "Scenario",
            "body",
            "⟦Suppose that only 20 sites open.¦⟧ ⟦They need 24,000 units.¦orders⟧\n\n"
            "### Table: Weights\n\n| Test | Weight |\n|-|-|\n| ⟦Cost | 60%¦⟧ |\n| ⟦Risk | 40%¦⟧ |",
        ),
    ],
    PASSAGES,
    details={name: {"status": "assumed", "assumption": True} for name in ("c2", "c4", "c5")}
    | {name: {"status": "assumed", "derivation": SUM} for name in ("c1", "c3")},
)


@pytest.mark.parametrize("format", READABLE)
def test_what_is_assumed_says_so_and_the_assumptions_are_listed(format):
    text, _, listed = text_of(SCENARIO, format).rpartition("No source states them")

    assert re.search(r"only 20 sites open\.\W{0,4}assumed", text)
    assert re.search(r"Suppose that only 20 sites open\.\W*The figures in Table 1. Weights", listed)
    assert "Suppose that only 20 sites open." in text_of(SCENARIO.but(edition="brief"), format)


@pytest.mark.parametrize("format", [*READABLE, "xlsx"])
def test_the_working_gives_each_input_with_its_unit(format):
    assert "20 sites × 1,200 units = 24,000 units" in text_of(SCENARIO, format)


def test_a_calculation_is_listed_once_and_every_tag_leads_somewhere():
    page = page_of(SCENARIO)

    assert page.find_class("evidence")[0].text_content().count("20 sites ×") == 1
    assert {link[1:] for link in page.xpath("//main//a[starts-with(@href, '#')]/@href")} <= set(
        page.xpath("//@id")
    )


def table(*cited, **fields):
    rows = "".join(f"| ⟦Town {n} | {n}¦{each}⟧ |\n" for n, each in enumerate(cited))
    return body(f"| Town | Staff |\n|-|-|\n{rows}", **fields)


def citations(report):
    (shown,) = page_of(report).xpath("//main/div")
    ends = [
        re.sub("[\u2060\u200b]", "", row[-1].text_content()) for row in shown.xpath(".//tbody/tr")
    ]
    return ends, [note.text_content() for note in shown.find_class("credit")]


def test_what_a_tables_rows_share_is_said_once_and_each_row_still_opens_its_passage():
    details = {name: {"status": "derived", "derivation": SUM} for name in ("c1", "c2")}
    report = table("sales,wait,grid", "series,wait,grid", details=details)

    note = "Sources: [1][2][3, p. 7] · Calculated from cited figures."
    assert citations(report) == (["›", "›"], [note])
    links = page_of(report).xpath("//td/a")
    assert [link.get("data-claim") for link in links] == ["c1", "c2"]
    assert links[0].get("href") != links[1].get("href")
    for format in ("md", "pdf", "docx"):
        assert text_of(table("grid", "grid", "grid"), format).count("[1, p. 7]") == 1


def test_a_row_keeps_its_own_source_its_own_page_and_its_warning():
    assert citations(table("sales", "sales,wait")) == (["›", "[2]"], ["Source: [1]"])
    pages = [Passage(id=f"p{n}", source="file", text="A", locator=f"page {n}") for n in (3, 9)]
    assert citations(table("p3", "p9", passages=pages)) == (["[1, p. 3]", "[1, p. 9]"], [])
    disputed = {name: {"status": "disputed"} for name in ("c1", "c2")}
    assert citations(table("sales", "sales", details=disputed))[0] == ["disputed›"] * 2


@pytest.mark.parametrize("format", READABLE)
def test_a_file_of_one_page_is_cited_without_a_page(format):
    report = body("⟦So.¦p⟧", [CONTRACT.but(locator="page 1")])

    assert ("page 1" if format == "docx" else "p. 1") in text_of(report, format)
    assert not re.search(r"p\. 1|page 1", text_of(report.but(one_page_sources=("file",)), format))


@pytest.mark.parametrize("format", READABLE)
def test_the_answer_comes_first_and_the_prompt_and_the_searches_last(format):
    report = ENGLISH.but(searches=("sales 9.9 million 2025",), gaps=("“Costs” is missing.",))

    front, _, back = text_of(report, format).partition("How the market grew")

    assert front.index("sales in Norland rose") < front.index("“Costs” is missing.")
    for each in (report.question, *report.searches):
        assert each not in front
        assert each in back


def test_the_opening_gives_no_pages_where_it_cites_several_sources():
    page = page_of(body("⟦Both.¦grid,sales⟧ ⟦One.¦grid⟧", role="introduction"))
    assert page.xpath("//main/p/a/text()") == ["[1]", "[2]", "[1, p. 7]"]


@pytest.mark.parametrize(
    ("language", "reason", "source"),
    [
        ("en", "Its sources do not give this figure: 73%.", "board-paper.pdf, page 7"),
        ("zh-Hans", "所引原文中没有这个数字：73%。", "board-paper.pdf，第7页"),
    ],
)
def test_a_removal_is_explained_to_a_reader_and_a_repeat_is_none(language, reason, source):
    order = "Show a derived one with a [calc: …]."
    removed = (
        Removal(
            text="Up 73%.", reason=order, cause="figure_not_found", detail="73%", passages=("grid",)
        ),
        Removal(text="Again.", reason=order, cause="repeat"),
    )
    part = HeadedDraft(
        heading="Load", role="body", draft=Draft(statements=(), evidence=(), removed=removed)
    )
    evidence = {"grid": Excerpt(passage=PASSAGES[3], source=SOURCES[0])}

    (told,) = compose([part], evidence, language).removed

    assert (told.reason, told.section, told.sources) == (reason, "Load", (source,))


def test_a_repeat_that_an_earlier_release_stored_is_not_counted_as_a_failure():
    repeat = Removal.model_validate({"text": "Again.", "reason": "The report already says this."})
    report = ENGLISH.but(removed=(*ENGLISH.removed, repeat))
    assert "Sentences removed by the checks: 1" in text_of(report, "md")


@pytest.mark.parametrize("title", ["report.pdf", "report"])
def test_a_file_with_no_title_of_its_own_is_named_once(title):
    source = Source(
        id="file", kind="document", title=title, file="archive/report.pdf", retrieved_at=RETRIEVED
    )

    page = page_of(body("⟦So.¦p⟧", [CONTRACT], sources=[source]))

    assert page.find_class("reference")[0].text_content() == "[1] archive/report.pdf."
    assert page.find_class("source")[0].text_content().count("report") == 1


def test_a_heading_goes_to_the_next_page_with_what_it_introduces():
    pages_of_the_heading = set()
    for lines in range(16, 34, 2):  # The filler pushes the evidence over the foot of the page.
        report = body("<br>".join(["Filler"] * lines) + "\n\n⟦So.¦sales⟧")
        pages = pdf_pages(publish(report, "pdf"))

        (place,) = [n for n, page in enumerate(pages) if "Evidence The cited passages" in page]
        assert "The market had a strong year." in pages[place]
        pages_of_the_heading.add(place)
    assert pages_of_the_heading == {0, 1}
