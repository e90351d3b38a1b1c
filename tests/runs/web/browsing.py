"""What the tests of the web app do again and again."""

import json
import re

import httpx
import pytest

from tests.runs.world import TOPIC

# One browser serves every test, and it belongs to the event loop that started it.
IN_BROWSER = pytest.mark.asyncio(loop_scope="session")
PHONE = {"locale": "zh-CN", "viewport": {"width": 390, "height": 844}}
SMALL = {"sections": 1, "words": 60, "formats": "md"}
LEDGER = b"Place,Boats\nAldby,12\nBrenn,30\n"
UPLOADED = "SELECT name, path FROM documents WHERE collection = %s"


def client_of(server):
    return httpx.AsyncClient(base_url=f"{server.url}/api", headers=server.headers, timeout=180)


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).last.click()


async def drop(page, selector, name, content):
    """Drop a file, whose content is text or bytes."""
    data = content.encode() if isinstance(content, str) else content
    files = await page.evaluate_handle(
        """([name, bytes]) => {
            const files = new DataTransfer();
            files.items.add(new File([new Uint8Array(bytes)], name));
            return files;
        }""",
        [name, list(data)],
    )
    await page.dispatch_event(selector, "drop", {"dataTransfer": files})


async def fits(page):
    """Whether the page needs no scrolling sideways."""
    return await page.evaluate("document.documentElement.scrollWidth <= innerWidth")


async def events(api, run_id, after=None):
    headers = {"Last-Event-ID": after} if after else {}
    blocks = (await api.get(f"/runs/{run_id}/events", headers=headers)).text.split("\n\n")
    fields = [dict(re.findall(r"(?m)^(event|id|data): (.*)", block)) for block in blocks]
    return [event | {"data": json.loads(event["data"])} for event in fields if event]


async def start(api, files=None, **options):
    """Start a small run, and give its id. `files` maps names to contents."""
    request = json.dumps(SMALL | {"question": TOPIC} | options)
    parts = [("request", (None, request)), *(("files", each) for each in (files or {}).items())]
    answer = await api.post("/runs", files=parts)
    assert answer.status_code == 201, answer.text
    return answer.json()["run_id"]


async def finish(api, files=None, **options):
    run_id = await start(api, files, **options)
    await events(api, run_id)
    return run_id
