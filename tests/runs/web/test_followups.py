"""Further work on a report in the browser: answers, rewrites and changed sources."""

import threading

from playwright.async_api import expect

from benchmarks import responder
from tests.runs.test_reader import citing
from tests.runs.test_sources import FERRY, RECOUNTED, TOLL
from tests.runs.web.browsing import IN_BROWSER, PHONE, drop, events, finish, fits, press

pytestmark = IN_BROWSER


async def report_on_two_files(api, web):
    web.script["draft"] = lambda reply, user: citing(user, FERRY, RECOUNTED, TOLL)
    web.script["review"] = lambda reply, user: responder.approve(user)
    web.script["edit"] = lambda reply, user: {"patches": []}
    return await finish(api, {"ferry.txt": FERRY.encode(), "toll.txt": TOLL.encode()}, web=False)


async def test_sources_change_and_a_rewrite_says_what_it_builds_on(api, web, visit):
    run_id = await report_on_two_files(api, web)
    page = await visit(f"#/runs/{run_id}/report")
    article, dialog = page.locator("article"), page.get_by_role("dialog")
    web.script["update"] = lambda reply, user: {
        "patches": [{"sentence": 1, "text": citing(user, RECOUNTED)}]
    }

    await page.get_by_role("tab", name="Sources").click()
    await press(page, "Change the sources…")
    await press(page, "Update the report")
    await expect(dialog).to_contain_text("Add a file or a page")
    await drop(page, ".adding", "ferry.txt", RECOUNTED)
    await dialog.get_by_role("checkbox", name="toll").check()
    await press(page, "Update the report")

    await expect(article).to_contain_text("See what changed")
    await expect(article).to_contain_text("5,380")
    for gone in ("4,120", "47 crowns"):
        await expect(article).not_to_contain_text(gone)
    listed = (await api.get(f"/runs/{run_id}/sources")).json()
    assert (listed["added"], listed["excluded"]) == (["ferry.txt"], ["toll.txt"])
    assert (await api.get(f"/runs/{run_id}/request")).json()["files"] == ["ferry.txt"]
    stale = {"section": 1, "instruction": "Shorter", "version": 1}
    assert (await api.post(f"/runs/{run_id}/redo", json=stale)).status_code == 409

    web.script["draft"] = lambda reply, user: "[unknown] The price of eels."
    page = await visit(f"#/runs/{run_id}/report?version=1")
    await page.locator(".section-head button").nth(1).click()
    await expect(page.get_by_role("dialog")).to_contain_text("This builds on version 2")
    await page.get_by_label("What should change?").fill("Give the price of eels")
    await press(page, "Rewrite")

    await expect(page.locator(".outcome")).to_contain_text("no new version was made")
    run = (await api.get(f"/runs/{run_id}")).json()
    assert (run["status"], run["version"], run["gaps"]) == ("complete", 2, [])


async def test_an_answer_outlives_its_tab_and_goes_into_the_report(api, web, visit):
    run_id = await report_on_two_files(api, web)
    tab_is_closed = threading.Event()
    fares = "A crossing of the causeway cost 47 crowns in 1990."

    def answer(reply, user):
        tab_is_closed.wait(60)
        return citing(user, TOLL).replace(TOLL, fares)

    web.script["draft"] = answer
    page = await visit(f"#/runs/{run_id}/report", **PHONE)
    await page.get_by_role("tab", name="追问").click()
    await page.get_by_placeholder("就这份报告提问").fill("What was the toll?")
    await press(page, "追问")
    await expect(page.locator(".exchange .waiting")).to_be_visible()
    await page.context.close()
    tab_is_closed.set()

    page = await visit(f"#/runs/{run_id}/report", **PHONE)
    await page.get_by_role("tab", name="追问").click()
    await page.locator(".exchange").get_by_text(fares).click()
    await expect(page.locator(".exchange .support")).to_contain_text(TOLL)
    await expect(page.locator(".exchange")).not_to_contain_text("Answer")
    assert await fits(page)

    await press(page, "加入报告")
    await press(page, "加入")
    await expect(page.locator("article .chosen")).to_contain_text(fares)
    web.script["draft"] = lambda reply, user: citing(user, FERRY, TOLL)
    await api.post(f"/runs/{run_id}/refresh")
    await events(api, run_id)
    refreshed = (await api.get(f"/runs/{run_id}/report.json")).json()
    (kept,) = [claim for claim in refreshed["claims"] if claim["text"] == fares]
    assert (refreshed["version"], kept["status"], kept["quote"]) == (3, "supported", TOLL)

    web.script["draft"] = lambda reply, user: "[unknown] The price of eels."
    await page.get_by_placeholder("就这份报告提问").fill("What did eels cost?")
    await press(page, "追问")
    await expect(page.locator(".exchange").last).to_contain_text("没有找到答案")
