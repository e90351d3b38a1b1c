"""Library, Memory, Audit and Health in the browser."""

import asyncio
import re

from playwright.async_api import expect

from tests.reading.test_with_links import word_file
from tests.runs.web.browsing import IN_BROWSER, LEDGER, PHONE, drop, fits, press

pytestmark = IN_BROWSER


def text_file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


async def held_back(page, path):
    """The page's POSTs to `path` wait until the event is set, as they do on a slow server."""
    go_on = asyncio.Event()

    async def wait(route):
        if route.request.method == "POST":
            await go_on.wait()
        await route.continue_()

    await page.route(re.compile(rf"/api/{path}(\?|$)"), wait)
    return go_on


async def test_files_are_queued_explained_searched_and_removed(visit, web, api):
    page = await visit("#/library?project=shelf")
    rows = page.locator(".pane.documents .row")
    go_on = await held_back(page, "library")
    twins = [text_file("notes.txt", f"The {what} closed in 1921.") for what in ("café", "ferries")]
    await page.locator("input[type=file]").set_input_files(twins)
    await drop(page, ".dropzone", "boats.csv", LEDGER)
    await expect(rows.filter(has_text="boats.csv")).to_contain_text("Queued")
    await page.get_by_role("link", name="Memory").click()
    await page.go_back()
    go_on.set()
    ready = rows.filter(has_text="Ready").locator(".name")
    await expect(ready).to_have_text(["boats.csv", "notes (2).txt", "notes.txt"])

    await drop(page, ".dropzone", "song.mp3", "la")
    await expect(rows.filter(has_text="song.mp3")).to_contain_text("type is not supported")
    await page.locator(".dropzone").evaluate(
        """(zone) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(100_000_001)], "huge.pdf"));
            zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }"""
    )
    await expect(rows.filter(has_text="huge.pdf")).to_contain_text("larger than 100 MB")
    await press(page, "Do not add huge.pdf")

    web.faults(rates={"embedding": {"401": 1}})
    await drop(page, ".dropzone", "tides.txt", "The moon makes the tides.")
    await expect(rows.filter(has_text="tides.txt")).to_contain_text("Keywords only")
    await page.reload()
    await expect(page.locator(".notice")).to_contain_text("OPENAI_API_KEY")
    await expect(ready).to_have_count(3)
    web.faults()
    await press(page, "Try again")
    await expect(ready).to_have_count(4)
    await expect(page.locator(".notice")).to_have_count(0)

    await page.get_by_label("Filter by name").fill("NOTES")
    await expect(ready).to_have_text(["notes (2).txt", "notes.txt"])
    await page.get_by_role("tab", name="Search passages").click()
    await page.get_by_role("searchbox", name="Search passages").fill("cafe")
    await expect(page.locator(".hit:visible mark")).to_have_text(["café"])
    await page.get_by_role("tab", name="Documents").click()
    await press(page, "Remove notes.txt")
    await press(page, "Remove")
    await page.get_by_role("tab", name="Search passages").click()
    await expect(page.get_by_text("No passage has “cafe”")).to_be_visible()
    await expect(page.locator(".hit:visible")).to_have_count(0)
    nowhere = await api.get("/library/search", params={"project": "shelf", "text": "xylophone"})
    assert nowhere.json() == []


async def test_a_library_in_chinese_on_a_phone(visit):
    page = await visit("#/library", **PHONE)
    await page.get_by_label("项目").fill("船")
    await page.keyboard.press("Enter")
    await page.wait_for_url(re.compile("project="))
    await expect(page.get_by_text("资料库是空的")).to_be_visible()
    await drop(page, ".dropzone", "boats.csv", LEDGER)
    await drop(page, ".dropzone", "boats.csv", "Place,Boats\nAldby,1\n")
    await drop(page, ".dropzone", "song.mp3", "la")
    await expect(page.locator(".row", has_text="未添加")).not_to_contain_text("supported")
    await press(page, "两份都保留")
    await expect(page.locator(".row", has_text="就绪")).to_contain_text(["(2).csv", "boats.csv"])
    assert await fits(page)
    await page.get_by_role("tab", name="表格").click()
    await page.get_by_label("查询").fill("SELECT sum(boats) FROM ships")
    await press(page, "执行查询")
    await expect(page.get_by_role("alert")).to_contain_text("无法执行")
    await page.get_by_label("查询").fill("SELECT 6 * 7")
    await press(page, "执行查询")
    await expect(page.locator(".result td")).to_have_text("42")
    assert await fits(page)


async def test_a_preference_is_confirmed_and_later_typing_is_kept(visit):
    page = await visit("#/memory?project=habits&text=xylophone", **PHONE)
    box, row = page.get_by_label("添加偏好"), page.locator(".row", has_text="金额用万元")
    go_on = await held_back(page, "memory")
    await box.fill("金额用万元表示。")
    await press(page, "记住")
    await box.fill("金额用万元表示。日期写全。")
    go_on.set()
    await expect(page.get_by_text("已记住")).to_be_visible()
    await expect(row).to_be_visible()
    await expect(page.get_by_role("searchbox")).to_have_value("")
    await expect(box).to_have_value("日期写全。")
    assert await fits(page)
    await row.get_by_role("button").click()
    await press(page, "忘记")
    await expect(row).to_have_count(0)


async def test_verdicts_belong_to_their_text_however_it_came(visit, web):
    page = await visit("#/audit", **PHONE)
    link = f"{web.url}/web/aldby.example/Aldby"
    box, verdicts = page.get_by_label("报告内容"), page.locator(".findings .hit")
    await drop(page, ".card", "draft.docx", word_file("The ferry employed 7,777 people.", link))
    await expect(box).to_have_value(re.compile(re.escape(link)))
    await press(page, "开始核查")
    await expect(verdicts).to_contain_text(["来源中没有 7,777 这个数字"])
    assert await fits(page)
    await page.reload()
    await expect(verdicts).to_have_count(1)

    await box.fill("")
    await expect(verdicts).to_have_count(0)
    await box.evaluate(
        """(box, link) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", "渡口 closed.");
            clipboardData.setData("text/html", `<p><a href="${link}">渡口</a> closed.</p>`);
            box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
        }""",
        link,
    )
    await expect(box).to_have_value(f"[渡口]({link}) closed.")
    await drop(page, ".card", "draft.pdf", "%PDF-1.7")
    await expect(page.get_by_role("alert")).to_contain_text("只能核查 Word")
    await expect(box).to_have_value(f"[渡口]({link}) closed.")


async def test_health_says_that_the_services_are_down_and_starts_them(visit, server, installed):
    page = await visit("#/health", **PHONE)
    postgres = page.locator(".check", has_text="PostgreSQL")
    await expect(postgres).to_contain_text("运行中")
    await asyncio.to_thread(installed.stack.down)
    await page.reload()
    await expect(postgres).to_contain_text("已被停止")
    await expect(page.get_by_text("一切正常")).to_have_count(0)
    assert await fits(page)
    await press(page, "启动服务")
    await expect(postgres).to_contain_text("运行中")
    await page.goto(f"{server.url}/#/runs/nowhere/report")
    await expect(page.get_by_role("link", name="全部报告")).to_be_visible()
    await page.goto(f"{server.url}/docs")
    await expect(page.get_by_text("/api/runs/{run_id}/events")).to_be_visible()
