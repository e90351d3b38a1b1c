"""DuckDuckGo's HTML page, which needs no key.

`DDGS.text` raises the same error for a blocked search as for an empty one, and by default sends
the query to other sites too. Its DuckDuckGo engine alone does neither.
"""

import asyncio

from ddgs.engines.duckduckgo import Duckduckgo
from ddgs.exceptions import DDGSException, TimeoutException

from masthead.errors import Blocked, Transient
from masthead.models.evidence import SearchHit
from masthead.providers.network import proxy_for
from masthead.providers.search.request import Request, make_hit
from masthead.text import is_mostly_cjk

_SECONDS = 10
_BLOCKED_WAIT = 20


async def search(request: Request) -> list[SearchHit]:
    return await asyncio.to_thread(_scrape, request)


def _scrape(request: Request) -> list[SearchHit]:
    access = request.access
    url = request.base_url("DUCKDUCKGO_BASE_URL", "https://html.duckduckgo.com") + "/html/"
    engine = Duckduckgo(
        proxy=access.get("DDGS_PROXY") or proxy_for(url, access),
        timeout=_SECONDS,
        verify=access.get("SSL_CERT_FILE") or True,
    )
    vars(engine)["search_url"] = url  # Shadows the class's address.
    region = "wt-wt" if is_mostly_cjk(request.query) else "us-en"
    try:
        results = engine.search(request.query_with_sites, region=region)
    except DDGSException as error:
        why = (
            "did not answer in time" if isinstance(error, TimeoutException) else "cannot be reached"
        )
        raise Transient(f"DuckDuckGo {why}.") from None
    if results is None:  # Any status but 200. It answers a suspected robot with 202.
        raise Blocked(
            "DuckDuckGo is refusing searches for now. Try later, or set TAVILY_API_KEY or "
            "SEARX_URL, and name that engine in RETRIEVER.",
            retry_after=_BLOCKED_WAIT,
            rate_limited=True,
        )
    return [make_hit(result.href, result.title, result.body) for result in results]
