"""Named rows follow the sources that a user names, excludes, blocks or refreshes."""

import re

from benchmarks import responder
from benchmarks.rig.corpus import Doc
from tests.runs.test_grids import fill, grid_of
from tests.runs.test_reader import planning
from tests.runs.test_report_grids import cells_of
from tests.runs.test_research import padded

MAYOR = "Mayor: Who is the mayor?"
SAID = r"The mayor of Aldby is (\w+)"


def says(site, mayor, town="Aldby"):
    text = padded(f"The mayor of {town} is {mayor}.", site)
    return Doc(site, f"{site}.example", f"{town} mayor", "\n\n".join([text, padded("More.", town)]))


def read_mayors(reply, user):
    found = (
        {"quote": said[0], "p": label, "value": said[1]}
        for label, text in responder.passages(user).items()
        if (said := re.search(SAID, text))
    )
    return {"cells": [{"c": 1, "answers": list(found)[:1]}]}


def test_a_reports_named_rows_follow_its_sources(masthead, world):
    def mayors():
        return [text.rpartition(": ")[2] for text in cells_of(masthead.report())]

    column = {"name": "Mayor", "question": "Who is the mayor?", "type": "text"}
    world.script["plan"] = planning(rows="covers", covers=["Aldby"], columns=[column])
    world.script["cell"] = read_mayors
    world.script["draft"] = lambda reply, user: next(
        f"{said[0]} [{label}]."
        for label, text in responder.passages(user).items()
        if (said := re.search(SAID, text))
    )
    world.script["review"] = lambda reply, user: responder.approve(user)
    world.publish([says("gazette", "Ingram")])
    ran = masthead.run("--depth", "quick", question="Who is Aldby's mayor?", sections=1)
    assert ran.code == 0, ran.err
    assert mayors() == ["Ingram"]

    world.publish([says("gazette", "Joplin")])
    masthead("refresh", masthead.id)
    assert mayors() == ["Joplin"]

    world.publish([says("gazette", "Joplin"), says("herald", "Kemble")])
    (source,) = (each for each in masthead.report()["sources"] if each["url"])
    masthead("redo", masthead.id, "--exclude", source["url"])
    assert mayors() == ["Kemble"]

    (source,) = (each for each in masthead.report()["sources"] if each["url"])
    masthead.id += "-named"
    masthead.run("--no-web", "--url", source["url"], "--depth", "quick", sections=1)
    assert mayors() == ["Kemble"]


def test_namesakes_keep_their_corrections_and_a_blocked_page_is_dropped(masthead, world):
    rows, project = masthead.folder / "towns.csv", ["--project", masthead.id]
    rows.write_text("Name,Shore\nAldby,north\nAldby,south\n")
    site = f"blocked-{masthead.id}".replace("_", "-")
    world.script["cell"] = read_mayors
    world.publish([says(site, "Ingram")])
    assert fill(masthead, "--rows", rows, *project, columns=[MAYOR]).code == 0
    north = grid_of(masthead)["rows"][0]["id"]
    assert masthead("correct", masthead.id, north, "Mayor", "Lorne").code == 0
    assert fill(masthead, "--exclude-domain", "other.example").code == 2

    blocked = masthead("source", "block", grid_of(masthead)["sources"][0]["url"], "--json")
    assert [each["run_id"] for each in blocked.json] == [masthead.id]
    counted = masthead(
        "library", "query", f"SELECT mayor FROM grid_{masthead.id}", *project, "--json"
    )
    assert counted.json["rows"] == [["Lorne"], [None]]
    assert "The user corrected 1 cell by hand." in counted.err

    rows.write_text("Name,Shore\nAldby,south\nAldby,north\n")
    fill(masthead, "--rows", rows)
    assert [row["cells"][0]["value"] for row in grid_of(masthead)["rows"]] == [None, "Lorne"]
    assert not grid_of(masthead)["sources"]
