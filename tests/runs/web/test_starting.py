"""The screens New, Reports and Sign in, and how they word what goes wrong."""

import json
import re

import httpx
from playwright.async_api import expect

from tests.runs.web.browsing import (
    IN_BROWSER,
    PHONE,
    SMALL,
    UPLOADED,
    drop,
    events,
    finish,
    fits,
    press,
)
from tests.runs.world import CHINESE_TOPIC, TOPIC, pages

pytestmark = IN_BROWSER

DAMAGED = b"PK\x03\x04 cut short"
FOR_A_TERMINAL = re.compile(r"--\w|masthead \w|Error|BadZip|Tuple|should")


async def test_only_start_starts_and_only_with_what_the_form_shows(visit, web, api, installed):
    shelved = {"files": ("shelf.txt", pages()[1].text)}
    assert (await api.post("/library", params={"project": "stocked"}, files=shelved)).is_success
    page = await visit()
    started = []
    page.on("request", lambda r: r.method == "POST" and started.append(r.url))
    await page.get_by_label("Search the web").uncheck()
    await page.get_by_label("Your question").fill(TOPIC)
    await page.get_by_label("Project").fill("bare")
    await page.keyboard.press("Enter")
    await expect(page.locator(".reach")).to_contain_text("nothing to cite")
    assert started == []
    await press(page, "Start research")
    await expect(page.get_by_role("alert")).to_contain_text("There is nothing to read")

    files = {"keep.txt": pages()[0].text, "secret.txt": "Not to be sent.", "plan.docx": DAMAGED}
    for name, content in files.items():
        await drop(page, ".composer", name, content)
    await page.get_by_label("Project").fill("stocked")
    await page.get_by_label("Remove secret.txt").click()
    await expect(page.locator(".reach")).to_contain_text("your 2 files, the library’s 1 document")
    await page.get_by_label("Use the library").uncheck()
    await page.get_by_label("Sections, at most").fill("1")
    await page.get_by_text("More options").click()
    for format in ("PDF", "Word", "Web page"):
        await page.get_by_label(format, exact=True).uncheck()
    await page.get_by_label("Name for links").fill("only-start")
    await page.reload()
    await expect(page.locator(".composer .chips li")).to_have_text(["keep.txt", "plan.docx"])
    await expect(page.locator(".reach")).to_have_text("The report may cite: your 2 files.")

    asked = len(web.prompts)
    await press(page, "Start research")
    await expect(page.get_by_role("alert")).to_contain_text("plan.docx: It is damaged")
    await expect(page.get_by_role("alert")).not_to_contain_text(FOR_A_TERMINAL)
    assert (await api.get("/runs/only-start")).status_code == 404
    assert "plan" not in [label for label, _ in web.prompts[asked:]]
    await press(page, "Take this file out")
    await press(page, "Start research")

    await expect(page.locator(".prose")).to_be_visible()
    assert installed.sql(UPLOADED, "docs:only-start") == [("keep.txt", "keep.txt")]
    report = (await api.get("/runs/only-start/report.json")).json()
    assert [source["file"] for source in report["sources"]] == ["keep.txt"]
    assert not [user for _, user in web.prompts[asked:] if "Brenn" in user]


async def test_a_run_with_only_a_damaged_file_names_it_and_can_be_asked_again(visit, web, api):
    options = {"web": False, "library": False, "project": "quiet", "share": ["Oy"]}
    first = await finish(api, {"plan.docx": DAMAGED}, question="Xylophones?", **options)
    status = (await api.get(f"/runs/{first}")).json()
    assert status["status"] == "no_evidence"
    assert "plan.docx: It is damaged" in status["message"]
    page = await visit(f"#/runs/{first}", **PHONE)
    await expect(page.locator(".cause")).to_contain_text("plan.docx：文件已损坏")
    await press(page, "修改问题")
    await expect(page.locator(".question")).to_have_value("Xylophones?")
    await expect(page.get_by_label("搜索网络")).not_to_be_checked()
    assert (await api.get(f"/runs/{first}")).json()["usage"]["tokens_in"] == 0
    assert await fits(page)


async def test_editing_the_question_keeps_the_rest_of_the_request(visit, api, installed):
    wanted = SMALL | {"question": "Xylophones?", "web": False, "project": "quiet", "share": ["Oy"]}
    sent = {"data": {"request": json.dumps(wanted)}, "files": {"files": ("a.txt", pages()[0].text)}}
    first = (await api.post("/runs", **sent)).json()["run_id"]
    await events(api, first)
    installed.sql(
        "UPDATE runs SET status = 'no_evidence', version = NULL WHERE id = %s RETURNING id", first
    )
    page = await visit(f"#/runs/{first}")

    await press(page, "Edit the question")
    await page.get_by_label("Your question").fill(TOPIC)
    await page.reload()
    await expect(page.locator(".composer .chips")).to_have_text("a.txt")
    await page.locator(".composer .primary").click()
    await page.wait_for_url(re.compile("#/runs/"))

    second = re.search(r"#/runs/([^/]+)", page.url)[1]
    before, after = [(await api.get(f"/runs/{each}/request")).json() for each in (first, second)]
    assert after == before | {"options": before["options"] | {"question": TOPIC}}
    assert (after["options"]["web"], after["files"]) == (False, ["a.txt"])
    await events(api, second)


async def test_refusals_are_in_the_pages_language_and_lead_to_their_field(visit, api):
    page = await visit(**PHONE)
    alert = page.get_by_role("alert")
    await page.locator(".composer .primary").click()
    await expect(alert).to_have_text("问题：不能为空。")
    await page.locator(".question").fill(CHINESE_TOPIC)
    for name, wrong, told in [
        ("sections", "99", "不能大于 40"),
        ("deadline", "soon", "“soon”不是有效的时长"),
        ("urls", "example.org", "“example.org”不是以 https:// 开头"),
        ("id", "a b", "不能用作研究的标识"),
    ]:
        await page.locator(".further").evaluate("folded => folded.open = true")
        await page.locator(f"[name={name}]").fill(wrong)
        await page.locator(".composer .primary").click()
        await expect(alert).to_contain_text(told)
        await expect(page.locator(f"[name={name}]")).to_be_focused()
        await page.locator(f"[name={name}]").clear()
    assert await fits(page)
    await press(page, "English")
    await expect(alert).to_contain_text("“a b” cannot name a run")

    await page.goto(page.url.partition("#")[0] + "#/runs/nowhere")
    await expect(alert).to_contain_text("There is no such run")
    await expect(alert).not_to_contain_text(FOR_A_TERMINAL)
    error = (await api.get("/runs/nowhere")).json()["error"]
    assert (error["code"], "masthead list" in error["message"]) == ("not_found", True)


async def test_back_finds_the_list_as_it_was_and_accents_do_not_hide_a_run(visit, installed):
    installed.sql(
        """
        INSERT INTO runs (id, brief, status, started_on, created_at)
        SELECT 'listed-' || n, jsonb_build_object(
            'question', 'The Café at Müller’s, part ' || n, 'project', 'listed', 'grid', n = 1
        ), 'cancelled', current_date, now() - n * interval '1 day'
        FROM generate_series(1, 45) AS n
        """
    )
    page = await visit("#/runs")
    await page.get_by_role("searchbox").fill("CAFE muller's")
    await page.wait_for_url(re.compile("text="))
    await expect(page.locator("a.row").first).to_have_attribute("href", "#/grids/listed-1")
    await press(page, "Show more")
    await expect(page.locator("a.row").nth(30)).to_be_focused()
    row = page.locator("a.row", has_text="part 40")
    await row.click()
    await expect(page.get_by_text("This run was cancelled")).to_be_visible()

    await page.go_back()

    await expect(row).to_be_in_viewport()
    await expect(row).to_be_focused()
    await expect(page.get_by_role("searchbox")).to_have_value("CAFE muller's")
    installed.sql("DELETE FROM runs WHERE id LIKE 'listed-%'")


async def test_signing_in_with_a_link_and_out_of_every_tab(visit, server):
    page = await visit(f"{server.url}/?token=wrong")
    await expect(page.get_by_role("alert")).to_contain_text("The token in that link is wrong")
    await page.keyboard.type("also wrong\n")
    await expect(page.get_by_role("alert")).to_contain_text("That token is wrong")
    await page.get_by_label("Link or token").fill(f" {server.link} ")
    await page.keyboard.press("Enter")
    await page.get_by_label("Your question").fill("A private draft.")
    await drop(page, ".composer", "private.txt", "Private.")
    await expect(page.locator(".composer .chips")).to_have_text("private.txt")
    copied = {cookie["name"]: cookie["value"] for cookie in await page.context.cookies()}

    await press(await visit(f"{server.url}/#/health", beside=page), "Sign out")

    await page.get_by_label("Link or token").fill(server.link)
    await page.keyboard.press("Enter")
    await expect(page.get_by_label("Your question")).to_have_value("")
    await expect(page.locator(".composer .chips li")).to_have_count(0)
    server.process.terminate()
    server.process.communicate()
    server.start()
    assert httpx.get(f"{server.url}/api/runs", cookies=copied).status_code == 401
