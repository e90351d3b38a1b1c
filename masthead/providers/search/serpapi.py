"""Google, Baidu and Bing, through SerpApi. Its own client is synchronous and leaks the key."""

import re

from masthead.errors import NeedsAttention, Transient
from masthead.models.evidence import SearchHit
from masthead.providers.search.request import Request, make_hit, records
from masthead.providers.service_requests import RemoteService, json_object

# A 429 is either the hourly limit or the end of the plan, and only its text says which.
_SEARCHES_SPENT = re.compile(r"out of searches|no searches|searches .{0,40}exhausted", re.I)


async def search(request: Request) -> list[SearchHit]:
    service = RemoteService("SerpApi", "SERPAPI_API_KEY", request.access, seconds=40)
    url = request.base_url("SERPAPI_BASE_URL", "https://serpapi.com") + "/search"
    reply = await service.get(url, _parameters(request))
    body = json_object(reply)
    said = str(body.get("error", ""))
    if reply.status_code == 429 and _SEARCHES_SPENT.search(said):
        raise NeedsAttention(f"{service.told(reply, said)} Buy more, or change SERPAPI_API_KEY.")
    if reply.status_code != 200:
        raise service.refusal(reply, said)
    # Finding nothing also sets `error`, but with the status Success.
    succeeded = (body.get("search_metadata") or {}).get("status") == "Success"
    if not succeeded and "organic_results" not in body:
        raise Transient(service.told(reply, said or "the search did not finish"))
    return [
        make_hit(r.get("link"), r.get("title"), r.get("snippet"), r.get("date"))
        for r in records(body.get("organic_results"))
    ]


def _parameters(request: Request) -> dict[str, str | int]:
    engine = "google" if request.engine == "serpapi" else request.engine
    parameters: dict[str, str | int] = {
        "engine": engine,
        "q": request.query_with_sites,
        "api_key": request.access.get("SERPAPI_API_KEY").strip(),
    }
    if engine == "baidu":
        parameters["rn"] = min(max(request.limit, 10), 50)
    bounds = {"cd_min": request.filter.since, "cd_max": request.filter.until}
    dates = [f"{name}:{day:%m/%d/%Y}" for name, day in bounds.items() if day]
    if engine == "google" and dates:
        parameters["tbs"] = ",".join(["cdr:1", *dates])
    return parameters
