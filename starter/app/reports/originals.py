"""From a cited passage to its source: the file's own page, the whole text, or the file itself."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from masthead.errors import Unreadable
from masthead.models.base import Frozen
from masthead.models.evidence import Excerpt, PageBox, Passage, Source
from masthead.models.originals import Picture, Pointed, has_pages, pages_of
from masthead.phrases import Phrase
from memory.sources import evidence, library, originals
from memory.sources.originals import KeptFile
from starter.app.errors import NotFound, operation
from starter.app.runs import executions
from starter.app.session import Session

MOST_PASSAGES_AT_ONCE = 500
_NO_SOURCE = Phrase("no_source", "The run has no such source or passage.")

T = TypeVar("T")


class Original(Frozen):
    source: Source
    passage: Passage
    position: int  # The passage's place among those of its source, from 0.
    passages: int  # How many the source has.
    files: tuple[str, ...]  # Those that can be downloaded. A query may have read several.
    pages: int  # How many can be drawn. With none, the source is shown as text.
    page: int | None  # The first that the passage is printed on.


class Download(NamedTuple):
    name: str
    data: bytes


@operation
async def original_of(session: Session, run_id: str, passage_id: str) -> Original:
    excerpt = await _excerpt(session, run_id, passage_id)
    source, printed_on = excerpt.source, pages_of(excerpt.passage)
    files = await originals.files_of(await session.db(), run_id, source)
    pages = 0
    if printed_on and (file := with_pages(files)):
        with suppress(Unreadable):  # The stored text is shown instead.
            pages = await _count_pages(session, file)
    return Original(
        source=source,
        passage=excerpt.passage,
        position=excerpt.position,
        passages=excerpt.source_passages,
        files=tuple(file.name for file in files),
        pages=pages,
        page=printed_on[0] if pages else None,
    )


@operation
async def marks_of(
    session: Session, run_id: str, passage_id: str, spans: Sequence[tuple[int, int]]
) -> tuple[PageBox, ...]:
    """Where these stretches of a passage are printed. Empty if they cannot be placed."""
    excerpt = await _excerpt(session, run_id, passage_id)
    files = await originals.files_of(await session.db(), run_id, excerpt.source)
    if not (spans and (file := with_pages(files))):
        return ()
    return (await find_words(session, file, [Pointed(excerpt.passage, tuple(spans))]))[0]


@operation
async def page_of(session: Session, run_id: str, source_id: str, number: int) -> Picture:
    source = await _source(session, run_id, source_id)
    file = with_pages(await originals.files_of(await session.db(), run_id, source))
    if not file or number > await _count_pages(session, file):
        raise NotFound(Phrase("no_page", f"That source has no page {number}.", page=number))
    return (await draw_pages(session, file, [number]))[0]


@operation
async def text_of(
    session: Session, run_id: str, source_id: str, start: int, count: int
) -> list[Passage]:
    """The source's saved text, as `count` passages from position `start`."""
    await _source(session, run_id, source_id)
    end = start + min(count, MOST_PASSAGES_AT_ONCE)
    return [
        each.passage for each in await originals.stretch(await session.db(), source_id, start, end)
    ]


@operation
async def file_of(session: Session, run_id: str, source_id: str, name: str | None) -> Download:
    db, source = await session.db(), await _source(session, run_id, source_id)
    for file in await originals.files_of(db, run_id, source):
        if name in (None, file.name):
            return Download(file.name, await library.get_blob(db, file.blob))
    raise NotFound(Phrase("no_original", "No file was kept for that source, only its text."))


def with_pages(files: Sequence[KeptFile]) -> KeptFile | None:
    """The file whose pages show a source. A query of several files has none."""
    return files[0] if len(files) == 1 and has_pages(files[0].name) else None


async def draw_pages(session: Session, file: KeptFile, numbers: Sequence[int]) -> list[Picture]:
    from masthead.publishing.originals import pages

    return await _from_file(session, pages.draw_pages, file, numbers)


async def find_words(
    session: Session, file: KeptFile, cited: Sequence[Pointed]
) -> list[tuple[PageBox, ...]]:
    from masthead.publishing.originals import pages

    return await _from_file(session, pages.find_words, file, cited)


async def _count_pages(session: Session, file: KeptFile) -> int:
    from masthead.publishing.originals import pages

    return await _from_file(session, pages.count_pages, file)


async def _from_file(
    session: Session, work: Callable[..., T], file: KeptFile, *arguments: object
) -> T:
    """A file is untrusted, so it is opened only in a parser's process."""
    data = await library.get_blob(await session.db(), file.blob)
    return await session.parsers.run(work, file.name, data, *arguments)


async def _excerpt(session: Session, run_id: str, passage_id: str) -> Excerpt:
    excerpt = (await evidence.excerpts(await session.db(), [passage_id])).get(passage_id)
    if excerpt is None:
        raise NotFound(_NO_SOURCE)
    await _source(session, run_id, excerpt.source.id)
    return excerpt


async def _source(session: Session, run_id: str, source_id: str) -> Source:
    run = await executions.find(session, run_id)
    source = await originals.source_of_run(await session.db(), run_id, run.brief, source_id)
    if source is None:
        raise NotFound(_NO_SOURCE)
    return source
