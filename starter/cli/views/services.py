"""`up`, `down`, `ui`, `client`, `worker` and `doctor`."""

import shlex

from starter.app.operations import services
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.exits import Exit
from starter.cli.running import in_session


async def up(session: Session) -> None:
    for name, pid in (await services.up(session)).items():
        terminal.show(f"{name} is up (pid {pid})")
    if address := session.ui():
        terminal.show(f"Temporal's UI: {address}")


async def down(session: Session) -> None:
    stopped = await services.down(session)
    terminal.show(f"Stopped {', '.join(stopped)}." if stopped else "Nothing was running.")


async def ui(session: Session) -> None:
    terminal.show(await services.ui(session))


async def client(session: Session, run_id: str) -> None:
    for name, value in (await services.client_settings(session, run_id)).items():
        terminal.show(f"export {name}={shlex.quote(value)}")


def work(names: list[str]) -> None:
    setup = in_session(services.prepare_worker, names)
    address = setup.environment["TEMPORAL_ADDRESS"]
    terminal.say(f"Serving {', '.join(setup.capabilities)} at {address}. Ctrl-C stops it.")
    services.work(setup)


async def doctor(session: Session, as_json: bool, live: bool) -> int:
    from starter.app.operations.doctor import examine

    found = await examine(session, live=live)
    if as_json:
        terminal.show_json(found.model_dump(exclude_none=True))
        return Exit.OK
    rows = [[check.name, "ok" if check.ok else "MEND", check.detail] for check in found.checks]
    terminal.show_table(["Check", "State", "Detail"], rows)
    return Exit.OK if all(check.ok for check in found.checks) else Exit.FAILED
