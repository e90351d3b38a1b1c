"""Describes and calls the MCP tools that the user has allowed. Each result becomes a source."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from mcp import Client
from mcp.types import CallToolResult, EmbeddedResource, TextContent, TextResourceContents, Tool

from masthead.errors import NeedsAttention, Rejected, Transient
from masthead.models.access import Access, McpServer
from masthead.models.evidence import Reading
from masthead.providers.tools import json_rows
from masthead.providers.tools.mcp_connection import Conversation
from masthead.reading.layout.tables import MAX_LEAD_TOKENS
from masthead.reading.passages import Block, make_reading
from masthead.reading.results import MAX_VALUE_CHARACTERS, read_rows
from masthead.text import digest, estimate_tokens, one_line

MAX_TEXT_CHARACTERS = 200_000
MAX_INPUT_CHARACTERS = 8000
CALLS_AT_ONCE = 4
_LISTING_SECONDS = 300
_MOST_PAGES = 100
_NOT_AGAIN = "The call may have been carried out, so do not make it again."


@dataclass
class _Known:
    """What the sections of a run share about one server."""

    tools: dict[str, Tool] = field(default_factory=dict)
    expires: float = 0
    listing: asyncio.Lock = field(default_factory=asyncio.Lock)
    turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(CALLS_AT_ONCE))


_known: dict[tuple[asyncio.AbstractEventLoop, str], _Known] = {}


async def describe(name: str, access: Access) -> str:
    """The description and the argument schema of the tool `name`, which is SERVER.TOOL."""
    if not (allowed := _allowed(name, access)):
        raise NeedsAttention(f"The worker's masthead.toml does not declare {name}.")
    server_name, server, tool_name = allowed
    conversation = Conversation(server_name, server, access)
    tools = await _tools_of(server, tool_name, lambda: conversation.hold(_list_tools))
    if not (tool := tools.get(tool_name)):
        offered = one_line(conversation.secrets.redact(", ".join(tools)), 400) or "none"
        raise NeedsAttention(
            f"The MCP server {server_name} has no tool {tool_name}. It offers: {offered}. "
            f"Check [mcp.{server_name}] in masthead.toml."
        )
    schema = json.dumps(_lean(tool.input_schema), ensure_ascii=False, separators=(",", ":"))
    about = conversation.secrets.redact(f"{server.description} {tool.description or ''}")
    return f"{one_line(about, 1000)} Schema: {conversation.secrets.redact(schema)}".strip()


async def call(
    name: str,
    arguments_json: str,
    access: Access,
    is_first_call: Callable[[], Awaitable[bool]] | None = None,
) -> Reading:
    """Raises Rejected, with a message for the model, if the same call should not be made again.

    `is_first_call` is asked just before a tool that may write is called. It lets the caller
    prevent a second call after a crash.
    """
    if not (allowed := _allowed(name, access)):
        raise Rejected(f"There is no mcp tool named {name!r}.")
    server_name, server, tool_name = allowed
    arguments = _arguments(arguments_json)
    conversation = Conversation(server_name, server, access)
    may_have_written = False

    async def talk(client: Client) -> CallToolResult | None:
        nonlocal may_have_written
        tools = await _tools_of(server, tool_name, lambda: _list_tools(client))
        may_have_written = not _is_safe_to_repeat(tools.get(tool_name))
        if may_have_written and is_first_call and not await is_first_call():
            return None
        return await client.call_tool(tool_name, arguments)

    try:
        async with _known_of(server).turns:
            result = await conversation.hold(talk)
    except Transient as error:
        if not may_have_written:
            raise
        raise Rejected(f"{error} {_NOT_AGAIN}") from None
    if result is None:
        raise Rejected(f"The call of {name} was interrupted. {_NOT_AGAIN}")
    texts = [conversation.secrets.redact(text) for text in _texts(result) if text.strip()]
    if result.is_error:
        raise Rejected(f"{name} said: {one_line(' '.join(texts), 300)}")
    if not texts:
        raise Rejected(f"{name} returned no text.")
    asked = ", ".join(f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in arguments.items())
    query = f"{name}({asked})"
    return await asyncio.to_thread(_read, name, query, texts, server, conversation.secrets)


def _allowed(name: str, access: Access) -> tuple[str, McpServer, str] | None:
    server_name, _, tool_name = name.partition(".")
    server = access.mcp.get(server_name)
    return (server_name, server, tool_name) if server and tool_name in server.tools else None


def _known_of(server: McpServer) -> _Known:
    identity = (asyncio.get_running_loop(), digest(server.model_dump_json()))
    return _known.setdefault(identity, _Known())


async def _tools_of(
    server: McpServer, wanted: str, list_tools: Callable[[], Awaitable[dict[str, Tool]]]
) -> dict[str, Tool]:
    """The server's tools by name. They are listed again if the list is old or lacks `wanted`."""
    known = _known_of(server)
    async with known.listing:
        if wanted not in known.tools or known.expires < time.monotonic():
            known.tools = await list_tools()
            known.expires = time.monotonic() + _LISTING_SECONDS
    return known.tools


def _is_safe_to_repeat(tool: Tool | None) -> bool:
    hints = tool.annotations if tool else None
    return bool(hints and (hints.read_only_hint or hints.idempotent_hint))


async def _list_tools(client: Client) -> dict[str, Tool]:
    tools: dict[str, Tool] = {}
    cursor = None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        if not (cursor := page.next_cursor):
            break
    return tools


def _lean(schema: object) -> object:
    """The schema without its titles, which only repeat names. An argument named "title" stays."""
    if isinstance(schema, list):
        return [_lean(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _lean(value)
        for key, value in schema.items()
        if not (key in ("title", "$schema") and isinstance(value, str))
    }


def _arguments(text: str) -> dict[str, Any]:
    if len(text) > MAX_INPUT_CHARACTERS:
        raise Rejected(f"The input is longer than {MAX_INPUT_CHARACTERS} characters.")
    try:
        arguments = json.loads(text)
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise Rejected("The input must be a JSON object of the tool's arguments.")
    return arguments


def _texts(result: CallToolResult) -> list[str]:
    """The result's texts, and its structured content as JSON unless they already hold all of it.

    The texts are preferred because a figure such as 1.10 keeps its digits there.
    """
    texts = []
    for part in result.content:
        held = part.resource if isinstance(part, EmbeddedResource) else part
        if isinstance(held, TextContent | TextResourceContents):
            texts.append(held.text)
    told: set[object] = set(texts)
    for text in texts:
        with suppress(ValueError, RecursionError):
            told.update(_values(json.loads(text)))
    if result.structured_content and not told.issuperset(_values(result.structured_content)):
        texts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return texts


def _values(data: object) -> Iterator[object]:
    """The strings, numbers and booleans at any depth of some JSON."""
    if isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _values(item)
    elif data is not None:
        yield data


def _as_data(text: str) -> object:
    """The JSON object or list that a text is, or None."""
    with suppress(ValueError, RecursionError):
        if isinstance(value := json_rows.parse(text), dict | list):
            return value
    return None


def _read(name: str, query: str, texts: list[str], server: McpServer, secrets: Access) -> Reading:
    """JSON is read as rows, with any short text above them. Long texts are read as they are."""
    parsed = [(text, _as_data(text)) for text in texts]
    values = [value for _, value in parsed if value is not None]
    prose = "\n".join(text for text, value in parsed if value is None)
    with suppress(ValueError, RecursionError):
        if values and estimate_tokens(prose) <= MAX_LEAD_TOKENS:
            whole = values[0] if len(values) == 1 else values
            lead, records = json_rows.rows(whole, secrets, server.max_rows + 1)
            lead = f"{prose}\n{lead}".strip()
            if all(len(str(cell)) <= MAX_VALUE_CHARACTERS for row in records for _, cell in row):
                return read_rows(name, query, records, server.max_rows, lead)
            fields = ("\n\n".join(f"{key}: {cell}" for key, cell in row) for row in records)
            texts = [text for text in (lead, *fields) if text]
    blocks, room = [], MAX_TEXT_CHARACTERS
    for text in texts:
        blocks += [Block(text[:room])] if room > 0 else []
        room -= len(text)
    note = f"Only its first {MAX_TEXT_CHARACTERS:,} characters were read." if room < 0 else ""
    return make_reading(blocks, kind="query", title=name, file=name, query=query, note=note)
