"""Tells a table's data from its subheadings, totals and notes, which would spoil a sum."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from masthead.reading.headers import Row
from masthead.tabular.columns import Conventions, WrittenColumn
from masthead.tabular.dates import read_date
from masthead.tabular.numbers import read_number

_SURELY = r"sub[- ]?totals?|sous-total|grand totals?|zwischensumme|gesamt(?:summe|ergebnis)"
_WORD = (
    rf"{_SURELY}|total(?:s|e|es|t| général| general)?|totaal|sum(?:me|ma|a)?|(?:ins)?gesamt|итого"
)
_CHINESE = r"[合小总總共] ?[计計]|[汇匯彙][总總]"
_SURE_TOTAL = re.compile(
    rf"^\W*(?:{_SURELY})\b|\b(?:{_SURELY})\W*$|(?:{_CHINESE})\W*(?:[(（].*)?$", re.I
)
_SUMMARY_ALONE = re.compile(
    rf"\W*(?:{_WORD}|overall|average|avg|mean|median|平均值?)\W*(?:\(.*\)\W*)?", re.I
)
_MAYBE_TOTAL = re.compile(
    rf"^\W*(?:{_WORD}|all|overall|average|avg|mean|median)\b|\b(?:{_WORD})\W*$"
    rf"|{_CHINESE}|总额|總額|^全[部国國]|^平均",
    re.I,
)
_NOTE = re.compile(
    r"[*†‡#©]|\(?[a-z\d]\) |(?:(?:data )?sources?|notes?|quelle|n\.?b\.?)(?: \d)? ?[:：.]"
    r"|(?:exported|generated|printed|prepared|last updated|end of)\b"
    r"|(?:[备備附]?[注註]|[说說]明|(?:数据|资料|資料)?[来來]源|制表人?)\d? ?[:：]",
    re.I,
)
_SAMPLE_ROWS = 200
_EARLIER_BREAKS = 12  # A total may cover several subtotals.
_ROUNDING = 0.002
_SENTENCE_CHARACTERS = 25


class SortedRows(NamedTuple):
    data: list[list[str]]
    sections: list[str]  # The subheading above each row of data. Empty if the table has none.
    totals: list[str]  # The labels of the rows that were left out as totals.
    notes: list[str]


def sort_rows(rows: Sequence[Row], width: int) -> SortedRows:
    """Rows come back with `width` cells each."""
    cells = [
        row.cells + [""] * (width - len(row.cells)) if len(row.cells) < width else row.cells
        for row in rows
    ]
    lone = {n: text for n, row in enumerate(cells) if width > 1 and (text := _lone_text(row))}
    full = [n for n in range(len(cells)) if n not in lone]
    sample = [cells[n] for n in full[:: len(full) // _SAMPLE_ROWS + 1]]
    measures = [place for place in range(width) if _mostly_numbers([row[place] for row in sample])]
    headings, notes = _headings_and_notes(rows, cells, lone, full, bool(measures))
    kept = [n for n in range(len(cells)) if n not in headings and n not in notes]
    breaks = [bisect_left(kept, n) for n in headings]
    totals = _Totals([cells[n] for n in kept], sample, measures, breaks).find() if measures else {}
    data = [n for place, n in enumerate(kept) if place not in totals]
    starts, titles = list(headings), ["", *headings.values()]
    return SortedRows(
        data=[cells[n] for n in data],
        sections=[titles[bisect_right(starts, n)] for n in data] if headings else [],
        totals=list(totals.values()),
        notes=list(notes.values()),
    )


def _lone_text(row: list[str]) -> str:
    """The words of a row that has one text and no value, or that opens as a note does."""
    if row[0] and row[1] and row[-1] and row[0] != row[1] and len(row) > 2 and row[-1] != row[-2]:
        return ""
    texts = list(dict.fromkeys(filter(None, row)))
    if not texts or read_number(texts[0]) or read_date(texts[0]):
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
    """A lone text that is neither is a row of data whose other cells are empty."""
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
            if _NOTE.match(text) or wordy or (n > full[-1] and (set_apart or merged)):
                notes[n] = text
    return headings, notes


def _mostly_numbers(cells: list[str]) -> bool:
    filled = [cell for cell in cells if any(map(str.isalnum, cell))]
    return bool(filled) and 2 * sum(bool(read_number(cell)) for cell in filled) >= len(filled)


class _Totals:
    """A label is not enough to make a total: Total is also an oil company."""

    def __init__(
        self, rows: list[list[str]], sample: list[list[str]], measures: list[int], breaks: list[int]
    ) -> None:
        self._rows = rows
        self._measures = measures
        self._breaks = breaks
        width = len(sample[0])
        self._naming = [place for place in range(width) if place == 0 or place not in measures]
        self._usually_filled = [
            place
            for place in self._naming
            if 2 * sum(bool(r[place]) for r in sample) >= len(sample)
        ]

    def find(self) -> dict[int, str]:
        """The label of each total, by its row."""
        rows = self._rows
        texts = {row[place] for place in self._naming for row in rows}
        words = {text for text in texts if len(text) < 100 and _MAYBE_TOTAL.search(text)}
        suspects = {
            n: next(cell for cell in row if cell in words)
            for n, row in enumerate(rows if words else ())
            if not words.isdisjoint(row)
        }
        last = len(rows) - 1
        if last > 1 and not any(rows[last][place] for place in self._naming):
            suspects[last] = ""
        if not suspects:
            return {}
        self._add_up(suspects)
        ordinary = [n for n in range(len(rows)) if n not in suspects] or [0, last]
        return {
            n: label or "(no label)"
            for n, label in suspects.items()
            if self._is_total(n, label, at_edge=not ordinary[0] < n < ordinary[-1])
        }

    def _is_total(self, n: int, label: str, *, at_edge: bool) -> bool:
        row = self._rows[n]
        if not label:
            return self._is_sum(n)
        alone = all(row[place] in ("", label) for place in self._naming)
        sparse = any(not row[place] or row.count(label) > 1 for place in self._usually_filled)
        sparse = sparse and (alone or not any(row[p] for p in self._naming if p > row.index(label)))
        if _SURE_TOTAL.search(label) and (alone or sparse):
            return True
        if _SUMMARY_ALONE.fullmatch(label) and (sparse or (alone and at_edge)):
            return True
        grouped = alone and sparse and not label.lower().startswith(("all", "overall"))
        return grouped or self._is_sum(n)

    def _add_up(self, suspects: dict[int, str]) -> None:
        self._bounds = sorted({0, len(self._rows), *self._breaks, *suspects})
        self._columns: list[tuple[list[float], list[float]]] = []
        for place in self._measures:
            column = WrittenColumn("", [row[place] for row in self._rows]).typed(Conventions())[0]
            values = [v if isinstance(v, int | float) else 0 for v in column.values]
            plain = (0 if n in suspects else value for n, value in enumerate(values))
            self._columns.append((values, list(accumulate(plain, initial=0.0))))

    def _is_sum(self, n: int) -> bool:
        """Whether a figure of this row is the sum of the rows above it, or of those below."""
        at = bisect_left(self._bounds, n)
        starts = {0, *self._bounds[max(0, at - _EARLIER_BREAKS) : at]}
        ends = {len(self._rows), self._bounds[at + 1]}
        spans = [(start, n) for start in starts] + [(n + 1, end) for end in ends]
        return any(
            values[n] and math.isclose(sums[end] - sums[start], values[n], rel_tol=_ROUNDING)
            for values, sums in self._columns
            for start, end in spans
            if end - start > 1
        )
