"""A run waits for its user: for answers, for approval, and for a mended worker."""

import shutil

import pytest
from temporalio.client import WorkflowFailureError, WorkflowUpdateFailedError

from benchmarks import harness
from tests.runs.world import body

QUESTIONS = ["Which shore: north or south?", "Which century?"]


def test_answers_shape_the_run_and_an_approval_names_its_outline(masthead, world):
    def plan(reply, user):
        return reply | {"title": "Second thoughts"} if "- think again" in user else reply

    def handle(client):
        return masthead.handle(client, masthead.id)

    world.script |= {"clarify": lambda reply, user: {"questions": QUESTIONS}, "plan": plan}

    asked = masthead.run("--clarify", "--approve", sections=1)
    assert (asked.code, asked.json["questions"]) == (4, QUESTIONS)
    assert f"masthead answer {masthead.id}" in asked.err
    assert not world.requests("search")
    assert masthead("answer", masthead.id, "the", "north", "shore").code == 2

    first = masthead("answer", masthead.id, "the north shore", "--json")
    assert first.code == 4
    assert "north shore" in world.requests("search")[0]["label"]
    assert "the north shore" in world.asked("plan")[0]

    seen = first.json["outline_id"]
    assert masthead("approve", masthead.id, "--of", seen, "--feedback", "think again").code == 4
    stale = masthead("approve", masthead.id, "--of", seen)
    assert (stale.code, "not about the outline" in stale.err) == (2, True)
    with pytest.raises(WorkflowUpdateFailedError):
        masthead.temporal(lambda c: handle(c).execute_update("approve", {"outline_id": seen}))
    assert not world.asked("draft")

    masthead.temporal(lambda client: handle(client).signal("approve", {}))
    harness.wait_for(lambda: world.asked("draft"), "a draft")
    assert masthead("watch", masthead.id).code == 0
    assert masthead.report()["title"] == "Second thoughts"
    assert "the north shore" in world.asked("draft")[0]


def test_a_bug_in_a_workflow_stalls_the_run_until_a_mended_worker_finishes_it(
    masthead, world, tmp_path
):
    faulty = shutil.copytree(harness.ROOT / "workflows", tmp_path / "faulty" / "workflows")
    with (faulty / "panel.py").open("a") as source:
        source.write("\nPanel.review = lambda *_, **__: 1 / 0\n")
    masthead.kill_worker()

    stalled = masthead.run(sections=1, settings={"PYTHONPATH": f"{faulty.parent}:{harness.ROOT}"})
    assert (stalled.code, len(world.asked("draft"))) == (4, 1)
    status = masthead("status", masthead.id, "--json").json
    assert status["status"] == "parked"
    assert "division by zero" in status["message"]

    masthead.kill_worker()
    assert masthead("resume", masthead.id).code == 0
    assert len(body(masthead.report())) == 1
    assert world.repeated() == 0
    assert len(masthead.histories("WorkflowType = 'ChiefEditor'", of=masthead.id)) == 1

    # Bad input is no bug: it fails at once.
    with pytest.raises(WorkflowFailureError):
        masthead.temporal(
            lambda client: client.execute_workflow(
                "ChiefEditor", {"question": ""}, id=f"{masthead.id}-bad", task_queue="masthead"
            )
        )
