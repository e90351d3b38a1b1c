"""Bad input gets one line and exit 2, before any service is started."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run"], "question is empty"),
        (["run", " \t"], "question is empty"),
        (["run", "q" * 20_001], "20,000"),
        (["run", "Why?", "--sectons", "3"], "--sections"),
        (["run", "Why?", "--sections", "0"], "--sections"),
        (["run", "Why?", "--sections", "three"], "--sections"),
        (["run", "Why?", "--depth", "abyssal"], "'deep'"),
        (["run", "Why?", "--format", "md,odt"], "odt"),
        (["run", "Why?", "--style", "fancy"], "fancy"),
        (["run", "Why?", "--language", "Elvish"], "Elvish"),
        (["run", "Why?", "--budget", "nan"], "--budget"),
        (["run", "Why?", "--budget", "1", "--model", "openai:unheard-of"], "price"),
        (["run", "Why?", "--deadline", "soon"], "--deadline"),
        (["run", "Why?", "--since", "01/02/2024"], "2025-03-31"),
        (["run", "Why?", "--since", "2025", "--until", "2024"], "later than"),
        (["run", "Why?", "--url", "file:///notes.txt"], "--url"),
        (["run", "Why?", "--docs", "nowhere"], "nowhere"),
        (["run", "Why?", "--task", "nowhere.json"], "nowhere.json"),
        (["run", "Why?", "--template", "a-file"], "not a Word document"),
        (["run", "Why?", "--id", "../up"], "cannot be a run's id"),
        (["run", "Why?", "--out", "a-file/out"], "not a folder"),
        (["run", "Why?", "--model", "deepseek:deepseek-flash"], "DEEPSEEK_API_KEY"),
        (
            ["run", "为什么？", "--model", "local:HuggingFaceTB/SmolLM2-360M-Instruct"],
            "only English",
        ),
        (["status"], "ID"),
        (["status", 'a" OR "b'], "cannot be a run's id"),
        (["approve", "r", "--feedback", "x", "--outline", "y"], "not both"),
        (["ask", "r", ""], "question is empty"),
        (["refresh", "r", "--every", "7"], "needs a unit"),
        (["refresh", "r", "--every", "1s"], "at least 15m"),
        (["refresh", "r", "--every", "7d", "--stop"], "not both"),
        (["library", "add", "nowhere"], "nowhere"),
        (["memory", "add", " "], "empty"),
        (["check", "nowhere.md"], "nowhere.md"),
        (["render", "nowhere.json"], "nowhere.json"),
        (["worker", "--capability", "serch"], "Did you mean search"),
        *(
            ([*command, "~nouser/x"], "~nouser is not known")
            for command in (
                ["run", "Why?", "--out"],
                ["run", "Why?", "--docs"],
                ["run", "Why?", "--template"],
                ["run", "--task"],
                ["export", "r", "--out"],
                ["render", "a-file", "--out"],
                ["library", "add"],
                ["check"],
            )
        ),
        (["rnu"], "run"),
    ],
    ids=lambda value: " ".join(value)[:40] if isinstance(value, list) else "",
)
def test_it_is_refused_at_once(masthead, tmp_path, arguments, words):
    (tmp_path / "a-file").write_text("text")
    result = masthead(*arguments)
    assert (result.code, result.out) == (2, "")
    [line] = result.err.splitlines()
    assert words in line
    assert [path.name for path in tmp_path.iterdir()] == ["a-file"]


def test_broken_settings_stop_neither_down_nor_doctor(masthead, tmp_path):
    (tmp_path / "masthead.toml").write_text("[modles]")
    assert masthead("down").code == 0
    result = masthead("doctor")
    assert result.code == 1 and "Did you mean models" in result.out
    assert masthead("doctor", "--json").json["services"] == {}


def test_doctor_shows_no_key(masthead):
    result = masthead("doctor", SMART_LLM="openai:m", OPENAI_API_KEY="sk-secret", RETRIEVER="searx")
    assert "searx needs SEARX_URL" in result.out
    assert "sk-secret" not in result.out + result.err


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("starter.cli.program", {"pydantic", "rich", "sqlalchemy", "temporalio"}),
        (
            "starter.app.runs.starting",
            {"openai", "weasyprint", "workflows", "activities.handlers", "numpy"},
        ),
    ],
)
def test_help_and_run_load_only_what_they_need(module, heavy):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not heavy.intersection(loaded.stdout.split())
