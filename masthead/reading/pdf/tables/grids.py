"""Finds the grids that the ruled lines of a page form."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

from masthead.reading.pdf.geometry import SLACK, Box, RuledLine

_MOST_CELLS = 20_000

Cell = tuple[int, int]  # Row and column.


class Grid:
    def __init__(self, across: list[RuledLine], down: list[RuledLine]) -> None:
        # A table's outer edges are often left undrawn.
        self.ys = _edges(across, down)
        self.xs = _edges(down, across)
        self._floors = _drawn(across, self.ys, self.xs)
        self._walls = _drawn(down, self.xs, self.ys)
        self.box = Box(self.xs[0], self.ys[0], self.xs[-1], self.ys[-1])

    def cell_at(self, x: float, y: float) -> Cell | None:
        if self.xs[0] < x < self.xs[-1] and self.ys[0] < y < self.ys[-1]:
            return bisect_right(self.ys, y) - 1, bisect_right(self.xs, x) - 1
        return None

    def owners(self) -> dict[Cell, Cell]:
        """For each place, row by row, the top left corner of the merged cell that covers it."""
        owners: dict[Cell, Cell] = {}
        for row in range(len(self.ys) - 1):
            for column in range(len(self.xs) - 1):
                if column and (column, row) not in self._walls:
                    owners[row, column] = owners[row, column - 1]
                elif row and (row, column) not in self._floors:
                    owners[row, column] = owners[row - 1, column]
                else:
                    owners[row, column] = (row, column)
        return owners


def find_grids(across: Iterable[RuledLine], down: Iterable[RuledLine]) -> Iterator[Grid]:
    """Each group of lines that cross one another and make at least two columns."""
    across = merged_rules(across)
    heights = [rule.at for rule in across]
    groups: list[tuple[set[RuledLine], list[RuledLine]]] = []
    for upright in merged_rules(down):
        first = bisect_left(heights, upright.start - SLACK)
        level = across[first : bisect_right(heights, upright.end + SLACK)]
        crossed = {rule for rule in level if rule.start - SLACK <= upright.at <= rule.end + SLACK}
        if crossed:
            met = [group for group in groups if group[0] & crossed]
            groups = [group for group in groups if not group[0] & crossed]
            uprights = [upright, *(rule for group in met for rule in group[1])]
            groups.append((crossed.union(*(group[0] for group in met)), uprights))
    for level_rules, uprights in groups:
        if 1 < len(level_rules) * len(uprights) <= _MOST_CELLS:
            grid = Grid(list(level_rules), uprights)
            if len(grid.xs) > 2:
                yield grid


def merged_rules(rules: Iterable[RuledLine]) -> list[RuledLine]:
    """Join the pieces in which a line was drawn. The result is sorted."""
    snapped: list[RuledLine] = []
    for rule in sorted(rules):
        near = snapped and rule.at - snapped[-1].at <= SLACK
        snapped.append(rule._replace(at=snapped[-1].at) if near else rule)
    merged: list[RuledLine] = []
    for piece in sorted(snapped):
        if merged and piece.at == merged[-1].at and piece.start <= merged[-1].end + SLACK:
            merged[-1] = merged[-1]._replace(end=max(piece.end, merged[-1].end))
        else:
            merged.append(piece)
    return merged


def _edges(rules: list[RuledLine], crossing: list[RuledLine]) -> list[float]:
    edges = sorted({rule.at for rule in rules})
    first, last = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    before = [first] if first < edges[0] - 2 * SLACK else []
    after = [last] if last > edges[-1] + 2 * SLACK else []
    return [*before, *edges, *after]


def _drawn(rules: list[RuledLine], edges: list[float], others: list[float]) -> set[tuple[int, int]]:
    """The sides of cells that have a line on them, as the edge's number and the cell's along it."""
    middles = [(a + b) / 2 for a, b in pairwise(others)]
    return {
        (edges.index(rule.at), stretch)
        for rule in rules
        for stretch in range(bisect_left(middles, rule.start), bisect_right(middles, rule.end))
    }
