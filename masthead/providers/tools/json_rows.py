"""A tool's JSON answer as rows."""

import json
from collections.abc import Iterator
from itertools import islice

from masthead.models.access import Access
from masthead.reading.layout.tables import MAX_LEAD_TOKENS
from masthead.reading.results import Record, record_text
from masthead.text import estimate_tokens

_MOST_FIELDS = 200  # Of one row.


def parse(text: str | bytes) -> object:
    """Numbers stay as they were written: a float would turn 1.10 into 1.1."""
    return json.loads(text, parse_float=str, parse_int=str)


def rows(value: object, secrets: Access, most: int) -> tuple[str, list[Record]]:
    """Returns a line of the fields that describe the whole answer, such as a unit, and the rows."""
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
    """Puts the objects of each list into `items`, and every other value into `about`."""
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
