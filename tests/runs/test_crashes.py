"""A quick, seeded share of the trials in benchmarks/faults.py and benchmarks/load.py."""

import pytest

from benchmarks import harness, load
from benchmarks.faults import Trials, leaked_keys
from tests.runs.world import TOPIC, World


@pytest.fixture(scope="module")
def trials(tmp_path_factory, worlds):
    worlds.append(world := World(time_scale=0.2))
    with harness.installation(tmp_path_factory.mktemp("crashes"), world.environment()) as masthead:
        options = ["--words", 240, "--format", "md"]
        yield Trials(masthead, world, topic=TOPIC, sections=2, options=options)


@pytest.mark.parametrize(
    ("victim", "after"),
    [("postgres", "plan"), ("temporal", "draft"), ("all", "revise")],
)
def test_a_killed_process_costs_no_finished_call(trials, victim, after):
    def moment():
        harness.wait_for(lambda: trials.rig.requests("chat", after), f"a {after}")

    whole, acknowledged_repeated, _ = trials.kill(victim, moment)

    assert whole
    assert acknowledged_repeated == 0


def test_resuming_a_run_that_is_just_closing_is_no_error(trials):
    masthead, (run_id, command) = trials.masthead, trials.begin()
    masthead("up")
    masthead.sql(
        "CREATE SEQUENCE refusals; CREATE FUNCTION away() RETURNS trigger LANGUAGE plpgsql AS "
        "'BEGIN PERFORM nextval(''refusals''); RAISE cannot_connect_now; END'; "
        "CREATE TRIGGER away BEFORE UPDATE ON runs FOR EACH ROW "
        "WHEN (NEW.status = 'complete') EXECUTE FUNCTION away()"
    )
    try:
        masthead(*command, "--detach")
        harness.wait_for(lambda: masthead.sql("SELECT is_called FROM refusals")[0][0], "its close")
        resumed = masthead("resume", run_id, "--detach")
    finally:
        masthead.sql("DROP FUNCTION away CASCADE; DROP SEQUENCE refusals")

    assert resumed.code == 0, resumed.err
    assert trials.is_whole(run_id, masthead("watch", run_id))


def test_a_total_outage_is_waited_out(trials):
    assert trials.outage(5, after="plan")


def test_no_key_is_in_any_file_row_or_history(trials):
    assert trials.park("401")[1]
    assert leaked_keys(trials.masthead) == []

    key = trials.masthead.environment["OPENAI_API_KEY"]
    trials.masthead.sql("UPDATE runs SET message = %s", key)
    assert "runs" in leaked_keys(trials.masthead)  # So the search can find one.


def test_workers_that_share_no_disk_take_over_from_one_another(tmp_path, worlds):
    worlds.append(world := World(time_scale=0.5))
    brief = {"question": TOPIC, "sections": 2, "words": 300, "formats": ["md"], "fresh": True}
    briefs = {f"run-{number}": brief for number in range(3)}

    with load.cluster(tmp_path, world.environment()) as (client, workers):
        whole, _ = load.takeover(client, world, workers[0], briefs)

        assert whole == 3
        assert client("resume", "run-0").code == 0
        assert (client.folder / "outputs" / "run-0" / "report.md").exists()
        assert client.stack.running() == {}


def test_a_capability_that_nobody_serves_is_named_and_awaited(tmp_path, world):
    others = ["coordinate", "plan", "search", "read", "rank", "write", "review", "remember"]
    with harness.installation(tmp_path, world.environment()) as masthead:
        options = [word for name in others for word in ("--capability", name)]
        workers = [masthead.start("worker", *options)]
        try:
            harness.wait_for(lambda: "serves" in workers[0].stderr.readline(), "the worker")
            command = masthead.start("run", TOPIC, "--sections", 1, "--format", "md")
            workers.append(command)
            assert any("--capability publish" in line for line in command.stderr)
            workers.append(masthead.start("worker", "--capability", "publish"))
            command.communicate(timeout=120)
            assert command.returncode == 0
        finally:
            for process in workers:
                process.kill()
                process.communicate()
