"""A SearXNG instance."""

from masthead.errors import Blocked, NeedsAttention, Transient
from masthead.models.evidence import SearchHit
from masthead.providers.http import retry_after
from masthead.providers.search.request import Request, make_hit, records
from masthead.providers.service_requests import RemoteService, json_object
from masthead.text import one_line

# SearXNG's limiter takes a request without these headers for a robot's, and always refuses it.
_HEADERS = {"Accept": "application/json, text/html", "Accept-Language": "en, *;q=0.5"}
_BLOCKED_WAIT_SECONDS = 20


async def search(request: Request) -> list[SearchHit]:
    service = RemoteService("SearXNG", "SEARX_URL", request.access)
    # To SearXNG, `!bang` and `:lang` are commands, and `!!bang` redirects to another site.
    query = " ".join(word.lstrip("!:") for word in request.query_with_sites.split())
    url = request.base_url("SEARX_URL").removesuffix("/search") + "/search"
    reply = await service.get(url, {"q": query, "format": "json"}, _HEADERS)
    if reply.status_code == 429:
        raise Blocked(
            "SearXNG's limiter is refusing our searches. Set server.limiter to false in its "
            "settings.yml, or add this machine's address to pass_ip in its limiter.toml.",
            retry_after=retry_after(reply.headers) or _BLOCKED_WAIT_SECONDS,
            rate_limited=True,
        )
    if reply.status_code == 403:
        raise NeedsAttention(
            "SearXNG answered 403. Add json to search.formats in its settings.yml, and restart it."
        )
    if reply.status_code != 200:
        raise service.refusal(reply)
    body = json_object(reply)
    if "results" not in body:
        raise Transient("SearXNG's answer held no list of results. If this lasts, check SEARX_URL.")
    if not body["results"] and (silent := body.get("unresponsive_engines")):
        which = one_line(request.access.redact(str(silent)))
        raise Transient(f"SearXNG found nothing, and some of its engines did not answer: {which}")
    return [
        make_hit(r.get("url"), r.get("title"), r.get("content"), r.get("publishedDate"))
        for r in records(body["results"])
    ]
