"""Earlier releases copied the text of memories into runs, reports and published files."""

import psycopg
import pytest

from memory import erasure
from memory.database import Database
from memory.history import reports
from memory.recollection import forgetting, memories
from memory.sources import library
from tests.memory.samples import tables_holding
from tests.upgrades.releases import RELEASES, saved


@pytest.fixture(params=RELEASES[:2])
def query(request, database_url):
    with psycopg.connect(database_url, autocommit=True) as connection:
        connection.execute(saved(request.param, "database.sql.gz"))
        connection.execute("SET search_path = public")
        yield lambda sql, *values: connection.execute(sql, values or None).fetchall()


def remembered(query, kind):
    rows = query("SELECT DISTINCT text FROM memories WHERE kind = %s ORDER BY text", kind)
    return [text for (text,) in rows]


async def test_the_copies_go_and_the_memories_stay(query, database_url):
    [lesson], [feedback] = remembered(query, "lesson"), remembered(query, "preference")[1:]
    findings = remembered(query, "finding")
    assert "Add the ferry." in feedback
    assert {"runs", "reports", "files", "cache"} <= set(tables_holding(query, lesson))

    db = await Database.open(database_url)
    try:
        assert {table for text in [lesson, *findings] for table in tables_holding(query, text)} == {
            "memories"
        }
        assert tables_holding(query, feedback) == []
        assert await reports.formats(db, "finished", 3) == ("md",)
        assert await reports.published_files(db, "finished", 3) == {}
        assert (await reports.get(db, "finished", 3)).memories

        await library.drop(db, "docs:finished")
        await erasure.erase_loose_documents(db)
        assert remembered(query, "finding") == []
        for memory in await memories.listing(db, None):
            await forgetting.forget(db, memory.id)
        assert tables_holding(query, lesson) == []
        assert (await reports.get(db, "finished", 3)).memories == ()
    finally:
        await db.close()


async def test_what_was_learned_from_a_removed_file_is_erased(query, database_url):
    findings = remembered(query, "finding")
    assert findings and query("DELETE FROM documents RETURNING id")

    await (await Database.open(database_url)).close()

    assert not [text for text in findings if tables_holding(query, text)]
    assert remembered(query, "preference") == ["Give sums in crowns."]
