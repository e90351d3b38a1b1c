"""Random data, laid out as people lay it out, must give its true sums back."""

import random
from collections import Counter

import pytest

from tests.tabular.sheets import LEFT, UP, Grid, read_back, total

REGIONS = ["North", "South", "East", "West", "Inland"]
SHEETS = ("xlsx", "xls", "ods")
NOTATIONS = [
    lambda value: value,
    lambda value: f"{value:,.2f}" if value >= 0 else f"({-value:,.2f})",
    lambda value: f"{value:,.2f} €".translate(str.maketrans(",.", ".,")),
    lambda value: f"{value:,.2f}".replace("-", "△"),
]


class RandomSheet:
    """Sales by region and town. The shipping of a region may be one merged cell."""

    def __init__(self, seed):
        pick = self._random = random.Random(seed)
        self.suffix = pick.choice(["xlsx", "xls", "ods", "html", "csv", "md"])
        can_merge, is_sheet = self.suffix not in ("csv", "md"), self.suffix in SHEETS
        self._style = pick.choice(
            ["repeated", "once", "headings", "below", "pivot", "indented pivot", "outline"]
            + ["merged"] * can_merge
        )
        self._subtotal = pick.choice([None, "{} total", "Subtotal", "小计"])
        self._grand = pick.choice([None, "Total", "Grand Total", "合计"])
        self._merges_shipping = can_merge and pick.random() < 0.4
        self._hides = is_sheet and self._grand and pick.random() < 0.3
        self._write = pick.choice(NOTATIONS)
        self._is_narrow = self._style in ("headings", "below", "pivot", "indented pivot")
        self.grid, self.sums, self.printed = Grid([]), Counter(), []
        if self.suffix in (*SHEETS, "csv"):
            self.grid.rows += [[f"# Note {n}", "in brief"] for n in range(pick.choice([0, 2, 40]))]
        self._header_row = len(self.grid.rows)
        self.grid.rows.append([*["Region"] * (not self._is_narrow), "Town", "Sales", "Shipping"])
        for number, region in enumerate(pick.sample(REGIONS, pick.randint(2, 5))):
            self._add_region(region, pick.randint(1 if number > 1 else 2, 6))
        if self._grand:
            self._add_total(self._grand, LEFT if can_merge else "", None)

    def _add_region(self, region, count):
        pick, style, grid = self._random, self._style, self.grid
        towns = [(pick.randint(-9000, 900_000) / 100, pick.randint(11, 999)) for _ in range(count)]
        for index, (sales, shipping) in enumerate(towns):
            for label in (region, None):
                self.sums["sales", label] += sales
                self.sums["shipping", label] += 0 if index and self._merges_shipping else shipping
        if style == "headings":
            grid.rows.append([region, "", ""])
        elif style in ("pivot", "indented pivot", "outline"):
            self._add_total(region, "", region, is_named=False)
        for index, (sales, shipping) in enumerate(towns):
            later = {"repeated": region, "merged": UP}.get(style, "")
            cost = UP if index and self._merges_shipping else shipping
            label = later if index or style == "outline" else region
            self._add_town(label, f"{region}ville {'ABCDEF'[index]}", self._write(sales), cost)
        if self._hides and pick.random() < 0.5:
            grid.hidden.add(len(grid.rows))
            self._add_town(later, f"Old {region}ville", self._write(9000.5), 77)
        if style == "below":
            self._add_total(region, "", region, is_named=False)
        elif self._subtotal and style in ("repeated", "once", "merged", "headings"):
            if style == "merged" and "{}" not in self._subtotal:
                self._add_total(UP, self._subtotal, region)
            else:
                self._add_total(self._subtotal.format(region), "", region)

    def _add_town(self, region, *cells):
        if self._style == "indented pivot":
            self.grid.indents[len(self.grid.rows)] = 1
        self.grid.rows.append([*[region] * (not self._is_narrow), *cells])

    def _add_total(self, label, beside, region, is_named=True):
        if is_named:
            self.printed.append((len(self.grid.rows), self.sums["sales", region]))
        sales, shipping = (round(self.sums[name, region], 2) for name in ("sales", "shipping"))
        labels = [label] if self._is_narrow else [label, beside]
        self.grid.rows.append([*labels, self._write(sales), shipping])

    def shuffle_columns(self):
        """Put the columns in any order. Indents and sideways merges need the first, so they go."""
        table = self.grid.rows[self._header_row :]
        order = self._random.sample(range(len(table[0])), len(table[0]))
        if self._merges_shipping and table[0][order[0]] == "Shipping":
            order.reverse()  # First in the row, rising merged integers are read as order numbers.
        for row in table:
            row[:] = ["" if row[place] == LEFT else row[place] for place in order]
        if order[0]:
            self.grid.indents.clear()

    def spoil_a_total(self):
        row, sales = self._random.choice(self.printed)
        self.grid.rows[row][-2] = self._write(round(abs(sales) + 100_000, 2))


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_true_sums_come_back(is_shuffled):
    for seed in range(200):
        sheet = RandomSheet(seed)
        if is_shuffled:
            sheet.shuffle_columns()
        table, rows = read_back(sheet.grid, sheet.suffix)
        for (column, region), expected in sheet.sums.items():
            assert total(rows, column, region) == round(expected, 2), (seed, column, region)
        assert not table.failed_totals, seed


def test_a_wrong_total_is_always_noticed():
    sheets = [sheet for sheet in map(RandomSheet, range(100)) if sheet.printed]
    assert len(sheets) > 50
    for sheet in sheets:
        sheet.spoil_a_total()
        table, _ = read_back(sheet.grid, sheet.suffix)
        assert (("sales",), "any") in [(f.columns, f.affects) for f in table.failed_totals]


def test_chance_seldom_makes_a_subtotal():
    """Short lists of round numbers are the worst case, above all if they are ranked."""
    pick, changed = random.Random(1), 0
    for _ in range(200):
        step, most = pick.choice([1, 5, 100]), pick.choice([5, 20, 100, 5000])
        amounts = [step * int(most ** pick.random()) for _ in range(pick.randint(3, 30))]
        amounts = sorted(amounts, reverse=True) if pick.random() < 0.3 else amounts
        rows = [["Firm", "Sales"], *([f"Firm {chr(65 + n)}", a] for n, a in enumerate(amounts))]
        changed += read_back(Grid(rows), "csv")[0].rows != len(amounts)
    assert changed <= 2  # Of 200.
