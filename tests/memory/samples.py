"""Small sources for the tests of knowledge and ranking."""

import json

from sqlalchemy import text

from masthead.models.evidence import Excerpt, Passage, Reading, Source
from masthead.text import digest


def page(url, *texts, title="", **fields):
    fields = {"retrieved_at": "2026-01-01T00:00:00Z", **fields}
    source = Source(id=digest(url, str(fields.get("file")), *texts), url=url, title=title, **fields)
    passages = [Passage(id=digest(source.id, t), source=source.id, text=t) for t in texts]
    return Reading(source=source, passages=tuple(passages))


def document(name, *texts):
    return page("", *texts, kind="document", file=name)


def excerpt(words, score=0.5, url="https://example.com/a", similarity=None, **fields):
    reading = page(url, words, **fields)
    source = reading.source.but(id=digest(url))
    return Excerpt(passage=reading.passages[0], source=source, score=score, similarity=similarity)


def texts(excerpts):
    return [found.passage.text for found in excerpts]


async def sql(db, statement):
    async with db.begin() as connection:
        result = await connection.execute(text(statement))
        return result.scalar() if result.returns_rows else None


def tables_holding(query, words):
    """The tables in which these words stand anywhere. `query` runs SQL and returns its rows."""
    spellings = [words, words.encode().hex(), json.dumps(words)[1:-1].replace("\\", "\\\\")]
    holds = "SELECT 1 FROM {} AS t, unnest(%s::text[]) AS s WHERE strpos(to_jsonb(t)::text, s) > 0"
    tables = query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    return [name for (name,) in tables if query(holds.format(name), spellings)]
