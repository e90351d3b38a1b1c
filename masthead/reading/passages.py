"""Cuts a text into passages that are short enough to cite and long enough to stand alone."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import Literal, NamedTuple

from masthead import reasons
from masthead.errors import Unreadable
from masthead.models.evidence import PageBox, Passage, Reading, Source
from masthead.reading.metadata_dates import dateline
from masthead.sentences import sentence_spans
from masthead.text import clean, digest, estimate_tokens, one_line

TINY_TOKENS = 50
ENOUGH_TOKENS = 100
USUAL_TOKENS = 200
MAX_TOKENS = 300
MAX_CHARACTERS = 20_000_000  # About 30,000 passages.
_OPENING_CHARACTERS = 700

_OTHER_BREAK = re.compile("\r\n?|[\x0b\x0c\x85]")  # `clean` would run their neighbours together.
_COLOUR = re.compile(r"\x1b\[[\d;]{0,30}m")  # From a terminal's log.
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n")
_ITEM_BREAK = re.compile(r"\n(?=[ \t]{0,12}(?:\||(?:[-*+•]|\d{1,3}[.)]) ))")
_LINE_BREAK = re.compile("\n")
_CLAUSE_BREAK = re.compile(r"(?<=[;,:])\s|(?<=[；，：、])")
_WORDS = re.compile(r".{1,150}(?:\s|\Z)|.{1,150}", re.DOTALL)

Span = tuple[int, int]


class Block(NamedTuple):
    """A verbatim stretch of a source, with blank lines between its paragraphs.

    A passage never crosses from one block into the next.
    """

    text: str
    locator: str = ""
    ocr: bool = False
    table: int | None = None  # The blocks of one table share this number.
    # Given the text of a passage that was cut from this block, it says where that is printed.
    locate: Callable[[str], tuple[PageBox, ...]] | None = None


@dataclass(frozen=True)
class Content:
    """What a parser found in a file. Whatever the file does not declare stays empty."""

    blocks: Iterable[Block]
    title: str = ""
    authors: tuple[str, ...] = ()
    publisher: str = ""
    published: str | None = None
    saved: str | None = None
    language: str = ""
    note: str = ""

    def reading(self, *, name: str, url: str = "", file: str = "") -> Reading:
        """`name` is the title of last resort."""
        reading = make_reading(
            self.blocks,
            kind="web" if url else "document",
            title=self.title if one_line(self.title) else name,
            url=url,
            file=file,
            authors=self.authors,
            publisher=self.publisher,
            published=self.published,
            saved=self.saved,
            language=self.language,
            note=self.note,
        )
        if not reading.passages:
            raise Unreadable(reasons.NO_TEXT)
        return reading


def make_reading(
    blocks: Iterable[Block],
    *,
    kind: Literal["web", "document", "query"],
    title: str,
    url: str = "",
    file: str = "",
    query: str = "",
    authors: Iterable[str] = (),
    publisher: str = "",
    published: str | None = None,
    saved: str | None = None,
    language: str = "",
    note: str = "",
    retrieved_at: str | None = None,
) -> Reading:
    found: dict[tuple[str, str], Block] = {}  # Passages, by their text and locator.
    room = MAX_CHARACTERS
    for block in blocks:
        text, locator = plain(block.text), one_line(block.locator, 300)
        for piece in cut(text[:room]):
            found.setdefault((piece, locator), block._replace(text=piece, locator=locator))
        room -= len(text)
        if room < 0:
            note = f"{note} {reasons.FIRST_CHARACTERS.format(count=MAX_CHARACTERS)}".strip()
            break
    if kind == "document" and not published:
        published = dateline(_opening(found.values()))
    # A source keeps its first record, so a file with another date has to be another source.
    dates = filter(None, (published, saved)) if kind == "document" else ()
    parts = (part for text_and_locator in found for part in text_and_locator)
    source = Source(
        id=digest(kind, url, file, query, *dates, *parts),
        kind=kind,
        title=one_line(title, 300),
        url=clean(url),
        file=clean(file),
        query=clean(query),
        authors=tuple(dict.fromkeys(filter(None, map(one_line, authors)))),
        publisher=one_line(publisher),
        published=published,
        saved=saved,
        retrieved_at=retrieved_at or datetime.now(UTC).isoformat(timespec="seconds"),
        language=one_line(language, 35),
    )
    passages = tuple(
        Passage(
            id=digest(source.id, locator, text),
            source=source.id,
            text=text,
            locator=locator,
            ocr=ocr,
            boxes=locate(text) if locate else (),
            table=table,
        )
        for text, locator, ocr, table, locate in found.values()
    )
    return Reading(source=source, passages=passages, note=note)


def _opening(blocks: Iterable[Block]) -> str:
    prose = (b.text for b in islice(blocks, 5) if not re.search(r"\brows? [\d-]+$", b.locator))
    return "\n".join([*prose, ""])[:_OPENING_CHARACTERS].rpartition("\n")[0]


def plain(text: str) -> str:
    """Safe text with one kind of line break, and each accent joined to its letter."""
    return unicodedata.normalize("NFC", clean(_OTHER_BREAK.sub("\n", _COLOUR.sub("", text))))


def cut(text: str) -> list[str]:
    """The text as passages. Only the white space between them is lost."""
    spans: list[Span] = []
    size = 0
    for paragraph in _between(_PARAGRAPH_BREAK, text, (0, len(text))):
        pieces = list(_pieces(text, paragraph))
        for index, (start, end) in enumerate(pieces):
            more = estimate_tokens(text[spans[-1][1] if spans else start : end])
            if spans and _joins(size, more, opens=index == 0, closes=index == len(pieces) - 1):
                spans[-1] = (spans[-1][0], end)
                size += more
            else:
                spans.append((start, end))
                size = estimate_tokens(text[start:end])
    if len(spans) > 1 and size < TINY_TOKENS and _fits(text, (spans[-2][0], spans[-1][1])):
        spans[-2:] = [(spans[-2][0], spans[-1][1])]
    return [text[start:end] for start, end in spans]


def _joins(size: int, more: int, *, opens: bool, closes: bool) -> bool:
    """Whether a piece, which may open or close its paragraph, goes with the passage before it."""
    stranded = size < TINY_TOKENS or (more < TINY_TOKENS and closes and not opens)
    if stranded:
        return size + more <= MAX_TOKENS
    return size + more <= USUAL_TOKENS and (size < ENOUGH_TOKENS or not opens)


def _pieces(text: str, paragraph: Span) -> Iterator[Span]:
    if _fits(text, paragraph, USUAL_TOKENS):
        yield paragraph
        return
    for item in _between(_ITEM_BREAK, text, paragraph):
        if _fits(text, item, USUAL_TOKENS):
            yield item
            continue
        for start, end in sentence_spans(text[item[0] : item[1]]):
            sentence = (item[0] + start, item[0] + end)
            yield from _fragments(text, sentence, (_LINE_BREAK, _CLAUSE_BREAK))


def _fragments(text: str, span: Span, breaks: tuple[re.Pattern[str], ...]) -> Iterator[Span]:
    """A sentence, or its parts if it is too long, cut at the mildest break that will do."""
    if _fits(text, span):
        yield span
    elif breaks:
        for part in _between(breaks[0], text, span):
            yield from _fragments(text, part, breaks[1:])
    else:
        for words in _WORDS.finditer(text, *span):
            yield from _trimmed(text, *words.span())


def _fits(text: str, span: Span, tokens: int = MAX_TOKENS) -> bool:
    start, end = span
    return end - start <= 4 * tokens and estimate_tokens(text[start:end]) <= tokens


def _between(breaks: re.Pattern[str], text: str, span: Span) -> Iterator[Span]:
    start, end = span
    for found in breaks.finditer(text, start, end):
        yield from _trimmed(text, start, found.start())
        start = found.end()
    yield from _trimmed(text, start, end)


def _trimmed(text: str, start: int, end: int) -> Iterator[Span]:
    rest = text[start:end].lstrip()
    if rest:
        yield end - len(rest), end - len(rest) + len(rest.rstrip())
