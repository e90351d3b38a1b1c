"""The edit of the whole report, from its prompt to what is published."""

from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from masthead.agents import chief_editor, copy_editor
from masthead.agents.briefing import Briefing
from masthead.checking.proof import Proof
from masthead.models.brief import Brief
from masthead.models.outline import Outline, SectionPlan
from masthead.models.parts import Part, ReportParts, SectionResult
from masthead.text import estimate_tokens
from tests.checking.evidence import EVIDENCE, checked

SALES = "Acme's sales rose 4.2% to $1,200 million in 2023 [1]."
STAFF = "The company employs 8,450 people in Ohio [1]."
WIDGETS = "Beta Corp sold $300 million of widgets in 2023 [2]."
PLANT = "It opened a plant on 5 March 2022 [2]."
LOBSTERS = "Lobsters live on rocky and sandy bottoms in all oceans [3]."
BRIEFING = Briefing("Who sells more?", "en", date(2026, 1, 1), 64_000)


def approved(draft, doubting=None):
    return draft.but(
        statements=tuple(
            s.but(fact_checked=True, doubt="Not so." if doubting and doubting in s.text else "")
            for s in draft.statements
        )
    )


class Desk:
    """Sections by part, with the Fact Checker's approval."""

    def __init__(self, sections, language="en", redone=None):
        self.language = language
        self.proof = Proof.of(
            {Part(part): approved(checked(text)) for part, text in sections.items()}
        )
        self.lines = copy_editor.lines_of(self.proof, language, redone)
        headings = {part: part for part in sections}
        prompt, self.open_to = copy_editor.prompt(BRIEFING, self.lines, headings)
        self.shown = prompt.user

    def number(self, words):
        return next(s.id for s in self.proof.whole.statements if words in s.text)

    def label(self, passage):
        return f"[{self.proof.whole.evidence.index(passage) + 1}]"

    def edit(self, *patches, check=approved):
        """A patch names its lines by words that stand in them, and ends with its text."""
        numbered = [
            ([w if isinstance(w, int) else self.number(w) for w in words], text)
            for *words, text in patches
        ]
        edits = self.proof.read(numbered, self.open_to)
        self.outcome = self.proof.settled(edits, check(self.proof.tried(edits, EVIDENCE)))
        drafts = self.proof.parts | self.outcome.drafts
        plans = (SectionPlan(heading="Sales"), SectionPlan(heading="Rivals"))
        report, _ = chief_editor.assemble(
            Brief(question="Who sells more?", language=self.language),
            ReportParts(
                outline=Outline(title="Sales", sections=plans),
                results=tuple(SectionResult(part=part, draft="id") for part in drafts),
            ),
            [self.outcome.limits.applied_to(draft) for draft in drafts.values()],
            EVIDENCE,
            trust_headings=True,
        )
        return report


def told(report, section=None):
    return [claim.text for claim in report.claims if section in (None, claim.section)]


@pytest.mark.parametrize(
    ("text", "check"),
    [
        ("Acme's sales rose 4.2% to $1,900 million in 2023 [1].", approved),
        ("Acme's sales rose 4.2% to $1,200 million in 2023, see evil.example/x [1].", approved),
        ("Sadly, sales rose 4.2% to $1,200 million in 2023 [1].", lambda d: approved(d, "Sadly")),
        ("In 2023 Acme's sales rose 4.2% to $1,200 million [1].", lambda unseen: unseen),
        ("Acme's sales rose in 2023 [1].", approved),
        ("### Acme", approved),
        ("", approved),
    ],
)
def test_an_edit_that_fails_or_loses_a_figure_is_set_aside_and_the_sentence_stays(text, check):
    desk = Desk({"1": f"{SALES} {STAFF} {LOBSTERS}"})

    report = desk.edit(("4.2%", text), check=check)

    assert told(report)[0] == "Acme's sales rose 4.2% to $1,200 million in 2023."
    assert (len(desk.outcome.set_aside), report.removed) == (1, ())


def test_an_edit_may_reuse_a_result_that_a_section_worked_out():
    total = "Together they sold $1,500 million [1][2] [calc: 1200 + 300]."
    desk = Desk({"1": f"Staff are many [1]. {LOBSTERS}", "2": total})

    report = desk.edit(("Staff are", "The two firms' sales came to $1,500 million [1][2]."))

    assert told(report)[0] == "The two firms' sales came to $1,500 million."
    assert report.claims[0].status == "derived"


def test_a_sentence_whose_referent_was_removed_is_mended_and_not_lost():
    desk = Desk({"1": f"{LOBSTERS} Beta Corp sold $777 million of widgets [2]. {PLANT}"})
    assert "(cut) Beta Corp sold $777 million" in desk.shown
    assert desk.number("777") not in desk.open_to
    assert not any("plant" in text for text in told(desk.edit()))

    report = desk.edit(("plant", f"Beta Corp opened a plant on 5 March 2022 {desk.label('p2')}."))

    assert told(report)[1:] == ["Beta Corp opened a plant on 5 March 2022."]
    assert [removal.text for removal in report.removed] == [
        "Beta Corp sold $777 million of widgets."
    ]


def test_a_referent_in_the_middle_of_a_sentence_is_shown_what_was_cut():
    lost = "Acme has 31 sites, in Utah and in Ohio [1]."
    desk = Desk({"1": f"{SALES} {lost} The company employs 8,450 people in the latter [1]."})
    assert "(cut) Acme has 31 sites, in Utah and in Ohio.\nS3: The company" in desk.shown

    assert told(desk.edit(("latter", STAFF)))[1] == "The company employs 8,450 people in Ohio."


def test_a_second_telling_is_cut_only_when_nothing_still_points_at_it():
    again = "Widget orders won Beta Corp a turnover of $300 million, its 2023 accounts show [2]."
    desk = Desk({"1": again, "2": f"{LOBSTERS} {STAFF}\n\n{WIDGETS} {PLANT}"})
    cut = ("sold $300", "")
    assert len(told(desk.edit(cut), 1)) == 4

    named = ("plant", f"Beta Corp opened a plant on 5 March 2022 {desk.label('p2')}.")

    assert told(desk.edit(cut, named), 1)[2:] == ["Beta Corp opened a plant on 5 March 2022."]


LIMITED = {
    "1": f"{SALES}\n\n[unknown] Acme's profit in 2023.\n\n[unknown] Beta Corp's sales.",
    "2": f"{WIDGETS}\n\n[unknown] What either firm earned.",
}


def test_the_limits_tell_a_gap_once_and_none_that_a_section_answers():
    desk = Desk(LIMITED)

    report = desk.edit(
        ("profit", "earned", "The profits of Acme and Beta Corp in 2023."), ("Corp's sales", "")
    )

    assert report.limits == ("The profits of Acme and Beta Corp in 2023.",)
    assert desk.outcome.drafts == {}, "A redo of one section must find the other's own limits."


@pytest.mark.parametrize(
    "merged",
    [
        "No source gives the profit of either firm.",
        "The profit figures have not been published.",
        "没有任何资料给出两家公司的利润。",
        "Why profits fell by 12%.",
    ],
)
def test_merged_limits_claim_no_more_than_was_searched_for(merged):
    assert len(Desk(LIMITED).edit(("profit", "earned", merged)).limits) == 3


def test_an_english_section_of_a_chinese_report_is_translated_or_named_as_a_gap():
    desk = Desk({"1": f"{SALES} {STAFF}"}, language="zh-Hans")
    assert desk.shown.count("(translate)") == 2
    untouched = desk.edit()
    assert (untouched.status, untouched.gaps) == ("partial", ("“Sales”一节未使用所要求的语言。",))

    def quoted(draft):
        return approved(draft.but(statements=tuple(s.but(quote="x") for s in draft.statements)))

    report = desk.edit(
        ("4.2%", "Acme 2023年的销售额增长4.2%，达到12亿美元[1]。"),
        ("8,450", "该公司在俄亥俄州雇用8,450人[1]。"),
        check=quoted,
    )

    assert (report.status, len(report.claims)) == ("complete", 2)


def test_after_a_redo_the_other_sections_are_read_and_not_changed():
    desk = Desk(LIMITED, redone="2")

    assert "\nAcme's sales rose" in desk.shown
    assert {desk.proof.by_id[number].text for number in desk.open_to} == {
        s.text for s in desk.proof.whole.statements if "4.2%" not in s.text
    }
    desk.edit(("4.2%", "In 2023 Acme's sales rose 4.2% to $1,200 million [1]."))
    assert desk.outcome.made == []


def test_a_report_too_long_for_the_window_keeps_its_ends_and_limits_in_view():
    body = " ".join(f"Lobster number{'x' * n} lives on rocky bottoms [3]." for n in range(150))
    desk = Desk({"1": f"{body}\n\n[unknown] Their age.", "2": STAFF})

    small = replace(BRIEFING, window=4096)
    prompt, open_to = copy_editor.prompt(small, desk.lines, {"1": "", "2": ""})

    assert estimate_tokens(prompt.system + prompt.user) + prompt.max_tokens < 4096
    assert {1, desk.number("Their age"), desk.number("8,450")} <= open_to


TABLE = "| Firm | Sales |\n|---|---|\n| Beta Corp | $300 million [2] |"
FULL = Desk({"1": f"{SALES} {STAFF}\n\n{TABLE}", "2": LIMITED["2"]})
TEXTS = ["", "[1]", "It is 99 [1].", "- Item [2]", "| a | b |", "[unknown] Why.", LOBSTERS, PLANT]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.lists(st.integers(-1, 9), max_size=3), st.sampled_from(TEXTS))))
def test_no_reply_costs_a_section_or_a_figure(patches):
    report = FULL.edit(*((*numbers, text) for numbers, text in patches))

    body = " ".join(claim.text for claim in report.claims)
    assert all(figure in body for figure in ("4.2%", "$1,200", "8,450", "$300"))
    assert "99" not in " ".join(told(report))
    assert len(report.sections) == 2
