import asyncio
import json
import socket
from typing import Literal

import pytest
from aiohttp import web
from pydantic import BaseModel, Field

from masthead.errors import ContextOverflow, NeedsAttention, Rejected, Transient
from masthead.models.access import Access
from masthead.providers.models.chat import Prompt, complete, reasoning_allowance
from masthead.providers.models.model_endpoints import endpoint_for, missing_setting


class Objection(BaseModel):
    """A description that nobody should pay for."""

    title: str = Field(default="", max_length=80, description="Nor this one.")
    kind: Literal["fact"] = "fact"


class Vote(BaseModel):
    objections: list[Objection] = Field(default=[], max_length=3)
    note: str | None = None


PROSE = Prompt("Be brief.", "Why?", 100)
TYPED = Prompt("Be brief.", "Why?", 100, Vote)
STOP = {"choices": [{"delta": {}, "finish_reason": "stop"}]}


def ask(server, prompt=PROSE, model="openai:some-model", timeout=10, on_text=None, **variables):
    return complete(model, prompt, server.access(**variables), timeout=timeout, on_text=on_text)


async def test_text_streams_without_the_thinking_and_usage_is_the_servers(model_server):
    usage = {"prompt_tokens": 50, "completion_tokens": 9}
    usage["prompt_tokens_details"] = {"cached_tokens": 20}
    model_server.will_stream(
        "<thi", "nk>Hm.</think>\n", "Be", "cause.\x1b", STOP, {"choices": [], "usage": usage}
    )
    seen = []
    reply = await ask(model_server, on_text=seen.append)
    assert seen == ["Be", "Because."]
    assert reply.text == "Because."
    assert (reply.tokens_in, reply.tokens_out, reply.cached_tokens) == (50, 9, 20)
    assert not reply.cut and not reply.refusal


async def test_billed_outcomes_are_returned_with_an_estimate_of_their_usage(model_server):
    model_server.will_say("Half a sen", finish="length")
    model_server.will_say({"choices": [{"delta": {"refusal": "I cannot."}}]})
    model_server.will_say(finish="content_filter")
    cut, refused, filtered = [await ask(model_server) for _ in range(3)]
    assert cut.cut and cut.tokens_in > 0 and cut.tokens_out == 3
    assert refused.refusal == "I cannot."
    assert "filter" in filtered.refusal


@pytest.mark.parametrize("ending", [None, 30.0])
async def test_a_finished_reply_is_kept_if_its_usage_never_comes(model_server, ending):
    model_server.will_stream("Whole.", STOP, 0.05, ending)
    assert (await ask(model_server, timeout=1)).text == "Whole."


async def test_a_server_that_does_not_stream_is_understood(model_server):
    model_server.will_answer({"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]})
    assert (await ask(model_server)).text == "Hi"


async def test_a_server_that_ignores_the_token_limit_is_cut_off(model_server):
    model_server.will_say(*["word " * 100] * 50)
    reply = await ask(model_server)
    assert reply.cut and len(reply.text) < 4000


@pytest.mark.parametrize(
    "events",
    [
        (),
        ("Half", 0.05, None),
        ("Half", 30.0),
        ("Half", {"error": {"message": "Upstream failed", "code": 502}}),
        ("Half", {"choices": [{"delta": {}, "finish_reason": "error"}]}),
        ({"choices": "nonsense"},),
    ],
)
async def test_a_reply_that_does_not_finish_is_transient(model_server, events):
    model_server.will_stream(*events)
    with pytest.raises(Transient):
        await ask(model_server, timeout=0.5)


async def test_a_trickle_does_not_hold_the_call_for_ever(model_server):
    model_server.will_stream(*[".", 0.02] * 500)
    with pytest.raises(Transient, match="had not finished"):
        await ask(model_server, Prompt("", "Why?", 1), timeout=0.6)


@pytest.mark.parametrize(
    ("status", "error", "kind", "words"),
    [
        (401, {"message": "Incorrect API key: sk-a-secret-key"}, NeedsAttention, "OPENAI_API_KEY"),
        (403, {"message": "Not allowed"}, NeedsAttention, "OPENAI_API_KEY"),
        (400, {"message": "API key not valid."}, NeedsAttention, "OPENAI_API_KEY"),
        (404, {"code": "model_not_found"}, NeedsAttention, "SMART_LLM"),
        (402, {"message": "Insufficient Balance"}, NeedsAttention, "credit"),
        (429, {"type": "insufficient_quota"}, NeedsAttention, "quota"),
        (429, {"code": "project_spend_limit_exceeded"}, NeedsAttention, "quota"),
        (200, {"message": "No credit", "code": 402}, NeedsAttention, "credit"),
        (200, {"message": "Overloaded"}, Transient, "Overloaded"),
        (408, {}, Transient, "408"),
        (503, "Try later", Transient, "Try later"),
        (400, {"code": "content_filter"}, Rejected, "filter"),
        (400, {"message": "max_tokens is too large: 100"}, Rejected, "too large"),
        (422, {"message": "Bad role"}, Rejected, "Bad role"),
    ],
)
async def test_errors_are_sorted_and_hold_no_key(model_server, status, error, kind, words):
    model_server.will_answer({"error": error}, status)
    with pytest.raises(kind, match=words) as caught:
        await ask(model_server)
    assert len(model_server.requests) == 1
    assert model_server.key not in str(caught.value)
    assert caught.value.__context__ is None and caught.value.__cause__ is None


async def test_a_rate_limit_carries_its_delay(model_server):
    model_server.will_answer({"error": {"code": "rate_limit_exceeded"}}, 429, {"Retry-After": "7"})
    with pytest.raises(Transient) as caught:
        await ask(model_server)
    assert (caught.value.retry_after, caught.value.rate_limited) == (7, True)


@pytest.mark.parametrize(
    ("status", "error", "window"),
    [
        (
            400,
            {"message": "This model's maximum context length is 4096 tokens. You sent 9000"},
            4096,
        ),
        (500, {"type": "exceed_context_size_error", "n_prompt_tokens": 9000, "n_ctx": 8192}, 8192),
        (400, {"message": "prompt is too long: 210000 tokens > 200000 maximum"}, 200_000),
        (400, {"message": "Range of input length should be [1, 30720]"}, 30_720),
        (400, {"code": "context_length_exceeded"}, None),
    ],
)
async def test_overflow_names_the_window(model_server, status, error, window):
    model_server.will_answer({"error": error}, status)
    with pytest.raises(ContextOverflow) as caught:
        await ask(model_server)
    assert caught.value.window == window


async def test_a_refused_connection_names_the_address():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        access = Access(variables={"OPENAI_BASE_URL": f"http://me:hunter22@{address}/v1"})
        with pytest.raises(Transient, match=address) as caught:
            await complete("openai:m", PROSE, access, timeout=10)
    assert "hunter22" not in str(caught.value)


async def test_an_address_that_leads_to_a_page_needs_attention(model_server):
    model_server.answers.append(web.Response(text="<html></html>", content_type="text/html"))
    with pytest.raises(NeedsAttention, match="OPENAI_BASE_URL"):
        await ask(model_server)


async def test_schemas_are_strict_and_compact(model_server):
    model_server.will_say("{}")
    await ask(model_server, TYPED)
    objection = {
        "type": "object",
        "properties": {"title": {"type": "string"}, "kind": {"type": "string", "enum": ["fact"]}},
        "required": ["title", "kind"],
        "additionalProperties": False,
    }
    assert model_server.bodies[0]["response_format"]["json_schema"] == {
        "name": "Vote",
        "strict": True,
        "schema": {
            "type": "object",
            "properties": {
                "objections": {"type": "array", "items": objection},
                "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
            },
            "required": ["objections", "note"],
            "additionalProperties": False,
        },
    }


async def test_each_provider_is_spoken_to_in_its_dialect(model_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", model_server.key)
    urls = dict.fromkeys(["OLLAMA_BASE_URL", "DEEPSEEK_BASE_URL"], model_server.url)
    for model in (
        "openai:gpt-6-luna",
        "openai:llama",
        "ollama:qwen3:4b",
        "deepseek:deepseek-flash",
    ):
        model_server.will_say("{}")
        await ask(model_server, TYPED, model, DEEPSEEK_API_KEY="other", **urls)
    reasoner, unknown, ollama, deepseek = model_server.bodies

    assert (reasoner["max_completion_tokens"], reasoner["reasoning_effort"]) == (100, "low")
    assert not {"max_tokens", "temperature"} & reasoner.keys()
    assert unknown["max_tokens"] == 100
    assert not {"reasoning_effort", "temperature"} & unknown.keys()
    assert (ollama["model"], ollama["max_tokens"], ollama["temperature"]) == ("qwen3:4b", 100, 0.1)
    assert '"maxItems": 3' in json.dumps(ollama) and '"maxLength": 80' in json.dumps(ollama)
    assert model_server.requests[2].path == "/v1/chat/completions"
    assert model_server.key not in model_server.requests[2].headers["Authorization"]
    assert deepseek["response_format"] == {"type": "json_object"}
    assert "JSON" in deepseek["messages"][0]["content"]
    assert '"objections"' in deepseek["messages"][0]["content"]


async def test_what_a_server_refuses_is_not_sent_again(model_server):
    for message in (
        "This response_format type is unavailable now",
        "response_format is not supported",
        "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "Unrecognized request argument: stream_options",
    ):
        model_server.will_answer({"error": {"message": message}}, 400)
        with pytest.raises(Transient) as caught:
            await ask(model_server, TYPED)
        assert caught.value.retry_after == 0
    model_server.will_answer({"error": {"message": "Unsupported: max_completion_tokens"}}, 400)
    with pytest.raises(Rejected):
        await ask(model_server, TYPED)
    assert model_server.bodies[1]["response_format"] == {"type": "json_object"}
    assert model_server.bodies[-1].keys() == {
        "model",
        "messages",
        "stream",
        "max_completion_tokens",
    }


async def test_parallel_refusals_teach_one_lesson(model_server):
    for _ in range(3):
        model_server.will_answer({"error": {"message": "response_format is unavailable"}}, 400)
    await asyncio.gather(*(ask(model_server, TYPED) for _ in range(3)), return_exceptions=True)
    model_server.will_say("{}")
    await ask(model_server, TYPED)
    assert model_server.bodies[-1]["response_format"] == {"type": "json_object"}


def test_missing_settings_are_named():
    assert missing_setting("openai:m", Access()) == "OPENAI_API_KEY"
    assert missing_setting("azure_openai:m", Access()) == "AZURE_OPENAI_ENDPOINT"
    assert missing_setting("ollama:m", Access()) is None
    assert missing_setting("openai:m", Access(variables={"OPENAI_BASE_URL": "http://own"})) is None
    with pytest.raises(NeedsAttention, match="MASTHEAD_LOCAL_URL"):
        endpoint_for("local:some/model", Access())


@pytest.mark.parametrize("ending", ["", "/", "/openai", "/openai/v1/"])
def test_an_azure_endpoint_is_completed(ending):
    access = Access(
        variables={
            "AZURE_OPENAI_ENDPOINT": f"https://a.example{ending}",
            "AZURE_OPENAI_API_KEY": "k",
        }
    )
    assert endpoint_for("azure_openai:m", access).url == "https://a.example/openai/v1"


def test_only_models_that_think_get_an_allowance():
    for model in ("openai:gpt-6-luna", "deepseek:deepseek-flash", "openrouter:openai/o4-mini"):
        assert reasoning_allowance(model) > 0
    for model in ("openai:gpt-4o", "local:Qwen/Qwen3-4B", "azure_openai:gpt-35-turbo"):
        assert reasoning_allowance(model) == 0
