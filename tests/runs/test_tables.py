import re
from datetime import UTC, datetime

from activities.handlers import indexing
from activities.runtime.keyring import Keyring
from activities.runtime.step import Resources, Step
from activities.tasks.indexing import ReadDocument
from benchmarks.rig import pages
from masthead.settings.loading import load
from memory.database import Database
from memory.sources import library
from tests.reading.files import unzipped

SQL = "SELECT town, sum(fare) AS fares FROM ferries GROUP BY town"


def test_a_sum_over_all_rows_is_cited_with_its_file_and_query(masthead, world):
    rows = "".join(f"{n};{'Aldby' if n % 2 else 'Brenn'};1.000,50 €\n" for n in range(1, 2001))
    text = f"Lake Verna ferries\n\nTrip;Town;Fare\n{rows}Total;;2.001.000,00 €\n"
    (masthead.folder / "ferries.csv").write_text(text)
    (masthead.folder / "private.csv").write_text("Name,Pay\nAnn,9\n")
    assert masthead("library", "add", "private.csv", "--project", masthead.id).code == 0
    (table,) = masthead("library", "tables", "--project", masthead.id, "--json").json
    assert (table["name"], table["source"], table["rows"]) == ("private", "private.csv", 1)
    assert [column["type"] for column in table["columns"]] == ["text", "number"]
    asked = ["library", "query", "--project", masthead.id, "--json"]
    assert masthead(*asked, "DELETE FROM private").code == 2
    assert masthead(*asked, "SELECT pay FROM private").json == {"columns": ["pay"], "rows": [[9]]}
    sentence = "Fares from Aldby came to €1,000,500."

    def choose(reply, user):
        queries = [SQL, "SELECT * FROM private", "SELECT 7 AS fares"]
        actions = [{"tool": "sql", "name": "documents", "input": sql} for sql in queries]
        return {"actions": [] if "→" in user else actions}

    def draft(reply, user):
        label = next(line for line in user.splitlines() if "fares: 1000500" in line).split()[0]
        return f"{sentence} {label}"

    world.script |= {"tools": choose, "draft": draft}
    world.script["review"] = lambda reply, user: {"verdict": "approve", "objections": []}

    result = masthead.run("--docs", "ferries.csv", "--no-web", "--depth", "quick", sections=1)

    assert result.code == 0, result.err
    first, second = world.asked("tools")[:2]
    assert "fare number in €" in first and "private" not in first
    assert "no such table: private" in second and "reads none" in second
    report = masthead.report()
    claim = next(claim for claim in report["claims"] if claim["text"] == sentence)
    passage = next(each for each in report["passages"] if each["id"] in claim["passages"])
    source = next(each for each in report["sources"] if each["id"] == passage["source"])
    assert (claim["status"], source["file"], source["query"]) == ("supported", "ferries.csv", SQL)
    assert "2,000 rows" in passage["text"]


def test_a_claim_on_a_pages_table_that_fails_its_own_total_is_in_doubt(
    masthead, world, monkeypatch
):
    rows = "".join(f"<tr><td>Lake Verna ferry {chr(65 + n)}<td>{100 + n}" for n in range(25))
    table = f"<table><tr><th>Route<th>Tickets{rows}<tr><td>Total<td>3,900</table>"
    render = pages.render
    world.publish(list(world.server.corpus.docs.values())[:2])
    scripted = "<p>Lake Verna sold {{ tickets }}.</p><script>fill()</script>"
    monkeypatch.setattr(
        pages,
        "render",
        lambda doc, size: (
            render(doc, size).replace("</h1>", f"</h1>{table}") if doc.id == "Aldby" else scripted
        ),
    )
    sentence = "The ferries of Lake Verna sold 2,800 tickets."

    def choose(reply, user):
        name = re.search(r"Table (page_\w+)", user)[1]
        action = {
            "tool": "sql",
            "name": "documents",
            "input": f"SELECT sum(tickets) AS sold FROM {name}",
        }
        return {"actions": [] if "→" in user else [action]}

    def draft(reply, user):
        label = next(line for line in user.splitlines() if "sold: 2800" in line).split()[0]
        return f"{sentence} {label}"

    world.script |= {"tools": choose, "draft": draft}
    world.script["review"] = lambda reply, user: {"verdict": "approve", "objections": []}

    result = masthead.run(sections=1, formats="md,html,docx,xlsx")

    assert result.code == 0, result.err
    report = masthead.report()
    assert {c["status"] for c in report["claims"] if c["text"] == sentence} == {"doubted"}
    # The other page needs scripts, so the search engine's copy of it was read.
    assert not report["skipped"] and "Tavily's copy of it" in masthead("log", masthead.id).out
    assert "3,900" in masthead.file("report.md").read_text()
    for name in ("report.md", "report.html"):
        assert "in doubt" in masthead.file(name).read_text()
    for name in ("report.docx", "report.xlsx"):
        assert b"in doubt" in b"".join(unzipped(masthead.file(name).read_bytes()).values())


async def test_attempts_lost_to_an_outage_do_not_count_against_a_file(database_url):
    db = await Database.open(database_url)
    await library.upload(db, "a", [("/a.txt", "a.txt", b"Sales rose.")])
    (document,) = await library.pending(db, "a", 1)
    shop, task = Resources(db, Keyring(load)), ReadDocument(document=document.id, name="a.txt")
    late = Step(shop, task, "key", "workflow", attempt=40, queued_at=datetime.now(UTC), owner=None)

    await indexing.read(task, late)

    assert [document.state for document in await library.documents(db, "a")] == ["indexed"]
    await shop.document_parsers.aclose()
    await db.close()
