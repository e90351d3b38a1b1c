from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from activities.runtime.reading_budget import ALL, reading_budget
from masthead.agents import editor, reader, writer
from masthead.agents.briefing import Assignment, Briefing
from masthead.models.brief import Brief
from masthead.models.draft import Draft, Statement
from masthead.models.evidence import Excerpt
from masthead.models.marks import Question
from masthead.models.outline import Outline
from masthead.models.parts import CONCLUSION
from masthead.models.profile import profile_for
from masthead.models.team import Price, Team
from masthead.ranking import stretches
from masthead.ranking.completion import completed
from masthead.ranking.stretches import Extent
from masthead.settings.options import RunOptions
from tests.memory.samples import document, excerpt

TODAY = date(2026, 6, 1)
EXTENTS = st.lists(
    st.tuples(st.integers(1, 60), st.sampled_from("ab"), st.sampled_from([None, 1, 2])), max_size=40
).map(lambda rows: [Extent(n, *row) for n, row in enumerate(rows)])


@given(EXTENTS, st.integers(60, 400))
def test_stretches_hold_every_passage_once_and_split_no_table_that_fits(extents, longest):
    found = stretches.stretches_of("s", stretches.pieces_of(extents, longest), longest)

    assert [position for each in found for position in each.positions] == list(range(len(extents)))
    assert all(each.tokens <= longest for each in found)
    for start in (each.positions[0] for each in found[1:]):
        table, first, last = extents[start].table, start, start
        while first and extents[first - 1].table == table:
            first -= 1
        while last < len(extents) and extents[last].table == table:
            last += 1
        if table and first < start:
            assert sum(each.tokens for each in extents[first:last]) > longest


@given(EXTENTS, st.lists(st.integers(0, 45)), st.integers(0, 300))
def test_a_choice_keeps_to_its_budget(extents, best, tokens):
    pieces = {"s": stretches.pieces_of(extents, 100)}
    chosen = stretches.choose(pieces, [("s", position) for position in best], tokens)
    assert sum(each.tokens for piece in chosen.get("s", ()) for each in piece) <= tokens


def test_a_chosen_row_brings_its_whole_statement_with_the_years_and_unit():
    reading = document("10-K.pdf", "Prose.", "(Millions) 2018", "Capex (1,577)", "Debt 9", "More.")
    every = [
        Excerpt(passage=p.but(table=7 if 0 < n < 4 else None), source=reading.source, position=n)
        for n, p in enumerate(reading.passages)
    ]
    shown = completed([every[2]], every, token_budget=99)
    assert sorted(each.position for each in shown) == [1, 2, 3]


def test_marks_that_point_at_nothing_are_passed_over():
    shown, question = [excerpt("One."), excerpt("Two.")], Question(text="Why?")
    marks = [{"q": 1, "p": [2, 0, 9, 2]}, {"q": 0, "p": [1]}, {"q": 2, "p": [1]}]
    found = reader.marked(reader.Report(marks=marks), [question], shown)
    assert found == {question.key: (shown[1].passage.id,)}


@pytest.mark.parametrize(
    ("said", "published"),
    [("MAY 9, 2024", "2024-05-09"), ("2023年3月", "2023-03"), ("June 1, 2024", None),
     ("1 July 2031", None), ("soon", None), ("", None)],
)  # fmt: skip
def test_a_date_is_kept_only_if_the_source_shows_it(said, published):
    shown = [excerpt("Posted May\n9, 2024. 更新于2023年3月。It ends soon, on 1 July 2031.")]
    assert reader.note_of(reader.Report(date=said, marks=[]), shown, TODAY).published == published


@pytest.mark.parametrize(
    ("price", "options", "fewest", "most"),
    [
        (0.1, {}, 500_000, 500_000),
        (0.1, {"depth": "deep"}, 2_000_000, 2_000_000),
        (0.1, {"depth": "quick"}, 0, 0),
        (5, {}, 30_000, 50_000),
        (5, {"read": 300_000}, 300_000, 300_000),
        (0.1, {"read": "all"}, ALL, ALL),
        (0.1, {"read": "all", "max_tokens": 90_000}, 30_000, 30_000),
        (1, {"budget_usd": 0.3}, 70_000, 100_000),
    ],
)
def test_the_budget_follows_depth_price_and_caps(price, options, fewest, most):
    prices = {"openai:a": Price(input=price, output=4 * price)}
    team = Team(fast=("openai:a",), smart=("openai:b",), prices=prices)
    brief = Brief(question="Why?", team=team, **options)
    assert fewest <= reading_budget(brief, team, profile_for(brief)) <= most


def test_an_amount_to_read_is_taken_as_people_type_it():
    typed = ["200000", "200,000", "200K", "0.2m", " All "]
    assert [RunOptions(read=text).read for text in typed] == [200_000] * 4 + ["all"]
    with pytest.raises(ValueError, match="number of tokens"):
        RunOptions(read="200.000")


def test_no_thing_that_a_section_covers_is_dropped():
    firms = [f"Firm {n}" for n in range(40)]
    plan = editor.Plan(title="Firms", sections=[{"heading": "Sales", "covers": firms}])
    assert list(editor.outline_of(plan, "Sales?", 1, "standard").sections[0].covers) == firms


def test_the_writer_sees_a_recommendation_and_gives_advice_only_if_asked():
    advice = Statement(id=1, kind="sentence", block=0, text="Buy the ferry.", analysis=True)
    plan = writer.PLANS[CONCLUSION]
    prompt, _ = writer.prompt(
        Briefing("Why?", "en", TODAY, 32_000),
        Assignment(plan, Outline(title="Why", sections=(plan,)), 200),
        [("Choice", Draft(statements=(advice,), evidence=()))],
    )
    assert "Buy the ferry. [analysis]" in prompt.user
    assert "advice only if the question" in prompt.user
