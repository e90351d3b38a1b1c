"""A file stays for as long as a run cites it, and no longer."""

from datetime import UTC, datetime, timedelta

from masthead.models.brief import Addition, Brief
from masthead.reading.results import read_rows
from memory import collections, erasure
from memory.history import runs
from memory.sources import blocklist, evidence, library, originals, run_sources
from tests.memory.samples import page, sql
from tests.memory.test_document_tables import SALES, add

LIBRARY = collections.library("default")


async def cite(db, run_id, source_id):
    await runs.create(db, run_id, Brief(question="Sales?"))
    await evidence.hold(db, collections.report(run_id), [source_id])
    async with db.begin() as connection:
        await originals.keep(connection, run_id, [source_id])


async def kept(db, run_id, source):
    return [
        await library.get_blob(db, f.blob) for f in await originals.files_of(db, run_id, source)
    ]


async def test_the_file_behind_a_query_outlasts_the_library_but_its_tables_do_not(db):
    await add(db, LIBRARY, "sales.csv", SALES)
    await add(db, LIBRARY, "other.csv", b"Town,Staff\nOslo,3\n")
    result = read_rows("sales.csv", "SELECT 1", [[("total", 5)]], 9)
    await evidence.save(db, result)
    await cite(db, "one", result.source.id)

    await add(db, LIBRARY, "sales.csv", SALES + b"East,1\n")
    await library.remove(db, LIBRARY, ["/sales.csv", "/other.csv"])
    await erasure.erase_loose_documents(db)
    await evidence.sweep(db, timedelta(0))
    assert await kept(db, "one", result.source) == [SALES]
    assert await sql(db, "SELECT count(*) FROM blobs") == 1
    assert await sql(db, "SELECT count(*) FROM data_tables") == 0

    await erasure.delete_run(db, "one")
    assert await sql(db, "SELECT count(*) FROM blobs") == 0


async def test_two_files_with_one_text_each_belong_to_their_own_run(db):
    files = {"one": b"Sales rose.", "two": b"Sales rose.\n\n"}
    for run_id, data in files.items():
        await add(db, collections.docs(run_id), "a.txt", data)
        (source,) = await evidence.sources(db, await evidence.held(db, collections.docs(run_id)))
        await cite(db, run_id, source.id)
    assert await sql(db, "SELECT count(*) FROM sources") == 1
    assert [await kept(db, run_id, source) for run_id in files] == [
        [each] for each in files.values()
    ]

    await erasure.delete_run(db, "one")
    assert await sql(db, "SELECT string_agg(data, '') FROM blobs") == files["two"]
    assert await originals.source_of_run(db, "three", Brief(question="Sales?"), source.id) is None


async def test_a_fetched_pdf_goes_with_the_last_run_that_read_it(db):
    reading = page("https://example.org/annual%20report?id=1", "Sales rose.")
    await evidence.save(db, reading)
    await originals.keep_fetched(db, reading.source.id, b"%PDF-")
    for run_id in ("one", "two"):
        await cite(db, run_id, reading.source.id)
    await erasure.delete_run(db, "one")
    (file,) = await originals.files_of(db, "two", reading.source)
    assert file.name == "annual report.pdf" and await library.get_blob(db, file.blob) == b"%PDF-"
    await erasure.delete_run(db, "two")
    assert await sql(db, "SELECT count(*) FROM blobs") == 0


async def test_a_query_leads_to_the_file_that_replaced_its_namesake(db):
    newer = SALES + b"East,1\n"
    own = collections.docs("one")
    await library.upload(db, own, [("/a/sales.csv", "sales.csv", SALES)])
    await library.upload(db, own, [("/b/sales.csv", "sales.csv", newer)])
    for document in await library.documents(db, own):
        await library.finish(db, document.id, page("", document.path, kind="document"))
    added = Addition(name="sales.csv", path="/b/sales.csv", edition=2, at=datetime.now(UTC))
    await runs.create(db, "one", Brief(question="Sales?", added=(added,)))
    result = read_rows("sales.csv", "SELECT 1", [[("total", 6)]], 9)
    await evidence.save(db, result)
    await cite(db, "one", result.source.id)

    assert await kept(db, "one", result.source) == [newer]


async def test_an_edit_can_cite_neither_a_blocked_page_nor_a_library_that_is_left_out(db):
    await add(db, LIBRARY, "sales.csv", SALES)
    (private,) = await evidence.held(db, LIBRARY)
    pages = [page(f"https://{site}.example/", "Sales rose.") for site in ("good", "bad")]
    for reading in pages:
        await evidence.save(db, reading, [collections.report("one")])
    await blocklist.block(db, "bad.example")
    run, _ = await runs.create(db, "one", Brief(question="Sales?", library=False))

    assert await run_sources.current(db, run) == (pages[0].source.id,)
    assert await originals.source_of_run(db, "one", run.brief, private) is None
