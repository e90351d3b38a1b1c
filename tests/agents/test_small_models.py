"""A small model picks sentences, and code prints them."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from masthead.agents.small import picking, planning, translating
from masthead.agents.small.quoting import quotes_of
from masthead.models.evidence import Excerpt, Passage, Source
from masthead.models.tables import DataTable, TableColumn
from masthead.models.team import AgentSetting, Team
from masthead.reading.documents import read_document
from masthead.wording import plain
from tests.agents.test_agents import briefing

FILLER = "The river has been surveyed many times by the engineers of the county. " * 6


def passages(*texts, title="Bridge", published=None):
    source = Source(id=title, kind="document", title=title, published=published, retrieved_at="")
    return [
        Excerpt(
            passage=Passage(id=f"{title}{n}", source=title, text=text), source=source, position=n
        )
        for n, text in enumerate(texts)
    ]


def document(name, text):
    read = read_document(name, text.encode())
    return [Excerpt(passage=p, source=read.source, position=n) for n, p in enumerate(read.passages)]


def draft_with(words, excerpts, language="en"):
    offered = [quote for quote in quotes_of(excerpts) if quote.stands_alone]
    return picking.draft_of([q for q in offered if words in q.text], offered, language)


def printed(words, excerpts):
    return [plain(s.text) for s in draft_with(words, excerpts).statements if s.is_claim]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([f"{FILLER}The bridge costs 8 million."], ["The bridge costs 8 million."]),
        (
            [f"{FILLER}A tunnel was ruled out. It costs 8 million."],
            ["A tunnel was ruled out.", "It costs 8 million."],
        ),
        (
            ["隧道方案已被否决。", "其造价为 8 million 元。"],
            ["隧道方案已被否决。", "其造价为 8 million 元。"],
        ),
        (
            ["The town will never pay", "the 8 million it owes."],
            ["The town will never pay", "the 8 million it owes."],
        ),
        (["It costs 8 million."], []),
        (
            ["The grant does not cover:\n\n- the lamps\n- 8 million of debt"],
            ["The grant does not cover:", "the lamps", "8 million of debt"],
        ),
        (
            ["Upkeep falls by 8 million. Lighting costs more.\n\nWork starts in May."],
            ["Upkeep falls by 8 million.", "Lighting costs more."],
        ),
        (["## The 8 million plan\n\n```\ncost = 8 million\n```"], []),
    ],
)
def test_a_sentence_is_printed_with_what_it_depends_on_or_not_at_all(texts, expected):
    assert printed("8 million", passages(*texts)) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.md", "| Pier | Fare |\n|---|---|\n| North | 4 |\n| South | 7 |", []),
        ("a.csv", "Pier,Fare\nNorth,4\nSouth,7", []),
        ("a.csv", "Fares in cents,\nPier,Fare\nNorth,4\nSouth,7", ["Fares in cents"]),
    ],
)
def test_a_row_is_printed_with_its_column_names_and_its_tables_title(name, text, expected):
    assert printed("South", document(name, text)) == [*expected, "Pier: South; Fare: 7"]


def test_rows_whose_header_is_in_another_passage_are_not_offered():
    assert not quotes_of(passages("| North | 4 |\n| South | 7 |"))


def test_each_source_is_named_and_dated_and_the_newest_comes_first():
    sources = [
        *passages("The bridge costs 4 million.", title="Memo"),
        *passages("The bridge costs 5 million.", title="Plan", published="2026-03-12"),
        *passages("The bridge costs 6 million.", title="Quote", published="2026-09"),
    ]

    assert [s.text for s in draft_with("costs", sources).statements] == [
        "Quote · September 2026",
        "The bridge costs 6 million.",
        "Plan · 12 March 2026",
        "The bridge costs 5 million.",
        "Memo",
        "The bridge costs 4 million.",
    ]


def test_a_later_source_that_says_nearly_the_same_is_printed_too():
    sources = [
        *passages("The rent is 900 a month.", title="Lease", published="2024"),
        *passages("The rent is 950 a month.\n\nPets are allowed.", title="New", published="2026"),
    ]

    assert printed("900", sources) == ["The rent is 950 a month.", "The rent is 900 a month."]
    assert printed("950", sources) == ["The rent is 950 a month."]


PIECES = [
    "The toll is $4.",
    "It rose.",
    "桥长四百米。",
    " ",
    "\n",
    "\n\n",
    "- ",
    "a_b <i>",
    "Note:",
    "# ",
]


@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join), max_size=3))
def test_whatever_is_printed_is_a_span_of_its_passage_and_is_not_called_fact_checked(texts):
    excerpts = passages(*texts)
    by_id = {each.passage.id: each.passage.text for each in excerpts}

    statements = draft_with("", excerpts).statements

    assert len({s.id for s in statements}) == len(statements)
    for claim in (s for s in statements if s.is_claim):
        (span,) = claim.spans
        assert plain(claim.text).split() == by_id[span.passage][span.start : span.end].split()
        assert (claim.status, claim.fact_checked) == ("supported", False)


@pytest.mark.parametrize(
    ("translation", "is_printed"),
    [("新桥将耗资840万美元。", True), ("新桥将耗资8400万美元。", False), ("", False)],
)
def test_a_translation_is_unchecked_and_follows_its_sentence(translation, is_printed):
    sentence = "The bridge will cost $8.4 million."
    draft = draft_with("bridge", passages(sentence))

    after = translating.with_translations(draft, {"s2": translation})

    assert [(plain(s.text), s.status) for s in after.statements[1:]] == [
        (sentence, "supported"),
        *[(translation, "unchecked")] * is_printed,
    ]


@pytest.mark.parametrize(
    ("sentence", "language", "shown"),
    [
        ("The bridge will cost $8.4 million in all.", "zh-Hans", "$840万"),
        ("The bridge will cost $1,250,000,000 in all.", "zh-Hans", "$12.5亿"),
        ("新桥总共将耗资840万元，明年开工。", "en", "8.4 million元"),
    ],
)
def test_the_translator_is_given_each_sum_in_its_new_scale(sentence, language, shown):
    claims = draft_with("", passages(sentence)).statements[1:]

    assert shown in translating.prompt(replace(briefing(4096), language=language), claims).user


def test_code_adds_up_the_columns_that_the_subject_names():
    headers = {"Crew": "", "Fuel (litres)": "", "Fuel cost": "$", "Fuel share": "%"}
    columns = [
        TableColumn(name=f"c{n}", type="number", header=header, unit=unit)
        for n, (header, unit) in enumerate(headers.items())
    ]

    queries = picking.sums([DataTable(name="t", rows=9, columns=columns)], "What does fuel cost?")

    assert [query.partition("SUM(")[2][:2] for query in queries] == ["c2", "c1"]


def test_questions_beyond_the_last_section_are_not_dropped():
    asked = [
        planning.Section(question=f"{word}?", heading=word) for word in ("Where", "Who", "Why")
    ]

    plan = planning.Plan(title="College", sections=asked).as_the_editors(2)

    assert [each.questions for each in plan.sections] == [["Where?"], ["Who?", "Why?"]]


def test_the_researchers_model_decides_a_mixed_teams_profile():
    small, strong = "local:a/b", "openai:big"
    checker = {"fact_checker": AgentSetting(models=(small,))}

    writes = Team(smart=(strong, small), fast=(small,), agents=checker).for_a_run()
    quotes = Team(smart=(small,), fast=(strong,))

    assert not writes.is_extractive
    assert writes.smart == writes.models_for("fact_checker", "fast") == (strong,)
    assert quotes.is_extractive
    assert quotes.for_a_run() == quotes
