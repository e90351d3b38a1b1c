import docx
import pypdfium2
import pytest
from temporalio.api.enums.v1 import EventType

from benchmarks import harness
from tests.runs.conftest import Masthead
from tests.runs.world import TOPIC, World, body, pages, section_of


@pytest.fixture(scope="module")
def finished(tmp_path_factory, installed, worlds):
    """One run, whose last section compares what the others found, for the tests that only read."""

    def plan(reply, user):
        reply["sections"][2] |= {"builds_on": [1, 2], "table": True}
        return reply

    worlds.append(world := World())
    world.script["plan"] = plan
    masthead = Masthead(tmp_path_factory.mktemp("finished"), installed, world)
    question, formats = f"Compare the towns of {TOPIC}", "md,pdf,docx,html"
    result = masthead.run("--project", "atlas", question=question, sections=3, formats=formats)
    assert result.code == 0, result.err
    return masthead, world, result


def test_a_question_becomes_a_cited_report_in_every_format(finished):
    masthead, world, result = finished
    report = masthead.report()
    assert harness.is_whole(report, sections=3)
    texts = {f"{world.url}{page.path}": page.text for page in pages()}
    urls = {source["id"]: source["url"] for source in report["sources"]}
    passages = {passage["id"]: passage for passage in report["passages"]}
    assert all(passage["text"] in texts[urls[passage["source"]]] for passage in passages.values())
    assert len(report["claims"]) > 20
    for claim in report["claims"]:
        assert claim["status"] == "supported"
        assert any(claim["quote"] in passages[cited]["text"] for cited in claim["passages"])

    opening = " ".join(report["claims"][0]["text"].split()[:4])
    assert opening in masthead.file("report.md").read_text()
    assert opening in masthead.file("report.html").read_text()
    assert opening in "".join(
        p.text for p in docx.Document(masthead.file("report.docx")).paragraphs
    )
    pdf = pypdfium2.PdfDocument(masthead.file("report.pdf"))
    assert opening in pdf[0].get_textpage().get_text_bounded()

    assert len(world.asked("revise")) == 3
    assert world.repeated() == 0
    paid = [call for call in world.requests("chat") if call["label"] != "reflect"]
    assert report["usage"]["tokens_out"] == sum(call["tokens_out"] for call in paid)
    assert result.json["usage"]["searches"] == len(world.requests("search"))
    assert result.json["usage"]["cost_usd"] > 0


def test_a_section_waits_for_those_it_builds_on_and_has_the_planned_table(finished):
    masthead, world, _ = finished
    report = masthead.report()
    last = next(user for user in world.asked("draft") if section_of(user) == "Turning points")
    found = [c["text"] for c in report["claims"] if c["text"].startswith("The record says")]
    assert found[0] in last.partition("<findings>")[2]
    rows = [line for line in body(report)[2]["markdown"].splitlines() if line.startswith("|")][2:]
    assert rows
    assert all("[^c" in row for row in rows)


def test_the_history_names_its_children_and_labels_its_activities(finished):
    masthead, *_ = finished

    query = "WorkflowType = 'ChiefEditor' AND MastheadState = 'complete'"
    found = harness.wait_for(lambda: masthead.histories(query, of=masthead.id), "the run", 30)
    events = found[0].events

    def labels(kind):
        return [e.user_metadata.summary.data.decode() for e in events if e.event_type == kind]

    children = labels(EventType.EVENT_TYPE_START_CHILD_WORKFLOW_EXECUTION_INITIATED)
    activities = labels(EventType.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED)
    assert {'"1. Origins"', '"2. Development"', '"Introduction"'} <= set(children)
    assert '"Editor: plan the report"' in activities
    assert all(activities)
    assert not any(b"Floods damaged" in event.SerializeToString() for event in events)


def test_drafts_are_shown_as_they_are_written_and_cached_unless_the_run_is_fresh(masthead, world):
    def slow_down(reply, user):
        world.server.time_scale = 2
        return reply

    def speed_up(reply, user):
        world.server.time_scale = 0.02
        return reply

    world.script |= {"draft": slow_down, "check": speed_up, "review": speed_up}

    shown = masthead.run(sections=1).err

    first = next(claim["text"] for claim in masthead.report()["claims"] if claim["section"] == 1)
    assert f"1. Origins (draft, not yet checked): {first}" in shown
    assert "1. Origins: Accepted" in shown

    def paid_for():
        return [
            len(world.requests("search")),
            len(world.requests("page")),
            len(world.asked("draft")),
        ]

    once = paid_for()
    world.script.clear()
    masthead.id += "-again"
    assert masthead.run(sections=1).code == 0
    assert paid_for() == once

    masthead.id += "-fresh"
    assert masthead.run("--fresh", sections=1).code == 0
    assert paid_for() == [2 * count for count in once]
    assert "Assemble the report" in masthead("stats", masthead.id).out.partition("Critical path")[2]


def test_any_temporal_client_can_start_a_run(masthead, world):
    assert masthead("up").code == 0
    team = {"fast": ["openai:a"], "smart": ["openai:a"], "engines": [["tavily"]]}
    brief = {"question": TOPIC, "sections": 1, "words": 100, "formats": ["md"], "team": team}
    id = masthead.key.workflow_id(masthead.id)

    publication = masthead.temporal(
        lambda client: client.execute_workflow("ChiefEditor", brief, id=id, task_queue="masthead")
    )

    assert (publication["status"], publication["formats"]) == ("complete", ["md"])
    assert publication["usage"]["cost_usd"] is None  # Unknown, and so not zero.
    assert masthead("export", id, "--format", "md").code == 0


def test_with_no_evidence_there_is_no_report(masthead, world):
    world.faults(rates={"search": {"empty": 1}})
    (masthead.folder / "empty").mkdir()

    result = masthead.run("--docs", "empty")

    assert (result.code, result.json["status"]) == (5, "no_evidence")
    assert f"These searches were tried:\n  {TOPIC}\n" in result.err
    assert not masthead.file("report.md").exists()
    assert not world.asked("draft")
