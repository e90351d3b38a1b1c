"""A report about each of many things orders a grid, counts it by SQL, and prints it."""

import re

from benchmarks import responder
from tests.runs.test_reader import planning
from tests.runs.test_research import padded
from tests.runs.world import section_of

LAWS = {"a": "New York", "b": "the State of New York", "c": "Ohio", "d": None}
LAW = {"name": "Law", "question": "Which law governs it?", "type": "text"}
SQL = "SELECT count(*) AS contracts FROM {} WHERE law LIKE '%New York%'"


def write_contract(folder, name, law):
    clauses = [padded(f"Clause {n}.", f"{name}{n}") for n in range(3)]
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.txt").write_text("\n\n".join([*clauses, f"Governed by {law}." * bool(law)]))


def script_a_count(world, table):
    def cell(reply, user):
        found = (
            {"quote": clause[0], "p": label, "value": clause[1]}
            for label, text in responder.passages(user).items()
            if (clause := re.search(r"Governed by ([\w ]+)\.", text))
        )
        return {"cells": [{"c": 1, "answers": list(found)}]}

    def draft(reply, user):
        label, number = re.search(r"(?m)^(\[\d+\]) From a table.*contracts: (\d+)", user).groups()
        return f"New York law governs {number} of the contracts {label}."

    query = {"tool": "sql", "name": "documents", "input": SQL.format(table)}
    world.script |= {
        "cell": cell,
        "tools": lambda reply, user: {"actions": [] if "→" in user else [query]},
        "draft": draft,
        "review": lambda reply, user: responder.approve(user),
    }


def cells_of(report):
    return {claim["text"]: claim for claim in report["claims"] if claim["column"]}


def counts_in(report):
    return set(re.findall(r"governs (\d+)", " ".join(claim["text"] for claim in report["claims"])))


def test_a_report_reads_each_document_once_and_its_count_follows_the_grid(masthead, world):
    folder = masthead.folder / "contracts"
    for name, law in LAWS.items():
        write_contract(folder, name, law)
    (folder / "e.pdf").write_bytes(b"%PDF-1.4 and then nothing")
    world.script["plan"] = planning(rows="documents", columns=[LAW])
    script_a_count(world, "report_grid")

    result = masthead.run("--docs", folder, "--no-web", question="Which law?", sections=1)

    report = masthead.report()
    assert (result.code, counts_in(report)) == (3, {"2"}), result.err
    assert (len(world.asked("cell")), world.asked("read")) == (4, [])
    assert report["coverage"] == {"sources": 4, "sources_read": 4, "share_read": 1}
    assert [gap[-15:] for gap in report["gaps"]] == ["It lacks: e.pdf"]
    passages = {passage["id"]: passage for passage in report["passages"]}
    (counted,) = next(c for c in report["claims"] if "governs 2" in c["text"])["passages"]
    assert "law has a value in 3 rows; 1 not stated, 1 unread." in passages[counted]["text"]
    (span,) = cells_of(report)["c.txt | Law: Ohio"]["spans"]
    assert passages[span["passage"]]["text"][span["start"] : span["end"]] == "Governed by Ohio."
    assert "Law: 3 found, 1 not stated, 1 unread." in masthead.file("report.md").read_text()
    assert "Ohio" in masthead.file("grid.csv").read_text()

    write_contract(masthead.folder, "f", "New York")
    changes = ["--docs", "f.txt", "--exclude", "c.txt"]
    assert masthead("redo", masthead.id, *changes).code == 3
    redone = masthead.report()
    assert (counts_in(redone), len(world.asked("cell")), world.asked("read")) == ({"3"}, 5, [])
    assert [text[0] for text in cells_of(redone)] == ["a", "b", "f"]
    first = "a.txt | Law: New York"
    assert cells_of(redone)[first]["id"] == cells_of(report)[first]["id"]

    write_contract(folder, "a", "Utah")
    assert masthead("refresh", masthead.id).code == 3
    assert (counts_in(masthead.report()), len(world.asked("cell"))) == ({"2"}, 6)


def test_things_are_researched_for_a_grid_beside_an_ordinary_section(masthead, world):
    towns = ["Aldby", "Brenn"]
    jobs = {"name": "Jobs", "question": "How many people has the ferry employed?", "type": "number"}
    world.script["plan"] = planning(rows="covers", covers=towns, columns=[jobs])

    result = masthead.run()

    assert result.code == 0, result.err
    report, (gridded, ordinary) = masthead.report(), map(section_of, sorted_drafts(world))
    assert [text.partition(" | Jobs: ")[0] for text in cells_of(report)] == towns
    read_for = " ".join(world.asked("read"))
    assert f'section "{ordinary}"' in read_for and f'section "{gridded}"' not in read_for
    assert report["coverage"]["share_read"] == 1
    assert masthead("edit", masthead.id, report["claims"][0]["id"], "").code == 0
    assert masthead.file("grid.xlsx").exists()


def sorted_drafts(world):
    """The prompt of the section that rests on the grid comes first."""
    return sorted(world.asked("draft"), key=lambda user: "the report's grid" not in user)


def test_a_projects_grid_is_counted_by_its_user_and_by_its_reports_alone(masthead, world):
    folder, project = masthead.folder / "contracts", ["--project", masthead.id]
    for name, law in LAWS.items():
        write_contract(folder, name, law)
    table = f"grid_{masthead.id}_laws"
    script_a_count(world, table)
    column = ["--column", "Law: Which law governs it?"]
    assert (
        masthead("grid", "--docs", folder, *column, "--id", f"{masthead.id}-laws", *project).code
        == 0
    )

    counted = masthead("library", "query", SQL.format(table), "--json", *project)

    assert counted.json["rows"] == [[2]]
    assert "law has a value in 3 rows; 1 not stated, 0 unread." in counted.err
    assert masthead("library", "query", SQL.format(table)).code == 2
    world.script["plan"] = planning(queries=["Lake Verna Ohio"])
    assert masthead.run("--depth", "quick", *project, sections=1).code == 0
    assert counts_in(masthead.report()) == {"2"}
    assert "'Ohio'" in world.asked("plan")[0]
    assert "Held back from a web query: Ohio" in masthead("log", masthead.id).out
