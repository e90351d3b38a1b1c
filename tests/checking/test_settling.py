import re

import pytest

from masthead.checking.settling import drop_repeats, settle
from masthead.drafts.markup import show_draft
from tests.checking.evidence import checked, evidence_of, parsed, texts


def settled(markdown):
    """Fails each statement with the word BAD, and shows what is left without ids and markers."""
    draft = parsed(markdown)
    statements = [s.but(doubt="No.") if "BAD" in s.text else s for s in draft.statements]
    draft = settle(draft.but(statements=tuple(statements)))
    assert settle(draft) == draft
    return re.sub(r"S\d+: | \[\d\]", "", show_draft(draft))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Sales BAD [1]. However, costs fell [1].", "Costs fell."),
        ("销售BAD[1]。此外，成本下降[1]。", "成本下降。"),
        (
            "Acme grew [1]. Beta BAD [1]. It shrank [1]. Its chief left [1]. Tin fell [1].",
            "Acme grew.\nTin fell.",
        ),
        ("Acme grew [1]. It BAD [1]. It hired [1].", "Acme grew.\nIt hired."),
        ("Acme grew [1]. Acme BAD [1]. It hired [1].", "Acme grew.\nIt hired."),
        ("Acme BAD [1]. It is hard to say why [1].", "It is hard to say why."),
        ("甲公司BAD[1]。这表明需求强劲[1]。", ""),
        ("Fine [1].\n\nKey findings:\n- BAD [1].\n\nAlso fine [1].", "Fine.\n\nAlso fine."),
        ("Acme named its risks [1]:\n- BAD [1].", "Acme named its risks."),
        ("Three risks:\n1. A [1].\n2. BAD [1].\n3. C [1].", "Some risks:\n\n1. A.\n2. C."),
        ("- Risks:\n  - BAD [1].\n- BAD too [1].\n  - Child [1].", "- Child."),
        ("Fine [1].\n### Gone\nBAD [1].\n### Kept\nGood [1].", "Fine.\n\n### Kept\n\nGood."),
        ("Fine [1].\n### BAD\nGood [1].", "Fine.\n\nGood."),
        ("Compare:\n\n| A | B |\n|-|-|\n| BAD | 1 [1] |\n[chart: bar] T", ""),
        ("| A | BAD |\n|-|-|\n| x | 1 [1] |", ""),
        (
            "| A | B |\n|-|-|\n| BAD | 1 [1] |\n| x | 2 [1] |\n[chart: bar] T",
            "| A | B |\n| x | 2 |",
        ),
    ],
)
def test_what_is_left_reads_well(before, after):
    assert settled(before) == after


def test_each_removal_is_recorded_with_its_reason():
    draft = settle(checked("Acme's sales rose 9% [1]. It employs 8,450 people [1]."))
    assert [removal.text for removal in draft.removed] == [
        "Acme's sales rose 9%.",
        "It employs 8,450 people.",
    ]
    assert [(r.cause, r.detail, r.passages) for r in draft.removed] == [
        ("figure_not_found", "9%", ("p1",)),
        ("lost_referent", "", ("p1",)),
    ]


def test_three_sections_that_found_one_page_tell_its_fact_once():
    sales = "Acme's sales rose 4.2% to $1,200 million in 2023 [1]."
    first, second, third = drop_repeats(
        [
            checked(sales),
            checked(
                "Acme's sales rose **4.2%** to $1,200 million in 2023 [1]. Lobsters eat fish [3]."
            ),
            checked(
                "- Lobsters eat fish [3].\n\n| Firm | Sales |\n|-|-|\n| Acme | $1.2 billion [1] |"
            ),
        ]
    )
    assert (len(first.statements), first.removed) == (1, ())
    assert (texts(second), second.removed[0].cause) == (["Lobsters eat fish."], "repeat")
    assert [statement.kind for statement in third.statements] == ["header", "row"]


@pytest.mark.parametrize(
    "facts",
    [
        ("Sales in France rose 4.5% last year.", "Sales in Spain rose 4.5% last year."),
        ("Sales of the firm rose 4% in 2022.", "Sales of the firm rose 4% in 2023."),
        ("Male lobsters live in deep cold water.", "Female lobsters live in deep cold water."),
        ("The drug is approved for children.", "The drug is not approved for children."),
        ("Acme bought Beta in 2021.", "Beta bought Acme in 2021."),
        ("The merger of the two firms was approved.", "The merger of the two firms was blocked."),
        ("北京的常住人口在过去十年持续增长。", "上海的常住人口在过去十年持续增长。"),
    ],
)
def test_facts_that_only_look_alike_are_both_kept(facts):
    evidence = evidence_of(" ".join(facts))
    drafts = [checked(f"{fact} [1]", evidence) for fact in facts]
    assert drop_repeats(drafts) == drafts


def test_the_same_words_about_another_source_are_no_repeat():
    draft = checked("- The term is long [1].\n- The term is long [2].")
    assert len(drop_repeats([draft])[0].statements) == 2
