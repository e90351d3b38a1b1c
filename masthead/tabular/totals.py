"""Decides which rows of a table are its data, and tests that reading by the table's own totals.

A table can often be read in several ways: with or without its hidden rows, with or without rows
that seem to be subtotals. They are tried from the likeliest on, and the first that fails the
fewest printed totals is taken. The totals that it still fails are reported.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import NamedTuple

from masthead.models.tables import Affected
from masthead.tabular.body import Body
from masthead.tabular.named_totals import NamedTotal, named_totals
from masthead.tabular.subtotals import Group, Grouping, groupings
from masthead.tabular.sums import Comparison, Sums, Test

_OF_WHICH = re.compile(r"\W*(?:of which|o/w|thereof|davon|darunter|dont)\b|\W*其中", re.IGNORECASE)
_MOST_AFTERTHOUGHTS = 3
_MOST_GROUPINGS = 30
_ROUNDS = 3
_SAMPLE = 40
_SLIGHT_FAULT = 0.4


class Miss(NamedTuple):
    """A printed total that differs from the sum of the rows, in one column."""

    label: str
    place: int
    printed: float
    added: float
    affects: Affected


@dataclass
class Sorting:
    """One reading of a table: the rows that it leaves out, and how it fares against the totals."""

    body: Body
    groups: tuple[Group, ...] = ()  # With the subtotals that no label gave away.
    hidden: frozenset[int] = frozenset()  # Hidden rows that are left out.
    parts: frozenset[int] = frozenset()  # Rows that give a part of the row above: "of which…".
    afterthoughts: frozenset[int] = frozenset()  # Rows below the grand total, such as "Per head".
    totals: set[int] = field(default_factory=set)  # Named or not.
    kept: list[str] = field(default_factory=list)  # Labels that only sound like a total's.
    suspected: list[str] = field(default_factory=list)  # Rows that may be subtotals, or chance.
    misses: list[Miss] = field(default_factory=list)
    faults: float = 0  # 1 for a total that fails, half if it partly does, less for a weak match.
    is_confirmed: bool = False  # A printed total covers all of its rows, and agrees.

    @property
    def set_aside(self) -> set[int]:
        """The rows that can still be queried, in the table of totals."""
        return self.totals | self.parts | self.afterthoughts

    @property
    def left_out(self) -> set[int]:
        return self.totals | self.hidden | self.parts | self.afterthoughts


def sort_totals(body: Body) -> Sorting:
    if not (len(body) and body.measures):
        return Sorting(body)
    named = _without_namesakes(body, named_totals(body))
    best = _best(body, named)
    if best.faults > _SLIGHT_FAULT and not body.conventions.is_mark_certain:
        # 1.200 + 980 = 2.180 shows that the points part thousands.
        other_mark = -1 if body.conventions.decimal_comma > 0 else 1
        other = _best(Body(body.header, body.rows, body.measures, other_mark), named)
        best = other if other.is_confirmed and other.faults < _SLIGHT_FAULT else best
    if not best.is_confirmed:
        best.misses += _doubts_from_indents(best)
    return best


def _without_namesakes(body: Body, named: dict[int, NamedTotal]) -> dict[int, NamedTotal]:
    """Drop the many rows of a long list that only sound like totals, such as "Total Wine".

    Testing each of them would take long, so a sample decides for all with the same label.
    """
    counts = Counter(total.label for total in named.values())
    kinds: dict[str | None, list[int]] = {}
    for n, total in named.items():
        if not total.is_sure:
            kinds.setdefault(total.label if counts[total.label] > _SAMPLE else None, []).append(n)
    crowds = [rows for rows in kinds.values() if len(rows) > _SAMPLE]
    if not crowds:
        return named
    sums, dropped = Sums(body, named, named), set()
    for rows in crowds:
        sample = rows[:: len(rows) // _SAMPLE]
        if 4 * sum(sums.test(n, named[n]).passes for n in sample) < len(sample):
            dropped |= {
                n for n in rows if n not in (0, len(body) - 1) or counts[named[n].label] > 1
            }
    return {n: total for n, total in named.items() if n not in dropped}


def _best(body: Body, named: dict[int, NamedTotal]) -> Sorting:
    plain = _tested(Sorting(body), named)
    hidden_options = [frozenset[int](), *([body.hidden] * (0 < len(body.hidden) < len(body)))]
    found = [(hidden, groupings(body, plain.totals | hidden)) for hidden in hidden_options]
    best: Sorting | None = None
    for sorting in _readings(body, found, has_totals=bool(named)):
        # To drop more rows as subtotals, a reading must mend a total that really fails.
        to_beat = math.inf if best is None else best.faults - _SLIGHT_FAULT * bool(sorting.groups)
        if to_beat > 0:
            tested = _tested(sorting, named | _failing_parents(sorting, named))
            best = tested if tested.faults < to_beat else best
    best = best or plain
    likeliest = found[0][1][:1]
    is_open = not (best.groups or best.is_confirmed)
    if is_open and likeliest and likeliest[0].covers_all and len(likeliest[0].groups[0].rows) > 1:
        best.suspected = [body.label(group.subtotal) for group in likeliest[0].groups]
    return best


def _readings(
    body: Body, found: list[tuple[frozenset[int], list[Grouping]]], *, has_totals: bool
) -> Iterator[Sorting]:
    """The likeliest reading, and then those that only a printed total could justify."""
    first = body.naming[0]
    labelled = frozenset(n for n, row in enumerate(body.cells) if _OF_WHICH.match(row[first]))
    convincing = [(ways[0], hidden) for hidden, ways in found if ways and ways[0].score > 0]
    for grouping, hidden in sorted(convincing, key=lambda pair: -pair[0].score):
        yield Sorting(body, grouping.groups, hidden, labelled)
        if not has_totals:
            return
    yield from (Sorting(body, (), hidden, labelled) for hidden, _ in found)
    if not has_totals:
        return
    for hidden, ways in found:
        yield from (Sorting(body, way.groups, hidden, labelled) for way in ways[:_MOST_GROUPINGS])
    indented = frozenset(n for _, rows in _indented_groups(body) for n in rows)
    for parts in {labelled | indented, frozenset[int]()} - {labelled}:
        yield Sorting(body, parts=parts)


def _tested(sorting: Sorting, named: dict[int, NamedTotal]) -> Sorting:
    body = sorting.body
    subtotals = {group.subtotal for group in sorting.groups}
    sorting = replace(sorting, totals=subtotals | named.keys(), kept=[], misses=[])
    sorting.parts = _parts_of_data(sorting)
    if not named:
        return sorting
    # A row that only sounds like a total is part of other totals, so the tests are made again.
    bounds = set(sorting.totals)
    for _ in range(_ROUNDS):
        sums = Sums(body, sorting.left_out, bounds)
        tests = {n: sums.test(n, total) for n, total in named.items()}
        totals = subtotals | _real_totals(named, tests)
        if totals == sorting.totals:
            break
        sorting.totals = totals
    for n, total in named.items():
        if total.must_add_up:
            _note_test(sorting, sums, n, total, tests[n])
    grand = _grand_total(sorting, named)
    if grand is not None and tests[grand].passes and isinstance(tests[grand].rows, range):
        _test_cover(sorting, grand, named[grand], tests[grand])
    return sorting


def _real_totals(named: dict[int, NamedTotal], tests: dict[int, Test]) -> set[int]:
    """Rows with the same label are all totals or all data, as most of them are."""
    counts = Counter(total.label for total in named.values())
    passing = Counter(total.label for n, total in named.items() if tests[n].passes)
    return {
        n
        for n, total in named.items()
        if total.is_sure or 2 * passing[total.label] >= counts[total.label]
    }


def _note_test(sorting: Sorting, sums: Sums, n: int, total: NamedTotal, test: Test) -> None:
    wrong = [each for each in test.comparisons if not each.agrees]
    if n in sorting.totals:
        wrong = [c for c in wrong if not (test.passes and c.printed == c.terms)]  # It counts rows.
        misses = [_miss(total, c, _affected(c, sums, test)) for c in wrong]
        is_wrong = any(miss.affects == "any" for miss in misses)
        sorting.faults += 1 if misses and not test.passes else is_wrong / 2
        sorting.faults += test.is_loose / 10
        sorting.misses += misses
        return
    sorting.kept += [total.label] * total.says_total
    rows_have_labels = sorting.body.naming[0] in sorting.body.usually_filled
    is_odd_row = total.says_total or (not total.label and rows_have_labels)
    if is_odd_row and total.is_alone:
        # It may be a total that does not add up, or one with a subtraction in it.
        large = [c for c in wrong if c.printed > max(sums.values(c.column, test.rows))]
        sorting.misses += [_miss(total, each, "sums") for each in large]
        sorting.faults += bool(large)
    sorting.faults += 0.01  # A reading in which it is a sum is likelier.


def _affected(wrong: Comparison, sums: Sums, test: Test) -> Affected:
    """A total that lies among its rows' figures may be an average or a closing balance."""
    values = sums.values(wrong.column, test.rows)
    return "sums" if wrong.column.is_rate or min(values) <= wrong.printed <= max(values) else "any"


def _miss(total: NamedTotal, wrong: Comparison, affects: Affected) -> Miss:
    return Miss(total.label, wrong.column.place, wrong.printed, wrong.added, affects)


def _grand_total(sorting: Sorting, named: dict[int, NamedTotal]) -> int | None:
    """The row that claims to be the total of the whole table."""
    totals = {n: t for n, t in named.items() if n in sorting.totals and t.must_add_up}
    counts = Counter(total.label for total in totals.values())
    claims = [
        n
        for n, total in totals.items()
        if total.is_alone
        and not total.says_subtotal
        and counts[total.label] == 1
        and (total.is_bare or (len(totals) == 1 and n in (0, len(sorting.body) - 1)))
    ]
    return claims[-1] if claims else None


def _test_cover(sorting: Sorting, n: int, total: NamedTotal, test: Test) -> None:
    """A grand total that agrees with some of the rows must also agree with all of them."""
    body, left_out = sorting.body, sorting.left_out
    outside = [row for row in range(len(body)) if row not in test.rows and row not in left_out]
    inside = len(body) - len(left_out) - len(outside)
    is_tail = all(row > n for row in outside) and test.rows[0] < n
    if is_tail and len(outside) <= min(_MOST_AFTERTHOUGHTS, inside - 1):
        sorting.afterthoughts, sorting.is_confirmed = frozenset(outside), True
        return
    agreeing = {each.column.place for each in test.comparisons if each.agrees}
    overall = Sums(body, left_out, ()).compare(n, range(len(body)))
    wrong = [each for each in overall if each.column.place in agreeing and not each.agrees]
    sorting.misses += [_miss(total, each, "overall_sums") for each in wrong]
    sorting.faults += bool(wrong) / 2
    sorting.is_confirmed = not wrong


def _parts_of_data(sorting: Sorting) -> frozenset[int]:
    """The "of which" rows, except under a total or a row without figures, where they are data."""
    parts, owner = set(), None
    for n in range(len(sorting.body) if sorting.parts else 0):
        if n not in sorting.parts:
            owner = n if any(column.values[n] for column in sorting.body.figures) else None
        elif owner is not None and owner not in sorting.totals:
            parts.add(n)
    return frozenset(parts)


def _indented_groups(body: Body) -> Iterator[tuple[int, Sequence[int]]]:
    """Each row that has more deeply indented rows straight below it, with those rows."""
    indents = [body.marks(n).indent for n in range(len(body))]
    for n in range(len(body) - 1):
        if indents[n + 1] > indents[n] and n + 1 not in body.breaks:
            deeper = takewhile(indents[n].__lt__, map(indents.__getitem__, range(n + 1, len(body))))
            yield n, range(n + 1, n + 1 + len(list(deeper)))


def _failing_parents(sorting: Sorting, named: dict[int, NamedTotal]) -> dict[int, NamedTotal]:
    """Where most rows are the sum of the indented rows below them, the others should be too."""
    body = sorting.body
    found = {group.subtotal for group in sorting.groups if group.subtotal < group.rows.start}
    parents = {n for n, _ in _indented_groups(body) if n not in named} if found else set()
    if 2 * len(parents & found) < len(parents):
        return {}
    return {n: NamedTotal(body.label(n), is_sure=True, is_above=True) for n in parents - found}


def _doubts_from_indents(sorting: Sorting) -> Iterator[Miss]:
    """Indented rows that add up to less than the row above them are probably parts of it."""
    body, left_out = sorting.body, sorting.left_out
    grouped = {n for group in sorting.groups for n in group.rows}
    for n, rows in _indented_groups(body):
        if n in left_out or n + 1 in left_out or n + 1 in grouped:
            continue
        for column in body.figures:
            added = math.fsum(column.values[row] or 0 for row in rows if row not in left_out)
            if 0 < added <= (printed := column.values[n] or 0) and not column.is_rate:
                yield Miss(body.label(n), column.place, printed, added, "overall_sums")
