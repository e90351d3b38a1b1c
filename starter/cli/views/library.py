"""`masthead library`."""

from pathlib import Path

from masthead.errors import InputError
from masthead.text import count, one_line
from starter.app.knowledge import library, missing_vectors
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.exits import Exit
from starter.cli.running import on_interrupt


async def add(session: Session, paths: list[Path], project: str | None, as_json: bool) -> int:
    batch = await library.store(session, paths, project=project)
    on_interrupt(lambda: terminal.say("\nIndexing goes on. See: masthead library list"))
    added = await library.index(session, batch)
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
    if hits and hits[0].by_meaning:
        terminal.say("No passage has any of these words. These are close in meaning.")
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
        rows = [[d.state, d.passages, library.label_of(d), d.reason] for d in held]
        terminal.show_table(["State", "Passages", "File", "Note"], rows)
        if missing := await missing_vectors.find(session, project):
            terminal.say(
                f"Only keywords find {count(len(missing.paths), 'document')}. {missing.reason} "
                "Mend that, then add them again."
            )
    else:
        name = session.project(project)
        terminal.say(f"The project {name} has no documents. Add some: masthead library add PATH")


async def remove(session: Session, names: list[str], project: str | None) -> None:
    problems = []
    for given in names:
        try:
            paths = await library.paths_named(session, given, project)
        except InputError as error:
            problems.append(str(error))
            continue
        runs = await library.runs_using(session, paths, project)
        await library.remove(session, paths, project)
        terminal.show(f"Removed {count(len(paths), 'document')}: {given}")
        if runs:
            terminal.show(
                "These runs drew on it. They keep its passages, and the file itself if they cite "
                "it, until you delete them with "
                f"`masthead delete ID`: {', '.join(runs)}"
            )
    if problems:
        raise InputError(" ".join(problems))
