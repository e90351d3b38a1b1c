"""`up`, `down`, `ui` and `worker`."""

import os

from masthead import folders
from masthead.agents.roster import CAPABILITIES
from masthead.errors import InputError
from masthead.local_models import receipt
from masthead.models.team import Team
from masthead.settings import values
from masthead.settings.files import suggestion
from masthead.settings.staffing import names_a_model
from masthead.text import one_line
from starter.app.handover import LOCAL_URL, access_for, hand_over, local_repos
from starter.app.session import Session
from starter.cli import terminal


async def up(session: Session) -> None:
    stack = session.stack
    team = _team_to_serve(session)
    for warning in session.settings.warnings:
        terminal.warn(warning)
    if stack.running() or {"TEMPORAL_ADDRESS", "DATABASE_URL"} & session.environment.keys():
        from starter.app.workforce import served_by_others

        await session.db()
        await session.client()
        if await served_by_others(session):
            terminal.say("Other workers are live, so none is started.")
        else:
            stack.ensure_all()
    else:
        stack.ensure_all()
    hand_over(session, None, team)
    for name, pid in stack.running().items():
        terminal.show(f"{name} is up (pid {pid})")
    if address := session.ui():
        terminal.show(f"Temporal's UI: {address}")


async def down(session: Session) -> None:
    stopped = session.stack.down()
    terminal.show(f"Stopped {', '.join(stopped)}." if stopped else "Nothing was running.")


async def ui(session: Session) -> None:
    session.servers()
    if not (address := session.ui()):
        raise InputError(
            "Temporal is given by TEMPORAL_ADDRESS, so the address of its UI is not known. "
            "Set MASTHEAD_UI_URL to it."
        )
    terminal.show(address)


def work(names: list[str]) -> None:
    wanted = [name.lower() for name in values.split(names)]
    for name in wanted:
        if name not in CAPABILITIES:
            hint = suggestion(name, CAPABILITIES)
            raise InputError(f"There is no capability '{one_line(name, 40)}'.{hint}")
    capabilities = [each for each in CAPABILITIES if each in wanted or not wanted]
    session = Session()
    team = _team_to_serve(session)
    addresses = session.servers()
    if {"plan", "write", "review", "remember"}.intersection(capabilities) and local_repos(team):
        os.environ[LOCAL_URL] = access_for(session, team).get(LOCAL_URL)
    given = "TEMPORAL_ADDRESS" in session.environment
    environment = {
        n: v for n, v in session.environment.items() if given or not n.startswith("TEMPORAL_")
    }
    environment |= {
        "TEMPORAL_ADDRESS": addresses.temporal,
        "TEMPORAL_NAMESPACE": addresses.namespace,
        "DATABASE_URL": addresses.database_url,
    }

    import worker

    terminal.say(f"Serving {', '.join(capabilities)} at {addresses.temporal}. Ctrl-C stops it.")
    worker.serve(environment, capabilities)


def _team_to_serve(session: Session) -> Team | None:
    """The default local model is gigabytes, so it waits for the first run that needs it."""
    team = session.settings.team(web=False)
    cache = folders.cache(session.environment)
    at_hand = all(receipt(repo, cache).exists() for repo in local_repos(team))
    return team if at_hand or names_a_model(session.settings.config) else None
