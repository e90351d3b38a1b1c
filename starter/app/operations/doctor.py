"""Checks the settings and services. It starts nothing, and calls providers only with `live`."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Iterator

from masthead import folders
from masthead.errors import MastheadError
from masthead.models.base import Frozen
from masthead.providers.models.model_endpoints import missing_setting, provider_of
from masthead.providers.search import engines
from masthead.settings.briefs import standing_options
from masthead.settings.staffing import chat_models
from starter.app.errors import operation
from starter.app.operations.checks import Check
from starter.app.session import Session

LEAST_FREE_BYTES = 10**9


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
async def examine(session: Session, *, live: bool = False) -> Examination:
    running = session.stack.running()
    checks = (
        *_folders(session),
        *await asyncio.to_thread(list, _settings(session)),
        *[c async for c in _services(session, running)],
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
        yield _check(name, f"{folder} ({free / 1e9:,.1f} GB free)", free > LEAST_FREE_BYTES)


def _settings(session: Session) -> Iterator[Check]:
    from masthead.providers.models.prices import cost

    try:
        team, access = session.settings.team(), session.settings.access()
        warnings = list(session.settings.warnings)
        standing_options(session.settings, warnings)
    except MastheadError as error:
        yield _check("settings", str(error), ok=False)
        return
    yield from (_check("settings", warning) for warning in warnings)
    models = [("model", model) for model in chat_models(team)]
    for role, model in [*models, *([("embedding", team.embedding)] if team.embedding else [])]:
        if missing := missing_setting(model, access):
            yield _check(role, f"{model} needs {missing}", ok=False)
        elif provider_of(model) == "local":
            yield _check(role, f"{model}, run on this machine and downloaded when first needed")
        else:
            unpriced = cost(model, 1, 0, prices=team.prices) is None
            yield _check(role, f"{model} (price unknown)" if unpriced else model)
    for engine in (name for lane in team.engines for name in lane):
        missing = engines.missing_setting(engine, access)
        yield _check("search", f"{engine} needs {missing}" if missing else engine, not missing)


async def _services(session: Session, running: dict[str, int]) -> AsyncIterator[Check]:
    given = {"temporal": "TEMPORAL_ADDRESS", "postgres": "DATABASE_URL"}
    crashed = session.stack.crashed()
    reachable = set(running)
    for name in dict.fromkeys(["temporal", "postgres", "worker", *running, *crashed]):
        if given.get(name, "") in session.environment:
            check = await _reach(session, name, given[name])
            reachable |= {name} if check.ok else set()
            yield check
        elif name in running:
            yield _check(name, f"running, pid {running[name]}")
        elif name in crashed:
            logs = folders.home(session.environment) / "logs"
            yield _check(
                name, f"stopped unexpectedly; see {logs}. `masthead up` starts it again", False
            )
        else:
            yield _check(name, "not running; it is started when needed")
    if "postgres" in reachable:
        yield await _workers(session)


async def _reach(session: Session, name: str, setting: str) -> Check:
    from starter.app.connection import connect

    try:
        if name == "postgres":
            await session.db()
        else:
            namespace = session.environment.get("TEMPORAL_NAMESPACE", "default")
            await connect(session.environment[setting], namespace, session.environment)
    except MastheadError as error:
        return _check(name, str(error), ok=False)
    return _check(name, f"answers at {setting}")


async def _workers(session: Session) -> Check:
    from starter.app.workforce import describe_vacancies, live_workers, vacancies

    try:
        live, vacant = await live_workers(session), await vacancies(session)
    except MastheadError as error:
        return _check("workers", str(error), ok=False)
    if live and vacant:
        return _check("workers", describe_vacancies(vacant), ok=False)
    return _check("workers", f"{len(live)} live" + (f": {', '.join(live)}" if live else ""))
