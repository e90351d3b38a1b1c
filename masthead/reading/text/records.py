"""JSON, and JSON Lines. A list of objects is a table; any other value is named by its path."""

import json
import re
from collections.abc import Iterator
from itertools import chain

from masthead import reasons
from masthead.errors import Unreadable
from masthead.reading.layout.tables import row_blocks, table_lines
from masthead.reading.passages import Block, Content
from masthead.reading.text.plain_text import decode

_VALUE = re.compile(r"\S")
_MOST_COLUMNS = 200


def read(data: bytes) -> Content:
    values = list(_values(decode(data)))
    return Content(_blocks(values[0] if len(values) == 1 else values, ""))


def _values(text: str) -> Iterator[object]:
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)  # Figures as written.
    at = 0
    while start := _VALUE.search(text, at):
        try:
            value, at = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise Unreadable(reasons.BAD_JSON.format(line=error.lineno)) from None
        except RecursionError:
            raise Unreadable(reasons.DEEP_JSON) from None
        yield value


def _blocks(value: object, path: str) -> Iterator[Block]:
    tables: list[tuple[str, list[object]]] = []
    lines = [
        f"{name}: {text}" if name else text for name, text in _fields(value, "", tables) if text
    ]
    yield Block("\n\n".join(lines), path)
    for name, items in tables:
        place = ".".join(filter(None, (path, name)))
        rows = [dict(_fields(item, "", None)) for item in items]
        header = list(dict.fromkeys(chain.from_iterable(rows)))
        if all(isinstance(item, list) for item in items) and len(header) <= _MOST_COLUMNS:
            cells = ([_flat(cell) for cell in item] for item in items if isinstance(item, list))
            yield from row_blocks(table_lines(cells, caption=place, place=place), place)
        elif len(header) <= _MOST_COLUMNS:
            cells = ([row.get(column, "") for column in header] for row in rows)
            found = table_lines(chain([header], cells), 1, caption=place, place=place, whole=True)
            yield from row_blocks((line._replace(number=line.number - 1) for line in found), place)
        else:
            for number, item in enumerate(items, 1):
                yield from _blocks(item, f"{place} {number}".strip())


def _fields(
    value: object, path: str, tables: list[tuple[str, list[object]]] | None
) -> Iterator[tuple[str, str]]:
    """Yield each value with its path. With `tables`, lists of rows are added to that instead."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _fields(inner, f"{path}.{key}" if path else key, tables)
    elif tables is not None and isinstance(value, list) and _holds_rows(value):
        tables.append((path, value))
    else:
        yield path, _flat(value)


def _holds_rows(items: list[object]) -> bool:
    return any(isinstance(item, dict | list) for item in items)


def _flat(value: object) -> str:
    if isinstance(value, dict):
        return "(" + ", ".join(f"{name}: {text}" for name, text in _fields(value, "", None)) + ")"
    if isinstance(value, list):
        return ", ".join(map(_flat, value))
    return "" if value is None else json.dumps(value) if isinstance(value, bool) else str(value)
