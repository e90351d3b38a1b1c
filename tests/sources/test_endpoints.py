import asyncio

import pytest

from masthead.errors import NeedsAttention, Rejected, Transient
from masthead.models.access import Access, EndpointTool
from masthead.providers.tools.endpoints import call, describe

TOKEN, KEY = "header-secret", "query-secret"
ARGUMENTS = {"city": "Oslo", "year": "2024"}


@pytest.fixture
def tool(server):
    url = f"{server.url}/towns/{{city}}?year={{year}}&api_key={KEY}"
    return EndpointTool(url=url, headers={"Authorization": f"Bearer {TOKEN}"}, max_rows=2)


def test_the_model_is_told_only_the_placeholders(tool):
    assert describe(tool) == "Arguments: city, year."


async def test_rows_become_a_source_with_their_unit_and_exact_figures(server, tool):
    rows = '[{"q": 1, "sum": {"net": 1.10}}, {"q": 2, "tags": ["a", "b"]}, {"q": 3}]'
    server.answer("*", text=f'{{"unit": "NOK", "data": {rows}}}')
    found = await call("sales", tool, ARGUMENTS)
    assert found.passages[0].text.splitlines() == [
        "unit: NOK",
        "Only the first 2 rows were read.",
        "data.q: 1; data.sum.net: 1.10",
        "data.q: 2; data.tags: a, b",
    ]
    source = found.source
    assert (source.kind, source.file, source.url) == ("query", "sales", "")
    assert source.query == 'sales(city="Oslo", year="2024")'
    assert server.requests[0].headers["Authorization"] == f"Bearer {TOKEN}"


async def test_an_echoed_key_is_neither_stored_nor_raised(server, tool, whole_story):
    echo = {"next": f"/more?api_key={KEY}", "token": TOKEN}
    server.answer("*", echo)
    assert "secret" not in (await call("sales", tool, ARGUMENTS)).model_dump_json()
    server.answer("*", echo, status=401)
    with pytest.raises(NeedsAttention, match=r"masthead\.toml") as caught:
        await call("sales", tool, ARGUMENTS)
    assert "secret" not in whole_story(caught)


async def test_an_argument_stays_inside_its_placeholder(server, tool):
    server.answer("*", [])
    found = await call("sales", tool, {"city": "a/b?c#{year}", "year": "1&api_key=x"})
    [request] = server.requests
    assert request.url.raw_path == "/towns/a%2Fb%3Fc%23%7Byear%7D"
    assert list(request.query.items()) == [("year", "1&api_key=x"), ("api_key", KEY)]
    assert found.passages[0].text == "No rows were found."


@pytest.mark.parametrize("change", [{"city": ".."}, {"city": "../admin"}, {"city": ""}, {"x": "1"}])
async def test_bad_arguments_are_rejected_unsent(server, tool, change):
    with pytest.raises(Rejected):
        await call("sales", tool, ARGUMENTS | change)
    assert not server.requests


async def test_the_model_cannot_choose_the_host(server):
    with pytest.raises(NeedsAttention, match="host"):
        await call("any", EndpointTool(url="http://{host}/"), {"host": f"127.0.0.1:{server.port}"})


async def test_headers_do_not_follow_a_redirect_to_another_site(server, serve, tool):
    other = await serve()
    server.answer("*", status=307, headers={"Location": "/moved"})
    server.answer("/moved", status=302, headers={"Location": other.url})
    with pytest.raises(NeedsAttention, match="302"):
        await call("sales", tool, ARGUMENTS)
    assert (server.paths[-1], other.paths) == ("/moved", [])


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        ({"status": 404}, Rejected),
        ({"status": 503}, Transient),
        ({"text": "<html>"}, Rejected),
        ({"text": "[" * 100_000}, Rejected),
        ({"text": " " * 10_000_001}, Rejected),
    ],
)
async def test_failures_are_sorted(server, tool, reply, error):
    server.answer("*", **reply)
    with pytest.raises(error):
        await call("sales", tool, ARGUMENTS)


async def test_silence_ends_at_the_time_limit(server, tool):
    server.routes["*"] = lambda request: asyncio.Event().wait()
    with pytest.raises(Transient, match="in time"):
        await call("sales", tool.but(timeout=0.1), ARGUMENTS)


async def test_a_known_key_is_masked_though_it_does_not_look_like_one(server):
    server.answer("*", {"self": "/opensesame/rates"})
    tool = EndpointTool(url=f"{server.url}/opensesame/rates")
    found = await call("rates", tool, {}, Access(variables={"TOOL_SECRET_A": "opensesame"}))
    assert found.passages[0].text == "self: /***/rates"
