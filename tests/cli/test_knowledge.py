from masthead.reading.documents import read_document
from memory import collections
from memory.sources import library


def test_a_preference_is_remembered_until_it_is_forgotten(masthead, served):
    added = masthead("memory", "add", "Use British spelling \x1b[2J", "--project", "uk").out.strip()
    [found] = masthead("memory", "search", "spelling", "--json").json
    assert (found["id"], found["tier"]) == (added, "long-term")
    assert "\x1b" not in masthead("memory", "list").out
    assert masthead("memory", "list", "--project", "us", "--json").json == []
    assert masthead("memory", "forget", added).code == 0
    assert masthead("memory", "list", "--json").json == []
    assert masthead("memory", "forget", added).code == 2


def test_a_library_is_searched_within_its_project(masthead, served, tmp_path):
    async def shelve(session):
        db, shelf, text = (
            await session.db(),
            collections.library("sea"),
            "# 潮汐\n\n潮汐由月球引起。".encode(),
        )
        await library.upload(db, shelf, [(str(tmp_path / "papers/tides.md"), "tides.md", text)])
        [document] = await library.pending(db, shelf, 1)
        await library.finish(db, document.id, read_document("tides.md", text))

    served(shelve)
    result = masthead(
        "library", "search", "月球", "--project", "sea", "--json", EMBEDDING="openai:e"
    )
    assert [found["source"] for found in result.json] == ["tides.md"]
    assert "OPENAI_API_KEY" in result.err and "keywords" in result.err
    assert masthead("library", "search", "月球", "--json").json == []
    assert "tides.md" in masthead("library", "list", MASTHEAD_PROJECT="sea").out
    assert masthead("library", "remove", "papers", "--project", "sea").code == 0
    assert masthead("library", "list", "--project", "sea", "--json").json == []
