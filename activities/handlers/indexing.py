"""Reading and embedding the user's documents."""

from functools import partial

from activities.runtime import embedding
from activities.runtime.step import Step, in_thread, persistently
from activities.tasks.base import Nothing
from activities.tasks.indexing import Batch, EmbedDocuments, ListUnread, ReadDocument, Unread
from masthead.errors import Unreadable
from masthead.providers import embeddings
from masthead.reading.documents import read_document
from memory import (
    library,
    vectors,
)

DOCUMENTS_AT_ONCE = 8
_CRASHES_BEFORE_SKIPPING = 5


async def list_unread(task: ListUnread, step: Step) -> Unread:
    pending = await library.pending(step.db, task.collection, DOCUMENTS_AT_ONCE)
    return Unread(names={document.id: document.name for document in pending})


async def read(task: ReadDocument, step: Step) -> Nothing:
    try:
        if step.attempt > _CRASHES_BEFORE_SKIPPING:
            raise Unreadable("reading it stopped the worker each time")
        data = await library.content(step.db, task.document)
        reading = await in_thread(step.shop.reading, lambda: read_document(task.name, data))
    except Unreadable as error:
        await library.skip(step.db, task.document, str(error))
        step.say("note", f"Skipped {task.name}: {error}", once=True)
    else:
        await persistently(lambda: library.finish(step.db, task.document, reading))
        if reading.note:
            step.say("note", f"{task.name}: {reading.note}", once=True)
    return Nothing()


async def embed_documents(task: EmbedDocuments, step: Step) -> Batch:
    model = step.team.embedding if step.owner else task.model  # A resume may have changed it.
    if model is None:
        return Batch(size=0)
    passages = await vectors.unembedded(
        step.db, model, collection=task.collection, limit=embeddings.batch_size(model)
    )
    work = partial(embedding.embed, step, model, passages=passages, indexed=True)
    note = await embedding.or_keywords(step, work)
    return Batch(size=0 if note else len(passages), note=note)
