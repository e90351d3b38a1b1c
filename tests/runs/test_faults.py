"""A run survives its providers, and pays for nothing twice."""

import docx

from benchmarks import harness
from tests.runs.world import World, body, section_of


def test_errors_and_spoiled_replies_still_give_a_whole_report(masthead, world):
    errors = {"429": 0.1, "500": 0.1, "drop": 0.05}
    spoiled = {"truncate": 0.15, "prose": 0.1, "fence": 0.1, "think": 0.1}
    rates = {"chat": errors | spoiled, "search": errors, "embedding": errors, "page": errors}
    world.faults(seed=1, rates=rates, retry_after=0)

    result = masthead.run(sections=3)

    assert result.code == 0, result.err
    assert harness.is_whole(masthead.report(), sections=3)
    assert len({request["fault"] for request in world.ledger()["requests"]}) > 4


def test_retry_after_is_honoured_and_a_hang_ends_at_its_deadline_and_shows(masthead, world):
    world.faults(rates={"search": {"429": 1}}, retry_after=3)
    assert masthead.run("--detach", sections=1, settings={"MASTHEAD_MODEL_TIMEOUT": "1"}).code == 0

    def searches():
        return [r for r in world.ledger()["requests"] if r["kind"] == "search"]

    harness.wait_for(lambda: len(searches()) > 1, "a second attempt")
    world.faults(rates={"chat": {"hang": 1}})
    assert searches()[1]["start"] - searches()[0]["start"] >= 3

    def status():
        result = masthead("status", masthead.id)
        return "silent for 1 s" in (said := result.out + result.err) and said

    said = harness.wait_for(status, "the reason to show")
    assert "plan the report" in said
    assert "attempt" in said
    world.faults()
    assert masthead("watch", masthead.id).code == 0


def test_a_bad_key_or_spent_quota_parks_every_call_and_one_resume_wakes_them(masthead, world):
    def spoil(reply, user):
        world.faults(rates={"chat": {"401": 1}})
        return reply

    world.script["plan"] = spoil

    result = masthead.run(sections=3)

    assert (result.code, result.json["cause"]["kind"]) == (4, "chat_model")
    assert "OPENAI_API_KEY" in result.err
    assert f"masthead resume {masthead.id}" in result.err
    harness.wait_for(lambda: masthead.steps("ReadStretch", "parked") >= 3, "the Reader to park")

    world.faults(rates={"chat": {"quota": 1}})
    result = masthead("resume", masthead.id)
    assert (result.code, "quota" in result.err) == (4, True)

    world.faults()
    assert masthead("resume", masthead.id).code == 0
    assert harness.is_whole(masthead.report(), sections=3)
    assert world.repeated() == 0


def test_a_section_that_always_fails_is_a_named_gap_that_resume_fills(masthead, world):
    def fail(reply, user):
        if section_of(user) == "Development":
            raise RuntimeError("The rig answers 500 to this one request.")
        return reply

    world.script["draft"] = fail

    assert masthead.run().code == 3
    assert len(body(masthead.report())) == 1
    assert "“Development” could not be written" in masthead.file("report.md").read_text()

    del world.script["draft"]
    assert masthead("resume", masthead.id).code == 0
    assert harness.is_whole(masthead.report(), sections=2)
    assert len(world.requests("chat", "draft")) == 2


def test_fallbacks_are_tried_in_the_order_named(masthead, world, worlds):
    worlds.append(spare := World())
    world.faults(rates={"chat": {"500": 1}, "search": {"401": 1}})
    models = "openai:gpt-6-luna,vllm_openai:spare"
    settings = {"FAST_LLM": models, "SMART_LLM": models, "VLLM_OPENAI_API_BASE": f"{spare.url}/v1"}
    settings |= {"RETRIEVER": "tavily,searx", "SEARX_URL": spare.url}

    result = masthead.run(sections=1, settings=settings)

    assert result.code == 0, result.err
    assert masthead.report()["models"] == ["vllm_openai:spare"]
    assert "Used searx in place of tavily" in masthead("log", masthead.id).out


def test_prompts_shrink_to_a_small_window_and_a_huge_page_is_cut(masthead, world):
    world.publish(list(world.server.corpus.docs.values())[:2])
    world.faults(context_window=2048, rates={"page": {"huge": 1}}, huge_bytes=5_000_000)

    result = masthead("run", "Lake Verna", "--id", masthead.id, "--sections", 1, "--format", "md")

    assert result.code == 0, result.err
    assert harness.is_whole(masthead.report(), sections=1)
    assert {skipped["partly"] for skipped in masthead.report()["skipped"]} == {True}
    assert "context_window" in {request["fault"] for request in world.ledger()["requests"]}


def test_a_page_that_refuses_us_is_cited_from_tavilys_copy(masthead, world):
    world.faults(rates={"page": {"403": 1}})

    assert masthead.run(sections=1).code == 0
    assert {passage["locator"] for passage in masthead.report()["passages"]} == {"Tavily's copy"}


def test_a_dead_page_and_a_failed_format_are_named_and_spare_the_rest(masthead, world):
    dead = f"{world.url}/web/aldby.example/gone"
    docx.Document().save(masthead.folder / "house.docx")

    def spoil_template(reply, user):
        template = masthead.sql("SELECT brief->>'template' FROM runs WHERE id = %s", masthead.id)
        masthead.sql("DELETE FROM blobs WHERE id = %s", template[0][0])
        return reply

    world.script["plan"] = spoil_template

    result = masthead.run("--url", dead, "--template", "house.docx", sections=1, formats="md,docx")

    assert result.code == 3
    assert [skipped["name"] for skipped in masthead.report()["skipped"]] == [dead]
    (gap,) = masthead.report()["gaps"]
    assert "report.docx could not be written" in gap
    assert sorted(path.name for path in masthead.file("").glob("r*")) == [
        "report.json",
        "report.md",
    ]
