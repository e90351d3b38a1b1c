"""Lets the Researcher call the user's JSON endpoints. Each result becomes a source."""

import json
import re
from collections.abc import Mapping
from urllib.parse import quote, unquote

from masthead.errors import NeedsAttention, Rejected
from masthead.models.access import Access, EndpointTool
from masthead.models.evidence import Reading
from masthead.providers.service_requests import RemoteService
from masthead.providers.tools import json_rows
from masthead.providers.tools.secrets import with_secrets_of
from masthead.reading.results import read_rows
from masthead.text import clean

MAX_ARGUMENT_CHARACTERS = 1000

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_ORIGIN = re.compile(r"https?://[^/?#{}]+(?:[/?]|$)", re.IGNORECASE)


def describe(tool: EndpointTool) -> str:
    """Tells the model the arguments. It never sees the address or headers, which may hold keys."""
    names = _placeholders(tool)
    return f"Arguments: {', '.join(names)}." if names else "It takes no arguments."


async def call(
    name: str, tool: EndpointTool, arguments: Mapping[str, str], access: Access | None = None
) -> Reading:
    """Raises Rejected if the arguments are wrong, with a message for the model to correct them.

    The answer has all keys masked: those in `access`, and any in the tool's own settings.
    """
    settings = "its url and headers in masthead.toml"
    if not _ORIGIN.match(tool.url):
        raise NeedsAttention(
            f"The endpoint {name} needs an http(s) url with no placeholder in its host. "
            f"Check {settings}."
        )
    values = _checked(tool, arguments)
    url = _PLACEHOLDER.sub(lambda found: quote(values[found[1]], safe=""), tool.url)
    secrets = with_secrets_of(access or Access(), tool.url, tool.headers.items())
    service = RemoteService(f"The endpoint {name}", settings, secrets, tool.timeout)
    reply = await service.get(url, headers={"Accept": "application/json"} | tool.headers)
    if reply.status_code == 404 and values:
        raise Rejected(f"{service.told(reply, reply.text)} Try other arguments.")
    if not reply.is_success:
        raise service.refusal(reply, reply.text)
    try:
        value = json_rows.parse(reply.content or "[]")
        lead, records = json_rows.rows(value, secrets, tool.max_rows + 1)
    except (ValueError, RecursionError):
        raise Rejected(f"The endpoint {name} did not answer with readable JSON.") from None
    asked = ", ".join(
        f"{key}={json.dumps(text, ensure_ascii=False)}" for key, text in values.items()
    )
    return read_rows(name, f"{name}({asked})", records, tool.max_rows, lead)


def _placeholders(tool: EndpointTool) -> list[str]:
    return list(dict.fromkeys(_PLACEHOLDER.findall(tool.url)))


def _checked(tool: EndpointTool, arguments: Mapping[str, str]) -> dict[str, str]:
    names = _placeholders(tool)
    if set(arguments) != set(names):
        raise Rejected(f"The arguments do not match. {describe(tool)}")
    values = {name: clean(arguments[name]).strip() for name in names}
    in_path = _PLACEHOLDER.findall(tool.url.partition("?")[0])
    for name, value in values.items():
        if len(value) > MAX_ARGUMENT_CHARACTERS:
            raise Rejected(f"{name} is longer than {MAX_ARGUMENT_CHARACTERS} characters.")
        # Escaping is not enough: dots are not escaped, and some servers unescape a slash.
        if name in in_path and {"", ".", ".."} & set(re.split(r"[/\\]", unquote(value))):
            raise Rejected(f"{name} cannot be empty, or lead to another path.")
    return values
