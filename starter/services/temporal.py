"""The embedded Temporal: its development server, with the web UI and a SQLite file."""

import secrets
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Final

from starter.services.service import (
    LOOPBACK,
    Service,
    bare_environment,
    listening,
    own_module,
    write_privately,
)

NAMESPACE = "default"
RETENTION = "90d"
SEARCH_ATTRIBUTES = ("MastheadProject", "MastheadState")

# Together these cut the cost of an activity from about 100 ms to 20 ms.
_FAST = (
    "--sqlite-pragma=journal_mode=WAL",
    "--sqlite-pragma=synchronous=NORMAL",
    "--dynamic-config-value=history.transferProcessorMaxPollRPS=1000",
    "--dynamic-config-value=system.enableActivityEagerExecution=true",
)
# A history is deleted only after these queues' next checkpoint, which by default is 30 s away.
_PROMPT_DELETION = tuple(
    f'--dynamic-config-value=history.{queue}ProcessorUpdateAckInterval="3s"'
    for queue in ("transfer", "visibility")
)


class Temporal(Service):
    name = "temporal"
    program: Final = "temporal"

    def address(self) -> str:
        return f"{LOOPBACK}:{self.port()}"

    def ui(self) -> str:
        return f"http://{LOOPBACK}:{self.port('ui-port')}"

    def prepare(self) -> None:
        """Choose the ports now, so that clients can start before the server does."""
        self.make_way()
        self.reserve_port()
        self.reserve_port("ui-port")
        self.reserve_port("hidden-ui-port")
        if not (self.folder / "key").exists():
            write_privately(self.folder / "key", secrets.token_hex(32))

    def launch(self, prefix: Path) -> None:
        self._binary.unlink(missing_ok=True)
        self._binary.symlink_to(prefix / "bin/temporal")
        ui_host, ui_port = _hidden_host(), self.port("hidden-ui-port")
        front = own_module("starter.services.temporal_front")
        front += [str(self.folder.parent), str(self.port("ui-port")), f"{ui_host}:{ui_port}"]
        command = [
            # The front is in the server's process group, and so is stopped with it.
            *("/bin/sh", "-c", f'{shlex.join(front)} & exec "$@"', self.name),
            str(self._binary),
            "server",
            "start-dev",
            f"--ip={LOOPBACK}",
            f"--port={self.port()}",
            f"--ui-ip={ui_host}",
            f"--ui-port={ui_port}",
            "--ui-codec-endpoint=/codec",
            # Its HTTP API cannot be turned off, and a web page could call that.
            '--dynamic-config-value=frontend.httpAllowedHosts=["nobody.invalid"]',
            # The name is read as a URL, so a ? or % in a whole path would be misread.
            "--db-filename=temporal.db",
            *_FAST,
            *_PROMPT_DELETION,
            # Otherwise a run stalled by a bug waits up to ten minutes for the mended worker.
            '--dynamic-config-value=history.workflowTaskRetryMaxInterval="10s"',
            *(f"--search-attribute={name}=Keyword" for name in SEARCH_ATTRIBUTES),
        ]
        environment = bare_environment(HOME=str(self.folder), TEMPORAL_VERSION_CHECK_DISABLED="1")
        self.spawn(command, environment)

    def answers(self) -> bool:
        """Ask by setting the retention, which is safe to repeat and needs a ready server."""
        if not listening(self.port()):
            return False
        command = ["operator", "namespace", "update", f"--retention={RETENTION}"]
        options = [f"--namespace={NAMESPACE}", f"--address={self.address()}"]
        result = subprocess.run(
            [self._binary, *command, *options, "--command-timeout=10s"],
            env=bare_environment(HOME=str(self.folder)),
            capture_output=True,
        )
        return result.returncode == 0

    @property
    def _binary(self) -> Path:
        """A link to the program in use. It is also the `temporal` client for this server."""
        return self._notes / "temporal"


def _hidden_host() -> str:
    """Temporal's own UI server answers anyone, so it listens where no web page can find it."""
    if sys.platform != "linux":  # Only there is all of 127.0.0.0/8 this machine's.
        return LOOPBACK
    return "127." + ".".join(str(1 + secrets.randbelow(254)) for _ in range(3))
