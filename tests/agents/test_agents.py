from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from masthead.agents import editor, fact_checker, researcher, reviewer
from masthead.agents.briefing import Assignment, Briefing, cut
from masthead.checking.claims import check_draft
from masthead.drafts.markup import parse_draft
from masthead.errors import SpoiledReply
from masthead.models.evidence import Excerpt, Passage, Source
from masthead.models.outline import Outline, SectionPlan
from masthead.text import estimate_tokens

SOURCE = Source(id="s", title="Gazette", retrieved_at="2026-01-01T00:00:00Z")
PLAN = SectionPlan(heading="Ferries")
ASSIGNMENT = Assignment(PLAN, Outline(title="Lake", sections=(PLAN,)), words=600)


def briefing(window):
    return Briefing("What crosses the lake?", "en", date(2026, 1, 1), window)


def excerpts(texts):
    passages = (Passage(id=f"p{n}", source="s", text=text) for n, text in enumerate(texts))
    return {passage.id: Excerpt(passage=passage, source=SOURCE) for passage in passages}


planned = st.builds(
    editor.PlannedSection,
    heading=st.sampled_from(["A", "a", "B", "C", "Conclusion", " ", "D" * 300]),
    queries=st.lists(st.text(max_size=500), max_size=6),
    builds_on=st.lists(st.integers(-2, 9), max_size=4),
)


@given(st.lists(planned, max_size=8), st.integers(1, 5))
def test_any_plan_becomes_a_valid_outline_or_is_asked_for_again(sections, most):
    plan = editor.Plan(title="", sections=sections)
    if not [s for s in sections if s.heading not in {"Conclusion", " "}]:
        with pytest.raises(SpoiledReply):
            editor.outline_of(plan, "Why?", most, "standard")
        return

    outline = editor.outline_of(plan, "Why?", most, "standard")

    headings = [section.heading.lower() for section in outline.sections]
    assert len(headings) == len(set(headings)) <= most
    for number, section in enumerate(outline.sections, 1):
        assert all(1 <= needed < number for needed in section.builds_on)
        assert section.queries
        assert all(0 < len(query) <= 400 for query in section.queries)


def test_an_outline_with_a_cycle_is_refused():
    sections = [{"heading": "A", "builds_on": [2]}, {"heading": "B", "builds_on": [1]}]
    with pytest.raises(ValueError, match="builds on"):
        Outline.model_validate({"title": "T", "sections": sections})


@given(st.text(max_size=400), st.integers(0, 60))
def test_cut_text_fits(text, tokens):
    assert estimate_tokens(cut(text, tokens)) <= max(tokens, 1)


@given(st.integers(2048, 20_000), st.sampled_from(["The ferry ran. ", "渡船每日开行。"]))
def test_a_draft_prompt_and_its_reply_fit_the_window(window, sentence):
    found = list(excerpts(sentence * 30 + str(n) for n in range(60)).values())

    prompt, shown = researcher.prompt(briefing(window), ASSIGNMENT, found)

    assert estimate_tokens(prompt.system + prompt.user) + prompt.max_tokens <= window
    assert f"[{len(shown)}] " in prompt.user
    assert f"[{len(shown) + 1}] " not in prompt.user


def test_claims_that_do_not_fit_in_one_call_are_left_for_the_next():
    evidence = excerpts(f"Boat {n} sank. " + "It was a long winter. " * 30 for n in range(101, 131))
    text = " ".join(f"Boat {n} sank [{n - 100}]." for n in range(101, 131))
    draft = check_draft(parse_draft(text, list(evidence)), evidence)

    calls = 0
    while fact_checker.unchecked(draft):
        prompt, seen = fact_checker.prompt(briefing(4096), draft, evidence)
        assert estimate_tokens(prompt.system + prompt.user) + prompt.max_tokens <= 4096
        draft = fact_checker.marked(draft, seen, fact_checker.FactCheck(failures=[]), evidence)
        calls += 1

    assert calls > 1
    assert all(statement.fact_checked for statement in draft.statements)


@pytest.mark.parametrize(
    ("quote", "holds"),
    [("crosses the lake every morning", True), ("sails at night to Brenn", False)],
)
def test_a_translated_claim_stands_only_on_a_quote_that_is_really_there(quote, holds):
    evidence = excerpts(["The old ferry crosses the lake every morning, whatever the weather."])
    draft = check_draft(parse_draft("那艘旧渡船每天早晨过湖[1]。", ["p0"]), evidence)
    _, seen = fact_checker.prompt(briefing(4096), draft, evidence)
    reply = fact_checker.FactCheck(failures=[], quotes=[{"claim": seen[0].id, "quote": quote}])

    (claim,) = fact_checker.marked(draft, seen, reply, evidence).statements

    assert (not claim.doubt) == holds
    assert (claim.quote == quote) == holds


def test_a_rejection_without_a_reason_is_still_a_rejection():
    vote = reviewer.vote_of(reviewer.Opinion(verdict="reject"), "reviewer", parse_draft("Hi.", []))
    assert (vote.verdict, len(vote.objections)) == ("reject", 1)
