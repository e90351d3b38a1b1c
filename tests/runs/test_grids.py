"""Grids, through the command."""

import json
import re

from benchmarks import responder
from tests.reading.files import unzipped
from tests.runs.replaying import replay

RENT = "Rent (number): What is the monthly rent?"
START = "Start (date): When does the tenancy begin?"
PETS = "Pets (yes/no): Are pets allowed?"


def lease(folder, place, rent, more=""):
    folder.mkdir(exist_ok=True)
    text = f"Lease of the {place} boatyard.\n\nThe monthly rent is ${rent:,} in all. "
    text += f"The tenancy will begin on March 5, 2021 at {place}. {more}"
    (folder / f"{place}.txt").write_text(text)


def fill(masthead, *options, columns=(), **settings):
    named = [word for column in columns for word in ("--column", column)]
    return masthead("grid", "--id", masthead.id, "--json", *named, *options, **settings)


def grid_of(masthead):
    return json.loads(masthead.file("grid.json").read_text())


def values(masthead):
    return {row["name"]: [c["value"] for c in row["cells"]] for row in grid_of(masthead)["rows"]}


def asked_since(world):
    """The columns of each call since this was last called."""
    prompts, world.prompts[:] = world.asked("cell"), []
    return sorted(re.findall(r"^C\d+ \S+ (\w+):", user, re.M) for user in prompts)


def test_an_update_pays_only_for_new_cells_and_keeps_corrections(masthead, world):
    docs = masthead.folder / "leases"
    lease(docs, "Aldby", 1200, "Pets are allowed indoors.")
    lease(docs, "Brenn", 950)
    (docs / "torn.pdf").write_bytes(b"%PDF-1.4 and no more")

    done = fill(masthead, "--docs", docs, columns=[RENT, START])

    assert done.code == 3, done.err
    assert "Estimate for 4 cells: about 2 calls" in done.err
    assert [gap.partition(":")[0] for gap in done.json["gaps"]] == ["torn.pdf"]
    assert asked_since(world) == [["Rent", "Start"]] * 2
    assert not world.requests("search") and not world.requests("embedding")
    grid = grid_of(masthead)
    assert (grid["status"], grid["columns"][0]["unit"]) == ("partial", "USD")
    assert values(masthead)["Aldby.txt"] == [1200, "2021-03-05"]
    assert {cell["status"] for cell in grid["rows"][2]["cells"]} == {"unread"}
    texts = {passage["id"]: passage["text"] for passage in grid["passages"]}
    for cell in (cell for row in grid["rows"][:2] for cell in row["cells"]):
        assert cell["quote"] in texts[cell["passages"][0]]

    assert masthead("correct", masthead.id, "Brenn.txt", "rent", "soon").code == 2
    assert masthead("correct", masthead.id, "Brenn.txt", "rent", "975").code == 0
    (docs / "torn.pdf").unlink()
    assert fill(masthead, "--docs", docs, columns=[RENT, START, PETS]).code == 0
    assert asked_since(world) == [["Pets"]] * 2
    assert [row["cells"][2]["status"] for row in grid_of(masthead)["rows"]] == [
        "found",
        "not_stated",
    ]

    lease(docs, "Brenn", 1000)
    lease(docs, "Corvale", 700)
    assert fill(masthead, "--docs", docs).code == 0
    assert asked_since(world) == [["Rent", "Start", "Pets"]] * 2
    assert [own[0] for own in values(masthead).values()] == [1200, 975, 700]
    corrected = grid_of(masthead)["rows"][1]["cells"][0]
    assert (corrected["author"], corrected["replaced"]["value"]) == ("user", 1000)
    assert not masthead.sql("SELECT 1 FROM passages WHERE text LIKE %s", "%rent is $950 in all%")

    assert masthead("status", masthead.id, "--json").json["grid"]["rows_done"] == 3
    exported = masthead("export", masthead.id, "--format", "csv", "--out", "sent", "--json")
    assert [path.rpartition("/")[2] for path in exported.json["files"]] == ["grid.json", "grid.csv"]
    assert masthead("export", masthead.id, "--format", "zip").code == 0
    packed = unzipped(masthead.file("grid.zip").read_bytes())
    links = re.findall(r'href="(sources/[^"#]+)#([^"]+)"', packed["grid.html"].decode())
    assert links and all(f'id="{anchor}"' in packed[page].decode() for page, anchor in links)
    assert masthead("delete", masthead.id).code == 0
    assert not masthead.sql("SELECT 1 FROM grid_rows WHERE run_id = %s", masthead.id)
    assert not masthead.sql("SELECT 1 FROM passages WHERE text LIKE %s", "%Corvale boatyard.%")


def test_a_quotation_from_another_row_is_refused_and_a_long_document_is_read_whole(masthead, world):
    docs = masthead.folder / "leases"
    filler = "\n\n".join(
        f"Clause {n} binds both sides to keep the slipway clear. " * 8 for n in range(60)
    )
    lease(docs, "Dunmere", 1300)
    lease(docs, "Elsford", 800)
    lease(docs, "Farrow", 600)
    lease(docs, "Glenholt", 500, f"\n\n{filler}\n\nThe monthly rent is $550, says the annex.")

    def borrow(reply, user):
        is_again = "Code refused" in user
        if "Elsford" in user or ("Farrow" in user and not is_again):
            theirs = {"quote": "The monthly rent is $1,300 in all.", "p": 1, "value": "$1,300"}
            return {"cells": [{"c": 1, "answers": [theirs]}]}
        if "says the annex" in user:
            later = {"quote": "The monthly rent is $550", "p": 1, "value": "$550"}
            return {"cells": [{"c": 1, "answers": [later]}]}
        return reply

    world.script["cell"] = borrow
    world.script["join"] = lambda *_: {"cells": [{"c": 1, "keep": [1, 2], "disagree": True}]}
    world.faults(context_window=4000)
    done = fill(masthead, "--docs", docs, columns=[RENT])

    assert done.code == 3, done.err
    own, borrowed, mended, long = (row["cells"][0] for row in grid_of(masthead)["rows"])
    assert (own["value"], mended["value"]) == (1300, 600)
    assert (borrowed["status"], borrowed["value"], borrowed["quote"]) == ("unread", None, "")
    assert sum("Elsford" in user for user in world.asked("cell")) == 2
    assert (long["status"], long["value"]) == ("disputed", None)
    assert [finding["answer"] for finding in long["findings"]] == ["$500", "$550"]
    assert all(f"Clause {n} " in "".join(world.asked("cell")) for n in range(60))

    world.script.clear()
    asked_since(world)
    assert masthead("resume", masthead.id).code == 0
    assert (len(asked_since(world)), values(masthead)["Elsford.txt"]) == (1, [800])


def test_named_rows_wait_for_approval_and_keep_private_words_at_home(masthead, world):
    notes = masthead.folder / "notes.txt"
    notes.write_text("The Aldby lighthouse is to be sold to Quillfeather for 4,417 crowns.")
    rows = masthead.folder / "towns.csv"
    rows.write_text("No;Town name;Plan\n1;Aldby;Zarquon\n2;Brenn;Ombrel\n3;Corvale;x\n4;青石镇;y\n")
    leaking = {"name": "Quillfeather", "question": "Does Quillfeather bid 4,417?", "type": "text"}
    world.script["columns"] = lambda reply, user: (
        reply if "Change only" in user else {"columns": [*reply["columns"], leaking]}
    )

    waiting = fill(masthead, "lighthouse tickets", "--rows", rows, "--docs", notes, "--approve")

    assert waiting.code == 4, waiting.err
    assert [column["name"] for column in waiting.json["columns"]][-1] == "Quillfeather"
    assert {responder.field(user, "The row") for user in world.asked("cell")} == {
        *("Aldby", "Brenn", "Corvale")
    }
    assert masthead("approve", masthead.id, "--feedback", "灯塔").code == 4
    assert masthead("approve", masthead.id).code == 0

    grid = grid_of(masthead)
    assert [column["name"] for column in grid["columns"]] == ["lighthouse tickets", "灯塔"]
    assert re.search("tickets.*lighthouse of Brenn", grid["rows"][1]["cells"][0]["quote"])
    assert re.search("青石镇.*灯塔", grid["rows"][3]["cells"][1]["quote"])
    query = "SELECT value->>'sent' FROM records WHERE run_id = %s AND key LIKE 'Search-%%'"
    sent = " | ".join(words for (words,) in masthead.sql(query, masthead.id) if words)
    assert "Aldby" in sent and "青石镇" in sent
    assert not re.search("Quillfeather|4,417|Zarquon", sent)
    assert replay(masthead, masthead.id) >= {"Grid", "GridBatch", "GridRow"}


def test_a_grid_parks_at_its_budget_and_survives_being_cancelled(masthead, world):
    docs = masthead.folder / "leases"
    for rent, place in enumerate(("Ashby", "Brill", "Crewe"), 400):
        lease(docs, place, rent)

    parked = fill(masthead, "--docs", *docs.iterdir(), "--budget", "0.0000001", columns=[RENT])

    assert (parked.code, parked.json["cause"]["kind"]) == (4, "over_budget"), parked.err
    assert "over the budget" in parked.err and not world.asked("cell")
    assert masthead("cancel", masthead.id).code == 0
    assert masthead("resume", masthead.id, "--budget", "1").code == 0
    assert [own for [own] in values(masthead).values()] == [400, 401, 402]
