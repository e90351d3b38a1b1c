"""Commands that overlap keep to their own keys, and lose nothing of one another's."""

from benchmarks import harness
from tests.runs.world import TOPIC, World, pages


def embedded(world):
    return sum(request["tokens_in"] for request in world.requests("embedding"))


def test_documents_reach_only_the_server_that_their_own_command_named(masthead, world, worlds):
    worlds.append(other := World())
    (masthead.folder / "first.md").write_text(f"{masthead.id}\n\n{pages()[0].text}")
    (masthead.folder / "second.md").write_text(f"The ferry {masthead.id} is blue.")
    add = ["library", "add", "--project", masthead.id]
    world.faults(rates={"embedding": {"429": 1}}, retry_after=3)

    with masthead.start(*add, "first.md") as first:
        harness.wait_for(lambda: world.ledger()["requests"], "the first command's request")
        masthead.kill_worker()  # So the next worker's own settings are the second command's.
        assert masthead(*add, "second.md", **other.environment()).code == 0
        world.faults()
        assert first.wait(timeout=120) == 0

    assert 0 < embedded(other) < 50 < embedded(world)


def test_a_second_redo_is_refused_and_a_cancelled_one_leaves_the_report_complete(masthead, world):
    secret = "The Aldby ferry on Lake Verna is painted vermilion under its waterline."
    (masthead.folder / "ferry.md").write_text(f"{secret} {pages()[0].text[:900]}")
    assert masthead.run("--docs", "ferry.md", "--no-web", sections=1).code == 0

    answer = masthead("ask", masthead.id, f"How is the ferry on {TOPIC} painted?")
    assert "vermilion" in answer.out
    histories = masthead.histories(of=masthead.id)
    assert any("/ask-" in history.workflow_id for history in histories)
    events = [event.SerializeToString() for history in histories for event in history.events]
    assert not [event for event in events if b"vermilion" in event]

    world.faults(rates={"chat": {"hang": 1}}, hang_seconds=2)
    redos = [masthead.start("redo", masthead.id, "1", wish) for wish in ("Shorter", "Longer")]
    harness.wait_for(lambda: any(redo.poll() for redo in redos), "one redo to be refused")
    assert masthead("cancel", masthead.id).code == 0

    for redo in redos:
        redo.communicate(timeout=60)
    assert sorted(redo.returncode for redo in redos) == [1, 2]
    status = masthead("status", masthead.id, "--json").json
    assert (status["status"], status["version"]) == ("complete", 1)
