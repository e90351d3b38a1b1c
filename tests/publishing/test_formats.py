"""What every format must say, and must not."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import get_args

import pytest

from masthead.errors import InputError, MastheadError
from masthead.models.evidence import Passage, Source
from masthead.models.report import Format
from masthead.publishing.formats import publish
from masthead.publishing.labels import label, long_date
from masthead.publishing.preflight import check_style
from masthead.publishing.saving import save
from tests.publishing.reading import READABLE, page_of, sheet_of, text_of
from tests.publishing.samples import CHINESE, ENGLISH, PASSAGES, RETRIEVED, report_of

text = cache(text_of)


@pytest.mark.parametrize("format", READABLE)
def test_a_reader_learns_what_the_report_rests_on(format):
    for expected in (
        "As of 5 March 2026 · Newest dated source: 20 November 2025 · Version 2",
        "No source gives sales for 2025.",
        "1,200 + 300 = 1,500",
        "disputed",
        "$5 to $10 a month",
        "Peak load will exceed capacity by 2029.",
        "board-paper.pdf",
        "page 7",
        "retrieved 4 March 2026",
        "SELECT region, sum(units) FROM orders GROUP BY 1",
        "Figure 1. Sales have tripled since 2018",
        "Sentences removed by the checks: 1",
        "openai:example-large",
        "It asks for a password.",
        "Changes since the last version",
    ):
        assert expected.lower() in text(ENGLISH, format).lower()


@pytest.mark.parametrize("format", get_args(Format))
def test_removed_sentences_and_markers_reach_no_format(format):
    assert not re.search(r"9 million|\[\^c|verified", text(ENGLISH, format))


@pytest.mark.parametrize("format", READABLE)
def test_a_chinese_report_has_chinese_labels_and_names_its_gaps(format):
    found = text(CHINESE, format).replace(" ", "")
    for expected in ("2026年3月5日", "本报告尚不完整", "一节未能完成", "参考文献", "推算"):
        assert expected in found
    assert not re.search("References|Contents|retrieved|Figure", found)


def test_labels_and_dates_follow_the_language():
    tags = ("en", "zh", "zh-CN", "zh-Hant", "zh_TW", "fr")
    expected = ["Conclusion", "结论", "结论", "結論", "結論", "Conclusion"]
    assert [label("conclusion", tag) for tag in tags] == expected
    assert [long_date(iso, "en") for iso in ("2024", "2024-03", "soon")] == [
        "2024",
        "March 2024",
        "",
    ]


def test_sources_are_numbered_by_first_use_and_uncited_ones_are_left_out():
    report = report_of([("A", "body", "⟦One.¦wait⟧ ⟦Two.¦grid,wait⟧")], PASSAGES)
    page = page_of(report)
    assert page.xpath("//main/p/a/text()") == ["[1]", "[1]", "[2, p. 7]"]
    assert [entry.text_content() for entry in page.find_class("reference")] == [
        "[1] Are installers keeping up? https://news.example.com/installers",
        "[2] Board paper on the grid. board-paper.pdf.",
    ]


def test_a_claim_whose_passage_is_missing_is_not_shown_as_supported():
    page = page_of(report_of([("A", "body", "⟦One.¦nowhere⟧")]))
    assert page.xpath("//main/p/a/text()") == ["unchecked"]


@pytest.mark.parametrize(
    ("style", "cited", "entry"),
    [
        ("numeric", ".[1]", "[1] Jane Doe, Piet van Dijk. Heat pumps in Norland: market review."),
        ("ieee", ".[1]", "[1] J. Doe and P. van Dijk, “Heat pumps in Norland: market review”"),
        ("gb-t-7714", ".[1]", "market review[EB/OL]. (2025-11-20)[2026-03-04]. https://"),
        ("apa", " (Doe & van Dijk, 2025).", "Doe, J., & van Dijk, P. (2025, November 20). Heat"),
        ("chicago", " (Doe and van Dijk 2025).", "2025. “Heat Pumps in Norland"),
        ("harvard", " (Doe and van Dijk, 2025).", "Doe, J. and van Dijk, P. (2025) Heat"),
        (
            "mla",
            " (Doe and van Dijk, “Heat Pumps in Norland: Market Review”).",
            "Norland Energy Agency, 20 Nov. 2025",
        ),
    ],
)
def test_reference_styles(style, cited, entry):
    page = page_of(ENGLISH.but(style=style))
    assert f"186,000 units{cited} Installers" in page.text_content().replace("\u2060", "")
    references = "\n".join(each.text_content() for each in page.find_class("reference"))
    assert entry in references
    assert references.lower().count("are installers keeping up") == 1


def test_two_works_of_one_author_and_year_are_told_apart():
    same = {"publisher": "IEA", "published": "2024", "retrieved_at": RETRIEVED}
    sources = [Source(id=n, title=n, url=f"https://example.org/{n}", **same) for n in "xy"]
    passages = [Passage(id=n, source=n, text="Text.") for n in "xy"]
    report = report_of([("A", "body", "⟦Text.¦x,y⟧")], passages, sources, style="apa")
    assert "Text (IEA, 2024a; IEA, 2024b)." in text_of(report, "html")


@pytest.mark.parametrize(
    ("spelling", "style"),
    [("APA", "apa"), ("GB/T 7714-2015", "gb-t-7714"), ("gbt7714", "gb-t-7714"), ("CMS", "chicago")],
)
def test_styles_are_known_however_they_are_spelt(spelling, style):
    assert check_style(spelling) == style


def test_an_unknown_style_lists_the_known_ones():
    with pytest.raises(InputError, match="numeric, apa, ieee"):
        check_style("../styles/apa")


def test_the_claim_table_has_a_row_for_each_claim_and_passage():
    header, *rows = sheet_of(publish(ENGLISH, "xlsx")).values
    disputed = [dict(zip(header, row, strict=True)) for row in rows if row[0] == "c10"]
    assert {row[0] for row in rows} == {claim.id for claim in ENGLISH.claims}
    assert [(row["Status"], row["Locator"]) for row in disputed] == [
        ("disputed", None),
        ("disputed", "page 7"),
    ]
    assert disputed[1]["Supporting words"] == "Our survey puts the wait at 9 weeks."


def test_bibtex_leaves_unknown_fields_out():
    known, unknown, file, _ = publish(ENGLISH, "bib").decode().split("\n\n")
    assert "author = {Doe, Jane and van Dijk, Piet}" in known
    assert "year = {2025}" in known
    assert re.findall(r"(\w+) = ", unknown) == ["title", "url", "urldate"]
    assert re.findall(r"(\w+) = ", file) == ["title", "note"]


def test_formats_can_be_published_from_many_threads_at_once():
    jobs = [(r.but(version=9), f) for f in ("html", "md", "pdf") for r in (ENGLISH, CHINESE)]
    with ThreadPoolExecutor(len(jobs)) as pool:
        files = list(pool.map(lambda job: publish(*job), jobs))
    assert files[:4] == [publish(*job) for job in jobs[:4]]
    assert all(file.startswith(b"%PDF") for file in files[4:])


def test_importing_the_entry_points_loads_no_renderer():
    script = (
        "import sys, masthead.publishing.formats, masthead.publishing.preflight;"
        "print({'weasyprint', 'docx', 'markdown_it', 'citeproc', 'openpyxl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_saving_replaces_a_file_whole_and_leaves_nothing_behind_when_it_fails(tmp_path):
    save(tmp_path / "new", "report.md", b"old")
    assert save(tmp_path / "new", "report.md", b"new").read_bytes() == b"new"
    (tmp_path / "new" / "report.pdf").mkdir()
    with pytest.raises(MastheadError, match=r"report\.pdf.*--out"):
        save(tmp_path / "new", "report.pdf", b"data")
    assert sorted(path.name for path in (tmp_path / "new").iterdir()) == ["report.md", "report.pdf"]


def test_markdown_keeps_one_emphasis_around_code_and_text():
    report = report_of([("Files", "body", "**`report.json`.** Edit it.")])
    assert b"**`report.json`.** Edit it." in publish(report, "md")
