"""The allowed tools of the user's MCP servers. A call and its result are a source."""

import asyncio
import json
import time
from dataclasses import dataclass, field
from typing import Any

from mcp import Client
from mcp.types import CallToolResult, EmbeddedResource, TextContent, TextResourceContents, Tool

from masthead.errors import NeedsAttention, Rejected
from masthead.models.access import Access, McpServer
from masthead.models.evidence import Reading
from masthead.providers.tools import json_rows
from masthead.providers.tools.mcp_connection import Conversation
from masthead.reading.passages import Block, make_reading
from masthead.reading.results import MAX_VALUE_CHARACTERS, read_rows
from masthead.text import digest, one_line

MAX_TEXT_CHARACTERS = 200_000
MAX_INPUT_CHARACTERS = 8000
CALLS_AT_ONCE = 4
_LISTING_SECONDS = 300
_MOST_PAGES = 100


@dataclass
class _Known:
    """What the sections of a run share about one server."""

    tools: dict[str, Tool] = field(default_factory=dict)
    expires: float = 0
    listing: asyncio.Lock = field(default_factory=asyncio.Lock)
    turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(CALLS_AT_ONCE))


_known: dict[tuple[asyncio.AbstractEventLoop, str], _Known] = {}


async def describe(name: str, access: Access) -> str:
    """What the model has to give to `name`, which is SERVER.TOOL."""
    if not (allowed := _allowed(name, access)):
        raise NeedsAttention(f"The worker's masthead.toml does not declare {name}.")
    server_name, server, tool_name = allowed
    conversation, known = Conversation(server_name, server, access), _known_of(server)
    async with known.listing:
        if tool_name not in known.tools or known.expires < time.monotonic():
            known.tools = await conversation.hold(_list_tools)
            known.expires = time.monotonic() + _LISTING_SECONDS
    if not (tool := known.tools.get(tool_name)):
        offered = one_line(conversation.secrets.redact(", ".join(known.tools)), 400) or "none"
        raise NeedsAttention(
            f"The MCP server {server_name} has no tool {tool_name}. It offers: {offered}. "
            f"Check [mcp.{server_name}] in masthead.toml."
        )
    schema = json.dumps(_lean(tool.input_schema), ensure_ascii=False, separators=(",", ":"))
    about = conversation.secrets.redact(f"{server.description} {tool.description or ''}")
    return f"{one_line(about, 1000)} Schema: {conversation.secrets.redact(schema)}".strip()


async def call(name: str, arguments_json: str, access: Access) -> Reading:
    """Rejected says what was wrong with the arguments, for the model to correct."""
    if not (allowed := _allowed(name, access)):
        raise Rejected(f"There is no mcp tool named {name!r}.")
    server_name, server, tool_name = allowed
    arguments = _arguments(arguments_json)
    conversation = Conversation(server_name, server, access)
    async with _known_of(server).turns:
        result = await conversation.hold(lambda client: client.call_tool(tool_name, arguments))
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
    """Without the titles, which repeat the names. An argument called "title" is not a string."""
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
    """Structured content is meant to be repeated as text, where its figures keep their digits."""
    texts = []
    for part in result.content:
        held = part.resource if isinstance(part, EmbeddedResource) else part
        if isinstance(held, TextContent | TextResourceContents):
            texts.append(held.text)
    if result.structured_content and not texts:
        return [json.dumps(result.structured_content, ensure_ascii=False)]
    return texts


def _read(name: str, query: str, texts: list[str], server: McpServer, secrets: Access) -> Reading:
    """JSON is read as rows, unless it wraps whole documents. Anything else is read verbatim."""
    try:
        values = [json_rows.parse(text) for text in texts]
        if all(isinstance(value, dict | list) for value in values):
            whole = values[0] if len(values) == 1 else values
            lead, records = json_rows.rows(whole, secrets, server.max_rows + 1)
            if all(len(str(cell)) <= MAX_VALUE_CHARACTERS for row in records for _, cell in row):
                return read_rows(name, query, records, server.max_rows, lead)
            fields = ("\n\n".join(f"{key}: {cell}" for key, cell in row) for row in records)
            texts = [text for text in (lead, *fields) if text]
    except (ValueError, RecursionError):
        pass
    blocks, room = [], MAX_TEXT_CHARACTERS
    for text in texts:
        blocks += [Block(text[:room])] if room > 0 else []
        room -= len(text)
    note = f"Only its first {MAX_TEXT_CHARACTERS:,} characters were read." if room < 0 else ""
    return make_reading(blocks, kind="query", title=name, file=name, query=query, note=note)
