"""`masthead memory`."""

from masthead.text import one_line
from memory.recollection.memories import Memory
from starter.app.errors import NotFound
from starter.app.knowledge import memories
from starter.app.session import Session
from starter.cli import terminal


async def add(session: Session, text: str, project: str | None, as_json: bool) -> None:
    memory = await memories.add(session, text, project)
    if as_json:
        terminal.show_json(memory.model_dump())
    else:
        scope = f"the project {memory.project}" if memory.project else "every project"
        terminal.say(f"Remembered for {scope}.")
        terminal.show(memory.id)


async def search(
    session: Session, text: str, project: str | None, limit: int, as_json: bool
) -> None:
    _show(await memories.search(session, text, project, limit), as_json, "No memory matches.")


async def listing(session: Session, project: str | None, as_json: bool) -> None:
    _show(await memories.listing(session, project), as_json, "Nothing is remembered yet.")


async def forget(session: Session, ids: list[str]) -> None:
    unknown = []
    for memory in ids:
        try:
            await memories.forget(session, memory)
        except NotFound:
            unknown.append(memory)
        else:
            terminal.show(f"Forgot {memory}.")
    if unknown:
        raise NotFound(
            f"There is no memory {one_line(', '.join(unknown))}. See: masthead memory list"
        )


def _show(found: list[Memory], as_json: bool, if_none: str) -> None:
    if as_json:
        terminal.show_json([memory.model_dump() for memory in found])
    elif found:
        rows = [[m.id, m.tier, m.kind, m.project or "(all)", m.text] for m in found]
        terminal.show_table(["Id", "Tier", "Kind", "Project", "Text"], rows)
    else:
        terminal.say(if_none)
