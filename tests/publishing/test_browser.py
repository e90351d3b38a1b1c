"""The HTML, driven in Chromium."""

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from masthead.publishing.formats import publish
from tests.publishing.samples import ENGLISH

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def visit(chromium, tmp_path_factory):
    file = tmp_path_factory.mktemp("html") / "report.html"
    file.write_bytes(publish(ENGLISH, "html"))
    unexpected = []

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)

        async def open_page(**device):
            for earlier in browser.contexts:
                await earlier.close()
            page = await browser.new_page(**device)
            page.on("request", lambda r: r.url == file.as_uri() or unexpected.append(r.url))
            page.on("console", lambda message: unexpected.append(message.text))
            page.on("pageerror", unexpected.append)
            await page.goto(file.as_uri())
            return page

        yield open_page
        await browser.close()
    assert unexpected == []


def citation(page, claim):
    return page.locator(f'a[data-claim="{claim}"]').first


async def test_pointing_at_a_citation_shows_the_passage_with_its_words_marked(visit):
    page = await visit()
    card = page.get_by_role("dialog")
    await expect(card).to_be_hidden()
    await citation(page, "c1").hover()
    await expect(card).to_contain_text("Supported by what it cites")
    await expect(card).to_contain_text("The market had a strong year.")
    await expect(card.locator("mark")).to_have_text(ENGLISH.claims[0].quote)
    await page.mouse.move(0, 0)
    await expect(card).to_be_hidden()

    await citation(page, "c12").click()
    await page.mouse.move(0, 0)
    await expect(card).to_contain_text("1,200 + 300 = 1,500")
    await expect(card).to_be_in_viewport(ratio=1)


async def test_the_keyboard_opens_enters_and_closes_a_passage(visit):
    page = await visit()
    card = page.get_by_role("dialog")
    await page.keyboard.press("Tab")
    await expect(card.locator("mark")).to_have_text(ENGLISH.claims[0].quote)
    await page.keyboard.press("Enter")
    await page.keyboard.press("Tab")
    await expect(card.get_by_role("link")).to_be_focused()
    await page.keyboard.press("Escape")
    await expect(card).to_be_hidden()
    await expect(citation(page, "c1")).to_be_focused()
    await page.keyboard.press("Tab")
    await expect(card).to_contain_text("the report's own reasoning")


async def test_a_tap_opens_a_passage_on_a_phone(visit):
    page = await visit(viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True)
    card = page.get_by_role("dialog")
    assert await page.evaluate("document.documentElement.scrollWidth") == 360
    await citation(page, "c10").tap()
    await expect(card).to_contain_text("The sources disagree")
    await expect(card.locator("mark")).to_contain_text(["14 weeks", "9 weeks"])
    await expect(card).to_be_in_viewport(ratio=1)
    await card.get_by_role("button", name="Close").tap()
    await expect(card).to_be_hidden()


async def test_supported_derived_and_disputed_claims_look_different(visit):
    page = await visit()
    look = "a => getComputedStyle(a).color + getComputedStyle(a).backgroundColor"
    looks = {await citation(page, claim).evaluate(look) for claim in ("c1", "c10", "c12")}
    assert len(looks) == 3


async def test_without_scripts_a_citation_leads_to_the_appendix(visit):
    page = await visit(java_script_enabled=False)
    await citation(page, "c4").click()
    await expect(page.locator(":target")).to_contain_text("Peak load will exceed capacity")
