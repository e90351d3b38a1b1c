"""Tries a service and its fallbacks in order, and tells an outage from one bad request."""

import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TypeVar

from activities.runtime.failures import FailsAlone
from activities.runtime.step import Step
from masthead.errors import (
    ContextOverflow,
    NeedsAttention,
    ProviderError,
    SpoiledReply,
    Transient,
)

T = TypeVar("T")

_FALL_BACK_FROM_ATTEMPT = 2  # The first choice gets a second chance.
_PROBE_FROM_ATTEMPT = 3
_SLOW_FAILURE_SECONDS = 30


async def first_answer(
    step: Step,
    services: Sequence[str],
    ask: Callable[[str], Awaitable[T]],
    probe: Callable[[str], Awaitable[object]],
) -> T:
    """`probe` makes the smallest request that shows whether a service is answering at all."""
    errors: dict[str, ProviderError] = {}
    started = time.monotonic()
    for service in services:
        try:
            answer = await ask(service)
        except ContextOverflow:
            raise
        except ProviderError as error:
            errors[service] = error
            if isinstance(error, Transient | SpoiledReply) and (
                step.attempt < _FALL_BACK_FROM_ATTEMPT
            ):
                raise
            continue
        for failed, reason in errors.items():
            step.say("note", f"Used {service} in place of {failed}. {reason}", once=True)
        return answer

    # Raise the most hopeful error, so that the step is retried if any service may yet answer.
    for kind in (Transient, SpoiledReply, NeedsAttention):
        for service, failure in errors.items():
            if isinstance(failure, kind):
                slow = time.monotonic() - started > _SLOW_FAILURE_SECONDS
                if await _fails_alone(step, failure, partial(probe, service)):
                    raise FailsAlone(str(failure), strikes=3 if slow else 1)
                raise failure
    raise errors[services[0]]


async def _fails_alone(
    step: Step, failure: ProviderError, probe: Callable[[], Awaitable[object]]
) -> bool:
    if not isinstance(failure, Transient) or failure.rate_limited:
        return False
    if failure.retry_after is not None or step.attempt < _PROBE_FROM_ATTEMPT:
        return False
    try:
        await probe()
    except ProviderError:
        return False
    return True
