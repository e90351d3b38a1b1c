import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from masthead.errors import InputError
from masthead.models.outline import Outline, SectionPlan
from masthead.settings.outline_files import as_yaml, read_outline

PROPOSED = Outline(
    title="Heat pumps",
    persona="An engineer",
    sections=(SectionPlan(heading="Costs", goal="What they cost", queries=("heat pump cost",)),),
)
words = st.text(st.sampled_from("ab 中:#-'\"[{1"), min_size=1, max_size=20)


@given(words, st.lists(st.builds(SectionPlan, heading=words, goal=words), min_size=1, max_size=4))
def test_an_outline_that_was_not_edited_reads_back_the_same(tmp_path_factory, title, sections):
    outline = Outline(title=title, sections=sections)
    path = tmp_path_factory.getbasetemp() / "outline.yaml"
    path.write_text(as_yaml(outline), encoding="utf-8")
    assert read_outline(path, outline) == outline


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "o.md",
            "\ufeff# Heat pumps\r\n\r\n## 1. Costs\r\n\r\n## 2030 targets\r\n- By country\r\n",
        ),
        ("o.md", "# Costs\n# 2030 targets\nBy country"),
        ("o.txt", "1. Costs\n2) **2030 targets**\n   - By country"),
        ("o.txt", "Costs\n2030 targets\n\tBy country"),
    ],
)
def test_headings_or_a_list_will_do(folder, name, text):
    outline = read_outline(folder.write(name, text), PROPOSED)
    added = SectionPlan(heading="2030 targets", goal="By country")
    assert outline == PROPOSED.but(sections=(*PROPOSED.sections, added))


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("o.md", "# Only a title", "no sections"),
        ("o.yaml", "sections: [{headng: A}]", "Did you mean heading"),
        ("o.yaml", "sections: [{heading: A, builds_on: [2]}]", "builds on a section"),
    ],
)
def test_a_faulty_outline_is_explained(folder, name, text, words):
    with pytest.raises(InputError, match=words):
        read_outline(folder.write(name, text), PROPOSED)


@pytest.mark.parametrize(
    "text",
    [
        "**Costs**\n\n**2.4 GHz networks**\n\nBy country",
        "**Costs**\n__2.4 GHz networks__:\n- By country",
        "# Heat pumps\n\n**1. Costs**\n\n**2. 2.4 GHz networks**\nBy country",
        "Costs\n=====\n\n2.4 GHz networks\n===\nBy country",
        "Heat pumps\n===\n\nCosts\n---\n2.4 GHz networks\n---\n\nBy country\n\n---\n",
        "Costs\n2.4 GHz networks\n  By country",
        "**Outline:**\n\n1. **Costs**\n2. 2.4 GHz networks\n\nBy country",
        "-\u00a0Costs\r-\u00a02.4 GHz networks\r\u3000\u3000- By country",
        "1.Costs\n2、2.4 GHz networks\n  By country",
        "• Costs\n• 2.4 GHz networks\n  • By country",
        "## Costs ##\n## [2.4 GHz](https://example.org) *networks*\n### By\ncountry",
        "```markdown\n## Costs\n## 2.4 GHz networks\nBy country\n```",
        "Here it is:\n\n~~~\n1. Costs\n2. 2.4 GHz networks\n   - By country\n~~~\nAnything else?",
        "## Costs\n```\n## not a section\n```\n## 2.4 GHz networks\nBy country\n<!-- # Nor -->",
        "- Costs\n  ```\n  # not a section\n  ```\n- 2.4 GHz networks\n  By country",
    ],
)
def test_markdown_is_read_as_it_is_shown(folder, text):
    outline = read_outline(folder.write("o.md", text), PROPOSED)
    added = SectionPlan(heading="2.4 GHz networks", goal="By country")
    assert outline == PROPOSED.but(sections=(*PROPOSED.sections, added))


@given(
    st.lists(
        st.from_regex(r"(\d\.\d |\d{2,4} )?[A-Z中][a-z文]{1,8}", fullmatch=True),
        min_size=2,
        max_size=5,
    ),
    st.sampled_from(["## {}", "**{}**", "{}\n---", "{}\n===", "- {}", "7. {}", "## 7) {}", "{}"]),
    st.sampled_from(["{}", "```\n{}\n```", "# Title\n\n{}"]),
)
def test_every_way_of_marking_headings_gives_the_same(tmp_path_factory, headings, mark, frame):
    assume(not ("===" in mark and "Title" in frame))
    path = tmp_path_factory.getbasetemp() / "outline.md"
    path.write_text(frame.format("\n\n".join(map(mark.format, headings))), encoding="utf-8")
    assert [plan.heading for plan in read_outline(path, PROPOSED).sections] == headings
