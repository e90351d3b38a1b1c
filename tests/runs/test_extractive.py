"""Runs with a small model, which picks the sources' sentences."""

import re
from itertools import pairwise

from benchmarks import harness
from tests.runs.world import TOPIC

SMALL = {"MASTHEAD_PROFILE": "local"}


def test_a_report_its_redo_and_an_answer_only_quote_their_sources(masthead, world):
    own = iter(range(2))
    world.script["pick"] = lambda reply, user: {"sentences": [0, 999, 1 + 9 * next(own)]}

    result = masthead("run", TOPIC, "--id", masthead.id, "--format", "md", **SMALL)

    assert result.code == 0, result.err
    assert "will only quote its sources" in " ".join(result.err.split())
    assert "This report quotes its sources." in masthead.file("report.md").read_text()
    first = masthead.report()
    assert [each["role"] for each in first["sections"]] == ["body", "body"]
    chat = world.ledger()["totals"]["chat"]
    assert chat["peak_concurrency"] == 1
    assert chat["tokens_in"] < 3500

    world.script["pick"] = lambda reply, user: {"sentences": reply["sentences"][-1:]}
    assert masthead("redo", masthead.id, "2", "Say when it was built", **SMALL).code == 0
    assert "Question: Say when it was built" in world.asked("pick")[-1]
    second = masthead.report()
    answer = masthead("ask", masthead.id, f"Where is {TOPIC}?", "--json", **SMALL)

    assert answer.code == 0, answer.err
    assert world.asked("pick")[-1].count(f"Question: Where is {TOPIC}?") == 1
    assert second["claims"] != first["claims"]
    for report in (first, second):
        passages = {passage["id"]: passage["text"] for passage in report["passages"]}
        for claim in report["claims"]:
            assert claim["text"] in passages[claim["passages"][0]]
            assert (claim["status"], claim["fact_checked"]) == ("supported", False)
    assert {request["label"] for request in world.requests("chat")} - {"probe"} == {"plan", "pick"}


def test_each_translation_stands_unchecked_after_its_sources_sentence(masthead, world):
    def translate(reply, user):
        said = {key: re.findall(r"\d+", text) for key, text in reply.items()}
        return {key: f"维纳湖畔的档案里记载着这些数目：{'和'.join(said[key])}。" for key in reply}

    world.script["translate"] = translate

    result = masthead.run("--language", "zh", sections=1, settings=SMALL)

    claims = masthead.report()["claims"]
    pairs = [pair for pair in pairwise(claims) if pair[1]["text"].startswith("维纳湖")]
    assert result.code == 0, result.err
    assert "本报告为原文摘录" in masthead.file("report.md").read_text()
    assert pairs
    for original, translation in pairs:
        assert (original["status"], translation["status"]) == ("supported", "unchecked")
        assert original["passages"] == translation["passages"]


def test_a_strong_writer_takes_over_from_a_small_checker(masthead, world):
    result = masthead.run(sections=1, settings={"FAST_LLM": "local:a/b"})

    assert harness.is_whole(masthead.report(), sections=1), result.err
    assert "not used: local:a/b" in " ".join(result.err.split())
    assert "local:a/b" not in masthead.report()["models"]


def test_a_run_that_is_resumed_with_another_kind_of_model_takes_that_ones_steps(masthead, world):
    def spoil_the_key(reply, user):
        world.faults(rates={"chat": {"401": 1}})
        return reply

    world.script["plan"] = spoil_the_key
    assert masthead.run(sections=1, settings=SMALL).code == 4
    world.faults()

    assert masthead("resume", masthead.id, "--model", "openai:gpt-6.2-sol").code == 0
    assert harness.is_whole(masthead.report(), sections=1)
    assert len(world.asked("plan")) == 1
    assert world.repeated() == 0
