"""The rows of a query or an endpoint, as a source."""

from collections.abc import Sequence

from masthead.models.evidence import Reading
from masthead.reading.layout.tables import TableRow, cell_text, row_blocks
from masthead.reading.passages import Block, make_reading
from masthead.text import one_line

MAX_VALUE_CHARACTERS = 4000

Record = Sequence[tuple[str, object]]


def read_rows(
    tool: str, query: str, records: Sequence[Record], max_rows: int, lead: str = ""
) -> Reading:
    """More than `max_rows` records means that the result was cut, and each passage says so."""
    note = f"Only the first {max_rows} rows were read." if len(records) > max_rows else ""
    lines = [
        TableRow(number, record_text(record) or "(empty)", f"{lead}\n{note}".strip())
        for number, record in enumerate(records[:max_rows], 1)
    ]
    blocks = row_blocks(lines) if lines else [Block(f"{lead}\nNo rows were found.")]
    return make_reading(blocks, kind="query", title=tool, file=tool, query=query, note=note)


def record_text(record: Record) -> str:
    cells = ((name, "null" if value is None else cell_text(value)) for name, value in record)
    named = (f"{name}: {text}" if name else text for name, text in cells)
    return "; ".join(one_line(cell, MAX_VALUE_CHARACTERS) for cell in named)
