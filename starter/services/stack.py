"""Starts whatever a command needs that is not running yet, and stops it again."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from masthead import folders, programs
from starter.services import background_worker
from starter.services.background_worker import BackgroundWorker
from starter.services.postgres import Postgres
from starter.services.service import Service
from starter.services.temporal import NAMESPACE, Temporal


@dataclass(frozen=True)
class Addresses:
    temporal: str
    namespace: str
    database_url: str = field(repr=False)
    ui: str | None


class Stack:
    """The embedded services of one home. Any number of commands may use it at once."""

    def __init__(self, environment: Mapping[str, str], say: Callable[[str], None]) -> None:
        self._environment = environment
        self._say = say
        self._home = folders.home(environment)
        self._cache = folders.cache(environment)
        self._postgres = Postgres(self._home)
        self._temporal = Temporal(self._home)
        self._worker = BackgroundWorker(self._home)
        self._given_database = environment.get("DATABASE_URL")
        self._given_temporal = environment.get("TEMPORAL_ADDRESS")

    def ensure_database(self) -> str:
        if self._given_database:
            return self._given_database
        self._start([self._postgres])
        return self._postgres.url()

    def ensure_servers(self) -> Addresses:
        self._start(self._servers())
        return self._addresses()

    def ensure_worker(self, addresses: Addresses) -> None:
        if not self._worker.ready(_stamp(addresses)):
            with self._lock():
                self._launch_worker(addresses)
                self._worker.wait_until_ready()

    def ensure_all(self) -> Addresses:
        """Start the servers and the worker together. The worker retries until they answer."""
        self._start(self._servers(), meanwhile=lambda: self._launch_worker(self._addresses()))
        addresses = self._addresses()
        self.ensure_worker(addresses)
        return addresses

    def tell_worker(self, message: bytes) -> bool:
        """Send the embedded worker one line and await its answer. False if none came."""
        return self._worker.tell(message)

    def addresses(self) -> Addresses | None:
        """Where the servers are, if all are up. Starts nothing."""
        return self._addresses() if all(server.ready() for server in self._servers()) else None

    def running(self) -> dict[str, int]:
        return {service.name: pid for service in self._all() if (pid := service.pid())}

    def crashed(self) -> list[str]:
        """The services in use that were started, were not stopped, and are gone."""
        unused = {self._postgres, self._temporal}.difference(self._servers())
        return [each.name for each in self._all() if each not in unused and each.crashed()]

    def down(self) -> list[str]:
        """Stop every embedded service, and name those that were running. Their data stays."""
        if not (self._home / "services").exists():
            return []
        with self._lock():
            return [service.name for service in self._all() if service.stop()]

    def _all(self) -> list[Service]:
        """In the order of stopping: clients before their servers."""
        return [self._worker, self._temporal, self._postgres]

    def _servers(self) -> list[Temporal | Postgres]:
        """The servers that the user has not brought."""
        given = {self._temporal: self._given_temporal, self._postgres: self._given_database}
        return [server for server, address in given.items() if not address]

    def _addresses(self) -> Addresses:
        database_url = self._given_database or self._postgres.url()
        if self._given_temporal:
            namespace = self._environment.get("TEMPORAL_NAMESPACE") or NAMESPACE
            return Addresses(self._given_temporal, namespace, database_url, ui=None)
        return Addresses(self._temporal.address(), NAMESPACE, database_url, self._temporal.ui())

    def _start(
        self, servers: list[Temporal | Postgres], meanwhile: Callable[[], None] = lambda: None
    ) -> None:
        if all(server.ready() for server in servers):
            return
        with self._lock():
            prefixes = {
                server: programs.ensure(server.program, self._say, self._cache)
                for server in servers
                if not server.alive()
            }
            for server in prefixes:
                self._say(f"Starting {programs.PROGRAMS[server.program].title}")
                server.prepare()
            meanwhile()
            for server, prefix in prefixes.items():
                server.launch(prefix)
            for server in servers:
                server.wait_until_ready()

    def _launch_worker(self, addresses: Addresses) -> None:
        stamp = _stamp(addresses)
        if self._worker.alive(stamp):
            return
        outdated = self._worker.pid() is not None
        self._say(
            "Restarting the worker: its code or servers changed"
            if outdated
            else "Starting a worker"
        )
        # Credentials meant for another Temporal would make the worker speak TLS to the embedded one.
        environment = {
            name: value
            for name, value in self._environment.items()
            if self._given_temporal or not name.startswith("TEMPORAL_")
        }
        environment |= {
            "TEMPORAL_ADDRESS": addresses.temporal,
            "TEMPORAL_NAMESPACE": addresses.namespace,
            "DATABASE_URL": addresses.database_url,
            "MASTHEAD_HOME": str(self._home),
            "MASTHEAD_CACHE": str(self._cache),
        }
        self._worker.launch(environment, stamp)

    @contextmanager
    def _lock(self) -> Iterator[None]:
        from filelock import FileLock

        with FileLock(folders.private(folders.private(self._home) / "services") / "lock"):
            yield


def _stamp(addresses: Addresses) -> str:
    return background_worker.stamp(addresses.temporal, addresses.namespace, addresses.database_url)
