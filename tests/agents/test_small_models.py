from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from masthead.agents import fact_checker
from masthead.agents.small import confirming, totals, translating, versions, writing
from masthead.checking.claims import check_draft
from masthead.checking.settling import settle
from masthead.drafts.markup import parse_draft
from masthead.models.evidence import Excerpt, Passage
from masthead.models.outline import SectionPlan
from masthead.models.tables import DataTable, TableColumn
from tests.agents.test_agents import ASSIGNMENT, SOURCE, briefing, excerpts

COSTS = [
    "The new bridge will cost $8.4 million in all.",
    "The county has awarded a grant of $2.5 million, which leaves $5.9 million for the town.",
    "Lighting for the bridge will cost $41,000 a year.",
    "Upkeep will fall by $12,000 a year.",
    "The toll booth will not be rebuilt after the flood.",
]


def published(written, passages=(), language="en"):
    evidence = excerpts(passages or [" ".join(COSTS)])
    draft = check_draft(parse_draft(written, list(evidence)).but(strict=True), evidence)
    return settle(
        confirming.filled(confirming.held_to_sources(draft, evidence, language), evidence)
    )


def texts(draft):
    return [statement.text for statement in draft.statements]


@pytest.mark.parametrize(
    "written",
    [
        "The bridge will cost a total of $8.4 million.",
        "Lighting will cost $41,000 annually, while upkeep will fall by $12,000 per year.",
        "Upkeep costs will drop by $12,000 a year.",
        "The toll booth will not be rebuilt.",
    ],
)
def test_a_sentence_that_code_confirms_is_cited_and_needs_no_small_checker(written):
    draft = published(written)

    assert [(s.text, s.passages) for s in draft.statements] == [(written, ("p0",))]
    assert not fact_checker.unchecked(draft)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Lighting will save $41,000 a year.", [2]),
        ("Upkeep will rise by $12,000 a year.", [3]),
        ("Upkeep will cost $12,000 a year.", [3]),
        ("The bridge will cost $8.4 million, which includes a grant of $2.5 million.", [0, 1]),
        ("The county has awarded a grant of $5.9 million.", [1]),
        ("The saving is $12,000 (upkeep) minus $41,000 (lighting).", [3, 2]),
        ("The grant is $2.5 million, so the new bridge will cost $10.9 million.", [1, 0]),
        ("It leaves $2.5 million for the town.", [1]),
        ("The toll booth will be rebuilt after the flood.", [4]),
    ],
)
def test_a_sentence_that_bends_its_source_gives_way_to_the_sources_own(written, meant):
    draft = published(written)

    assert texts(draft) == [COSTS[number] for number in meant]
    assert [removal.text for removal in draft.removed] == [written]


@pytest.mark.parametrize(
    ("passages", "told"),
    [([" ".join(COSTS)], [1, 2, 3]), ([" ".join(COSTS[:3]), " ".join(COSTS[3:])], [1, 3])],
)
def test_an_amount_between_two_told_sentences_of_a_passage_is_told_too(passages, told):
    draft = published(f"{COSTS[1]} {COSTS[3]}", passages)

    assert texts(draft) == [COSTS[number] for number in told]


def test_a_total_that_it_miscalculates_gives_way_to_the_sources_total():
    source = ["改造后每年电费为520万元，维护费用从每年130万元降到70万元。", "合计每年节省350万元。"]
    written = "每年节省电费520万元-130万元=390万元，合计节省390万元+60万元=450万元。"

    assert texts(published(written, ["".join(source)], "zh")) == source


@given(st.permutations(["$8.4 million", "$2.5 million", "$5.9 million", "$41,000", "$12,000"]))
def test_no_figure_is_published_of_the_wrong_thing(figures):
    forms = [
        "The new bridge will cost {} in all.",
        "The county has awarded a grant of {}, which leaves {} for the town.",
        "Lighting for the bridge will cost {} a year.",
        "Upkeep will fall by {} a year.",
    ]
    assert set(texts(published(" ".join(forms).format(*figures)))) <= set(COSTS)


def test_a_sentence_in_another_language_than_its_passage_is_left_to_the_fact_checker():
    draft = published("新桥总共将耗资840万美元[1]。", language="zh")

    assert [s.text for s in fact_checker.unchecked(draft)] == ["新桥总共将耗资840万美元。"]


@pytest.mark.parametrize(
    ("sentence", "translation", "holds"),
    [
        (0, "新桥总共将耗资8,400,000美元", True),
        (0, "新桥总共将耗资840万美元。", True),
        (0, "新桥总共将耗资8400万美元。", False),
        (3, "维护费每年将增加12,000美元。", False),
        (4, "洪水过后，收费亭将重建。", False),
        (4, "", False),
    ],
)
def test_a_translation_that_code_can_fault_is_not_published(sentence, translation, holds):
    draft = published(COSTS[sentence]).but(written_in="en")
    (key,) = translating.schema(draft).model_fields

    after = translating.translated(draft, {key: translation})

    assert texts(after) == [translation.removesuffix("。") + "。" if holds else COSTS[sentence]]
    assert texts(translating.as_written(after)) == [COSTS[sentence]]
    assert after.statements[0].quote == draft.statements[0].quote


@pytest.mark.parametrize(
    ("sentence", "language", "shown"),
    [
        ("The bridge will cost $8.4 million in all.", "zh-Hans", "$840万"),
        ("The bridge will cost $1,250,000,000 in all.", "zh-Hans", "$12.5亿"),
        ("新桥总共将耗资840万元，明年开工。", "en", "8.4 million元"),
    ],
)
def test_a_small_translator_is_given_each_sum_in_its_new_scale(sentence, language, shown):
    written_in = "zh" if language == "en" else "en"
    draft = published(sentence, [sentence], written_in).but(written_in=written_in)

    assert shown in translating.prompt(replace(briefing(4096), language=language), draft).user


def test_a_sources_we_is_never_copied_into_a_report():
    page = "We hired the ferry Petrel in March. The ferry crosses the lake twice daily."

    assert texts(published("Zebras rule 77 islands.", [page])) == [page.partition(". ")[2]]


def test_where_nothing_holds_sentences_are_copied_with_what_they_refer_to():
    ferry = "The ferry crosses the lake twice daily. It carries cars as well as people."
    page = f"The old mill. Its wheel has not turned since the flood. {ferry}"

    assert " ".join(texts(published("Zebras rule 77 islands.", [page]))) == ferry


def test_a_small_writer_reads_only_prose_and_totals_in_words():
    table = "| Pier | Fare |\n|---|---|\n| North | 4 |"
    page = f"## Fares\n\n```sh\nfares --all\n```\n\nThe **ferry** has [two fares](f.md):\n\n{table}"
    rows = Passage(id="q", source="t", text="From a table of 9 rows.\nTotal fuel cost ($): 52000")
    total = Excerpt(passage=rows, source=SOURCE.but(id="t", kind="query", file="fuel.csv"))

    prompt, _ = writing.section(briefing(4096), ASSIGNMENT, [*excerpts([page]).values(), total])

    assert "[1] The ferry has two fares.\n[2] The total fuel cost in fuel.csv is $52,000.\n" in (
        prompt.user
    )


@pytest.mark.parametrize(
    ("names", "question", "outdated"),
    [
        (["Plan, version 9", "Plan, Version 10", "Budget v1"], "What will it cost?", [0]),
        (["plan_v2.1", "plan_v2"], "What will it cost?", [1]),
        (["改造方案（第1版）", "改造方案（第2版）"], "要花多少钱？", [0]),
        (["Plan, version 1", "Plan, version 2"], "What changed between the versions?", []),
        (["Report 2024", "Report 2025", "Report"], "What will it cost?", []),
    ],
)
def test_only_an_earlier_version_of_the_same_document_is_superseded(names, question, outdated):
    documents = [SOURCE.but(id=str(n), title=name) for n, name in enumerate(names)]

    assert list(versions.superseded(documents, question)) == list(map(str, outdated))


@pytest.mark.parametrize(
    ("question", "summed"),
    [("What does fuel cost?", ["c1"]), ("What is the fuel price?", ["c0"]), ("Who sails?", [])],
)
def test_code_adds_up_the_amounts_that_a_question_names(question, summed):
    headers = ["Fuel (litres)", "Fuel cost ($)", "Fuel price ($)"]
    columns = [TableColumn(name=f"c{n}", type="number", header=h) for n, h in enumerate(headers)]
    table = DataTable(name="fuel", rows=9, columns=columns)

    queries = totals.queries([table], SectionPlan(heading="Lake", questions=[question]), [])

    assert [query.partition("SUM(")[2][:2] for query in queries] == summed


@pytest.mark.parametrize(
    ("problem", "fails"),
    [
        ("The boat took 140 people across.", False),
        ("The source says cars, not people.", True),
    ],
)
def test_a_small_checker_that_repeats_a_claim_has_not_failed_it(problem, fails):
    evidence = excerpts(["Each morning the boat took 140 people across the lake."])
    draft = check_draft(parse_draft("The boat took 140 people across [1].", ["p0"]), evidence)
    seen = fact_checker.unchecked(draft)
    reply = fact_checker.FactCheck(failures=[{"claim": seen[0].id, "problem": problem}])

    assert fact_checker.marked(draft, seen, reply, evidence).statements[0].doubt
    small = fact_checker.marked(draft, seen, reply, evidence, small=True)
    assert bool(small.statements[0].doubt) == fails


@pytest.mark.parametrize(
    ("quote", "holds"),
    [("the boat took people across", True), ("Owls nest in the old mill", False)],
)
def test_a_small_checkers_quote_must_bear_on_the_claim(quote, holds):
    evidence = excerpts(["Each morning the boat took people across. Owls nest in the old mill."])
    written = "Daily, a wooden boat ferried local people over [1]."
    draft = check_draft(parse_draft(written, ["p0"]), evidence)
    (claim,) = seen = fact_checker.unchecked(draft)
    reply = fact_checker.FactCheck(failures=[], quotes=[{"claim": claim.id, "quote": quote}])

    assert claim.needs_quote
    (judged,) = fact_checker.marked(draft, seen, reply, evidence, small=True).statements
    assert (not judged.doubt) == holds


@pytest.mark.parametrize(("river", "fails"), [("Meuse", True), ("Rhine", False)])
def test_with_a_small_checker_a_name_that_no_passage_has_fails(river, fails):
    evidence = excerpts(["The land lies in the Rhine valley. Its border is formed by the river."])
    written = f"Its border is formed by the river {river} [1]."
    draft = check_draft(parse_draft(written, ["p0"]), evidence)
    approval = fact_checker.FactCheck(failures=[])

    marked = fact_checker.marked(draft, draft.statements, approval, evidence, small=True)

    assert bool(marked.statements[0].doubt) == fails
