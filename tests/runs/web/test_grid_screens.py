"""Grids in the browser, over HTTP and through MCP."""

import asyncio
import json

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from openpyxl import load_workbook
from playwright.async_api import expect

from masthead.models.grid import GridColumn
from tests.runs.test_clients import use
from tests.runs.web.browsing import IN_BROWSER, PHONE, drop, events, fits, press
from tests.runs.web.conftest import SCRIPT

pytestmark = IN_BROWSER
RENTS = {"a.txt": 900, "b.txt": 12000, "c.txt": 75, "d.txt": 4000}


def lease(rent):
    return f"The tenant is {SCRIPT} Acme.\n\nThe yearly rent is ${rent}. The term ends in 2031."


async def column_of(page, place):
    cells = page.locator(f"[role=rowgroup] [aria-colindex='{place}']")
    return await cells.all_inner_texts()


async def keys(page, *names):
    for name in names:
        await page.keyboard.press(name)


async def test_a_grid_is_started_approved_checked_corrected_and_extended(visit, web):
    page = await visit("#/grids/new")
    await press(page, "Start the grid")
    await expect(page.get_by_role("alert")).to_contain_text("at least one row")
    for name, rent in RENTS.items():
        await drop(page, ".row-files", name, lease(rent))
    await page.get_by_label("What do you want to know?").fill("the tenant")
    await press(page, "Start the grid")

    await expect(page.get_by_text("Are these the right columns?")).to_be_visible()
    await expect(page.locator(".sheet .found")).to_have_count(3)
    await press(page, "Change the columns")
    await press(page, "Add a column")
    await page.keyboard.type("Rent")
    await page.get_by_label("Question of column 2").fill("What is the yearly rent?")
    await page.get_by_label("Type of column 2").select_option("number")
    await press(page, "Approve and fill")
    await expect(page.locator(".badge.complete")).to_be_visible()
    await expect(page.locator(".sheet .found")).to_have_count(8)
    assert SCRIPT in (await column_of(page, 2))[0] and await page.title() != "ran"

    await page.get_by_role("grid").focus()
    await keys(page, "End", "Enter")
    await expect(page.locator("[aria-sort=ascending]")).to_have_text("Rent (USD)")
    assert await column_of(page, 3) == ["75", "900", "4,000", "12,000"]
    await keys(page, "ArrowDown", "Enter")
    pane = page.get_by_role("complementary")
    await expect(pane).to_be_focused()
    await expect(pane.locator("mark")).to_have_text("The yearly rent is $75.")
    await press(page, "Open the original")
    await expect(page.get_by_role("dialog")).to_contain_text("The term ends in 2031.")
    await keys(page, "Escape")
    await expect(page.get_by_role("dialog")).to_have_count(0)
    await keys(page, "Escape")
    await expect(page.get_by_role("grid")).to_be_focused()

    await keys(page, "F2")
    await page.get_by_label("The right value").fill("a lot")
    await keys(page, "Enter")
    await expect(page.get_by_role("alert")).to_contain_text("not one number")
    await page.get_by_label("The right value").fill("7500")
    await keys(page, "Enter")
    await expect(pane).to_contain_text("Before your correction: 75")
    await expect(page.get_by_role("grid")).to_be_focused()
    assert await column_of(page, 1) == ["a.txt", "d.txt", "c.txt", "b.txt"]

    calls = len(web.asked("cell"))
    await press(page, "Add rows")
    await drop(page, "dialog .row-files", "e.txt", lease(1))
    await press(page, "Save and fill")
    await expect(page.locator(".sheet .found")).to_have_count(10)
    assert len(web.asked("cell")) == calls + 1
    await page.get_by_label("Cells to show").select_option("corrected")
    await page.reload()
    await expect(page.get_by_role("rowheader")).to_have_text(["c.txt"])

    await page.locator("summary", has_text="Download").click()
    async with page.expect_download() as saving:
        await press(page, "Excel, with quotations")
    with (await (await saving.value).path()).open("rb") as file:
        sheet = load_workbook(file).worksheets[0]
    assert [row[2] for row in sheet.values] == ["Rent (USD)", 900, 12000, 7500, 4000, 1]


async def test_named_rows_are_cancelled_and_resumed_on_a_phone_in_chinese(visit, web):
    web.faults(rates={"chat": {"429": 1}})
    page = await visit("#/grids/new", **PHONE)
    await page.get_by_role("tab", name="按名称").click()
    await page.get_by_label("每行一个").fill("青石镇\n白沙村")
    await page.get_by_label("第 1 列的名称").fill("渡口雇用的工人")
    await page.get_by_label("先填前三行").uncheck()
    assert await fits(page)
    await press(page, "开始填表")

    await expect(page.get_by_text("共 2 行，已填 0 行。")).to_be_visible()
    await press(page, "取消研究")
    await page.locator("dialog .primary").click()
    await expect(page.locator(".badge.cancelled")).to_be_visible()
    web.faults()
    await press(page, "继续")
    await expect(page.locator(".sheet .found")).to_have_count(2)

    await page.get_by_role("gridcell").first.click()
    await expect(page.get_by_role("complementary").locator("mark")).to_contain_text("渡口")
    assert await fits(page)


async def test_of_a_large_grid_only_the_rows_in_view_are_drawn_and_changed_ones_sent(
    visit, api, server
):
    request = json.dumps({"id": "large", "columns": ["C0 (number): What is the rent?"]})
    await api.post("/grids", files=[("request", (None, request)), ("files", ("a.txt", lease(5)))])
    await events(api, "large")
    columns = [GridColumn(name=f"C{n}", question="What?", type="number") for n in range(20)]
    server.masthead.sql(
        """WITH planned AS (
             UPDATE grids SET plan = jsonb_set(plan, '{columns}', %s::jsonb)
             WHERE run_id = 'large'),
           added AS (
             INSERT INTO grid_rows
               (run_id, id, position, name, about, sources, basis, unreadable, note)
             SELECT 'large', 'r' || n, n, 'Row ' || n, '', '{}', '', '', ''
             FROM generate_series(2, 1000) n RETURNING id, position)
           INSERT INTO grid_cells SELECT 'large', id, key, 'found',
             jsonb_build_object('status', 'found', 'value', position::text)
           FROM added, unnest(%s::text[]) key RETURNING 1""",
        json.dumps([column.model_dump() for column in columns]),
        [column.key for column in columns],
    )
    page = await visit("#/grids/large")
    grid = page.get_by_role("grid")
    await expect(grid).to_have_attribute("aria-rowcount", "1001")

    await grid.focus()
    await keys(page, "Control+End")

    last = page.locator(f"#{await grid.get_attribute('aria-activedescendant')}")
    await expect(last).to_have_text("1000")
    await expect(last).to_be_in_viewport(ratio=0.9)
    assert await page.get_by_role("row").count() < 40
    async with page.expect_response("**/changes?seen=*") as sent:
        await api.put("/grids/large/cell", json={"row": "Row 1000", "column": "C19", "text": "7"})
    assert [row["name"] for row in (await (await sent.value).json())["changed"]] == ["Row 1000"]
    await expect(last).to_have_text("7")
    await page.get_by_label("Filter the rows").fill("row 99")
    await expect(page.get_by_text("11 of 1,000 rows")).to_be_visible()
    assert (await api.put("/grids/none/columns", json={"columns": ["A"]})).status_code == 404
    assert (await api.post("/grids/large/rows", json={"rows": ["A"]})).status_code == 400
    await api.delete("/runs/large")


async def test_an_assistant_fills_a_librarys_grid_and_sums_it(server):
    project = {"project": "assistant"}
    for name, rent in RENTS.items():
        (server.masthead.folder / name).write_text(lease(rent))
    await asyncio.to_thread(server.masthead, "library", "add", *RENTS, "--project", "assistant")
    async with (
        httpx2.AsyncClient(headers=server.headers, timeout=90, trust_env=False) as http,
        Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as assistant,
    ):
        grid = await use(assistant, "start_grid", columns=["Rent (number): yearly rent"], **project)
        own = {"run_id": grid["run_id"]}
        while grid["status"] == "running":
            grid = await use(assistant, "get_grid", wait_seconds=30, **own)

        assert {row["name"]: row["values"]["Rent"] for row in grid["rows"]} == RENTS
        assert "get_grid" in (await use(assistant, "get_research", **own))["next"]
        cell = own | {"row": "c.txt", "column": "Rent"}
        assert "$75" in (await use(assistant, "get_grid_cell", **cell))["passages"][0]["text"]
        await use(assistant, "correct_grid_cell", text="", **cell)
        (table,) = (await use(assistant, "list_tables", **project))["tables"]
        summed = await use(
            assistant, "query_tables", sql=f"SELECT sum(rent) FROM {table['name']}", **project
        )
        assert summed["rows"] == [[16900]] and "1 not stated" in summed["notes"][0]
