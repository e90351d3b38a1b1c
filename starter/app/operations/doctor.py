"""Checks the settings and services. It starts nothing, and calls providers only with `live`."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Coroutine, Iterator
from typing import Any

from masthead import folders
from masthead.errors import MastheadError
from masthead.models.base import Frozen
from masthead.phrases import Phrase, message_of
from masthead.providers.models.model_endpoints import missing_setting, provider_of
from masthead.providers.search import engines
from masthead.settings.briefs import standing_options
from masthead.settings.staffing import chat_models
from starter.app.errors import explained, operation
from starter.app.operations.checks import Check
from starter.app.session import Session

LEAST_FREE_BYTES = 10**9
ANSWER_SECONDS = 15  # Longer than a connection may take, whose failure names a cause.


class RunningService(Frozen):
    pid: int
    # These are set only for Temporal.
    address: str | None = None
    namespace: str | None = None
    ui: str | None = None


class Examination(Frozen):
    services: dict[str, RunningService]  # The embedded ones.
    checks: tuple[Check, ...]


@operation
async def examine(session: Session, *, live: bool = False, serving: bool = False) -> Examination:
    """A command starts the services that it needs. For one that is `serving`, they must be up."""
    running = session.stack.running()
    checks = (
        *_folders(session),
        *await asyncio.to_thread(list, _settings(session)),
        *[c async for c in _services(session, running, serving)],
    )
    if live and all(check.ok for check in checks if check.name == "settings"):
        from starter.app.operations.trials import try_providers

        checks += tuple(await try_providers(session))
    services = {name: RunningService(pid=pid) for name, pid in running.items()}
    if (addresses := session.stack.addresses()) and "temporal" in services:
        services["temporal"] = services["temporal"].but(
            address=addresses.temporal, namespace=addresses.namespace, ui=addresses.ui
        )
    return Examination(services=services, checks=checks)


def _check(name: str, detail: str, ok: bool = True) -> Check:
    return Check(name=name, detail=detail, ok=ok)


def _folders(session: Session) -> Iterator[Check]:
    places = {
        "home": folders.home(session.environment),
        "cache": folders.cache(session.environment),
    }
    for name, folder in places.items():
        free = shutil.disk_usage(next(p for p in (folder, *folder.parents) if p.exists())).free
        text = f"{folder} ({free / 1e9:,.1f} GB free)"
        room = Phrase("folder_room", text, folder=str(folder), gigabytes=round(free / 1e9, 1))
        yield _check(name, room, free > LEAST_FREE_BYTES)


def _settings(session: Session) -> Iterator[Check]:
    from masthead.providers.models.prices import cost

    try:
        team, access = session.settings.team(), session.settings.access()
        warnings = list(session.settings.warnings)
        standing_options(session.settings, warnings)
    except MastheadError as error:
        yield _check("settings", message_of(error), ok=False)
        return
    yield from (_check("settings", warning) for warning in warnings)
    models = [("model", model) for model in chat_models(team)]
    for role, model in [*models, *([("embedding", team.embedding)] if team.embedding else [])]:
        if missing := missing_setting(model, access):
            yield _check(role, _lacks(model, missing), ok=False)
        elif provider_of(model) == "local":
            text = f"{model}, run on this machine and downloaded when first needed"
            yield _check(role, Phrase("model_is_local", text, model=model))
        else:
            unpriced = Phrase("model_unpriced", f"{model} (price unknown)", model=model)
            yield _check(role, unpriced if cost(model, 1, 0, prices=team.prices) is None else model)
    for engine in (name for lane in team.engines for name in lane):
        missing = engines.missing_setting(engine, access)
        yield _check("search", _lacks(engine, missing) if missing else engine, not missing)


def _lacks(name: str, setting: str) -> Phrase:
    return Phrase("lacks_setting", f"{name} needs {setting}", name=name, setting=setting)


async def _services(
    session: Session, running: dict[str, int], serving: bool
) -> AsyncIterator[Check]:
    given = {"temporal": "TEMPORAL_ADDRESS", "postgres": "DATABASE_URL"}
    crashed = session.stack.crashed()
    has_database = False
    for name in dict.fromkeys(["temporal", "postgres", "worker", *running, *crashed]):
        if (setting := given.get(name, "")) in session.environment:
            answers = Phrase("service_answers", f"answers at {setting}", setting=setting)
            check = await _tried(session, name, answers)
        elif pid := running.get(name):
            runs = Phrase("service_runs", f"running, pid {pid}", pid=str(pid))
            check = await _tried(session, name, runs) if name == "postgres" else _check(name, runs)
        elif name in crashed:
            logs = str(folders.home(session.environment) / "logs")
            text = f"stopped unexpectedly; see {logs}. `masthead up` starts it again"
            check = _check(name, Phrase("service_crashed", text, logs=logs), ok=False)
        elif serving and name in given:
            text = "not running. `masthead up` starts it again"
            check = _check(name, Phrase("service_stopped", text), ok=False)
        else:
            yield _check(name, Phrase("service_idle", "not running; it is started when needed"))
            continue
        has_database |= name == "postgres" and check.ok
        yield check
    if has_database:
        yield await _workers(session)


async def _tried(session: Session, name: str, if_well: str) -> Check:
    """Asks the server something, since neither a process nor an old connection shows an answer."""
    from starter.app.connection import connect
    from starter.app.workforce import live_workers

    try:
        with explained():
            if name == "postgres":
                await _within(ANSWER_SECONDS, live_workers(session))
            else:
                address = session.environment["TEMPORAL_ADDRESS"]
                namespace = session.environment.get("TEMPORAL_NAMESPACE", "default")
                await connect(address, namespace, session.environment)
    except MastheadError as error:
        return _check(name, Phrase("service_silent", str(error), detail=str(error)), ok=False)
    return _check(name, if_well)


async def _within(seconds: float, query: Coroutine[Any, Any, object]) -> None:
    """Unlike `asyncio.timeout`, this does not wait for a silent Postgres to confirm the end."""
    asking = asyncio.create_task(query)
    done, _ = await asyncio.wait([asking], timeout=seconds)
    if not done:
        asking.cancel()
        raise MastheadError(Phrase("postgres_silent", "Postgres does not answer."))
    asking.result()


async def _workers(session: Session) -> Check:
    from starter.app.workforce import describe_vacancies, live_workers, vacancies

    live, vacant = list(await live_workers(session)), await vacancies(session)
    if live and vacant:
        text = describe_vacancies(vacant)
        return _check("workers", Phrase("work_unstaffed", text, names=vacant), ok=False)
    text = f"{len(live)} live" + (f": {', '.join(live)}" if live else "")
    return _check("workers", Phrase("workers_live", text, n=len(live)))
