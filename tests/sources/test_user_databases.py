import socket
import sqlite3
from contextlib import closing

import psycopg
import pytest
from sqlalchemy import make_url

from masthead.errors import NeedsAttention, Rejected, Transient
from masthead.models.access import DatabaseTool
from memory.sql.user_databases import describe, query

SET_UP = """CREATE TABLE sales (city text, total numeric);
INSERT INTO sales VALUES ('Oslo', 1200.5), ('北京', NULL), ('Rome', 7)"""
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"


@pytest.fixture
def on_postgres(database_url):
    with psycopg.connect(database_url, autocommit=True) as connection:
        connection.execute(SET_UP)
        connection.execute("""CREATE SEQUENCE ids; CREATE SCHEMA hr;
            CREATE VIEW hr."Staff" AS SELECT 1 AS id;
            CREATE FUNCTION wipe() RETURNS int SECURITY DEFINER LANGUAGE sql
            AS 'DELETE FROM sales RETURNING 1'""")
    return DatabaseTool(url=database_url)


@pytest.fixture
def on_sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "my #1.db")) as connection:
        connection.executescript(SET_UP)
    return DatabaseTool(url=f"sqlite:///{tmp_path}/my #1.db")


@pytest.fixture(params=["on_postgres", "on_sqlite"])
def tool(request):
    return request.getfixturevalue(request.param)


def text_of(tool, sql):
    return query("shop", tool, sql).passages[0].text


def test_a_query_and_its_rows_are_a_source(tool):
    sql = "SELECT * FROM sales WHERE city NOT LIKE 'R%' AND city <> ':x'"
    found = query("shop", tool, f"{sql};")
    assert (found.source.kind, found.source.file, found.source.query) == ("query", "shop", sql)
    assert found.passages[0].text == "city: Oslo; total: 1200.5\ncity: 北京; total: null"
    assert text_of(tool, "SELECT 1 WHERE 1 = 0") == "No rows were found."


def test_tables_and_columns_are_described(tool):
    assert "sales(city TEXT, total NUMERIC)" in describe(tool)


def test_other_schemas_are_described_within_a_bound(on_postgres):
    assert 'hr."Staff"(id INTEGER)' in describe(on_postgres)
    columns = ", ".join(f"column_{n} int" for n in range(20))
    with psycopg.connect(on_postgres.url) as connection:
        connection.execute(";".join(f"CREATE TABLE t{n} ({columns})" for n in range(110)))
    description = describe(on_postgres)
    assert len(description) < 7200 and "t99" in description


def test_rows_and_time_are_limited(tool):
    found = query("shop", tool.but(max_rows=2), ENDLESS.format("i"))
    assert found.passages[0].text == "Only the first 2 rows were read.\ni: 1\ni: 2"
    with pytest.raises(Rejected, match=r"ran over 0\.2 s"):
        query("shop", tool.but(timeout=0.2), ENDLESS.format("count(*)"))


def test_a_mistake_comes_back_in_the_databases_words(tool):
    with pytest.raises(Rejected, match=r"column.*totl"):
        query("shop", tool, "SELECT totl FROM sales")


def test_nothing_can_be_written(tool, tmp_path):
    target = tmp_path / "written"
    for sql in (
        "DELETE FROM sales",
        "DELETE FROM sales RETURNING *",
        "DROP TABLE sales",
        "SELECT 1; DELETE FROM sales",
        "SELECT 1; COMMIT; DELETE FROM sales",
        "COMMIT; DELETE FROM sales",
        "SET TRANSACTION READ WRITE; DELETE FROM sales",
        "WITH gone AS (DELETE FROM sales RETURNING *) SELECT * FROM gone",
        "SELECT * INTO copied FROM sales",
        "SELECT wipe()",
        "SELECT nextval('ids')",
        "SELECT set_config('role', 'none', true)",
        f"SELECT pg_stat_file('{tmp_path}')",
        f"COPY sales TO PROGRAM 'touch {target}'",
        f"ATTACH '{target}' AS other",
        f"VACUUM INTO '{target}'",
        "PRAGMA query_only = OFF",
        "",
    ):
        with pytest.raises(Rejected):
            query("shop", tool, sql)
    assert text_of(tool, "SELECT count(*) AS n FROM sales") == "n: 3"
    assert not target.exists()


def test_a_wrong_password_needs_attention_and_is_not_shown(on_postgres, whole_story):
    url = make_url(on_postgres.url).set(password="not-" + "the-password")
    with pytest.raises(NeedsAttention, match="password authentication") as caught:
        query("shop", DatabaseTool(url=url.render_as_string(hide_password=False)), "SELECT 1")
    assert url.password not in whole_story(caught)


@pytest.mark.parametrize("scheme", ["postgres", "mysql"])
def test_a_server_that_is_down_is_transient(scheme):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        tool = DatabaseTool(url=f"{scheme}://me:pw@127.0.0.1:{unheard.getsockname()[1]}/shop")
        with pytest.raises(Transient, match="cannot be reached"):
            query("shop", tool, "SELECT 1")


@pytest.mark.parametrize(
    "sql", ["SET GLOBAL x = 1", "SELECT 1 INTO OUTFILE 'x'", "/*!50000 KILL 1*/ SELECT 1"]
)
def test_mysql_is_not_sent_what_a_read_only_transaction_would_allow(sql):
    with socket.socket() as unheard, pytest.raises(Rejected):
        unheard.bind(("127.0.0.1", 0))
        query("shop", DatabaseTool(url=f"mysql://127.0.0.1:{unheard.getsockname()[1]}/shop"), sql)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("mssql://a.test/b", "read-only"),
        ("sqlite:///{}/no.db", "no SQLite file"),
        ("x", "malformed"),
    ],
)
def test_a_database_that_cannot_be_used_is_named(url, message, tmp_path):
    with pytest.raises(NeedsAttention, match=message):
        describe(DatabaseTool(url=url.format(tmp_path)))
    assert not list(tmp_path.iterdir())
