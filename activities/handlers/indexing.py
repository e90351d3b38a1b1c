"""Reading and embedding the user's documents."""

import asyncio
from collections import deque
from contextlib import suppress
from functools import partial
from itertools import count

from sqlalchemy.exc import DBAPIError

from activities.runtime import embedding
from activities.runtime.step import DATABASE_IS_AWAY, Step, persistently
from activities.tasks.base import Nothing
from activities.tasks.indexing import Batch, EmbedDocuments, ListUnread, ReadDocument, Unread
from masthead import reasons
from masthead.errors import InputError, ProviderError, Transient, Unreadable
from masthead.providers.models import embeddings
from masthead.tabular.files import ReadFile, read_with_tables
from memory.history import messages
from memory.search import vectors
from memory.sources import library

DOCUMENTS_AT_ONCE = 8
_DOWNLOAD_TRIES = 3
_PROGRESS_SECONDS = 2
_LAPS_A_MESSAGE = 5


async def list_unread(task: ListUnread, step: Step) -> Unread:
    pending = await library.pending(step.db, task.collection, DOCUMENTS_AT_ONCE)
    return Unread(names={document.id: document.name for document in pending})


async def read(task: ReadDocument, step: Step) -> Nothing:
    """Parse and store a document. The parser has its own process, so it cannot crash the worker."""
    try:
        data = await library.content(step.db, task.document)
        reading, datasets = await _parsed(task, step, data)
        await persistently(lambda: library.finish(step.db, task.document, reading, datasets))
    except DATABASE_IS_AWAY:
        raise
    except DBAPIError as error:
        await _skip(task, step, reasons.NOT_STORED.format(detail=type(error.orig).__name__))
    except Unreadable as error:
        await _skip(task, step, str(error))
    else:
        if reading.note:
            step.say("note", f"{task.name}: {reading.note}", once=True)
    return Nothing()


async def embed_documents(task: EmbedDocuments, step: Step) -> Batch:
    model = step.team.embedding if step.owner else task.model  # A resume may have changed it.
    if model is None:
        return Batch(size=0)
    passages = await vectors.unembedded(
        step.db,
        model,
        collection=task.collection,
        paths=task.paths,
        limit=embeddings.batch_size(model),
    )
    work = partial(embedding.embed, step, model, passages=passages, indexed=True)
    note = await embedding.or_keywords(step, work)
    return Batch(size=0 if note else len(passages), note=note)


async def _parsed(task: ReadDocument, step: Step, data: bytes) -> ReadFile:
    latest: deque[str] = deque(maxlen=1)
    showing = asyncio.create_task(_show_progress(task, step, latest))
    parsers, tries = step.resources.document_parsers, _DOWNLOAD_TRIES
    try:
        while True:
            try:
                return await parsers.run(
                    read_with_tables, task.name, data, on_progress=latest.append
                )
            except (ProviderError, InputError) as error:  # A helper program is missing.
                tries -= 1
                if not (tries and isinstance(error, Transient)):
                    raise Unreadable(str(error)) from None
                await asyncio.sleep(_PROGRESS_SECONDS)
    finally:
        showing.cancel()


async def _show_progress(task: ReadDocument, step: Step, latest: deque[str]) -> None:
    """Write the parser's progress to Postgres, where the waiting command reads it."""
    for lap in count(1):
        await asyncio.sleep(_PROGRESS_SECONDS)
        if not latest:
            continue
        with suppress(*DATABASE_IS_AWAY):
            await library.note_progress(step.db, task.document, latest[0])
            if step.owner and lap % _LAPS_A_MESSAGE == 0:
                step.say("note", f"Reading {task.name}: {latest[0]}", once=True)
                async with step.db.begin() as connection:
                    await messages.store(connection, step.run.id, [step.outcome.envelopes.pop()])


async def _skip(task: ReadDocument, step: Step, reason: str) -> None:
    await persistently(lambda: library.skip(step.db, task.document, reason))
    step.say("note", f"Skipped {task.name}: {reason}", once=True)
