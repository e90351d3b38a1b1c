"""The keys that a worker holds. They live in its memory alone, and change without a restart."""

from collections.abc import Callable

from masthead.models.access import Access
from masthead.models.jobs import Handover
from masthead.models.team import Team
from masthead.settings.loading import Settings

_RUNS_REMEMBERED = 10_000


class Keyring:
    def __init__(self, load_settings: Callable[[], Settings]) -> None:
        self._load_settings = load_settings
        self._by_run: dict[str, Access] = {}
        self._latest: Access | None = None

    def receive(self, handover: Handover) -> None:
        """A run keeps the keys of its own command, so mending one does not disturb another."""
        self._latest = handover.access
        if handover.run_id:
            self._by_run.pop(handover.run_id, None)
            self._by_run[handover.run_id] = handover.access
        if len(self._by_run) > _RUNS_REMEMBERED:
            del self._by_run[next(iter(self._by_run))]

    def access(self, run_id: str) -> Access:
        return self._by_run.get(run_id) or self._latest or self._load_settings().access()

    def own_team(self, *, web: bool) -> Team:
        """For a brief from a client that named no models."""
        return self._load_settings().team(web=web)
