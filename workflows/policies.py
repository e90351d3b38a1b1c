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

# These limit an attempt that sends heartbeats but never ends. They are long because a call may
# queue for a local model. Each call has a much shorter timeout, which starts when it is sent.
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
# Once half of the sections have their pages, the others get this many more seconds to search.
SLOW_SEARCHES = 30
# With nothing else to write from, a failing page is tried for about five minutes.
PATIENT_FETCH_TRIES = 24
REFLECTION = timedelta(hours=1)
ANSWER = timedelta(minutes=30)
