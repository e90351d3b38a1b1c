"""`masthead library`."""

from pathlib import Path

from masthead.text import count, one_line
from starter.app.errors import NotFound
from starter.app.knowledge import library
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.exits import Exit
from starter.cli.running import on_interrupt


async def add(session: Session, paths: list[Path], project: str | None, as_json: bool) -> int:
    shelved = await library.shelve(session, paths, project=project)
    on_interrupt(lambda: terminal.say("\nIndexing goes on. See: masthead library list"))
    added = await library.index(session, shelved)
    if as_json:
        terminal.show_json(added.model_dump())
    else:
        terminal.show(
            f"{count(added.indexed, 'document')} indexed, with "
            f"{count(added.passages, 'passage')}; {len(added.skipped):,} skipped."
        )
    if added.needs_attention:
        terminal.say("They can be found by keywords. Mend that, then add them again for vectors.")
        return Exit.WAITING
    return Exit.OK


async def search(
    session: Session, text: str, project: str | None, limit: int, as_json: bool
) -> None:
    hits = await library.search(session, text, project, limit)
    if as_json:
        terminal.show_json([hit.model_dump() for hit in hits])
        return
    for hit in hits:
        terminal.show(one_line(", ".join(filter(None, [hit.source, hit.locator]))), "bold")
        terminal.show(f"    {one_line(hit.text, 2000)}\n")
    if not hits:
        terminal.say(f"Nothing in the library of the project {session.project(project)} matches.")


async def listing(session: Session, project: str | None, as_json: bool) -> None:
    held = await library.listing(session, project)
    if as_json:
        terminal.show_json([document.model_dump() for document in held])
    elif held:
        rows = [[d.state, d.passages, d.path, d.reason] for d in held]
        terminal.show_table(["State", "Passages", "File", "Note"], rows)
    else:
        name = session.project(project)
        terminal.say(f"The project {name} has no documents. Add some: masthead library add PATH")


async def remove(session: Session, paths: list[str], project: str | None) -> None:
    unknown = []
    for given in paths:
        try:
            removed = await library.remove(session, given, project)
        except NotFound:
            unknown.append(given)
        else:
            terminal.show(f"Removed {count(removed, 'document')}: {given}")
    if unknown:
        raise NotFound(f"The library has no '{', '.join(unknown)}'. See: masthead library list")
