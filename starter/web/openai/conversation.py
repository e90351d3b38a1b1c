"""Shared by chat completions and responses: starts the work that the messages ask for, and turns
its result into a message. That work is an "errand": a run, or a question about a run.
"""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from fastapi import Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from masthead.errors import InputError
from masthead.publishing.message import ChatMessage, CitedSpan, as_message
from masthead.settings.files import validated
from masthead.settings.options import MAX_GUIDELINE_CHARACTERS, RunOptions
from masthead.text import one_line
from starter.app import errands
from starter.app.errands import ErrandState
from starter.app.errors import NotFound
from starter.app.session import Session
from starter.web.guards import Admission
from starter.web.openai.chores import NO_FILES, SIGNATURE, reply_to_chore

MODEL = "masthead"
# The options that `metadata` may set. None names a path, a model or a command.
OPTIONS = frozenset(
    {"project", "language", "depth", "sections", "words", "web", "domains", "exclude_domains"}
    | {"read", "since", "until", "fresh", "budget", "max_tokens", "deadline"}
)
NO_ERRAND = "none"  # The id of a reply that needed no work, such as a title for the chat.
MESSAGE_PREFIX = "msg_"
_QUIET_SECONDS = 2  # Proxies and clients give up on a stream that stays silent.
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")


class Part(BaseModel):
    type: str = "text"
    text: str = ""


class Turn(BaseModel):
    id: str | None = None
    role: str = ""  # Empty for items of the Responses API such as reasoning and references.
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


class ReplyFormat(BaseModel):
    """Chat completions put the schema inside `json_schema`, and responses beside `type`."""

    type: str = "text"
    json_schema: "ReplyFormat | None" = None
    shape: dict[str, Any] = Field(default={}, alias="schema")

    @property
    def json_keys(self) -> list[str] | None:
        """None if the reply is to be text."""
        properties = (self.json_schema or self).shape.get("properties")
        keys = list(properties) if isinstance(properties, dict) else []
        return None if self.type == "text" else keys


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
    format: ReplyFormat | None = None
    about: str | None = None  # The errand that it follows up, if the caller names one.

    def __post_init__(self) -> None:
        require_model(self.body.model)
        asked = [turn for turn in self.turns if turn.role == "user"]
        if asked and asked[-1].has_attachments:
            raise InputError(NO_FILES)
        if not asked or not asked[-1].text.strip():
            raise InputError("Send the question as the last message of the role user.")

    def chore(self) -> str | None:
        instructions = "\n".join(self._said("system", "developer"))
        keys = self.format.json_keys if self.format else None
        return reply_to_chore(instructions, self._said("user"), self.most_tokens, keys)

    async def begin(self, session: Session, request: Request) -> str:
        """Starts research or, if the chat holds one of our reports, a question about that."""
        question = self._said("user")[-1]
        if about := self.about or self._latest_report():
            return await errands.ask(session, about, question)
        given = {name: v for name, v in (self.body.metadata or {}).items() if name in OPTIONS}
        # A longer system message describes the front end itself, and is not meant for the report.
        told = self._said("system", "developer")
        guidelines = [text for text in told if len(text) <= MAX_GUIDELINE_CHARACTERS] or None
        given |= {"question": question, "guidelines": guidelines}
        options = validated(RunOptions, given, lambda key: f"metadata.{key}")
        return await errands.research(session, options, request.headers.get("idempotency-key", ""))

    def _latest_report(self) -> str | None:
        """A client sends our reply back either as text or as a reference to its id."""
        for turn in reversed(self.turns):
            if turn.role == "assistant" and (signed := SIGNATURE.findall(turn.text)):
                return str(signed[-1])
            reference = "" if turn.role else turn.id or ""
            if reference.startswith(MESSAGE_PREFIX) and reference != MESSAGE_PREFIX + NO_ERRAND:
                return reference.removeprefix(MESSAGE_PREFIX)
        return None

    def _said(self, *roles: str) -> list[str]:
        texts = (turn.text.strip() for turn in self.turns if turn.role in roles)
        return [text for text in texts if text]


def require_model(name: str) -> None:
    if name != MODEL:
        raise NotFound(f"There is no model {one_line(name, 60)} here. Use {MODEL}.")


async def message_of(state: ErrandState, request: Request) -> ChatMessage | None:
    """The reply, or None if there is none. Its last line names the run, for follow-up questions."""
    if state.report is None:
        return ChatMessage(text=state.message) if state.status == "no_evidence" else None
    admission: Admission = request.app.state.admission
    page = f"{admission.url_for_links(request)}#/runs/{state.run_id}"
    message = await asyncio.to_thread(as_message, state.report, page)
    return message.but(text=f"{message.text}\n\n---\n\nMasthead · [{state.run_id}]({page})")


def citation(span: CitedSpan) -> dict[str, Any]:
    return {"start_index": span.start, "end_index": span.end, "url": span.url, "title": span.title}


def trouble_of(state: ErrandState) -> str:
    status = state.status.replace("_", " ")
    again = " Once that is mended, send the request again." if state.status == "parked" else ""
    return f"The run {state.run_id} has stopped ({status}). {state.message}{again}".strip()


async def ending(session: Session, errand_id: str, request: Request) -> ErrandState:
    """Waits for the errand to stop, or for the client to leave. The work goes on without it."""
    async with aclosing(errands.watch(session, errand_id)) as states:
        async for state in states:
            if await request.is_disconnected():
                return state
    return state


def error_of(message: str, code: str) -> dict[str, Any]:
    """Some clients show an error only if it has all four fields."""
    return {"message": message, "code": code, "type": code, "param": None}


def event(data: Mapping[str, Any], name: str = "") -> str:
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"


def streamed(events: AsyncIterator[str], still_working: str) -> StreamingResponse:
    """`events` yields an empty string when there is no news. After a silence, the event
    `still_working` is sent. A comment would not do, since LangChain's timeout ignores comments.
    """

    async def kept_alive() -> AsyncIterator[str]:
        sent = time.monotonic()
        async for text in events:
            if text or time.monotonic() - sent > _QUIET_SECONDS:
                sent = time.monotonic()
                yield text or still_working

    headers = {"X-Accel-Buffering": "no"}
    return StreamingResponse(kept_alive(), media_type="text/event-stream", headers=headers)
