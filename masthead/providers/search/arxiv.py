"""arXiv's Atom API. Its terms allow one request in three seconds, which the caller enforces."""

import re

from lxml import etree

from masthead.errors import Rejected, Transient
from masthead.models.evidence import SearchHit
from masthead.providers.search.request import Request, make_hit
from masthead.providers.service_requests import RemoteService
from masthead.text import STOP_WORDS

_NAMES = {"a": "http://www.w3.org/2005/Atom", "os": "http://a9.com/-/spec/opensearch/1.1/"}
_MOST_WORDS = 16
_MOST_RESULTS = 100
_THROTTLED_WAIT = 10


async def search(request: Request) -> list[SearchHit]:
    service = RemoteService("arXiv", "ARXIV_BASE_URL", request.access, seconds=30)
    query = _query(request)
    if not query:
        return []
    reply = await service.get(
        request.base_url("ARXIV_BASE_URL", "https://export.arxiv.org") + "/api/query",
        {
            "search_query": query,
            "max_results": min(request.limit, _MOST_RESULTS),
            "sortBy": "relevance",
        },
    )
    if reply.status_code == 406:  # arXiv answers so when it throttles us.
        raise Transient(service.told(reply), retry_after=_THROTTLED_WAIT, rate_limited=True)
    if reply.status_code != 200:
        raise service.refusal(reply)
    try:
        feed = etree.fromstring(reply.content, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        raise Transient("arXiv's answer was not a complete feed.") from None
    hits = [_hit(entry) for entry in feed.iterfind("a:entry", _NAMES)]
    if hits and "/api/errors" in hits[0].url:
        raise Rejected(service.told(reply, hits[0].abstract))
    if not hits and feed.findtext("os:totalResults", "", _NAMES).strip() != "0":
        raise Transient("arXiv sent an empty page, though it did not report finding nothing.")
    return hits


def _query(request: Request) -> str:
    """Searches for any of the words, since a paper seldom has all of a question's words."""
    words = dict.fromkeys(re.findall(r"\w+", request.short_query.lower()))
    query = " OR ".join([f"all:{word}" for word in words if word not in STOP_WORDS][:_MOST_WORDS])
    since, until = request.filter.since, request.filter.until
    if not query or not (since or until):
        return query
    first = f"{since:%Y%m%d}" if since else "19910101"
    last = f"{until:%Y%m%d}" if until else "29991231"
    return f"({query}) AND submittedDate:[{first}0000 TO {last}2359]"


def _hit(entry: etree._Element) -> SearchHit:
    summary = entry.findtext("a:summary", "", _NAMES)
    return make_hit(
        entry.findtext("a:id", "", _NAMES).replace("http://arxiv.org/", "https://arxiv.org/"),
        entry.findtext("a:title", "", _NAMES),
        summary,
        entry.findtext("a:published", "", _NAMES),
        authors=[name.text for name in entry.iterfind("a:author/a:name", _NAMES)],
        publisher="arXiv",
        abstract=summary,
    )
