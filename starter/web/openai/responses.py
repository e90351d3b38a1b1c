"""The Responses API. A response's id is `resp_` plus its errand's id, so nothing is stored here."""

from collections.abc import AsyncIterator, Iterator
from datetime import UTC, datetime
from itertools import count
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from masthead.errors import MastheadError
from masthead.publishing.message import ChatMessage
from starter.app import errands
from starter.app.errands import ErrandState
from starter.app.session import Session
from starter.web.context import InSession
from starter.web.openai import conversation
from starter.web.openai.conversation import (
    MESSAGE_PREFIX,
    MODEL,
    NO_ERRAND,
    Conversation,
    OpenAiBody,
    ReplyFormat,
    Turn,
    event,
)

router = APIRouter(prefix="/v1/responses", tags=["OpenAI"])

_STATUSES = {"running": "in_progress", "cancelled": "cancelled"}

Json = dict[str, Any]


class TextOptions(BaseModel):
    format: ReplyFormat | None = None


class ResponseBody(OpenAiBody):
    input: str | list[Turn]
    instructions: str | None = None
    background: bool | None = None
    previous_response_id: str | None = None
    max_output_tokens: int | None = None
    text: TextOptions | None = None


@router.post("")
async def create_response(body: ResponseBody, request: Request, session: InSession) -> Response:
    """With `background`, it returns at once. With `previous_response_id`, it asks about that."""
    turns = [Turn(role="user", content=body.input)] if isinstance(body.input, str) else body.input
    earlier = _errand_id(body.previous_response_id or "")
    chat = Conversation(
        body,
        [Turn(role="system", content=body.instructions), *turns],
        body.max_output_tokens,
        body.text.format if body.text else None,
        about=None if earlier == NO_ERRAND else earlier,
    )
    if (chore := chat.chore()) is not None:
        state = ErrandState(
            id=NO_ERRAND, run_id="", status="complete", created_at=datetime.now(UTC)
        )
        first = _response(state, ChatMessage(text=chore))
    else:
        errand_id = await chat.begin(session, request)
        if body.background or body.stream:
            state = await errands.look(session, errand_id)
        else:
            state = await conversation.ending(session, errand_id, request)
        first = await _shown(state, request)
    first |= {"background": bool(body.background), "metadata": body.metadata or {}}
    return _stream(first, session, request) if body.stream else JSONResponse(first)


@router.get("/{response_id}")
async def get_response(
    response_id: str, request: Request, session: InSession, stream: bool = False
) -> Response:
    shown = await _shown(await errands.look(session, _errand_id(response_id)), request)
    return _stream(shown, session, request) if stream else JSONResponse(shown)


@router.post("/{response_id}/cancel")
async def cancel_response(response_id: str, request: Request, session: InSession) -> Json:
    return await _shown(await errands.cancel(session, _errand_id(response_id)), request)


def _errand_id(response_id: str) -> str:
    return response_id.removeprefix("resp_")


async def _shown(state: ErrandState, request: Request) -> Json:
    return _response(state, await conversation.message_of(state, request))


def _response(state: ErrandState, message: ChatMessage | None) -> Json:
    """A parked run shows as failed, so that a client stops polling and reads why."""
    status = "completed" if message else _STATUSES.get(state.status, "failed")
    error = conversation.error_of(conversation.trouble_of(state), "server_error")
    usage = state.usage
    return {
        "id": f"resp_{state.id}",
        "object": "response",
        "created_at": int(state.created_at.timestamp()),
        "model": MODEL,
        "status": status,
        "error": error if status == "failed" else None,
        "output": [_item(state, message)] if message else [],
        "parallel_tool_calls": False,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": usage.tokens_in,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": usage.tokens_out,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": usage.tokens_in + usage.tokens_out,
        },
    }


def _item(state: ErrandState, message: ChatMessage) -> Json:
    annotations = [{"type": "url_citation"} | conversation.citation(s) for s in message.citations]
    return {
        "id": MESSAGE_PREFIX + state.id,
        "type": "message",
        "role": "assistant",
        "status": "completed",
        "content": [{"type": "output_text", "text": message.text, "annotations": annotations}],
    }


def _stream(first: Json, session: Session, request: Request) -> Response:
    """Events get the same numbers on every request, so a client can resume after any of them."""
    after, numbers = request.query_params.get("starting_after", ""), count()

    def numbered(kind: str, fields: Json) -> str:
        number = next(numbers)
        is_known = after.isdecimal() and number <= int(after[:18])
        return "" if is_known else event({"type": kind, "sequence_number": number, **fields}, kind)

    def error_event(error: Json) -> str:
        # OpenAI documents these fields at the top, but its libraries look for them under "error".
        return numbered("error", error | {"type": "error", "error": error})

    begun: Json = {"response": first | {"status": "in_progress", "output": [], "error": None}}

    async def events() -> AsyncIterator[str]:
        yield numbered("response.created", begun)
        yield numbered("response.in_progress", begun)
        last = first
        if first["status"] == "in_progress":
            try:
                async for state in errands.watch(session, _errand_id(first["id"])):  # noqa: B007
                    yield ""
                last = first | await _shown(state, request)
            except MastheadError as error:
                yield error_event(conversation.error_of(str(error), "server_error"))
                return
        for item in last["output"]:
            for kind, fields in _writing(item):
                yield numbered(f"response.{kind}", {"output_index": 0, **fields})
        ending = "completed" if last["status"] == "completed" else "failed"
        yield numbered(f"response.{ending}", {"response": last})
        if last["error"]:  # LangChain JS ignores response.failed, and would end with no text.
            yield error_event(last["error"])

    again = {"type": "response.in_progress", "sequence_number": 1, **begun}
    return conversation.streamed(events(), still_working=event(again, "response.in_progress"))


def _writing(item: Json) -> Iterator[tuple[str, Json]]:
    [part] = item["content"]
    place = {"item_id": item["id"], "content_index": 0}
    yield "output_item.added", {"item": item | {"status": "in_progress", "content": []}}
    yield "content_part.added", place | {"part": part | {"text": "", "annotations": []}}
    yield "output_text.delta", place | {"delta": part["text"], "logprobs": []}
    for index, annotation in enumerate(part["annotations"]):
        added = {"annotation_index": index, "annotation": annotation}
        yield "output_text.annotation.added", place | added
    yield "output_text.done", place | {"text": part["text"], "logprobs": []}
    yield "content_part.done", place | {"part": part}
    yield "output_item.done", {"item": item}
