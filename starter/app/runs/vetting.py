"""Refuses a run that could only come to nothing, before it is stored or anything is paid."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing, suppress

from masthead import reasons
from masthead.errors import InputError, MastheadError, Unreadable
from masthead.isolation.pool import ParserPool, for_documents
from masthead.models.base import Frozen
from masthead.models.report import Skipped
from masthead.phrases import Phrase
from masthead.reading.trial import try_reading
from memory import collections
from memory.history import runs
from memory.sources import evidence
from starter.app import documents
from starter.app.documents import Upload
from starter.app.errors import operation
from starter.app.runs.requesting import RunRequest
from starter.app.session import Session

# A damaged file fails at once. One that takes longer is left for the run to read.
_SECONDS_FOR_ALL_FILES = 15


class Means(Frozen):
    """What a run in a project can cite, besides the web and the files that it is given."""

    project: str
    library: int  # How many documents it has.
    tools: tuple[str, ...]  # The databases, endpoints and MCP servers of the settings.


@operation
async def means_of(session: Session, project: str | None) -> Means:
    name, config = session.project(project), session.settings.config
    held = await evidence.held(await session.db(), collections.library(name))
    tools = (*config.databases, *config.endpoints, *config.mcp)
    return Means(project=name, library=len(held), tools=tools)


@operation
async def vet(session: Session, request: RunRequest, *, check_files: bool) -> None:
    """With `check_files`, each upload must be readable. Otherwise the run skips such a file."""
    if request.is_named and await runs.get(await session.db(), request.run_id):
        return
    brief = request.prepared.brief
    if check_files and request.uploads:
        await require_readable(session, request.uploads)
    if brief.web or brief.urls or brief.documents:
        return
    means = await means_of(session, brief.project)
    if not (means.tools or (brief.library and means.library)):
        text = "There is nothing to read: the web is off, and there is no file, page or library."
        raise InputError(Phrase("nothing_to_read", text))


async def require_readable(session: Session, uploads: Sequence[Upload]) -> None:
    found = documents.find(session, (), uploads)
    unread = found.skipped

    async def check(parsers: ParserPool, name: str, data: bytes) -> None:
        try:
            await parsers.run(try_reading, name, data)
        except Unreadable as error:
            unread.append(Skipped(name=name, reason=str(error)))
        except MastheadError:  # Such as a helper program that this server has yet to download.
            return

    with suppress(TimeoutError):
        async with aclosing(for_documents()) as parsers, asyncio.timeout(_SECONDS_FOR_ALL_FILES):
            await asyncio.gather(*(check(parsers, *file) for file in found.uploads.items()))
    if unread:
        lines = [_line(file) for file in sorted(unread, key=lambda file: file.name)]
        text = f"Nothing was started, since not every file can be read. {' '.join(lines)}"
        names = [file.name for file in unread]
        raise InputError(Phrase("unread_files", text, files=lines, names=names))


def _line(file: Skipped) -> Phrase:
    reason = reasons.recognised(file.reason)
    return Phrase("file_and_reason", f"{file.name}: {reason}", name=file.name, reason=reason)
