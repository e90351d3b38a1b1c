"""Tavily, through its own client."""

import asyncio
import re

import httpx
from tavily import AsyncTavilyClient

from masthead.errors import NeedsAttention, Transient
from masthead.models.evidence import SearchHit
from masthead.providers.search.filters import domain_of
from masthead.providers.search.request import Request, make_hit, records
from masthead.providers.service_requests import RemoteService, json_object
from masthead.text import clean

_MOST_RESULTS = 20
_CREDITS_SPENT = (432, 433)
_LONGEST_COPY = 200_000
_SUFFIX = re.compile(r"[^.]+|(ac|co|com|edu|go|gov|gouv|net|org)\.[a-z]{2}")


async def search(request: Request) -> list[SearchHit]:
    service = RemoteService("Tavily", "TAVILY_API_KEY and TAVILY_BASE_URL", request.access)
    url = request.base_url("TAVILY_BASE_URL", "https://api.tavily.com")
    since, until = request.filter.since, request.filter.until

    async def check(reply: httpx.Response) -> None:
        # We check the reply before Tavily's client does, as its errors drop status and Retry-After.
        await reply.aread()
        body = json_object(reply)
        if reply.status_code == 200:
            if "results" not in body:
                raise Transient("Tavily's answer held no list of results.")
            return
        detail = body.get("detail", "")
        said = str(detail.get("error", "") if isinstance(detail, dict) else detail)
        if reply.status_code in _CREDITS_SPENT:
            raise NeedsAttention(
                f"{service.told(reply, said)} Raise the plan's limit, or change TAVILY_API_KEY."
            )
        raise service.refusal(reply, said)

    with service.reaching():
        async with asyncio.timeout(service.seconds), service.client(url) as http:
            http.event_hooks["response"].append(check)
            tavily = AsyncTavilyClient(
                api_key=request.access.get("TAVILY_API_KEY").strip(),
                api_base_url=url,
                client=http,
            )
            found = await tavily.search(
                request.short_query,
                search_depth="basic",
                include_raw_content="text",  # It costs no further credit.
                max_results=min(request.limit, _MOST_RESULTS),
                include_domains=list(map(_pattern, request.filter.domains)) or None,
                exclude_domains=list(map(_pattern, request.filter.exclude_domains)) or None,
                start_date=since and since.isoformat(),
                end_date=until and until.isoformat(),
                timeout=2 * service.seconds,  # Longer than our own timeout.
            )
    return [
        make_hit(r.get("url"), r.get("title"), r.get("content"), r.get("published_date")).but(
            page_text=_page_text(r.get("raw_content"))
        )
        for r in records(found["results"])
    ]


def _pattern(entry: str) -> str:
    """Tavily matches a bare suffix, such as gov, only behind a wildcard."""
    domain = domain_of(entry)
    return f"*.{domain}" if _SUFFIX.fullmatch(domain) else domain


def _page_text(value: object) -> str:
    text = clean(value).strip() if isinstance(value, str) else ""
    if len(text) <= _LONGEST_COPY:
        return text
    return text[:_LONGEST_COPY].rpartition("\n")[0]  # Half a line may end in half a figure.
