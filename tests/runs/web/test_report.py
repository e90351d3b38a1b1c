"""Reading a report in the browser."""

from playwright.async_api import expect

from tests.runs.web.browsing import IN_BROWSER, PHONE, finish, press
from tests.runs.world import body

pytestmark = IN_BROWSER


async def test_an_analyst_reads_asks_and_rewrites(visit, web, api):
    run_id = await finish(api, sections=2, words=240)
    report = (await api.get(f"/runs/{run_id}/report.json")).json()
    heading = body(report)[1]["heading"]
    page = await visit(f"#/runs/{run_id}")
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
    await page.locator(".section-head", has_text=heading).get_by_role("button").click()
    await page.get_by_label("What should change?").fill("Keep one sentence.")
    await press(page, "Rewrite")
    await page.get_by_role("link", name="See what changed").click()
    assert heading in web.asked("draft")[-1]
    await page.locator(".changes a.before").first.click()
    await expect(page.get_by_text("This is an earlier version.")).to_be_visible()
    await expect(page.locator(".chosen")).to_be_in_viewport()


async def test_the_evidence_on_a_phone(visit, finished):
    page = await visit(f"#/runs/{finished}", **PHONE)
    await page.locator(".claim").last.click()
    await expect(page.locator(".panel mark").first).to_be_in_viewport()
    chosen, panel = [await page.locator(name).bounding_box() for name in (".chosen", ".panel")]
    assert chosen["y"] + chosen["height"] < panel["y"]
    await press(page, "关闭")
    await expect(page.locator(".panel mark").first).to_be_hidden()
