"""Answers are held to their quotations, joined, and put in one unit."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from masthead.agents import cells
from masthead.errors import InputError
from masthead.grids.answers import Answers, Refusal, cell_of
from masthead.grids.finishing import correction_to_store, finished
from masthead.grids.holding import Refused, Shown
from masthead.models.evidence import Excerpt, Passage, Source
from masthead.models.grid import Cell, Finding, GridColumn

TABLE = "(in millions of dollars)\n| | 2023 |\n| Revenue | 1,240 |\n| Loss | (85) |"


def excerpts(*texts, source="s"):
    own = Source(id=source, title="", retrieved_at="")
    return [
        Excerpt(
            passage=Passage(id=f"{source}{n}", source=source, text=text), source=own, position=n
        )
        for n, text in enumerate(texts)
    ]


def held(type, answer, quote, text=None):
    return Shown(excerpts(text or quote)).finding(type, answer, quote, 1)


@pytest.mark.parametrize(
    ("type", "answer", "quote", "text", "kept"),
    [
        ("number", "$1.2 billion", "sales of $1,200 million", None, "$1.2 billion"),
        ("number", "$1,240 million", "Revenue | 1,240", TABLE, "$1,240 million"),
        ("number", "-$85 million", "Loss | (85)", TABLE, "-$85 million"),
        ("number", "12", "It is 12 km long.", None, "12 km"),
        ("number", "525 km²", "The 525km 2 area", None, "525 km²"),
        ("number", "6.7 million", "over 6.7 million people", None, "more than 6.7 million"),
        ("number", "2 years", "for two (2) years", None, "2 years"),
        ("number", "3 years", "until the third anniversary", None, "3 years"),
        ("number", "1.2亿元", "营业收入为12000万元", None, "1.2亿元"),
        ("text", "24 months", "for two (2) years", None, "24 months"),
        ("date", "2012-01-06", "this 6th day of\nJanuary , 2012", None, "2012-01-06"),
        ("date", "2012-05-01", "the first day of May, 2012", None, "2012-05-01"),
        ("date", "2001-04-18", "DATE 04/18/01", None, "2001-04-18"),
        ("date", "2014-12-11", "December 11,2014", None, "2014-12-11"),
        ("date", "2012-03-05", "am 5. März 2012", None, "2012-03-05"),
        ("date", "2021-03-05", "于二〇二一年三月五日签订", None, "2021-03-05"),
        ("date", "March 2021", "on March 5, 2021", None, "2021-03"),
        ("date", "1875", "founded in 1875", None, "1875"),
        ("yes/no", "是", "可以续约", None, "yes"),
    ],
)
def test_an_answer_that_its_quotation_carries_stands(type, answer, quote, text, kept):
    assert held(type, answer, quote, text).answer == kept


@pytest.mark.parametrize(
    ("type", "answer", "quote", "text"),
    [
        ("text", "Ohio", "governed by the laws of Ohio", "It is governed by the laws of Utah."),
        ("text", "Ohio", "", "It is governed by the laws of Ohio."),
        ("text", "5 years", "for two (2) years", None),
        ("number", "2 months", "for two (2) years", None),
        ("number", "1,250", "It has 1,247 staff.", None),
        ("number", "1.2", "sales of $1.2 billion", None),
        ("number", "€5 million", "sales of $5 million", None),
        ("number", "1,240", "Revenue | 1,240", TABLE),
        ("number", "$900", "The rent is $1,200.", "The rent is $1,200. The deposit is $900."),
        ("number", "many", "many staff", None),
        ("date", "2021-03-06", "on March 5, 2021, for 6 years", None),
        ("date", "2021-03-01", "in March 2021", None),
        ("date", "2021-02-30", "on February 30, 2021", None),
        ("date", "2020-03-05", "on the date above", "March 5, 2020. It starts on the date above."),
        ("yes/no", "maybe", "It may be renewed.", None),
    ],
)
def test_any_other_answer_is_refused(type, answer, quote, text):
    with pytest.raises(Refused):
        held(type, answer, quote, text)


def test_a_quotation_is_kept_as_its_source_has_it_wherever_the_model_pointed():
    shown = Shown(excerpts("Preamble.", "The “Fee”[3] is  5%,", "payable monthly."))
    one = shown.finding("number", "5%", 'the "fee" is 5%', 1)
    assert (one.quote, one.passages) == ("The “Fee”[3] is  5%", ("s1",))
    assert shown.finding("text", "monthly", "is 5%, payable monthly", 9).passages == ("s1", "s2")


def test_a_quotation_cannot_be_pieced_together_from_two_sources():
    shown = Shown(
        [*excerpts("Acme employs", source="a"), *excerpts("", "900 people", source="b")[1:]]
    )
    with pytest.raises(Refused):
        shown.finding("number", "900", "Acme employs 900 people", 1)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.dates(date(1900, 1, 1), date(2099, 1, 1)),
    st.dates(date(1900, 1, 1), date(2099, 1, 1)),
    st.sampled_from(["%B %-d, %Y", "%-d %b %Y", "%Y-%m-%d", "%Y年%-m月%-d日"]),
)
def test_a_date_is_carried_by_its_own_words_alone(written, other, form):
    quote = f"It began on {written.strftime(form)} at noon."
    assert held("date", written.isoformat(), quote).answer == written.isoformat()
    if other != written:
        with pytest.raises(Refused):
            held("date", other.isoformat(), quote)


def answers(*written, **more):
    found = (Finding(answer=a, quote=a, passages=(a,), source="s") for a in written)
    return Answers(findings=tuple(found), **more)


@pytest.mark.parametrize(
    ("type", "first", "later", "value"),
    [
        ("number", "2 years", "24 months", "2 years"),
        ("number", "$5", "$6", None),
        ("date", "2020", "2020-03-05", "2020-03-05"),
        ("text", "New York", "NEW YORK.", "New York"),
        ("text", "New York", "Ohio", None),
        ("list", "Acme", "Beta", ("Acme", "Beta")),
    ],
)
def test_answers_from_two_stretches_are_disputed_only_if_they_differ(type, first, later, value):
    cell = cell_of(answers(first).joined_by(answers(later), type), type)
    assert (cell.value, cell.status) == (value, "found" if value else "disputed")


def test_a_refused_answer_never_becomes_not_stated_in_silence():
    refused = answers(refused=(Refusal(answer="7", quote="made up", reason="it is not there"),))
    twice = cell_of(refused.mended_by(refused, "number"), "number")
    withdrawn = cell_of(refused.mended_by(answers(), "number"), "number")
    assert (twice.status, twice.quote, withdrawn.status) == ("unread", "", "not_stated")
    assert "it is not there" in twice.note and "it is not there" in withdrawn.note


def test_a_column_that_the_reply_passes_over_is_asked_again_and_near_words_are_checked():
    columns = [GridColumn(name=name, question=name) for name in "ABC"]
    near = [{"c": 1, "nearest": "it runs on"}, {"c": 2, "nearest": "it stops"}]
    found = cells.answers_in(cells.Row(cells=near), columns, excerpts("It runs on."))
    assert [(a.nearest, bool(a.refused)) for a in found.values()] == [
        *(("It runs on.", False), ("", False), ("", True))
    ]


def in_one_unit(question, written, corrections=None):
    column = GridColumn(name="Size", question=question, type="number")
    stored = [Cell(value=each, status="found") for each in written]
    column, done = finished(column, stored, corrections or [None] * len(written), "en")
    return column, [cell.value for cell in done]


@pytest.mark.parametrize(
    ("question", "written", "unit", "values"),
    [
        ("Sales?", ["$1.2 billion", "US$300m", "€5 million"], "USD", [12e8, 3e8, "€5 million"]),
        ("Sales in USD millions?", ["$1.2 billion", "-$85,000"], "USD millions", [1200, -0.085]),
        ("Sales in euros?", ["$5", "$6"], "USD", [5, 6]),
        ("Sales?", ["SEK 5 million", "SEK 7", "NOK 6"], "SEK", [5e6, 7, "NOK 6"]),
        ("收入？", ["1.2亿元", "3000万元"], "CNY", [12e7, 3e7]),
        ("Term?", ["2 years", "3 years", "18 months"], "years", [2, 3, 1.5]),
        ("How many months?", ["2 years", "18 months"], "months", [24, 18]),
        ("People, in millions?", ["1,500,000", "2.1 million"], "millions", [1.5, 2.1]),
        ("Share?", ["12.5%", "3%", "40", "10-12%"], "%", [12.5, 3, "40", "10-12%"]),
    ],
)
def test_numbers_in_a_column_share_a_unit_or_stay_text(question, written, unit, values):
    column, found = in_one_unit(question, written)
    assert (column.unit, found) == (unit, values)


def test_a_bare_correction_keeps_the_unit_that_its_column_had():
    column, _ = in_one_unit("Sales in USD millions?", ["$5 million"])
    stored = correction_to_store(column, "12.5")
    assert in_one_unit("Sales in USD millions?", ["$5 million"], [stored])[1] == [12.5]
    assert in_one_unit("Sales?", ["$5 million"], [stored])[1] == [12_500_000]
    with pytest.raises(InputError, match="not a clear date"):
        correction_to_store(column.but(type="date"), "01/02/2024")
