"""Keeps a run's status and its log of messages up to date, without holding up the work."""

import asyncio

from temporalio import workflow
from temporalio.common import SearchAttributeKey

from activities.tasks.coordinating import Log
from masthead.agents.roster import CHIEF_EDITOR
from masthead.models.brief import Status
from masthead.models.jobs import STATE_ATTRIBUTE
from masthead.models.messages import Envelope, MessageType
from masthead.text import one_line
from workflows.steps import Steps

STATE = SearchAttributeKey.for_keyword(STATE_ATTRIBUTE)


class StatusBoard:
    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        self._unsaid = Log()
        self._closing = False
        self._writer: asyncio.Task[None] | None = None
        self._nudge = 0
        self.status: Status = "running"
        self.message = ""

    def open(self) -> None:
        self._writer = asyncio.create_task(self._write())

    def announce(self, status: Status, message: str = "", *, nudge: int = 0) -> None:
        self.status, self.message, self._nudge = status, message, max(self._nudge, nudge)
        self._unsaid = self._unsaid.but(status=status, message=message, nudge=self._nudge)
        mark_state(status)

    def post(self, envelope: Envelope) -> None:
        self._unsaid = self._unsaid.but(envelopes=(*self._unsaid.envelopes, envelope))

    async def close(self) -> tuple[Envelope, ...]:
        """The envelopes not yet stored. After this, no earlier status can overwrite the last."""
        self._closing = True
        if self._writer:
            await self._writer
        return self._unsaid.envelopes

    async def _write(self) -> None:
        while True:
            await workflow.wait_condition(
                lambda: self._closing or bool(self._unsaid.status or self._unsaid.envelopes)
            )
            if self._closing:
                return
            log, self._unsaid = self._unsaid, Log()
            await self._steps.try_to(log)


def mark_state(status: Status) -> None:
    # A cluster that lacks the attribute would refuse the update for ever. Having been started
    # with it shows that this one has it.
    if workflow.info().typed_search_attributes.get(STATE):
        workflow.upsert_search_attributes([STATE.value_set(status)])


def envelope(
    type: MessageType,
    content: str = "",
    *,
    part: str = "",
    sender: str = CHIEF_EDITOR.id,
    recipient: str = "",
) -> Envelope:
    return Envelope(
        id=str(workflow.uuid4()),
        sender=sender,
        recipient=recipient or (f"section {part}" if part else "user"),
        type=type,
        content=one_line(content, 1000),
        context={"part": part} if part else {},
    )
