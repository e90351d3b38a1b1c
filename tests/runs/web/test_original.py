"""From a sentence to the original, in the web app and in the zip."""

import zipfile

import httpx
from playwright.async_api import expect

from tests.runs.test_originals import filing
from tests.runs.web.browsing import IN_BROWSER, PHONE, finish, fits, press
from tests.runs.world import pages

pytestmark = IN_BROWSER


async def cited_claim(api, run_id):
    report = (await api.get(f"/runs/{run_id}/report.json")).json()
    return next(claim for claim in report["claims"] if claim["spans"]), report


async def test_a_citation_opens_the_marked_page_online_and_offline(api, server, visit, tmp_path):
    data = filing(pages()[1].text.replace("Brenn", "Pagewick"))
    run_id = await finish(api, {"年报.pdf": data}, web=False)
    claim, report = await cited_claim(api, run_id)
    page = await visit(f"#/runs/{run_id}/report")
    await page.locator(f'[data-claim="{claim["id"]}"]').first.click()
    await press(page, "Open the original")

    # The passage's paler tint comes with the marks on its words.
    await expect(page.locator(".original .around").first).to_be_visible()
    words, around = (page.locator(f".original .{kind}").first for kind in ("words", "around"))
    await expect(words).to_be_in_viewport()
    assert (await words.bounding_box())["height"] < (await around.bounding_box())["height"]
    await press(page, "Next page")
    await expect(page.get_by_alt_text("Page 2 of 2")).to_be_visible()
    await expect(words).to_be_hidden()
    async with page.expect_download() as saving:
        await page.locator(".original").get_by_role("button", name="Download").click()
    saved = await saving.value
    assert saved.suggested_filename == "年报.pdf" and (await saved.path()).read_bytes() == data
    await page.keyboard.press("Escape")
    await expect(page.get_by_role("button", name="Open the original").last).to_be_focused()

    source = f"/runs/{run_id}/sources/{report['sources'][0]['id']}"
    assert (await api.get(f"{source}/pages/3")).status_code == 404
    assert (await api.get(f"{source}/file")).headers["content-type"] == "application/octet-stream"
    async with httpx.AsyncClient(base_url=f"{server.url}/api") as stranger:
        for path in ("file", "text", "pages/1"):
            assert (await stranger.get(f"{source}/{path}")).status_code == 401

    (tmp_path / "report.zip").write_bytes((await api.get(f"/runs/{run_id}/report.zip")).content)
    with zipfile.ZipFile(tmp_path / "report.zip") as archive:
        archive.extractall(tmp_path)
    offline = await page.context.new_page()
    await offline.goto((tmp_path / "report.html").as_uri())
    await offline.locator(f'a[data-claim="{claim["id"]}"]').first.click()
    await offline.get_by_role("link", name="Open the original").first.click()
    await expect(offline.locator("section:has(:target) h2")).to_have_text(claim["text"])
    await expect(offline.locator(".words:target")).to_be_in_viewport()
    await expect(offline.locator("figure:has(:target) img")).to_have_js_property(
        "naturalWidth", 1500
    )


async def test_a_web_page_opens_in_full_at_the_passage_and_stays_text(api, finished, visit):
    claim, report = await cited_claim(api, finished)
    span = claim["spans"][0]
    text = next(each["text"] for each in report["passages"] if each["id"] == span["passage"])
    page = await visit(f"#/runs/{finished}/report", **PHONE)
    await page.locator(f'[data-claim="{claim["id"]}"]').first.click()
    await page.get_by_role("button", name="查看原件").first.click()
    mark = page.locator(".original .cited mark").first
    await expect(mark).to_have_text(text[span["start"] : span["end"]])
    await expect(mark).to_be_in_viewport()
    assert len(await page.locator(".original article").inner_text()) > 3 * len(text)
    assert await page.locator(".original :is(img, script)").count() == 0 and await fits(page)
