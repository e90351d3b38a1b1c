import re


def test_the_whole_report_is_edited_once_and_a_failed_edit_costs_nothing(masthead, world):
    def edit(reply, user):
        reply["patches"][0]["text"] = re.sub(r"\b\d{3}\b", "77431", reply["patches"][0]["text"])
        limits = [int(number) for number in re.findall(r"^S(\d+): \[unknown\]", user, re.M)]
        reply["patches"].append({"lines": limits, "text": "What the tolls were."})
        return reply

    def draft(reply, user):
        return f"{reply}\n\n[unknown] The tolls, as {len(world.asked('draft')) * 'very '}charged."

    world.script |= {"edit": edit, "draft": draft}

    assert masthead.run("--mark", "Draft", "--edition", "brief").code == 0

    report = masthead.report()
    assert (report["mark"], report["edition"], report["version"]) == ("Draft", "brief", 1)
    (edited,) = [claim for claim in report["claims"] if "The record adds" in claim["text"]]
    assert edited["status"] == "supported"
    assert any("The record adds" in user for user in world.asked("check"))
    assert "77431" not in str(report)
    (limit,) = report["limits"]
    assert "What the tolls were" in limit
    assert "2 made, 1 set aside" in masthead("log", masthead.id).out

    world.script["edit"] = lambda reply, user: "I would rather not."
    assert masthead("redo", masthead.id, "1", "Say more about the quarry").code == 0
    assert edited["text"] in [claim["text"] for claim in masthead.report()["claims"]]
    assert "was not edited as a whole" in masthead("log", masthead.id).out
