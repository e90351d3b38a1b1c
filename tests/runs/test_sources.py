"""Sources are added to a finished report and excluded from it, and its answers are kept."""

import os
import re
import signal

from benchmarks import harness, responder
from tests.runs.test_extractive import SMALL
from tests.runs.test_reader import citing
from tests.runs.test_research import page
from tests.runs.world import pages

FERRY = "The ferry of Lake Verna carried 4,120 passengers in 1990."
RECOUNTED = FERRY.replace("4,120", "5,380")
TOLL = "The toll on the Lake Verna causeway was 47 crowns in 1990."
QUARRY = "The quarry beside Lake Verna employed 310 people in 1990."
LIGHT = "The lighthouse of Lake Verna was painted 14 times by Zorvex."


def write(masthead, **files):
    for name, text in files.items():
        path = masthead.folder / f"{name.replace('__', '/')}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def told(report, role="body"):
    roles = [section["role"] for section in report["sections"]]
    return {c["text"]: c["id"] for c in report["claims"] if roles[c["section"]] == role}


def test_added_replaced_and_excluded_sources_touch_only_their_own_sentences(masthead, world):
    write(masthead, docs__1990__ferry=FERRY, docs__toll=TOLL, new__ferry=RECOUNTED)
    (masthead.folder / "broken.docx").write_bytes(b"PK nonsense")
    world.publish([page("quarry", QUARRY)])
    world.script["draft"] = lambda reply, user: (
        citing(user, FERRY, RECOUNTED, TOLL, QUARRY) or ("[unknown] All of it.")
    )
    world.script["review"] = lambda reply, user: responder.approve(user)
    world.script["edit"] = lambda reply, user: {"patches": []}
    assert masthead.run("--docs", "docs", sections=1).code == 0
    first, calls = told(masthead.report()), len(world.prompts)
    assert list(first) == [FERRY, TOLL, QUARRY]

    for arguments, cause in {
        (): "Name a section",
        ("--exclude", "9"): "no reference 9",
        ("--exclude", "tolls.txt"): "no source 'tolls.txt'",
        ("--docs", "docs"): "has these files already",
        ("--docs", "nowhere"): "no file or folder",
        ("--url", "quarry"): "whole address",
        ("--docs", "new", "--exclude", "ferry.txt"): "cannot be added",
    }.items():
        refused = masthead("redo", masthead.id, *arguments)
        assert (refused.code, cause in refused.err) == (2, True), refused.err
    broken = masthead("redo", masthead.id, "--docs", "broken.docx")
    assert (broken.code, masthead.report()["version"]) == (5, 1), broken.err
    assert [label for label, _ in world.prompts[calls:] if label != "reflect"] == []

    def recount(reply, user):
        return {"patches": [{"sentence": 1, "text": citing(user, RECOUNTED)}]}

    def die_once(reply, user):
        del world.script["check"]
        os.kill(masthead.stack.running()["worker"], signal.SIGKILL)
        return reply

    world.script["update"] = recount
    world.script["check"] = die_once
    assert masthead("redo", masthead.id, "--docs", "new/ferry.txt").code == 0
    assert "check" not in world.script
    assert len(world.asked("update")) == 1
    del world.script["update"]
    second = masthead.report()
    assert RECOUNTED in world.asked("read")[-1]
    assert any(RECOUNTED in user for user in world.asked("check"))
    assert list(told(second).items())[1:] == list(first.items())[1:]
    assert RECOUNTED in told(second).keys() & told(second, "introduction").keys()
    assert "4,120" not in str(second)
    assert second["skipped"] == [], "The damaged file is forgotten."

    number = re.search(r"47 crowns in 1990\.\s*\[+(\d)", masthead.file("report.md").read_text())[1]
    site = second["sources"][-1]["url"]
    result = masthead("redo", masthead.id, "--exclude", number, "--exclude", site)
    assert result.code == 0, result.err
    assert told(masthead.report()) == {RECOUNTED: told(second)[RECOUNTED]}

    calls = len(world.prompts)
    assert masthead("refresh", masthead.id).code == 0
    assert (
        masthead("ask", masthead.id, "What was the toll, and who worked at the quarry?").code == 0
    )
    assert list(told(masthead.report())) == [RECOUNTED]
    later = " ".join(user for _, user in world.prompts[calls:])
    assert not re.search("4,120|47 crowns|310 people", later + str(masthead.report()))

    (answer,) = masthead("answers", masthead.id, "--json").json
    assert (answer["status"], answer["version"]) == ("answered", 4)
    assert RECOUNTED in masthead("answers", masthead.id, answer["id"]).out
    assert masthead("delete", masthead.id).code == 0
    assert masthead.sql("SELECT key FROM records WHERE run_id = %s", masthead.id) == []


def test_a_small_model_quotes_an_added_file_and_cuts_an_excluded_one(masthead, world):
    write(masthead, light=LIGHT)
    world.publish(pages()[:2])
    assert masthead.run(sections=1, settings=SMALL).code == 0
    first = masthead.report()

    result = masthead("redo", masthead.id, "--docs", "light.txt", **SMALL)

    assert result.code == 0, result.err
    assert told(masthead.report()).items() > told(first).items()
    assert next(iter(told(masthead.report()))) == LIGHT

    assert masthead("redo", masthead.id, "--exclude", "light", **SMALL).code == 0
    assert told(masthead.report()) == told(first)


def test_an_added_page_is_read_and_an_added_files_words_reach_no_engine(masthead, world):
    write(masthead, light=LIGHT)
    assert masthead.run("--depth", "quick", sections=1).code == 0
    world.publish([*pages(), page("toll", TOLL)])
    address = f"{world.url}/web/toll.example/toll"
    world.script["update"] = lambda reply, user: {
        "patches": [{"sentence": 0, "text": citing(user, TOLL, LIGHT)}]
    }
    world.script["draft"] = lambda reply, user: (
        f"{citing(user, TOLL)}\n\n[unknown] The painter's fee. Search: Zorvex Lake Verna fee"
    )

    added = ("--docs", "light.txt", "--url", address)
    result = masthead("redo", masthead.id, "1", "Tell of the toll", *added)

    assert result.code == 0, result.err
    assert LIGHT in world.asked("draft")[-1]
    assert [source["url"] for source in masthead.report()["sources"]].count(address) == 1
    assert "Held back from a web query: Zorvex" in masthead("log", masthead.id).out


def test_an_answer_keeps_its_library_file_and_no_failed_edit_is_remembered(masthead, world):
    write(masthead, ferry=FERRY, toll=TOLL)
    project = ("--project", masthead.id)
    world.script["draft"] = lambda reply, user: citing(user, FERRY, TOLL)
    world.script["review"] = lambda reply, user: responder.approve(user)
    ran = masthead.run("--docs", "ferry.txt", "--no-web", "--depth", "quick", *project, sections=1)
    assert ran.code == 0, ran.err
    for claim in (each for each in masthead.report()["claims"] if each["section"] == 0):
        masthead("edit", masthead.id, claim["id"], FERRY.replace("4,120", "9,999"))
    assert masthead("redo", masthead.id, "1", "Be brief.").code == 0
    harness.wait_for(lambda: masthead.steps("Remember") == 2, "both versions to be remembered")
    remembered = masthead("memory", "list", "--json", *project).out
    assert "4,120" in remembered and "9,999" not in remembered

    assert masthead("library", "add", "toll.txt", *project).code == 0
    assert TOLL in masthead("ask", masthead.id, "What was the toll on the causeway?").out
    removed = masthead("library", "remove", "toll.txt", *project)
    assert masthead.id in removed.out
    assert masthead.sql(
        "SELECT 1 FROM cited_files WHERE name = 'toll.txt' AND run_id = %s", masthead.id
    )
