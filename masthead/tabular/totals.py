"""Finds the rows of a table that sum up others."""

import math
import re
from bisect import bisect_left
from itertools import accumulate

from masthead.tabular.columns import Conventions, WrittenColumn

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
_NAMED_TOTAL = re.compile(rf"^\W*(?:{_WORD})\b|{_CHINESE}", re.I)
_EARLIER_BREAKS = 12  # A total may cover several subtotals.
_ROUNDING = 0.002


def split_totals(
    rows: list[list[str]], sample: list[list[str]], measures: list[int], breaks: list[int]
) -> tuple[dict[int, str], list[str]]:
    """The label of each total by its row, and the labels of rows that only sound like one.

    `measures` are the columns of numbers, and `breaks` the rows that follow a subheading.
    """
    if not (rows and measures):
        return {}, []
    table = _Totals(rows, sample, measures, breaks)
    suspects = table.suspects()
    totals = table.among(suspects) if suspects else {}
    kept = (label for n, label in suspects.items() if n not in totals)
    return totals, list(filter(_NAMED_TOTAL.search, kept))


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

    def suspects(self) -> dict[int, str]:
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
        return suspects

    def among(self, suspects: dict[int, str]) -> dict[int, str]:
        self._add_up(suspects)
        ordinary = [n for n in range(len(self._rows)) if n not in suspects] or [0, len(self._rows)]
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
