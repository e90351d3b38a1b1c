"""How a step ends when its provider fails, attempt by attempt, with a real ledger."""

from datetime import UTC, datetime

import pytest
from aiohttp import web

from activities.handlers.searching import search
from activities.runtime import billing
from activities.runtime.asking import ask
from activities.runtime.step import Resources, Step
from activities.tasks.searching import Search
from masthead.errors import ContextOverflow, NeedsAttention, SpoiledReply, Transient
from masthead.models.brief import Brief
from masthead.models.prompt import Prompt
from masthead.models.team import Team
from masthead.providers.models.prices import cost
from masthead.providers.search.engines import MIN_INTERVAL
from memory.history import calls, runs, steps

TASK = Search(run_id="r", query="tides", engines=("duckduckgo",), results=1, lane=0)


@pytest.fixture
def attempt(db, model_server):
    engines = {"DUCKDUCKGO_BASE_URL": model_server.url, "SEARX_URL": model_server.url}

    async def attempt(work, number=1, strikes=0, fast=("openai:m",)):
        brief = Brief(question="Why?", team=Team(fast=fast, smart=("openai:m",)))
        run, _ = await runs.create(db, "r", brief)
        run = run.but(brief=brief)
        step = Step(Resources(db, None), TASK, "key", "r", number, datetime.now(UTC), run)
        step.access, step.outcome.strikes = model_server.access(**engines), strikes
        try:
            return await work(step)
        finally:
            await steps.end(db, "r", step.key, step.outcome)

    return attempt


def will_list(server):
    server.will_answer({"data": [{"id": "m"}, {"id": "n"}]})


async def asking(step):
    async def read(text, _):
        return text

    return await ask(step, lambda _: (Prompt("", "Why?", 100), None), read)


async def test_replies_that_break_off_are_counted_and_not_bought_for_ever(
    attempt, model_server, db, monkeypatch
):
    monkeypatch.setattr(billing, "MOST_BROKEN_REPLIES", 2)
    will_list(model_server)
    for ending in (Transient, NeedsAttention, Transient):  # The third follows a resume.
        model_server.will_stream("Four tokens or so", 0.02, None)
        with pytest.raises(ending):
            await attempt(asking)
    assert (await calls.usage(db, "r")).tokens_out >= 3 * 4


async def test_a_model_that_thought_until_it_was_cut_gets_more_room(attempt, model_server):
    will_list(model_server)
    model_server.will_say(finish="length")
    model_server.will_say("Because.")
    with pytest.raises(SpoiledReply):
        await attempt(asking)
    assert await attempt(asking, 2, strikes=1) == "Because."
    assert [body["max_tokens"] for body in model_server.bodies[1:]] == [4100, 8200]


async def test_tokens_written_to_the_providers_cache_cost_a_quarter_more(attempt, model_server, db):
    usage = {"prompt_tokens": 100_000, "completion_tokens": 1}
    usage["prompt_tokens_details"] = {"cache_write_tokens": 100_000}
    model_server.will_say("Because.", {"choices": [], "usage": usage})
    model, prompt = "openai:gpt-6-luna", Prompt("", "Why?", 100)
    await attempt(lambda step: billing.billed_chat(step, model, prompt, timeout=10))
    usual = cost(model, 100_000, 1, prices={})
    assert (await calls.usage(db, "r")).cost_usd == pytest.approx(1.25 * usual, rel=0.01)


async def test_after_a_silent_cut_the_next_prompt_is_fitted(attempt, model_server, db):
    async def fill_the_window(step):
        async def read(text, _):
            return text

        return await ask(step, lambda b: (Prompt("", "word " * (b.window // 2), 100), None), read)

    will_list(model_server)
    for count in (4096, 20, 4096, 2100):
        model_server.will_say(f"Read {count}.", {"usage": {"prompt_tokens": count}})
    with pytest.raises(ContextOverflow):
        await attempt(fill_the_window)
    assert await attempt(fill_the_window, 2) == "Read 2100."
    assert model_server.bodies[-1]["messages"][0]["content"].count("word") == 2048
    assert (await calls.usage(db, "r")).tokens_in == 4096 + 20 + 4096 + 2100


async def test_a_wrong_name_parks_the_run_before_it_searches(attempt, model_server, db):
    will_list(model_server)
    model_server.will_answer({"error": {"code": "model_not_found"}}, 404)
    with pytest.raises(NeedsAttention, match=r"openai:mistyped.*FAST_LLM"):
        await attempt(lambda step: search(TASK, step), fast=("openai:mistyped",))
    paths = [request.path for request in model_server.requests]
    assert paths == ["/v1/models", "/v1/chat/completions"]
    usage = await calls.usage(db, "r")
    assert (usage.searches, usage.tokens_in) == (0, 0)


async def test_duckduckgo_is_paced_and_its_block_falls_back_or_parks(
    attempt, model_server, db, monkeypatch
):
    assert MIN_INTERVAL["duckduckgo"] >= 1
    monkeypatch.setitem(MIN_INTERVAL, "duckduckgo", 0.2)
    will_list(model_server)
    model_server.answers += [web.Response(status=202) for _ in range(3)]
    model_server.will_answer({"results": [{"url": "https://a.test/"}]})

    with pytest.raises(Transient, match="refusing"):
        await attempt(lambda step: search(TASK, step))
    with pytest.raises(NeedsAttention, match="TAVILY_API_KEY"):
        await attempt(lambda step: search(TASK, step), 4)
    both = TASK.but(engines=("duckduckgo", "searx"))
    assert (await attempt(lambda step: search(both, step))).urls == ("https://a.test/",)
    first, _, third, _ = await calls.listing(db, "r")
    assert (third.started_at - first.started_at).total_seconds() > 0.2
