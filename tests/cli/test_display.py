import io
import sys
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from masthead.models.messages import Approval, Envelope
from masthead.models.outline import Outline, SectionPlan
from masthead.models.report import Usage
from memory.history.runs import Run
from memory.history.steps import RecordedStep
from starter.app.operations.stats import critical_path
from starter.cli import outlines, terminal
from starter.cli.board import Board
from starter.cli.progress import PlainProgress

START = datetime(2026, 1, 1, tzinfo=UTC)
HOSTILE = "[bold]x[/nope] :smile: \x1b]0;title\x07\x9b2J"
OUTLINE = Outline(title="Tides", sections=(SectionPlan(heading="Causes"),))
RUN = Run.model_construct(outline=OUTLINE)


def step(key="k", start=0, end=0, **fields):
    usual = {"task": "Draft", "part": "1", "agent": "writer", "capability": "write", "summary": key}
    queued, ended = (START + timedelta(seconds=seconds) for seconds in (start, end))
    return RecordedStep(
        key=key, queued_at=queued, started_at=queued, ended_at=ended, **usual | fields
    )


@pytest.fixture
def screen(monkeypatch):
    console = Console(file=io.StringIO(), force_terminal=True, width=80, height=12, markup=False)
    monkeypatch.setattr(terminal, "console", lambda **_: console)
    return console.file


def lines(capsys):
    return [line.partition(" s  ")[2] for line in capsys.readouterr().err.splitlines()]


def test_a_pipe_gets_each_sentence_once_and_marked(capsys):
    progress = PlainProgress(RUN, drafts=True)
    draft = "The Moon pulls 3.5 times [1][2]. 太阳也有作用[3]。Unfinished"
    for end in range(len(draft) + 1):
        progress.update(RUN, [step("Drafting", preview=draft[:end])], Usage())
    assert lines(capsys) == [
        "1. Causes: Drafting",
        "1. Causes (draft, not yet checked): The Moon pulls 3.5 times.",
        "1. Causes (draft, not yet checked): 太阳也有作用。",
    ]


def test_an_outage_is_visible_once_an_attempt(capsys):
    progress = PlainProgress(RUN, drafts=False)
    for attempt in (1, 1, 2):
        failing = step(
            state="retrying", attempt=attempt, reason="It answered 503.", preview="Half. "
        )
        progress.update(RUN, [failing], Usage())
    first, second = lines(capsys)
    assert "attempt 1: It answered 503." in first and "attempt 2" in second


def test_a_source_cannot_drive_the_terminal(screen, capsys):
    board = Board(RUN, drafts=True)
    board.update(RUN, [step(preview=HOSTILE), step(HOSTILE, part="2")], Usage())
    board.hear(RUN, Envelope(id="e", sender="a", recipient="b", type="note", content=HOSTILE))
    board.stop()
    terminal.show_table(["Text"], [[HOSTILE]])
    piped = capsys.readouterr()
    for shown in (screen.getvalue(), piped.out, piped.err):
        assert "[bold]x[/nope] :smile:" in shown
        assert "\x1b]" not in shown and "\x9b" not in shown and "\x07" not in shown
    terminal.show_json(HOSTILE)
    assert capsys.readouterr().out.strip().isprintable()


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("\n", Approval()),
        ("add technology\n", Approval(feedback="add technology")),
        ("no\nyes, but shorter\n", Approval(feedback="yes, but shorter")),
        ("e\n", Approval(outline=OUTLINE.but(sections=(SectionPlan(heading="Effects"),)))),
        ("", None),
    ],
)
def test_the_users_answer_is_taken_as_typed(screen, monkeypatch, tmp_path, typed, answer):
    editor = tmp_path / "editor.sh"
    editor.write_text("""echo 'sections: [Effects]' > "$1" """)
    monkeypatch.setenv("VISUAL", f"sh '{editor}'")
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    assert outlines.ask(OUTLINE) == answer


def test_the_critical_path_runs_through_the_slowest_section_of_the_latest_execution():
    listed = [
        step("earlier", -9, -8, task="OpenRun", part=""),
        step("open", 0, 1, task="OpenRun", part=""),
        step("quick", 1, 3),
        step("slow", 1, 7, part="2"),
        step("log", 7, 7.1, task="Log", part=""),
        step("review", 7.1, 9, part="2"),
        step("close", 9, 10, task="CloseRun", part=""),
        step("reflect", 10, 20, part=""),
    ]
    path = critical_path([each.but(state="done") for each in listed])
    assert [each.key for each in path] == ["open", "slow", "review", "close"]


def test_the_critical_path_keeps_quick_steps_that_follow_a_long_one():
    spans = {"check": (0, 2), "assemble": (2.01, 2.05), "publish": (2.06, 2.1), "close": (2.11, 3)}
    listed = [step(key, *span, state="done") for key, span in spans.items()]
    assert [each.key for each in critical_path(listed)] == list(spans)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 3)), max_size=12))
def test_the_steps_of_a_critical_path_never_overlap(spans):
    listed = [step(str(n), at, at + length, state="done") for n, (at, length) in enumerate(spans)]
    path = critical_path(listed)
    assert bool(path) == bool(spans)
    assert all(a.ended_at <= b.queued_at for a, b in pairwise(path))
