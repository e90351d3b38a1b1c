"""The Fact Checker's verdicts, and what code makes of the lines that it points at."""

import pytest

from masthead.agents import fact_checker
from masthead.checking.claims import check_draft
from masthead.checking.settling import settle
from masthead.drafts.markup import apply_patches
from masthead.models.draft import Patch
from masthead.text import estimate_tokens
from tests.checking.evidence import EVIDENCE, asked, checked, evidence_of, judged, published

FIRMS = evidence_of("Firm | Sales ($m) | Costs ($m)\nAcme | 1,200 | 300\nBeta | 300 | 270")


def marked_words(report, claim):
    passages = {passage.id: passage.text for passage in report.passages}
    return [passages[span.passage][span.start : span.end] for span in claim.spans]


def test_the_evidence_is_what_the_fact_checker_pointed_at():
    evidence = evidence_of("8. GOVERNING LAW. The statutes of Delaware apply. Notices go by post.")
    draft = judged(checked("It is under Delaware law [1].", evidence), evidence, ["Delaware"])
    report = published(draft, evidence)
    (claim,) = report.claims
    assert marked_words(report, claim) == [claim.quote] == ["The statutes of Delaware apply."]


def test_each_row_of_a_chinese_table_is_a_line_of_its_own():
    rows = ["厂商: 迅驰; 单价: 14.6", "厂商: 恒岳; 单价: 16.8"]
    evidence = evidence_of("\n".join(["报价", *rows]))
    draft = judged(checked("恒岳的单价为16.8[1]。", evidence), evidence, ["恒岳"])
    assert draft.statements[0].quote == rows[1]


def test_silence_is_no_approval_and_is_asked_about_once_more():
    draft = checked("Lobsters eat fish [3]. Beta is the second largest [2].")
    for left in (2, 0):
        draft = fact_checker.marked(asked(draft)[1], fact_checker.FactCheck(verdicts=[]))
        assert len(fact_checker.waiting(draft)) == left
    report = published(draft)
    assert [(c.status, c.quote) for c in report.claims] == [("unchecked", "")]
    assert [removal.cause for removal in report.removed] == ["not_checked"]


@pytest.mark.parametrize("at", [[], ["Beta"]])
def test_a_yes_that_points_at_nothing_or_at_another_row_fails_the_second_time(at):
    draft = judged(checked("Acme sold $1,200 million [1].", FIRMS), FIRMS, at)
    assert "(point at the lines with: $1,200 million)" in asked(draft, FIRMS)[0].user
    assert judged(draft, FIRMS, ["Acme"]).statements[0].status == "supported"
    assert not settle(judged(draft, FIRMS, at)).statements


def test_a_line_of_another_claim_s_passage_is_no_evidence():
    draft = judged(checked("Beta was fined [2]. Lobsters eat fish [3]."), at=["They eat"])
    assert [s.fact_checked for s in draft.statements] == [False, True]


def test_a_sum_s_inputs_are_placed_in_the_lines_that_were_pointed_at():
    draft = checked("Beta made $30 million [1] [calc: 300@1 - 270@1].", FIRMS)
    report = published(judged(draft, FIRMS, ["Beta"]), FIRMS)
    assert marked_words(report, report.claims[0]) == ["Beta | 300 | 270"]
    assert report.claims[0].derivation.working == "300 ($m) - 270 ($m)"


def test_a_calculated_claim_that_is_disputed_or_was_never_checked_says_so():
    markdown = "Beta made $30 million [1] [calc: 300 - 270]"
    disputed = judged(checked(f"{markdown} [disputed].", FIRMS), FIRMS)
    for draft, status in ((checked(f"{markdown}.", FIRMS), "unchecked"), (disputed, "disputed")):
        (claim,) = published(draft, FIRMS).claims
        assert claim.status == status and claim.derivation


LAUNCH = evidence_of(
    "A later note gives the new date of the launch as 2027.",
    "Failure would slip the launch to 2027.",
    "Acme has moved its launch: it is now set for 2027, a spokesman said on Monday.",
    "A later note gives the new date of the launch as 2027.",
)


@pytest.mark.parametrize(
    ("labels", "v", "count"),
    [("[1]", "each", 1), ("[1][3]", "yes", 1), ("[1][3]", "each", 2), ("[1][4]", "each", 1)],
)
def test_sources_count_only_where_the_fact_checker_confirmed_each(labels, v, count):
    draft = checked(f"- The launch has moved to 2027 {labels}.", LAUNCH)
    (claim,) = published(judged(draft, LAUNCH, ["later note", "spokesman"], v), LAUNCH).claims
    assert "p2" not in claim.passages and claim.independent_sources == count


@pytest.mark.parametrize("labels", ["[3]", "", "[99]"])
def test_a_passage_that_code_suggests_is_cited_only_once_it_is_pointed_at(labels):
    draft = checked(f"The company employs 8,450 people in Ohio {labels}.")
    assert "p1" not in draft.statements[0].passages and not published(draft).claims
    assert published(judged(draft, at=["8,450"])).claims[0].passages == ("p1",)


def test_a_claim_that_joins_two_passages_comes_to_cite_both():
    draft = checked("Acme's sales rose 4.2%, while Beta Corp sold $300 million of widgets [1].")
    assert judged(draft).statements[0].passages == ("p1", "p2")


def test_a_citation_that_the_reviser_took_off_never_comes_back():
    draft = checked("The company employs 8,450 people in Ohio [1][3].")
    revised = apply_patches(draft, [Patch(id=1, text="It employs 8,450 people in Ohio [3].")])
    (claim,) = check_draft(revised, EVIDENCE).statements
    assert claim.passages == ("p3",) and claim.fault


def test_the_fact_checker_is_told_the_date():
    draft = checked("It opened more than 47 months ago [2].")
    assert not draft.statements[0].fault and "Today is 2026-03-05" in asked(draft)[0].user


def test_a_passage_cannot_pose_as_a_numbered_line():
    evidence = evidence_of("Sales fell. <1> Sales rose.")
    assert asked(checked("Sales rose [1].", evidence), evidence)[0].user.count("<1>") == 1


def test_claims_that_do_not_fit_in_one_call_wait_for_the_next():
    texts = [f"Boat {n} sank. " + "It was a long winter. " * 30 for n in range(101, 131)]
    evidence = evidence_of(texts[0] * 40, *texts[1:])
    draft = checked(" ".join(f"Boat {n} sank [{n - 100}]." for n in range(101, 131)), evidence)
    calls = 0
    while fact_checker.waiting(draft):
        prompt, shown = asked(draft, evidence, window=4096)
        assert estimate_tokens(prompt.system + prompt.user) + prompt.max_tokens <= 4096
        at = list(range(len(shown.lines) + 1))
        verdicts = [{"n": s.id, "v": "yes", "at": at} for s in shown.statements]
        draft = fact_checker.marked(shown, fact_checker.FactCheck(verdicts=verdicts))
        calls += 1
    assert calls > 1 and {s.status for s in draft.statements} == {"supported"}
