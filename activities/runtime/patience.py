"""Limits how long a step is retried, so that no failure keeps a run "running" for ever."""

from time import monotonic

from activities.runtime.keyring import KeysAwaited
from masthead.errors import NeedsAttention, Transient
from masthead.phrases import Phrase

# Some providers report a spent quota as a rate limit. A real rate limit ends well within this.
RATE_LIMIT_SECONDS = 30 * 60
OUTAGE_SECONDS = 6 * 3600
# A command or a server that is still running gives a new worker its keys within seconds.
KEYS_SECONDS = 30
_STEPS_REMEMBERED = 10_000


class Patience:
    """Remembers since when each step has been failing. A restart of the worker starts afresh."""

    def __init__(self) -> None:
        self._since: dict[str, dict[int, float]] = {}  # By activity, then by limit.

    def judge(self, activity: str, error: Exception) -> Exception:
        """Returns the error, or one that parks the run if the step has failed for too long."""
        since = self._since.pop(activity, {})
        if isinstance(error, KeysAwaited):
            limit, wait = KEYS_SECONDS, 0.0
        elif isinstance(error, Transient):
            limit = RATE_LIMIT_SECONDS if error.rate_limited else OUTAGE_SECONDS
            wait = error.retry_after or 0
        else:
            return error
        now = monotonic()
        if now - since.setdefault(limit, now) + wait > limit:
            return NeedsAttention(_reason(error, limit))
        if len(self._since) >= _STEPS_REMEMBERED:  # The oldest has long since ended.
            del self._since[next(iter(self._since))]
        self._since[activity] = since
        return error


def _reason(error: Exception, limit: int) -> str:
    if isinstance(error, KeysAwaited):
        return Phrase("keys_lost", str(error))
    return Phrase(
        "gave_up_waiting",
        f"{error} Masthead waits no longer than {limit // 60} minutes for this to pass. Check the "
        "service and your account's limits there, or choose another model or engine.",
        minutes=limit // 60,
        detail=str(error),
    )
