"""What earlier releases stored, and the runs that they left in flight, must go on working."""

import psycopg
import pytest

from masthead.publishing.formats import publish
from memory import collections
from memory.database import Database
from memory.history import reports, runs
from memory.recollection import memories
from memory.search import retrieval
from tests.upgrades.releases import RELEASES, saved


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
        assert (await reports.parts(db, "finished")).published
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
