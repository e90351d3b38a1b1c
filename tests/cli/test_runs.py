"""Against real Temporal and Postgres. No worker is there, so a run stays as a test leaves it."""

from datetime import UTC, datetime, timedelta

import pytest

from activities.temporal import executions
from activities.temporal.schedules import next_refresh
from masthead.models.brief import Brief
from masthead.models.causes import Cause
from masthead.models.outline import Outline, SectionPlan
from memory import collections
from memory.history import runs, steps
from memory.history.calls import Call
from memory.sources import library
from tests.cli.conftest import URL


def test_one_id_is_one_run(masthead, run_id, workflow):
    command = ["--id", run_id, "--detach", "--json"]
    first = masthead("run", "Why?", *command)
    execution = workflow(executions.describe).run_id
    again = masthead("run", " Why? ", *command)
    assert (first.code, again.code, again.json["status"]) == (0, 0, "running")
    assert workflow(executions.describe).run_id == execution
    assert [run["run_id"] for run in masthead("list", "--json").json] == [run_id]
    other = masthead("run", "How?", *command)
    assert other.code == 2 and "another question" in other.err


def test_workers_elsewhere_have_their_own_keys_and_models(masthead, run_id, stored):
    assert masthead("run", "Why?", "--model", "groq:m", "--detach").code == 0
    assert masthead("run", "Why?", "--id", run_id, "--detach", SMART_LLM="").code == 0
    brief = stored(runs.get).brief
    assert (brief.team, brief.sections) == (None, 5)
    assert masthead("doctor", "--json").json["services"] == {}
    assert "capability coordinate." in masthead("status", run_id).out


def test_documents_travel_through_postgres(masthead, run_id, stored, tmp_path):
    for name in ("a.md", "deep/B.TXT", "song.mp3", ".env", ".git/notes.md", "~$lock.docx"):
        (tmp_path / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "docs" / name).write_text("Text.")
    result = masthead("run", "Why?", "--id", run_id, "--docs", "docs", "--detach")
    held = stored(lambda db, _: library.documents(db, collections.docs(run_id)))
    assert [document.name for document in held] == ["a.md", "deep/B.TXT", "song.mp3"]
    assert [document.state for document in held] == ["pending", "pending", "skipped"]
    assert "Skipped song.mp3" in result.err


def test_a_terminated_run_has_failed_and_can_be_resumed(masthead, run_id, workflow):
    masthead("run", "Why?", "--id", run_id, "--detach")
    workflow(lambda client, id: client.get_workflow_handle(id).terminate())
    watched = masthead("watch", run_id, "--json")
    assert (watched.code, watched.json["status"]) == (1, "failed")
    assert f"masthead resume {run_id}" in watched.err
    assert masthead("resume", run_id, "--detach").code == 0
    assert workflow(executions.is_open)


def test_cancel_needs_no_worker(masthead, run_id, workflow):
    masthead("run", "Why?", "--id", run_id, "--detach")
    assert masthead("cancel", run_id).code == 0
    assert masthead("status", run_id, "--json").json["status"] == "cancelled"
    assert not workflow(executions.is_open)


def test_resume_replaces_only_what_stopped_the_run(masthead, run_id, stored):
    masthead("run", "Why?", "--id", run_id, "--model", "ollama:mistyped", "--detach")
    stored(runs.set_status, "parked", Cause(kind="over_tokens", detail="ollama:mistyped"))
    masthead("resume", run_id, "--max-tokens", 9000, "--detach")
    brief = stored(runs.get).brief
    assert (brief.max_tokens, brief.team.smart) == (9000, ("ollama:mistyped",))

    stored(runs.set_status, "parked", Cause(kind="chat_model", detail="No such model."))
    masthead("resume", run_id, "--detach", SMART_LLM="ollama:mended")
    assert stored(runs.get).brief.team.smart == ("ollama:mended",)


def test_with_no_terminal_the_outline_is_left_for_editing(masthead, run_id, stored, tmp_path):
    masthead("run", "Why?", "--id", run_id, "--detach")
    assert masthead("approve", run_id).code == 2
    stored(
        runs.set_outline, Outline(title="潮汐", sections=(SectionPlan(heading="成因"),)), "proposed"
    )
    stored(runs.set_status, "awaiting_approval")
    result = masthead("resume", run_id, "--out", "here")
    assert result.code == 4 and f"masthead approve {run_id} --out here" in result.err
    assert "heading: 成因" in (tmp_path / "here/outline.yaml").read_text(encoding="utf-8")


def test_any_version_can_be_saved_again(masthead, run_id, published, tmp_path):
    assert masthead("resume", run_id).code == 0
    assert (tmp_path / "outputs" / run_id / "report.md").read_text() == "Second"
    status = masthead("status", run_id, "--json").json
    assert [version["version"] for version in status["versions"]] == [1, 2]
    assert len(status["files"]) == 2

    assert masthead("export", run_id, "--version", 1, "--out", "1", "--format", "md,bib").code == 0
    assert (tmp_path / "1/report.md").read_text() == "First"
    assert URL in (tmp_path / "1/report.bib").read_text()
    assert masthead("export", run_id, "--version", 3).code == 2


def test_a_brief_edition_is_marked_and_its_json_gives_the_whole_again(
    masthead, run_id, published, tmp_path
):
    options = ["--edition", "Brief", "--mark", "Confidential", "--format", "md"]
    assert masthead("export", run_id, "--out", "b", *options).code == 0
    brief = (tmp_path / "b/report.md").read_text(encoding="utf-8")
    assert "**Confidential**" in brief and "## Evidence" not in brief

    options = ["--edition", "full", "--mark", "", "--format", "md"]
    assert masthead("render", "b/report.json", "--out", "f", *options).code == 0
    full = (tmp_path / "f/report.md").read_text(encoding="utf-8")
    assert "Confidential" not in full and "## Evidence" in full
    for wrong in (["--edition", "short"], ["--mark", "x" * 81]):
        refused = masthead("export", run_id, *wrong)
        assert refused.code == 2 and wrong[0] in refused.err


def test_render_never_overwrites_an_edit(masthead, run_id, published, tmp_path):
    masthead("export", run_id, "--out", "o", "--paper", "letter")
    markdown = tmp_path / "o/report.md"
    edited = markdown.read_text(encoding="utf-8").replace("The Moon causes", "Wind causes", 1)
    markdown.write_text(edited, encoding="utf-8")
    original = (tmp_path / "o/report.json").read_bytes()

    result = masthead("render", markdown, "--format", "md,html")
    assert result.code == 0 and "1 edited sentence" in result.err
    assert "Wind causes" in (tmp_path / "o/report.html").read_text(encoding="utf-8")
    assert markdown.read_text(encoding="utf-8") == edited
    assert (tmp_path / "o/report.json").read_bytes() == original


def test_redo_takes_a_number_or_a_heading(masthead, run_id, published, stored):
    unknown = masthead("redo", run_id, "2", "Shorter.")
    assert unknown.code == 2 and "1 (Causes)" in unknown.err
    assert masthead("redo", run_id, "CAUSES", "Shorter.", "--detach").code == 0
    brief = stored(runs.get).brief
    assert (brief.edition, brief.redo.section, brief.redo.instruction) == (2, 0, "Shorter.")
    assert "has not ended" in masthead("refresh", run_id).err


def test_a_schedule_lasts_until_it_is_stopped_or_its_run_deleted(
    masthead, run_id, published, workflow
):
    assert masthead("refresh", run_id, "--every", "7d").code == 0
    wait = workflow(next_refresh) - datetime.now(UTC)
    assert timedelta(days=6, hours=23) < wait <= timedelta(days=7)
    masthead("refresh", run_id, "--stop")
    assert workflow(next_refresh) is None

    masthead("refresh", run_id, "--every", "7d")
    assert masthead("delete", run_id).code == 0
    assert workflow(next_refresh) is None
    assert masthead("status", run_id).code == 2


def test_blocking_a_source_names_the_reports_that_cite_it(masthead, run_id, published):
    citing = masthead("source", "block", "example.org", "--json").json
    assert [(report["run_id"], report["version"]) for report in citing] == [
        (run_id, 1),
        (run_id, 2),
    ]
    assert "stays blocked" in masthead("source", "unblock", URL).err
    assert masthead("source", "unblock", "example.org").code == 0
    assert masthead("source", "list", "--json").json == []


def test_stats_add_up_and_an_unknown_price_is_not_zero(masthead, run_id, stored):
    now = datetime.now(UTC)

    def call(name, **fields):
        usual = {"id": name, "step": "k", "agent": "writer", "kind": "chat", "service": "m"}
        return Call(started_at=now, **usual | fields)

    made = [
        call("a", seconds=2, tokens_in=100, tokens_out=10, cost_usd=0.5),
        call("b", seconds=4, tokens_in=50, cost_usd=None, ok=False),
        call("c", cached=True),
    ]
    stored(runs.create, Brief(question="Why?"))
    stored(steps.end, "k", steps.Outcome(calls=made))
    figures = masthead("stats", run_id, "--json").json
    [writer], [service] = figures["agents"], figures["services"]
    assert (writer["tokens_in"], writer["tokens_out"], writer["cost_usd"]) == (150, 10, None)
    assert (service["calls"], service["failures"], service["cache_hits"]) == (2, 1, 1)
    assert service["p95_seconds"] == pytest.approx(3.9)
    assert "unknown" in masthead("stats").out
    assert "unknown" in masthead("status", run_id).out
    workers_of = {agent["id"]: agent["workers"] for agent in masthead("agents", "--json").json}
    assert (workers_of["chief_editor"], workers_of["writer"]) == (0, 1)
