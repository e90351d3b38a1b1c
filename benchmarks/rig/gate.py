"""What every measured request passes through: the ledger, the faults and the clock."""

from __future__ import annotations

import asyncio
import hashlib
import json
import math
import time
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from benchmarks.rig.corpus import Corpus
from benchmarks.rig.faults import Faults
from benchmarks.rig.ledger import CLIENT_LEFT, DROPPED, Entry, Ledger
from benchmarks.rig.responders import Responder

_NOT_HASHED = {"api_key", "stream", "stream_options", "user", "metadata"}
_OPENAI_KINDS = {"chat", "embedding", "models"}
_ERRORS = {
    "401": (401, "invalid_api_key", "Incorrect API key provided."),
    "403": (403, "forbidden", "Forbidden."),
    "404": (404, "not_found", "Not found."),
    "429": (429, "rate_limit_exceeded", "Rate limit reached."),
    "rpm": (429, "rate_limit_exceeded", "Rate limit reached for requests per minute."),
    "quota": (429, "insufficient_quota", "You exceeded your current quota."),
    "500": (500, "server_error", "The server had an error while processing your request."),
    "503": (503, "service_unavailable", "The service is unavailable."),
}


@dataclass
class Rig:
    corpus: Corpus
    origin: str
    time_scale: float
    responder: Responder
    upstream: str | None
    faults: Faults
    ledger: Ledger = field(default_factory=Ledger)

    def reset(self) -> None:
        self.ledger = Ledger()
        self.faults = Faults()


@dataclass
class Call:
    rig: Rig
    entry: Entry
    body: dict[str, Any]
    arrived: float

    async def until(self, seconds: float) -> None:
        """Wait until `seconds` after arrival, so the rig's own work is not added on top."""
        await asyncio.sleep(self.arrived + seconds * self.rig.time_scale - time.monotonic())

    def error(self, status: int, code: str, message: str) -> web.Response:
        """An error in the shape this kind of service uses."""
        if self.entry.kind in _OPENAI_KINDS:
            category = code if status == 429 or status >= 500 else "invalid_request_error"
            error = {"message": message, "type": category, "param": None, "code": code}
            return web.json_response({"error": error}, status=status)
        if self.entry.kind in {"search", "extract"}:
            status = 432 if code == "insufficient_quota" else status
            return web.json_response({"detail": {"error": message}}, status=status)
        return web.Response(text=f"<h1>{message}</h1>", content_type="text/html", status=status)


RIG = web.AppKey("rig", Rig)
_CALL = web.RequestKey("call", Call)


def call_of(request: web.Request) -> Call:
    call: Call = request[_CALL]
    return call


@web.middleware
async def gate(request: web.Request, handler: Handler) -> web.StreamResponse:
    kind = request.match_info.route.name
    if kind is None:
        return await handler(request)
    rig, arrived = request.app[RIG], time.monotonic()
    ledger, start = rig.ledger, rig.ledger.now()
    body = await _read_body(request)
    hashed = {key: value for key, value in (body or {}).items() if key not in _NOT_HASHED}
    digest = hashlib.sha256(json.dumps([request.path, hashed], sort_keys=True).encode())
    entry = Entry(kind, digest.hexdigest()[:16], start, model=hashed.get("model"))
    ledger.entries.append(entry)
    call = request[_CALL] = Call(rig, entry, body or {}, arrived)
    try:
        if body is None:
            response: web.StreamResponse = call.error(400, "invalid_json", "Send a JSON object.")
        else:
            response = await _serve(request, call, handler)
        entry.status = entry.status or response.status
        return response
    except (asyncio.CancelledError, ConnectionResetError):
        entry.status = entry.status or CLIENT_LEFT
        raise
    finally:
        entry.status = entry.status or 500
        entry.end = ledger.now()


async def _read_body(request: web.Request) -> dict[str, Any] | None:
    if request.method != "POST":
        return dict(request.query)
    try:
        body = await request.json()
    except ValueError:
        return None
    return body if isinstance(body, dict) else None


async def _serve(request: web.Request, call: Call, handler: Handler) -> web.StreamResponse:
    fault, retry_after = call.rig.faults.draw(call.entry.kind, call.entry.hash)
    call.entry.fault = fault
    if fault in {"hang", "drop"}:
        if fault == "hang":
            await asyncio.sleep(call.rig.faults.hang_seconds)
        call.entry.status = DROPPED
        if request.transport:
            request.transport.abort()
        return web.Response()
    if fault in _ERRORS:
        response = call.error(*_ERRORS[fault])
        if fault in {"429", "rpm"}:
            response.headers["Retry-After"] = str(math.ceil(retry_after))
        return response
    return await handler(request)
