"""Reading a report in the browser."""

from playwright.async_api import expect

from starter.web.reading import view_of
from tests.publishing.samples import ENGLISH
from tests.runs.web.browsing import IN_BROWSER, PHONE, events, finish, fits, press

pytestmark = IN_BROWSER


async def test_a_sentence_leads_to_its_evidence_and_back_by_keyboard(visit, api, finished):
    report = (await api.get(f"/runs/{finished}/report.json")).json()
    page = await visit(f"#/runs/{finished}/report")
    await page.locator(".claim").first.click()
    await page.keyboard.press("ArrowDown")
    claim, evidence = report["claims"][1], page.locator(".pane.evidence")
    await expect(evidence.locator(".claimed")).to_have_text(claim["text"])
    assert "".join(await evidence.locator("mark").all_text_contents()) == claim["quote"]
    await expect(evidence.locator(".votes").last).to_contain_text("ReviewerApproved")

    await page.keyboard.press("Enter")
    await expect(evidence.locator(".backing")).to_be_focused()
    await evidence.get_by_role("button", name="Show the whole passage").press("Enter")
    await expect(evidence.get_by_role("button", name="Show less")).to_be_focused()
    await expect(evidence.locator(".origin h3")).to_contain_text("<img src=x")
    await expect(evidence.locator("blockquote")).to_contain_text("<script>")
    assert await page.locator("main img, main script").count() == 0
    assert await page.title() != "ran"
    await page.keyboard.press("Escape")
    await expect(page.locator(f'[data-claim="{claim["id"]}"]')).to_be_focused()

    await page.get_by_label("Download").press("Enter")
    async with page.expect_download() as download:
        await page.get_by_role("button", name="Word").press("Enter")
    assert (await (await download.value).path()).read_bytes().startswith(b"PK")
    await expect(page.get_by_label("Download")).to_be_focused()

    await page.get_by_label("More", exact=True).press("Enter")
    await page.get_by_role("button", name="Refresh").press("Enter")
    await expect(page.get_by_role("dialog")).to_be_visible()
    await page.keyboard.press("Escape")
    await expect(page.get_by_label("More", exact=True)).to_be_focused()


async def test_links_and_downloads_after_a_rewrite(visit, web, api):
    run_id = await finish(api, sections=2, words=240)
    before = (await api.get(f"/runs/{run_id}/report.json")).json()
    tab = await visit(f"#/runs/{run_id}/report")
    await expect(tab.locator(".claim").first).to_be_visible()
    web.script["draft"] = lambda reply, user: reply.partition("]")[0] + "]."
    await api.post(f"/runs/{run_id}/redo", json={"section": "1", "instruction": "One sentence."})
    await events(api, run_id)
    after = (await api.get(f"/runs/{run_id}/report.json")).json()
    texts = {claim["text"] for claim in after["claims"]}
    gone = next(claim for claim in before["claims"] if claim["text"] not in texts)
    kept = [claim for claim in before["claims"] if claim["section"] == 2][-1]

    await tab.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    await expect(tab.get_by_text("This is an earlier version.")).to_be_visible()
    await expect(tab.locator(".prose")).to_contain_text(gone["text"])
    await tab.get_by_role("link", name="Read the latest").click()
    await expect(tab.locator(".prose")).not_to_contain_text(gone["text"])

    page = await visit(f"#/runs/{run_id}/report?claim={kept['id']}")
    await expect(page.locator(".chosen")).to_contain_text(kept["text"])
    await expect(page.locator(".chosen")).to_be_in_viewport()

    async def downloaded():
        await page.get_by_label("Download").click()
        async with page.expect_download() as download:
            await page.get_by_role("button", name="Markdown").click()
        return (await download.value).suggested_filename

    names = [await downloaded()]
    await page.goto(page.url.replace(f"={kept['id']}", f"={gone['id']}"))
    await expect(page.locator(".gone")).to_contain_text(gone["text"])
    await expect(page.locator(".chosen")).to_have_count(0)
    await page.get_by_role("link", name="See it in version 1").click()
    await expect(page.locator(".chosen")).to_contain_text(gone["text"])
    await expect(page.get_by_text("This is an earlier version.")).to_be_visible()
    names.append(await downloaded())
    assert [name.rpartition(" ")[2] for name in names] == ["v2.md", "v1.md"]

    await page.get_by_role("link", name="Read the latest").click()
    await page.get_by_role("link", name="See what changed").click()
    await page.locator(".changes a.before").first.click()
    await expect(page.locator(".chosen")).to_be_in_viewport()


async def test_the_evidence_and_a_chart_on_a_phone(visit, finished):
    page = await visit(f"#/runs/{finished}/report", **PHONE)
    await page.locator(".claim").last.click()
    await expect(page.locator(".panel mark").first).to_be_in_viewport()
    await page.wait_for_function(
        """() => document.querySelector(".chosen").getBoundingClientRect().bottom
            < document.querySelector(".panel").getBoundingClientRect().top"""
    )
    await expect(page.locator(".toolbar")).to_be_in_viewport()
    await press(page, "关闭")
    await expect(page.locator(".panel mark").first).to_be_hidden()

    # The model of these tests draws no chart, so the page is sent a sample that has two.
    sample = view_of(ENGLISH).model_dump(mode="json")
    await page.route("**/reading*", lambda route: route.fulfill(json=sample))
    await page.reload()
    charts = page.locator("figure svg:visible")
    await expect(charts).to_have_count(2)
    for chart in await charts.all():
        box = await chart.bounding_box()
        assert 340 <= box["width"] <= 390 - box["x"]  # Whole, and its letters no smaller.
    assert await fits(page)
