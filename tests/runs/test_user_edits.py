"""A finished report is edited from the command line, and the edits outlive what follows."""

import json
import re

from benchmarks.rig.corpus import Doc
from tests.runs.test_privacy import outgoing
from tests.runs.world import pages


def claims_of(masthead):
    return {claim["id"]: claim for claim in masthead.report()["claims"]}


def edit(masthead, *arguments, code=0, **settings):
    done = masthead("edit", masthead.id, *arguments, "--json", **settings)
    assert done.code == code, done.err
    return json.loads(done.out)


def test_edits_are_checked_and_undone_and_outlive_a_redo_and_a_refresh(masthead, world):
    assert masthead.run().code == 0
    before = claims_of(masthead)
    true, false, cut, moved = [c for c in before.values() if c["section"] == 1][:4]

    question = "Who worked on the Aldby ferry?"
    assert masthead("ask", masthead.id, question).code == 0
    reworded = "As we know, " + true["text"][0].lower() + true["text"][1:]
    assert edit(masthead, true["id"], reworded)["version"] == 2
    wrong = edit(masthead, false["id"], "The Aldby ferry on Lake Verna employed 98,765 people.")
    (verdict,) = wrong["edited"][0]["verdicts"]
    assert "98,765" in verdict["problem"]
    assert verdict["offered"]
    after = claims_of(masthead)
    mine = after[true["id"]]
    assert (mine["text"], mine["author"], mine["status"]) == (reworded, "user", "supported")
    assert mine["fact_checked"]
    assert mine["quote"] == true["quote"]
    assert (after[false["id"]]["author"], after[false["id"]]["status"]) == ("user", "unsupported")
    assert "not supported" in masthead.file("report.md").read_text()

    edit(masthead, moved["id"], "")
    edit(masthead, "--undo")
    assert claims_of(masthead) == after

    # The words are stored before the check, so a provider that refuses loses nothing.
    other = [c for c in before.values() if c["section"] == 2 and ":" not in c["text"]][-1]
    added = "Also, " + other["text"][0].lower() + other["text"][1:]
    file = masthead.folder / "mine.md"
    text = masthead.file("report.md").read_text()
    start = text.index("## " + masthead.report()["sections"][1]["heading"])
    file.write_text(text[:start] + text[start:].replace(cut["text"], added, 1), newline="\r\n")
    world.script["check"] = lambda reply, user: "No."
    assert edit(masthead, "--from", file)["message"]
    assert [c["status"] for c in claims_of(masthead).values() if c["text"] == added] == [
        "unchecked"
    ]
    world.script.clear()
    edit(masthead, "--check")
    (taken,) = [claim for claim in claims_of(masthead).values() if claim["text"] == added]
    assert (taken["status"], taken["quote"]) == ("supported", other["quote"])
    changes = json.loads(masthead("diff", masthead.id, "--json").out)
    assert changes == [{"kind": "changed", "before": cut["text"], "after": added}]

    assert masthead("redo", masthead.id, "introduction", "Be brief.").code == 0
    findings = world.asked("introduction")[-1]
    assert reworded in findings
    assert "98,765" not in findings
    unknown = "\n\n[unknown] Their pay. Search: Lake Verna ferry wages 98,765"
    world.script["draft"] = lambda reply, user: reply + unknown
    assert masthead("ask", masthead.id, question).code == 0
    world.script.clear()
    assert "Lake Verna ferry wages" in outgoing(world)
    assert not [query for query in outgoing(world) if "98,765" in query]
    assert "98,765 people. (The user wrote this. It is unsupported.)" in world.asked("draft")[-1]

    # The page that an edit rests on now gives other figures.
    figure = re.search(r"(?<!\d)\d{3}(?!\d)", true["text"])[0]
    changed = true["text"].replace(figure, "77")
    world.publish(
        [Doc(d.id, d.host, d.title, d.text.replace(true["text"], changed)) for d in pages()]
    )
    refreshed = masthead("refresh", masthead.id)
    assert f"Look at {true['id']}, since its evidence has changed" in refreshed.err
    final = claims_of(masthead)
    own = {claim["text"]: claim for claim in final.values() if claim["author"] == "user"}
    assert own.keys() == {reworded, added, after[false["id"]]["text"]}
    assert (own[reworded]["status"], own[reworded]["evidence_changed"]) == ("unsupported", True)
    assert (own[added]["status"], own[added]["evidence_changed"]) == ("supported", False)
    section = {claim["text"] for claim in final.values() if claim["section"] == 1}
    assert not section & {true["text"], false["text"], cut["text"]}
