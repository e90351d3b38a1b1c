"""Takes over the work that an earlier release left open.

Its histories do not replay on this release's code. So each open execution is ended, and another
is started from what Postgres has recorded. Every command and worker does this before it uses
Temporal, and the first to come does the work. What it finds is stored before anything is ended,
and every later step can be repeated, so a kill at any point loses nothing.
"""

import asyncio
import json
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from pydantic import ValidationError
from temporalio.client import Client, WorkflowExecution, WorkflowExecutionStatus
from temporalio.service import RPCError

from activities.temporal import executions, plain_histories
from activities.temporal.admission import admit
from activities.temporal.codec import key_of
from activities.temporal.plain_histories import PlainSchedule
from masthead import RELEASE
from masthead.agents.roster import WORKFLOW_QUEUE
from masthead.errors import InputError
from masthead.models.base import Frozen
from masthead.models.brief import OPEN_STATUSES, Brief
from masthead.models.jobs import (
    ASK_WORKFLOW,
    CHIEF_EDITOR_WORKFLOW,
    GRID_WORKFLOW,
    REFRESH_WORKFLOW,
)
from masthead.text import count
from memory.coordination import releases, workers
from memory.database import Database, lock
from memory.history import runs

_FIRST_SEALED_RELEASE = (0, 3, 0)
_OUTLIVES_ITS_PARENT = "Reflection"
# A worker that was killed stays in the registry for some seconds.
_PATIENCE_SECONDS = workers.LIVE_FOR.total_seconds() + workers.BEAT_SECONDS


class OlderWorkers(InputError):
    """Workers of an earlier release are running. They would take the new work and fail it."""


class OpenExecution(Frozen):
    workflow: str
    id: str
    execution: str
    is_child: bool  # Its parent starts it again.
    input: Any = None


class LeftOpen(Frozen):
    found_at: datetime
    executions: tuple[OpenExecution, ...]
    runs: tuple[str, ...]
    plain_schedules: tuple[PlainSchedule, ...]


async def carry_over(db: Database, client: Client, say: Callable[[str], None]) -> None:
    if await releases.current(db) == RELEASE:
        return
    await _outwait_older_workers(db)
    async with db.begin() as connection:
        await lock(connection, "carrying over")
        earlier = await releases.current(db)
        if earlier == RELEASE:
            return
        _require_no_newer(earlier)
        if earlier:
            await _take_over(db, client, earlier, say)
        await releases.move_to(db, RELEASE)


def _require_no_newer(release: str | None) -> None:
    if release and _numbers(release) > _numbers(RELEASE):
        raise InputError(
            f"Masthead {release} has taken over this database, and this is {RELEASE}. Upgrade it."
        )


async def _outwait_older_workers(db: Database) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    _require_no_newer(await releases.current(db))
    while older := await workers.of_other_releases(db):
        if time.monotonic() > deadline:
            raise OlderWorkers(
                f"Workers of an earlier Masthead are still running ({', '.join(older)}). "
                f"Replace them with those of {RELEASE}, and their work will go on."
            )
        await asyncio.sleep(0.2)


async def _take_over(
    db: Database, client: Client, earlier: str, say: Callable[[str], None]
) -> None:
    needs_sealing = key_of(client) is not None and _numbers(earlier) < _FIRST_SEALED_RELEASE
    if stored := await releases.left_open(db):
        left = LeftOpen.model_validate(stored)
    else:
        left = await _find(db, client, needs_sealing)
        await releases.note_left_open(db, left.model_dump(mode="json"))
    if left.runs:
        say(f"Carrying over {count(len(left.runs), 'run')} that an earlier release left open.")

    for old in left.executions:
        try:
            handle = client.get_workflow_handle(old.id, run_id=old.execution)
            await handle.terminate(reason=f"Carried over to Masthead {RELEASE}")
        except RPCError as error:
            executions.raise_unless_gone(error)
    for run_id in left.runs:
        await _restart_run(db, client, run_id)
    for old in left.executions:
        await _restart_other(db, client, old, left)
    if needs_sealing:
        await plain_histories.replace(db, client, left.plain_schedules, left.found_at)


async def _find(db: Database, client: Client, needs_sealing: bool) -> LeftOpen:
    plain_schedules = await plain_histories.schedules_in(client) if needs_sealing else ()
    key = None if needs_sealing else key_of(client)
    query = f"ExecutionStatus = 'Running' AND TaskQueue = '{WORKFLOW_QUEUE}'"
    found = {each.run_id: each async for each in client.list_workflows(query)}
    open_runs = []
    for run_id in await runs.open_ids(db):
        # Look it up by id, since the listing lags. A run with no execution was never started.
        old_id = run_id if needs_sealing else executions.workflow_id(client, run_id)
        try:
            execution = await client.get_workflow_handle(old_id).describe()
        except RPCError as error:
            executions.raise_unless_gone(error)
        else:
            if execution.status != WorkflowExecutionStatus.RUNNING:
                continue  # Somebody ended it on purpose.
            found[execution.run_id] = execution
        open_runs.append(run_id)
    ours = [
        await _with_input(client, each, is_plain=key is None)
        for each in found.values()
        if key is None or await admit(db, client, key, each.id, each.run_id)
    ]
    return LeftOpen(
        found_at=datetime.now(UTC),
        executions=tuple(ours),
        runs=tuple(open_runs),
        plain_schedules=plain_schedules,
    )


async def _with_input(client: Client, old: WorkflowExecution, *, is_plain: bool) -> OpenExecution:
    is_child = bool(old.parent_id) and old.workflow_type not in (
        CHIEF_EDITOR_WORKFLOW,
        _OUTLIVES_ITS_PARENT,
    )
    found = OpenExecution(
        workflow=old.workflow_type, id=old.id, execution=old.run_id, is_child=is_child
    )
    if is_child:
        return found
    inputs = list((await executions.start_event(client, old.id, old.run_id)).input.payloads)
    if not is_plain and (codec := client.data_converter.payload_codec):
        inputs = await codec.decode(inputs)
    try:
        return found.but(input=json.loads(inputs[0].data))
    except (IndexError, ValueError):  # It has no input that a workflow of ours could have read.
        return found


async def _restart_run(db: Database, client: Client, run_id: str) -> None:
    """A run that waits or is parked keeps that status, which tells its new execution to wait."""
    if run := await runs.get(db, run_id):
        if run.is_held_by("stalled"):  # It was stalled by a bug, which this release may fix.
            await runs.set_status(db, run_id, "running")
        await executions.start_run(client, run_id, run.brief)


async def _restart_other(db: Database, client: Client, old: OpenExecution, left: LeftOpen) -> None:
    """Restart other work from its input. The upkeep has none, and is left to its schedule."""
    job = old.input
    if job is None:
        return
    if old.workflow in (CHIEF_EDITOR_WORKFLOW, GRID_WORKFLOW):
        await _restart_unopened(db, client, old)
    elif old.workflow == REFRESH_WORKFLOW:
        # If the refresh had started its run, that run is restarted already. If the run is open,
        # skip this refresh.
        has_begun = any(each.id == old.id.partition("/")[0] for each in left.executions)
        if not has_begun and (run := await runs.get(db, job)) and run.status not in OPEN_STATUSES:
            await executions.start_run(client, run.id, run.brief.next_refresh())
    else:
        from memory.history import reports  # Every command loads this module, and few need that.

        if old.workflow == ASK_WORKFLOW and (parts := await reports.parts(db, job["run_id"])):
            job = job | {"findings": [part.but(gaps=()) for part in parts.published]}
        await executions.start_job(client, old.workflow, job, old.id)


async def _restart_unopened(db: Database, client: Client, old: OpenExecution) -> None:
    """A run from a schedule or another client is not in Postgres until a worker has opened it."""
    try:
        brief = Brief.model_validate(old.input)
    except ValidationError:  # It was going to fail.
        return
    run_id = brief.run_id or old.id
    run = await runs.get(db, run_id)
    if run is None or run.brief.edition < brief.edition:
        await executions.start_run(client, run_id, brief)


def _numbers(release: str) -> tuple[int, ...]:
    return tuple(map(int, release.split(".")))
