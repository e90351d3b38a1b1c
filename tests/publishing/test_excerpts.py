"""An excerpt holds what was cited, and a table looks like one."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from masthead.models.claims import Claim
from masthead.models.evidence import Passage
from masthead.publishing.document.carrying import closest_words
from masthead.publishing.document.excerpts import quoted
from masthead.publishing.document.printed_rows import rows_of
from masthead.publishing.elements import lines, plain
from tests.publishing.reading import READABLE, page_of, text_of
from tests.publishing.samples import report_of

FILLER = "The board met in the spring and talked about the weather for a long time. " * 5


def citing(claim, passage, quote="", source="file"):
    passages = [Passage(id="p", source=source, text=passage)]
    return report_of([("A", "body", f"⟦{claim}¦p⟧")], passages, details={"c1": {"quote": quote}})


def cells_shown(report):
    rows = page_of(report).xpath("//section[@class='evidence']//tr")
    return [[cell.text_content() for cell in row] for row in rows]


@pytest.mark.parametrize("format", READABLE)
def test_an_excerpt_goes_on_to_the_cited_figure(format):
    passage = f"Acme raised its fee for members. {FILLER}It is now 55,250 crowns. {FILLER}"
    report = citing("Acme raised its fee to 55.3 thousand.", passage, "Acme raised its fee")

    found = text_of(report, format)

    assert "It is now 55,250 crowns" in found
    assert found.count("The board met") < 8


@pytest.mark.parametrize(
    "passage",
    [
        "单位：元\n项目: 收入; 本期: 4,755,785.11\n项目: 成本; 本期: 3,926,161.04",
        "单位：元\n项目 | 本期\n收入 | 4,755,785.11\n成本 | 3,926,161.04",
        "单位：元\n\n| 项目 | 本期 |\n|---|--:|\n| 收入 | 4,755,785.11 |\n| 成本 | 3,926,161.04 |",
    ],
)
def test_the_cited_row_is_set_as_a_table_under_its_header_and_unit(passage):
    report = citing("Costs were 392.62万元.", passage, quote=passage)

    assert cells_shown(report) == [["项目", "本期"], ["成本", "3,926,161.04"]]
    assert "单位：元" in page_of(report).find_class("excerpt")[0].text_content()
    assert "4,755,785.11" not in text_of(report, "docx")


def test_a_query_is_cited_with_its_file_its_sql_and_all_its_rows():
    rows = "region: North; units: 1200\nregion: South; units: 300"
    report = citing("The South ordered 300.", rows, source="rows")

    assert cells_shown(report) == [["region", "units"], ["North", "1200"], ["South", "300"]]
    page = page_of(report)
    for place in (page.find_class("evidence")[0], page.xpath("//template")[0]):
        assert "warehouse" in place.text_content()
        assert "SELECT region" in place.text_content()
        assert place.xpath(".//mark/text()") == ["South", "300"]


@pytest.mark.parametrize(
    "prose", ["Note: sales rose; see also: the annex.", "Home | About | Contact", "At 10:30; fine"]
)
def test_prose_is_not_taken_for_a_table(prose):
    assert rows_of(f"A title\n{prose}\nMore text.") == ()


PIECES = ["a: 1; b: 22", "b: 333; c: x; a: 4", "x | 5,000", "|-|-|", "Text 6.5. ", "\n", "\n", "|"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.integers(0, 40))
@example("Acme | 333 staff\na: 1; b: 22", 20)
@example("Item | Of 333\nOslo|", 14)
def test_any_passage_is_quoted_in_its_own_words_with_the_claims_figure(passage, start):
    claim = Claim(id="c", section=0, text="333", quote=passage[start:][:9], status="supported")

    opening, blocks = quoted(passage, closest_words(claim, passage), 20)

    texts = [plain(runs) for runs in (opening, *lines(blocks))]
    words = " ".join(texts).replace("…", " ").replace("/", " ").split()
    assert all(word in passage for word in words)
    assert "333" not in passage or "333" in " ".join(texts)


def test_the_pieces_of_a_queried_table_are_one_table_cited_by_its_pages():
    lead = "From a table of 53 rows in filing.pdf, pages 14-16 (“Income”)."
    passages = [
        Passage(
            id=f"p{n}", source="rows", locator=f"row {n}", text=f"{lead}\nItem: {item}; Sum: {n}"
        )
        for n, item in ((2, "Cost"), (1, "Sales"))
    ]
    report = report_of([("A", "body", "⟦Cost, 2.¦p2⟧ ⟦Sales, 1.¦p1⟧ ⟦Sales: 1.¦p1⟧")], passages)

    assert cells_shown(report) == [["Item", "Sum"], ["Sales", "1"], ["Cost", "2"]]
    page = page_of(report)
    assert page.xpath("//main/p/a/text()") == ["[1, pp. 14–16]"] * 3
    assert {link[1:] for link in page.xpath("//main/p/a/@href")} <= set(page.xpath("//p/@id"))
    assert text_of(report, "docx").endswith("As note 2.")


def test_an_excerpt_leaves_out_the_heading_that_its_locator_gives():
    passage = Passage(id="p", source="file", locator="Cost", text="## Cost\n\nIt costs 55 crowns.")
    page = page_of(report_of([("A", "body", "⟦It costs 55.¦p⟧")], [passage]))

    assert page.find_class("excerpt")[0].text_content() == "Cost: It costs 55 crowns."
