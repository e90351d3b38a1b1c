"""Joins neighbouring columns that have one name and hold one value between them.

A cell that is merged in every row makes such twins. So do accounts that give `$` a column.
"""

from collections.abc import Sequence
from itertools import groupby

from masthead.reading.layout.headers import Row


def joined_twins(header: list[str], rows: Sequence[Row]) -> tuple[list[str], Sequence[Row]]:
    spans = []
    for name, run in groupby(range(len(header)), header.__getitem__):
        places = list(run)
        span = slice(places[0], places[-1] + 1)
        are_twins = name and len(places) > 1 and all(_is_one(row.cells[span]) for row in rows)
        spans += [span] if are_twins else [slice(place, place + 1) for place in places]
    if len(spans) == len(header):
        return header, rows
    return [header[span.start] for span in spans], [
        Row(number, [_joined(cells[span]) for span in spans]) for number, cells in rows
    ]


def _is_one(cells: list[str]) -> bool:
    return len({cell for cell in cells if any(map(str.isalnum, cell))}) < 2


def _joined(cells: list[str]) -> str:
    texts = list(dict.fromkeys(filter(None, cells)))
    return texts[0] if len(texts) == 1 else "".join(texts)
