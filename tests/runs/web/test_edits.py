"""A report is edited in the browser: by mouse and by keyboard, and by two people at once."""

from playwright.async_api import expect

from tests.runs.web.browsing import IN_BROWSER, PHONE, finish, fits, press
from tests.runs.world import CHINESE_TOPIC

pytestmark = IN_BROWSER


async def body_of(api, run_id):
    lines = (await api.get(f"/runs/{run_id}/edits")).json()["lines"]
    start = next(place for place, line in enumerate(lines) if line["id"] == "s-1")
    return [line for line in lines[start:] if line["kind"] == "sentence"]


def line(page, id):
    return page.locator(f'[data-line="{id}"]')


async def retype(page, id, text):
    await line(page, id).click()
    await page.locator(".line-form textarea").fill(text)


async def test_editing_citing_undoing_and_a_conflict(api, visit, web):
    run_id = await finish(api, words=120)
    first, second, third, *_ = await body_of(api, run_id)
    page = await visit(f"#/runs/{run_id}/report")

    # By keyboard, from the report's text. What is typed outlives a reload.
    await page.locator(f'[data-claim="{first["id"]}"]').press("e")
    field = page.locator(".line-form textarea")
    await expect(field).to_be_focused()
    reworded = f"Indeed: {first['text']}"
    await field.fill(reworded)
    await page.reload()
    await expect(field).to_have_value(reworded)
    await field.press("Enter")
    await expect(line(page, first["id"])).to_have_text(f"{reworded} supported")
    await expect(line(page, first["id"])).to_be_focused()

    # Words that fail are kept and marked, and passages are offered.
    false = "The Aldby ferry employed 98,765 <b>people</b>."
    await retype(page, second["id"], false)
    await press(page, "Save")
    await expect(line(page, second["id"])).to_have_text(f"{false} not supported")
    await expect(page.locator(".verdicts")).to_contain_text("do not give this figure: 98,765")
    await press(page, "Cite this")
    await expect(page.locator(".editor .toolbar")).to_contain_text("Version 4")
    await press(page, "Undo")
    await expect(page.locator(".editor .toolbar")).to_contain_text("Version 5")
    await press(page, "Undo")
    await expect(line(page, second["id"])).to_have_text(second["text"])

    await line(page, second["id"]).click()
    await page.keyboard.press("Escape")
    await page.keyboard.press("Alt+ArrowUp")
    await expect(page.locator(".editor .toolbar")).to_contain_text("Version 7")
    assert [each["id"] for each in await body_of(api, run_id)][:2] == [second["id"], first["id"]]

    # Somebody else saves the same sentence while this one is being typed.
    await retype(page, third["id"], "Mine is about the lake.")
    change = {"action": "change", "line": third["id"], "text": "Theirs is about the lake."}
    assert (await api.post(f"/runs/{run_id}/edits", json={"changes": [change]})).is_success
    await press(page, "Save")
    await expect(page.locator(".conflict .quoted")).to_have_text(
        ["Theirs is about the lake.", "Mine is about the lake."]
    )
    await press(page, "Keep this one")
    await expect(line(page, third["id"])).to_contain_text("Mine is about the lake.")
    await expect(page.locator(".editor")).not_to_contain_text("Theirs")

    await press(page, "Done")
    await expect(page.locator(f'[data-claim="{first["id"]}"]')).to_contain_text(reworded)


async def test_on_a_phone_an_edit_that_cannot_be_checked_is_kept_and_checked_later(api, visit, web):
    run_id = await finish(api, question=CHINESE_TOPIC, words=120)
    first, second, *_ = await body_of(api, run_id)
    page = await visit(f"#/runs/{run_id}/report", **PHONE)
    await press(page, "编辑")

    web.script["check"] = lambda reply, user: "不行。"
    await line(page, first["id"]).click()
    await press(page, "在后面添加")
    added = f"此外，{second['text']}"
    await page.get_by_label("新增文字").fill(added)
    assert await fits(page)
    await press(page, "保存")
    await expect(page.get_by_text("已保存但未核对的编辑：1 处。")).to_be_visible()
    await expect(page.locator(".line.user")).to_have_text(f"{added} 未核对")

    web.script.clear()
    await press(page, "现在核对")
    await expect(page.locator(".line.user")).to_have_text(f"{added} 有来源支持")
    assert await fits(page)
