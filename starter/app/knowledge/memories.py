"""`masthead memory`."""

from masthead.errors import InputError
from masthead.settings.briefs import checked_text
from masthead.text import one_line
from memory import memories
from memory.memories import Memory
from starter.app.knowledge.vectors import vector_of
from starter.app.session import Session
from starter.cli import terminal


async def add(session: Session, text: str, project: str | None, as_json: bool) -> None:
    text, project = checked_text(text, "preference"), _named(session, project)
    db = await session.db()
    model, vector = await vector_of(session, text)
    memory = await memories.add(
        db,
        tier="long-term",
        kind="preference",
        text=text,
        project=project,
        model=model,
        vector=vector,
    )
    if as_json:
        terminal.show_json(memory.model_dump())
    else:
        terminal.say(f"Remembered for {f'the project {project}' if project else 'every project'}.")
        terminal.show(memory.id)


async def search(
    session: Session, text: str, project: str | None, limit: int, as_json: bool
) -> None:
    text, project = checked_text(text, "text"), _named(session, project)
    db = await session.db()
    model, vector = await vector_of(session, text)
    found = await memories.search(
        db, text, project=project, model=model, vector=vector, limit=limit
    )
    _show(found, as_json, "No memory matches.")


async def listing(session: Session, project: str | None, as_json: bool) -> None:
    found = await memories.listing(await session.db(), _named(session, project))
    _show(found, as_json, "Nothing is remembered yet.")


async def forget(session: Session, ids: list[str]) -> None:
    db, unknown = await session.db(), []
    for memory in ids:
        if await memories.forget(db, memory):
            terminal.show(f"Forgot {memory}.")
        else:
            unknown.append(memory)
    if unknown:
        raise InputError(
            f"There is no memory {one_line(', '.join(unknown))}. See: masthead memory list"
        )


def _named(session: Session, project: str | None) -> str | None:
    return None if project is None else session.project(project)


def _show(found: list[Memory], as_json: bool, if_none: str) -> None:
    if as_json:
        terminal.show_json([memory.model_dump() for memory in found])
    elif found:
        rows = [[m.id, m.tier, m.kind, m.project or "(all)", m.text] for m in found]
        terminal.show_table(["Id", "Tier", "Kind", "Project", "Text"], rows)
    else:
        terminal.say(if_none)
