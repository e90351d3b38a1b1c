"""The one place where an error becomes a retry, a parked run or a failed step."""

from dataclasses import dataclass
from datetime import timedelta

from psycopg.errors import DiskFull
from sqlalchemy.exc import DBAPIError
from temporalio.exceptions import ApplicationError

from activities.runtime.halting import Halted, cause_in
from activities.runtime.keyring import KeysAwaited
from activities.runtime.step import DATABASE_IS_AWAY
from activities.tasks.base import NEEDS_ATTENTION
from masthead.errors import (
    ContextOverflow,
    InputError,
    MastheadError,
    NeedsAttention,
    SpoiledReply,
    Transient,
    is_full_disk,
)
from masthead.models.causes import Cause
from memory.history.steps import StepState

# A step fails after this many strikes. Its own failures count as strikes, and an outage does not.
MAX_STRIKES = 6
_STRIKES_FOR_A_BUG = 2
_AT_ONCE, _SHORTLY = 0.05, 1.0


class FailsAlone(Transient):
    """A request failed, while its service answered another."""

    def __init__(self, message: str, *, strikes: int) -> None:
        super().__init__(message, retry_after=_SHORTLY)
        self.strikes = strikes


@dataclass(frozen=True)
class Setback:
    state: StepState
    reason: str
    strikes: int
    type: str
    delay: float | None = None
    cause: Cause | None = None  # Of a parked step.

    def error(self) -> ApplicationError:
        # Temporal reads a delay of zero as none given.
        delay = None if self.delay is None else timedelta(seconds=max(self.delay, _AT_ONCE))
        return ApplicationError(
            self.reason,
            *([self.cause] if self.cause else []),
            type=self.type,
            non_retryable=self.state != "retrying",
            next_retry_delay=delay,
        )


def sort(error: Exception, strikes: int) -> Setback:
    reason, kind = str(error), type(error).__name__

    def counted(more: int, delay: float) -> Setback:
        state: StepState = "retrying" if strikes + more < MAX_STRIKES else "failed"
        return Setback(state, reason, strikes + more, kind, delay)

    match error:
        case NeedsAttention() | InputError():
            cause = error.cause if isinstance(error, Halted) else cause_in(error, "settings")
            return Setback("parked", reason, strikes, NEEDS_ATTENTION, cause=cause)
        case FailsAlone():
            return counted(error.strikes, _SHORTLY)
        case Transient():
            return Setback("retrying", reason, strikes, kind, error.retry_after)
        case SpoiledReply():
            return counted(1, _AT_ONCE)
        case ContextOverflow():  # Each one lowers the window, until nothing fits.
            return Setback("retrying", reason, strikes, kind, _AT_ONCE)
        case MastheadError():
            return Setback("failed", reason, strikes, kind)
    if passing := passing_cause(error):
        return Setback("retrying", passing, strikes, kind, _SHORTLY)
    reason = f"{kind}: {error.orig if isinstance(error, DBAPIError) else error}"
    return counted(_STRIKES_FOR_A_BUG, _SHORTLY)


def passing_cause(error: Exception) -> str:
    """Describes a temporary fault that affects all steps and costs no strike. Otherwise empty."""
    if isinstance(error, KeysAwaited):
        return str(error)
    if isinstance(error, DBAPIError) and isinstance(error.orig, DiskFull):
        return "The disk of Postgres is full. The work goes on once there is room."
    if is_full_disk(error):
        return "The worker's disk is full. The work goes on once there is room."
    return "Postgres cannot be reached." if isinstance(error, DATABASE_IS_AWAY) else ""
