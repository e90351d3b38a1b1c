"""Approval, caps, deadlines, and going on with a run that has stopped."""

import re
import signal

from benchmarks import harness
from tests.runs.world import body, section_of


def stall(world, at):
    """Make every model call hang from the first reply with this label on."""

    def hang(reply, user):
        world.faults(rates={"chat": {"hang": 1}}, hang_seconds=2)
        del world.script[at]
        return reply

    world.script[at] = hang


def test_feedback_and_edits_shape_an_outline_while_its_pages_are_read(masthead, world):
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
    outline = masthead.file("outline.yaml")
    outline.write_text(outline.read_text().replace("heading: Origins", "heading: Before 1700"))
    assert masthead("approve", masthead.id, "--outline", outline).code == 0
    assert [each["heading"] for each in body(masthead.report())] == ["Before 1700", "Technology"]
    assert len(world.requests("search")) == 5 + 2  # Each section leaves one question open.


def test_each_cap_holds_across_sections_and_can_be_raised(masthead, world):
    dear = {"FAST_LLM": "openai:gpt-6.2-sol", "SMART_LLM": "openai:gpt-6.2-sol"}

    def usage():
        harness.wait_for(lambda: not masthead.steps("Write", "running"), "the sections to stop")
        return masthead("status", masthead.id, "--json").json["usage"]

    assert masthead.run("--max-tokens", 16_000, sections=4, settings=dear).code == 4
    first = usage()
    assert 0 < first["tokens_in"] + first["tokens_out"] <= 16_000

    assert masthead("resume", masthead.id, "--max-tokens", 10**6, "--budget", 0.15).code == 4
    assert first["cost_usd"] < usage()["cost_usd"] <= 0.15

    assert masthead("resume", masthead.id, "--budget", 10).code == 0
    assert world.repeated() == 0


def test_a_deadline_publishes_what_is_ready_without_what_the_fact_checker_failed(masthead, world):
    drafts = {}

    def draft(reply, user):
        drafts[section_of(user)] = reply
        return 1 / 0 if section_of(user) == "Development" else reply

    def check(reply, user):
        opening = re.search(r"^S\d+: (.*?) ?\[", user, re.M)[1].rstrip(".")
        denial = {"failures": [{"claim": 1, "problem": "It is denied."}]}
        return reply | denial if drafts.get("Turning points", "").startswith(opening) else reply

    def review(reply, user):
        return 1 / 0 if section_of(user) == "Turning points" else reply

    world.script |= {"draft": draft, "check": check, "review": review}
    world.script["probe"] = lambda *_: 1 / 0  # So that a failing call passes for an outage.

    assert masthead.run("--deadline", "25s", sections=3).code == 3

    report = masthead.report()
    assert [section["heading"] for section in body(report)] == ["Origins", "Turning points"]
    assert report["sections"][0]["role"] == "introduction"
    assert "“Development” was not ready by the deadline." in report["gaps"]
    assert any("Turning points" in gap and "lacks a review" in gap for gap in report["gaps"])
    denied = next(gone["text"] for gone in report["removed"] if "It is denied" in gone["reason"])
    assert denied not in [claim["text"] for claim in report["claims"]]


def test_a_run_that_was_cancelled_or_terminated_resumes_without_paying_again(masthead, world):
    def resume(*options):
        assert not masthead.file("report.md").exists()
        masthead.sql("DELETE FROM cache")  # The run's own records must be enough.
        world.faults()
        return masthead("resume", masthead.id, *options)

    stall(world, at="review")
    assert masthead.run("--detach").code == 0
    harness.wait_for(lambda: masthead.steps("Review"), "a review")
    assert masthead("cancel", masthead.id).code == 0
    assert masthead("status", masthead.id, "--json").json["status"] == "cancelled"

    stall(world, at="revise")
    assert resume("--detach").code == 0
    harness.wait_for(lambda: masthead.steps("Revise"), "a revision")
    masthead.temporal(lambda client: masthead.handle(client, masthead.id).terminate())
    masthead.delete_history()  # As when it has expired.

    assert resume().code == 0
    assert harness.is_whole(masthead.report(), sections=2)
    assert world.repeated() == 0
    assert len(world.requests("chat", "plan")) == 1


def test_ctrl_c_detaches_and_an_id_never_makes_two_runs(masthead, world):
    stall(world, at="plan")
    with masthead.start(*masthead.arguments(sections=1)) as command:
        harness.wait_for(lambda: world.asked("plan"), "the plan")
        command.send_signal(signal.SIGINT)
        _, said = command.communicate(timeout=30)
    assert command.returncode == 130
    assert f"masthead resume {masthead.id}" in said
    world.faults()

    assert masthead.run(question="Something else", sections=1).code == 2
    assert masthead.run(sections=1).code == 0
    assert masthead.run(sections=1).code == 0
    assert len(world.asked("plan")) == 1


def test_a_parked_run_takes_the_engine_that_the_settings_now_name(masthead, world):
    world.faults(rates={"search": {"quota": 1}})
    assert masthead.run(sections=1).code == 4
    other_engine = {"RETRIEVER": "searx", "SEARX_URL": world.url}
    world.faults()

    assert masthead("resume", masthead.id, **other_engine).code == 0
    served = "SELECT DISTINCT service FROM calls WHERE run_id = %s AND kind = 'search' AND ok"
    assert masthead.sql(served, masthead.id) == [("searx",)]
