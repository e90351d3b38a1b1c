"""OpenAlex, an index of scholarly works."""

import re
from typing import Any

from masthead.errors import NeedsAttention, Transient
from masthead.models.evidence import SearchHit
from masthead.providers.http import retry_after
from masthead.providers.search.filters import admits_url
from masthead.providers.search.request import Request, make_hit, records
from masthead.providers.service_requests import RemoteService, json_object

_FIELDS = "id,doi,title,publication_date,authorships,primary_location,abstract_inverted_index"
_MOST_RESULTS = 100
_BRIEF_WAIT = 60  # A 429 with a longer wait, in seconds, means that the day's quota is spent.


async def search(request: Request) -> list[SearchHit]:
    service = RemoteService("OpenAlex", "OPENALEX_API_KEY", request.access)
    url = request.base_url("OPENALEX_BASE_URL", "https://api.openalex.org") + "/works"
    reply = await service.get(url, _parameters(request))
    body = json_object(reply)
    said = str(body.get("message") or body.get("error") or "")
    wait = retry_after(reply.headers)
    if reply.status_code == 403:
        raise Transient(service.told(reply, said), retry_after=wait, rate_limited=True)
    if reply.status_code == 429 and (wait is None or wait > _BRIEF_WAIT):
        raise NeedsAttention(
            f"{service.told(reply, said)} Today's budget is spent. "
            "Set OPENALEX_API_KEY to a key that has some left, or wait until tomorrow."
        )
    if reply.status_code != 200:
        raise service.refusal(reply, said)
    if "results" not in body:
        raise Transient("OpenAlex's answer held no list of results.")
    return [_hit(work, request) for work in records(body["results"])]


def _parameters(request: Request) -> dict[str, str | int]:
    filter = request.filter
    narrowed = filter.domains or filter.exclude_domains
    parameters: dict[str, str | int] = {
        # Punctuation and upper-case AND, OR and NOT are operators there.
        "search": " ".join(re.findall(r"\w+", request.short_query.lower())),
        "per_page": _MOST_RESULTS if narrowed else min(request.limit, _MOST_RESULTS),
        "select": _FIELDS,
    }
    bounds = {"from_publication_date": filter.since, "to_publication_date": filter.until}
    if dates := [f"{name}:{day}" for name, day in bounds.items() if day]:
        parameters["filter"] = ",".join(dates)
    if key := request.access.get("OPENALEX_API_KEY").strip():
        parameters["api_key"] = key
    return parameters


def _hit(work: dict[str, Any], request: Request) -> SearchHit:
    location = work.get("primary_location") or {}
    index = work.get("abstract_inverted_index") or {}
    placed = sorted((place, word) for word, places in index.items() for place in places)
    abstract = " ".join(word for _, word in placed)
    # A DOI lasts longer, but hides the publisher's domain from the run's lists.
    doi, landing = work.get("doi") or "", location.get("landing_page_url") or ""
    use_doi = admits_url(request.filter, doi) and admits_url(request.filter, landing or doi)
    return make_hit(
        doi if use_doi else landing or doi or work.get("id"),
        work.get("title"),
        abstract,
        work.get("publication_date"),
        authors=[
            (authorship.get("author") or {}).get("display_name")
            for authorship in records(work.get("authorships"))
        ],
        publisher=(location.get("source") or {}).get("display_name"),
        abstract=abstract,
    )
