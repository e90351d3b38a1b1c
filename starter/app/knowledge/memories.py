"""Adds, finds and forgets memories. If no project is named, an operation covers all projects."""

from masthead.phrases import Phrase
from masthead.settings.briefs import checked_text
from masthead.text import one_line
from memory.recollection import forgetting, memories
from memory.recollection.memories import Memory
from starter.app.errors import NotFound, operation
from starter.app.knowledge.vectors import vector_of
from starter.app.session import Session


@operation
async def add(session: Session, text: str, project: str | None = None) -> Memory:
    text, project = checked_text(text, "preference"), _named(session, project)
    db = await session.db()
    model, vector = await vector_of(session, text)
    return await memories.add(
        db,
        tier="long-term",
        kind="preference",
        text=text,
        project=project,
        model=model,
        vector=vector,
    )


@operation
async def search(
    session: Session, text: str, project: str | None = None, limit: int = 10
) -> list[Memory]:
    text, project = checked_text(text, "text"), _named(session, project)
    db = await session.db()
    model, vector = await vector_of(session, text)
    return await memories.search(db, text, project=project, model=model, vector=vector, limit=limit)


@operation
async def listing(session: Session, project: str | None = None) -> list[Memory]:
    return await memories.listing(await session.db(), _named(session, project))


@operation
async def forget(session: Session, memory_id: str) -> None:
    if not await forgetting.forget(await session.db(), memory_id):
        problem = f"There is no memory {one_line(memory_id)}. See: masthead memory list"
        raise NotFound(Phrase("forgotten", problem))


def _named(session: Session, project: str | None) -> str | None:
    return None if project is None else session.project(project)
