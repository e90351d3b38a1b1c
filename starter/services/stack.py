"""Starts whatever a command needs that is not running yet, and stops it again."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from masthead import folders, programs
from masthead.errors import InputError
from starter.services import background_worker
from starter.services.background_worker import BackgroundWorker
from starter.services.model_store import ModelStore
from starter.services.ollama import Ollama
from starter.services.postgres import Postgres
from starter.services.service import Service
from starter.services.temporal import NAMESPACE, Temporal

_SILENT_WAIT_SECONDS = 3


@dataclass(frozen=True)
class Addresses:
    temporal: str
    namespace: str
    database_url: str = field(repr=False)
    ui: str | None


@dataclass(frozen=True)
class LocalModel:
    base_url: str
    repo: str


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
        self._ollama = Ollama(self._home)
        self._given_database = environment.get("DATABASE_URL")
        self._given_temporal = environment.get("TEMPORAL_ADDRESS")
        # `masthead client` exports the embedded server's address, which does not make it another's.
        if self._given_temporal and self._given_temporal == self._temporal.address():
            self._given_temporal = None

    def ensure_database(self) -> str:
        self._replace_earlier_release()
        if not self._given_database:
            self._start([self._postgres])
        return self._database_url()

    def ensure_servers(self) -> Addresses:
        self._replace_earlier_release()
        self._start(self._servers())
        return self._addresses()

    def ensure_worker(self, addresses: Addresses) -> None:
        if not self._worker.ready(self._worker_stamp(addresses)):
            with self._lock():
                self._launch_worker(addresses)
                self._worker.wait_until_ready()

    def ensure_all(self) -> Addresses:
        """Start the servers and the worker together. The worker retries until they answer."""
        self._replace_earlier_release()
        self._start(self._servers(), meanwhile=lambda: self._launch_worker(self._addresses()))
        addresses = self._addresses()
        self.ensure_worker(addresses)
        return addresses

    def ensure_local_model(self, repo: str, context_window: int) -> LocalModel:
        """Serve a model from Hugging Face."""
        self._replace_earlier_release()
        store = ModelStore(self._environment, self._say)
        with self._lock():
            if not self._ollama.serves(context_window):
                prefix = programs.ensure("ollama", self._say, self._cache)
                self._say("Starting Ollama")
                self._ollama.launch(prefix, store.folder, context_window)
            self._ollama.wait_until_ready()
        store.ensure(repo, self._ollama.url())
        return LocalModel(f"{self._ollama.url()}/v1", repo)

    def tell_worker(self, message: bytes) -> bool:
        """Send the embedded worker one line and await its answer. False if none came."""
        return self._worker.tell(message)

    def addresses(self) -> Addresses | None:
        """Where the servers are, if all are up. Starts nothing."""
        is_up = all(server.ready() for server in self._servers())
        return self._addresses() if is_up and not self._temporal.is_of_another_release() else None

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

    def _replace_earlier_release(self) -> None:
        """Restart what another release left running, before the database changes under it."""
        services = [self._worker, self._ollama, self._temporal]
        if not any(service.is_of_another_release() for service in services):
            return
        with self._lock():
            outdated = [service for service in services if service.is_of_another_release()]
            if outdated:
                self._say("Replacing the services that an earlier release of Masthead started")
            for service in outdated:
                service.stop()
        if self._worker in outdated:
            self.ensure_all()
        elif self._temporal in outdated:
            self.ensure_servers()

    def _all(self) -> list[Service]:
        """In the order of stopping: clients before their servers."""
        return [self._worker, self._ollama, self._temporal, self._postgres]

    def _servers(self) -> list[Temporal | Postgres]:
        """The embedded servers: those for which the user has given no address of their own."""
        servers: list[Temporal | Postgres] = [] if self._given_temporal else [self._temporal]
        return servers if self._given_database else [*servers, self._postgres]

    def _addresses(self) -> Addresses:
        database_url = self._database_url()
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
        stamp = self._worker_stamp(addresses)
        if self._worker.alive(stamp):
            return
        if self._worker.pid():
            self._say("Restarting the worker, because its code or its servers have changed")
        else:
            self._say("Starting a worker")
        inherited = {k: v for k, v in self._environment.items() if not k.startswith("TEMPORAL_")}
        self._worker.launch(inherited | self._worker_settings(addresses), stamp)

    def _worker_stamp(self, addresses: Addresses) -> str:
        return background_worker.stamp(self._worker_settings(addresses))

    def _worker_settings(self, addresses: Addresses) -> dict[str, str]:
        """What a worker reads only once, at its start."""
        # Credentials meant for another Temporal would make the worker use TLS with this one.
        credentials = {
            # The worker runs in another folder.
            name: str(Path(value).absolute()) if name.endswith(("_PATH", "_FILE")) else value
            for name, value in self._environment.items()
            if self._given_temporal and name.startswith("TEMPORAL_") and value
        }
        return credentials | {
            "TEMPORAL_ADDRESS": addresses.temporal,
            "TEMPORAL_NAMESPACE": addresses.namespace,
            "DATABASE_URL": addresses.database_url,
            "MASTHEAD_HOME": str(self._home),
            "MASTHEAD_CACHE": str(self._cache),
        }

    def _database_url(self) -> str:
        if not self._given_database:
            return self._postgres.url()
        scheme, _, rest = self._given_database.partition("://")
        if scheme.partition("+")[0] not in ("postgres", "postgresql"):
            raise InputError(
                "DATABASE_URL must begin with postgresql://. Unset it to use the embedded database."
            )
        return f"postgresql://{rest}"

    @contextmanager
    def _lock(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        lock = FileLock(folders.private(folders.private(self._home) / "services") / "lock")
        try:
            lock.acquire(timeout=_SILENT_WAIT_SECONDS)
        except Timeout:
            self._say("Waiting for another command, which is starting or stopping the services")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
