"""The request that every engine gets, and helpers that turn its JSON into search hits."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from masthead.models.access import Access
from masthead.models.brief import SourceFilter
from masthead.models.evidence import SearchHit
from masthead.providers.search.filters import domain_of
from masthead.reading.metadata_dates import iso_date
from masthead.text import clean, one_line

MAX_QUERY_CHARACTERS = 400  # Tavily's limit. Keyword engines read less than this.
_MOST_OPERATORS = 8
_MOST_AUTHORS = 30


@dataclass(frozen=True)
class Request:
    engine: str
    query: str
    limit: int
    filter: SourceFilter
    access: Access

    @property
    def short_query(self) -> str:
        """The query, cut at a word if it is too long."""
        if len(self.query) <= MAX_QUERY_CHARACTERS:
            return self.query
        space = self.query.rfind(" ", MAX_QUERY_CHARACTERS // 2, MAX_QUERY_CHARACTERS + 1)
        return self.query[: space if space > 0 else MAX_QUERY_CHARACTERS]

    @property
    def query_with_sites(self) -> str:
        """The query with `site:` operators, so that fewer hits are lost to our own filter."""
        wanted = [f"site:{domain_of(entry)}" for entry in self.filter.domains]
        if 0 < len(wanted) <= _MOST_OPERATORS:
            either = wanted[0] if len(wanted) == 1 else f"({' OR '.join(wanted)})"
            return f"{self.short_query} {either}"
        unwanted = self.filter.exclude_domains[:_MOST_OPERATORS]
        return " ".join([self.short_query, *(f"-site:{domain_of(entry)}" for entry in unwanted)])

    def base_url(self, setting: str, default: str = "") -> str:
        return self.access.get(setting, default).strip().rstrip("/")


def records(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def make_hit(
    url: object,
    title: object,
    snippet: object,
    published: object = None,
    *,
    authors: Iterable[object] = (),
    publisher: object = None,
    abstract: object = None,
) -> SearchHit:
    """A hit from an engine's fields, any of which may be missing or null."""
    names = [one_line(_text(author)) for author in authors]
    return SearchHit(
        url=clean(_text(url)).strip(),
        title=one_line(_text(title), 300),
        snippet=one_line(_text(snippet), 600),
        published=iso_date(_text(published)),
        authors=tuple(filter(None, names))[:_MOST_AUTHORS],
        publisher=one_line(_text(publisher)),
        abstract=one_line(_text(abstract), 10_000),
    )


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""
