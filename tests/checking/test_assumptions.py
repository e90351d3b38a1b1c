"""Figures of the writer's or the user's own: scenarios, thresholds and scores."""

import pytest

from masthead.checking.claims import assumptions_of, check_draft, results_of
from masthead.checking.settling import settle
from masthead.drafts.markup import apply_patches, show_draft
from masthead.models.draft import Patch
from tests.checking.evidence import asked, checked, evidence_of, judged, published, texts

EVIDENCE = evidence_of("The KX-500 lists at $56,000. Acme runs 36 sites.", "Beta's is $43,500.")
SCENARIO = (
    "Suppose that only 20 sites open [assumption]. "
    "Sales are then $1.12 million [1] [calc: 20@assumed * 56000@1]. "
    "So $1.12 million is the floor [analysis]. Acme runs 36 sites [1]."
)
MATRIX = """We weight cost at 60% and support at 40% [assumption].

| Maker | Cost (60%) | Support (40%) | Total |
|---|---|---|---|
| Acme | 3 | 5 | 3.8 [assumption] [calc: 3@assumed * 0.6@assumed + 5@assumed * 0.4@assumed] |
| Beta | 4 | 2 | 3.2 [assumption] [calc: 4 * 60% + 2 * 40%] |

Acme leads by 0.6 points [analysis] [calc: 3.8@result - 3.2@result]."""


def faults(markdown, **fields):
    return [s.fault for s in checked(markdown, EVIDENCE, **fields).statements if s.fault]


def claims(markdown, **fields):
    return published(judged(checked(markdown, EVIDENCE, **fields), EVIDENCE), EVIDENCE).claims


@pytest.mark.parametrize(
    "markdown",
    [
        "Stage releases so that no first wave reaches over 10% of sites [assumption].",
        "Sign by 30 June 2027 [proposal].",
        "If only 20 sites open, sales are $1.12 million [1] [assumption] [calc: 20 * 56000].",
        "若只开20个站点，销售额为112万美元[1][假设][calc: 20@假设 * 56000[1]]。",
    ],
)
def test_advice_keeps_its_thresholds_and_a_scenario_its_result(markdown):
    (claim,) = claims(markdown)
    assert (claim.status, claim.assumption) == ("assumed", True)
    assert len(claim.derivations) == markdown.count("calc")


def test_all_that_rests_on_an_assumption_is_assumed_and_a_fact_beside_it_is_not():
    found = claims(SCENARIO)
    assert [c.status for c in found] == ["assumed"] * 3 + ["supported"]
    assert [c.assumption for c in found] == [True, False, False, False]
    assert [(o.text, o.origin) for o in found[1].derivation.operands] == [
        ("20", "assumption"),
        ("$56,000", "passage"),
    ]


def test_a_scored_matrix_is_published_whole_and_its_totals_are_redone():
    assert [c.status for c in claims(MATRIX)] == ["assumed"] * 4
    assert "gives 3.8, not 4.1" in faults(MATRIX.replace("| 3.8 [", "| 4.1 ["))[0]
    same_scores = "| A | B | Total |\n|-|-|-|\n| 4 | 4 | 4.5 [assumption] [calc: (4 + 4) / 2] |"
    assert "gives 4, not 4.5" in faults(same_scores)[0]


def test_a_matrix_may_have_its_totals_in_a_row():
    rows = "| Cost | 60% | 3 | 4 [assumption] |\n| Support | 40% | 5 | 2 [assumption] |"
    sums = "[calc: 0.6@assumed * 3@assumed + 0.4@assumed * 5@assumed] [calc: 0.6 * 4 + 0.4 * 2]"
    table = f"| | Weight | Acme | Beta |\n|-|-|-|-|\n{rows}\n| Total | 100% | 3.8 | 3.2 {sums} |"
    assert [c.status for c in claims(table)] == ["assumed"] * 3
    assert claims(table)[-1].derivation.working == "60% × 3 + 40% × 5"


@pytest.mark.parametrize(
    ("markdown", "named"),
    [
        ("If 20 open, sales are $1.3 million [1] [assumption] [calc: 20 * 56000].", "not $1.3"),
        ("Sales are $1.12 million [1] [calc: 20@assumed * 56000@1].", "input 20"),
        ("No first wave should reach over 15% of sites [analysis].", "[assumption]"),
    ],
)
def test_an_assumption_must_be_stated_and_its_sum_right(markdown, named):
    assert named in faults(markdown)[0]


def test_the_user_may_set_a_figure_in_the_question():
    brief = "What would we sell at 25 sites?"
    markdown = "At 25 sites, sales are $1.4 million [1] [calc: 25@assumed * 56000@1]."
    (claim,) = claims(markdown, brief=brief)
    assert (claim.status, claim.assumption) == ("assumed", True)
    assert brief in asked(checked(markdown, EVIDENCE, brief=brief), EVIDENCE)[0].user


def test_what_rests_on_a_fact_passed_off_as_an_assumption_goes_with_it():
    draft = settle(judged(checked(SCENARIO, EVIDENCE), EVIDENCE, fails=[1]))
    assert texts(draft) == ["Acme runs 36 sites."]
    assert [r.cause for r in draft.removed] == ["not_supported", "lost_referent", "lost_referent"]


def test_no_assumption_is_published_without_the_fact_checker():
    assert texts(settle(checked(SCENARIO, EVIDENCE))) == ["Acme runs 36 sites."]


@pytest.mark.parametrize(("sites", "failing"), [(20, 0), (30, 2)])
def test_a_revised_assumption_is_held_against_the_sums_that_had_passed(sites, failing):
    patch = Patch(id=1, text=f"Say that {sites} sites open [assumption].")
    revised = apply_patches(judged(checked(SCENARIO, EVIDENCE), EVIDENCE), [patch])
    assert sum(bool(s.fault) for s in check_draft(revised, EVIDENCE).statements) == failing


def test_a_summary_uses_a_section_s_assumption_without_setting_it_again():
    section = judged(checked(SCENARIO, EVIDENCE), EVIDENCE)
    inherited = {"results": results_of([section]), "assumptions": assumptions_of([section])}
    (claim,) = claims("If 20 sites open, sales are $1.12 million [assumption].", **inherited)
    assert (claim.status, claim.assumption, claim.passages) == ("assumed", False, ("p1",))


def test_the_fact_checker_may_say_that_a_conclusion_rests_on_the_assumptions():
    draft = judged(checked(MATRIX, EVIDENCE), EVIDENCE)
    draft = check_draft(apply_patches(draft, [Patch(id=0, text="Buy Acme [analysis].")]), EVIDENCE)
    assert judged(draft, EVIDENCE, v="assumed").statements[-1].status == "assumed"


def test_the_reviser_sees_an_input_s_place_as_the_writer_gave_it():
    assert "[1][calc: 20@assumed * 56000@1]" in show_draft(checked(SCENARIO, EVIDENCE))
