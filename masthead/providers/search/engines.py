"""The engines by name. An engine's client is imported when it is first searched."""

import asyncio
import sys
from importlib import import_module

from masthead.errors import NeedsAttention
from masthead.models.access import Access
from masthead.models.brief import SourceFilter
from masthead.models.evidence import SearchHit
from masthead.phrases import Phrase
from masthead.providers.search.filters import admits_date, admits_url, normal_url
from masthead.providers.search.request import Request
from masthead.text import clean

_ADAPTERS = {
    "tavily": "tavily",
    "duckduckgo": "duckduckgo",
    "searx": "searx",
    "serpapi": "serpapi",
    "google": "serpapi",
    "baidu": "serpapi",
    "bing": "serpapi",  # Microsoft has retired its own API.
    "arxiv": "arxiv",
    "openalex": "openalex",
}
_REQUIRED = {"tavily": "TAVILY_API_KEY", "searx": "SEARX_URL", "serpapi": "SERPAPI_API_KEY"}

ENGINES = tuple(_ADAPTERS)
SCHOLARLY = frozenset({"arxiv", "openalex"})
# Seconds between requests, across all workers.
MIN_INTERVAL: dict[str, float] = {"arxiv": 3.0, "duckduckgo": 1.0}


def missing_setting(engine: str, access: Access) -> str | None:
    required = _REQUIRED.get(_ADAPTERS.get(engine, ""))
    return required if required and not access.get(required).strip() else None


async def search(
    engine: str, query: str, *, limit: int, filter: SourceFilter, access: Access
) -> list[SearchHit]:
    """Up to `limit` distinct hits that the filter admits, best first, from one request."""
    if engine not in ENGINES:
        raise NeedsAttention(f"There is no engine {engine}. RETRIEVER takes {', '.join(ENGINES)}.")
    if setting := missing_setting(engine, access):
        raise NeedsAttention(
            Phrase(
                "key_missing",
                f"The {engine} engine needs {setting}. Set it, or change RETRIEVER.",
                service=engine,
                setting=setting,
            )
        )
    words = " ".join(clean(" ".join(query.split())).split())
    if not words or limit < 1:
        return []
    # A first import can take a second, during which the worker's heartbeats must go on.
    name = f"{__package__}.{_ADAPTERS[engine]}"
    loaded = hasattr(sys.modules.get(name), "search")
    adapter = sys.modules[name] if loaded else await asyncio.to_thread(import_module, name)
    admitted: dict[str, SearchHit] = {}
    for hit in await adapter.search(Request(engine, words, limit, filter, access)):
        url = normal_url(hit.url)
        fetchable = url.startswith(("http://", "https://"))
        if fetchable and admits_url(filter, url) and admits_date(filter, hit.published):
            admitted.setdefault(url, hit.but(url=url))
    return list(admitted.values())[:limit]
