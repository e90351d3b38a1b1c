"""The real `masthead serve`, used through Chromium and over HTTP. All tests share one of each."""

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from benchmarks import harness
from benchmarks.rig.corpus import Doc
from tests.runs.conftest import Masthead
from tests.runs.web.browsing import LEDGER, client_of, finish
from tests.runs.world import World, pages

SCRIPT = "<img src=x onerror=document.title='ran'><script>document.title='ran'</script>"
PATIENCE = 90_000


@pytest.fixture(scope="session")
def web(worlds):
    """The server's world. Every page of it has a script in its title and after each paragraph."""
    worlds.append(World())
    spoil = lambda text: text.replace("\n\n", f" {SCRIPT}\n\n")  # noqa: E731
    worlds[-1].publish([Doc(d.id, d.host, f"{d.title} {SCRIPT}", spoil(d.text)) for d in pages()])
    return worlds[-1]


@pytest.fixture(autouse=True)
def _unscripted(web):
    yield
    web.script.clear()
    web.faults()


@pytest.fixture(scope="session")
def server(tmp_path_factory, installed, web):
    with harness.Server(Masthead(tmp_path_factory.mktemp("web"), installed, web)) as running:
        yield running


@pytest_asyncio.fixture(loop_scope="session")
async def api(server):
    async with client_of(server) as client:
        yield client


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def finished(server):
    """The id of a finished run with two sections and a file. No test may change it."""
    async with client_of(server) as api:
        return await finish(api, {"boats.csv": LEDGER}, sections=2, words=240, project="shared")


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser(chromium):
    async with async_playwright() as playwright:
        expect.set_options(timeout=PATIENCE)
        yield await playwright.chromium.launch(executable_path=chromium)
        expect.set_options(timeout=None)


@pytest_asyncio.fixture(loop_scope="session")
async def visit(browser, server):
    """Opens a place such as "#/library", signed in, or else a whole address as a stranger.

    No page may fail, lack words, break its own policy, or ask another server for anything.
    With `beside`, the new page is another tab of that page's browser.
    """
    faults = []

    def heard(message):
        if "Policy" in message.text or message.text.startswith("No words"):
            faults.append(message.text)

    async def open_page(place="#/", beside=None, **device):
        context = beside.context if beside else await browser.new_context(**device)
        page = await context.new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", faults.append)
        page.on("console", heard)
        address = server.link + place if place.startswith("#") else place
        own = "/".join(address.split("/")[:3])
        page.on("request", lambda r: own in r.url or faults.append(r.url))
        await page.goto(address)
        return page

    yield open_page
    for context in browser.contexts:
        await context.close()
    assert faults == []
