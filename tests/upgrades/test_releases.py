"""What earlier releases stored, and the runs that they left in flight, must go on working."""

import json

import psycopg
import pytest

from masthead.agents.chief_editor import as_published
from masthead.models.draft import Draft
from masthead.publishing.edits.merging import merged
from masthead.publishing.formats import publish
from masthead.publishing.lasting_ids import with_lasting_ids
from masthead.publishing.loading.files import load_report
from masthead.publishing.loading.returned import returned, version_of
from masthead.publishing.report_json import as_json
from masthead.wording import plain
from memory import collections
from memory.database import Database
from memory.grids import loading
from memory.history import answers, reports, runs, steps
from memory.recollection import memories
from memory.search import retrieval
from memory.sources import library, originals
from tests.publishing.samples import report_of
from tests.upgrades.releases import RELEASES, exported_reports, saved


def check_opens_whole(record, report):
    view = as_json(report).model_dump(mode="json")
    for key in ("sections", "charts", "claims"):
        assert still_has(view[key], record[key]), key


async def check_ids_outlast_the_release(db):
    earlier = await reports.sentences(db, "finished")
    latest = (await reports.get(db, "finished")).claims
    kept = latest[-1]
    following = report_of([("A", "body", f"⟦New.¦⟧ ⟦{kept.text}¦⟧")])
    new, same = with_lasting_ids(following, earlier).claims
    assert same.id in {claim.id for claim in latest if claim.text == kept.text}
    assert new.id not in {sentence.id for sentence in earlier}


async def check_its_file_can_be_edited(db, files, lists_memories):
    """As that release printed it. An upgrade erases the stored copy if the run had memories."""
    latest = await reports.get(db, "finished")
    for version, copy in ((1, files[1]), (latest.version, None)):
        text = files[version].decode().replace("\n## Conclusion", "\nMine.\n\n## Conclusion")
        assert version_of(text, latest) == version
        file = returned(text, [(await reports.get(db, "finished", version), copy)])
        edited = merged(file.base, file.mine, latest, iter(["c900"])).report
        assert [claim for claim in edited.claims if claim.id != "c900"] == list(latest.claims)
        assert len(edited.claims) == len(latest.claims) + 1
        # Without the copy, the list of memories cannot be told from something that the user typed.
        is_stray = lists_memories and not copy
        assert file.strays[:1] == (("### Memories that shaped it",) if is_stray else ())
        assert all(section.part for section in edited.sections)


async def check_its_drafts_still_publish(db, run_id):
    """A redo assembles the other sections again from their stored drafts."""
    results = (await reports.parts(db, run_id)).published
    stored = await steps.recorded(db, run_id, *(result.draft for result in results))
    drafts = as_published({r.part: Draft.model_validate(stored[r.draft]) for r in results})
    now = {(plain(s.text), s.status) for draft in drafts.values() for s in draft.statements}
    assert {(c.text, c.status) for c in (await reports.get(db, run_id)).claims} <= now


@pytest.mark.parametrize("release", RELEASES)
async def test_its_database_opens_whole(release, database_url, tmp_path):
    with psycopg.connect(database_url) as connection:
        connection.execute(saved(release, "database.sql.gz"))
        records = exported_reports(release, connection)
        printed = "SELECT version, data FROM public.files WHERE (run_id, format) = (%s, 'md')"
        files = dict(connection.execute(printed, ["finished"]).fetchall())

    db = await Database.open(database_url)
    try:
        assert {run.id: run.status for run in await runs.listing(db)}.items() >= {
            ("finished", "complete"),
            ("disputed", "partial"),
            ("parked", "parked"),
        }
        assert len(await reports.versions(db, "finished")) == 3
        report = await reports.get(db, "finished", 1)
        assert report.claims[0].text in publish(report, "md").decode()
        for record in records:
            check_opens_whole(record, await reports.get(db, record["run_id"], record["version"]))
            (tmp_path / "report.json").write_text(json.dumps(record))
            check_opens_whole(record, load_report(tmp_path / "report.json"))
        await check_ids_outlast_the_release(db)
        await check_its_file_can_be_edited(db, files, lists_memories=release in RELEASES[:2])
        for run_id in ("finished", "disputed"):
            await check_its_drafts_still_publish(db, run_id)
        assert "Give sums in crowns." in [m.text for m in await memories.listing(db, None)]
        scope = retrieval.Scope((collections.project("lake"),))
        assert await retrieval.search(db, retrieval.Query("ferry"), scope, model=None, limit=1)
    finally:
        await db.close()


@pytest.mark.parametrize("release", RELEASES[2:])
async def test_its_edits_answers_originals_and_grids_open_whole(release, database_url):
    with psycopg.connect(database_url) as connection:
        connection.execute(saved(release, "database.sql.gz"))
    (exported,) = json.loads(saved(release, "exports.json.gz"))["grids"]

    db = await Database.open(database_url)
    try:
        memo = await reports.get(db, "edited")
        assert (memo.shape, memo.editing.undoable) == ("memo", (2,))
        assert [claim.text for claim in memo.claims if claim.author == "user"] == [
            "We ought to renew both leases in spring."
        ]
        (asked,) = await answers.listing(db, "edited")
        (answer,) = (await steps.recorded(db, "edited", asked.answer.record)).values()
        assert reports.from_record(answer).claims
        (kept,) = await originals.files_of(db, "edited", memo.sources[0])
        assert (await library.get_blob(db, kept.blob)).startswith(b"%PDF")
        grid = (await loading.load(db, "leases")).model_dump(mode="json")
        assert [row["cells"][0]["value"] for row in grid["rows"]] == [1200, 975]
        for key in ("columns", "rows", "passages", "sources"):
            assert still_has(grid[key], exported[key]), key
    finally:
        await db.close()


def still_has(now, then):
    """Later releases may add keys, but may change none."""
    if isinstance(then, dict):
        return all(key in now and still_has(now[key], then[key]) for key in then)
    if isinstance(then, list):
        return len(now) == len(then) and all(map(still_has, now, then))
    return now == then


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
