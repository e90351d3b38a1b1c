"""What a handler works with: the worker's clients, and one attempt at one task."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, TypeVar

from sqlalchemy import exc

from activities.runtime.keyring import Keyring
from activities.tasks.base import Task
from masthead.agents.roster import Agent, agents_of
from masthead.errors import Rejected
from masthead.isolation.pool import ParserPool, for_documents, for_pages
from masthead.models.access import Access
from masthead.models.base import Frozen
from masthead.models.brief import Brief
from masthead.models.messages import Envelope, MessageType
from masthead.models.team import Team
from masthead.providers.web.fetcher import Fetcher
from masthead.text import digest, one_line
from memory.database import Database
from memory.history import steps
from memory.history.calls import Call, CallKind
from memory.history.runs import Run

T = TypeVar("T")
M = TypeVar("M", bound=Frozen)

DATABASE_IS_AWAY = (exc.OperationalError, exc.InterfaceError, exc.TimeoutError)
_DATABASE_RETRY_SECONDS = 0.5


@dataclass
class Resources:
    db: Database
    keyring: Keyring
    fetcher: Fetcher = field(default_factory=Fetcher)
    document_parsers: ParserPool = field(default_factory=for_documents)
    page_parsers: ParserPool = field(default_factory=for_pages)
    # Python runs one thread at a time, so more of these would only crowd out the heartbeats.
    checking: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1))
    printing: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(2))


@dataclass
class Bill:
    tokens_in: int = 0
    tokens_out: int = 0
    cost_usd: float | None = 0.0


@dataclass
class Step:
    resources: Resources
    task: Task[Any]
    key: str
    workflow_id: str
    attempt: int
    queued_at: datetime
    owner: Run | None  # None for work that belongs to no run, such as indexing a library.
    outcome: steps.Outcome = field(default_factory=steps.Outcome)
    has_called_out: bool = False
    # A handler clears this when a later execution should try again: an empty search, say.
    worth_recording: bool = True

    @property
    def db(self) -> Database:
        return self.resources.db

    @property
    def run(self) -> Run:
        if self.owner is None:
            raise Rejected(f"There is no run {self.task.run_id}. It may have been deleted.")
        return self.owner

    @property
    def brief(self) -> Brief:
        return self.run.brief

    @property
    def team(self) -> Team:
        return (self.owner and self.owner.brief.team) or Team(fast=(), smart=())

    @property
    def language(self) -> str:
        """The language to write in. A follow-up question's may differ from the report's."""
        return getattr(self.task, "language", "") or self.brief.language

    @property
    def agent(self) -> Agent:
        members = (each for each in agents_of(self.team) if each.id == self.task.performer())
        return next(members, self.task.agent)

    @cached_property
    def access(self) -> Access:
        return self.resources.keyring.access(self.workflow_id)

    def keep(self, kind: str, value: Frozen) -> str:
        """Put a value in Postgres when this attempt ends, and return its id for the history.

        The id starts with `kind`, and goes into the keys of later steps: never rename a kind.
        """
        key = f"{kind}-{digest(value.model_dump_json())}"
        self.outcome.records[key] = value.model_dump(mode="json")
        return key

    async def load(self, model: type[M], *keys: str) -> list[M]:
        found = await steps.recorded(self.db, self.task.run_id, *keys) if keys else {}
        return [model.model_validate(found[key]) for key in keys]

    def say(
        self, type: MessageType, content: str, *, to: str = "user", once: bool = False, **more: str
    ) -> None:
        """Log an envelope. With `once`, the same words from another step are not logged again."""
        origin = str(self.task.edition) if once else self.key
        part = {"part": str(self.task.part)} if self.task.part and not once else {}
        envelope = Envelope(
            id=digest(origin, type, content),
            sender=self.task.performer(),
            recipient=to,
            type=type,
            content="\n".join(one_line(line, 600) for line in content.splitlines()),
            context=part | more,
        )
        self.outcome.envelopes.append(envelope)

    @asynccontextmanager
    async def calling(
        self, kind: CallKind, service: str, *, cached: bool = False, probe: bool = False
    ) -> AsyncIterator[Bill]:
        """Time an outside call and enter it in the ledger, whether or not it succeeds."""
        _ = self.access  # Raises if keys are missing, so that is not logged as a failed call.
        self.has_called_out = True
        bill, ok = Bill(), False
        started_at, started = datetime.now(UTC), time.monotonic()
        try:
            yield bill
            ok = True
        finally:
            call = Call(
                id=uuid.uuid4().hex,
                step=self.key,
                agent=self.task.performer(),
                kind=kind,
                service=service,
                started_at=started_at,
                seconds=time.monotonic() - started,
                ok=ok,
                cached=cached,
                probe=probe,
                **vars(bill),
            )
            self.outcome.calls.append(call)

    async def note_cache_hit(self, kind: CallKind, service: str) -> None:
        async with self.calling(kind, service, cached=True):
            pass


async def persistently(write: Callable[[], Awaitable[T]]) -> T:
    """Retry a write until Postgres is back, so that a paid result is not lost."""
    while True:
        try:
            return await write()
        except DATABASE_IS_AWAY:
            await asyncio.sleep(_DATABASE_RETRY_SECONDS)


async def in_thread(pool: ThreadPoolExecutor, work: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(pool, work)
