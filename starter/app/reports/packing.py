"""Packs a report or a grid with its cited sources, for a colleague who has no Masthead."""

import asyncio
from collections.abc import Sequence

from masthead.errors import Unreadable
from masthead.models.evidence import Source
from masthead.models.originals import pages_of
from masthead.phrases import Phrase
from masthead.publishing.originals.linked_grid import linked_grid
from masthead.publishing.originals.linked_report import linked_report
from masthead.publishing.originals.pack import Cited, Cover, PackedSource, pack
from masthead.settings.options import RunOptions
from memory.sources import evidence, library, originals, publicity
from starter.app import notices
from starter.app.errors import Conflict, operation
from starter.app.grids.reading import get_grid
from starter.app.reports import stored
from starter.app.reports.originals import draw_pages, find_words, with_pages
from starter.app.reports.rendering import restyled
from starter.app.session import Session

MAX_PACKED_BYTES = 1_000_000_000


@operation
async def report_zip(
    session: Session,
    run_id: str,
    version: int | None = None,
    look: RunOptions | None = None,
    *,
    whole: bool = False,
) -> bytes:
    """Of private sources it holds only the cited pages and passages, unless `whole`."""
    report = restyled(await stored.get_report(session, run_id, version), look or RunOptions())
    cover, cited = await asyncio.to_thread(linked_report, report)
    return await _with_sources(session, run_id, cover, cited, report.sources, whole=whole)


@operation
async def grid_zip(session: Session, run_id: str, *, whole: bool = False) -> bytes:
    grid = await get_grid(session, run_id)
    cover, cited = await asyncio.to_thread(linked_grid, grid)
    return await _with_sources(session, run_id, cover, cited, grid.sources, whole=whole)


async def _with_sources(
    session: Session,
    run_id: str,
    cover: Cover,
    cited: Sequence[Cited],
    sources: Sequence[Source],
    *,
    whole: bool,
) -> bytes:
    """A zip of `cover`, which links to the `address` of each of `cited`, and of their sources."""
    public = set(await publicity.public_among(await session.db(), [s.id for s in sources]))
    packed, size = [], 0
    for source in sources:
        if own := [each for each in cited if each.pointed.passage.source == source.id]:
            one = await _gathered(session, run_id, source, own, whole=whole or source.id in public)
            packed.append(one)
            size += sum(map(len, [*one.files.values(), *(p.data for p in one.pages.values())]))
        if size > MAX_PACKED_BYTES:
            told = "The zip would be over 1 GB. Leave out --originals, or export the brief edition."
            raise Conflict(Phrase("zip_too_large", told))
    return await asyncio.to_thread(pack, cover, packed)


async def _gathered(
    session: Session, run_id: str, source: Source, cited: Sequence[Cited], *, whole: bool
) -> PackedSource:
    db, packed = await session.db(), PackedSource(source, cited)
    files = await originals.files_of(db, run_id, source)
    if file := with_pages(files):
        numbers = sorted({number for each in cited for number in pages_of(each.pointed.passage)})
        try:
            packed.pages = dict(zip(numbers, await draw_pages(session, file, numbers), strict=True))
            marks = await find_words(session, file, [each.pointed for each in cited])
            packed.marks = dict(zip(cited, marks, strict=True))
        except Unreadable as error:
            told = f"The pages of {file.name} could not be drawn or marked. {error}"
            notices.warn(Phrase("pages_not_packed", told, name=file.name))
    if whole:
        size = await evidence.size(db, [source.id])
        packed.whole_text = [each.passage for each in await evidence.whole(db, [source.id], size)]
        packed.files = {file.name: await library.get_blob(db, file.blob) for file in files}
        if source.kind == "document" and not files:
            told = f"{source.file} was not kept, so the zip has only its text."
            notices.warn(Phrase("original_not_kept", told, name=source.file))
    return packed
