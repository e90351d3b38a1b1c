"""Connects to Temporal, and waits out the loss of a server."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from functools import cache
from typing import TypeVar

from temporalio.client import Client
from temporalio.envconfig import ClientConfig
from temporalio.runtime import Runtime, TelemetryConfig

from activities.temporal import codec
from masthead import folders, sealing
from masthead.errors import InputError
from masthead.phrases import Phrase
from masthead.text import one_line
from starter.app import notices
from starter.app.errors import Unavailable
from starter.app.outages import is_outage, server_of

CONNECT_SECONDS = 15
_RETRY_SECONDS = 0.25

T = TypeVar("T")


async def connect(address: str, namespace: str, environment: Mapping[str, str]) -> Client:
    """Connect. With TEMPORAL_ADDRESS set, the SDK's settings, such as an API key or mTLS, apply."""
    given = "TEMPORAL_ADDRESS" in environment
    key = sealing.key_for(address, folders.home(environment))
    try:
        config = ClientConfig.load_client_connect_config(
            disable_file=not given, override_env_vars=environment if given else {}
        )
        config["target_host"], config["namespace"] = address, namespace
        async with asyncio.timeout(CONNECT_SECONDS):
            return await Client.connect(
                **config, data_converter=codec.converter(key, "client"), runtime=_quiet_runtime()
            )
    except (RuntimeError, ValueError, OSError) as error:
        reason = "the connection was refused" if "refused" in str(error) else one_line(str(error))
        problem = f"Could not connect to Temporal at {address}: {reason or 'no answer'}."
        if given:
            raise InputError(
                Phrase(
                    "temporal_settings",
                    f"{problem} Check TEMPORAL_ADDRESS, and its key or certificate.",
                    detail=problem,
                )
            ) from None
        raise Unavailable(
            Phrase("service_down", problem, service="Temporal", detail=problem)
        ) from None


@cache
def _quiet_runtime() -> Runtime:
    """A runtime without logging. The default one logs each retry to standard error."""
    return Runtime(telemetry=TelemetryConfig(logging=None))


async def patiently(attempt: Callable[[], Awaitable[T]]) -> T:
    """Try until the servers answer. The work goes on without this command, so it can wait."""
    told = False
    while True:
        try:
            return await attempt()
        except Exception as error:
            if not is_outage(error):
                raise
            if not told:
                notices.warn(f"{server_of(error)} does not answer. Waiting for it.")
                told = True
        await asyncio.sleep(_RETRY_SECONDS)
