"""The API, as a program uses it."""

import asyncio
import json

from tests.runs.web.browsing import (
    IN_BROWSER,
    LEDGER,
    SMALL,
    UPLOADED,
    events,
)
from tests.runs.world import TOPIC

pytestmark = IN_BROWSER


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
