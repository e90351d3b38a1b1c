"""The user's JSON endpoints, as a tool of the Researcher. A request and its rows are a source."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from masthead.errors import NeedsAttention, Rejected
from masthead.models.access import Access, EndpointTool
from masthead.models.evidence import Reading
from masthead.providers.service_requests import RemoteService
from masthead.reading.results import Record, read_rows, record_text
from masthead.reading.tables import MAX_LEAD_TOKENS
from masthead.text import clean, estimate_tokens

MAX_ARGUMENT_CHARACTERS = 1000
_MOST_FIELDS = 200  # Of one row.

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_ORIGIN = re.compile(r"https?://[^/?#{}]+(?:[/?]|$)", re.IGNORECASE)
_NAMES_A_KEY = re.compile("key|token|secret|pass|auth|sig|appid|credential|cookie", re.IGNORECASE)
_LOOKS_LIKE_A_KEY = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=.-]{16,}")


def describe(tool: EndpointTool) -> str:
    """What the model has to give. The address and the headers may hold keys, so it sees neither."""
    names = _placeholders(tool)
    return f"Arguments: {', '.join(names)}." if names else "It takes no arguments."


async def call(
    name: str, tool: EndpointTool, arguments: Mapping[str, str], access: Access | None = None
) -> Reading:
    """Rejected says what was wrong with the arguments, for the model to correct.

    The keys in `access` are masked in the answer, besides whatever in the tool looks like one.
    """
    settings = "its url and headers in masthead.toml"
    if not _ORIGIN.match(tool.url):
        raise NeedsAttention(
            f"The endpoint {name} needs an http(s) url with no placeholder in its host. "
            f"Check {settings}."
        )
    values = _checked(tool, arguments)
    url = _PLACEHOLDER.sub(lambda found: quote(values[found[1]], safe=""), tool.url)
    secrets = Access(variables=(access.variables if access else {}) | _secrets(tool).variables)
    service = RemoteService(f"The endpoint {name}", settings, secrets, tool.timeout)
    reply = await service.get(url, headers={"Accept": "application/json"} | tool.headers)
    if reply.status_code == 404 and values:
        raise Rejected(f"{service.told(reply, reply.text)} Try other arguments.")
    if not reply.is_success:
        raise service.refusal(reply, reply.text)
    try:
        # Numbers stay as they were written: a float would turn 1.10 into 1.1.
        value = json.loads(reply.content or "[]", parse_float=str, parse_int=str)
        lead, records = _rows(value, secrets, tool.max_rows + 1)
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


def _secrets(tool: EndpointTool) -> Access:
    """Whatever in the address or the headers may be a key, since endpoints echo their requests."""
    try:
        parts = urlsplit(tool.url)
    except ValueError:
        return Access()
    pairs = [*parse_qsl(parts.query), *(("", segment) for segment in parts.path.split("/"))]
    pairs += [(name, value.rpartition(" ")[2]) for name, value in tool.headers.items()]
    keys = [
        value
        for name, value in [*pairs, ("password", unquote(parts.password or ""))]
        if "{" not in value and (_NAMES_A_KEY.search(name) or _LOOKS_LIKE_A_KEY.fullmatch(value))
    ]
    return Access(variables={f"KEY_{index}": key for index, key in enumerate(keys)})


def _rows(value: object, secrets: Access, most: int) -> tuple[str, list[Record]]:
    """What describes the whole answer, such as its unit, and the rows."""
    about: list[tuple[str, object]] = []
    items: list[tuple[str, object]] = []
    _separate("", value, about, items)

    def safe(fields: Iterator[tuple[str, object]]) -> Record:
        return [
            (secrets.redact(path), secrets.redact(leaf) if isinstance(leaf, str) else leaf)
            for path, leaf in fields
        ]

    records = [safe(islice(_fields(*item), _MOST_FIELDS)) for item in items[:most]]
    loose = safe(islice(about, most * _MOST_FIELDS))
    lead = record_text(loose)
    if records and estimate_tokens(lead) <= MAX_LEAD_TOKENS:
        return lead, records
    return "", [*(loose[i : i + 10] for i in range(0, len(loose), 10)), *records]


def _separate(
    path: str, value: object, about: list[tuple[str, object]], items: list[tuple[str, object]]
) -> None:
    """A list's objects are rows. Every other value describes them."""
    if isinstance(value, dict):
        for key, inner in value.items():
            _separate(f"{path}.{key}".lstrip("."), inner, about, items)
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        for item in value:
            if isinstance(item, list) and any(isinstance(inner, dict) for inner in item):
                _separate(path, item, about, items)
            else:
                items.append((path, item))
    else:
        about.extend(_fields(path, value))


def _fields(path: str, value: object) -> Iterator[tuple[str, object]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _fields(f"{path}.{key}".lstrip("."), inner)
    elif not isinstance(value, list):
        yield path, value
    elif any(isinstance(item, dict | list) for item in value):
        for number, item in enumerate(value, 1):
            yield from _fields(f"{path}.{number}".lstrip("."), item)
    elif value:
        yield path, ", ".join("null" if item is None else str(item) for item in value)
