"""Finds the subtotals that no label gives away, such as "Operating expenses" or a pivot's "North".

A row may equal the sum of its neighbours by chance. So each way to group the rows is weighed by the
odds against such a chance, and by formats that set the row apart, such as an indent.

The rows are taken in turn, and pushed on a stack. A row that equals the sum of the top few may
replace them, as their subtotal, which finds nested groups too. The likeliest stacks are kept.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from masthead.tabular.body import Body, Figures, agrees
from masthead.tabular.dates import read_date
from masthead.tabular.numbers import read_number

MOST_ROWS = 5000
_SMALL_TABLE = 200  # Rows. In a larger table, fewer stacks and fewer groups are tried.
_LEADING_COLUMNS = 3
# These odds were set on random tables without subtotals, which should seldom seem to have any.
_CONVINCING = math.log(300)
_CONVINCING_FOR_ALL_ROWS = math.log(30)
_SET_APART = 1000
_EACH_GROUP = 3  # A group can end at several rows, and each is another chance.
_EACH_MISS = 10


class Group(NamedTuple):
    subtotal: int
    rows: range  # What it sums up, with any inner subtotals.


class Grouping(NamedTuple):
    groups: tuple[Group, ...] = ()
    score: float = 0  # Above zero if it is convincing even without a printed total to confirm it.
    covers_all: bool = False  # Every row is in a group.


class _Item(NamedTuple):
    """One entry of a stack: a row, or a subtotal in place of its rows."""

    row: int
    first: int  # The row at which it begins. For a subtotal, that is its group's farthest row.
    sums: tuple[float, ...]  # Of each column, from the bottom of the stack up to here.
    below: "_Item | None"
    opening: "_Item | None"  # The nearest entry below, after which a group is likely to begin.
    is_subtotal: bool = False


class _Stack(NamedTuple):
    top: _Item
    groups: tuple[Group, ...] = ()
    odds: float = 0  # The logarithm of the odds against its sums being chance.
    score: float = 0  # The same, less the number of chances that there were.


def groupings(body: Body, skipped: Collection[int]) -> list[Grouping]:
    """Ways to group the rows other than the `skipped` ones, the likeliest first."""
    if len(body) > MOST_ROWS:
        return []
    rows = [n for n in range(len(body)) if n not in skipped]
    candidates = {n for n in rows if _could_be_subtotal(body, n)}
    if len(rows) < 2 or not candidates or not body.figures:
        return []
    # A subtotal stands below its rows, or above them as in a pivot table.
    found = [g for order in (rows, rows[::-1]) for g in _Search(body, order, candidates).run()]
    return sorted(found, key=lambda grouping: -grouping.score)


def _could_be_subtotal(body: Body, n: int) -> bool:
    """A subtotal has fewer details than its rows, and is not just the next of their dates."""
    row = body.cells[n]
    labels = {row[place] for place in body.naming} - {""}
    if len(labels) > 1:
        return not all(row[place] for place in body.usually_filled)
    beside = (body.label(other) for other in (n - 1, n + 1) if 0 <= other < len(body))
    return not all(read_number(text) or read_date(text) for text in (body.label(n), *beside))


class _Search:
    def __init__(self, body: Body, order: list[int], candidates: set[int]) -> None:
        self._body, self._order, self._candidates = body, order, candidates
        self._columns = [column for column in body.figures if not column.is_rate]
        self._counts = [Counter(column.values) for column in self._columns]
        self._stacks_kept, self._reach = (24, 30) if len(order) <= _SMALL_TABLE else (4, 8)
        self._is_ranking = len(order) > 4 and all(
            _is_sorted([column.values[n] or 0 for n in order]) for column in self._columns
        )
        # Rows after which a group is likely to begin.
        self._ends = {
            a
            for a, b in pairwise(order)
            if abs(a - b) > 1
            or max(a, b) in body.breaks
            or body.marks(b).indent > body.marks(a).indent
        }

    def run(self) -> Iterator[Grouping]:
        stacks = [_Stack(_Item(-1, -1, (0.0,) * len(self._columns), None, None))]
        for n in self._order:
            values = [column.values[n] or 0 for column in self._columns]
            grown = [stack._replace(top=self._pushed(stack.top, n, n, values)) for stack in stacks]
            if n in self._candidates:
                grown += [each for stack in stacks for each in self._closed(stack, n, values)]
            stacks = sorted(grown, key=lambda stack: -stack.score)[: self._stacks_kept]
        for stack in stacks:
            if stack.groups:
                covers_all = all(item.is_subtotal for item in _down_to(stack.top, None))
                whole = stack.odds - _CONVINCING_FOR_ALL_ROWS if covers_all else -math.inf
                yield Grouping(stack.groups, max(stack.score - _CONVINCING, whole), covers_all)

    def _pushed(self, base: _Item, n: int, first: int, values: list[float]) -> _Item:
        sums = tuple(map(math.fsum, zip(base.sums, values, strict=True)))
        return _Item(n, first, sums, base, base if self._opens(base) else base.opening, first != n)

    def _opens(self, item: _Item) -> bool:
        return item.below is None or item.is_subtotal or item.row in self._ends

    def _closed(self, stack: _Stack, n: int, values: list[float]) -> Iterator[_Stack]:
        """The stacks that result if row `n` is a subtotal."""
        top = stack.top
        leading = [(at, v, 0.02 * abs(v)) for at, v in enumerate(values) if v][:_LEADING_COLUMNS]
        for base in self._bases(top):
            if all(abs(top.sums[at] - base.sums[at] - v) > slack for at, v, slack in leading):
                continue
            members = list(_down_to(top, base))
            odds, chances = self._weighed(n, members, base)
            if odds:
                first = members[-1].first
                rows = range(first, n) if first < n else range(n + 1, first + 1)
                yield _Stack(
                    self._pushed(base, n, first, values),
                    (*stack.groups, Group(n, rows)),
                    stack.odds + math.log(odds),
                    stack.score + math.log(odds / chances),
                )

    def _weighed(self, n: int, members: list[_Item], base: _Item) -> tuple[float, float]:
        """The odds against this group being chance, and how many chances there were for it."""
        rows = [member.row for member in members]
        odds = self._odds(n, rows)
        if odds and self._is_set_apart(n, rows, base):
            return odds * _SET_APART, 1
        follows_a_group = base.below is None or base.is_subtotal
        if self._is_ranking:  # Only its largest row can be a total, and that of all the others.
            return odds * (base.below is None and n == self._order[-1]), _EACH_GROUP
        if len(members) == 1:  # Equal neighbours are common, and prove nothing.
            return (min(odds, 1) * follows_a_group) / _EACH_GROUP, 1 / _EACH_GROUP - 0.01
        if len({member.is_subtotal for member in members}) > 1:
            odds /= _EACH_MISS  # Authors seldom mix rows and subtotals in one group.
        if follows_a_group:
            return odds, _EACH_GROUP
        starts = len(self._ends) if self._opens(base) else len(self._order)
        return odds, _EACH_GROUP * starts

    def _bases(self, top: _Item) -> Iterator[_Item]:
        """Where a group that ends at the top may begin: nearby, or at a likely place."""
        item = top
        for _ in range(self._reach):
            if item.below is None:
                return
            yield (item := item.below)
        for _ in range(self._reach):
            if item.opening is None:
                return
            yield (item := item.opening)

    def _odds(self, n: int, members: list[int]) -> float:
        """The odds against row `n` being their sum by chance. Zero if it is not their sum."""
        each = [
            _odds_in(column, counts, n, members)
            for column, counts in zip(self._columns, self._counts, strict=True)
            if column.values[n] and any(column.values[member] for member in members)
        ]
        if not any(each):
            return 0
        # Columns with the same odds are multiples of each other, so they count once.
        odds: float = math.prod(sorted(set(each) - {0})[-_LEADING_COLUMNS:])
        # A row is seldom as large as several others together.
        odds *= math.factorial(min(len(members), 3))
        return odds / math.pow(_EACH_MISS, min(each.count(0), 3))

    def _is_set_apart(self, n: int, members: list[int], base: _Item) -> bool:
        body = self._body
        own, theirs = body.marks(n), [body.marks(member) for member in members]
        if own.is_bold and not any(marks.is_bold for marks in theirs):
            return len(members) > 1 or self._opens(base)
        if not self._opens(base):
            return False
        if all(marks.indent > own.indent for marks in theirs):
            return True
        # In an outline, a group's label has a column of its own, and stands beside no detail.
        filled = [p for p in body.naming if all(body.cells[member][p] for member in members)]
        labelled = [p for p in body.naming if body.cells[n][p]]
        is_outer = bool(filled) and filled[-1] > max(labelled, default=-1)
        return is_outer and (len(members) > 1 or (bool(labelled) and labelled[-1] not in filled))


def _odds_in(column: Figures, counts: Counter[float | None], n: int, members: list[int]) -> float:
    printed = column.values[n] or 0
    values = [value for member in members if (value := column.values[member])]
    added = math.fsum(values)
    if not agrees(printed, added, len(values), column.step):
        return 0
    if printed in values:
        return 1 if counts[printed] < 3 else 1 / counts[printed]
    # 100 + 200 = 300 is as likely a chance as 1 + 2 = 3.
    steps = [round(value / column.step) for value in (printed, *values)]
    odds = abs(steps[0]) / (math.gcd(*steps) or 1)
    if not math.isclose(printed, added, abs_tol=column.step / 2):
        odds /= 30  # Many sums are only nearly right.
    if counts[printed] > 2:
        odds = min(odds, len(column.values) / counts[printed])
    return odds


def _is_sorted(values: list[float]) -> bool:
    return sorted(values) in (values, values[::-1])


def _down_to(top: _Item, base: _Item | None) -> Iterator[_Item]:
    item = top
    while item is not base and item.below is not None:
        yield item
        item = item.below
