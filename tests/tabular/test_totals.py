"""A sheet sums to what its author would say, in each format that can be laid out that way."""

from itertools import permutations

import pytest

from tests.reading.files import text_of
from tests.tabular.sheets import LEFT, UP, WRITERS, Grid, read_back, total

MERGING = ["xlsx", "xls", "ods", "html", "docx"]
SHEETS = ["xlsx", "xls", "ods"]


def grid(text, **features):
    """Rows are parted by `/`, and cells by `|`."""
    rows = [[cell.strip() for cell in row.split("|")] for row in text.split("/")]
    return Grid([[int(c) if c.isdecimal() else c for c in row] for row in rows], **features)


def failures(table):
    return [(each.label, each.printed, each.added, each.affects) for each in table.failed_totals]


@pytest.mark.parametrize("suffix", MERGING)
def test_a_merged_label_repeats_and_a_merged_amount_counts_once(suffix):
    orders = grid(
        f"Order|Item|VAT|Shipping / 1001|Desk|20%|100 / {UP}|Lamp|{UP}|{UP} / {UP}|Mat|{UP}|{UP}"
    )
    _, rows = read_back(orders, suffix)
    assert [list(row.values()) for row in rows] == [
        [1001, "Desk", 20, 100],
        [1001, "Lamp", 20, None],
        [1001, "Mat", 20, None],
    ]
    assert text_of(f"a.{suffix}", WRITERS[suffix](orders)).count("100 (merged cell") == 2
    _, rows = read_back(grid(f"Cost|Q1|Q2 / Rent|2000|{LEFT} / Power|30|40"), suffix)
    assert total(rows, "q1") + total(rows, "q2") == 2070


def test_a_currency_sign_in_a_column_of_its_own_joins_its_amount():
    table, rows = read_back(grid(f"Item|2024|{LEFT} / Sales|$|1,200 / Fees|300|{LEFT}"), "html")
    assert (total(rows, "column_2024"), table.columns[1].unit, len(table.columns)) == (1500, "$", 2)


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_label_holds_for_its_group(suffix):
    towns = grid("Region|Town|Sales / North|Oslo|11 / |Bergen|23 / |Bodø|47 / South|Rome|5")
    table, rows = read_back(towns, suffix)
    assert total(rows, "sales", "North") == 81 and "region is written once" in table.remarks[0]


@pytest.mark.parametrize(
    "text",
    [
        "Kind|Item|Cost / Food|Figs|11 / |Taxi|23 / Rent|Flat|47 / |Pens|3 / Food|Nuts|5",
        "Name|Title|Town|Pay / Ann|Dr|Oslo|11 / Bo||Rome|23 / Cy||Bern|47",
        "Name|Pay / Ann|11 / Bo|23 / |47 / Cy|3 / Di|5 / Ed|7 / Flo|9",
    ],
)
def test_a_missing_label_stays_missing(text):
    _, rows = read_back(grid(text), "csv")
    assert sum(None in row.values() for row in rows) == text.count("||") + text.count("/ |")


def towns_with(header, cells, order=(0, 1, 2)):
    """Five towns with their sales and one more column, in that order of columns."""
    rows = [["Town", "Sales", header]]
    rows += zip(["Oslo", "Bergen", "Bodø", "Rome", "Bari"], [11, 23, 47, 5, 9], cells, strict=True)
    return read_back(Grid([[row[place] for place in order] for row in rows]), "csv")


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize("header", ["Region", "Sales team", "部门"])
def test_a_group_label_is_filled_down_in_any_column(header, order):
    table, rows = towns_with(header, ["North", "", "", "South", ""], order)
    assert (total(rows, "sales", "North"), total(rows, "sales", "South")) == (81, 14)
    assert "is written once" in table.remarks[0]


@pytest.mark.parametrize(
    "text",
    [
        'Town|Sales|X / Oslo|11|North / Bergen|70|" / Rome|5|South / Bari|9|"',
        "Town|Sales|X / Oslo|11|North / Bergen|70| / Subtotal|81| / Rome|5|South / Bari|9|"
        " / Subtotal|14|",
        "Town|Sales|Team|Region / Oslo|11|A|North / Bodø|47|| / Bergen|23|B| / Rome|5|A|South"
        " / Bari|9||",
    ],
)
def test_ditto_marks_subtotals_and_nested_groups_to_the_right_of_the_amounts(text):
    _, rows = read_back(grid(text), "csv")
    assert total(rows, "sales", "North") == 81 and not any(None in row.values() for row in rows)


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize("header", ["Note", "Team comments", "备注"])
def test_remarks_are_not_filled_down_in_any_column(header, order):
    table, rows = towns_with(header, ["Estimate", "", "", "Revised", ""], order)
    assert total(rows, "sales", "Estimate") == 11 and not table.remarks


def test_a_column_that_may_hold_labels_or_remarks_is_left_alone_and_pointed_out():
    table, rows = towns_with("Auditor", ["Lee", "", "", "Kim", ""])
    assert total(rows, "sales", "Lee") == 11
    assert "auditor may be written once for each group" in table.remarks[0]


COSTS = "Item|Amount / Rent|100 / Wages|200 / Operating expenses|300 / Steel|50 / Freight|25"


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize(
    "text",
    [
        f"{COSTS} / Cost of sales|75",
        f"{COSTS} / Total|375",
        "Row Labels|Amount / Operating expenses|300 / Rent|100 / Wages|200 / Other|75 / Steel|75"
        " / Grand Total|375",
    ],
)
def test_a_subtotal_is_known_by_its_arithmetic(text, suffix):
    table, rows = read_back(grid(text), suffix)
    assert (total(rows, "amount"), total(rows, "amount", "Operating expenses")) == (375, 300)
    assert not table.failed_totals


@pytest.mark.parametrize(
    ("features", "suffixes"),
    [
        ({"indents": {1: 1, 2: 1}}, [*SHEETS, "csv", "md", "html"]),
        ({"bold": {3}}, [*SHEETS, "md", "html"]),
        ({"formulas": {(3, 1): "SUM(B2:B3)"}}, ["xlsx", "ods"]),
    ],
)
def test_a_subtotal_that_could_be_chance_is_known_by_its_format(features, suffixes):
    for suffix in suffixes:
        assert total(read_back(grid(COSTS), suffix)[1], "amount") == 675
        assert total(read_back(grid(COSTS, **features), suffix)[1], "amount") == 375, suffix


def test_a_formula_that_misses_a_row_is_a_failed_total():
    sheet = grid("Item|Cost / a|10 / b|20 / c|7 / Spent|30", formulas={(4, 1): "SUM(B2:B3)"})
    assert failures(read_back(sheet, "xlsx")[0]) == [("Spent", 30, 37, "any")]


def test_nested_subtotals_become_columns_and_a_wrong_one_is_noticed():
    text = "Place|Sales / Europe|96 / Norway|34 / Oslo|11 / Bergen|23 / Italy|62 / Rome|62"
    text += " / Asia|12 / Japan|12 / Kobe|5 / Nara|7"
    indents = {2: 1, 3: 2, 4: 2, 5: 1, 6: 2, 8: 1, 9: 2, 10: 2}
    _, rows = read_back(grid(text, indents=indents), "xlsx")
    assert list(rows[1].values()) == ["Bergen", 23, "Europe", "Norway"] and len(rows) == 5
    table, rows = read_back(grid(text.replace("Nara|7", "Nara|4"), indents=indents), "xlsx")
    assert total(rows, "sales") == 105 and failures(table)[0][1:] == (12, 9, "any")


@pytest.mark.parametrize("suffix", SHEETS)
@pytest.mark.parametrize(
    ("last", "expected", "remark"),
    [(" / Total|150", 150, "left out"), (" / Total|9150", 9150, "kept"), ("", 9150, "kept")],
)
def test_hidden_rows_count_unless_a_total_excludes_them(suffix, last, expected, remark):
    sheet = grid(f"Item|Cost / Old|9000 / Rent|100 / Power|50{last}", hidden={1})
    table, rows = read_back(sheet, suffix)
    assert total(rows, "cost") == expected and not table.failed_totals
    assert f"Hidden rows are {remark}" in table.remarks[-1]
    assert "9000 (hidden row)" in text_of(f"a.{suffix}", WRITERS[suffix](sheet))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Item|Cost / a|33.3 / b|33.3 / c|33.3 / Total|100", 99.9),
        ("Item|Cost / Ore|90 / of which iron|30 / Coal|45 / Total|135", 135),
        ("项目|Cost / 合计|135 / 其中：铁矿|90 / 煤|45", 135),
        ("Item|Cost / a|10 / b|25 / c|7 / Total|42 / Per head|3", 42),
        ("Item|Cost / a|1.200 / b|98 / c|7 / Total|1.305", 1305),
        ("Region|Town|Cost / N|a|10 / S|b|25 / N|c|7 / S|d|1 / Total N||17 / Total S||26", 43),
        ("Sex|Age|Cost / F|a|10 / F|b|25 / F|Total|35 / M|a|7 / M|b|1 / M|Total|8"
         " / Total|a|17 / Total|b|26 / Total|Total|43", 43),
        ("Item|Cost / Shell|30 / Total Wine|7 / BP|25 / Total|62", 62),
        ("Item|Cost / a|10 / b|25 / c|7 / Average|14", 42),
    ],
)  # fmt: skip
def test_the_totals_of_these_tables_agree_with_their_rows(text, expected):
    table, rows = read_back(grid(text), "csv")
    assert total(rows, "cost") == expected and not table.failed_totals


@pytest.mark.parametrize(
    ("text", "failure"),
    [
        ("Item|Cost / a|100 / b|50 / Total|175", ("Total", 175, 150, "any")),
        ("Item|Cost / a|100 / b|9000 / c|50 / Total|150", ("Total", 150, 9150, "sums")),
        ("Item|Units|Price / a|1|10 / b|3|20 / Total|4|17.5", ("Total", 17.5, 30, "sums")),
        ("Item|Cost / Cash|30 / Total assets|90 / Debt|25", ("Total assets", 90, 30, "sums")),
        ("Item|Cost / a|9 / b|40 / c|50 / Total fees|90", ("Total fees", 90, 99, "overall_sums")),
        ("Item|Q1|Q2|Total / a|1|2|3 / b|4|5|19 / c|6|7|13", ("b", 19, 9, "any")),
    ],
)  # fmt: skip
def test_a_total_that_differs_from_its_rows_is_recorded(text, failure):
    assert failures(read_back(grid(text), "csv")[0]) == [failure]


def test_a_table_has_one_decimal_mark():
    _, rows = read_back(grid("Town|A|B / x|7.704|6.892 / y|12.500|3.114 / z|980|2.001"), "csv")
    assert list(rows[0].values()) == ["x", 7704, 6892]


@pytest.mark.parametrize("suffix", [*MERGING, "csv"])
def test_a_header_may_have_any_depth(suffix):
    text = f"""Region|2024|{"|".join([LEFT] * 3)}|2025|{"|".join([LEFT] * 3)}
        / {UP}{f"|Urban|{LEFT}|Rural|{LEFT}" * 2} / {UP}{"|Homes|Share" * 4}
        / {UP}{"|(count)|(%)" * 4} / North{"|410|12" * 4} / South{"|95|31" * 4}"""
    table, _ = read_back(grid(text), suffix)
    assert table.rows == 2
    assert [table.columns[n].header for n in (0, 1, 8)] == [
        "Region",
        "2024 Urban Homes (count)",
        "2025 Rural Share (%)",
    ]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("count", [1, 12, 300])
@pytest.mark.parametrize(
    "line", [["# Gauge {}", "rain", "in mm", "daily"], ["Remark {}"], ["Setting {}", "on"]]
)
def test_a_preamble_may_have_any_length(suffix, count, line):
    sheet = grid("Town|Days|Rain / Oslo|3|12 / Rome|1|5")
    sheet.rows[:0] = [[line[0].format(n), *line[1:]] for n in range(count)]
    assert read_back(sheet, suffix)[1][1] == {"town": "Rome", "days": 1, "rain": 5}
    assert line[0].format(0) in text_of(f"a.{suffix}", WRITERS[suffix](sheet))


@pytest.mark.parametrize("first", ["#", "# of days"])
def test_a_header_may_begin_with_a_hash(first):
    table, _ = read_back(grid(f"{first}|Town|Rain / 3|Oslo|12 / 1|Rome|5"), "csv")
    assert [column.header for column in table.columns] == [first, "Town", "Rain"]


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_row_of_equal_answers_is_a_row(suffix):
    answers = grid(
        "Smoker|Diabetic|Insured / No|No|No / Yes|No|Yes / No|No|No / No|Yes|No / No|No|No"
    )
    assert read_back(answers, suffix)[0].rows == 5
    text = text_of(f"a.{suffix}", WRITERS[suffix](answers))
    assert text.count("No | No | No") + text.count("Smoker: No; Diabetic: No; Insured: No") == 3


def test_columns_that_repeat_over_one_column_of_labels_are_one_table():
    table, _ = read_back(grid("|1993|1994|1993|1994 / UK|11|23|47|5 / Italy|3|9|20|31"), "csv")
    assert len(table.columns) == 5


def test_many_rows_that_only_sound_like_totals_are_data():
    sheet = grid("Shop|Cost")
    sheet.rows += [["Total Wine" if n % 3 else "Deli", n * n % 997 + 1] for n in range(300)]
    sheet.rows.append(["Total", sum(cost for _, cost in sheet.rows[1:])])
    table, _ = read_back(sheet, "csv")
    assert table.rows == 300 and not table.failed_totals
