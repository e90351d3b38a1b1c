"""A house outline gives the same sections and front matter however it was typed."""

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from masthead.agents.editor import Plan
from masthead.agents.given_shapes import outline_for
from masthead.errors import InputError
from masthead.models.brief import Brief
from masthead.models.parts import Shape, summing_order
from masthead.settings.own_outlines import own_outline_in, read_own_outline

FRONT = [("To", "The board"), ("From", "Li Wei: Finance"), ("Date", "")]
HEADINGS = ["Summary", "Costs", "Recommendation"]
FRONTS = [
    "To: The board\nFrom: Li Wei: Finance\nDate:",
    "**To:** The board  \n**From**: Li Wei: Finance  \n**Date:** [date]",
    "To：The board\n\nFrom：\u3000Li Wei: Finance\n\nDate：____\n\n---",
    '---\nTo: The board\nFrom: "Li Wei: Finance"\nDate: today\n---',
    "| | |\n|---|---|\n| To | The board |\n| **From:** | Li Wei: Finance |\n| Date | |",
    "- To: The board\n- From: Li Wei: Finance\n- Date:",
    "To:\tThe board    From: Li Wei: Finance\nDate:",
]
BODIES = [
    "## Summary\n## Costs\nWhat it costs\n## Recommendation",
    "# Summary\n\n# Costs\n- What it costs\n\n# Recommendation",
    "1. Summary\n2. Costs: What it costs\n3. Recommendation",
    "**Summary**\n\n**Costs**\nWhat it costs\n\n**Recommendation:**",
    "Summary\nCosts\n    What it costs\nRecommendation",
    "Summary\nCosts – What it costs\nRecommendation",
]


def read(outline):
    front = [(line.name, line.value) for line in outline.front_matter]
    return outline.title, front, [(each.heading, each.goal) for each in outline.sections]


def expected(title):
    return title, FRONT, list(zip(HEADINGS, ["", "What it costs", ""], strict=True))


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("front", FRONTS)
def test_the_ways_of_typing_it(front, body):
    for title in ("", "# Ferries\n", "Ferries\n\n", "**Ferries**\n"):
        text = f"\ufeff{title}{front}\n\n{body}\n".replace("\n", "\r\n")
        outline = own_outline_in(text)
        assert read(outline) == expected("Ferries" * bool(title))
        assert own_outline_in(outline.text) == outline


def test_word_and_yaml_files(tmp_path):
    file = docx.Document()
    file.add_heading("Ferries", 0)
    for row, pair in zip(file.add_table(3, 2).rows, FRONT, strict=True):
        row.cells[0].text, row.cells[1].text = f"{pair[0]}:", pair[1]
    for heading in HEADINGS:
        file.add_heading(heading, 1)
        file.add_paragraph("What it costs" * (heading == "Costs"))
    file.save(tmp_path / "house.docx")
    (tmp_path / "house.yaml").write_text(
        "title: Ferries\nto: The board\nfrom: 'Li Wei: Finance'\ndate:\n"
        "sections:\n- Summary\n- Costs: What it costs\n- heading: Recommendation\n"
    )
    for name in ("house.docx", "house.yaml"):
        assert read(read_own_outline(tmp_path / name)) == expected("Ferries")


def test_a_chinese_outline_keeps_its_numbers():
    text = (
        "关于渡轮的请示\n收件人：董事会\n密级：内部\n日\u3000期：2026年3月1日\n\n一、背景\n二、建议"
    )
    assert read(own_outline_in(text)) == (
        "关于渡轮的请示",
        [("收件人", "董事会"), ("密级", "内部"), ("日 期", "2026年3月1日")],
        [("一、背景", ""), ("二、建议", "")],
    )


@pytest.mark.parametrize(
    "text", ["Costs: a\nRisks: b", "## Costs\nNote: a\n## Risks\nb", "- Costs: a\n- Risks: b"]
)
def test_a_goal_after_a_colon_is_not_front_matter(text):
    outline = own_outline_in(text)
    assert [each.heading for each in outline.sections] == ["Costs", "Risks"]
    assert not outline.front_matter


@pytest.mark.parametrize(
    ("text", "told"), [("To: The board", "no sections"), ("- Costs\n- costs", "twice")]
)
def test_an_outline_that_cannot_be_followed_is_refused(text, told):
    with pytest.raises(InputError, match=told):
        own_outline_in(text)


@given(st.lists(st.sampled_from([*"#*-|:：\t \n", "To", "Date", "1.", "a", "```", "\n\n"])))
def test_any_text_gives_an_outline_or_a_clear_refusal(pieces):
    try:
        assert own_outline_in("".join(pieces)).sections
    except InputError as error:
        assert "The outline" in str(error)


def test_the_editor_cannot_change_the_users_sections():
    own = own_outline_in("# Ferries\n## Summary\n## Costs\n## Risks\n## What to do\n## Next steps")
    planned = [
        {"heading": "risks.", "queries": ["ferry risks"]},
        {"heading": "History"},
        {"heading": "What to do", "sums_up": True},
        {"heading": "Next steps", "sums_up": True},
    ]
    plan = Plan(title="Boats", sections=planned)
    outline = outline_for(Brief(question="Q", outline=own), plan, None, is_revised=False)
    assert outline.title == "Ferries"
    assert [each.heading for each in outline.sections] == [each.heading for each in own.sections]
    assert outline.sections[2].queries == ("ferry risks",) and outline.sections[1].queries
    assert Shape().parts(outline) == ("summary-1", "2", "3", "summary-4", "summary-5")
    assert summing_order(outline) == ("summary-4", "summary-5", "summary-1")
