"""Approval, caps, deadlines, and going on with a run that has stopped."""

import signal

import pytest

from benchmarks import harness
from tests.runs.world import body, section_of


def stall(world, at):
    """Make every model call hang from the first reply with this label on."""

    def hang(reply, user):
        world.faults(rates={"chat": {"hang": 1}}, hang_seconds=2)
        del world.script[at]
        return reply

    world.script[at] = hang


def test_feedback_is_applied_whatever_its_words_and_pages_are_read_meanwhile(masthead, world):
    def plan(reply, user):
        if "- add technology" in user:
            reply["sections"][1]["heading"] = "Technology"
        return reply

    world.script["plan"] = plan

    result = masthead.run("--approve", "--project", masthead.id)
    assert (result.code, result.json["status"]) == (4, "awaiting_approval")
    harness.wait_for(lambda: len(world.requests("search")) == 5, "the outline's searches")
    assert not world.asked("draft")

    assert masthead("approve", masthead.id, "--feedback", "add technology").code == 4
    assert masthead("approve", masthead.id).code == 0
    assert [section["heading"] for section in body(masthead.report())] == ["Origins", "Technology"]
    assert len(world.requests("search")) == 5 + 2  # Each section leaves one question open.
    assert "add technology" in masthead("memory", "list", "--project", masthead.id, "--json").out


def test_an_edited_outline_is_written_as_it_stands(masthead):
    assert masthead.run("--approve").code == 4
    outline = masthead.file("outline.yaml")
    outline.write_text(outline.read_text().replace("heading: Origins", "heading: Before 1700"))

    assert masthead("approve", masthead.id, "--outline", outline).code == 0
    assert body(masthead.report())[0]["heading"] == "Before 1700"


@pytest.mark.parametrize(
    ("option", "cap", "spent"),
    [
        ("--max-tokens", 16_000, lambda usage: usage["tokens_in"] + usage["tokens_out"]),
        ("--budget", 0.1, lambda usage: usage["cost_usd"]),
    ],
)
def test_a_cap_holds_across_sections_and_can_be_raised(masthead, world, option, cap, spent):
    dear = {"FAST_LLM": "openai:gpt-6.2-sol", "SMART_LLM": "openai:gpt-6.2-sol"}

    assert masthead.run(option, cap, sections=4, settings=dear).code == 4
    harness.wait_for(lambda: not masthead.steps("Write", "running"), "the sections to stop")
    assert 0 < spent(masthead("status", masthead.id, "--json").json["usage"]) <= cap

    assert masthead("resume", masthead.id, option, cap * 100).code == 0
    assert world.repeated() == 0


def test_a_deadline_publishes_what_is_ready(masthead, world):
    def never(reply, user):
        if section_of(user) == "Development":
            raise RuntimeError("This section and the probe of its model both fail.")
        return reply

    world.script |= {"draft": never, "probe": lambda reply, user: 1 / 0}

    assert masthead.run("--deadline", "10s").code == 3

    report = masthead.report()
    assert [section["heading"] for section in body(report)] == ["Origins"]
    assert "“Development” was not ready by the deadline." in report["gaps"]


@pytest.mark.parametrize("ending", ["cancelled", "terminated"])
def test_a_run_that_was_ended_resumes_without_paying_again(masthead, world, ending):
    stall(world, at="review")
    assert masthead.run("--detach").code == 0
    harness.wait_for(lambda: masthead.steps("Review"), "a review")

    if ending == "cancelled":
        assert masthead("cancel", masthead.id).code == 0
        assert masthead("status", masthead.id, "--json").json["status"] == "cancelled"
    else:
        masthead.temporal(lambda client: client.get_workflow_handle(masthead.id).terminate())
        masthead.delete_history()  # As when it has expired.
    assert not masthead.file("report.md").exists()
    masthead.sql("DELETE FROM cache")  # The run's own records must be enough.
    world.faults()

    assert masthead("resume", masthead.id).code == 0
    assert harness.is_whole(masthead.report(), sections=2)
    assert world.repeated() == 0
    assert len(world.requests("chat", "plan")) == 1


def test_ctrl_c_detaches_and_an_id_never_makes_two_runs(masthead, world):
    stall(world, at="plan")
    with masthead.start(*masthead.arguments()) as command:
        harness.wait_for(lambda: world.asked("plan"), "the plan")
        command.send_signal(signal.SIGINT)
        _, said = command.communicate(timeout=30)
    assert command.returncode == 130
    assert f"masthead resume {masthead.id}" in said
    world.faults()

    assert masthead.run(question="Something else").code == 2
    assert masthead.run().code == 0
    assert masthead.run().code == 0
    assert len(world.asked("plan")) == 1


def test_at_a_deadline_what_the_fact_checker_has_failed_stays_out(masthead, world):
    def check(reply, user):
        return reply | {"failures": [{"claim": 1, "problem": "It is denied."}]}

    world.script |= {"check": check, "review": lambda *_: 1 / 0, "probe": lambda *_: 1 / 0}

    assert masthead.run("--deadline", "10s", sections=1).code == 3

    report = masthead.report()
    denied = next(gone["text"] for gone in report["removed"] if "It is denied" in gone["reason"])
    assert denied not in [claim["text"] for claim in report["claims"]]
    assert any("lacks a review" in gap for gap in report["gaps"])


def test_a_parked_run_takes_the_engine_that_the_settings_now_name(masthead, world):
    world.faults(rates={"search": {"quota": 1}})
    assert masthead.run(sections=1).code == 4
    other_engine = {"RETRIEVER": "searx", "SEARX_URL": world.url}
    world.faults()

    assert masthead("resume", masthead.id, **other_engine).code == 0
    served = "SELECT DISTINCT service FROM calls WHERE run_id = %s AND kind = 'search' AND ok"
    assert masthead.sql(served, masthead.id) == [("searx",)]
