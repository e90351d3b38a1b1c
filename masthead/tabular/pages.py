"""Reads a web page both as passages and as tables."""

from collections.abc import Callable
from functools import partial

from masthead.models.evidence import Reading, SearchHit
from masthead.reading.web.fetched import Fetched
from masthead.reading.web.pages import read_copy, read_page
from masthead.tabular.datasets import Dataset
from masthead.tabular.files import ReadFile, with_tables
from masthead.tabular.names import sql_name

MAX_PAGE_TABLES = 50
_TITLE_CHARACTERS = 24


def read_page_with_tables(page: Fetched) -> ReadFile:
    return _read(partial(read_page, page))


def read_copy_with_tables(hit: SearchHit) -> ReadFile:
    return _read(partial(read_copy, hit))


def _read(read: Callable[[], Reading]) -> ReadFile:
    """Keep only the tables with numbers.

    Their names hold a part of the source's id. So they stay the same whichever other pages a run
    has fetched by then.
    """
    reading, datasets = with_tables(read)
    source = reading.source
    stem = sql_name(f"page {source.title[:_TITLE_CHARACTERS]} {source.id[:4]}", "")
    useful = [d for d in datasets if any(column.type == "number" for column in d.table.columns)]
    return ReadFile(
        reading,
        [
            Dataset(table.but(name=f"{stem}_{n}", source=source.title, url=source.url), packed)
            for n, (table, packed) in enumerate(useful[:MAX_PAGE_TABLES], 1)
        ],
    )
