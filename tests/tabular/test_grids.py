"""A grid as a table for SQL, and what a query's result says of the rows without a value."""

from masthead.models.grid import GridColumn
from masthead.tabular import describing
from masthead.tabular.grids import dataset_of, fingerprint, listing_query
from memory.sql.scratch_database import answer
from tests.publishing.grids import HOSTILE, LEASES

DATASET = dataset_of(LEASES, "leases")


def rows_of(sql, dataset=DATASET):
    return [tuple(row) for row in answer([dataset], sql, 100).found.rows]


def test_only_values_in_the_columns_own_unit_are_summed_and_the_rest_is_told():
    sql = "SELECT sum(rent) AS rents, count(rent) AS known FROM leases"

    found, tables, _ = answer([DATASET], sql, 100)

    (passage,) = describing.result_reading(tables, sql, found.records(), 100).passages
    assert passage.text == (
        "From a table of 4 rows in the grid “leases”. Rent is in USD. rent has a value in 1 row; "
        "0 not stated, 1 disputed, 1 unread, 1 in another unit.\nrents: 12500; known: 1"
    )


def test_a_listing_has_each_value_or_else_why_there_is_none():
    assert rows_of(listing_query(DATASET.table)) == [
        ("a.pdf", "New York", 12500, "2021-03-05", "yes", "Acme; Birch"),
        ("b.pdf", "Ohio", "disputed", "2020-07", "not stated", HOSTILE),
        ("c.pdf", *["unread"] * 5),
        (HOSTILE, "State of New York", "in another unit", "not stated", "no", "not stated"),
    ]


def test_a_model_is_shown_every_spelling():
    schema = describing.schemas([DATASET.table], "", 6000)

    assert "law text: 'New York' ×1, 'Ohio' ×1, 'State of New York' ×1" in schema


def test_columns_may_have_any_names():
    names = ["Document", "order", "Order status", "租金", "?"]
    columns = [GridColumn(name=name, question="") for name in names]
    dataset = dataset_of(LEASES.but(columns=columns), "leases")

    assert rows_of(listing_query(dataset.table), dataset)[2] == ("c.pdf", *["unread"] * 5)
    assert rows_of("SELECT document_2, 租金 FROM leases", dataset)[0] == ("New York", "yes")


def test_the_fingerprint_follows_the_values_and_not_their_quotations():
    def with_first_cell(**changes):
        row, *others = LEASES.rows
        row = row.but(cells=(row.cells[0].but(**changes), *row.cells[1:]))
        return fingerprint(dataset_of(LEASES.but(rows=(row, *others)), "leases"))

    assert with_first_cell(quote="") == fingerprint(DATASET) != with_first_cell(value="Utah")
