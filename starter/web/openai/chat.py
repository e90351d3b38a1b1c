"""The list of models, and chat completions."""

import time
from collections.abc import AsyncIterator
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from masthead.errors import MastheadError
from masthead.models.report import Usage
from masthead.publishing.message import ChatMessage
from starter.app import errands
from starter.app.session import Session
from starter.web.context import InSession
from starter.web.failures import failure
from starter.web.openai import conversation
from starter.web.openai.conversation import (
    MODEL,
    NO_ERRAND,
    Conversation,
    OpenAiBody,
    ReplyFormat,
    Turn,
    event,
)

router = APIRouter(prefix="/v1", tags=["OpenAI"])

_CARD = {"id": MODEL, "object": "model", "created": 0, "owned_by": MODEL}


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatBody(OpenAiBody):
    messages: list[Turn]
    max_tokens: int | None = None
    max_completion_tokens: int | None = None
    response_format: ReplyFormat | None = None
    stream_options: StreamOptions | None = None


@router.get("/models")
async def list_models() -> dict[str, Any]:
    return {"object": "list", "data": [_CARD]}


@router.get("/models/{name}")
async def get_model(name: str) -> dict[str, Any]:
    conversation.require_model(name)
    return _CARD


@router.post("/chat/completions")
async def complete_chat(body: ChatBody, request: Request, session: InSession) -> Response:
    """The report on the last question or, if the chat holds a report, an answer from it."""
    most_tokens = body.max_completion_tokens or body.max_tokens
    chat = Conversation(body, body.messages, most_tokens, body.response_format)
    chore = chat.chore()
    reply = _Reply(body, NO_ERRAND if chore is not None else await chat.begin(session, request))
    if body.stream:
        return conversation.streamed(reply.chunks(session, request, chore), reply.empty_chunk())
    if chore is not None:
        return reply.whole(ChatMessage(text=chore), Usage())
    state = await conversation.ending(session, reply.errand_id, request)
    if message := await conversation.message_of(state, request):
        return reply.whole(message, state.usage)
    refusal = failure(409, conversation.trouble_of(state))
    refusal.headers["x-should-retry"] = "false"  # OpenAI's clients otherwise retry a 409 at once.
    return refusal


class _Reply:
    def __init__(self, body: ChatBody, errand_id: str) -> None:
        self.errand_id = errand_id
        self._counts = bool(body.stream_options and body.stream_options.include_usage)
        self._head = {"id": f"chatcmpl-{errand_id}", "created": int(time.time()), "model": MODEL}

    def whole(self, message: ChatMessage, usage: Usage) -> Response:
        said = {"role": "assistant", "refusal": None, **_content(message)}
        choice = {"index": 0, "message": said, "finish_reason": "stop"}
        return JSONResponse(
            self._head | {"object": "chat.completion", "choices": [choice], "usage": _usage(usage)}
        )

    async def chunks(
        self, session: Session, request: Request, chore: str | None
    ) -> AsyncIterator[str]:
        """Sends progress as the model's thinking, and the text only once it has been checked."""
        yield self._delta({"role": "assistant", "content": ""})
        message, usage = ChatMessage(text=chore or ""), Usage()
        try:
            if chore is None:
                told: set[str] = set()
                async for state in errands.watch(session, self.errand_id):
                    news = "".join(f"{line}\n\n" for line in state.doing if line not in told)
                    told.update(state.doing)
                    yield self._delta({"reasoning_content": news}) if news else ""
                if not (written := await conversation.message_of(state, request)):
                    raise MastheadError(conversation.trouble_of(state))
                message, usage = written, state.usage
        except MastheadError as error:
            yield event({"error": conversation.error_of(str(error), "stopped")})
            return
        yield self._delta(_content(message))
        yield self._delta({}, finish="stop")
        if self._counts:
            yield self._chunk(choices=[], usage=_usage(usage))
        yield "data: [DONE]\n\n"

    def empty_chunk(self) -> str:
        return self._delta({"content": ""})

    def _delta(self, delta: dict[str, Any], finish: str | None = None) -> str:
        return self._chunk(choices=[{"index": 0, "delta": delta, "finish_reason": finish}])

    def _chunk(self, **fields: Any) -> str:
        return event(self._head | {"object": "chat.completion.chunk", **fields})


def _content(message: ChatMessage) -> dict[str, Any]:
    annotations = [
        {"type": "url_citation", "url_citation": conversation.citation(span)}
        for span in message.citations
    ]
    return {"content": message.text, "annotations": annotations}


def _usage(usage: Usage) -> dict[str, int]:
    return {
        "prompt_tokens": usage.tokens_in,
        "completion_tokens": usage.tokens_out,
        "total_tokens": usage.tokens_in + usage.tokens_out,
    }
