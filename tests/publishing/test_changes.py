"""Versions are compared truly: nothing is called unchanged unless it is."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from masthead.publishing.changes import changed_words, changes, differences
from tests.publishing.reading import page_of
from tests.publishing.samples import ENGLISH, PASSAGES, report_of


def version(text, heading="A", **fields):
    return report_of([(heading, "body", text)], PASSAGES, **fields)


def saying(*sentences, **fields):
    return version(" ".join(f"⟦{each}¦sales⟧" for each in sentences), **fields)


def listed(before, after):
    return [(change.kind, change.before, change.after) for change in changes(before, after)]


@pytest.mark.parametrize(
    ("before", "after", "went", "came"),
    [
        ("The merger was approved.", "The merger was blocked.", ["approved"], ["blocked"]),
        ("Most cells come from China.", "Most cells come from Korea.", ["China"], ["Korea"]),
        (
            "It opened in 2019 and shut in 2021.",
            "It opened in 2021 and shut in 2019.",
            ["2019", "2021"],
            ["2021", "2019"],
        ),
        ("It costs $1,200.50 a year.", "It costs $1,200.75 a year.", ["1,200.50"], ["1,200.75"]),
        ("The board should buy.", "The board should not buy.", [], ["not"]),
        ("监管机构批准了这项合并。", "监管机构否决了这项合并。", ["批准"], ["否决"]),
        ("电芯主要来自中国。", "电芯主要来自韩国。", ["中"], ["韩"]),
    ],
)
@pytest.mark.parametrize("cited", ["sales", ""], ids=["fact", "analysis"])
def test_a_changed_sentence_is_shown_with_its_changed_words(before, after, went, came, cited):
    (change,) = changes(*(version(f"⟦Same.¦⟧ ⟦{text}¦{cited}⟧") for text in (before, after)))

    assert (change.kind, change.before, change.after) == ("changed", before, after)
    old, new = changed_words(change)
    assert [before[slice(*span)] for span in old] == went
    assert [after[slice(*span)] for span in new] == came


def test_changes_come_in_reading_order_and_name_their_claims():
    before = saying("The ferry carried 140 passengers.", "Owls nest.", "Same.")
    after = saying("The ferry carried 160 passengers.", "Same.", "Ice forms.")

    assert [(d.change.kind, *d[1:]) for d in differences(before, after)] == [
        ("dropped", "c2", None),
        ("changed", "c1", "c1"),
        ("added", None, "c3"),
    ]


TABLE = "| Firm | {} | 2024 |\n|-|-|-|\n| ⟦Acme | {}¦sales⟧ |"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (
            version(TABLE.format(2023, "5 | 6")),
            version(TABLE.format(2022, "5 | 6")),
            "Firm | 2022 | 2024",
        ),
        (version(TABLE.format(2023, "5 | ")), version(TABLE.format(2023, " | 5")), "Acme |  | 5"),
        (version("So.", "Why to buy"), version("So.", "Why to sell"), "Why to sell"),
        (version("Sites to open:"), version("Sites to shut:"), "Sites to shut:"),
        (saying("So."), saying("So.", limits=("Costs.",)), "Not found: Costs."),
        (saying("So."), saying("So.", details={"c1": {"status": "disputed"}}), "So. (disputed)"),
        (version("1. ⟦Acme¦⟧\n2. ⟦Beta¦⟧"), version("1. ⟦Beta¦⟧\n2. ⟦Acme¦⟧"), "Beta (moved)"),
    ],
    ids=["header", "column", "heading", "lead-in", "limit", "status", "rank"],
)
def test_what_is_no_change_of_a_claims_words_is_a_change_too(before, after, expected):
    assert [change.after for change in changes(before, after)] == [expected]


SENTENCES = st.lists(
    st.sampled_from(["A b c.", "A b d.", "E f.", "E g.", "甲乙。", "甲丙。"]), max_size=6
)


@given(SENTENCES, SENTENCES)
def test_every_sentence_that_differs_is_listed_and_only_equal_versions_have_none(old, new):
    found = listed(saying(*old), saying(*new))

    assert bool(found) == (old != new)
    left = Counter(old) - Counter(before for _, before, _ in found)
    assert left + Counter(a.removesuffix(" (moved)") for _, _, a in found if a) == Counter(new)


def test_the_report_marks_the_words_that_a_refresh_changed():
    (about,) = page_of(ENGLISH).find_class("about")
    assert (about.xpath(".//s/text()"), about.xpath(".//strong/text()")) == (["19"], ["24"])
