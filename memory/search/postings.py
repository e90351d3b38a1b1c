"""The full-text index: which passages hold each keyword, and how often.

Postgres's own text ranking knows nothing of how rare a word is, and reads every row that
matches. BM25 needs only the entries of the query's words, so these are packed into rows. A
segment holds the entries of some sources, spread over buckets by keyword. Each source starts in a
segment of its own, which is quick to write; small segments are later merged, to be quick to read.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import delete, func, insert, select, text, update
from sqlalchemy.ext.asyncio import AsyncConnection

from masthead.keywords import characters, keywords
from masthead.models.evidence import Passage
from memory.database import Database, lock
from memory.tables.knowledge import postings, segments, sources

Entries = NDArray[np.void]
ENTRY = np.dtype(
    [("term", "<u4"), ("source", "<u4"), ("position", "<u4"), ("count", "<u2"), ("length", "<u2")]
)
ENTRIES_PER_BUCKET = 64
FULL_SEGMENT = 200_000  # Entries, or about 3,000 passages.
MERGE_AT = 32  # Segments that are not full.
LOCK = "segments"

_LONGEST = np.iinfo(np.uint16).max
_NUMBERED_PLACE = re.compile(r"(pages?|slides?|rows?|pp?\.) ?[\d–-]+", re.IGNORECASE)


def term_ids(words: Iterable[str]) -> list[int]:
    return list(map(zlib.crc32, map(str.encode, words)))


def entries_of(title: str, passages: Sequence[Passage]) -> tuple[Entries, int]:
    """A source's entries, and its length in keywords. A passage includes its title and heading."""
    terms: list[int] = []
    counts: list[int] = []
    sizes, lengths = [], []
    for passage in passages:
        whole = f"{title}\n{_NUMBERED_PLACE.sub('', passage.locator)}\n{passage.text}"
        words = keywords(whole)
        counted = Counter(words + characters(whole))
        terms += term_ids(counted)
        counts += counted.values()
        sizes.append(len(counted))
        lengths.append(min(len(words), _LONGEST))
    entries = np.zeros(len(terms), ENTRY)
    entries["term"] = terms
    entries["count"] = np.minimum(counts, _LONGEST)
    entries["position"] = np.repeat(np.arange(len(sizes)), sizes)
    entries["length"] = np.repeat(lengths, sizes)
    return entries, sum(lengths)


async def write(connection: AsyncConnection, entries: Entries) -> int:
    """Store entries as a new segment, and return its id."""
    buckets = len(entries) // ENTRIES_PER_BUCKET + 1
    made = await connection.execute(
        insert(segments).values(buckets=buckets, size=len(entries)).returning(segments.c.id)
    )
    segment: int = made.scalar_one()
    homes = entries["term"] % buckets
    ends = np.cumsum(np.bincount(homes, minlength=buckets)) * ENTRY.itemsize
    packed = entries[np.argsort(homes, kind="stable")].tobytes()
    await connection.execute(
        text("""
            INSERT INTO postings (segment, bucket, entries)
            SELECT :segment, place - 1, entries
            FROM unnest(CAST(:rows AS bytea[])) WITH ORDINALITY AS packed (entries, place)
        """),
        {
            "segment": segment,
            "rows": [packed[start:end] for start, end in zip([0, *ends], ends, strict=False)],
        },
    )
    return segment


async def read(
    connection: AsyncConnection, segment_ids: Sequence[int], terms: Sequence[int]
) -> Entries:
    """The entries of some terms in some segments."""
    packed = await connection.scalar(
        text("""
            SELECT string_agg(
                (SELECT entries FROM postings WHERE segment = wanted.id AND bucket = wanted.bucket),
                ''
            )
            FROM (
                SELECT DISTINCT id, CAST(term % buckets AS integer) AS bucket
                FROM segments, unnest(CAST(:terms AS bigint[])) AS term
                WHERE id = ANY(CAST(:segments AS bigint[]))
            ) AS wanted
        """),
        {"segments": list(segment_ids), "terms": list(terms)},
    )
    entries = np.frombuffer(packed or b"", ENTRY)
    return entries[np.isin(entries["term"], terms)]


async def merge(db: Database) -> None:
    """Join small segments, once there are enough of them to slow a search."""
    small = select(segments.c.id, segments.c.size).where(segments.c.size < FULL_SEGMENT)
    while True:
        async with db.begin() as connection:
            await lock(connection, LOCK)
            found = (await connection.execute(small.order_by(segments.c.size).limit(1000))).all()
            if len(found) < MERGE_AT:
                return
            fit = np.cumsum([row.size for row in found]) <= 2 * FULL_SEGMENT
            await rewrite(connection, [row.id for row in found[: fit.sum()]])


async def rewrite(connection: AsyncConnection, old: Sequence[int]) -> None:
    """Merge segments into one, leaving out deleted sources. The caller holds `LOCK`."""
    members = sources.c.segment.in_(old)
    if alive := (await connection.scalars(select(sources.c.number).where(members))).all():
        packed = await connection.scalar(
            select(func.string_agg(postings.c.entries, b"")).where(postings.c.segment.in_(old))
        )
        entries = np.frombuffer(packed or b"", ENTRY)
        segment = await write(connection, entries[np.isin(entries["source"], alive)])
        await connection.execute(update(sources).where(members).values(segment=segment))
    await connection.execute(delete(segments).where(segments.c.id.in_(old)))
