import asyncio
import json
import socket
import sys

import pytest
import uvicorn
from mcp import ClientSession, MCPError

from masthead.errors import InputError, NeedsAttention, Rejected, Transient
from masthead.providers.tools.mcp_tools import call, describe
from masthead.settings.loading import load
from tests.sources import mcp_server

KEY = "opensesame"


@pytest.fixture
def declare(tmp_path):
    def access(table, tools=("catches", "logbook", "surroundings", "stall")):
        listed = f"tools = {json.dumps(tools)}" if tools else ""
        (tmp_path / "masthead.toml").write_text(f"[mcp.fishery]\n{table}\n{listed}")
        return load(tmp_path, {"FISHERY": KEY}).access()

    return access


@pytest.fixture
async def url(serve):
    app = mcp_server.build().streamable_http_app()
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        yield f'url = "http://127.0.0.1:{listener.getsockname()[1]}/mcp"'
        server.should_exit = True
        await serving


def text_of(reading):
    return "\n".join(passage.text for passage in reading.passages)


async def test_a_tool_is_described_and_its_rows_are_a_source(declare, url):
    access = declare(f'{url}\ndescription = "Lake Verna."')

    about = await describe("fishery.catches", access)
    reading = await call("fishery.catches", '{"fish": "perch"}', access)

    assert about.startswith("Lake Verna. Tonnes landed, by year.")
    assert '"fish":{"type":"string"}' in about
    assert '"title":{"type":"string"}' in await describe("fishery.logbook", access)
    assert (reading.source.kind, reading.source.query) == ("query", 'fishery.catches(fish="perch")')
    assert all(fact in text_of(reading) for fact in ("tonnes", "48213", "51007"))


@pytest.mark.parametrize("wrapped", [False, True])
async def test_a_long_text_is_read_whole_even_inside_json(declare, url, wrapped):
    arguments = json.dumps({"title": "the winter", "wrapped": wrapped})
    reading = await call("fishery.logbook", arguments, declare(url))
    assert "On day 199 of the winter, the boats stayed in port." in text_of(reading)


async def test_mistakes_go_back_to_the_model_and_a_missing_tool_to_the_user(declare, url):
    access = declare(url, ["catches", "catchs"])
    for name, arguments, told in [
        ("fishery.catches", '{"fish": "pike"}', "Try perch"),
        ("fishery.catches", "{}", "fish"),
        ("fishery.catches", "perch", "JSON object"),
        ("fishery.logbook", '{"title": "x"}', "no mcp tool named"),
    ]:
        with pytest.raises(Rejected, match=told):
            await call(name, arguments, access)
    with pytest.raises(NeedsAttention, match=r"no tool catchs\. It offers: catches, logbook"):
        await describe("fishery.catchs", access)
    with pytest.raises(Transient, match=r"within 0\.3 s"):
        await call("fishery.stall", "{}", declare(f"{url}\ntimeout = 0.3"))


async def test_rows_beside_a_line_of_text_are_kept_and_repeated_rows_count_once(declare, url):
    access = declare(url, ["boats", "catches"])
    text = text_of(await call("fishery.boats", "{}", access))
    assert all(fact in text for fact in ("Found 2 boats.", "name: Skua", "tonnes: 57"))
    assert text_of(await call("fishery.catches", '{"fish": "perch"}', access)).count("48213") == 1


async def test_a_tool_that_may_write_is_not_called_again_after_a_timeout(declare, url):
    with pytest.raises(Rejected, match="may have been carried out"):
        await call("fishery.order_nets", "{}", declare(f"{url}\ntimeout = 1", ["order_nets"]))


async def test_after_a_crash_only_a_tool_that_is_safe_to_repeat_is_called_again(declare, url):
    async def is_first_call():
        return False

    access = declare(f"{url}\ntimeout = 1", ["catches", "stall"])
    with pytest.raises(Rejected, match="was interrupted"):
        await call("fishery.catches", '{"fish": "perch"}', access, is_first_call)
    with pytest.raises(Transient):
        await call("fishery.stall", "{}", access, is_first_call)


PICKY_SERVER = """
import json, sys
RESULTS = {
    "initialize": {
        "protocolVersion": "2024-11-05",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "old", "version": "1.6.0"},
    },
    "tools/list": {"tools": [{"name": "catches", "description": "Old.", "inputSchema": SCHEMA}]},
}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        reply = {"jsonrpc": "2.0", "id": request["id"], "result": RESULTS[request["method"]]}
        print(json.dumps(reply), flush=True)
""".replace("SCHEMA", '{"type": "object"}')


async def test_a_server_that_dies_of_an_unknown_method_connects(declare, tmp_path):
    """Servers that are built on mcp 1.6 do."""
    (tmp_path / "old.py").write_text(PICKY_SERVER)
    access = declare(f'command = "{sys.executable}"\nargs = ["old.py"]')
    assert (await describe("fishery.catches", access)).startswith("Old.")


async def test_a_server_that_has_dropped_the_old_handshake_connects(declare, url, monkeypatch):
    async def refuse(_):
        raise MCPError(-32601, "Method not found")

    monkeypatch.setattr(ClientSession, "initialize", refuse)
    assert "Tonnes landed" in await describe("fishery.catches", declare(url))


async def test_a_program_gets_its_own_keys_alone_and_none_comes_back(
    declare, tmp_path, monkeypatch, caplog, capfd
):
    monkeypatch.setenv("OPENAI_API_KEY", "belongs-to-masthead")
    access = declare(
        f'command = "{sys.executable}"\nargs = ["{mcp_server.__file__}", "--token", "typed-in"]\n'
        'env = { FISHERY_KEY = "${FISHERY}", PASSWORD = "also-typed", LAKE = "Verna-North" }'
    )

    text = text_of(await call("fishery.surroundings", "{}", access))

    assert str(tmp_path) in text
    assert "Verna-North" in text
    everything = text + caplog.text + "".join(capfd.readouterr()) + repr(access)
    for secret in (KEY, "typed-in", "also-typed", "belongs-to-masthead"):
        assert secret not in everything


@pytest.mark.parametrize(
    ("table", "told"),
    [
        ('command = "fishery-mcp --stdio"', "cannot be started.*rest in args"),
        (
            'command = "sh"\nargs = ["-c", "echo Bad key ${FISHERY} >&2"]',
            r"printed .Bad key \*\*\*",
        ),
        ('url = "127.0.0.1/${FISHERY}"', r"needs an http\(s\) url"),
    ],
)
async def test_a_server_that_cannot_start_names_its_table(declare, whole_story, table, told):
    with pytest.raises(NeedsAttention, match=rf"{told}.*\[mcp.fishery\]") as caught:
        await describe("fishery.catches", declare(table))
    assert KEY not in whole_story(caught)


@pytest.mark.parametrize(
    ("status", "kind"),
    [(200, NeedsAttention), (401, NeedsAttention), (404, NeedsAttention), (503, Transient)],
)
async def test_a_status_decides_between_waiting_and_parking(
    declare, server, whole_story, status, kind
):
    server.answer("*", status=status, text=f"Not for {KEY}")
    headers = 'headers = { Authorization = "Bearer ${FISHERY}" }'
    with pytest.raises(kind) as caught:
        await describe("fishery.catches", declare(f'url = "{server.url}/mcp"\n{headers}'))
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert KEY not in whole_story(caught)


@pytest.mark.parametrize(
    ("table", "tools", "told"),
    [
        ('command = "x"', None, "name each tool"),
        ('command = "x"', ["*"], "name each tool"),
        ("", ["a"], "either a command or a url"),
        ('url = "http://127.0.0.1"\nenv = { A = "b" }', ["a"], "go with a command"),
        ('command = "x"\nenv = { A = "${UNSET}" }', ["a"], "Set it in the environment"),
    ],
)
def test_an_incomplete_table_is_refused(declare, table, tools, told):
    with pytest.raises(InputError, match=told):
        declare(table, tools)
