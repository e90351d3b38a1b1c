"""Starts and stops the embedded services, and runs a worker."""

import asyncio
import os
from dataclasses import dataclass, field

from masthead import folders, sealing
from masthead.agents.roster import CAPABILITIES, Capability
from masthead.errors import InputError
from masthead.local_models import receipt
from masthead.models.team import Team
from masthead.settings import values
from masthead.settings.files import suggestion
from masthead.settings.staffing import names_a_model
from masthead.text import one_line
from starter.app import notices
from starter.app.errors import operation
from starter.app.handover import LOCAL_URL, access_for, hand_over, local_repos
from starter.app.runs.ids import check_run_id
from starter.app.session import Session


@dataclass(frozen=True)
class WorkerSetup:
    capabilities: list[Capability]
    environment: dict[str, str] = field(repr=False)


@operation
async def up(session: Session) -> dict[str, int]:
    """Returns the process of each embedded service."""
    stack = session.stack
    team = _team_to_serve(session)
    for warning in session.settings.warnings:
        notices.warn(warning)
    if await _has_other_workers(session):
        notices.tell("Other workers are live, so none is started.")
    else:
        await session.move_to(await asyncio.to_thread(stack.ensure_all))
    await hand_over(session, None, team)
    return stack.running()


async def down(session: Session) -> list[str]:
    """Stop the embedded services, and return the names of those that ran. Their data stays."""
    await session.close()
    session.addresses = None
    return await asyncio.to_thread(session.stack.down)


async def ui(session: Session) -> str:
    """The link to Temporal's UI. For the embedded one, it has a token that signs the browser in."""
    addresses = await session.servers()
    if not (address := session.ui()):
        raise InputError(
            "Temporal is given by TEMPORAL_ADDRESS, so the address of its UI is not known. "
            "Set MASTHEAD_UI_URL to it."
        )
    key = sealing.key_for(addresses.temporal, folders.home(session.environment))
    return f"{address}/?token={key.token}" if key and addresses.ui else address


@operation
async def client_settings(session: Session, run_id: str) -> dict[str, str]:
    """The variables with which another Temporal client can start and steer one run."""
    check_run_id(run_id)
    addresses = await session.servers()
    await session.client()  # Work that an earlier release left open gets its new id first.
    settings = {"TEMPORAL_ADDRESS": addresses.temporal, "TEMPORAL_NAMESPACE": addresses.namespace}
    key = sealing.key_for(addresses.temporal, folders.home(session.environment))
    if key is None:
        return settings | {"WORKFLOW_ID": run_id}
    workflow_id = key.workflow_id(run_id)
    return settings | {
        "TEMPORAL_CODEC_ENDPOINT": f"{addresses.ui}/codec/{workflow_id}",
        "TEMPORAL_CODEC_AUTH": f"Bearer {key.token}",
        "WORKFLOW_ID": workflow_id,
    }


async def prepare_worker(session: Session, names: list[str]) -> WorkerSetup:
    """For a worker in this process, with the capabilities that are named or else with all."""
    wanted = [name.lower() for name in values.split(names)]
    for name in wanted:
        if name not in CAPABILITIES:
            hint = suggestion(name, CAPABILITIES)
            raise InputError(f"There is no capability '{one_line(name, 40)}'.{hint}")
    capabilities = [each for each in CAPABILITIES if each in wanted or not wanted]
    team = _team_to_serve(session)
    addresses = await session.servers()
    if {"plan", "write", "review", "remember"}.intersection(capabilities) and local_repos(team):
        os.environ[LOCAL_URL] = (await access_for(session, team)).get(LOCAL_URL)
    given = "TEMPORAL_ADDRESS" in session.environment
    environment = {
        n: v for n, v in session.environment.items() if given or not n.startswith("TEMPORAL_")
    }
    environment |= {
        "TEMPORAL_ADDRESS": addresses.temporal,
        "TEMPORAL_NAMESPACE": addresses.namespace,
        "DATABASE_URL": addresses.database_url,
    }
    return WorkerSetup(capabilities, environment)


def work(setup: WorkerSetup) -> None:
    """Serve until the process is told to stop. The worker runs an event loop of its own."""
    import worker

    worker.serve(setup.environment, setup.capabilities)


async def _has_other_workers(session: Session) -> bool:
    given = {"TEMPORAL_ADDRESS", "DATABASE_URL"} & session.environment.keys()
    if not (given or session.stack.running()):
        return False

    from starter.app.workforce import served_by_others

    await session.db()
    await session.client()
    return await served_by_others(session)


def _team_to_serve(session: Session) -> Team | None:
    """The team whose local models to start. None if that would download the large default one."""
    team = session.settings.team(web=False)
    cache = folders.cache(session.environment)
    at_hand = all(receipt(repo, cache).exists() for repo in local_repos(team))
    return team if at_hand or names_a_model(session.settings.config) else None
