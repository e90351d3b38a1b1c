"""The tree: built from drafts, viewed as report.json, and holding its ids across versions."""

import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from masthead.models import tree
from masthead.models.claims import Grounds, NamedSentence
from masthead.models.draft import Draft, Statement
from masthead.models.evidence import Excerpt
from masthead.models.report import Report
from masthead.publishing.assembling import HeadedDraft, compose
from masthead.publishing.formats import publish
from masthead.publishing.lasting_ids import with_lasting_ids
from masthead.publishing.loading.files import load_report
from masthead.publishing.report_json import as_json
from tests.publishing.reading import READABLE, page_of, text_of
from tests.publishing.samples import PASSAGES, SOURCES, report_of

EVIDENCE = {
    passage.id: Excerpt(passage=passage, source=source)
    for passage in PASSAGES
    for source in SOURCES
    if source.id == passage.source
}


def assembled(*statements):
    """Each statement is its kind, its block, its text and perhaps its prefix. All have passed."""
    passed = (
        Statement(
            id=number,
            **dict(zip(("kind", "block", "text", "prefix"), statement, strict=False)),
            passages=() if statement[2].endswith(":") else ("sales",),
            fact_checked=True,
        )
        for number, statement in enumerate(statements)
    )
    draft = Draft(statements=tuple(passed), evidence=tuple(EVIDENCE))
    return compose([HeadedDraft(heading="A", role="body", draft=draft)], EVIDENCE).but(title="T")


def through_files(folder, report, name="report.json", edit=("", "")):
    texts = {
        "report.json": as_json(report).model_dump_json(),
        "report.md": publish(report, "md").decode(),
    }
    texts[name] = texts[name].replace(*edit, 1)
    for each, text in texts.items():
        (folder / each).write_text(text, encoding="utf-8")
    return load_report(folder / name)


def test_a_draft_becomes_a_tree_that_its_json_and_its_record_both_hold_whole(tmp_path):
    report = assembled(
        ("sentence", 0, "Prices:"),
        ("sentence", 0, "It costs **$5** to $10 [95% CI 4–11]."),
        ("item", 1, "First.", "1."),
        ("item", 1, "Below it.", "    -"),
        ("item", 1, "Second.", "2."),
        ("header", 2, "| Firm | Sales |"),
        ("row", 2, r"| A \| B | 1 |"),
        ("row", 2, "| C | 2 |"),
        ("chart", 3, "Sales", "line"),
        ("math", 4, "x^2"),
    )

    flat = as_json(report)

    assert flat.sections[0].markdown.split("\n\n") == [
        "Prices: It costs **$5** to $10 [95% CI 4–11].[^c1]",
        "1. First.[^c2]\n   - Below it.[^c3]\n2. Second.[^c4]",
        "| Firm | Sales |\n| --- | --- |\n| A \\| B | 1[^c5] |\n| C | 2[^c6] |",
        "$$\nx^2\n$$",
    ]
    assert [(chart.table, chart.kind) for chart in flat.charts] == [(0, "line")]
    assert through_files(tmp_path, report) == report
    assert Report.model_validate_json(report.model_dump_json()) == report


WORDS = (
    "Plans <US$5 >US$9 $5 $10 basic 2.1 [95% CI 1.2–3.4] (a) R&D &amp A/B 3×4 50% ~7 #1 1. - + > = "
    "x_y C++ “so” it's 增长 24%， （约） 《报告》 —— 。 ! ? : ; ^2 {b}"
)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    st.lists(
        st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=9), min_size=3, max_size=3
    )
)
def test_any_plain_sentence_is_rendered_with_all_its_words(chosen):
    sentence, item, cell = (f"{' '.join(words)} end." for words in chosen)
    report = assembled(
        ("sentence", 0, sentence),
        ("item", 1, item, "-"),
        ("header", 2, "| Name | Value |"),
        ("row", 2, f"| {cell} | 1 |"),
    )

    assert [claim.text for claim in report.claims] == [sentence, item, f"{cell} | 1"]
    for format in ("html", "docx", "xlsx"):
        assert all(each in text_of(report, format) for each in (sentence, item, cell))
    viewer = MarkdownIt("js-default")
    for markdown in (publish(report, "md").decode(), as_json(report).sections[0].markdown):
        shown = html.unescape(viewer.render(markdown))
        assert all(each in shown for each in (sentence, item, cell))


def test_all_those_words_reach_the_pdf():
    found = text_of(assembled(("sentence", 0, WORDS)), "pdf")
    assert "".join(WORDS.split()) in "".join(found.split())


def grid():
    def cell(text, id="", passage=""):
        grounds = Grounds(status="supported", passages=(passage,)) if id else None
        return tree.Statement(runs=(tree.Text(text),), id=id, grounds=grounds)

    header = tree.Row(cells=(cell("Firm"), cell("Law"), cell("Renews")))
    rows = (
        tree.Row(cells=(cell("Acme"), cell("Ohio", "c1", "sales"), cell("Yes", "c2", "wait"))),
        tree.Row(cells=(cell("Beta"), cell("Utah", "c3", "wait"), cell("No", "c4", "sales"))),
    )
    table = tree.Table(header=header, rows=rows, alignments=("",) * 3)
    section = tree.Section(heading="A", role="body", blocks=(table,))
    return Report(title="T", sections=(section,), passages=PASSAGES, sources=SOURCES)


def test_a_cell_is_cited_in_its_own_place():
    cells = [cell.text_content() for cell in page_of(grid()).xpath("//main/div//tbody/tr[1]/td")]

    assert [cell.replace("\u2060", "") for cell in cells] == ["Acme", "Ohio[1]", "Yes[2]"]
    assert (grid().claims[0].text, grid().claims[0].column) == ("Acme | Law: Ohio", 1)


@pytest.mark.parametrize("name", ["report.json", "report.md"])
def test_an_edited_cell_is_the_users_and_borrows_no_evidence_from_another_row(tmp_path, name):
    assert through_files(tmp_path, grid(), name).claims == grid().claims

    *kept, edited = through_files(tmp_path, grid(), name, ("| No", "| Yes")).claims

    assert tuple(kept) == grid().claims[:3]
    assert (edited.id, edited.status, edited.author) == ("c5", "unchecked", "user")
    assert (edited.text, edited.passages) == ("Beta | Renews: Yes", ("sales",))


def version(*sections):
    return report_of([("A", "body", " ".join(f"⟦{s}.¦⟧" for s in each)) for each in sections])


@given(st.lists(st.lists(st.text("abcd", max_size=4), min_size=1, max_size=3), max_size=5))
def test_a_sentence_keeps_its_id_and_no_other_ever_gets_it(versions):
    earlier, owners = [], {}
    for sections in versions:
        claims = with_lasting_ids(version(*sections), earlier).claims

        assert len({claim.id for claim in claims}) == len(claims)
        for claim in claims:
            had = {id for id, text in owners.items() if text == claim.text}
            now = {each.id for each in claims if each.text == claim.text}
            assert had <= now or now <= had
        assert all(owners.setdefault(claim.id, claim.text) == claim.text for claim in claims)
        earlier = [*claims, *earlier]


def test_a_sentence_that_stands_twice_keeps_the_id_of_its_own_section():
    claims = with_lasting_ids(version("b", "a"), version("a", "a").claims).claims
    assert [claim.id for claim in claims] == ["c3", "c2"]


def test_an_id_that_an_earlier_release_gave_to_two_sentences_belongs_to_the_later():
    named = [("c1", "new."), ("c1", "old."), ("c2", "other.")]
    earlier = [NamedSentence(id=id, section=0, text=text) for id, text in named]

    claims = with_lasting_ids(version(["old", "new"]), earlier).claims

    assert [claim.id for claim in claims] == ["c3", "c1"]


@pytest.mark.parametrize("edition", ["full", "brief"])
@pytest.mark.parametrize("format", [*READABLE, "xlsx"])
def test_a_report_of_copied_sentences_says_so(format, edition):
    report = assembled(("sentence", 0, "Sales rose.")).but(extractive=True, edition=edition)

    found = text_of(report, format)

    assert "This report quotes its sources." in found
    assert "language models" not in found
