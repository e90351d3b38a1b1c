"""A SearXNG instance."""

from masthead.errors import NeedsAttention, Transient
from masthead.models.evidence import SearchHit
from masthead.providers.search.request import Request, make_hit, records
from masthead.providers.service_requests import RemoteService, json_object
from masthead.text import one_line


async def search(request: Request) -> list[SearchHit]:
    service = RemoteService("SearXNG", "SEARX_URL", request.access)
    # To SearXNG, `!bang` and `:lang` are commands, and `!!bang` redirects to another site.
    query = " ".join(word.lstrip("!:") for word in request.query_with_sites.split())
    url = request.base_url("SEARX_URL").removesuffix("/search") + "/search"
    reply = await service.get(url, {"q": query, "format": "json"})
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
