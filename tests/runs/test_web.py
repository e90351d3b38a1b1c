"""The real `masthead serve`, used through Chromium and over HTTP."""

import asyncio
import json
import re
import threading

import httpx
import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from benchmarks import harness
from benchmarks.rig.corpus import Doc
from tests.runs.conftest import Masthead
from tests.runs.world import CHINESE_TOPIC, TOPIC, World, body, pages

pytestmark = pytest.mark.asyncio(loop_scope="module")

SCRIPT = "<img src=x onerror=document.title='ran'><script>document.title='ran'</script>"
LEDGER = b"Place,Boats\nAldby,12\nBrenn,30\n"
UPLOADED = "SELECT name, path FROM documents WHERE collection = %s"
PATIENCE = 90_000
SMALL = {"sections": 1, "words": 60, "formats": "md"}


@pytest.fixture(scope="module")
def web(worlds):
    """Every page of it has a script in its title and after each paragraph."""
    worlds.append(World())
    spoil = lambda text: text.replace("\n\n", f" {SCRIPT}\n\n")  # noqa: E731
    worlds[-1].publish([Doc(d.id, d.host, f"{d.title} {SCRIPT}", spoil(d.text)) for d in pages()])
    return worlds[-1]


@pytest.fixture(scope="module")
def server(tmp_path_factory, installed, web):
    with harness.Server(Masthead(tmp_path_factory.mktemp("web"), installed, web)) as running:
        yield running


@pytest_asyncio.fixture(loop_scope="module")
async def api(server):
    address = f"{server.url}/api"
    async with httpx.AsyncClient(base_url=address, headers=server.headers, timeout=90) as client:
        yield client


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser(chromium):
    async with async_playwright() as playwright:
        expect.set_options(timeout=PATIENCE)
        yield await playwright.chromium.launch(executable_path=chromium)
        expect.set_options(timeout=None)


@pytest_asyncio.fixture(loop_scope="module")
async def visit(browser, server):
    """No page may fail, break its own policy, or ask another server for anything."""
    faults = []

    async def open_page(address, **device):
        page = await browser.new_page(**device)
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", faults.append)
        page.on("console", lambda m: "Policy" in m.text and faults.append(m.text))
        page.on("request", lambda r: server.url in r.url or faults.append(r.url))
        await page.goto(address)
        return page

    yield open_page
    for context in browser.contexts:
        await context.close()
    assert faults == []


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).last.click()


async def drop(page, selector, name, text):
    files = await page.evaluate_handle(
        """([name, text]) => {
            const files = new DataTransfer();
            files.items.add(new File([text], name));
            return files;
        }""",
        [name, text],
    )
    await page.dispatch_event(selector, "drop", {"dataTransfer": files})


async def events(api, run_id, after=None):
    headers = {"Last-Event-ID": after} if after else {}
    blocks = (await api.get(f"/runs/{run_id}/events", headers=headers)).text.split("\n\n")
    fields = [dict(re.findall(r"(?m)^(event|id|data): (.*)", block)) for block in blocks]
    return [event | {"data": json.loads(event["data"])} for event in fields if event]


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
    await page.locator(".claim").first.click()
    await page.keyboard.press("ArrowDown")
    claim, evidence = report["claims"][1], page.locator(".pane.evidence")
    await expect(evidence.locator(".claimed")).to_have_text(claim["text"])
    assert "".join(await evidence.locator("mark").all_text_contents()) == claim["quote"]
    await expect(evidence.locator(".votes").last).to_contain_text("ReviewerApproved")

    await press(page, "Show the whole passage")
    await expect(evidence.locator(".origin h3")).to_contain_text("<img src=x")
    await expect(evidence.locator("blockquote")).to_contain_text("<script>")
    assert await page.locator("main img, main script").count() == 0
    assert await page.title() != "ran"

    await page.get_by_label("Download").click()
    async with page.expect_download() as download:
        await page.get_by_role("button", name="Word").click()
    assert (await (await download.value).path()).read_bytes().startswith(b"PK")

    await page.get_by_role("tab", name="Ask").click()
    await page.get_by_placeholder("Ask about").fill("How long did the repairs at Lake Verna take?")
    await press(page, "Ask")
    await page.locator(".exchange .claim").first.click()
    await expect(page.locator(".exchange mark").first).to_be_visible()

    web.script["draft"] = lambda reply, user: reply.partition("]")[0] + "]."
    await page.locator(".section-head", has_text="Floods").get_by_role("button").click()
    await page.get_by_label("What should change?").fill("Keep one sentence.")
    await press(page, "Rewrite")
    await page.get_by_role("link", name="See what changed").click()
    assert "Floods" in web.asked("draft")[-1]
    await page.locator(".changes a.before").first.click()
    await expect(page.get_by_text("This is an earlier version.")).to_be_visible()
    await expect(page.locator(".chosen")).to_be_in_viewport()
    web.script.clear()


async def test_the_rest_of_the_app_in_chinese_on_a_phone(visit, server, web, api):
    page = await visit(server.url, locale="zh-CN", viewport={"width": 390, "height": 844})

    async def go(name):
        assert await page.evaluate("document.documentElement.scrollWidth") == 390
        await page.get_by_role("link", name=name, exact=True).click()

    await page.get_by_label("令牌").fill("wrong")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_have_text("令牌不正确。")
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
    await page.locator(".claim").last.click()
    await expect(page.locator(".panel mark").first).to_be_in_viewport()
    chosen, panel = [await page.locator(name).bounding_box() for name in (".chosen", ".panel")]
    assert chosen["y"] + chosen["height"] < panel["y"]
    await press(page, "关闭")
    await expect(page.locator(".panel mark").first).to_be_hidden()

    await go("资料库")
    await page.get_by_label("项目").fill("船")
    await page.keyboard.press("Enter")
    await page.wait_for_url(re.compile("project="))
    await expect(page.get_by_text("资料库是空的")).to_be_visible()
    await drop(page, ".dropzone", "boats.csv", LEDGER.decode())
    await expect(page.locator(".row", has_text="已上传")).to_have_count(1)
    await drop(page, ".dropzone", "boats.csv", "Place,Boats\nAldby,1\n")
    await page.get_by_role("dialog").get_by_role("button", name="添加文件").click()
    await expect(page.locator(".row .name")).to_contain_text(["boats (2).csv"])
    await press(page, "移除 boats (2).csv")
    await press(page, "移除")
    await expect(page.locator(".row", has_text="(2)")).to_have_count(0)
    await page.get_by_role("tab", name="表格").click()
    await page.get_by_label("查询").fill("SELECT sum(boats) FROM boats")
    await press(page, "执行查询")
    await expect(page.locator(".result td")).to_have_text("42")
    await page.get_by_role("tab", name="文件").click()
    await press(page, "移除 boats.csv")
    await press(page, "移除")
    await expect(page.get_by_text("资料库是空的")).to_be_visible()

    await go("记忆")
    await page.get_by_label("项目", exact=True).select_option("湖")
    await page.get_by_label("添加偏好").fill("金额用万元表示。")
    await press(page, "记住")
    await page.locator(".row", has_text="金额用万元").get_by_role("button").click()
    await press(page, "忘记")
    await expect(page.locator(".row", has_text="金额用万元")).to_have_count(0)

    await go("核查")
    link = f"{web.url}/web/aldby.example/Aldby"
    await page.get_by_label("报告内容").fill(
        f"The ferry at Aldby employed 7,777 people ([a]({link}))."
    )
    await press(page, "开始核查")
    await expect(page.locator(".pane.all .badge")).to_have_text("无据")

    await go("状态")
    await expect(page.locator(".check", has_text="PostgreSQL")).to_contain_text("正常")
    await press(page, "English")
    await expect(page.get_by_role("heading", name="Health")).to_be_visible()
    await page.goto(f"{server.url}/#/runs/nowhere")
    await expect(page.get_by_role("alert")).to_contain_text("Nothing is here")
    await page.goto(f"{server.url}/docs")
    await expect(page.get_by_text("/api/runs/{run_id}/events")).to_be_visible()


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


async def test_a_program_starts_once_follows_and_pages(api, installed):
    request = SMALL | {"question": f"{TOPIC} harbours", "project": "paging"}
    parts = {"request": (None, json.dumps(request)), "files": ("../../../out.csv", LEDGER)}
    once = {"Idempotency-Key": "harbours"}
    answers = await asyncio.gather(*(api.post("/runs", files=parts, headers=once) for _ in "ab"))
    assert sorted(answer.status_code for answer in answers) == [200, 201]
    (run_id,) = {answer.json()["run_id"] for answer in answers}
    assert (await api.post("/runs", json={"question": "Other"}, headers=once)).status_code == 409

    heard = await events(api, run_id)
    assert heard[-1] == {"event": "end", "data": {"run_id": run_id, "status": "complete"}}
    assert {section["stage"] for section in heard[-2]["data"]["sections"]} == {"done"}
    assert heard[-2]["data"]["source_count"] >= len(heard[-2]["data"]["sources"]) > 1
    ids = [event["id"] for event in heard if event["event"] == "message"]
    assert len(ids) > 5
    assert [e["id"] for e in await events(api, run_id, after=ids[2]) if "id" in e] == ids[3:]

    assert installed.sql(UPLOADED, f"docs:{run_id}") == [("out.csv", "out.csv")]
    status = (await api.get(f"/runs/{run_id}")).json()
    assert status["files"] == [f"/api/runs/{run_id}/report.{name}" for name in ("md", "json")]
    page = await api.get(f"/runs/{run_id}/report.html")
    assert page.headers["content-disposition"].startswith("attachment")

    waiting = request | {"id": "waiting", "approve": True}
    assert (await api.post("/runs", json=waiting)).status_code == 201
    assert (await api.post("/runs/waiting/cancel")).json()["status"] == "cancelled"
    query = {"project": "paging", "limit": 1}
    first = (await api.get("/runs", params=query)).json()
    second = (await api.get("/runs", params=query | {"cursor": first["next"]})).json()
    assert [run["run_id"] for run in first["items"] + second["items"]] == ["waiting", run_id]
    assert second["next"] is None
    assert (await api.get("/runs", params=query | {"text": "%"})).json()["items"] == []

    assert (await api.delete("/runs/waiting")).status_code == 204
    for rest in ("", "/events", "/progress", "/reading", "/report.md"):
        assert (await api.get(f"/runs/waiting{rest}")).status_code == 404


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
