"""What earlier releases stored, and the runs that they left in flight, must go on working."""

import gzip
import json

import psycopg
import pytest
from temporalio.client import WorkflowHistory
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import Replayer

from masthead.publishing.formats import publish
from memory import collections, memories, reports, retrieval, runs
from memory.database import Database
from tests.upgrades.record import SAVED
from workflows.registry import WORKFLOWS, sandbox

RELEASES = sorted(path.name for path in SAVED.iterdir())


def saved(release, name):
    return gzip.decompress((SAVED / release / name).read_bytes()).decode()


def histories(release):
    found = json.loads(saved(release, "histories.json.gz"))
    return [WorkflowHistory.from_json(each["id"], each["history"]) for each in found]


@pytest.mark.parametrize("release", RELEASES)
async def test_its_histories_replay(release):
    async def each():
        for history in histories(release):
            yield history

    replayer = Replayer(
        workflows=WORKFLOWS, data_converter=pydantic_data_converter, workflow_runner=sandbox()
    )
    outcome = await replayer.replay_workflows(each(), raise_on_replay_failure=False)

    assert outcome.replay_failures == {}


def test_the_latest_release_saved_a_history_of_every_workflow():
    starts = (
        h.events[0].workflow_execution_started_event_attributes for h in histories(RELEASES[-1])
    )
    assert {start.workflow_type.name for start in starts} == {w.__name__ for w in WORKFLOWS}


@pytest.mark.parametrize("release", RELEASES)
async def test_its_database_opens_whole(release, database_url):
    with psycopg.connect(database_url) as connection:
        connection.execute(saved(release, "database.sql.gz"))

    db = await Database.open(database_url)
    try:
        assert {run.id: run.status for run in await runs.listing(db)} == {
            "finished": "complete",
            "disputed": "partial",
            "parked": "parked",
        }
        assert len(await reports.versions(db, "finished")) == 3
        report = await reports.get(db, "finished", 1)
        assert report.claims[0].text in publish(report, "md").decode()
        assert (await reports.makeup(db, "finished")).published
        assert "Give sums in crowns." in [m.text for m in await memories.listing(db, None)]
        scope = retrieval.Scope((collections.project("lake"),))
        assert await retrieval.search(db, retrieval.Query("ferry"), scope, model=None, limit=1)
    finally:
        await db.close()


async def test_a_database_at_the_first_schema_is_migrated_with_its_rows(database_url):
    with psycopg.connect(database_url) as connection:
        connection.execute(saved(RELEASES[0], "database.sql.gz"))
        later = "runs, records, steps, calls, messages, reports, files, cache, workers, leases"
        connection.execute(f"SET search_path = public; DROP TABLE {later}")
        connection.execute("UPDATE masthead_version SET version_num = '0001'")

    db = await Database.open(database_url)
    try:
        assert await runs.listing(db) == []
        assert "Give sums in crowns." in [m.text for m in await memories.listing(db, None)]
    finally:
        await db.close()
