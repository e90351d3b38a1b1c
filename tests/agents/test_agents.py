from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from masthead.agents import editor, fact_checker, researcher, reviewer, reviser
from masthead.agents.briefing import Assignment, Briefing, cut
from masthead.checking.changes import changes
from masthead.checking.claims import check_draft
from masthead.drafts.markup import parse_draft
from masthead.errors import SpoiledReply
from masthead.models.evidence import Excerpt, Passage, Source
from masthead.models.outline import Outline, SectionPlan
from masthead.models.report import Claim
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


def test_a_changed_figure_is_a_change_and_a_rewording_is_not():
    def claims(*texts):
        return [Claim(id="c", section=1, text=text, status="supported") for text in texts]

    before = claims("The ferry carried 140 passengers.", "The mill opened in 1872.", "Owls nest.")
    after = claims("In 1872 the mill opened.", "The ferry carried 160 passengers.", "Ice forms.")

    assert [(c.kind, c.before, c.after) for c in changes(before, after)] == [
        ("changed", "The ferry carried 140 passengers.", "The ferry carried 160 passengers."),
        ("dropped", "Owls nest.", ""),
        ("added", "", "Ice forms."),
    ]


@pytest.mark.parametrize(
    ("problem", "fails"),
    [
        ("The boat took 140 people across.", False),
        ("The source does not mention a vessel.", False),
        ("The source says cars, not people.", True),
    ],
)
def test_a_small_checker_that_repeats_a_claim_or_misses_its_words_has_not_failed_it(problem, fails):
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


def test_a_small_models_patch_that_its_grammar_cut_off_loses_its_last_sentence():
    text = ("The mill opened in 1872. The ferry " + "and the bridge " * 20)[:260]
    reply = reviser.Revision(patches=[{"sentence": 1, "text": text}])

    assert reviser.patches_of(reply, small=True)[0].text.strip() == "The mill opened in 1872."
    assert reviser.patches_of(reply, small=False)[0].text == text


def test_a_small_models_patch_that_is_no_sentence_deletes_the_one_at_fault():
    texts = ["crossing the lake.", "S2: on the lake", "Not in the sources [1].", "iPhones sell."]
    reply = reviser.Revision(patches=[{"sentence": 1, "text": text} for text in texts])

    patches = reviser.patches_of(reply, small=True)
    assert [patch.text for patch in patches] == ["", "", "", "iPhones sell."]


def test_a_small_writer_reads_only_the_prose_of_a_passage_that_has_any():
    table = "| Pier | Fare |\n|---|---|\n| North | 4 |"
    top = "Such is life.\n\nA pier at dusk\n\n## Fares\n\n```sh\nfares --all\n```\n\n"
    page = f"{top}The **ferry** has [two fares](f.md):\n\n{table}"
    shown = list(excerpts([page, table]).values())

    small, _ = researcher.prompt(replace(briefing(4096), small=True), ASSIGNMENT, shown)
    large, _ = researcher.prompt(briefing(32_000), ASSIGNMENT, shown)

    assert "[1] The ferry has two fares.\n[2] | Pier | Fare |" in small.user
    assert "## Fares" in large.user


def test_extracts_leave_out_a_sentence_whose_subject_is_not_copied_with_it():
    ferry = "The ferry crosses the lake twice daily. It carries cars as well as people."
    evidence = excerpts([f"The old mill. Its wheel has not turned since the flood. {ferry}"])
    draft = parse_draft("Zebras rule 77 islands.", ["p0"])

    copied = researcher.extracts(check_draft(draft, evidence), evidence, words=100)

    assert copied.replace(" [1]", "") == ferry
