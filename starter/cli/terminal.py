"""All that commands print. Results go to standard output, and progress to standard error.

Text from sources and models passes through here, so it is never read as markup, and its control
characters are dropped. Rich is loaded only for a terminal: a pipe gets plain lines.
"""

import json
import sys
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, TextIO

from masthead.text import clean, one_line

if TYPE_CHECKING:
    from rich.console import Console


def console(*, stderr: bool = True) -> "Console":
    """The stream's one shared console. A second would print through the live board."""
    return _console(stderr)


@cache
def _console(stderr: bool) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def can_ask() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def show(text: str = "", style: str = "") -> None:
    _write(sys.stdout, text, style)


def say(text: str = "", style: str = "") -> None:
    _write(sys.stderr, text, style)


def warn(text: str) -> None:
    say(f"Warning: {text}", "yellow")


def fail(text: str) -> None:
    say(f"Error: {text}", "red")


def show_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, default=_iso)
    is_safe = text.isprintable() and sys.stdout.encoding.lower() == "utf-8"
    print(text if is_safe else json.dumps(value, default=_iso), flush=True)


def show_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [[one_line(str(cell), 4000) for cell in row] for row in rows]
    if sys.stdout.isatty():
        from rich.table import Column, Table

        # The first column holds what the user copies into the next command.
        columns = [Column(name, overflow="fold", no_wrap=name == header[0]) for name in header]
        table = Table(*columns, box=None, pad_edge=False)
        for row in cells:
            table.add_row(*row)
        console(stderr=False).print(table)
        return

    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(header, *cells, strict=True)]
    for line in (header, *cells):
        padded = (c + " " * (width - cell_len(c)) for c, width in zip(line, widths, strict=True))
        show("  ".join(padded).rstrip())


def show_records(records: Sequence[Mapping[str, object]], *keys: str) -> None:
    """Print these `keys` of the records as a table."""

    def cell(key: str, value: object) -> str:
        if key == "cost_usd":
            return dollars(value if isinstance(value, float) else None)
        if isinstance(value, tuple):
            return ", ".join(value) or "-"
        formats = {float: ".1f", int: ","}
        return "-" if value is None else format(value, formats.get(type(value), ""))

    header = [key.removesuffix("_usd").replace("_", " ").capitalize() for key in keys]
    show_table(header, [[cell(key, record[key]) for key in keys] for record in records])


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return "<$0.0001" if 0 < cost < 0.0001 else f"${cost:,.{4 if 0 < cost < 1 else 2}f}"


def moment(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M}"


def _write(stream: TextIO, text: str, style: str) -> None:
    encoding = stream.encoding or "utf-8"
    safe = clean(text).encode(encoding, "replace").decode(encoding)
    if stream.isatty():
        console(stderr=stream is sys.stderr).print(safe, style=style, soft_wrap=True)
    else:
        stream.write(f"{safe}\n")
        stream.flush()


def _iso(value: object) -> str:
    return value.isoformat() if isinstance(value, datetime) else str(value)
