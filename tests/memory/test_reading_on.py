"""What is evidence, what completes a passage, and what a draft leaves open."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from masthead.drafts.limits import open_limits, with_limits
from masthead.drafts.markup import parse_draft
from masthead.models.evidence import Excerpt, Passage
from masthead.ranking import budgets
from masthead.ranking.completion import FOOTNOTE_LINE, completed
from masthead.ranking.selection import in_turns
from masthead.reading.chaff import is_bibliography, wall_in
from masthead.reading.web.links import links_in
from memory.sources import evidence
from tests.memory.samples import document, excerpt, page, texts


@pytest.mark.parametrize(
    ("title", "text", "is_wall"),
    [
        ("Just a moment...", "example.com needs to review the security of your connection.", True),
        ("Shop", "Sorry, the page you were looking for doesn't exist. Go home.", True),
        ("404 | Gazette", "Try our search.", True),
        ("Gazette", "We and our 812 partners use cookies to tailor ads. Accept all. Manage.", True),
        ("提示", "抱歉，您访问的页面不存在。", True),
        ("验证", "请完成下方验证后继续操作", True),
        ("404 workers strike", "The union said that talks had failed.", False),
        ("Captchas", "Sites ask you to verify you are human. " + "Bots beat them. " * 90, False),
        ("Recall", "Batch 7 is recalled. " * 30 + "We use cookies. Accept", False),
    ],
)
def test_a_wall_is_told_from_a_page_that_speaks_of_one(title, text, is_wall):
    assert bool(wall_in(page("https://a.example", text, title=title))) is is_wall


@pytest.mark.parametrize(
    ("locator", "text", "is_list"),
    [
        ("", "Smith, J., & Wu, K. (2019). Heat. Energy, 4(2), 11-19. doi:10.1/x", True),
        ("", "Smith J, Wu K, et al. Heat. Lancet. 2019;393:11. Li X, Ng P. Cold. 2020;12:3.", True),
        ("", "[1] 张三. 热泵研究[J]. 能源, 2019, 4(2): 11. [2] 李四. 供暖[M]. 北京, 2020.", True),
        ("References", "Heat pumps in the cold, Energy Press, 2019.", True),
        ("References", "Give two referees, one of them your employer.", False),
        ("", "Yields fell (Smith, 2019; Wu et al., 2020), as Li (2021) had foreseen.", False),
    ],
)
def test_a_list_of_works_is_told_from_prose_that_cites(locator, text, is_list):
    assert is_bibliography(Passage(id="", source="", text=text, locator=locator)) is is_list


@pytest.mark.parametrize(
    ("mark", "note"),
    [("³", "³ Before tax."), ("[^a]", "[^a]: Before tax."), ("*", "* Before tax."),
     (" (2)", "(1) Restated.\n(2) Before tax."), (" (see Note 12)", "Note 12. Tax")],
)  # fmt: skip
async def test_a_passage_comes_with_its_footnote(db, mark, note):
    reading = document("a.md", f"Profit was 412{mark}", "Next.", "¹ Other.", "Far.", note)
    await evidence.save(db, reading)
    first = [reading.passages[0].id]
    nearby = [
        *await evidence.neighbours(db, first),
        *await evidence.following(db, first, FOOTNOTE_LINE, 5),
    ]
    chosen = list((await evidence.excerpts(db, first)).values())

    assert texts(completed(chosen, nearby, token_budget=99))[1:] == [note]


def test_a_lesser_passage_of_a_page_brings_the_next_only_if_that_qualifies_it():
    reading = page("https://a.example", "Fares rose.", "However, not at night.", "Tea.", "Cake.")
    every = [
        Excerpt(passage=passage, source=reading.source, position=n)
        for n, passage in enumerate(reading.passages)
    ]
    assert completed([every[0], every[2]], every, token_budget=99, best=0) == every[:3]


def test_lists_take_turns_and_two_versions_of_a_document_both_stay():
    rule = "Staff of the northern depot {} take company vans home at the weekend for private use."
    versions = [excerpt(rule.format(word), kind="document") for word in ("may", "may not")]
    many = [excerpt(f"Tide table {n}.") for n in range(9)]
    chosen = in_turns([many, versions], token_budget=60, each=2)
    assert chosen == [many[0], versions[0], many[1], versions[1]]


def test_a_clause_that_two_contracts_share_is_shown_for_each():
    readings = [document(name, "The law of Ohio governs.", name) for name in ("a.md", "b.md")]
    clauses = [Excerpt(passage=each.passages[0], source=each.source) for each in readings]
    assert in_turns([clauses], token_budget=99) == clauses


def test_the_budget_follows_depth_questions_and_window():
    def budget(depth="standard", needs=2, window=64_000):
        sized = {"needs": needs, "depth": depth, "window": window}
        return budgets.for_a_section(600, **sized).passages

    assert budget("quick") < budget() < budget(needs=6) < budget("deep")
    assert budget(window=4096) < 2048 < budget() < budget(window=200_000)


@pytest.mark.parametrize(
    ("line", "text", "search"),
    [
        ("[unknown] Fares. Search: Verna fares", "Fares.", "Verna fares"),
        ("[unknown] None of the sources gives fares.", "Fares.", "Lake Verna Fares"),
        ("The documents do not state Verna's depth. [analysis]", "Verna's depth.", "Verna's depth"),
        ("[unknown] 现有资料未提供票价。搜索：维纳湖 票价", "票价。", "维纳湖 票价"),
    ],
)
def test_a_limit_names_what_is_missing_and_how_to_look_for_it(line, text, search):
    (limit,) = open_limits(
        with_limits(parse_draft(f"Boats run. [1]\n\n{line}", ["p"]), "Lake Verna")
    )
    assert (limit.text, limit.search) == (text, search)


@given(st.lists(st.sampled_from(["[unknown] ", "Search:", "No source gives ", "x", ". ", "\n"])))
def test_every_limit_gets_a_search_and_is_worded_once(words):
    draft = with_limits(parse_draft("".join(words), []), "Lake")
    assert all(s.search for s in draft.statements if s.kind == "limit")
    assert with_limits(draft, "Lake") == draft


def test_links_come_from_the_text_and_not_the_menu():
    markup = '<nav><a href="/home">Home</a></nav><p><a href="b#top">The study</a>'
    markup += '<a href="mailto:a@b.example">Write</a><a href="http://[bad">Broken</a></p>'
    passages = page("", "Data are at https://c.example/d.csv.").passages
    found = links_in(markup, "https://a.example/x/", passages)
    assert [link.url for link in found] == ["https://c.example/d.csv", "https://a.example/x/b"]


@given(st.text())
def test_any_address_gives_a_web_link_or_none(address):
    found = links_in(f'<a href="{address}">x</a>', "https://a.example/", [])
    assert all(link.url.lower().startswith("http") for link in found)
