"""What a good writer does, and the errors that look like it."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from masthead.agents import copy_editor, researcher, reviser, writer
from masthead.agents.briefing import Assignment, Briefing
from masthead.agents.rules import CITING
from masthead.checking.claims import check_draft, results_of
from masthead.checking.settling import settle
from masthead.drafts.markup import apply_patches
from masthead.models.draft import Draft, Patch
from masthead.models.outline import Outline
from masthead.models.parts import INTRODUCTION
from tests.checking.evidence import asked, checked, evidence_of, excerpt, judged, published, verdict

ACCOUNTS = """In thousands of dollars, except per share
Item | 2023 | 2022 | 2021
Revenue | 1,120 | 1,000 | 850
Costs | 749 | 700 | 640
Profit (loss) | 197 | (45) | 31
Earnings per share | $2.10 | $(0.48) | $0.33"""
FIRMS = "Firm | Sales ($m) | Staff\nAcme | 1,200 | 8,450\nBeta | 300 | 920\nGamma | 640 | 2,310"
FILING = """单位：元
项目: 营业收入; 本期发生额: 4,755,785.11; 上期发生额: 5,699,227.63
项目: 经营活动现金流量净额; 本期发生额: -5,000,000.00; 上期发生额: 35,078,254.69"""
PROSE = (
    "Uruguay came twenty-seventh in the index. Acme buys from Alder, Birch and Cedar. It runs "
    "three plants, and in the nine months to September it shipped 4,500 units."
)
EVIDENCE = evidence_of(ACCOUNTS, FIRMS, FILING, PROSE, "单位：万元\n营业收入 12,345.67")


def last(markdown, evidence=EVIDENCE, **fields):
    return checked(markdown, evidence, **fields).statements[-1]


def table(header, row):
    return f"| {header} |\n|---|---|\n| {row} |"


@pytest.mark.parametrize(
    "markdown",
    [
        "Revenue was up 12%, against 7% for costs [1] [calc: 1120 / 1000 - 1] [calc: 749/700 - 1].",
        "Revenue was up 12%, against 7% for costs [1] [calc: 1120 / 1000 - 1; 749 / 700 - 1].",
        "The margin was about 18% [1] [calc: 197 / 1120 * 100].",
        "Revenue averaged $990,000 [1] [calc: (1120 + 1000 + 850) / 3].",
        "Revenue averaged $0.99 million [1] [calc: mean(1,120, 1,000, 850)].",
        "Revenue grew 14.8% a year [1] [calc: (1120 / 850) ^ (1 / 2) - 1].",
        "That is 6,000 units a year [4] [calc: 4500 / 9 * 12].",
        "Profit came to $183,000 in all [1] [calc: 197 + (45) + 31].",
        "The gap widened by $71,000 [1] [calc: [1120 - 749] - [1000 - 700]].",
        "Gamma ranks 2nd in sales [2] [calc: rank(640, 1200, 300)].",
        "Acme has 3 suppliers [4] [calc: count(Alder, Birch, Cedar)].",
        "Acme sells $142,000 a head [2] [calc: 1200 / 8450].",
        "They sell $2.14bn, 56% of it at Acme [2] [calc: 1200 + 300 + 640] [calc: 1200 / 2140].",
        "收入减少94.34万元[3][calc: (5699227.63 - 4755785.11) / 10000]。",
        "Acme has 80% of the $1.5bn [2] [calc: 1200 / 1500 * 100] [calc: 1200 + 300].",
        "The margin rose 313 basis points [1] [calc: (700 / 1000 - 749 / 1120) * 10000].",
        "收入减少94.34万元[3][calc: 569.92 - 475.58]。",
        table("项目 | 变动（万元）", "营业收入 | -94.34 [3][calc: 4755785.11 - 5699227.63]"),
    ],
)
def test_an_analyst_s_arithmetic_holds_and_is_derived(markdown):
    claim = last(markdown)
    assert (verdict(claim), claim.fault) == ("holds", "")
    assert len(claim.derivations) >= markdown.count("calc")


@pytest.mark.parametrize(
    "markdown",
    [
        "Revenue was $1.12 million [1].",
        "Earnings per share were $2.10 [1].",
        "Acme's sales were $1.2 billion, with 8,450 staff [2].",
        table("Sales ($bn) | 2023", "Acme | 1.2 [2]"),
        table("Item | 2023", "Revenue ($m) | 1.12 [1]"),
        table("合并口径（万元） | 本期", "营业收入 | 475.58 [3]"),
        "单位：万元\n\n" + table("项目 | 本期", "营业收入 | 475.58 [3]"),
        "据此：\n### Table: 东北电气本期与上年同期的合并口径主要盈利指标对比（万元）\n"
        + table("项目 | 本期", "营业收入 | 475.58 [3]"),
        "Uruguay came 27th in the index [4].",
        "经营活动现金净流出500万元[3]。",
        table("Firm | Profit", "Acme | No evidence"),
    ],
)
def test_what_holds(markdown):
    claim = last(markdown)
    assert (verdict(claim), claim.fault) == ("holds", "")


@pytest.mark.parametrize(
    "markdown",
    [
        "Gamma is the second largest in sales [2].",
        "Acme buys from all 7 suppliers [4].",
        "Acme makes more than half of the sales [2].",
        "Acme holds ISO 27001 and buys from Alder [4].",
        "Acme would ship 49,500 units [4] [calc: 4500 * 11].",
        "That is 49,500 units [4] [calc: 4500 * 11]. So Acme would ship 49,500 units [4].",
        "经营活动现金流量净额的规模为500万元[3]。",
        table("Rank | Firm", "2 | Gamma [2]"),
    ],
)
def test_what_code_cannot_tell(markdown):
    claim = last(markdown)
    assert verdict(claim) == "cannot tell"


@pytest.mark.parametrize(
    ("markdown", "cause"),
    [
        (table("项目 | 本期（万元）", "营业收入 | 4,755,785.11 [3]"), "wrong scale"),
        (table("合并口径（万元） | 本期", "营业收入 | 4,755,785.11 [3]"), "wrong scale"),
        (table("项目 | 本期", "营业收入（万元） | 4,755,785.11 [3]"), "wrong scale"),
        ("营业收入为12,345.67元[5]。", "12,345.67 (万元), so 12,345.67元 has the wrong scale"),
        ("Revenue was $1,120 [1].", "wrong scale"),
        ("Revenue was $1.12 billion [1].", "wrong scale"),
        ("Earnings per share were $2.10 million [1].", "wrong scale"),
        ("Acme's sales were €1.2 billion [2].", "wrong"),
        ("经营活动现金净流入500万元[3]。", "wrong sign"),
        ("Acme runs 7 plants [4].", "has 7"),
        (
            "Revenue rose by $120 million [1] [calc: 1120 - 1000].",
            "gives 120,000, not $120 million",
        ),
        ("Revenue rose by $120 [1] [calc: 1120 - 1000].", "gives 120,000"),
        ("Revenue rose 0.12% [1] [calc: 1120 / 1000 - 1].", "gives 0.12"),
        ("Revenue rose 11% [1] [calc: 1000 / 1120 - 1].", "sign"),
        ("The gap is 749 [1] [calc: 1120 - 1000].", "not 749"),
        ("Up 12%, against 9% [1] [calc: 1120 / 1000 - 1] [calc: 749 / 700 - 1].", "not 9%"),
        ("Acme has 4 suppliers [4] [calc: count(Alder, Birch, Cedar, Elm)].", "“Elm”"),
        ("Its staff number 300 [4].", "Cite [2]"),
        ("Zebras once ruled the deep [99]. It runs three plants [4].", None),
        ("Acme was bought by Omega. It runs three plants [4]. So [4].", None),
    ],
)
def test_what_is_wrong_and_why(markdown, cause):
    faults = [s.fault for s in checked(markdown, EVIDENCE).statements if s.fault]
    assert len(faults) == 1 and (cause or "cites no passage") in faults[0]


def test_a_scale_may_stand_in_another_passage_and_else_code_cannot_tell():
    rows = excerpt("rows", "Item | 2023\nRevenue | $1,120", id="report")
    note = excerpt("note", "Amounts are in millions.", id="report")
    claim = "Revenue was $1.12 billion [1]."
    assert verdict(last(claim, {"rows": rows})) == "cannot tell"
    assert verdict(last(claim, {"rows": rows, "note": note})) == "holds"
    assert verdict(last(claim.replace("bil", "mil"), {"rows": rows, "note": note})) == "wrong"


MARGIN = "The margin was 17.6% [1] [calc: 197 / 1120 * 100]."


def test_a_result_is_used_again_before_it_after_it_and_in_another_section():
    section = checked(f"The margin reached 17.6% [1]. {MARGIN}", EVIDENCE)
    assert [s.derivations for s in section.statements] == [section.statements[1].derivations] * 2

    later = "It was 13.95 percentage points above 2021's [1] [calc: 17.6 - 31 / 850 * 100]."
    for markdown in ("A margin of about 18% is healthy [analysis].", later):
        assert verdict(last(markdown)) == "wrong"
        claim = last(markdown, results=results_of([section]))
        assert not claim.fault and claim.offered == ("p1",)
        assert claim.derivations[-1].expression == "197 / 1120 * 100"


@pytest.mark.parametrize("figure", ["4.2", "4.20"])
def test_a_figure_takes_the_working_of_its_own_result_and_not_of_a_near_one(figure):
    evidence = evidence_of("The parts are 2.11, 2.13 and 2.09.")
    sums = f"One is 4.24 [1] [calc: 2.11 + 2.13]. Two is {figure} [1] [calc: 2.11 + 2.09]."
    claim = last(f"{sums} So {figure} wins [analysis].", evidence)
    assert [step.expression for step in claim.derivations] == ["2.11 + 2.09"]


def test_a_result_outlives_the_sentence_that_worked_it_out():
    draft = checked(f"{MARGIN} The margin of 17.6% is a record [1].", EVIDENCE)
    (left,) = check_draft(apply_patches(draft, [Patch(id=1, text="")]), EVIDENCE).statements
    assert not left.fault and left.derivations


def test_a_year_that_a_filing_gives_only_as_its_own_date():
    cover = excerpt("cover", "东北电气2018年第一季度报告", id="filing")
    evidence = {"rows": excerpt("rows", FILING, id="filing"), "cover": cover}
    claim = last("2018年一季度营业收入475.58万元[1]。", evidence)
    assert (verdict(claim), claim.suggested) == ("cannot tell", ("cover",))
    assert verdict(last("2017年同期为569.92万元[1]。", evidence)) == "cannot tell"
    assert verdict(last("2015年同期为569.92万元[1]。", evidence)) == "wrong"


def test_the_brief_vouches_for_its_names_and_not_for_its_premises():
    brief = "Why did sales rise 40% once Acme held ISO 27001?"
    assert (
        verdict(last("Acme, which seeks ISO 27001, runs three plants [4].", brief=brief)) == "holds"
    )
    assert (
        verdict(last("Costs were $749,000 [1].\n### On Windows 11", headings=("On Windows 11",)))
        == "holds"
    )
    assert verdict(last("[unknown] Whether sales rose 40%.", brief=brief)) == "holds"
    assert verdict(last("Acme's sales rose 40% [2].", brief=brief)) == "wrong"


def test_what_code_cannot_tell_is_published_only_if_the_fact_checker_confirms_it():
    draft = checked("Gamma is the second largest in sales [2].", EVIDENCE)
    assert "(code cannot confirm: second)" in asked(draft, EVIDENCE)[0].user
    (claim,) = published(judged(draft, EVIDENCE, ["Gamma"]), EVIDENCE).claims
    assert (claim.code_verdict, claim.status) == ("cannot_tell", "supported")
    assert settle(draft).removed[0].cause == "not_checked"


@pytest.mark.parametrize("agent", [researcher, writer, reviser, copy_editor])
def test_every_agent_that_writes_is_told_the_rules(agent):
    assert CITING in agent.INSTRUCTIONS


def test_the_writer_is_told_the_date_and_a_chinese_length_in_characters():
    briefing = Briefing("Why?", "zh-Hans", date(2024, 3, 5), 32_000)
    sections = [("Margins", checked(MARGIN, EVIDENCE))]
    plan = writer.PLANS[INTRODUCTION]
    assignment = Assignment(plan, Outline(title="Why", sections=(plan,)), 200)
    prompt, _ = writer.prompt(briefing, assignment, sections)
    assert "2024-03-05" in prompt.user and "300 Chinese characters" in prompt.user


def test_a_topic_sentence_is_read_as_reasoning():
    paragraph = "The trend is plain. Revenue was $1.12 million [1]. Costs were $749,000 [1]."
    draft = checked(paragraph, EVIDENCE)
    claims = published(judged(draft, EVIDENCE), EVIDENCE).claims
    assert [c.status for c in claims][:2] == ["analysis", "supported"]
    assert len(published(draft, EVIDENCE).claims) == 2


def test_a_calculated_figure_is_derived_though_its_digits_stand_in_the_passage():
    draft = checked("The gap in 2022 was 300 [1][2] [calc: 1000 - 700].", EVIDENCE)
    (claim,) = published(judged(draft, EVIDENCE), EVIDENCE).claims
    assert (claim.status, claim.derivation.inputs) == ("derived", ("1000", "700"))


@pytest.mark.parametrize(
    ("passage", "markdown", "expected"),
    [
        ("Ursula von der Leyen pledged €1,500 million.", "She gave €1.5 million [1].", "wrong"),
        ("Ursula von der Leyen pledged €1,500 million.", "She gave €1.5 billion [1].", "holds"),
        ("Er zahlte 1,500 Mio. €, also 4,2 % mehr.", "He paid €1.5 million [1].", "holds"),
        ("Er zahlte 1,500 Mio. €, also 4,2 % mehr.", "He paid €1.5 billion [1].", "wrong"),
        ("Es kamen 2.500 Menschen.", "Some 2,500 came [1].", "cannot tell"),
        ("It draws 40 mW.", "It draws 40 MW [1].", "wrong"),
        ("It draws 40 mW.", "It draws 0.04 W [1].", "holds"),
        ("Part | Draw (mW)\nChip | 40", "It draws 40 MW [1].", "wrong"),
        ("It stores 100 Mb.", "It stores 100 MB [1].", "wrong"),
        ("It stores 100 Mb.", "It stores 12.5 MB [1].", "holds"),
        (
            "The KX-500 lists at $56,000.",
            "Selling 500 would bring $28 million [1] [calc: 500 * 56000].",
            "wrong",
        ),
        (
            "The target is $96.1 million, and the first quarter brought $21.4 million.",
            "The other three quarters must average $24.9m [1] [calc: (96.1 - 21.4) / 3].",
            "cannot tell",
        ),
        (
            "Payables were 29,963 and purchases 116,520. We pay within two years.",
            "That is 93.86 days [1] [calc: 365 * (29963 + 29963) / 2 / 116520].",
            "holds",
        ),
        ("The war took the lives of nine players.", "It lost 8 of its men [1].", "wrong"),
        ("People came 4,000 years ago.", "They came 4,090 years ago [1].", "wrong"),
        ("Made this 6th day of January, 2012.", "It is of 6 January 2012 [1].", "holds"),
        ("Net income $ 629,551 $ (268,395) up ($) a lot", "It was $629.6m [1].", "cannot tell"),
        ("(In millions)\nNet income $ 709 $ 621 $ 565", "It was $621 million [1].", "holds"),
        ("Delaware law governs.", table("File | Law", "52aaf437.pdf | Delaware [1]"), "holds"),
    ],
)
def test_a_figure_is_read_as_its_source_means_it(passage, markdown, expected):
    assert verdict(last(markdown, evidence_of(passage))) == expected


def test_a_source_s_language_gives_its_decimal_mark():
    evidence = {"p": excerpt("p", "Es kamen 2.500 Menschen.", language="de-AT")}
    assert verdict(last("Some 2,500 came [1].", evidence)) == "holds"
    assert verdict(last("Some 2.5 came [1].", evidence)) == "wrong"


def test_a_statement_s_scale_may_stand_in_the_passage_before():
    evidence = {
        "top": excerpt("top", "CASH FLOWS (in millions)", id="10-K"),
        "rows": excerpt("rows", "Depreciation 4,746 6,281 6,489 Other items 155", id="10-K"),
    }
    draft = checked("折旧为64.89亿美元[2]。", evidence)
    assert verdict(draft.statements[0]) == "holds"
    assert "Elsewhere this source says: in millions" in asked(draft, evidence)[0].user


def test_a_file_s_name_brings_no_figure_and_no_citation():
    evidence = {
        "a": excerpt("a", "Delaware law governs.", file="deals/Lease 437 final.pdf"),
        "b": excerpt("b", "Texas law governs, under clause 437."),
    }
    claim = last(table("File | Law", "Lease 437 final | Delaware [1]"), evidence)
    assert (verdict(claim), claim.offered) == ("holds", ("a",))


def test_a_bare_input_takes_no_other_sentence_s_working():
    evidence = evidence_of("It had 41 shops, then 37.", "A quarter brings $21.4 million.")
    closed = "It closed 4 shops [1] [calc: 41 - 37]."
    claim = last(f"{closed} A year brings $85.6 million [2] [calc: 21.4 * 4].", evidence)
    assert (verdict(claim), claim.offered, len(claim.derivations)) == ("holds", ("p2",), 1)


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [("1200@2 - 1120@1", "holds"), ("1200[2] - 1,120 [1]", "holds"), ("1200@1 - 1120@2", "wrong")],
)
def test_an_input_must_be_in_the_place_that_it_is_bound_to(inputs, expected):
    assert verdict(last(f"The numbers differ by 80 [calc: {inputs}].")) == expected


def test_the_working_shows_each_input_with_its_unit():
    evidence = evidence_of("甲公司有41.2万用户，乙公司有18.8万。")
    (step,) = last("合计60万[1][calc: 41.2 + 18.8]。", evidence).derivations
    assert (step.expression, step.working) == ("41.2 + 18.8", "41.2万 + 18.8万")


def test_the_working_guesses_no_unit_for_digits_that_a_passage_has_twice():
    evidence = evidence_of("It burns 550,000 litres. It would save $550,000 and cost $3,300,000.")
    (step,) = last("It pays back in 6 years [1] [calc: 3300000 / 550000].", evidence).derivations
    assert step.working == "$3,300,000 / 550000"


def test_a_draft_of_the_first_release_keeps_its_calculation():
    working = {"expression": "1 + 2", "inputs": ["1", "2"], "result": "3"}
    old = {"id": 1, "kind": "sentence", "block": 0, "text": "3.", "calculation": "1 + 2"}
    stored = {"statements": [old | {"derivation": working}], "evidence": []}
    (statement,) = Draft.model_validate(stored).statements
    assert (statement.calculations, statement.derivations[0].result) == (("1 + 2",), "3")


SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9}


@settings(derandomize=True, deadline=None, max_examples=60)
@given(*[st.integers(2200, 9999)] * 2, *[st.sampled_from(list(SCALES))] * 2)
def test_a_sum_holds_in_its_table_s_scale_and_in_no_other(one, other, scale, stated):
    evidence = evidence_of(f"(in {scale}s)\nFirm | Sales\nAcme | {one:,}\nBeta | {other:,}")
    claim = last(f"They sold ${one + other:,} {stated} [1] [calc: {one} + {other}].", evidence)
    assert verdict(claim) == ("holds" if stated == scale else "wrong")
