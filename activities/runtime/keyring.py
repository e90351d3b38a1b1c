"""The keys that a worker holds. They live in its memory alone, and change without a restart."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from masthead.errors import InputError
from masthead.models.access import Access
from masthead.models.jobs import Handover
from masthead.models.team import Team
from masthead.settings.loading import Settings
from masthead.text import digest

_OWNERS_REMEMBERED = 10_000


class KeysAwaited(Exception):
    """The worker lacks this work's keys. No provider was called, so no fallback is tried."""

    def __init__(self) -> None:
        super().__init__(
            "The worker has restarted, and no longer has the keys and addresses that this run "
            "began with. `masthead resume ID` gives it your present ones."
        )


class Keyring:
    """Gives each piece of work the keys and addresses of the command that started it.

    The `ledger` file holds a hash of each command's keys. After a restart, the worker uses it to
    recognise the same keys when any command sends them again.
    """

    def __init__(self, load_settings: Callable[[], Settings], ledger: Path | None = None) -> None:
        self._load_settings = load_settings
        self._ledger = ledger
        self._held: dict[str, Access] = {}  # By fingerprint.
        self._fingerprints = _read(ledger) if ledger else {}  # By the digest of their owner.

    def receive(self, handover: Handover) -> None:
        fingerprint = _fingerprint(handover.access)
        self._held[fingerprint] = handover.access
        if handover.owner and self._fingerprints.get(digest(handover.owner)) != fingerprint:
            self._fingerprints[digest(handover.owner)] = fingerprint
            if self._ledger:
                with self._ledger.open("a") as file:
                    file.write(f"{digest(handover.owner)} {fingerprint}\n")

    def access(self, workflow_id: str) -> Access:
        """A child workflow's id extends its parent's, after a slash, and so inherits its keys."""
        owner = workflow_id
        while owner and digest(owner) not in self._fingerprints:
            owner = owner.rpartition("/")[0]
        if not owner:  # No command started it: the client relies on the worker's own settings.
            return self._load_settings().access()
        fingerprint = self._fingerprints[digest(owner)]
        if fingerprint not in self._held:
            with suppress(InputError):
                self.receive(Handover(access=self._load_settings().access()))
        if fingerprint not in self._held:
            raise KeysAwaited
        return self._held[fingerprint]

    def own_team(self, *, web: bool) -> Team:
        """For a brief from a client that named no models."""
        return self._load_settings().team(web=web)


def _fingerprint(access: Access) -> str:
    spelt = json.dumps(access.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
    return hashlib.sha256(spelt.encode()).hexdigest()


def _read(ledger: Path) -> dict[str, str]:
    ledger.touch(mode=0o600)
    lines = ledger.read_text().splitlines(keepends=True)
    if len(lines) > 2 * _OWNERS_REMEMBERED:
        lines = lines[-_OWNERS_REMEMBERED:]
        ledger.write_text("".join(lines))
    pairs = (line.strip().partition(" ") for line in lines)
    return {owner: fingerprint for owner, _, fingerprint in pairs}
