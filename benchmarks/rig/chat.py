"""OpenAI-compatible chat completions with a fixed latency model."""

from __future__ import annotations

import json
import time
from typing import Any

import aiohttp
from aiohttp import web

from benchmarks.rig.gate import Call, call_of
from benchmarks.rig.replies import Reply
from benchmarks.rig.text import count_tokens

BASE_SECONDS = 0.5
INPUT_TOKENS_PER_SECOND = 20_000
OUTPUT_TOKENS_PER_SECOND = 80
TOKENS_PER_MESSAGE = 4
CHUNK_CHARS = 64


def input_tokens(body: dict[str, Any]) -> int:
    parts = [body.get("tools"), body.get("response_format")]
    for message in body["messages"]:
        content = message.get("content")
        parts += [p.get("text") for p in content] if isinstance(content, list) else [content]
        parts.append(message.get("tool_calls"))
    texts = (p if isinstance(p, str) else json.dumps(p, ensure_ascii=False) for p in parts if p)
    return count_tokens("".join(texts)) + TOKENS_PER_MESSAGE * len(body["messages"])


async def models(request: web.Request) -> web.Response:
    model = {"id": "rig", "object": "model", "created": 0, "owned_by": "rig"}
    return web.json_response({"object": "list", "data": [model]})


async def complete(request: web.Request) -> web.StreamResponse:
    call = call_of(request)
    body, entry = call.body, call.entry
    messages = body.get("messages")
    if not isinstance(messages, list) or not messages or {type(m) for m in messages} != {dict}:
        return call.error(400, "invalid_value", "messages must be a non-empty array of objects.")
    entry.tokens_in = input_tokens(body)
    if 0 < (window := call.rig.faults.context_window) < entry.tokens_in:
        entry.fault = "context_window"
        return call.error(
            400,
            "context_length_exceeded",
            (
                f"This model's maximum context length is {window} tokens. However, your messages "
                f"resulted in {entry.tokens_in} tokens. Please reduce the length of the messages."
            ),
        )
    reply = await _ask_upstream(request, call) if call.rig.upstream else _ask_responder(call)
    if isinstance(reply, web.Response):
        return reply
    if entry.fault and not reply.spoil(entry.fault):
        entry.fault = None
    entry.tokens_out = entry.tokens_out or reply.tokens
    reading = writing = 0.0
    if not call.rig.upstream:
        reading = BASE_SECONDS + entry.tokens_in / INPUT_TOKENS_PER_SECOND
        writing = entry.tokens_out / OUTPUT_TOKENS_PER_SECOND
    if body.get("stream"):
        return await _stream(request, call, reply, reading, writing)
    await call.until(reading + writing)
    message: dict[str, Any] = {"role": "assistant", "content": reply.content, "refusal": None}
    if reply.tool_calls:
        message["tool_calls"] = reply.tool_calls
    choice = {"index": 0, "message": message, "finish_reason": reply.finish_reason}
    return web.json_response(_envelope(call, "chat.completion", [choice]) | _usage(call))


def _ask_responder(call: Call) -> Reply:
    answer = call.rig.responder(call.body)
    answer = {"content": answer} if isinstance(answer, str) else answer
    call.entry.label = answer.get("label")
    reply = Reply.from_responder(answer, call.entry.hash)
    limit = call.body.get("max_completion_tokens") or call.body.get("max_tokens")
    if limit and reply.tokens > limit:
        reply.cut(limit / reply.tokens)
    return reply


async def _ask_upstream(request: web.Request, call: Call) -> Reply | web.Response:
    url = f"{(call.rig.upstream or '').rstrip('/')}/chat/completions"
    body = {k: v for k, v in call.body.items() if k not in {"stream", "stream_options"}}
    headers = {k: request.headers[k] for k in ["Authorization"] if k in request.headers}
    try:
        async with aiohttp.request(
            "POST", url, json=body, headers=headers, timeout=aiohttp.ClientTimeout(total=None)
        ) as response:
            if response.status != 200:
                kept = {k: response.headers[k] for k in ["Retry-After"] if k in response.headers}
                return web.Response(
                    body=await response.read(),
                    status=response.status,
                    content_type=response.content_type,
                    headers=kept,
                )
            answer = await response.json()
    except aiohttp.ClientError as error:
        return call.error(502, "bad_gateway", f"The upstream server failed: {error}")
    usage, choice = answer.get("usage") or {}, answer["choices"][0]
    call.entry.tokens_in = usage.get("prompt_tokens", call.entry.tokens_in)
    call.entry.tokens_out = usage.get("completion_tokens", 0)
    message = choice["message"]
    return Reply(message.get("content"), message.get("tool_calls") or [], choice["finish_reason"])


async def _stream(
    request: web.Request, call: Call, reply: Reply, reading: float, writing: float
) -> web.StreamResponse:
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})

    async def send(choices: list[dict[str, Any]], **extra: Any) -> None:
        chunk = _envelope(call, "chat.completion.chunk", choices) | extra
        await response.write(f"data: {json.dumps(chunk)}\n\n".encode())

    async def send_delta(delta: dict[str, Any], finish_reason: str | None = None) -> None:
        await send([{"index": 0, "delta": delta, "finish_reason": finish_reason}])

    deltas: list[dict[str, Any]] = [{"content": piece} for piece in _pieces(reply.content or "")]
    for index, tool_call in enumerate(reply.tool_calls):
        function = tool_call["function"]
        opening = tool_call | {"index": index, "function": function | {"arguments": ""}}
        deltas.append({"tool_calls": [opening]})
        deltas += [
            {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
            for piece in _pieces(function["arguments"])
        ]
    await call.until(reading)
    await response.prepare(request)
    await send_delta({"role": "assistant", "content": ""})
    for number, delta in enumerate(deltas, 1):
        await call.until(reading + writing * number / len(deltas))
        await send_delta(delta)
    call.entry.status = 200  # The reply is whole, even if the client leaves before the trailer.
    await send_delta({}, reply.finish_reason)
    if (call.body.get("stream_options") or {}).get("include_usage"):
        await send([], **_usage(call))
    await response.write_eof(b"data: [DONE]\n\n")
    return response


def _pieces(text: str) -> list[str]:
    return [text[i : i + CHUNK_CHARS] for i in range(0, len(text), CHUNK_CHARS)]


def _envelope(call: Call, kind: str, choices: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "id": f"chatcmpl-{call.entry.hash}",
        "object": kind,
        "created": int(time.time()),
        "model": call.entry.model,
        "choices": choices,
    }


def _usage(call: Call) -> dict[str, Any]:
    read, written = call.entry.tokens_in, call.entry.tokens_out
    return {
        "usage": {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
        }
    }
