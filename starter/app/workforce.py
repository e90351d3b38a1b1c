"""Sees to it that there are workers, that they have the keys, and that they stay alive."""

import asyncio
import socket
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar, cast

import psutil
from temporalio.client import WorkflowFailureError

from masthead.agents.roster import CAPABILITIES, WORKFLOW_QUEUE
from masthead.errors import MastheadError
from masthead.models.team import Team
from masthead.settings.staffing import require_keys
from masthead.text import one_line
from memory import workers
from starter.app.connection import is_outage, patiently
from starter.app.handover import hand_over, local_repos
from starter.app.session import Session
from starter.cli import terminal

PATROL_SECONDS = 1.0
CHECK_SECONDS = 3
VACANCY_SECONDS = 10  # Longer than a worker takes to start.

T = TypeVar("T")


class Stopped(MastheadError):
    """The user stopped the services while a command was waiting on them."""


async def live_workers(session: Session) -> dict[str, list[str]]:
    """The registry, less those that have died on this machine since their last beat."""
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
    """Whether the user runs the workers. Those have their own keys, and we add none to them."""
    ours = [*session.stack.running(), *session.stack.crashed()]
    if "worker" in ours or not ("postgres" in ours or "DATABASE_URL" in session.environment):
        return False
    return bool(await live_workers(session))


class Workforce:
    """The workers of one piece of work: a run, or something that belongs to no run."""

    def __init__(self, session: Session, run_id: str | None, team: Team | None) -> None:
        self._session = session
        self._run_id = run_id
        self._team = team
        self._briefed: int | None = None  # The process of the worker that was given the keys.

    async def engage(self, *, keep_keys: bool = False) -> None:
        """With `keep_keys`, a live worker keeps those it has: an onlooker may have none."""
        session, stack = self._session, self._session.stack
        if keep_keys and "worker" in (running := stack.running()):
            self._briefed = running["worker"]
            session.servers()
            return
        if await served_by_others(session):
            session.servers()
            return
        if self._team:
            require_keys(self._team, session.settings.access())
        await session.move_to(stack.ensure_all())
        self._brief_the_worker()

    async def during(
        self, work: Coroutine[Any, Any, T], also: Callable[[], Awaitable[None]] | None = None
    ) -> T:
        """Await `work`, and meanwhile restart what crashes. `also` is a further periodic check."""
        working, patrol = asyncio.create_task(work), asyncio.create_task(self._patrol(also))
        try:
            await asyncio.wait([working, patrol], return_when=asyncio.FIRST_COMPLETED)
            if not working.done():
                patrol.result()
            return working.result()
        finally:
            working.cancel()
            patrol.cancel()

    async def execute(self, workflow: str, job: object, id: str, result: type[T]) -> T:
        """Start a workflow that is not a run, and wait for its result."""
        client = await self._session.client()
        await client.start_workflow(workflow, job, id=id, task_queue=WORKFLOW_QUEUE)

        async def outcome() -> T:
            handle = (await self._session.client()).get_workflow_handle(id, result_type=result)
            return cast(T, await handle.result())

        try:
            return await self.during(patiently(outcome))
        except WorkflowFailureError as error:
            cause: BaseException = error
            while cause.__cause__:
                cause = cause.__cause__
            raise MastheadError(f"The work failed: {one_line(str(cause), 600)}") from None

    def _brief_the_worker(self) -> None:
        worker = self._session.stack.running().get("worker")
        if hand_over(self._session, self._run_id, self._team):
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
            # A worker alone may be between two lives, as when another command renews it.
            gone = ours - {*running, *crashed}
            if ours and gone == ours and gone_before == ours:
                raise Stopped("The services were stopped.")
            gone_before = gone
            try:
                if crashed:
                    await self._revive(crashed)
                elif not gone and running.get("worker") not in (None, self._briefed):
                    await asyncio.to_thread(self._brief_the_worker)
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
                    terminal.warn(complaint := str(error))
                continue
            if not vacant:
                if reported:
                    terminal.say("Every capability has a live worker again.")
                staffed_at, reported = time.monotonic(), []
            elif vacant != reported and time.monotonic() - staffed_at > VACANCY_SECONDS:
                terminal.warn(describe_vacancies(reported := vacant))

    async def _revive(self, crashed: list[str]) -> None:
        stack = self._session.stack
        terminal.warn(f"Stopped unexpectedly: {', '.join(crashed)}. The work will go on.")
        has_worker = "worker" in crashed or "worker" in stack.running()
        start = stack.ensure_all if has_worker else stack.ensure_servers
        await self._session.move_to(await asyncio.to_thread(start))
        await asyncio.to_thread(self._brief_the_worker)


def _local_pid(worker: str) -> int | None:
    pid, _, host = worker.partition("@")
    return int(pid) if host == socket.gethostname() and pid.isdigit() else None


def _is_alive(pid: int) -> bool:
    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.Error as error:
        return isinstance(error, psutil.AccessDenied)
