"""Steering a run in the browser, and mending one that has stopped."""

import asyncio
import json
import re
import threading

from playwright.async_api import expect

from benchmarks import harness
from tests.runs.conftest import Masthead
from tests.runs.web.browsing import (
    IN_BROWSER,
    LEDGER,
    PHONE,
    UPLOADED,
    client_of,
    drop,
    fits,
    press,
    start,
)
from tests.runs.world import CHINESE_TOPIC, TOPIC, body

pytestmark = IN_BROWSER


def with_a_section_on_taxes(reply, user):
    """What a good Editor does with "add a section": it keeps the last outline."""
    last = json.loads(user.partition("Your last outline:\n")[2].splitlines()[0])
    return reply | {"sections": [*last["sections"], {"heading": "Taxes"}]}


async def test_an_analyst_asks_steers_and_reads_though_the_server_is_killed(
    visit, server, web, api, installed
):
    page = await visit()
    web.script["clarify"] = lambda reply, user: {"questions": ["Which years?"]}
    await page.get_by_label("Your question").fill(TOPIC)
    await drop(page, ".composer", "boats.csv", LEDGER)
    await page.get_by_label("Sections, at most").fill("2")
    await page.get_by_label("Let me approve").check()
    await page.get_by_label("Ask me if").check()
    await page.get_by_text("More options").click()
    await page.get_by_label("Length in words").fill("240")
    await press(page, "Start research")
    await page.get_by_label("Which years?").fill("Before 1900")
    await press(page, "Send answers")
    run_id = re.search(r"#/runs/([^/]+)", page.url)[1]

    await page.get_by_label("Heading of section 2").fill("Floods")
    await page.keyboard.press("Enter")
    await page.close()
    page = await visit(f"#/runs/{run_id}", beside=page)
    await expect(page.get_by_label("Heading of section 2")).to_have_value("Floods")
    web.script["plan"] = with_a_section_on_taxes
    await page.get_by_label("Or tell the Editor").fill("Add a section on taxes.")
    await press(page, "Plan again")
    await expect(page.get_by_label("Heading of section 3")).to_have_value("Taxes")
    await expect(page.get_by_label("Heading of section 2")).to_have_value("Floods")

    await page.get_by_label("Heading of section 3").fill("  ")
    await press(page, "Move up")
    await expect(page.get_by_label("Move up").nth(1)).to_be_focused()
    await press(page, "Approve and write")
    await expect(page.get_by_role("alert")).to_contain_text("Section 2, heading: this cannot be")
    await page.get_by_label("Remove this section").nth(1).click()
    await page.get_by_label("Searches").first.fill("\n".join("abcdefghi"))
    await press(page, "Approve and write")
    await expect(page.get_by_role("alert")).to_have_text("Section 1, searches: give at most 8.")
    await page.get_by_label("Searches").first.fill(f"{TOPIC} ferry")

    repeated, drafting, go_on = web.repeated(), threading.Event(), threading.Event()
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
    assert web.repeated() == repeated
    assert "Before 1900" in web.asked("plan")[-1]

    report = (await api.get(f"/runs/{run_id}/report.json")).json()
    assert [section["heading"] for section in body(report)] == ["Origins", "Floods"]
    assert installed.sql(UPLOADED, f"docs:{run_id}") == [("boats.csv", "boats.csv")]


async def test_a_capped_run_says_what_it_needs_in_chinese_on_a_phone(visit, api):
    run_id = await start(api, question=f"{CHINESE_TOPIC}的渡口", max_tokens=10, deadline="20m")
    page = await visit(f"#/runs/{run_id}", **PHONE)
    await expect(page.locator(".cause")).to_contain_text(re.compile(r"至少需要 [\d,]{4,} 的上限"))
    assert await fits(page)
    await page.get_by_label("时限").fill("30m")

    await press(page, "继续")  # With the limit that the page proposes.

    await expect(page.locator(".prose")).to_be_visible()
    assert (await api.get(f"/runs/{run_id}/progress")).json()["caps"]["deadline"] == 1800


async def test_a_deadline_is_raised_and_every_tab_follows_a_resume(visit, web, api, installed):
    web.faults(rates={"chat": {"503": 1}})
    run_id = await start(api, question=f"{TOPIC} bridges", deadline="1s")
    page = await visit(f"#/runs/{run_id}")
    await expect(page.get_by_text("reached its time limit")).to_be_visible()
    await expect(page.get_by_label("Time limit")).to_have_value("5m")
    await press(page, "Resume")
    await expect(page.locator(".kicker")).to_have_text("Running")

    await press(page, "Cancel run")
    await page.keyboard.press("Escape")
    await expect(page.get_by_role("button", name="Cancel run")).to_be_focused()
    await press(page, "Cancel run")
    await page.get_by_role("dialog").get_by_role("button", name="Cancel run").click()
    await expect(page.locator(".kicker")).to_have_text("Cancelled")
    installed.sql("UPDATE runs SET seconds_worked = seconds_worked + 3600 WHERE id = %s", run_id)
    await press(await visit(f"#/runs/{run_id}"), "Resume")

    await expect(page.locator(".kicker")).to_have_text("Running")
    await expect(page.locator(".meter")).to_contain_text("1 h ")
    await api.delete(f"/runs/{run_id}")
    await expect(page.get_by_role("alert")).to_contain_text("There is no such run")


async def test_the_remedy_for_a_wrong_key_names_the_place_that_counts(
    visit, web, installed, tmp_path
):
    masthead = Masthead(tmp_path, installed, web)
    right, wrong = masthead.environment["OPENAI_API_KEY"], "sk-…cut-short"
    masthead.environment["OPENAI_API_KEY"] = wrong
    (tmp_path / ".env").write_text(f"OPENAI_API_KEY={wrong}")
    with harness.Server(masthead) as server:
        async with client_of(server) as api:
            run_id = await start(api, question=f"{TOPIC} keys")
        page = await visit(f"{server.link}#/runs/{run_id}")
        card = page.locator(".halted")
        await expect(card).to_contain_text("OPENAI_API_KEY comes from the environment")
        assert wrong not in await page.content()

        server.kill()
        del masthead.environment["OPENAI_API_KEY"]
        server.start()
        await expect(card).to_contain_text(f"correct it in {tmp_path / '.env'}")
        (tmp_path / ".env").write_text(f"OPENAI_API_KEY={right}")
        await press(page, "Resume")
        await expect(page.locator(".prose")).to_be_visible()
