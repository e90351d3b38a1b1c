"""What one run leaves for the next, and work on a finished report."""

import re
from dataclasses import replace
from itertools import pairwise

import psycopg

from benchmarks import harness, responder
from benchmarks.rig.corpus import Doc
from tests.memory.samples import tables_holding
from tests.runs.world import CHINESE_TOPIC, TOPIC, World, body, pages


def test_a_project_reuses_its_own_evidence_and_only_on_its_subject(masthead, world):
    project, other = masthead.id, f"{masthead.id}-other"
    assert masthead.run("--project", project).code == 0
    first = masthead.report()
    before = len(world.requests("search")) + len(world.requests("page"))

    masthead.id += "-again"
    assert masthead.run("--project", project, question=f"Tell me about {TOPIC}").code == 0
    assert len(world.requests("search")) + len(world.requests("page")) <= before * 1.3
    retrieved = {source["id"]: source["retrieved_at"] for source in first["sources"]}
    again = [source for source in masthead.report()["sources"] if source["id"] in retrieved]
    assert again
    assert all(source["retrieved_at"] == retrieved[source["id"]] for source in again)

    masthead.id += "-chinese"
    assert masthead.run("--project", other, question=CHINESE_TOPIC).code == 0
    chinese = masthead.report()
    assert chinese["language"] == "zh-Hans"
    assert not any(section["heading"].isascii() for section in chinese["sections"])
    assert len(chinese["claims"]) > 10

    searches = len(world.requests("search"))
    masthead.id += "-elsewhere"
    assert masthead.run("--project", other, question=f"Trade on {TOPIC}").code == 0
    assert len(world.requests("search")) >= searches + 5


def test_preferences_lessons_and_blocks_reach_the_next_run_and_memories_can_be_forgotten(
    masthead, world
):
    project = ("--project", masthead.id)
    preference, lesson = "Give sums in crowns.", "On Lake Verna, parish ledgers held the most."
    world.script["reflect"] = lambda reply, user: {"lessons": [lesson]}
    assert masthead("memory", "add", preference, *project).code == 0
    assert masthead.run(*project, sections=1).code == 0
    harness.wait_for(lambda: masthead.steps("Reflect") and masthead.steps("Remember"), "reflection")
    bad = masthead.report()["sources"][0]["url"]
    blocked = masthead("source", "block", bad)
    assert masthead.id in blocked.out + blocked.err

    masthead.id += "-next"
    assert masthead.run(*project, "--fresh", sections=1).code == 0
    assert preference in world.asked("draft")[-1]
    assert lesson in world.asked("plan")[-1]
    report = masthead.report()
    assert {"preference", "lesson"} <= {memory["kind"] for memory in report["memories"]}
    assert all(source["url"].startswith(world.url) for source in report["sources"])
    assert bad not in [source["url"] for source in report["sources"]]

    harness.wait_for(lambda: masthead.steps("Reflect"), "reflection")
    for memory in masthead("memory", "list", *project, "--json").json:
        if memory["text"] in (preference, lesson):
            assert masthead("memory", "forget", memory["id"]).code == 0
    world.prompts.clear()
    masthead.id += "-last"
    assert masthead.run(*project, "--fresh", sections=1).code == 0
    assert not [user for _, user in world.prompts if preference in user or lesson in user]


def test_what_was_learned_from_a_file_is_in_no_other_report_and_goes_with_the_file(masthead, world):
    project, first = ("--project", masthead.id), masthead.id
    lesson = "On Lake Verna, the harbour master's notes held the most."
    (masthead.folder / "memo.txt").write_text(pages()[0].text.replace("Aldby", "Zorvexa"))
    assert masthead("library", "add", "memo.txt", *project).code == 0
    world.script["reflect"] = lambda reply, user: {"lessons": [lesson]}
    masthead.run("--no-web", "--approve", *project, sections=1)
    masthead("approve", first, "--feedback", "Add the layoffs in May")
    assert masthead("approve", first).code == 0
    harness.wait_for(lambda: masthead.steps("Reflect") and masthead.steps("Remember"), "reflection")
    learned = [memory["text"] for memory in masthead("memory", "list", *project, "--json").json]
    assert lesson in learned and any("Zorvexa" in text for text in learned)
    assert not any("layoffs" in text for text in learned)

    def copy_the_lesson(reply, user):
        return reply | {"reading": lesson if lesson in user else ""}

    world.script = {"plan": copy_the_lesson}
    masthead.id += "-next"
    assert masthead("source", "block", "memo.txt").code == 0
    assert masthead.run(*project, sections=1, formats="md,html").code == 0
    assert lesson in world.asked("plan")[-1]
    assert masthead.report()["memories"]
    for name in ("report.md", "report.html", "report.json"):
        assert not re.search("Zorvexa|harbour master", masthead.file(name).read_text())

    assert first in masthead("library", "remove", "memo.txt", *project).out
    # The second run has the same title and plan, and remembers those for itself.
    from_the_file = [text for text in learned if text == lesson or "Zorvexa" in text]
    assert not [text for text in from_the_file if tables_holding(masthead.sql, text)]
    assert masthead("export", masthead.id).code == 0
    assert masthead.report()["memories"] == []
    assert masthead("delete", first).code == 0
    assert tables_holding(masthead.sql, "Zorvexa") == []


def test_the_library_serves_only_its_own_project(masthead):
    (masthead.folder / "aldby.txt").write_text(pages()[0].text)
    assert masthead("library", "add", "aldby.txt", "--project", masthead.id).code == 0

    assert masthead.run("--no-web", "--project", masthead.id, sections=1).code == 0
    assert [source["file"] for source in masthead.report()["sources"]] == ["aldby.txt"]

    masthead.id += "-other"
    assert masthead.run("--no-web", "--project", masthead.id, sections=1).code == 5


def test_a_report_cites_a_row_of_a_table_that_the_model_cannot_write_to(
    masthead, world, database_url
):
    with psycopg.connect(database_url) as connection:
        connection.execute("CREATE TABLE catches AS SELECT 'perch' AS fish, 48213 AS tonnes")
    masthead.configure(f'[databases.fishery]\nurl = "{database_url}"\ndescription = "Catches"')

    def choose(reply, user):
        sql = "SELECT * FROM catches" if "refused" in user else "DELETE FROM catches"
        return {"actions": [{"tool": "sql", "name": "fishery", "input": sql}]}

    def draft(reply, user):
        label = re.search(r"^(\[\d+\]) .*48213", user, re.M)[1]
        return f"The perch catch was 48,213 tonnes {label}. {reply}"

    world.script |= {"tools": choose, "draft": draft}

    assert masthead.run(sections=1).code == 0

    report = masthead.report()
    claim = next(claim for claim in report["claims"] if "48,213" in claim["text"])
    passage = next(p for p in report["passages"] if p["id"] == claim["passages"][0])
    source = next(s for s in report["sources"] if s["id"] == passage["source"])
    assert source["query"] == "SELECT * FROM catches"
    assert "tonnes" in world.asked("tools")[0]
    with psycopg.connect(database_url) as connection:
        assert connection.execute("SELECT count(*) FROM catches").fetchone() == (1,)


def test_redo_and_refresh_work_on_a_finished_report(masthead, world):
    assert masthead.run().code == 0
    first = masthead.report()

    assert masthead("redo", masthead.id, "2", "Say more about the quarry").code == 0
    second = masthead.report()
    assert "Say more about the quarry" in world.asked("draft")[-1]
    assert second["version"] == 2

    def told(report, section):
        return [claim["text"] for claim in report["claims"] if claim["section"] == section]

    assert told(second, 1) == told(first, 1)
    assert told(second, 2) != told(first, 2)

    old = told(second, 1)[0]
    new = re.sub(r"\b\d{3}\b", "4321", old)
    world.publish([replace(page, text=page.text.replace(old, new)) for page in pages()])

    def tell_it_again(reply, user):
        labels = [label for label, text in responder.passages(user).items() if new in text]
        return f"{new} [{labels[0]}]\n\n{reply}" if labels else reply

    world.script["draft"] = tell_it_again
    refreshed = masthead("refresh", masthead.id)
    assert refreshed.code == 0
    change, *_ = [c for c in masthead.report()["changes"] if c["before"] == old]
    assert change["kind"] == "changed"
    assert new in change["after"]
    assert "4321" in refreshed.out + refreshed.err
    assert sum("Say more about the quarry" in user for user in world.asked("draft")[-2:]) == 1

    third = masthead.report()
    world.script["draft"] = lambda reply, user: ""
    failed = masthead("redo", masthead.id, "1", "Start again")
    assert (failed.code, "no new version" in failed.err) == (1, True)
    assert masthead.report() == third

    versions = [first, second, third]
    named = [{(c["id"], c["text"]) for c in version["claims"]} for version in versions]
    assert len(dict(set().union(*named))) == len(set().union(*named)), "An id was used again."
    for before, after in pairwise(named):
        still_there = {text for _, text in before} & {text for _, text in after}
        assert still_there == {text for _, text in before & after} != set()

    assert (
        masthead("export", masthead.id, "--version", 1, "--out", "v1", "--format", "md").code == 0
    )
    assert old in (masthead.folder / "v1" / "report.md").read_text()
    assert masthead("delete", masthead.id).code == 0
    assert masthead("status", masthead.id).code == 2


def test_a_schedule_refreshes_a_report_and_keeps_the_memory(masthead):
    assert masthead.run(sections=1).code == 0
    assert masthead("refresh", masthead.id, "--every", "7d").code == 0
    versions = "SELECT max(version) FROM reports WHERE run_id = %s"
    before = masthead.sql(versions, masthead.id)[0][0]
    masthead.sql("UPDATE cache SET expires_at = now() WHERE run_id = %s", masthead.id)
    expired = "SELECT count(*) FROM cache WHERE expires_at < now()"

    masthead.refresh_now(masthead.id)
    masthead.temporal(lambda client: client.get_schedule_handle("masthead-upkeep").trigger())

    harness.wait_for(lambda: masthead.sql(versions, masthead.id)[0][0] > before, "a new version")
    harness.wait_for(lambda: masthead.sql(expired) == [(0,)], "the upkeep")
    findable = "WorkflowType = 'ChiefEditor' AND MastheadState = 'complete'"
    harness.wait_for(
        lambda: len(masthead.histories(findable, of=masthead.id)) == 2,
        "both editions to be found by their attributes",
    )
    assert masthead("refresh", masthead.id, "--stop").code == 0


def test_a_question_fetches_again_the_pages_that_the_upkeep_has_swept(masthead, world):
    def asked():
        world.reset()
        answer = masthead("ask", masthead.id, "Where was the zeppelin moored?")
        return answer.out, len(world.requests("page"))

    mast = "The zeppelin was moored at the mast of Ilvermoor for 212 days. " * 8
    assert masthead.run(sections=1).code == 0
    world.publish([Doc("mast", "mast.example", "Where the zeppelin was moored", mast)])
    assert "Ilvermoor" in asked()[0]
    # As for any page that the run fetched, and that none of its writers was shown.
    masthead.sql("DELETE FROM holdings WHERE collection = 'report:' || %s", masthead.id)
    long_ago = "now() - interval '8 days'"
    masthead.sql(f"UPDATE runs SET updated_at = {long_ago} WHERE id = %s", masthead.id)
    masthead.sql(f"UPDATE sources SET seen_at = {long_ago} WHERE url LIKE '%%/mast'")
    masthead.temporal(lambda client: client.get_schedule_handle("masthead-upkeep").trigger())
    kept = "SELECT 1 FROM sources WHERE url LIKE '%/mast'"
    harness.wait_for(lambda: not masthead.sql(kept), "the sweep")

    answer, fetches = asked()
    assert ("Ilvermoor" in answer, fetches) == (True, 1)


def test_runs_leave_a_slow_engine_and_return_when_it_recovers(masthead, world, worlds):
    worlds.append(slow := World(time_scale=1))
    masthead.configure("[limits.searx]\nslow_seconds = 0.8")
    assert masthead("list").code == 0  # It makes the tables, if no earlier test has.
    masthead.sql("DELETE FROM calls WHERE service IN ('searx', 'tavily')")
    engines = {"RETRIEVER": "searx,tavily", "SEARX_URL": slow.url}

    def run():
        masthead.id += "x"
        slow.reset()
        assert masthead.run("--fresh", sections=1, settings=engines).code == 0
        assert body(masthead.report())
        return [search["label"] for search in slow.requests("search") if TOPIC in search["label"]]

    assert run()
    harness.wait_for(lambda: masthead.steps("ProbeEngines"), "the run's after-work")
    slow.server.time_scale = 0.02
    masthead.sql("UPDATE calls SET started_at = started_at - interval '2 minutes'")
    assert not run()
    assert "using tavily until it recovers" in masthead("log", masthead.id).out
    harness.wait_for(lambda: masthead.steps("ProbeEngines"), "the probe")
    assert run()
