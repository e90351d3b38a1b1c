import asyncio
from datetime import timedelta

import pytest

from masthead.errors import InputError, Unreadable
from masthead.models.evidence import PageBox
from masthead.models.report import Skipped
from masthead.reading.passages import Block, Content
from memory import erasure
from memory.search.retrieval import Query, Scope, search
from memory.sources import evidence, library
from tests.memory.samples import document, sql, texts

OURS, THEIRS = "library:ours", "library:theirs"
PLAN = ("/files/plan.txt", "plan.txt", b"The budget is 40.")


async def index(db, collection):
    waiting = await library.pending(db, collection, 100)
    for file in waiting:
        words = (await library.content(db, file.id)).decode()
        await library.finish(db, file.id, document(file.name, words))
    return len(waiting)


async def budgets(db, collection):
    return texts(await search(db, Query("budget"), Scope((collection,)), model=None, limit=9))


async def test_only_new_or_changed_content_is_read(db):
    assert await library.upload(db, OURS, [PLAN]) == (1, 0)
    assert await index(db, OURS) == 1
    assert await library.upload(db, OURS, [PLAN]) == (0, 1)
    assert await index(db, OURS) == 0

    assert await library.upload(db, OURS, [(*PLAN[:2], b"The budget is 50.")]) == (1, 0)
    assert await index(db, OURS) == 1
    assert await budgets(db, OURS) == ["The budget is 50."]
    [listed] = await library.documents(db, OURS)
    assert (listed.path, listed.state, listed.passages) == (PLAN[0], "indexed", 1)


async def test_projects_share_the_work_of_reading_but_not_their_documents(db):
    await library.upload(db, OURS, [PLAN])
    await index(db, OURS)
    assert await budgets(db, THEIRS) == []
    await library.upload(db, THEIRS, [("/elsewhere/plan.txt", *PLAN[1:])])
    assert await index(db, THEIRS) == 0

    await library.drop(db, OURS)
    await evidence.sweep(db, timedelta(0))
    assert (await budgets(db, OURS), await library.documents(db, OURS)) == ([], [])
    assert await budgets(db, THEIRS) == ["The budget is 40."]


async def test_a_file_replaced_while_being_read_does_not_come_back(db):
    await library.upload(db, OURS, [PLAN])
    [old] = await library.pending(db, OURS, 9)
    await library.upload(db, OURS, [(*PLAN[:2], b"The budget is 50.")])
    await library.finish(db, old.id, document("plan.txt", "The budget is 40."))
    assert await budgets(db, OURS) == []
    with pytest.raises(Unreadable, match="replaced"):
        await library.content(db, old.id)


async def test_skipped_files_are_listed_with_their_reasons(db, monkeypatch):
    monkeypatch.setattr(library, "MAX_FILE_BYTES", 20)
    await library.upload(db, OURS, [("/a\udcff", "a\udcff", b""), ("/b", "b", bytes(21))])
    [empty] = await library.pending(db, OURS, 9)
    await library.skip(db, empty.id, "it is empty")
    assert [(d.state, d.reason) for d in await library.documents(db, OURS)] == [
        ("skipped", "it is empty"),
        ("skipped", "It is larger than 100 MB. Split it."),
    ]


async def test_a_copy_under_another_path_outlasts_the_removal_of_a_file(db):
    await library.upload(db, OURS, [(path, *PLAN[1:]) for path in ("/a/plan.txt", "/b/plan.txt")])
    await index(db, OURS)
    await library.remove(db, THEIRS, ["/b/plan.txt"])
    await library.remove(db, OURS, ["/a/plan.txt"])
    assert await budgets(db, OURS) == ["The budget is 40."]
    await library.remove(db, OURS, ["/b/plan.txt"])
    assert await budgets(db, OURS) == []


@pytest.mark.parametrize("fault", ["damaged", "refused"])
async def test_a_copy_that_cannot_be_read_replaces_nothing(db, fault):
    await library.upload(db, OURS, [PLAN])
    await index(db, OURS)
    if fault == "refused":
        await library.refuse(db, OURS, {PLAN[0]: Skipped(name=PLAN[1], reason="It is broken.")})
    else:
        await library.upload(db, OURS, [(*PLAN[:2], b"\0\0")])
        [damaged] = await library.pending(db, OURS, 9)
        await library.skip(db, damaged.id, "It is broken.")
    await erasure.erase_loose_documents(db)

    assert await budgets(db, OURS) == ["The budget is 40."]
    [kept] = await library.documents(db, OURS)
    assert await library.content(db, kept.id) == PLAN[2]
    assert kept.is_outdated and "It is broken." in kept.reason
    await library.upload(db, OURS, [PLAN])
    assert [(d.state, d.reason) for d in await library.documents(db, OURS)] == [("indexed", "")]


async def test_a_template_outlives_the_sweep_and_a_removed_file_does_not(db):
    template = await library.put_blob(db, b"template")
    await library.upload(db, OURS, [PLAN, ("/t", "t", b"template")])
    await library.drop(db, OURS)
    await evidence.sweep(db, timedelta(0))
    assert await library.get_blob(db, template) == b"template"
    assert await sql(db, "SELECT count(*) FROM blobs") == 1
    with pytest.raises(InputError, match="Upload it again"):
        await library.get_blob(db, "unknown")


async def test_workers_may_upload_and_index_the_same_files_at_once(db):
    files = [(f"/{n}", f"{n}.txt", f"Budget {n}".encode()) for n in range(6)]

    async def work(collection, order):
        counts = await library.upload(db, collection, files[::order])
        await index(db, collection)
        return counts.new

    new = await asyncio.gather(*(work(c, order) for c in (OURS, THEIRS) for order in (1, -1)))
    assert sum(new) == 12
    assert len(await budgets(db, OURS)) == len(await budgets(db, THEIRS)) == 6


async def test_a_file_that_an_older_reader_read_is_read_again_when_it_is_added(db, monkeypatch):
    monkeypatch.setattr(library, "READER_VERSION", 1)
    for collection in (OURS, THEIRS):
        await library.upload(db, collection, [PLAN])
        await index(db, collection)
    monkeypatch.undo()
    assert await library.upload(db, OURS, [PLAN]) == (1, 0)
    [file] = await library.pending(db, OURS, 9)
    await library.finish(
        db, file.id, Content([Block("The budget is 4.", ocr=True)]).reading(name="a")
    )
    [found] = await search(db, Query("budget"), Scope((OURS,)), model=None, limit=9)
    assert (found.passage.text, found.passage.ocr) == ("The budget is 4.", True)


async def test_a_passage_keeps_its_id_and_gains_its_place_when_it_is_read_again(db):
    boxes = (PageBox(page=2, left=0.1, top=0.2, right=0.5, bottom=0.25),)
    placed = Block("Rent: 4", "page 2", table=3, locate=lambda _: boxes)
    old = Content([Block("Rent: 4", "page 2")]).reading(name="a", file="old.pdf")
    again, new = (Content([placed]).reading(name="a", file=name) for name in ("old.pdf", "new.pdf"))
    for reading in (old, again, new):
        await evidence.save(db, reading)
    found = await evidence.excerpts(db, [old.passages[0].id, new.passages[0].id])
    assert [(e.passage.boxes, e.passage.table) for e in found.values()] == [(boxes, 3)] * 2


async def test_a_skipped_file_is_tried_again_and_a_refused_one_is_listed_once(db):
    file = ("/a.txt", "a.txt", b"Sales rose.")
    await library.upload(db, "a", [file])
    [document] = await library.pending(db, "a", 9)
    await library.skip(db, document.id, "OCR could not be downloaded.")
    await library.upload(db, "a", [file])
    await library.note_progress(db, document.id, "page 2")
    assert await library.backlog(db, "a") == (1, ["a.txt: page 2."])

    for _ in range(2):
        await library.refuse(db, "a", {"/a.txt": Skipped(name="a.txt", reason="Too large.")})
    [document] = await library.documents(db, "a")
    assert (document.state, document.reason) == ("skipped", "Too large.")


async def test_a_stored_copy_that_an_older_reader_read_is_read_again_once(db, monkeypatch):
    monkeypatch.setattr(library, "READER_VERSION", 1)
    await library.upload(db, OURS, [PLAN])
    await index(db, OURS)
    monkeypatch.undo()
    assert await library.read_outdated_again(db, OURS) == 1
    assert len(await library.pending(db, OURS, 9)) == 1
    assert await library.read_outdated_again(db, OURS) == 0
    await index(db, OURS)
    assert await library.read_outdated_again(db, OURS) == 0
    assert [document.state for document in await library.documents(db, OURS)] == ["indexed"]
