"""A document is read only where it was given, as it is now, and for as long as it is wanted."""

import os
import shlex
import shutil
from datetime import timedelta

import docx
import pytest
from sqlalchemy import text

from masthead.reading.documents import read_document
from masthead.tabular.files import read_with_tables
from memory import collections, erasure
from memory.history import runs
from memory.sources import document_tables, evidence, library
from starter.app.documents import Upload
from starter.app.errors import Conflict
from starter.app.knowledge import library as shelves


@pytest.fixture
def papers(tmp_path):
    def write(name, words="Text."):
        path = tmp_path / "papers" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(words)
        return path

    return write


@pytest.fixture
def held(served):
    """Reads a collection's documents as a worker would, and gives their text by name."""

    async def read(session, collection):
        db, texts = await session.db(), {}
        for document in await library.pending(db, collection, 100):
            data = await library.content(db, document.id)
            await library.finish(db, document.id, read_document(document.name, data))
        for document in await library.documents(db, collection):
            texts[document.name] = (await library.content(db, document.id)).decode()
        return texts

    return lambda collection: served(read, collection)


@pytest.fixture
def in_database(served):
    async def words(session):
        query = "SELECT text FROM passages UNION SELECT encode(data, 'escape') FROM blobs"
        async with (await session.db()).begin() as connection:
            return set(await connection.scalars(text(query)))

    return lambda: served(words)


def test_an_id_that_is_used_again_has_only_its_own_documents(masthead, run_id, stored, held):
    left = [("/secret/plan.md", "plan.md", b"Left by a command that was stopped.")]
    stored(lambda db, _: library.upload(db, collections.docs(run_id), left))
    masthead("run", "Why?", "--id", run_id, "--project", "other", "--detach")
    assert held(collections.docs(run_id)) == {}


def test_documents_that_no_run_claimed_go_in_time(run_id, published, stored, held):
    mine, orphans = collections.docs(run_id), collections.docs("stopped")
    for collection in (mine, orphans):
        stored(lambda db, _, to: library.upload(db, to, [("/a.md", "a.md", b"A.")]), collection)
    for age, left in ((timedelta(days=1), {"a.md": "A."}), (timedelta(0), {})):
        stored(lambda db, _, age: erasure.drop_unclaimed_documents(db, age), age)
        assert (held(mine), held(orphans)) == ({"a.md": "A."}, left)


def test_adding_a_folder_again_drops_the_files_that_left_it(served, run_id, papers, held, tmp_path):
    kept, renamed, deleted = papers("kept.md"), papers("deep/old.md"), papers("gone.md")
    hidden, beside = papers(".private/named.md"), papers("../papers-2/other.md")
    served(shelves.store, [tmp_path / "papers", hidden, beside])
    renamed.rename(renamed.with_name("new.md"))
    deleted.unlink()
    beside.unlink()
    served(shelves.store, [tmp_path / "papers"])
    shelf = collections.library("default")
    assert set(held(shelf)) == {kept.name, "deep/new.md", "named.md", "other.md"}


@pytest.mark.parametrize("folder", ["papers", "papers/deep"])
@pytest.mark.parametrize("fault", ["empty", "closed"])
def test_a_folder_that_is_out_of_reach_keeps_its_documents(
    masthead, served, run_id, papers, held, tmp_path, monkeypatch, capsys, folder, fault
):
    papers("top.md"), papers("deep/er/low.md")
    served(shelves.store, [tmp_path / "papers"])
    shelf, away = collections.library("default"), tmp_path / folder
    before = held(shelf)
    shutil.rmtree(away)
    away.mkdir()
    if fault == "closed":  # Permissions would not stop a test that runs as root.
        (away / "unseen.md").write_text("Text.")
        for name in ("scandir", "listdir"):
            monkeypatch.setattr(os, name, refusing(getattr(os, name), away))

    served(shelves.store, [tmp_path / "papers"])

    heard = capsys.readouterr().err.splitlines()
    documents = served(shelves.listing)
    assert {d.name for d in documents if d.state == "indexed"} == set(before)
    [command] = [line.partition("masthead ")[2] for line in heard if "To remove" in line]
    assert masthead(*shlex.split(command)).code == 0
    assert "deep/er/low.md" not in {d.name for d in served(shelves.listing)}


def refusing(listing, folder):
    def refuse(path="."):
        if str(path) == str(folder):
            raise PermissionError(13, "Permission denied", str(path))
        return listing(path)

    return refuse


def test_an_upload_replaces_another_of_its_name_only_if_the_user_says_so(served, run_id, held):
    def upload(words, *if_exists):
        served(shelves.store, [], [Upload("memo.txt", words.encode())], None, *if_exists)
        return held(collections.library("default"))

    assert upload("First.") == upload("First.") == {"memo.txt": "First."}
    with pytest.raises(Conflict, match=r"another memo\.txt"):
        upload("Second.")
    both = {"memo.txt": "First.", "memo (2).txt": "Second."}
    assert upload("Second.", "keep_both") == upload("Second.", "keep_both") == both
    assert upload("Third.", "replace") == both | {"memo.txt": "Third."}


def test_two_documents_of_one_name_are_told_apart(masthead, served, run_id, papers):
    on_disk = papers("../memo.txt").resolve()

    def left_after_removing(name):
        served(shelves.store, [on_disk], [Upload("memo.txt", b"Uploaded.")])
        return masthead("library", "remove", name), [d.path for d in served(shelves.listing)]

    refused, left = left_after_removing("memo.txt")
    assert (refused.code, len(left)) == (2, 2)
    assert "uploaded:memo.txt" in refused.err
    assert "uploaded:memo.txt" in masthead("library", "list", COLUMNS="300").out
    assert left_after_removing("uploaded:memo.txt")[1] == [str(on_disk)]
    assert left_after_removing("./memo.txt")[1] == ["memo.txt"]


@pytest.mark.parametrize("typed", ["papers/costs.csv", "./papers", "costs.csv"])
def test_a_blocked_document_is_used_by_no_run(masthead, served, run_id, papers, typed):
    shelf = collections.library("default")
    served(shelves.store, [papers("costs.csv", "Item,Cost\nRope,4\n"), papers("../a.md", "Rope.")])

    async def in_use(session):
        db = await session.db()
        for each in await library.pending(db, shelf, 9):
            read = read_with_tables(each.name, await library.content(db, each.id))
            await library.finish(db, each.id, *read)
        return (
            {hit.source for hit in await shelves.search(session, "rope")},
            len(await evidence.held(db, shelf)),
            await document_tables.any_in(db, [shelf]),
        )

    everything = served(in_use)
    assert everything == ({"costs.csv", "a.md"}, 2, True)
    assert masthead("source", "block", typed).code == 0
    assert served(in_use) == ({"a.md"}, 1, False)
    assert masthead("source", "unblock", typed).code == 0
    assert served(in_use) == everything
    assert masthead("source", "block", "papers/misspelt.csv").code == 2


def test_refresh_reads_the_paths_again(masthead, run_id, publish, papers, held):
    edited, deleted, lone = papers("a.md", "Old."), papers("b.md"), papers("../lone.md", "Lone.")
    masthead("run", "Why?", "--id", run_id, "--docs", "papers", "--docs", lone, "--detach")
    masthead("cancel", run_id)
    publish("First")
    edited.write_text("New.")
    deleted.unlink()
    lone.unlink()
    papers("c.md", "Added.")
    result = masthead("refresh", run_id, "--detach")
    assert held(collections.docs(run_id)) == {"a.md": "New.", "c.md": "Added.", "lone.md": "Lone."}
    assert f"{lone.resolve()} is no longer there" in result.err and "b.md" in result.err


def test_refresh_of_a_run_that_kept_no_paths_reads_each_file_again(
    masthead, run_id, published, stored, papers, held
):
    given = [(str(papers("deep/a.md", "New.")), "deep/a.md", b"Old.")]
    stored(lambda db, _: library.upload(db, collections.docs(run_id), given))
    stored(runs.amend, stored(runs.get).brief.but(documents=True))
    masthead("refresh", run_id, "--detach")
    assert held(collections.docs(run_id)) == {"deep/a.md": "New."}


def test_our_own_outputs_are_read_only_when_named(
    masthead, run_id, published, stored, papers, tmp_path
):
    def read(*options):
        other = masthead("run", "Why?", *options, "--detach").out.strip()
        found = stored(lambda db, _: library.documents(db, collections.docs(other)))
        return {document.name for document in found}

    papers("report.md", "The user's own report.")
    papers("../home/logs/notes.txt")
    masthead("export", run_id, "--format", "md,html,xlsx")
    masthead("render", papers("draft.md", "# Draft\n\nText."), "--format", "html")
    assert read("--docs", ".") == {"papers/report.md", "papers/draft.md"}
    assert read("--docs", f"outputs/{run_id}/report.md") == {"report.md"}
    assert "report.md" in read("--docs", f"outputs/{run_id}")


def test_delete_leaves_only_what_something_else_holds(
    masthead, served, run_id, stored, papers, held, in_database, tmp_path
):
    docx.Document().save(tmp_path / "style.docx")
    papers("own.md", "Only this run has it.")
    served(shelves.store, [papers("shared.md", "The library has it too.")])
    options = ["--project", "sea", "--docs", "papers", "--template", "style.docx", "--detach"]
    masthead("run", "Why?", "--id", run_id, *options)
    held(collections.docs(run_id)), held(collections.library("default"))
    for words, other in (("Its page.", collections.project("sea")), ("Shared page.", "run:other")):
        page = read_document("page.txt", words.encode())
        page = page.but(source=page.source.but(kind="web"))
        holders = [collections.run(run_id), other]
        stored(lambda db, _, *given: evidence.save(db, *given), page, holders)

    assert masthead("delete", run_id).code == 0
    assert in_database() == {"The library has it too.", "Shared page."}
    masthead("library", "remove", "shared.md")
    assert in_database() == {"Shared page."}


@pytest.mark.parametrize(
    "command",
    [
        "render o/report.html",
        "render o/report.md --format docx --template o/report.docx",
        "render link.md --out o --format md",
        "export ID --out o --format docx --template o/report.docx",
        "run Why? --out o --template o/report.docx --detach",
        "run Why? --out o --docs o/report.md --detach",
        "run Why? --out papers --docs papers --detach",
    ],
)
def test_no_command_overwrites_a_file_that_it_was_given(
    masthead, run_id, published, papers, tmp_path, command
):
    masthead("export", run_id, "--out", "o", "--format", "md,html,docx", "--paper", "letter")
    (tmp_path / "link.md").symlink_to("o/report.md")
    given = [papers("report.md"), *(tmp_path / "o").iterdir()]
    before = [path.read_bytes() for path in given]
    assert masthead(*command.replace("ID", run_id).split()).code == 2
    assert [path.read_bytes() for path in given] == before
