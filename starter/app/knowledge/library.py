"""`masthead library`."""

import asyncio
import secrets
from collections import Counter
from pathlib import Path

from masthead.errors import InputError
from masthead.models.evidence import Excerpt
from masthead.models.jobs import INDEX_WORKFLOW, Indexed, IndexJob
from masthead.models.report import Skipped
from masthead.providers.model_endpoints import name_of
from masthead.settings.briefs import checked_text
from masthead.text import one_line
from memory import collections, library
from starter.app import documents
from starter.app.knowledge.vectors import vector_of
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.exits import Exit

_PROGRESS_SECONDS = 2


async def add(session: Session, paths: list[Path], project: str | None, as_json: bool) -> int:
    from starter.app.workforce import Workforce

    collection = collections.library(session.project(project))
    embedding = session.settings.team(web=False).embedding
    found = documents.find(paths)
    if not found.files:
        documents.say_skipped(found.skipped)
        raise InputError(f"No document to read was found in {', '.join(map(str, paths))}.")
    job_id = f"library:{secrets.token_hex(4)}"
    workforce = Workforce(session, job_id, None)
    await workforce.engage()
    counts = await library.upload(await session.db(), collection, found.contents())
    terminal.say(
        f"{terminal.count(counts.new, 'document')} new or changed, {counts.unchanged:,} unchanged."
    )

    session.on_interrupt = lambda: terminal.say("\nIndexing goes on. See: masthead library list")
    job = IndexJob(collection=collection, embedding=embedding)
    progress = asyncio.create_task(_show_progress(session, collection, counts.new))
    indexed = await workforce.execute(INDEX_WORKFLOW, job, job_id, Indexed)
    progress.cancel()

    given = {str(path) for path in found.files}
    held = [d for d in await library.documents(await session.db(), collection) if d.path in given]
    read = [document for document in held if document.state == "indexed"]
    skipped = found.skipped + [
        Skipped(name=d.name, reason=d.reason) for d in held if d.state == "skipped"
    ]
    documents.say_skipped(skipped)
    for note in filter(None, [*(d.reason and f"{d.name}: {d.reason}" for d in read), indexed.note]):
        terminal.warn(note)
    passages = sum(document.passages for document in read)
    if as_json:
        totals = {"indexed": len(read), "passages": passages, **counts._asdict()}
        terminal.show_json(totals | {"skipped": [file.model_dump() for file in skipped]})
    else:
        terminal.show(
            f"{terminal.count(len(read), 'document')} indexed, with "
            f"{terminal.count(passages, 'passage')}; {len(skipped):,} skipped."
        )
    if indexed.needs_attention:
        terminal.say("They can be found by keywords. Mend that, then add them again for vectors.")
        return Exit.WAITING
    return Exit.OK


async def search(
    session: Session, text: str, project: str | None, limit: int, as_json: bool
) -> None:
    from masthead.ranking import reranking
    from memory import retrieval

    text, name = checked_text(text, "text"), session.project(project)
    db = await session.db()
    model, vector = await vector_of(session, text)
    scope = retrieval.Scope(collections=(collections.library(name),))
    wanted = max(limit, reranking.DEPTH)
    found = await retrieval.search(
        db, retrieval.Query(text, vector), scope, model=model, limit=wanted
    )
    if found and (reranker := session.settings.team(web=False).reranker):
        found = reranking.reranked(name_of(reranker), text, found)
    results = [_result(excerpt) for excerpt in found[:limit]]
    if as_json:
        terminal.show_json(results)
        return
    for result in results:
        terminal.show(
            one_line(", ".join(filter(None, [result["source"], result["locator"]]))), "bold"
        )
        terminal.show(f"    {one_line(result['text'], 2000)}\n")
    if not results:
        terminal.say(f"Nothing in the library of the project {name} matches.")


async def listing(session: Session, project: str | None, as_json: bool) -> None:
    name = session.project(project)
    held = await library.documents(await session.db(), collections.library(name))
    if as_json:
        terminal.show_json([document.model_dump() for document in held])
    elif held:
        rows = [[d.state, d.passages, d.path, d.reason] for d in held]
        terminal.show_table(["State", "Passages", "File", "Note"], rows)
    else:
        terminal.say(f"The project {name} has no documents. Add some: masthead library add PATH")


async def remove(session: Session, paths: list[str], project: str | None) -> None:
    collection = collections.library(session.project(project))
    db, unknown = await session.db(), []
    for given in paths:
        whole = str(Path(given).expanduser().resolve()) if given.strip() else ""
        removed = await library.remove(db, collection, whole) or await library.remove(
            db, collection, given
        )
        if removed:
            terminal.show(f"Removed {terminal.count(removed, 'document')}: {given}")
        else:
            unknown.append(given)
    if unknown:
        raise InputError(f"The library has no '{', '.join(unknown)}'. See: masthead library list")


def _result(excerpt: Excerpt) -> dict[str, str]:
    source, passage = excerpt.source, excerpt.passage
    return {"source": source.file or source.title, "locator": passage.locator, "text": passage.text}


async def _show_progress(session: Session, collection: str, new: int) -> None:
    from starter.app.connection import patiently

    async def states() -> Counter[str]:
        return Counter(d.state for d in await library.documents(await session.db(), collection))

    said = ""
    while True:
        waiting = (await patiently(states))["pending"]
        new = max(new, waiting)
        line = f"Read {new - waiting:,} of {terminal.count(new, 'document')}."
        if new and line != said:
            terminal.say(line if waiting else f"{line} Embedding their passages.")
        said = line
        await asyncio.sleep(_PROGRESS_SECONDS)
