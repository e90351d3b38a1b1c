"""Starting a run, steering it and mending it."""

import asyncio
import json
import re
import threading

import httpx
from playwright.async_api import expect

from tests.runs.web.browsing import (
    IN_BROWSER,
    LEDGER,
    SMALL,
    UPLOADED,
    drop,
    events,
    press,
)
from tests.runs.world import CHINESE_TOPIC, TOPIC, body, pages

pytestmark = IN_BROWSER


async def test_an_analyst_asks_steers_and_reads_though_the_server_is_killed(
    visit, server, web, api, installed
):
    page = await visit(server.link)
    assert page.url == f"{server.url}/"
    web.script["clarify"] = lambda reply, user: {"questions": ["Which years?"]}
    await page.get_by_label("Your question").fill(TOPIC)
    await drop(page, ".composer", "boats.csv", LEDGER.decode())
    await page.get_by_label("Sections, at most").fill("3")
    await page.get_by_label("Let me approve").check()
    await page.get_by_label("Ask me if").check()
    await page.get_by_text("More options").click()
    await page.get_by_label("Length in words").fill("240")
    await page.get_by_label("Time limit").fill("soon")
    await press(page, "Start research")
    await expect(page.get_by_role("alert")).to_contain_text("Time limit: 'soon'")
    await page.get_by_label("Time limit").clear()
    await press(page, "Start research")

    await page.get_by_label("Which years?").fill("Before 1900")
    await press(page, "Send answers")
    await page.get_by_label("Heading of section 3").fill("Floods")
    await press(page, "Move up")
    await press(page, "Remove this section")
    await page.reload()
    await expect(page.get_by_label("Heading of section 2")).to_have_value("Floods")

    drafting, go_on = threading.Event(), threading.Event()
    web.script["draft"] = lambda reply, user: (drafting.set(), go_on.wait(90), reply)[-1]
    try:
        await press(page, "Approve and write")
        assert await asyncio.to_thread(drafting.wait, 90)
        await expect(page.locator(".board")).to_contain_text("Floods")
        server.kill()
        await expect(page.get_by_text("The connection is lost")).to_be_visible()
    finally:
        go_on.set()
    server.start()
    await expect(page.locator(".prose")).to_contain_text("Floods")
    assert web.repeated() == 0
    assert "Before 1900" in web.asked("plan")[-1]

    run_id = re.search(r"#/runs/([^/]+)", page.url)[1]
    report = (await api.get(f"/runs/{run_id}/report.json")).json()
    assert [section["heading"] for section in body(report)] == ["Origins", "Floods"]
    assert installed.sql(UPLOADED, f"docs:{run_id}") == [("boats.csv", "boats.csv")]


async def test_a_capped_run_in_chinese_on_a_phone(visit, server, web, api):
    page = await visit(server.url, locale="zh-CN", viewport={"width": 390, "height": 844})

    async def go(name):
        assert await page.evaluate("document.documentElement.scrollWidth") == 390
        await page.get_by_role("link", name=name, exact=True).click()

    await page.get_by_label("令牌").fill("wrong")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("令牌不正确。")
    await page.get_by_label("令牌").fill(server.link.partition("token=")[2])
    await page.keyboard.press("Enter")

    capped = SMALL | {"question": f"{CHINESE_TOPIC}的渡口", "project": "湖", "max_tokens": 10}
    assert (await api.post("/runs", json=capped)).status_code == 201
    await go("报告")
    await page.get_by_role("searchbox").fill("湖的渡")
    await expect(page.locator("a.row")).to_have_count(1)
    await page.locator("a.row").click()
    await expect(page.get_by_text("这次研究已达到上限")).to_be_visible()
    await page.get_by_label("Token 上限").fill("1000000")
    await press(page, "继续")
    await expect(page.locator(".prose")).to_be_visible()


async def test_editing_the_question_keeps_the_rest_of_the_request(visit, server, api, installed):
    wanted = SMALL | {"question": "Xylophones?", "web": False, "project": "quiet", "share": ["Oy"]}
    sent = {"data": {"request": json.dumps(wanted)}, "files": {"files": ("a.txt", pages()[0].text)}}
    first = (await api.post("/runs", **sent)).json()["run_id"]
    await events(api, first)
    installed.sql(
        "UPDATE runs SET status = 'no_evidence', version = NULL WHERE id = %s RETURNING id", first
    )
    page = await visit(server.link)
    await page.goto(f"{server.url}/#/runs/{first}")

    await press(page, "Edit the question")
    await page.get_by_label("Your question").fill(TOPIC)
    await page.reload()
    await expect(page.locator(".chips")).to_have_text("a.txt")
    await page.locator(".composer .primary").click()
    await expect(page.locator(".composer")).to_have_count(0, timeout=20_000)

    second = page.url.rpartition("/")[2]
    before, after = [(await api.get(f"/runs/{each}/request")).json() for each in (first, second)]
    assert after == before | {"options": before["options"] | {"question": TOPIC}}
    assert (after["options"]["web"], after["files"]) == (False, ["a.txt"])
    await events(api, second)


async def test_signing_out_clears_every_tab_and_outlasts_the_server(browser, server):
    context = await browser.new_context()
    audit, health = await context.new_page(), await context.new_page()
    await audit.goto(server.link)
    await audit.goto(f"{server.url}/#/audit")
    await audit.locator("textarea").fill("A private draft.")
    copied = {cookie["name"]: cookie["value"] for cookie in await context.cookies()}

    await health.goto(f"{server.url}/#/health")
    await press(health, "Sign out")

    await expect(audit.locator("textarea")).to_have_value("")
    await context.close()
    server.process.terminate()
    server.process.communicate()
    server.start()
    assert httpx.get(f"{server.url}/api/runs", cookies=copied).status_code == 401
