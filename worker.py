"""Builds the clients, and serves workflows and activities. `python worker.py` runs a worker."""

import asyncio
import gc
import importlib
import logging
import os
import signal
import socket
import sys
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from datetime import timedelta
from pathlib import Path
from typing import TypeVar

from temporalio import client as temporal
from temporalio.envconfig import ClientConfig
from temporalio.service import RPCError
from temporalio.worker import PollerBehaviorSimpleMaximum, Worker, WorkflowRunner

from activities.registry import HANDLERS
from activities.runtime import telemetry
from activities.runtime.keyring import Keyring
from activities.runtime.runner import Runner
from activities.runtime.step import DATABASE_IS_AWAY, Resources
from activities.temporal import carrying_over, codec, schedules
from activities.temporal.doorkeeping import Admission
from activities.temporal.screening import ScreeningRunner
from masthead import folders, sealing
from masthead.agents.roster import CAPABILITIES, Capability, queue_of
from masthead.errors import InputError, MastheadError, Transient
from masthead.models.jobs import Handover
from masthead.providers.models.prices import cost
from masthead.publishing import formats
from masthead.settings.loading import load
from memory.coordination import workers
from memory.database import Database
from workflows.registry import WORKFLOWS, sandbox

T = TypeVar("T")

_CONNECT_RETRY_SECONDS = 0.2
_LONGEST_HANDOVER = 2**22

# Activities at once, of the kinds that hold much in memory. The others only wait for a service.
_AT_ONCE = {"read": 64, "rank": 32, "publish": 32}

logger = logging.getLogger("masthead.worker")


def serve(environment: Mapping[str, str], capabilities: Sequence[Capability]) -> None:
    """Work until told to stop."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    logger.setLevel(logging.INFO)
    # The run's own record has each failed attempt, so the log needs no traceback of it.
    logging.getLogger("temporalio.activity").setLevel(logging.ERROR)
    # A busy typesetting thread then gives the event loop its turn after 1 ms, and not 5.
    sys.setswitchinterval(0.001)
    gc.set_threshold(50_000)  # Checking and typesetting make many objects, and little garbage.
    asyncio.run(_serve(environment, tuple(capabilities) or CAPABILITIES))


async def _serve(environment: Mapping[str, str], capabilities: Sequence[Capability]) -> None:
    if not environment.get("DATABASE_URL"):
        raise InputError("Set DATABASE_URL, or run `masthead worker` to use the embedded servers.")
    loop, me = asyncio.get_running_loop(), f"{os.getpid()}@{socket.gethostname()}"
    ledger = environment.get("MASTHEAD_KEY_LEDGER")
    # `load` reads the settings anew. `environment` holds `.env` as it was at the start.
    keyring = Keyring(load, Path(ledger) if ledger else None)
    db, client = await asyncio.gather(
        _once_up("Postgres", lambda: Database.open(environment["DATABASE_URL"], pool_size=12)),
        _once_up("Temporal", lambda: _connect(environment, me)),
    )
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stop.set)

    resources = Resources(db, keyring)
    runner = Runner(resources, HANDLERS)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(db.close)
        for held in (resources.fetcher, resources.document_parsers, resources.page_parsers):
            stack.push_async_callback(held.aclose)
        if "read" in capabilities:
            await resources.page_parsers.warm()
        if path := environment.get("MASTHEAD_CONTROL_SOCKET"):
            await stack.enter_async_context(await _listen(Path(path), keyring))
        if not await _take_over(db, client, stop):
            return
        key = codec.key_of(client)
        guards = [Admission(db, client, key)] if key else []
        workflows = ScreeningRunner(sandbox(), key) if key else sandbox()
        team = [_worker(client, runner, each, workflows, guards) for each in capabilities]
        working = asyncio.gather(*(worker.run() for worker in team))
        working.add_done_callback(lambda _: stop.set())
        chores = [_beat(db, me, capabilities), _schedule_upkeep(client)]
        background = [asyncio.create_task(chore) for chore in chores]
        loop.run_in_executor(resources.printing, _warm, capabilities)
        logger.info("Worker %s serves: %s", me, ", ".join(capabilities))

        await stop.wait()
        for chore in background:
            chore.cancel()
        await asyncio.gather(*(worker.shutdown() for worker in team))
        with suppress(*DATABASE_IS_AWAY):
            await workers.leave(db, me)
        await working


async def _take_over(db: Database, client: temporal.Client, stop: asyncio.Event) -> bool:
    """Carry over what an earlier release left open. False if the worker is stopped first."""
    said = ""
    while not stop.is_set():
        try:
            await carrying_over.carry_over(db, client, logger.info)
        except (carrying_over.OlderWorkers, RPCError, *DATABASE_IS_AWAY) as error:
            if str(error) != said:
                logger.warning("Waiting. %s", said := str(error))
            await asyncio.sleep(_CONNECT_RETRY_SECONDS)
        else:
            return True
    return False


def _worker(
    client: temporal.Client,
    runner: Runner,
    capability: Capability,
    workflows: WorkflowRunner,
    guards: Sequence[Admission],
) -> Worker:
    return Worker(
        client,
        task_queue=queue_of(capability),
        activities=runner.activities(capability),
        workflows=WORKFLOWS if capability == "coordinate" else [],
        workflow_runner=workflows,
        interceptors=guards,
        # A dead worker's workflows pass to another after this long, not after ten seconds.
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
        max_heartbeat_throttle_interval=timedelta(seconds=2),
        max_cached_workflows=400,
        max_concurrent_workflow_tasks=8,
        max_concurrent_activities=_AT_ONCE.get(capability, 200),
        activity_task_poller_behavior=PollerBehaviorSimpleMaximum(4),
        graceful_shutdown_timeout=timedelta(seconds=1),
    )


async def _connect(environment: Mapping[str, str], identity: str) -> temporal.Client:
    config = ClientConfig.load_client_connect_config(override_env_vars=dict(environment))
    config.setdefault("target_host", "localhost:7233")
    key = sealing.key_for(config["target_host"], folders.home(environment))
    try:
        return await temporal.Client.connect(
            **config,
            identity=identity,
            data_converter=codec.converter(key, "worker"),
            runtime=telemetry.runtime(environment.get("MASTHEAD_METRICS_ADDRESS", "")),
            interceptors=telemetry.tracing(environment.get("OTEL_EXPORTER_OTLP_ENDPOINT", "")),
        )
    except RuntimeError as error:
        raise Transient(str(error)) from None


async def _once_up(name: str, connect: Callable[[], Awaitable[T]]) -> T:
    said = False
    while True:
        try:
            return await connect()
        except Transient as error:
            if not said:
                logger.info("Waiting for %s. %s", name, error)
            said = True
            await asyncio.sleep(_CONNECT_RETRY_SECONDS)


async def _listen(path: Path, keyring: Keyring) -> asyncio.Server:
    """Commands hand their keys over here, so that none is ever written down."""

    async def receive(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, ValueError):
            keyring.receive(Handover.model_validate_json(await reader.readline()))
            writer.write(b"ok\n")
            await writer.drain()
        writer.close()

    return await asyncio.start_unix_server(receive, path, limit=_LONGEST_HANDOVER)


async def _beat(db: Database, me: str, capabilities: Sequence[Capability]) -> None:
    while True:
        with suppress(*DATABASE_IS_AWAY):
            await workers.beat(db, me, capabilities)
        await asyncio.sleep(workers.BEAT_SECONDS)


async def _schedule_upkeep(client: temporal.Client) -> None:
    try:
        await schedules.keep_upkeep(client)
    except RPCError as error:
        logger.warning("The daily upkeep of memory could not be scheduled: %s", error)


def _warm(capabilities: Sequence[Capability]) -> None:
    cost("openai:any", 0, 0, prices={})  # Loads the price list.
    if "search" in capabilities:
        importlib.import_module("masthead.providers.search.tavily")
    if "publish" in capabilities:
        with suppress(MastheadError):  # A run tries a failed download again, and reports it.
            formats.warm()
    gc.freeze()


if __name__ == "__main__":
    try:
        serve(load().environment, CAPABILITIES)
    except MastheadError as problem:
        sys.exit(str(problem))
