"""A quick share of the trials in benchmarks/{faults,kills}.py, in a home of their own."""

import os
import signal

import pytest

from benchmarks import harness
from benchmarks.faults import SERVICES, Trials, leaked_keys
from tests.runs import forking
from tests.runs.world import TOPIC, World

OLDEST_OPEN_STEP = """SELECT coalesce(extract(epoch FROM clock_timestamp() - min(started_at)), 0)
FROM steps WHERE run_id = %s AND state <> 'done'"""


@pytest.fixture(scope="module")
def trials(tmp_path_factory, worlds):
    worlds.append(world := World(time_scale=0.2))
    masthead = forking.Installation(tmp_path_factory.mktemp("crashes"), world.environment())
    options = ["--words", 240, "--format", "md"]
    yield Trials(masthead, world, topic=TOPIC, sections=2, options=options)
    masthead.stack.down()


def test_no_killed_process_costs_a_finished_call(trials):
    masthead, world, (run_id, command) = trials.masthead, trials.rig, trials.begin()
    finished = set()

    def has_finished(label):
        """A reply that came before any open step began belongs to a step that is stored."""
        ledger = world.ledger()
        stored = ledger["now"] - float(masthead.sql(OLDEST_OPEN_STEP, run_id)[0][0])
        paid = [r for r in ledger["requests"] if r["kind"] in SERVICES and r["status"] == 200]
        calls = [request for request in paid if request["end"] < stored]
        finished.update((request["hash"], request["end"]) for request in calls)
        return any(request["label"] == label for request in calls)

    def kill(*victims, after):
        harness.wait_for(lambda: world.asked(after) and has_finished(after), f"a {after}", 120)
        pids = masthead.stack.running() | {"command": attached.pid}
        for victim in victims:
            os.kill(pids[victim], signal.SIGKILL)

    with masthead.start(*command) as attached:
        try:
            kill("postgres", after="plan")
            kill("temporal", after="draft")
            kill("command", "worker", "temporal", "postgres", after="revise")
        finally:
            attached.kill()

    assert trials.is_whole(run_id, masthead("resume", run_id))
    assert not [
        again
        for again in world.ledger()["requests"]
        if any(again["hash"] == same and again["start"] > end for same, end in finished)
    ]


def test_a_total_outage_is_waited_out_and_resuming_a_closing_run_is_no_error(trials):
    masthead, world, (run_id, command) = trials.masthead, trials.rig, trials.begin()
    masthead("up")
    masthead.sql(
        "CREATE SEQUENCE refusals; CREATE FUNCTION away() RETURNS trigger LANGUAGE plpgsql AS "
        "'BEGIN PERFORM nextval(''refusals''); RAISE cannot_connect_now; END'; "
        "CREATE TRIGGER away BEFORE UPDATE ON runs FOR EACH ROW "
        "WHEN (NEW.status = 'complete') EXECUTE FUNCTION away()"
    )
    try:
        masthead(*command, "--detach")
        harness.wait_for(lambda: world.requests("chat", "plan"), "the plan")
        world.faults(outage_seconds=5)
        refused = "SELECT is_called FROM refusals"
        harness.wait_for(lambda: masthead.sql(refused)[0][0], "its close", 120)
        resumed = masthead("resume", run_id, "--detach")
    finally:
        masthead.sql("DROP FUNCTION away CASCADE; DROP SEQUENCE refusals")

    assert any(request["fault"] for request in world.ledger()["requests"])
    assert resumed.code == 0, resumed.err
    assert trials.is_whole(run_id, masthead("watch", run_id))


def test_no_key_is_in_any_file_row_or_history(trials):
    assert trials.park("401")[1]
    assert leaked_keys(trials.masthead) == []

    key = trials.masthead.environment["OPENAI_API_KEY"]
    trials.masthead.sql("UPDATE runs SET cause = to_jsonb(%s::text)", key)
    assert "runs" in leaked_keys(trials.masthead)  # So the search can find one.
