"""Tables in PDFs, above all those without rules. Each file is built here."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from masthead.tabular.datasets import unpack
from masthead.tabular.files import read_with_tables
from tests.reading.files import pdf, ruled, words

WIDTHS = (
    dict.fromkeys("0123456789$", 5.56) | dict.fromkeys(",. ", 2.78) | dict.fromkeys("()-", 3.33)
)
SENTENCE = "the depot kept all of its vans on the road for"


def aligned(rows, top=700, rights=(330, 410, 490, 570, 650, 730), by_column=False):
    """Labels at the left and right-aligned cells, with no line drawn."""
    cells = [(n, place, text) for n, row in enumerate(rows) for place, text in enumerate(row)]
    drawn = []
    for n, place, text in sorted(cells, key=lambda cell: cell[by_column]):
        width = sum(WIDTHS.get(letter, 5.2) for letter in text)
        indent = 5 * (len(text) - len(text.lstrip()))
        x = rights[place - 1] - width if place else 50 + indent
        drawn.append(words(text.strip(), x, top - 14 * n) if text else "")
    return "".join(drawn)


def read(*pages):
    return read_with_tables("a.pdf", pdf(*pages))


def lines(*pages):
    return [line for p in read(*pages).reading.passages for line in p.text.splitlines()]


def sql(*pages):
    return [list(unpack(dataset.packed)) for dataset in read(*pages).datasets]


def test_a_statement_is_read_with_its_title_unit_years_signs_and_wrapped_labels():
    rows = [
        ["", "2024", "2023"],
        ["Net sales", "1,200", "1,100"],
        ["Proceeds from the sale of vans and"],
        [" other equipment", "(45)", ""],
        ["Rent", "", "7"],
    ]
    page = words("Statement of Cash Flows\n(In millions)", 280, 760)
    page += words("Year ended May 31,", 305, 715) + "280 711 m 410 711 l S\n" + aligned(rows)
    page += words("$", 270, 686) + words("$", 350, 686) + words("." * 50, 100, 686)
    assert lines(page) == [
        "Statement of Cash Flows",
        "(In millions)",
        "Year ended May 31,",
        "Net sales; 2024: $1,200; 2023: $1,100",
        "Proceeds from the sale of vans and other equipment; 2024: (45)",
        "Rent; 2023: 7",
    ]


def test_a_stacked_header_names_each_column_beneath_it():
    rows = [["Depot", "Vans", "Cost", "Vans", "Cost"], *([n, "1", "2", "3", "4"] for n in "ABC")]
    page = words("North", 345, 714) + words("South", 505, 714) + aligned(rows)
    assert "Depot: A; North Vans: 1; North Cost: 2; South Vans: 3; South Cost: 4" in lines(page)


@pytest.mark.parametrize("by_column", [False, True])
def test_single_digits_in_neighbouring_cells_stay_apart(by_column):
    rows = [["Depot", "Minor", "Grave"], ["Ash", "14", "11"], ["Bray", "3", "0"], ["Cor", "2", "1"]]
    assert sql(aligned(rows, by_column=by_column)) == [
        [["Ash", 14, 11], ["Bray", 3, 0], ["Cor", 2, 1]]
    ]


def test_digits_that_are_spaced_out_within_one_string_stay_apart():
    assert lines("BT /F 10 Tf 50 700 Td 60 Tc (30) Tj ET") == ["3 0"]


def test_currency_signs_after_their_figures_stay_with_them():
    rows = [["Depot", "Rent", "Fuel"], *([name, "1 200 $", "30 $"] for name in "ABC")]
    assert "Depot: C; Rent: 1 200 $; Fuel: 30 $" in lines(aligned(rows))


def test_a_table_that_is_ruled_only_between_its_columns_keeps_its_rows():
    rows = [["Date", "Item", "Amount"], ["3 May", "Rent", "950 DR"], ["7 May", "Salary", "2400 CR"]]
    rows += [["9 May", "Insurance", ""], ["21 May", "Refund", "18 CR"]]
    inner = tuple(f"50 {y} m" for y in (620, 640, 660))
    page = "\n".join(line for line in ruled(rows).split("\n") if not line.startswith(inner))
    assert lines(page)[1:3] == [
        "Date: 7 May; Item: Salary; Amount: 2400 CR",
        "Date: 9 May; Item: Insurance",
    ]


def test_a_few_ruled_rows_do_not_leave_their_table():
    rows = [["", "2024", "2023"], ["Rent", "5", "6"], ["Fuel", "7", "8"], ["Tax", "9", "11"]]
    box = "".join(f"{x} 668 m {x} 682 l S\n" for x in (45, 340, 420)) + "45 668 m 420 668 l S\n"
    assert sql(aligned(rows) + box) == [[["Rent", 5, 6], ["Fuel", 7, 8], ["Tax", 9, 11]]]


def test_an_amount_that_is_merged_over_rows_counts_once():
    page = ruled([["Item", "Price", "Shipping"], ["Bolt", "3", "100"], ["Nut", "4", ""]])
    page = page.replace("50 660 m 500 660", "50 660 m 350 660")
    assert sql(page) == [[["Bolt", 3, 100], ["Nut", 4, None]]]


def test_a_row_that_runs_over_a_page_keeps_its_label():
    header = ["Supplier", "Scope", "Value"]
    first = ruled([header, ["Alder", "Fencing", "12"], ["Cedar", "Pumps for the", "94"]])
    second = ruled([header, ["", "eastern works", ""], ["Elder", "Paving", "7"]])
    [cedar] = [p for p in read(first, second).reading.passages if "Cedar" in p.text]
    assert "Supplier: Cedar; Scope: Pumps for the eastern works; Value: 94" in cedar.text
    assert {box.page for box in cedar.boxes} == {1, 2}


@pytest.mark.parametrize("rows_overleaf", [1, 20])
@pytest.mark.parametrize("repeated", [[], [["", "2024", "2023"]]])
def test_each_passage_of_a_long_statement_has_its_years_unit_and_number(repeated, rows_overleaf):
    rows = [[f"Depot number {n}", f"{n}.5", f"{n}.25"] for n in range(40 + rows_overleaf)]
    first = words("Fuel costs\n(In thousands)", y=740) + aligned([["", "2024", "2023"], *rows[:40]])
    other = words("Rents", y=740) + aligned([["", "2024", "2023"], *rows[:3]])
    reading, datasets = read(first, aligned([*repeated, *rows[40:]]), other)
    *fuel, rents = reading.passages
    assert [(d.table.place, d.table.rows) for d in datasets] == [
        ("pages 1-2", len(rows)),
        ("page 3", 3),
    ]
    assert all(p.text.startswith("Fuel costs\n(In thousands)\nDepot") for p in fuel)
    assert all("; 2024: " in p.text for p in fuel) and fuel[-1].locator == "page 2"
    assert len(fuel) > 2 and {p.table for p in fuel} == {1} and rents.table == 2


def test_two_tables_beneath_each_other_keep_their_own_headers():
    rows = [["Rent", "5", "6"], ["Fuel", "7", "8"], ["Tax", "9", "11"]]
    found = lines(aligned([["", "2024", "2023"], *rows, ["", "2022", "2021"], *rows]))
    assert {"Tax; 2024: 9; 2023: 11", "Tax; 2022: 9; 2021: 11"} < set(found)


def test_a_table_beside_a_column_of_prose_takes_none_of_it():
    prose = "".join(words(SENTENCE, 480, 700 - 14 * n) for n in range(8))
    rows = [["Depot", "Vans", "Cost"], ["Ash", "14", "11"], ["Bray", "3", "9"], ["Cor", "2", "1"]]
    assert sql(aligned(rows) + prose) == [[["Ash", 14, 11], ["Bray", 3, 9], ["Cor", 2, 1]]]
    assert " ".join([SENTENCE] * 8) in lines(aligned(rows) + prose)


def test_a_table_of_words_needs_no_figure():
    rows = [["Name", "Role", "Town"], ["Ann", "Chair", "Oslo"], ["Bo", "Clerk", "Rome"]]
    rows += [["Cy", "Cook", "Bern"]]
    assert sql(aligned(rows)) == [rows[1:]]


@pytest.mark.parametrize(
    "page",
    [
        "".join(words("\n".join([SENTENCE] * 9), x) for x in (30, 290, 550)),
        "".join(
            words(f"{n}.", 50, 700 - 14 * n) + words(f"Pay {n}0 days", 90, 700 - 14 * n)
            for n in range(1, 6)
        ),
        "".join(
            words("By: Ann\nName: Ann Lee\nTitle: Chair\nDate: 3 May", x) for x in (50, 300, 550)
        ),
        aligned([[str(100 - 25 * n), str(8 - 2 * n)] for n in range(5)]),
    ],
    ids=["three columns", "a list", "signatures", "a chart's axes"],
)
def test_prose_never_becomes_a_table(page):
    reading, datasets = read(page)
    assert not datasets and {passage.table for passage in reading.passages} == {None}


def test_a_doubtful_grid_keeps_its_alignment_and_makes_no_table():
    rows = [["Ash", "1,000,000,000,000", "5"], ["Bray", "2,000,000,000,000", "6"]] * 2
    page = aligned(rows) + words("Cor", y=644) + words("3", 255, 644) + words("4", 320, 644)
    reading, datasets = read(page)
    first, *_, last = reading.passages[0].text.splitlines()
    assert not datasets
    assert first.index("1,") <= last.index("3") < last.index("4") < first.index("5")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.data(), st.integers(2, 6), st.integers(3, 12), st.booleans())
def test_every_figure_arrives_in_its_own_row_and_column(data, width, height, by_column):
    amounts = st.integers(-99_999, 999_999)
    full = data.draw(st.lists(amounts, min_size=width, max_size=width))
    row = st.lists(st.none() | amounts, min_size=width, max_size=width).filter(any)
    values = data.draw(st.permutations([full, *(data.draw(row) for _ in range(height))]))

    def printed(value):
        return "" if value is None else f"({-value:,}.5)" if value < 0 else f"{value:,}.5"

    rows = [[f"Depot {chr(65 + n)}", *map(printed, row)] for n, row in enumerate(values)]
    header = ["Depot", *(str(2024 - n) for n in range(width))]
    assert lines(aligned([header, *rows], by_column=by_column)) == [
        "; ".join(f"{name}: {cell}" for name, cell in zip(header, row, strict=True) if cell)
        for row in rows
    ]


def test_titles_that_differ_only_in_a_number_are_not_taken_for_a_running_head():
    table = aligned([["Depot", "Vans", "Cost"], *([name, "4", "9"] for name in "ABC")])
    pages = [words(f"Fleet in {2020 + n}", y=730) + table + words(str(n), 400, 40) for n in (1, 2)]
    assert [d.table.title for d in read(*pages).datasets] == ["Fleet in 2021", "Fleet in 2022"]
    [dataset] = read(*[words("Fleet", y=730) + table] * 2).datasets
    assert (dataset.table.title, dataset.table.rows) == ("Fleet", 6)


def test_a_wrapped_label_stays_with_its_own_figures_though_it_is_close_to_the_row_above():
    page = aligned([["", "2024", "2023"], ["Rent", "5", "6"], ["Preferred stock", "7", "8"]])
    page += words("Common stock, 38 shares authorized;", y=661)
    page += aligned([["Shares issued: 17", "9", "11"]], top=650)
    assert lines(page)[-2:] == [
        "Preferred stock; 2024: 7; 2023: 8",
        "Common stock, 38 shares authorized; Shares issued: 17; 2024: 9; 2023: 11",
    ]
