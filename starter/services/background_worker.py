"""The embedded worker, and the socket through which a command speaks to it."""

import hashlib
import os
import socket
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from starter.services.service import Service, own_module, write_privately

_SOURCE = Path(__file__).parents[2]
_PACKAGES = ("workflows", "activities", "memory", "masthead")
_LONGEST_SOCKET_PATH = 100
_ANSWER_SECONDS = 30


class BackgroundWorker(Service):
    name = "worker"

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self.workplace = home
        self._socket_note = self._notes / "worker.socket-path"
        self._ledger = home / "key-fingerprints"

    def launch(self, environment: Mapping[str, str], stamp: str) -> None:
        self.make_way()
        path = self._notes / "worker.sock"
        if len(bytes(path)) > _LONGEST_SOCKET_PATH:
            from tempfile import mkdtemp

            # A socket's path must be short, and TMPDIR may be as long as the home's.
            path = Path(mkdtemp(prefix="masthead-", dir="/tmp"), path.name)
        write_privately(self._socket_note, str(path))
        own = {"MASTHEAD_CONTROL_SOCKET": str(path), "MASTHEAD_KEY_LEDGER": str(self._ledger)}
        self.spawn(own_module("worker"), {**environment, **own}, stamp)

    def answers(self) -> bool:
        try:
            self._connect().close()
        except OSError:
            return False
        return True

    def tell(self, message: bytes) -> bool:
        if self.pid() is None:
            return False
        try:
            with self._connect() as connection, connection.makefile("rb") as answer:
                connection.sendall(message.rstrip(b"\n") + b"\n")
                return answer.readline().endswith(b"\n")
        except OSError:
            return False

    def clear_remains(self) -> None:
        super().clear_remains()
        with suppress(OSError):
            path, is_in_use = self._socket_path(), self.answers()
            self._socket_note.unlink()
            if is_in_use:  # This home is a copy, and the original's worker uses the socket.
                return
            path.unlink(missing_ok=True)
            if path.parent != self._notes:
                path.parent.rmdir()

    def _socket_path(self) -> Path:
        return Path(self._socket_note.read_text(encoding="utf-8"))

    def _connect(self) -> socket.socket:
        path = self._socket_path()
        # Keys are sent over this socket, and another user could have recreated its folder in /tmp.
        if path.parent.stat().st_uid != os.geteuid():
            raise PermissionError(f"{path.parent} belongs to another user")
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(_ANSWER_SECONDS)
        try:
            connection.connect(str(path))
        except OSError:
            connection.close()
            raise
        return connection


def stamp(settings: Mapping[str, str]) -> str:
    """A hash of the worker's code and settings. When it changes, a new worker is needed."""
    files = [_SOURCE / "worker.py"]
    for package in _PACKAGES:
        files += (_SOURCE / package).rglob("*.py")
    code = sorted((str(file), file.stat().st_mtime_ns) for file in files)
    return hashlib.sha256(repr((code, sorted(settings.items()))).encode()).hexdigest()
