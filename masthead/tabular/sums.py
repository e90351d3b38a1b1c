"""Tests a row that is named as a total against the rows that it could be the sum of."""

import math
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from masthead.tabular.body import Body, Figures, agrees
from masthead.tabular.named_totals import TOTAL_WORD, NamedTotal

_NEAREST_BOUNDS = 12  # A total may cover several subtotals.
_NEAREST_ROWS = 50


class Comparison(NamedTuple):
    column: Figures
    printed: float
    added: float
    terms: int  # How many figures were added.

    @property
    def agrees(self) -> bool:
        return agrees(self.printed, self.added, self.terms, self.column.step)


class Test(NamedTuple):
    """A total beside the rows that fit it best or, if none do, the rows that it seems to cover."""

    rows: Sequence[int]  # A range, unless they were picked by their labels.
    comparisons: list[Comparison]
    passes: bool = False  # In at least one column.
    is_loose: bool = False  # Nothing but the sum shows where its rows begin.


class Sums:
    """Sums over the rows of a table, without those that are left out."""

    def __init__(self, body: Body, left_out: Collection[int], totals: Collection[int]) -> None:
        self._body, self._left_out = body, left_out
        self._bounds = sorted({len(body), *body.breaks, *totals, *(n + 1 for n in totals)})
        self._has_groups = len(totals) + len(body.breaks) > 2
        self._running: list[tuple[list[float], list[int]]] = []
        for column in body.figures:
            kept = [None if n in left_out else value for n, value in enumerate(column.values)]
            sums = accumulate((value or 0 for value in kept), initial=0.0)
            counts = accumulate((value is not None for value in kept), initial=0)
            self._running.append((list(sums), list(counts)))
        self._by_labels: dict[tuple[int, ...], dict[tuple[str, ...], list[int]]] = {}

    def test(self, n: int, total: NamedTotal) -> Test:
        best, most = None, 0
        least_rows = 1 if total.is_sure or (total.says_total and self._has_groups) else 2
        for rows, is_loose in self._candidates(n, total):
            compared = self.compare(n, rows)
            found = [each for each in compared if not each.column.is_rate] or compared
            right = sum(c.agrees and c.printed != 0 and c.terms >= least_rows for c in found)
            if right > most and not (is_loose and 2 * right < len(found)):
                best, most = Test(rows, compared, True, is_loose), right
            if right and all(each.agrees for each in found):
                break
        if best:
            return best
        rows = self._likeliest(n, total)
        return Test(rows, self.compare(n, rows))

    def compare(self, n: int, rows: Sequence[int]) -> list[Comparison]:
        """Row `n` beside the sum of `rows`, in each column where both have figures."""
        found = []
        for column, (sums, counts) in zip(self._body.figures, self._running, strict=True):
            if (printed := column.values[n]) is None:
                continue
            if isinstance(rows, range):
                added = sums[rows.stop] - sums[rows.start]
                count = counts[rows.stop] - counts[rows.start]
            else:
                values = self.values(column, rows)
                added, count = math.fsum(values), len(values)
            if count:
                found.append(Comparison(column, printed, added, count))
        return found

    def values(self, column: Figures, rows: Sequence[int]) -> list[float]:
        kept = (column.values[n] for n in rows if n not in self._left_out)
        return [value for value in kept if value is not None]

    def _candidates(self, n: int, total: NamedTotal) -> Iterator[tuple[Sequence[int], bool]]:
        """The rows that it could cover, and whether only the sum would show where they begin."""
        end = len(self._body)
        at = bisect_left(self._bounds, n)
        above = self._bounds[max(0, at - _NEAREST_BOUNDS) : at][::-1]
        below = self._bounds[at + 2 : at + 2 + _NEAREST_BOUNDS]
        yield from ((range(start, n), False) for start in (*above, 0) if not total.is_above)
        yield from ((range(n + 1, stop), False) for stop in (*below, end))
        if total.says_total and (rows := self._labelled_alike(n)):
            yield rows, False
        names_a_group = not total.is_bare and total.is_alone
        if (total.is_sure or total.says_total) and not total.is_above:
            for start in range(n - 1, max(n - _NEAREST_ROWS, *above[:1], 0), -1):
                if self._begins_group(start):
                    yield range(start, n), False
                elif names_a_group and start < n - 1:
                    yield range(start, n), True

    def _begins_group(self, n: int) -> bool:
        """Whether a row has a new label in a column of groups, or a new indent."""
        body = self._body
        row, above = body.cells[n], body.cells[n - 1]
        outer = body.naming[:1] if len(body.naming) > 1 else []
        is_new = any(row[place] not in ("", above[place]) for place in outer)
        return is_new or body.marks(n).indent > body.marks(n - 1).indent

    def _likeliest(self, n: int, total: NamedTotal) -> range:
        at = bisect_left(self._bounds, n)
        start, stop = self._bounds[max(0, at - 1)], self._bounds[min(at + 2, len(self._bounds) - 1)]
        if total.is_bare and not total.says_subtotal and n in (0, len(self._body) - 1):
            start, stop = 0, len(self._body)
        spans = [range(start, n), range(n), range(n + 1, stop), range(n + 1, len(self._body))]
        spans = spans[2:] if total.is_above else spans
        return next((rows for rows in spans if self.compare(n, rows)), range(0))

    def _labelled_alike(self, n: int) -> list[int]:
        """For "Total North" or "2024, Total", the rows of North or of 2024, wherever they are."""
        wanted = {}
        for place in self._body.naming:
            cell = self._body.cells[n][place]
            if name := TOTAL_WORD.sub("", cell).strip(" :-").casefold():
                holders = (p for p in (place, *self._body.naming) if name in self._labels[p])
                wanted[next(holders, place)] = name
        places = tuple(sorted(wanted))
        if places and places not in self._by_labels:
            index = self._by_labels[places] = {}
            for row, cells in enumerate(self._body.cells):
                if row not in self._left_out:
                    index.setdefault(tuple(cells[p].casefold() for p in places), []).append(row)
        return self._by_labels.get(places, {}).get(tuple(wanted[place] for place in places), [])

    @cached_property
    def _labels(self) -> dict[int, set[str]]:
        cells = self._body.cells
        return {place: {row[place].casefold() for row in cells} for place in self._body.naming}
