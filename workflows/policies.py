"""Every timeout and retry policy."""

from datetime import timedelta

from temporalio.common import RetryPolicy

from masthead.agents.roster import Capability

# A dead worker's activities pass to another this long after their last heartbeat.
HEARTBEAT = timedelta(seconds=8)

# There is no limit on attempts, so an outage is waited out. An activity ends its own retries
# when a request keeps failing at a service that answers others (activities/runtime/fallbacks.py).
RETRY = RetryPolicy(
    initial_interval=timedelta(seconds=0.5),
    backoff_coefficient=2,
    maximum_interval=timedelta(seconds=15),
)

# These bound an attempt that still beats but never ends. Each outside call has a much shorter
# timeout of its own, which starts only when its turn has come: a local model's queue can be long.
_MAY_QUEUE = timedelta(hours=6)
ATTEMPT: dict[Capability, timedelta] = {
    "coordinate": timedelta(minutes=5),
    "plan": _MAY_QUEUE,
    "search": timedelta(minutes=30),
    "read": _MAY_QUEUE,
    "rank": timedelta(minutes=30),
    "write": _MAY_QUEUE,
    "review": _MAY_QUEUE,
    "publish": timedelta(minutes=20),
    "remember": _MAY_QUEUE,
}

# Once half of a search's pages are in, the rest have this long.
STRAGGLER_GRACE = timedelta(seconds=8)
# Once half of the sections have their pages, the others have this many seconds before those start.
SLOW_SEARCHES = 30
# With nothing else to write from, a failing page is tried for about five minutes.
PATIENT_FETCH_TRIES = 24
REFLECTION = timedelta(hours=1)
ANSWER = timedelta(minutes=30)
