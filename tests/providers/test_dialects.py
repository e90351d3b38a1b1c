"""How particular providers answer, by their documentation and their users' reports."""

import pytest

from masthead.errors import NeedsAttention, Rejected, SpoiledReply, Transient
from masthead.models.access import Access
from masthead.providers.models.chat import Prompt, complete, reasoning_allowance
from masthead.providers.models.embeddings import embed
from masthead.providers.models.model_checks import is_among, offered
from masthead.providers.models.model_endpoints import endpoint_for

PROMPT = Prompt("Be brief.", "Why?", 100)
QUOTA = "You exceeded your current quota, please check your plan and billing details."


def ask(server, prompt=PROMPT):
    return complete("openai:some-model", prompt, server.access(), timeout=10)


def piece(content):
    return {"choices": [{"delta": {"content": content}, "finish_reason": None}]}


def gemini(quota_id):
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [quota_id]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37s"},
    ]
    error = {"code": 429, "message": QUOTA, "status": "RESOURCE_EXHAUSTED", "details": details}
    return [{"error": error}]


def error(message, kind=None, **more):
    return {"error": {"message": message, "type": kind, **more}}


@pytest.mark.parametrize(
    "model", ["anthropic:claude-opus-5", "google_genai:gemini-flash-latest", "openai:unheard-of"]
)
def test_a_model_is_assumed_to_think(model):
    assert reasoning_allowance(model) >= 4000


@pytest.mark.parametrize(
    ("message", "ceiling"),
    [
        ("max_tokens is too large: 9000. This model supports at most 4096 completion tokens", 4096),
        ("Range of max_tokens should be [1, 8192]", 8192),
        ("max_tokens exceeds what this model can write", 4500),
    ],
)
async def test_a_model_without_that_much_room_is_asked_for_less(model_server, message, ceiling):
    roomy = Prompt("", "Why?", 9000)
    model_server.will_answer(error(message), 400)
    model_server.will_say("Because.")
    with pytest.raises(Transient):
        await ask(model_server, roomy)
    await ask(model_server, roomy)
    assert model_server.bodies[1]["max_tokens"] == ceiling


async def test_a_reply_with_no_finish_reason_or_in_parts_is_read(model_server):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    parts = [thought, {"type": "text", "text": "Be"}, {"type": "text", "text": "cause."}]
    model_server.will_stream(piece("Be"), piece("cause."))
    model_server.will_say(piece(parts))
    model_server.will_answer({"choices": [{"message": {"content": parts}, "finish_reason": None}]})
    for _ in range(3):
        reply = await ask(model_server)
        assert (reply.text, reply.cut) == ("Because.", False)


async def test_a_reply_that_breaks_off_is_billed_and_a_refusal_is_not(model_server):
    model_server.will_stream("Half of a long answer", 0.05, None)
    model_server.will_answer(error("Overloaded"), 503)
    with pytest.raises(Transient) as broken:
        await ask(model_server)
    with pytest.raises(Transient) as refused:
        await ask(model_server)
    assert all(broken.value.billed)
    assert not any(refused.value.billed)


async def test_thinking_that_shows_only_in_the_total_is_counted(model_server):
    usage = {"prompt_tokens": 50, "completion_tokens": 9, "total_tokens": 859}
    model_server.will_say("Because.", {"choices": [], "usage": usage})
    assert (await ask(model_server)).tokens_out == 809


@pytest.mark.parametrize(
    ("status", "body", "words"),
    [
        (429, gemini({"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}), "daily"),
        (429, error("Rate limit exceeded: free-models-per-day.", code=429), "daily"),
        (200, error("Rate limit exceeded: free-models-per-day.", code=429), "daily"),
        (400, error("You have reached your specified API usage limits."), "spend limit"),
        (429, error("This would exceed your monthly spend limit.", "rate_limit_error"), "spend"),
        (429, error("Free allocated quota exceeded.", "insufficient_quota"), "credit"),
        (403, error("The free tier is exhausted.", "AllocationQuota.FreeTierOnly"), "credit"),
    ],
)
async def test_a_limit_that_lasts_parks_the_run(model_server, status, body, words):
    model_server.will_answer(body, status)
    with pytest.raises(NeedsAttention, match=words):
        await ask(model_server)


@pytest.mark.parametrize(
    ("body", "headers", "wait"),
    [
        (gemini({"quotaId": "GenerateRequestsPerMinutePerProjectPerModel"}), {}, 37),
        (
            error(f"{QUOTA} See /error-code#token-limit", "insufficient_quota"),
            {},
            None,
        ),
        (error("Allocated quota exceeded, please increase it.", "insufficient_quota"), {}, None),
        (error("Rate limit reached on tokens per day (TPD)"), {"Retry-After": "40"}, 40),
    ],
)
async def test_a_limit_that_passes_is_waited_out(model_server, body, headers, wait):
    model_server.will_answer(body, 429, headers)
    with pytest.raises(Transient) as caught:
        await ask(model_server)
    assert (caught.value.rate_limited, caught.value.retry_after) == (True, wait)


async def test_an_organization_that_may_not_stream_is_asked_without(model_server):
    refusal = "Your organization must be verified to stream this model."
    model_server.will_answer(error(refusal, param="stream", code="unsupported_value"), 400)
    model_server.will_answer({"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]})
    with pytest.raises(Transient):
        await ask(model_server)
    assert (await ask(model_server)).text == "Hi"
    assert not {"stream", "stream_options"} & model_server.bodies[1].keys()


async def test_an_embedding_request_that_is_too_large_is_split(model_server):
    def vectors(*numbers):
        data = [{"index": i, "embedding": [n]} for i, n in enumerate(numbers)]
        model_server.will_answer({"data": data, "usage": {"prompt_tokens": 5}})

    too_large = error("batch size 3 > maximum allowed batch size 2")
    model_server.will_answer(too_large, 413)
    vectors(1, 2)
    model_server.will_answer(error("inputs must have less than 512 tokens"), 413)
    vectors(3)
    embedded = await embed("openai:e", ["a", "b", "c" * 4000], model_server.access())
    assert (embedded.vectors, embedded.tokens) == ([[1], [2], [3]], 10)
    assert model_server.bodies[-1]["input"] == ["c" * 2000]

    model_server.will_answer(too_large, 413)
    with pytest.raises(Rejected, match="EMBEDDING"):
        await embed("openai:e", ["a"], model_server.access())


@pytest.mark.parametrize("setting", ["AZURE_OPENAI_ENDPOINT", "OPENAI_BASE_URL"])
@pytest.mark.parametrize(
    "tail",
    [
        "/openai/deployments/mine/chat/completions?api-version=2025-01-01-preview",
        "/openai/responses?api-version=2025-04-01-preview",
        "/openai/v1/chat/completions",
        "/models/chat/completions?api-version=2024-05-01-preview",
        "/api/projects/mine",
    ],
)
def test_an_address_from_azures_portal_works(setting, tail):
    host = "https://mine.services.ai.azure.com"
    access = Access(variables={setting: host + tail, "AZURE_OPENAI_API_KEY": "k"})
    model = "azure_openai:m" if setting.startswith("AZURE") else "openai:m"
    assert endpoint_for(model, access).url == f"{host}/openai/v1"


@pytest.mark.parametrize(
    ("listed", "status", "vouches"),
    [
        ([{"id": "other"}, {"id": "models/m"}], 200, True),
        ([{"id": "other"}, {"id": "another"}], 200, False),
        ([{"id": "other.gguf", "owned_by": "llamacpp"}], 200, True),
        ([{"id": "other", "owned_by": "vllm"}], 200, False),
        ([{"id": "m"}], 401, False),
        ("nonsense", 200, False),
    ],
)
async def test_a_list_of_models_vouches_for_a_key_and_a_name(model_server, listed, status, vouches):
    model_server.will_answer({"data": listed}, status)
    endpoint = endpoint_for("openai:m", access := model_server.access())
    assert is_among(endpoint, await offered(endpoint, access)) is vouches


@pytest.mark.parametrize(
    "message",
    [
        "Your project has exceeded its monthly spending cap.",
        "you (ann) have reached your weekly usage limit, upgrade for higher limits",
        "The team's allowance per month is used up.",
    ],
)
async def test_a_limit_for_a_week_or_a_month_parks_the_run(model_server, message):
    model_server.will_answer(error(message), 429)
    with pytest.raises(NeedsAttention, match="quota"):
        await ask(model_server)


async def test_a_402_that_names_a_short_wait_is_retried(model_server):
    refusal = error("Retry later.", code=402, metadata={"reason": "in_flight_budget_exhausted"})
    model_server.will_answer(refusal, 402, {"Retry-After": "20"})
    model_server.will_answer(refusal, 402)
    with pytest.raises(Transient) as caught:
        await ask(model_server)
    assert caught.value.retry_after == 20
    with pytest.raises(NeedsAttention):
        await ask(model_server)


@pytest.mark.parametrize("status", [400, 200])
async def test_json_that_the_server_refused_to_pass_on_is_a_spoiled_reply(model_server, status):
    refusal = error(
        "Failed to generate JSON.",
        "invalid_request_error",
        code="json_validate_failed",
        failed_generation='{"text": "The spend limit and the context window',
    )
    model_server.will_answer(refusal, status)
    with pytest.raises(SpoiledReply) as caught:
        await ask(model_server)
    assert all(caught.value.billed)


async def test_deepseek_is_asked_to_think_little(model_server):
    model_server.will_say("Because.")
    access = model_server.access(DEEPSEEK_BASE_URL=model_server.url, DEEPSEEK_API_KEY="k")
    await complete("deepseek:deepseek-flash", PROMPT, access, timeout=10)
    assert model_server.bodies[0]["reasoning_effort"] == "low"


@pytest.mark.parametrize(
    ("name", "options"),
    [("gpt-6-luna", {"mode": "explicit"}), ("gpt-5.6", {"mode": "explicit"}), ("gpt-5.1", None)],
)
async def test_no_prompt_is_written_to_a_cache_that_charges_for_it(model_server, name, options):
    model_server.will_say("Because.")
    await complete(f"openai:{name}", PROMPT, model_server.access(), timeout=10)
    assert model_server.bodies[0].get("prompt_cache_options") == options


async def test_a_prompt_is_billed_if_its_model_began_and_then_fell_silent(model_server):
    model_server.will_stream(piece(""), 1.0)
    with pytest.raises(Transient, match="silent") as caught:
        await complete("openai:m", PROMPT, model_server.access(), timeout=0.3)
    assert caught.value.billed[0] > 0
