"""Sees to it that there are workers, that they have the keys, and that they stay alive."""

import asyncio
import socket
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Any, TypeVar, cast

import psutil
from temporalio.client import WorkflowFailureError

from activities.temporal.executions import handle, is_open, start_job
from masthead.agents.roster import CAPABILITIES
from masthead.errors import MastheadError
from masthead.models.team import Team
from masthead.phrases import Phrase
from masthead.settings.staffing import require_keys
from masthead.text import one_line
from memory.coordination import workers
from memory.history import runs
from starter.app import notices
from starter.app.connection import patiently
from starter.app.disk import lack_of_room
from starter.app.errors import Stopped, Unavailable
from starter.app.handover import access_for, hand_over, local_repos
from starter.app.outages import is_outage
from starter.app.runs import executions
from starter.app.session import Session

PATROL_SECONDS = 1.0
CHECK_SECONDS = 3
VACANCY_SECONDS = 10  # Longer than a worker takes to start.

T = TypeVar("T")


async def live_workers(session: Session) -> dict[str, list[str]]:
    """The registered workers, without those of this machine whose process has died."""
    registered = await workers.live(await session.db())
    return {
        name: capabilities
        for name, capabilities in registered.items()
        if (pid := _local_pid(name)) is None or _is_alive(pid)
    }


async def vacancies(session: Session) -> list[str]:
    served = {name for offered in (await live_workers(session)).values() for name in offered}
    return [capability for capability in CAPABILITIES if capability not in served]


def describe_vacancies(capabilities: list[str]) -> str:
    options = "".join(f" --capability {name}" for name in capabilities)
    everything = len(capabilities) == len(CAPABILITIES)
    return (
        f"No live worker has the capability {', '.join(capabilities)}. Work that needs it waits "
        f"until one appears: masthead worker{'' if everything else options}"
    )


async def served_by_others(session: Session) -> bool:
    """Whether the user runs the workers. Those use their own keys, and are sent none."""
    ours = [*session.stack.running(), *session.stack.crashed()]
    if "worker" in ours or not ("postgres" in ours or "DATABASE_URL" in session.environment):
        return False
    return bool(await live_workers(session))


class Workforce:
    """The workers of one piece of work."""

    def __init__(self, session: Session, owner: str | None, team: Team | None) -> None:
        """`owner` names the work that will use this session's keys.

        It is None when only watching.
        """
        self._session = session
        self._owner = owner
        self._team = team
        self._briefed: int | None = None  # The process of the worker that was given the keys.

    async def engage(self) -> None:
        # A command that only watches may have no keys, and a live worker needs none from it.
        is_looking_on = self._owner is None and "worker" in self._session.stack.running()
        if is_looking_on:
            await self._session.servers()
        elif await self.summon():
            await self.brief_the_worker()

    async def summon(self) -> bool:
        """Start the missing services.

        Returns True if the embedded worker is used, and needs keys.
        """
        session = self._session
        if await served_by_others(session):
            await session.servers()
            return False
        if self._team:
            require_keys(self._team, session.settings.access())
        await session.move_to(await asyncio.to_thread(session.stack.ensure_all))
        await access_for(session, self._team)  # A local model may take minutes to download.
        return True

    @asynccontextmanager
    async def patrolled(
        self, also: Callable[[], Awaitable[None]] | None = None
    ) -> AsyncIterator["asyncio.Task[None]"]:
        """Restart what crashes. `also` is a further periodic check. See `unless_failed`."""
        patrol = asyncio.create_task(self._patrol(also))
        try:
            yield patrol
        finally:
            patrol.cancel()

    async def during(self, work: Coroutine[Any, Any, T]) -> T:
        """Await `work`, and meanwhile restart what crashes."""
        async with self.patrolled() as patrol:
            return await unless_failed(patrol, work)

    async def deliver(self, run_id: str, update: str, *values: object) -> bool:
        """Send a run an answer, an approval or `resume`. False if its workflow is not open."""
        session = self._session
        client = await session.client()
        is_unstaffed = self._briefed is None and "coordinate" in await vacancies(session)
        if not is_unstaffed:
            return await self.during(executions.update(client, run_id, update, *values))
        # An Update would wait for a worker. A signal is kept until one comes.
        if update not in executions.SIGNALS:
            raise Unavailable(Phrase("no_worker", describe_vacancies(["coordinate"])))
        if can_take_it := await is_open(client, run_id):
            await runs.set_status(await session.db(), run_id, "running")
            await executions.signal(client, run_id, update, *values)
        return can_take_it

    async def execute(self, workflow: str, job: object, id: str, result: type[T]) -> T:
        """Start a workflow that is not a run, and wait for its result."""
        await start_job(await self._session.client(), workflow, job, id)
        return await self.outcome(id, result)

    async def outcome(self, id: str, result: type[T]) -> T:
        """Wait for the result of a workflow that has been started."""

        async def outcome() -> T:
            return cast(T, await handle(await self._session.client(), id, result).result())

        try:
            return await self.during(patiently(outcome))
        except WorkflowFailureError as error:
            cause: BaseException = error
            while cause.__cause__:
                cause = cause.__cause__
            raise MastheadError(
                Phrase(
                    "work_failed",
                    f"The work failed: {one_line(str(cause), 600)}",
                    detail=one_line(str(cause), 600),
                )
            ) from None

    async def brief_the_worker(self) -> None:
        worker = self._session.stack.running().get("worker")
        if await hand_over(self._session, self._owner, self._team):
            self._briefed = worker

    async def _patrol(self, also: Callable[[], Awaitable[None]] | None) -> None:
        stack = self._session.stack
        ours = set(stack.running())
        gone_before: set[str] = set()
        staffed_at, reported, complaint = time.monotonic(), list[str](), ""
        while True:
            await asyncio.sleep(PATROL_SECONDS)
            running, crashed = stack.running(), stack.crashed()
            if not local_repos(self._team):
                crashed = [name for name in crashed if name != "ollama"]
            # If only the worker is gone, another command may be replacing it.
            gone = ours - {*running, *crashed}
            if ours and gone == ours and gone_before == ours:
                raise Stopped(Phrase("services_stopped", "The services were stopped."))
            gone_before = gone
            try:
                _require_room(self._session)
                if crashed:
                    await _revive(self._session, crashed)
                    await self.brief_the_worker()
                elif not gone and running.get("worker") not in (None, self._briefed):
                    await self.brief_the_worker()
                # A call to a server that has just died must not hold up its restart.
                async with asyncio.timeout(CHECK_SECONDS):
                    vacant = await vacancies(self._session)
                    if also:
                        await also()
            except TimeoutError:
                continue
            except Exception as error:
                if not (is_outage(error) or isinstance(error, MastheadError)):
                    raise
                if not is_outage(error) and str(error) != complaint:
                    notices.warn(complaint := str(error))
                continue
            if not vacant:
                if reported:
                    notices.tell("Every capability has a live worker again.")
                staffed_at, reported = time.monotonic(), []
            elif vacant != reported and time.monotonic() - staffed_at > VACANCY_SECONDS:
                notices.warn(describe_vacancies(reported := vacant))


async def unless_failed(patrol: "asyncio.Task[None]", work: Coroutine[Any, Any, T]) -> T:
    """Await `work`. If the patrol fails first, raise its error, or `work` would never end."""
    working = asyncio.create_task(work)
    try:
        await asyncio.wait([working, patrol], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            patrol.result()
        return working.result()
    finally:
        working.cancel()


async def keep_watch(session: Session) -> None:
    """Restart what crashes, for all the runs of a server. It never returns."""
    briefed, complaint = None, ""
    while True:
        await asyncio.sleep(PATROL_SECONDS)
        try:
            _require_room(session)
            crashed = session.stack.crashed()
            if servers := [name for name in crashed if name != "ollama"]:
                await _revive(session, servers)
            worker = session.stack.running().get("worker")
            if worker and (worker != briefed or "ollama" in crashed):
                await _offer_keys(session)
                briefed = worker
        except Exception as error:
            if not (is_outage(error) or isinstance(error, MastheadError)):
                raise
            if not is_outage(error) and str(error) != complaint:
                notices.warn(complaint := str(error))


async def _offer_keys(session: Session) -> None:
    """Give a new worker this server's keys, for the runs that had them, and its local models."""
    teams = [run.brief.team for run in await runs.running(await session.db())]
    for team in {tuple(local_repos(team)): team for team in [None, *teams]}.values():
        await hand_over(session, None, team)


def _require_room(session: Session) -> None:
    if full := lack_of_room(session.environment):
        raise MastheadError(Phrase("disk_full", full))


async def _revive(session: Session, crashed: list[str]) -> None:
    stack = session.stack
    notices.warn(f"Stopped unexpectedly: {', '.join(crashed)}. The work will go on.")
    has_worker = "worker" in crashed or "worker" in stack.running()
    start = stack.ensure_all if has_worker else stack.ensure_servers
    await session.move_to(await asyncio.to_thread(start))


def _local_pid(worker: str) -> int | None:
    pid, _, host = worker.partition("@")
    return int(pid) if host == socket.gethostname() and pid.isdigit() else None


def _is_alive(pid: int) -> bool:
    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.Error as error:
        return isinstance(error, psutil.AccessDenied)
