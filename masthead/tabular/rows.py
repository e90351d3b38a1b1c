"""Tells a table's data from its subheadings, totals and notes, which would spoil a sum."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from masthead.reading.layout.headers import Row, repeats_by_chance
from masthead.tabular import groups
from masthead.tabular.body import Body
from masthead.tabular.cells import is_missing
from masthead.tabular.dates import read_date
from masthead.tabular.numbers import read_number
from masthead.tabular.totals import Sorting, sort_totals

_NOTE = re.compile(
    r"[*†‡#©]|\(?[a-z\d]\) |(?:(?:data )?sources?|notes?|quelle|n\.?b\.?)(?: \d)? ?[:：.]"
    r"|(?:exported|generated|printed|prepared|last updated|end of)\b"
    r"|(?:[备備附]?[注註]|[说說]明|(?:数据|资料|資料)?[来來]源|制表人?)\d? ?[:：]",
    re.I,
)
_WORDLIKE = re.compile(r"[^-=_*~`+|: ]")
_YEAR = re.compile(r"(?:19|20)\d\d")
_SAMPLE_ROWS = 200
_SENTENCE_CHARACTERS = 25


class SortedRows(NamedTuple):
    sorting: Sorting  # Which rows of the body are totals, and the like.
    size: int  # How many rows of data there are.
    columns: list[Sequence[str]]  # Their cells, with merges and group labels resolved.
    filled: list[int]  # The columns in which a group's label was carried down.
    doubtful: list[int]  # The columns with gaps that may or may not mean "as above".
    sections: list[list[str]]  # Added columns: each row's subheading, and its subtotals' labels.
    notes: list[str]


def sort_rows(header: list[str], rows: Sequence[Row]) -> SortedRows:
    """No row may have more cells than the header has."""
    width = len(header)
    rows = [row for row in rows if any(map(_WORDLIKE.search, row.cells))]  # Not a line of dashes.
    cells = [
        row.cells + [""] * (width - len(row.cells)) if len(row.cells) < width else row.cells
        for row in rows
    ]
    lone = {n: text for n, row in enumerate(cells) if width > 1 and (text := _lone_text(row))}
    full = [n for n in range(len(cells)) if n not in lone]
    sample = [cells[n] for n in full[:: len(full) // _SAMPLE_ROWS + 1]]
    measures = [place for place in range(width) if _mostly_numbers([row[place] for row in sample])]
    if not measures:
        lone = {
            n: t for n, t in lone.items() if t not in cells[n] or not repeats_by_chance(cells[n])
        }
        full = [n for n in range(len(cells)) if n not in lone]
    headings, notes = _headings_and_notes(rows, cells, lone, full, bool(measures))
    notes = _header_remains(cells, full, measures) | notes
    kept = [n for n in range(len(cells)) if n not in headings and n not in notes]
    sorting = sort_totals(Body(header, [Row(rows[n].number, cells[n]) for n in kept], measures))
    body, left_out = sorting.body, sorting.left_out
    data = [n for n in range(len(body)) if n not in left_out]
    heading_rows = [Row(rows[n].number, cells[n]) for n in headings]
    filled, doubtful = groups.group_labels(sorting, data, heading_rows)
    columns = [
        filled.get(place) or body.counted_once(place, [body.cells[n][place] for n in data])
        for place in range(width)
    ]
    starts, titles = list(headings), ["", *headings.values()]
    under = [titles[bisect_right(starts, kept[n])] for n in data] if headings else []
    sections = [under] if under and under not in columns else []
    sections += groups.sections(sorting, data)
    return SortedRows(
        sorting, len(data), columns, list(filled), doubtful, sections, list(notes.values())
    )


def _lone_text(row: list[str]) -> str:
    """The text of a row that may be a subheading or a note. Empty for any other row."""
    if row[0] and row[1] and row[-1] and row[0] != row[1] and len(row) > 2 and row[-1] != row[-2]:
        return ""
    texts = list(dict.fromkeys(filter(None, row)))
    if not texts or is_missing(texts[0]) or read_number(texts[0]) or read_date(texts[0]):
        return ""
    if len(texts) == 1:
        return texts[0]
    if len(texts) > 2 or read_number(texts[1]):
        return ""
    spans = row.count(texts[1]) > 1 and len(texts[1]) > _SENTENCE_CHARACTERS
    return " ".join(texts) if spans or (_NOTE.match(" ".join(texts)) and texts[0][0] != "#") else ""


def _headings_and_notes(
    rows: Sequence[Row],
    cells: list[list[str]],
    lone: dict[int, str],
    full: list[int],
    numeric: bool,
) -> tuple[dict[int, str], dict[int, str]]:
    """Sort the rows of one text into subheadings and notes. The rest are data, with empty cells."""
    if not lone or not full:
        return {}, {}
    labels = {cells[n][0] for n in full}
    longest = max(_SENTENCE_CHARACTERS, *map(len, labels))
    inner = {n: text for n, text in lone.items() if n < full[-1] and not _NOTE.match(text)}
    with_colon = {n for n, text in inner.items() if text.endswith((":", "："))}
    in_groups = 0 in inner and len(inner) > 1 and all(b - a > 1 for a, b in pairwise(inner))
    headings: dict[int, str] = {}
    notes: dict[int, str] = {}
    for n, text in lone.items():
        merged = numeric and sum(map(bool, cells[n])) > 1
        if n in inner and (n in with_colon or merged or (in_groups and not with_colon)):
            headings[n] = text.rstrip(":：")
        elif text not in labels:
            last = rows[full[-1]]
            set_apart = rows[n].number - last.number > n - full[-1] or len(rows[n].cells) == 1
            wordy = len(text) > longest and (n > full[-1] or text.endswith((".", "。")))
            marked = _NOTE.match(text) and (numeric or n > full[-1])
            if marked or wordy or (n > full[-1] and (set_apart or merged)):
                notes[n] = text
    return headings, notes


def _header_remains(cells: list[list[str]], full: list[int], measures: list[int]) -> dict[int, str]:
    """Find header rows that were left among the data: no label, and units or years for figures."""
    found = {}
    for n in takewhile(lambda n: not any(map(_is_amount, cells[n])), full):
        said = [cells[n][place] for place in measures if not is_missing(cells[n][place])]
        if not cells[n][0] and (len(said) > 1 or (said and not read_number(said[0]))):
            found[n] = " ".join(dict.fromkeys(filter(None, cells[n])))
    return found


def _is_amount(cell: str) -> bool:
    return bool(read_number(cell)) and not _YEAR.fullmatch(cell)


def _mostly_numbers(cells: list[str]) -> bool:
    filled = [cell for cell in cells if any(map(str.isalnum, cell))]
    return bool(filled) and 2 * sum(bool(read_number(cell)) for cell in filled) >= len(filled)
