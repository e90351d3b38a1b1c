"""What both of OpenAI's APIs share: from messages to an errand, and from its end to a message."""

import asyncio
import json
import re
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from fastapi import Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from masthead.errors import InputError
from masthead.publishing.message import ChatMessage, CitedSpan, as_message
from masthead.settings.files import validated
from masthead.settings.options import MAX_GUIDELINE_CHARACTERS, RunOptions
from masthead.text import one_line
from starter.app import errands
from starter.app.errands import ErrandState
from starter.app.errors import NotFound
from starter.app.session import Session
from starter.web.openai.chores import reply_to_chore

MODEL = "masthead"
# The options that `metadata` may set. None names a path, a model or a command.
OPTIONS = frozenset(
    {"project", "language", "depth", "sections", "words", "web", "domains", "exclude_domains"}
    | {"since", "until", "fresh", "budget", "max_tokens", "deadline"}
)
_QUIET_SECONDS = 10  # Proxies close a stream that stays silent.
_SIGNATURE = re.compile(r"Masthead · \[([\w.-]{1,100})\]\(")
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")


class Part(BaseModel):
    type: str = "text"
    text: str = ""


class Turn(BaseModel):
    role: str = ""  # The Responses API has items without one, such as reasoning.
    content: str | list[Part] | None = None

    @property
    def text(self) -> str:
        if not isinstance(self.content, list):
            return self.content or ""
        return "\n".join(part.text for part in self.content if part.type in _TEXT_PARTS)

    @property
    def has_attachments(self) -> bool:
        parts = self.content if isinstance(self.content, list) else []
        return any(part.type not in _TEXT_PARTS for part in parts)


class OpenAiBody(BaseModel):
    """Other fields, such as temperature and tools, are ignored."""

    model: str
    stream: bool | None = None
    metadata: dict[str, Any] | None = None


@dataclass(frozen=True)
class Conversation:
    body: OpenAiBody
    turns: Sequence[Turn]
    most_tokens: int | None = None
    about: str | None = None  # The errand that it goes on from, if the caller names one.

    def __post_init__(self) -> None:
        require_model(self.body.model)
        asked = [turn for turn in self.turns if turn.role == "user"]
        if asked and asked[-1].has_attachments:
            raise InputError("Masthead takes text here. Add files to its library instead.")
        if not asked or not asked[-1].text.strip():
            raise InputError("Send the question as the last message of the role user.")

    def chore(self) -> str | None:
        instructions = "\n".join(self._said("system", "developer"))
        return reply_to_chore(instructions, self._said("user"), self.most_tokens)

    async def begin(self, session: Session, request: Request) -> str:
        """A chat that holds one of our reports asks about it. Any other starts research."""
        question = self._said("user")[-1]
        signed = _SIGNATURE.findall("\n".join(self._said("assistant")))
        if about := self.about or (signed[-1] if signed else None):
            return await errands.ask(session, about, question)
        given = {name: v for name, v in (self.body.metadata or {}).items() if name in OPTIONS}
        # A longer one is a front end's own set-up, not a demand on the report.
        told = self._said("system", "developer")
        guidelines = [text for text in told if len(text) <= MAX_GUIDELINE_CHARACTERS] or None
        given |= {"question": question, "guidelines": guidelines}
        options = validated(RunOptions, given, lambda key: f"metadata.{key}")
        return await errands.research(session, options, request.headers.get("idempotency-key", ""))

    def _said(self, *roles: str) -> list[str]:
        texts = (turn.text.strip() for turn in self.turns if turn.role in roles)
        return [text for text in texts if text]


def require_model(name: str) -> None:
    if name != MODEL:
        raise NotFound(f"There is no model {one_line(name, 60)} here. Use {MODEL}.")


async def message_of(state: ErrandState, request: Request) -> ChatMessage | None:
    """None while there is nothing to say. The last line tells a later request which run it was."""
    if state.report is None:
        return ChatMessage(text=state.message) if state.status == "no_evidence" else None
    page = f"{request.base_url}#/runs/{state.run_id}"
    message = await asyncio.to_thread(as_message, state.report, page)
    return message.but(text=f"{message.text}\n\n---\n\nMasthead · [{state.run_id}]({page})")


def citation(span: CitedSpan) -> dict[str, Any]:
    return {"start_index": span.start, "end_index": span.end, "url": span.url, "title": span.title}


def trouble_of(state: ErrandState) -> str:
    status = state.status.replace("_", " ")
    again = " Once that is mended, send the request again." if state.status == "parked" else ""
    return f"The run {state.run_id} has stopped ({status}). {state.message}{again}".strip()


async def ending(session: Session, errand_id: str, request: Request) -> ErrandState:
    """If the client leaves first, the work goes on, and its retry finds it."""
    async with aclosing(errands.watch(session, errand_id)) as states:
        async for state in states:
            if await request.is_disconnected():
                return state
    return state


def event(data: Mapping[str, Any], name: str = "") -> str:
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"


def streamed(events: AsyncIterator[str]) -> StreamingResponse:
    """An empty event means that there is no news."""

    async def kept_alive() -> AsyncIterator[str]:
        sent = time.monotonic()
        async for text in events:
            if text or time.monotonic() - sent > _QUIET_SECONDS:
                sent = time.monotonic()
                yield text or ": working\n\n"

    headers = {"X-Accel-Buffering": "no"}
    return StreamingResponse(kept_alive(), media_type="text/event-stream", headers=headers)
