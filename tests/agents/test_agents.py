from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from masthead.agents import editor, researcher, reviewer
from masthead.agents.briefing import Assignment, Briefing, cut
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


def test_a_rejection_without_a_reason_is_still_a_rejection():
    vote = reviewer.vote_of(reviewer.Opinion(verdict="reject"), "reviewer", parse_draft("Hi.", []))
    assert (vote.verdict, len(vote.objections)) == ("reject", 1)
