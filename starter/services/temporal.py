"""The embedded Temporal: its development server, with the web UI and a SQLite file."""

import subprocess
from pathlib import Path
from typing import Final

from starter.services.service import LOOPBACK, Service, bare_environment, listening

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

    def launch(self, prefix: Path) -> None:
        self._binary.unlink(missing_ok=True)
        self._binary.symlink_to(prefix / "bin/temporal")
        command = [
            str(self._binary),
            "server",
            "start-dev",
            f"--ip={LOOPBACK}",
            f"--port={self.port()}",
            f"--ui-port={self.port('ui-port')}",
            # Relative, because it is read as a URL, in which a path's ? or % would be syntax.
            "--db-filename=temporal.db",
            *_FAST,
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
        """A link to the binary in use, which is also the client for looking into this server."""
        return self._notes / "temporal"
