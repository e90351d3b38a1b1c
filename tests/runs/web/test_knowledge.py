"""Library, Memory, Audit and Health in the browser."""

import re

from playwright.async_api import expect

from tests.runs.web.browsing import IN_BROWSER, LEDGER, PHONE, drop, press

pytestmark = IN_BROWSER


async def test_the_rest_of_the_app_in_chinese_on_a_phone(visit, server, web, finished):
    page = await visit(**PHONE)

    async def go(name):
        assert await page.evaluate("document.documentElement.scrollWidth") == 390
        await page.get_by_role("link", name=name, exact=True).click()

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
    await page.get_by_label("项目", exact=True).select_option("shared")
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
