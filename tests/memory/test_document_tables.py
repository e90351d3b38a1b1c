import pytest

from masthead.errors import Rejected
from masthead.reading.web.fetched import Fetched
from masthead.tabular.describing import failing, result_reading
from masthead.tabular.files import read_with_tables
from masthead.tabular.pages import read_page_with_tables
from memory.search import vectors
from memory.sources import blocklist, document_tables, evidence, library, page_tables

SALES = b"Region,Amount\nNorth,0.1\nNorth,0.2\nNorth,-0.3\nSouth,5\nTotal,5\n"


async def add(db, collection, name, data):
    await library.upload(db, collection, [(f"/{name}", name, data)])
    for document in await library.pending(db, collection, 9):
        await library.finish(db, document.id, *read_with_tables(name, data))


async def rows(db, sql, collection="a"):
    return (await document_tables.query(db, [collection], sql, 100)).found.rows


async def test_tables_are_seen_through_their_documents_and_leave_with_them(db):
    await add(db, "a", "Sales 2024.csv", SALES)
    await add(db, "b", "Sales 2024.csv", SALES)  # Its first reading is taken over.
    await add(db, "b", "old/Sales 2024.csv", b"Region,Amount\nWest,9\n")
    assert [table.name for table in await document_tables.listed(db, ["a"])] == ["sales_2024"]
    assert await rows(db, "SELECT count(*) FROM sales_2024_csv", "b") == [(4,)]
    assert await rows(db, "SELECT name FROM sqlite_master") == [("sales_2024",)]
    with pytest.raises(Rejected, match="no such table"):
        await rows(db, "SELECT * FROM old_sales_2024_csv")

    await add(db, "a", "Sales 2024.csv", SALES.replace(b"South,5", b"South,6"))
    assert await rows(db, "SELECT max(amount) FROM Sales_2024") == [(6,)]
    await library.remove(
        db, "a", [d.path for d in await library.documents(db, "a") if d.name == "Sales 2024.csv"]
    )
    assert not await document_tables.any_in(db, ["a"])
    assert await document_tables.any_in(db, ["a", "b"])


async def test_sums_are_exact_and_a_mistake_is_never_summed_to_zero(db):
    await add(db, "a", "sales.csv", SALES)
    by_region = 'SELECT region, SUM("amount") FROM sales GROUP BY 1'
    assert await rows(db, by_region) == [("North", 0), ("South", 5)]
    assert await rows(db, 'SELECT sum(amount) OVER () FROM sales WHERE region = "South"') == [(5,)]
    for sql, said in {
        'SELECT SUM("amout") FROM sales': r"no such column: amout.*sales\(region, amount\)",
        "SELECT SUM(region) FROM sales": "not a number",
        "DELETE FROM sales": "changes nothing",
        "CREATE TABLE more (n)": "changes nothing",
    }.items():
        with pytest.raises(Rejected, match=said):
            await rows(db, sql)
    assert not (await document_tables.query(db, ["a"], "SELECT 9 AS sales", 1)).tables


async def test_only_the_first_rows_of_a_long_table_wait_for_vectors(db):
    await add(
        db, "a", "a.csv", ("Name,Count\n" + "".join(f"n{n},{n}\n" for n in range(3000))).encode()
    )
    waiting = await vectors.unembedded(db, "model", collection="a", limit=999)
    text = "\n".join(passage.text for passage in waiting)
    assert "n400;" in text and "n600;" not in text


async def test_a_query_is_in_doubt_where_it_reads_a_column_whose_total_fails(db):
    await add(db, "a", "a.csv", b"Item,Units,Price,Cost\nx,1,10,100\ny,3,20,50\nTotal,4,17.5,175\n")
    assert await rows(db, "SELECT item, cost FROM a__totals") == [("Total", 175)]
    for sql, doubts in {
        "SELECT sum(cost) FROM a": ["Cost"],
        "SELECT * FROM a WHERE item = 'x'": ["Cost"],
        "SELECT cost FROM a__totals": ["Cost"],
        "SELECT sum(price) FROM a": ["Price"],  # Its total may be an average.
        "SELECT sum(p) FROM (SELECT price AS p FROM a)": ["Price"],
        "SELECT sum(units), count(*), max(price), sum(units * price) FROM a": [],
    }.items():
        found, tables, columns = await document_tables.query(db, ["a"], sql, 9)
        failed = failing(tables, columns, sql)
        assert [total.header for total in failed] == doubts, sql
        result = result_reading(tables, sql, found.records(), 9, failed)
        assert ("In doubt" in result.passages[0].text) == bool(doubts)


@pytest.mark.parametrize("kind", ["html", "markdown"])
async def test_a_pages_table_is_queried_only_by_a_run_that_holds_the_page(db, kind):
    cells = [("Town", "Fare"), *((f"Town {chr(65 + n)}", n) for n in range(25))]
    markup = {
        "html": "<article><table>" + "".join(f"<tr><td>{a}<td>{b}" for a, b in cells) + "</table>",
        "markdown": "".join(f"| {a} | {b} |\n" for a, b in [cells[0], ("-", "-"), *cells[1:]]),
    }
    page = Fetched("https://a.test/fares", f"text/{kind}", markup[kind].encode())
    reading, datasets = read_page_with_tables(page)
    await evidence.save(db, reading, ["run:a"])
    await page_tables.store(db, reading.source.id, datasets)

    (table,) = await page_tables.listed(db, [reading.source.id])
    sql = f"SELECT sum(fare) FROM {table.name}"
    named = await page_tables.named_in(db, "run:a", sql)
    found, tables, _ = await document_tables.query(db, [], sql, 9, named)
    assert found.rows == [(300,)]
    assert result_reading(tables, sql, found.records(), 9).source.url == page.url
    assert await page_tables.has_long_table(
        db, await evidence.passages_of(db, reading.source.id, 1)
    )
    assert not await page_tables.named_in(db, "run:b", sql)
    await blocklist.block(db, "a.test")
    assert not await page_tables.named_in(db, "run:a", sql)
