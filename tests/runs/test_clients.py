"""The real `openai` and `mcp` clients, against the real `serve` and `mcp` commands."""

import asyncio
import json
import re
import sys
import uuid
from pathlib import Path

import httpx2
import openai
import pytest
from langchain_openai import ChatOpenAI
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from benchmarks import harness
from tests.runs.conftest import Masthead
from tests.runs.world import CHINESE_TOPIC, TOPIC, World

FOLLOW_UP = f"How many people did the ferry on {TOPIC} employ?"


@pytest.fixture(scope="module")
def served(tmp_path_factory, installed, worlds):
    worlds.append(world := World())
    masthead = Masthead(tmp_path_factory.mktemp("served"), installed, world)
    masthead.configure(
        '[run]\nsections = 1\nwords = 120\nformats = ["md"]\napprove = true\n'
        'guidelines = ["Be plain."]'
    )
    with harness.Server(masthead) as server:
        masthead.url, masthead.world = server.url, world
        masthead.token = server.link.partition("token=")[2]
        yield masthead


@pytest.fixture
def client(served):
    served.world.script.clear()
    served.world.faults()
    checked = {"timeout": 120, "_strict_response_validation": True}
    with openai.OpenAI(base_url=f"{served.url}/v1", api_key=served.token, **checked) as client:
        yield client


def asking(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


def anew(topic=TOPIC):
    return f"{topic} {uuid.uuid4().hex[:6]}"


def assert_cited(text, citations, world):
    assert citations
    for citation in citations:
        assert citation.url.startswith(f"{world.url}/web/")
        assert citation.title
        link = text[citation.start_index : citation.end_index]
        assert re.fullmatch(rf"\[\[\d+\]\]\({re.escape(citation.url)}\)", link)


def test_a_chat_gets_a_cited_report_and_its_retry_and_follow_up_start_no_run(served, client):
    world, question = served.world, anew()
    world.faults(rates={"chat": {"quota": 1}})
    with pytest.raises(openai.ConflictError, match=r"parked.*quota"):
        client.chat.completions.create(model="masthead", messages=asking(question))
    world.faults()

    with client.chat.completions.stream(
        model="masthead", messages=asking(question), stream_options={"include_usage": True}
    ) as stream:
        streamed = stream.get_final_completion()
    again = client.chat.completions.create(model="masthead", messages=asking(question))

    report = again.choices[0].message
    assert (again.id, report.content) == (streamed.id, streamed.choices[0].message.content)
    assert report.content.startswith("# ")
    assert "<!--" not in report.content and "](#" not in report.content
    assert_cited(report.content, [each.url_citation for each in report.annotations], world)
    assert len(streamed.choices[0].message.annotations) == len(report.annotations)
    assert streamed.choices[0].message.reasoning_content
    assert streamed.usage.completion_tokens > 0

    messages = asking(question, report.content, FOLLOW_UP)
    answer = client.chat.completions.create(model="masthead", messages=messages).choices[0].message
    assert "ferry" in answer.content
    assert_cited(answer.content, [each.url_citation for each in answer.annotations], world)
    query = "SELECT count(*) FROM runs WHERE brief->>'question' IN (%s, %s)"
    assert served.sql(query, question, FOLLOW_UP) == [(1,)]


def test_a_background_response_is_cancelled_or_retrieved_and_followed_up(served, client):
    request = {"model": "masthead", "input": anew(CHINESE_TOPIC), "background": True}
    served.world.faults(rates={"chat": {"429": 1}})
    first = client.responses.create(**request)
    assert first.status == "in_progress"
    assert client.responses.create(**request).id == first.id
    assert client.responses.cancel(first.id).status == "cancelled"
    served.world.faults()

    second = client.responses.create(**request)
    events = list(client.responses.retrieve(second.id, stream=True, starting_after=1))
    done = client.responses.retrieve(second.id)

    assert second.id != first.id
    assert events[-1].type == "response.completed"
    assert "response.created" not in [event.type for event in events]
    assert (done.status, done.output_text) == ("completed", events[-1].response.output_text)
    assert_cited(done.output_text, done.output[0].content[0].annotations, served.world)
    with client.responses.stream(
        model="masthead", input="维纳湖的渡口雇用了多少工人？", previous_response_id=done.id
    ) as stream:
        answer = stream.get_final_response()
    assert "渡口" in answer.output_text
    assert client.responses.retrieve(answer.id).output_text == answer.output_text

    # The Vercel AI SDK sends back a reference in place of the reply. Here it calls from Docker.
    turns = [
        *asking(request["input"]),
        {"type": "item_reference", "id": done.output[0].id},
        *asking("维纳湖的渡口雇用了多少工人？"),
    ]
    docker = {"Host": "host.docker.internal:8400"}
    again = client.responses.create(model="masthead", input=turns, extra_headers=docker)
    assert (again.id, again.output_text) == (answer.id, answer.output_text)
    assert f"]({served.url}/#/runs/" in again.output_text


def test_chores_and_bad_requests_start_nothing(served, client):
    before = served.sql("SELECT count(*) FROM runs")
    task = (
        "### Task:\nGenerate a concise, 3-5 word title summarizing the chat history.\n"
        'JSON format: {"title": "..."}\n<chat_history>\nUSER: Lake Verna\n</chat_history>'
    )
    title = client.chat.completions.create(model="masthead", messages=asking(task))
    assert title.choices[0].message.content == '{"title": "Lake Verna"}'
    assert "research question" in client.responses.create(model="masthead", input="Hi!").output_text
    assert [model.id for model in client.models.list()] == ["masthead"]

    picture = [{"type": "image_url", "image_url": {"url": "data:,"}}]
    for request, error, words in [
        ({"model": "gpt-6-luna"}, openai.NotFoundError, "Use masthead"),
        ({"messages": []}, openai.BadRequestError, "last message"),
        ({"messages": asking(picture)}, openai.BadRequestError, "takes text"),
        ({"metadata": {"depth": "bottomless"}}, openai.BadRequestError, "metadata.depth"),
    ]:
        with pytest.raises(error, match=words):
            client.chat.completions.create(
                **{"model": "masthead", "messages": asking(TOPIC)} | request
            )
    with pytest.raises(openai.NotFoundError):
        client.responses.retrieve("resp_unknown")
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="wrong").models.list()
    assert httpx2.post(f"{served.url}/mcp", json={}, trust_env=False).status_code == 401
    assert "/v1/responses" in httpx2.get(f"{served.url}/openapi.json", trust_env=False).text
    assert served.sql("SELECT count(*) FROM runs") == before


RETRIEVED = (
    "### Task:\nRespond to the user query using the provided context.\n\n"
    '<context>\n<source id="1" name="memo.pdf">Our price is 41.</source>\n</context>\n'
)
LIBRECHAT_TITLE = (
    "Analyze this conversation and provide:\n1. The detected language of the conversation\n"
    "2. A concise title in the detected language (5 words or less)\n\nUser: Lake Verna\nAI: A lake."
)


def test_what_a_front_end_wraps_or_asks_by_itself_starts_nothing(served, client):
    before = served.sql("SELECT count(*) FROM runs")
    merge = 'You have been provided with a set of responses from various models to "Why?"'
    for request, words in [
        ({"messages": asking(RETRIEVED + TOPIC)}, "library"),
        ({"messages": [{"role": "system", "content": RETRIEVED}, *asking(TOPIC)]}, "library"),
        ({"messages": asking(merge)}, "another model"),
        ({"messages": asking("Score this:\nText.\n\nMasthead · [r-1](http://x)")}, "another model"),
        ({"messages": asking(TOPIC), "response_format": {"type": "json_object"}}, "Markdown"),
    ]:
        with pytest.raises(openai.BadRequestError, match=words) as refused:
            client.with_options(timeout=20).chat.completions.create(model="masthead", **request)
        assert refused.value.type == "bad_input"

    schema = {"title": "Title", "type": "object"}
    schema["properties"] = {"language": {"type": "string"}, "title": {"type": "string"}}
    for responses in (False, True):
        titler = langchain(served, use_responses_api=responses).with_structured_output(schema)
        assert titler.invoke(LIBRECHAT_TITLE) == {"language": "", "title": "Lake Verna"}
    plain = client.chat.completions.create(model="masthead", messages=asking(LIBRECHAT_TITLE))
    assert plain.choices[0].message.content == "Lake Verna"
    assert served.sql("SELECT count(*) FROM runs") == before


def langchain(served, **options):
    address = f"{served.url}/v1"
    return ChatOpenAI(
        model="masthead", base_url=address, api_key=served.token, max_retries=0, **options
    )


async def test_langchain_hears_why_a_run_stopped_and_outwaits_a_quiet_one(served, client):
    messages = [("system", "You are a helpful assistant."), ("user", question := anew())]
    models = [
        langchain(served, use_responses_api=responses, stream_chunk_timeout=5)
        for responses in (False, True)
    ]

    async def streamed(model):
        return "".join([chunk.text async for chunk in model.astream(messages)])

    served.world.faults(rates={"chat": {"quota": 1}})
    for responses in (False, True):
        with pytest.raises(Exception, match="quota"):
            await streamed(langchain(served, use_responses_api=responses))
    served.world.faults(rates={"chat": {"429": 1}})
    asyncio.get_running_loop().call_later(8, served.world.faults)
    chat, response = await asyncio.gather(*map(streamed, models))

    assert chat == response and chat.startswith("# ")
    query = "SELECT brief->'guidelines' FROM runs WHERE brief->>'question' = %s"
    assert served.sql(query, question) == [(["Be plain.", "You are a helpful assistant."],)]


def test_a_failed_response_gives_its_cause_as_other_clients_need_it(served, client):
    """The Vercel AI SDK needs `type`. LangChain JS heeds only an event that has `error`."""
    served.world.faults(rates={"chat": {"quota": 1}})
    failed = client.responses.create(model="masthead", input=anew())
    assert "quota" in failed.error.message and failed.error.type
    with pytest.raises(openai.APIError, match="quota"):
        list(client.responses.retrieve(failed.id, stream=True))
    client.responses.cancel(failed.id)


def test_the_printed_mcp_settings_need_no_path(served):
    [server] = json.loads(served("mcp", "--print-config").out)["mcpServers"].values()
    assert server["args"][-2:] == ["--folder", str(served.folder.resolve())]

    async def tools():
        program = StdioServerParameters(**server | {"env": {"PATH": "/nowhere"} | server["env"]})
        async with Client(program) as assistant:
            return [tool.name for tool in (await assistant.list_tools()).tools]

    assert "start_research" in asyncio.run(tools())


async def use(assistant, tool, **arguments):
    result = await assistant.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content or result.content[0].text


async def finished(assistant, state):
    while state["status"] == "running":
        state = await use(assistant, "get_research", run_id=state["run_id"], wait_seconds=30)
    assert state["status"] == "complete", state
    return await use(assistant, "get_report", run_id=state["run_id"])


async def test_an_assistant_starts_over_stdio_and_reads_the_cited_report_over_http(served, client):
    world = served.world
    program = StdioServerParameters(
        command=str(Path(sys.executable).with_name("masthead")),
        args=["mcp", "--folder", str(served.folder)],
        env=served.environment,
    )
    world.faults(rates={"chat": {"429": 1}})
    async with Client(program, mode="legacy") as assistant:
        started = await use(assistant, "start_research", question=anew(), depth="quick")
        early = await assistant.call_tool("get_report", {"run_id": started["run_id"]})
        assert early.is_error and "It is running" in early.content[0].text
        world.faults()
        report = await finished(assistant, started)
    assert re.search(rf"\[\[1\]\]\({world.url}/web/", report)

    notes = served.folder / "notes.md"
    notes.write_text("The zeppelin shed at Quillon was painted mauve.")
    await asyncio.to_thread(served, "library", "add", notes, "--project", served.id)
    headers = {"Authorization": f"Bearer {served.token}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(f"{served.url}/mcp", http_client=http)) as assistant,
    ):
        run_id = started["run_id"]
        assert await use(assistant, "get_report", run_id=run_id) == report
        assert run_id in [run["run_id"] for run in (await use(assistant, "list_research"))["runs"]]
        claim = (await use(assistant, "get_evidence", run_id=run_id, text=TOPIC))["claims"][0]
        assert claim["text"] in claim["passages"][0]["text"]
        compared = await use(assistant, "diff_report", run_id=run_id)
        assert compared == {"before": 1, "after": 1, "changes": []}
        asked = await use(assistant, "ask_report", run_id=run_id, question=FOLLOW_UP)
        assert "ferry" in await finished(assistant, asked)
        (kept,) = (await use(assistant, "list_answers", run_id=run_id))["answers"]
        assert kept == {"run_id": asked["run_id"], "question": FOLLOW_UP, "status": "answered"}
        page = (await use(assistant, "list_sources", run_id=run_id))["cited"][-1]["name"]
        redone = await use(assistant, "redo_report", run_id=run_id, exclude=[page])
        assert page in report and page not in await finished(assistant, redone)
        line = (await use(assistant, "get_lines", run_id=run_id))["lines"][2]
        change = {"action": "change", "line": line["id"], "text": "It cost 98,765 crowns."}
        edited = await use(assistant, "edit_report", run_id=run_id, changes=[change])
        assert edited["edited"][0]["verdicts"][0]["status"] == "unsupported"
        await use(assistant, "undo_edit", run_id=run_id)
        assert (await use(assistant, "get_lines", run_id=run_id))["lines"][2] == line

        link = f"[source]({claim['passages'][0]['url']})"
        true, false = claim["text"], re.sub(r"\d+", "70707", claim["text"])
        markdown = f"{true} {link}\n\n{false} {link}"
        checked = await use(assistant, "check_report", markdown=markdown, by_model=False)
        assert [each["status"] for each in checked["claims"]] == ["supported", "unsupported"]
        found = await use(assistant, "search_library", query="zeppelin", project=served.id)
        assert "mauve" in found["passages"][0]["text"]
        refused = await assistant.call_tool("start_research", {"question": "x", "sections": 99})
        assert refused.is_error and "sections" in refused.content[0].text


def test_doctor_live_tries_each_provider_and_says_what_to_mend(masthead, world):
    world.faults(rates={"search": {"401": 1}})

    checks = masthead("doctor", "--live", "--json").json["checks"]

    live = [(check["name"], check["ok"]) for check in checks if check["name"].startswith("live")]
    assert live == [*[("live model", True)] * 2, ("live embedding", True), ("live search", False)]
    assert "TAVILY_API_KEY" in checks[-1]["detail"]
    assert len(world.ledger()["requests"]) == 4
