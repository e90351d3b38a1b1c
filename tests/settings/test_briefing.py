import json
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from masthead.errors import InputError
from masthead.settings import values
from masthead.settings.briefs import from_command_line
from masthead.settings.languages import language_of, language_tag
from masthead.settings.options import RunOptions

EXAMPLES = Path(__file__).parents[2] / "examples"


def task(folder, **keys):
    return folder.write("task.json", json.dumps({"query": "Why?"} | keys))


def test_gpt_researchers_files_work_unchanged(folder):
    (folder.path / "papers").mkdir()
    folder.write(
        ".env",
        "OPENAI_API_KEY=k\nDOC_PATH=./papers\nLANGUAGE=chinese\nTOTAL_WORDS=900\nREPORT_FORMAT=APA\n",
    )
    folder.exported = {"LANGUAGE": "en_US:en"}
    keys = {
        "max_sections": 3,
        "model": "gpt-4o",
        "publish_formats": {"markdown": True, "pdf": False, "docx": True},
        "follow_guidelines": True,
        "guidelines": ["Short, and plain"],
        "include_human_feedback": True,
        "max_plan_revisions": None,
        "max_draft_revisions": 4,
        "source": "local",
        "verbose": False,
        "tone": "Objective",
    }
    assignment = folder.prepare(task(folder, **keys))
    brief = assignment.brief
    assert (brief.question, brief.sections, brief.words_per_section) == ("Why?", 3, 900)
    assert (brief.formats, brief.style, brief.language) == (("md", "docx"), "apa", "zh-Hans")
    assert (brief.approve, brief.plan_revisions, brief.review_rounds) == (True, None, 4)
    assert brief.guidelines == ("Short, and plain",)
    assert brief.team.smart == brief.team.fast == ("openai:gpt-4o",)
    assert (brief.web, brief.documents, brief.team.engines) == (False, True, ())
    assert assignment.documents == (folder.path / "papers",)
    assert not assignment.verbose
    assert assignment.warnings == ("Not supported in task.json, and ignored: tone.",)


def test_its_guidelines_apply_only_if_they_are_to_be_followed(folder):
    assert (
        folder.prepare(task(folder, guidelines=["x"], follow_guidelines=False)).brief.guidelines
        == ()
    )


@pytest.mark.parametrize(
    ("name", "language", "sections"),
    [("task.yaml", "en", 3), ("task.zh.toml", "zh-Hans", 4), ("gpt-researcher/task.json", "en", 3)],
)
def test_the_examples_are_accepted(folder, name, language, sections):
    folder.exported = {"OPENAI_API_KEY": "k"}
    assignment = folder.prepare(EXAMPLES / name)
    assert (assignment.brief.language, assignment.brief.sections) == (language, sections)
    assert assignment.brief.guidelines and not assignment.warnings


def test_an_option_overrules_the_task_which_overrules_the_settings(folder):
    folder.write(
        "masthead.toml", '[run]\nsections = 9\nwords = 9000\ndepth = "deep"\npaper = "Letter"'
    )
    folder.exported = {"TOTAL_WORDS": "300"}
    brief = folder.prepare(task(folder, sections=4, depth="standard"), depth="QUICK").brief
    assert (brief.depth, brief.sections, brief.paper) == ("quick", 4, "letter")
    assert (brief.words, brief.words_per_section) == (None, 300)


def test_the_local_profile_only_changes_defaults(folder):
    assignment = folder.prepare(sections=3)
    brief = assignment.brief
    assert (brief.sections, brief.words_per_section, brief.depth) == (3, 120, "quick")
    assert (assignment.for_any_team.words_per_section, assignment.for_any_team.team) == (600, None)


def test_values_are_taken_as_people_type_them(folder):
    brief = folder.prepare(
        formats=["Markdown, PDF", ".docx;json"],
        domains=["https://WWW.Who.int/news, *.gov"],
        since="2024/2",
        until="2024年2月",
        deadline="1h 30 min",
    ).brief
    assert brief.formats == ("md", "pdf", "docx")
    assert brief.filter.domains == ("who.int", "gov")
    assert (brief.filter.since, brief.filter.until) == (date(2024, 2, 1), date(2024, 2, 29))
    assert brief.deadline_seconds == 5400


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("t.json", '{"query": "Why?", "sectons": 3}', "sectons in t.json .* Did you mean sections"),
        ("t.json", '{"query": "Why?", "max_sections": "many"}', "max_sections in t.json"),
        ("t.json", '{"query": "Why?", "source": "moon"}', "web, local or hybrid"),
        ("t.json", '{"query": "Why?", "source": "hybrid"}', "no file or folder .*my-docs"),
        ("t.json", '{"query": " "}', "question is empty"),
        ("t.json", '{"query": "Why?",}', "line 1"),
        ("t.json", "[" * 100_000, "nested too deeply"),
        ("t.json", " " * 1_000_001, "over 1 MB"),
        ("t.yaml", "question: [Why\nsections: 2", "line 2"),
        ("t.yaml", "question: !!python/name:os.system", "Cannot read"),
        ("t.yaml", "", "keys with their values"),
        ("t.ini", "", "must be a .json"),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_task_file_gets_one_line(folder, name, text, words):
    with pytest.raises(InputError, match=words) as caught:
        folder.prepare(folder.write(name, text))
    assert "\n" not in str(caught.value)


def test_a_budget_needs_a_price(folder):
    folder.exported = {"SMART_LLM": "openai:house-model", "EMBEDDING": "none"}
    with pytest.raises(InputError, match="price of openai:house-model"):
        folder.prepare(budget=1)
    folder.write("masthead.toml", '[prices."openai:house-model"]\ninput = 1\noutput = 2')
    assert folder.prepare(budget=1).brief.budget_usd == 1


@pytest.mark.parametrize(
    ("name", "tag"),
    [
        ("English", "en"),
        ("Chinese (Traditional)", "zh-Hant"),
        ("zh_TW", "zh-Hant"),
        ("简体中文", "zh-Hans"),
        ("german", "de"),
        ("Español", "es"),
        ("日语", "ja"),
        ("pt-br", "pt-BR"),
    ],
)
def test_a_language_may_be_named_in_many_ways(name, tag):
    assert language_tag(name) == tag


@pytest.mark.parametrize(
    ("question", "tag"),
    [
        ("Abraham Lincoln", "en"),
        ("What is the meaning of 内卷?", "en"),
        ("Los Angeles and El Paso water rights", "en"),
        ("NVIDIA H100 vs AMD MI300 性能对比", "zh-Hans"),
        ("台灣的半導體產業為什麼強？", "zh-Hant"),
        ("日本の半導体産業の現状", "ja"),
        ("¿Cuáles son los efectos del cambio climático?", "es"),
        ("Wie funktioniert die Rente in der Schweiz?", "de"),
    ],
)
def test_a_question_tells_its_language(question, tag):
    assert language_of(question) == tag


@given(st.integers(0, 99), st.integers(0, 99), st.integers(1, 99), st.sampled_from(["", " "]))
def test_the_parts_of_a_duration_add_up(hours, minutes, seconds, gap):
    text = gap.join([f"{hours}{gap}hours", f"{minutes}M", f"{seconds}s"])
    assert values.seconds(text) == hours * 3600 + minutes * 60 + seconds


@given(st.dates(), st.sampled_from("-/."))
def test_a_day_lies_within_its_month_and_year(day, mark):
    parts = [f"{day.year:04}", str(day.month), str(day.day)]
    assert values.first_day(mark.join(parts)) == values.last_day(mark.join(parts)) == day
    for text in (parts[0], mark.join(parts[:2])):
        assert values.first_day(text) <= day <= values.last_day(text)


@given(
    st.sampled_from(sorted(RunOptions.model_fields.keys() - {"language"})),
    st.recursive(st.text() | st.integers() | st.floats() | st.booleans(), st.lists, max_leaves=3),
)
def test_any_value_is_taken_or_refused_by_name(key, value):
    try:
        assert key in from_command_line(**{key: value}).given()
    except InputError as error:
        assert key[:3] in str(error) and "\n" not in str(error)
