"""The home's key, which seals all that is sent to the embedded Temporal.

That server has no login, so any account on the machine can read it and write to it.
"""

import base64
import hmac
import json
import os
import re
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

# Both are relative to the home.
KEY_FILE = "temporal/key"
PORT_FILE = "services/temporal.port"

ENCODING = b"binary/masthead-sealed"
OPAQUE_ID = re.compile(r"run-[0-9a-f]{24}")
_NONCE_BYTES = 12
# A Schedule adds the time to the id of each workflow that it starts.
_SCHEDULED_TIME = re.compile(r"-\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$")

Sender = Literal["client", "worker"]


@dataclass(frozen=True)
class Parcel:
    """A Temporal payload, without Temporal's types."""

    metadata: dict[str, bytes]
    data: bytes


@dataclass(frozen=True)
class Opened:
    content: Parcel
    seal: str  # No two seals are the same, so a copy is known by this.
    sender: Sender
    sealed_at: float


class Key:
    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        self._cipher = AESGCM(self._derived("payloads"))

    @classmethod
    def of(cls, home: Path) -> "Key":
        return cls(bytes.fromhex((home / KEY_FILE).read_text()))

    @property
    def token(self) -> str:
        """What the owner's browser and other clients show, to have payloads opened or sealed."""
        return self._derived("token").hex()

    def workflow_id(self, run_id: str) -> str:
        """A run's id is made of its question's words, so Temporal is given this in its place."""
        if OPAQUE_ID.fullmatch(run_id):
            return run_id
        return "run-" + self._derived(f"id of {run_id}").hex()[:24]

    def signature(self, execution: str) -> bytes:
        """Shows that an activity was asked for by one of our workers, within this execution."""
        return self._derived(f"execution {execution}")

    def seal(self, content: Parcel, recipient: str, sender: Sender) -> Parcel:
        metadata = {name: base64.b64encode(v).decode() for name, v in content.metadata.items()}
        header = json.dumps([sender, time.time(), metadata]).encode()
        nonce = os.urandom(_NONCE_BYTES)
        data = self._cipher.encrypt(nonce, header + b"\n" + content.data, recipient.encode())
        return Parcel({"encoding": ENCODING, "for": recipient.encode()}, nonce + data)

    def open(self, sealed: Parcel, recipient: str | None = None) -> Opened | None:
        """None unless this key sealed it, and for this recipient if one is named."""
        named = sealed.metadata.get("for", b"") if recipient is None else recipient.encode()
        nonce, data = sealed.data[:_NONCE_BYTES], sealed.data[_NONCE_BYTES:]
        try:
            header, _, content = self._cipher.decrypt(nonce, data, named).partition(b"\n")
        except (InvalidTag, ValueError):
            return None
        sender, sealed_at, metadata = json.loads(header)
        metadata = {name: base64.b64decode(value) for name, value in metadata.items()}
        return Opened(Parcel(metadata, content), nonce.hex(), sender, sealed_at)

    def _derived(self, purpose: str) -> bytes:
        return hmac.digest(self._secret, purpose.encode(), "sha256")


def key_for(address: str, home: Path) -> Key | None:
    """None unless the Temporal at this address is the home's own."""
    host, _, port = address.rpartition(":")
    try:
        is_embedded = host in ("127.0.0.1", "localhost") and port == (home / PORT_FILE).read_text()
    except OSError:
        return None
    return Key.of(home) if is_embedded and (home / KEY_FILE).exists() else None


def for_workflow(workflow_id: str) -> str:
    """The recipient of a workflow's input, result, signals and updates."""
    return "workflow " + _SCHEDULED_TIME.sub("", workflow_id)


def for_activities(workflow_id: str) -> str:
    """The recipient of the inputs and results of a workflow's activities."""
    return "activities of " + _SCHEDULED_TIME.sub("", workflow_id)
