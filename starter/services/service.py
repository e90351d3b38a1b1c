"""A background process that outlives the command that started it, and can be found again."""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import ClassVar, Literal

import psutil

from masthead import RELEASE, folders
from masthead.errors import MastheadError

LOOPBACK = "127.0.0.1"

# Below the ports that systems give to outgoing connections, which would take ours in a restart.
_PORTS = range(20_000, 32_000)
_POLL_SECONDS = 0.02
_LONGEST_LOG = 20_000_000
# Forks, so that the service is nobody's child, and holds it back until its pid is on disk: a
# command that is killed in between leaves no process that the next one cannot find.
_DETACH = 'exec 3<&0; (read -r _ <&3 && exec "$@" 3<&-) >&2 & echo $!'


@dataclass(frozen=True)
class Record:
    """What is stored about a started service. `born` tells it from a later process with its pid."""

    pid: int
    born: float
    group: int
    stamp: str
    state: Literal["starting", "ready", "stopping"] = "starting"
    release: str = ""  # Of the Masthead that started it.


class Service(ABC):
    """Starts, finds and stops one process. Callers hold the home's lock to change anything."""

    name: ClassVar[str]
    # Children that leave the service's process group, by name.
    strays: ClassVar[tuple[str, ...]] = ()
    stop_signal: ClassVar[signal.Signals] = signal.SIGTERM
    start_seconds: ClassVar[float] = 120
    stop_seconds: ClassVar[float] = 10

    def __init__(self, home: Path) -> None:
        self.folder = home / self.name
        self.workplace = self.folder
        self.log = home / "logs" / f"{self.name}.log"
        self._notes = home / "services"
        self._record_file = self._notes / f"{self.name}.json"

    @abstractmethod
    def answers(self) -> bool:
        """Whether the live process can serve requests yet."""

    def record(self) -> Record | None:
        """The stored record. None if this home is a copy and the record is of the original."""
        try:
            record = Record(**json.loads(self._record_file.read_bytes()))
        except (OSError, ValueError):  # a power cut can leave the file empty
            return None
        with suppress(psutil.Error):
            process = _process(record)
            # A process that is exiting has no working folder.
            if process and process.cwd() and not self._works_here(process):
                return None
        return record

    def pid(self) -> int | None:
        record = self.record()
        return record.pid if record and _process(record) else None

    def alive(self, stamp: str = "") -> bool:
        """Whether it is starting or ready, and was started with this stamp."""
        record = self.record()
        return bool(
            record and record.state != "stopping" and record.stamp == stamp and _process(record)
        )

    def ready(self, stamp: str = "") -> bool:
        record = self.record()
        return bool(record and record.state == "ready" and self.alive(stamp))

    def is_of_another_release(self) -> bool:
        record = self.record()
        return bool(record and record.release != RELEASE and _process(record))

    def crashed(self) -> bool:
        record = self.record()
        # Read twice, since `stop` may have begun between the reading and the look at the process.
        return bool(
            record
            and record.state != "stopping"
            and not _process(record)
            and self.record() == record
        )

    def port(self, purpose: str = "port") -> int:
        """The port last reserved, or 0."""
        with suppress(FileNotFoundError, ValueError):
            return int((self._notes / f"{self.name}.{purpose}").read_text())
        return 0

    def reserve_port(self, purpose: str = "port") -> int:
        """Keep the last port if it is free, so that clients which survived can reconnect."""
        port = self.port(purpose)
        while not (port and _is_free(port)):
            port = secrets.choice(_PORTS)
        write_privately(self._notes / f"{self.name}.{purpose}", str(port))
        return port

    def spawn(
        self, command: Sequence[str | Path], environment: Mapping[str, str], stamp: str = ""
    ) -> None:
        folders.private(self.log.parent)
        if self.log.exists() and self.log.stat().st_size > _LONGEST_LOG:
            self.log.replace(self.log.with_suffix(".old.log"))
        with (
            self.log.open("ab") as log,
            subprocess.Popen(
                ["/bin/sh", "-c", _DETACH, self.name, *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=folders.private(self.workplace),
                env=environment,
                start_new_session=True,
                umask=0o077,
            ) as shell,
        ):
            assert shell.stdin and shell.stdout
            self.log.chmod(0o600)
            pid = int(shell.stdout.readline())
            self._save(Record(pid, _birth(psutil.Process(pid)), shell.pid, stamp, release=RELEASE))
            shell.stdin.write(b"\n")

    def wait_until_ready(self) -> None:
        record = self.record()
        if record is None or record.state == "ready":
            return
        deadline = time.monotonic() + self.start_seconds
        while (process := _process(record)) and time.monotonic() < deadline:
            if self.answers():
                self._save(replace(record, state="ready"))
                return
            time.sleep(_POLL_SECONDS)
        self.stop()
        fault = f"did not answer in {self.start_seconds:.0f} s" if process else "stopped at once"
        raise MastheadError(f"The embedded {self.name} {fault}. {self.log} ends:\n{self._tail()}")

    def stop(self) -> bool:
        """Stop the process and whatever it left behind. Says whether it was running."""
        record = self.record()
        process = _process(record) if record else None
        if record and process:
            with suppress(OSError):  # A full disk must not keep a service running.
                self._save(replace(record, state="stopping"))
            _end([process], self.stop_signal, self.stop_seconds)
            _end([process], signal.SIGKILL, self.stop_seconds)
        self.clear_remains()
        self._record_file.unlink(missing_ok=True)
        return process is not None

    def make_way(self) -> None:
        """Stop or clean up the old process. A crash stays on record until the new one starts."""
        if self.pid():
            self.stop()
        else:
            self.clear_remains()

    def clear_remains(self) -> None:
        """Kill the children of a dead service, which may hold its port, files or memory."""
        record = self.record()
        remains = []
        for process in psutil.process_iter():
            with suppress(psutil.Error, ProcessLookupError):
                related = record and os.getpgid(process.pid) == record.group
                if (related or process.name() in self.strays) and self._works_here(process):
                    remains.append(process)
        _end(remains, signal.SIGKILL, self.stop_seconds)

    def _works_here(self, process: psutil.Process) -> bool:
        return Path(process.cwd()).is_relative_to(self.workplace)

    def _save(self, record: Record) -> None:
        write_privately(self._record_file, json.dumps(asdict(record)))

    def _tail(self) -> str:
        with self.log.open("rb") as log:
            log.seek(max(0, self.log.stat().st_size - 4000))
            return "\n".join(log.read().decode(errors="replace").splitlines()[-15:])


def write_privately(path: Path, text: str) -> None:
    """Replace a file in one step, for its owner's eyes only."""
    draft = folders.private(path.parent) / f"{path.name}.new"
    draft.touch(mode=0o600)
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def bare_environment(**variables: str) -> dict[str, str]:
    """For servers, which need neither the user's keys nor settings meant for other servers."""
    return {"PATH": os.defpath, **variables}


def own_module(name: str) -> list[str]:
    """The command that runs one of Masthead's modules."""
    # -P keeps files in the working folder from being imported as modules.
    return [sys.executable, "-P", "-u", "-m", name]


def listening(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((LOOPBACK, port)) == 0


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((LOOPBACK, port))
        except OSError:
            return False
    return True


def _birth(process: psutil.Process) -> float:
    # Linux counts from boot, and its boot time moves whenever the clock is set.
    return process.create_time() - (psutil.boot_time() if psutil.LINUX else 0)


def _process(record: Record) -> psutil.Process | None:
    with suppress(psutil.Error):
        process = psutil.Process(record.pid)
        if abs(_birth(process) - record.born) < 0.005 and _lives(process):
            return process
    return None


def _lives(process: psutil.Process) -> bool:
    try:
        # A killed process shows as a zombie while its other threads still hold its ports.
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    except psutil.Error:
        return False


def _end(processes: list[psutil.Process], how: signal.Signals, seconds: float) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(how)
    deadline = time.monotonic() + seconds
    while any(map(_lives, processes)) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
