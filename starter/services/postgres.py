"""The embedded PostgreSQL: loopback only, behind a password that only the home's owner can read."""

import os
import secrets
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import Final

from masthead import folders
from masthead.errors import MastheadError
from starter.services import unprivileged
from starter.services.service import LOOPBACK, Service, bare_environment, write_privately

_USER = "masthead"
_LOCALE = "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8"
_SETTINGS = {
    "listen_addresses": LOOPBACK,
    "unix_socket_directories": "",
    "max_connections": "200",
    "jit": "off",
    "timezone": "UTC",
    # A file in the data folder, where /dev/shm is small in containers and is emptied at logout.
    "dynamic_shared_memory_type": "mmap",
}


class Postgres(Service):
    name = "postgres"
    program: Final = "postgres"
    strays = ("postgres", "initdb")
    stop_signal = signal.SIGINT  # the fast shutdown, which does not wait for clients
    stop_seconds = 60

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self._cluster = self.folder / "cluster"
        self._data = self._cluster / "data"
        self._password = self.folder / "password"

    def url(self) -> str:
        password = self._password.read_text(encoding="utf-8")
        return f"postgresql://{_USER}:{password}@{LOOPBACK}:{self.port()}/postgres"

    def prepare(self) -> None:
        """Choose the port and password now, so that clients can start before the server does."""
        self.make_way()
        self.reserve_port()
        if not self._data.exists():
            write_privately(self._password, secrets.token_hex(24))
        elif not self._password.exists():
            raise MastheadError(f"{self._password} is missing. Restore it from a backup.")

    def launch(self, prefix: Path) -> None:
        account = unprivileged.account()
        self._hand_over(account.uid)
        if not self._data.exists():
            self._initialise(prefix, account)
        # The old server is dead, but PostgreSQL would take its zombie process for a live one.
        (self._data / "postmaster.pid").unlink(missing_ok=True)
        settings = {**_SETTINGS, "port": self.port()}
        options = [f"--{name}={value}" for name, value in settings.items()]
        command = [*account.wrapper, str(prefix / "bin/postgres"), "-D", str(self._data), *options]
        # With no locale named, macOS starts a thread to find one, and PostgreSQL refuses to go on.
        self.spawn(command, bare_environment(LC_ALL="C"))

    def answers(self) -> bool:
        try:
            return (self._data / "postmaster.pid").read_bytes().split()[-1:] == [b"ready"]
        except FileNotFoundError:
            return False

    def _hand_over(self, uid: int) -> None:
        """Make the server's account own the data folder. A restored backup belongs to root."""
        cluster = folders.private(folders.private(self.folder) / self._cluster.name)
        if cluster.stat().st_uid != uid:
            for path in (*cluster.rglob("*"), cluster):
                os.chown(path, uid, -1, follow_symlinks=False)

    def _initialise(self, prefix: Path, account: unprivileged.Account) -> None:
        """Build the data folder under another name, so that a half-made one is never used."""
        draft = self._cluster / "unfinished"
        shutil.rmtree(draft, ignore_errors=True)
        result = subprocess.run(
            [
                *account.wrapper,
                prefix / "bin/initdb",
                f"--pgdata={draft}",
                f"--username={_USER}",
                f"--pwfile={self._password}",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                f"--locale={_LOCALE}",
            ],
            cwd=self.folder,
            env=bare_environment(TZ="UTC"),
            capture_output=True,
            text=True,
            errors="replace",
        )
        if result.returncode != 0:
            raise MastheadError(f"Could not make a database in {draft.parent}:\n{result.stderr}")
        draft.rename(self._data)
