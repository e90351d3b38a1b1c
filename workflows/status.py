"""Keeps a run's status and its log of messages up to date, without holding up the work."""

import asyncio

from temporalio import workflow
from temporalio.common import SearchAttributeKey, SearchAttributePair, TypedSearchAttributes

from activities.tasks.coordinating import Log
from masthead.agents.roster import CHIEF_EDITOR
from masthead.models.brief import Status
from masthead.models.causes import Cause
from masthead.models.jobs import PROJECT_ATTRIBUTE, STATE_ATTRIBUTE
from masthead.models.messages import Envelope, MessageType
from masthead.models.parts import Part
from masthead.text import one_line
from workflows.steps import Steps

PROJECT = SearchAttributeKey.for_keyword(PROJECT_ATTRIBUTE)
STATE = SearchAttributeKey.for_keyword(STATE_ATTRIBUTE)


class StatusBoard:
    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        self._unsaid = Log()
        self._is_writing = False
        self._writer: asyncio.Task[None] | None = None
        self.is_closing = False
        self.status: Status = "running"

    def open(self) -> None:
        self._writer = asyncio.create_task(self._write())

    def announce(self, status: Status, cause: Cause | None = None) -> None:
        self.status = status
        self._unsaid = self._unsaid.but(status=status, cause=cause)
        mark_state(status)

    async def stored(self) -> None:
        """Wait until Postgres has the status that was last announced."""
        await workflow.wait_condition(
            lambda: self.is_closing or not (self._unsaid.status or self._is_writing)
        )

    def post(self, envelope: Envelope) -> None:
        self._unsaid = self._unsaid.but(envelopes=(*self._unsaid.envelopes, envelope))

    async def close(self) -> tuple[Envelope, ...]:
        """Stop writing, so the final status is not overwritten. Returns the unstored messages."""
        self.is_closing = True
        if self._writer:
            await self._writer
        return self._unsaid.envelopes

    async def _write(self) -> None:
        while True:
            await workflow.wait_condition(
                lambda: self.is_closing or bool(self._unsaid.status or self._unsaid.envelopes)
            )
            if self.is_closing:
                return
            log, self._unsaid = self._unsaid, Log()
            self._is_writing = log.status is not None
            await self._steps.try_to(log)
            self._is_writing = False


def mark_state(status: Status) -> None:
    # A cluster without this search attribute would refuse the update for ever. If the workflow was
    # started with the attribute, the cluster has it.
    if workflow.info().typed_search_attributes.get(STATE):
        workflow.upsert_search_attributes([STATE.value_set(status)])


def attributes_of_run(project: str) -> TypedSearchAttributes:
    """Search attributes for a child run. Only those that this workflow has are safe to set."""
    own = workflow.info().typed_search_attributes
    pairs = [SearchAttributePair(PROJECT, project), SearchAttributePair(STATE, "running")]
    return TypedSearchAttributes(pairs if own.get(PROJECT) else pairs[1:] if own.get(STATE) else [])


def envelope(
    type: MessageType,
    content: str = "",
    *,
    part: Part | None = None,
    sender: str = CHIEF_EDITOR.id,
    recipient: str = "",
    **context: str,
) -> Envelope:
    return Envelope(
        id=str(workflow.uuid4()),
        sender=sender,
        recipient=recipient or (f"section {part}" if part else "user"),
        type=type,
        content=one_line(content, 1000),
        context=({"part": str(part)} if part else {}) | context,
    )
