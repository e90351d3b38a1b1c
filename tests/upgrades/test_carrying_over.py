"""Work that an earlier release left open goes on from its records, with nothing asked."""

import asyncio
import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import psycopg
import pytest
from temporalio.client import (
    Client,
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleIntervalSpec,
    ScheduleSpec,
)

from activities.temporal import carrying_over, executions, schedules
from benchmarks import harness
from masthead import RELEASE
from memory.coordination import workers
from memory.database import Database
from tests.reading.files import unzipped
from tests.runs import forking
from tests.runs.replaying import replay
from tests.runs.world import TOPIC, World, body
from tests.upgrades.releases import saved

# What 0.2.0 printed for the outline of the saved run `parked`.
OUTLINE_ID = "113a7917"
QUESTION = f"Who ran the ferry on {TOPIC}?"
RUNS = "SELECT id, status FROM runs WHERE id <> 'disputed'"
WAITING = {"parked": "parked", "waiting": "awaiting_approval", "asking": "awaiting_approval"}


@pytest.fixture
def world():
    yield (world := World())
    world.close()


@pytest.fixture
def masthead(tmp_path, world):
    """A home with 0.2.0's saved database, and plain open workflows as that release left them."""
    masthead = forking.Installation(tmp_path, world.environment() | {"EMBEDDING": "none"})
    try:
        servers = masthead.stack.ensure_servers()
        with psycopg.connect(servers.database_url) as connection:
            connection.execute(saved("0.2.0", "database.sql.gz"))
        copy_run(masthead, "waiting", "awaiting_approval", approve=True)
        questions = [{"question": "Which shore?"}]
        copy_run(masthead, "asking", "awaiting_approval", clarify=True, clarifications=questions)
        copy_run(masthead, "killed", "running")
        masthead.sql("UPDATE runs SET outline_state = 'proposed' WHERE id = 'waiting'")
        masthead.sql("UPDATE runs SET outline = NULL WHERE id = 'asking'")
        masthead.sql("DELETE FROM cache")
        asyncio.run(leave_open(servers.temporal))
        yield masthead
    finally:
        masthead.stack.down()


def copy_run(masthead, run_id, status, **brief):
    masthead.sql(
        "INSERT INTO runs (id, status, brief, outline, outline_state, started_on) "
        "SELECT %s, %s, brief || %s, outline, outline_state, started_on FROM runs "
        "WHERE id = 'parked'",
        *(run_id, status, json.dumps(brief)),
    )
    masthead.sql(
        "INSERT INTO holdings (collection, source) SELECT 'run:' || %s, source FROM holdings "
        "WHERE collection = 'run:parked'",
        run_id,
    )


async def leave_open(address):
    client = await Client.connect(address)
    starts = [("ChiefEditor", {"question": TOPIC}, run) for run in [*WAITING, "killed"]]
    starts += [("Ask", {"run_id": "finished", "question": QUESTION}, "finished/ask-1")]
    for workflow, job, id in starts:
        await client.start_workflow(workflow, job, id=id, task_queue="masthead")
    action = ScheduleActionStartWorkflow(
        "Refresh", "finished", id="finished/refresh", task_queue="masthead"
    )
    weekly = ScheduleSpec(intervals=[ScheduleIntervalSpec(timedelta(days=7))])
    await client.create_schedule("refresh/finished", Schedule(action, weekly))
    while (await client.count_workflows()).count < len(starts) or not [
        each async for each in await client.list_schedules()
    ]:
        await asyncio.sleep(0.1)


def carry_over_here(masthead):
    url = masthead.stack.ensure_database()

    async def carry_over(client):
        db = await Database.open(url)
        try:
            await carrying_over.carry_over(db, client, print)
        finally:
            await db.close()

    masthead.temporal(carry_over)


def test_open_work_survives_two_upgrades_a_kill_and_two_commands(masthead, world, monkeypatch):
    async def die(*_, **__):
        raise SystemError("Killed, with the old executions ended and no new one started.")

    with monkeypatch.context() as patch, pytest.raises(SystemError):
        patch.setattr(executions, "start_run", die)
        carry_over_here(masthead)
    with ThreadPoolExecutor() as pool:
        assert [each.code for each in pool.map(masthead, ["up", "list"])] == [0, 0]

    assert masthead("watch", "killed").code == 0
    answer = masthead.temporal(lambda client: masthead.handle(client, "finished/ask-1").result())
    assert answer["record"]
    assert dict(masthead.sql(RUNS)) == WAITING | {"killed": "complete", "finished": "complete"}
    assert not masthead.sql("SELECT 1 FROM calls WHERE run_id IN ('waiting', 'asking')")
    assert masthead.temporal(lambda client: schedules.next_refresh(client, "finished"))

    def plain():
        ids = " ".join(masthead.temporal(every_id))
        return re.findall("|".join([*WAITING, "killed", "finished"]), ids)

    harness.wait_for(lambda: not plain(), "the plain histories to go", 20)

    # The next release finds sealed work, and will not share it with this one's workers.
    harness.quiet(masthead)
    with monkeypatch.context() as patch:
        for module in (carrying_over, workers):
            patch.setattr(module, "RELEASE", "99.0.0")
        patch.setattr(carrying_over, "_PATIENCE_SECONDS", 0.5)
        with pytest.raises(carrying_over.OlderWorkers):
            carry_over_here(masthead)
        masthead.stack._worker.stop()
        carry_over_here(masthead)
    assert "99.0.0 has taken over" in masthead("cancel", "waiting").err
    masthead.sql("UPDATE release SET name = %s", RELEASE)
    assert len(masthead.histories(of="waiting")) == 2

    ended = masthead.sql("SELECT key FROM steps WHERE run_id = 'parked' AND state = 'done'")
    assert masthead("approve", "waiting", "--of", OUTLINE_ID).code == 0
    assert masthead("answer", "asking", "The north shore").code == 0
    assert "The north shore" in world.asked("plan")[0]
    assert masthead("resume", "parked").code == 0
    [(outline,)] = masthead.sql("SELECT outline FROM runs WHERE id = 'parked'")
    for run_id in ("parked", "waiting", "killed"):
        headings = [each["heading"] for each in body(masthead.report(run_id))]
        assert headings == [plan["heading"] for plan in outline["sections"]]
    assert len(world.asked("plan")) == 1
    looked_up = "SELECT step, count(*) FROM calls WHERE run_id = 'parked' AND kind = ANY(%s) "
    calls = dict(masthead.sql(looked_up + "AND ok GROUP BY step", ["search", "page"]))
    assert {calls[key] for (key,) in ended if key in calls} == {1}

    assert masthead("export", "finished", "--format", "md").code == 0
    old = masthead.report("finished")
    mine = "We ought to buy the ferry."
    assert masthead("edit", "finished", old["claims"][-1]["id"], mine).code == 0
    excluded = old["sources"][0]
    redone = masthead("redo", "finished", "--exclude", excluded["url"] or excluded["file"])
    assert redone.code == 0, redone.err
    new = masthead.report("finished")
    assert excluded["id"] not in [source["id"] for source in new["sources"]]
    assert {c["id"] for c in new["claims"]} & {c["id"] for c in old["claims"]}
    assert [c["text"] for c in new["claims"] if c["author"] == "user"] == [mine]
    assert masthead("export", "finished", "--format", "zip").code == 0
    packed = unzipped((masthead.folder / "outputs/finished/report.zip").read_bytes())
    assert mine in packed["report.html"].decode()
    assert sum(name.endswith("/cited.html") for name in packed) == len(new["sources"])
    assert replay(masthead) >= {"ChiefEditor", "Section", "Reflection", "Ask"}


async def every_id(client):
    schedulers = "TemporalNamespaceDivision = 'TemporalScheduler'"
    return [each.id for query in (None, schedulers) async for each in client.list_workflows(query)]
