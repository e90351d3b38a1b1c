"""Tavily-compatible search and extract, and SearXNG-compatible search."""

from __future__ import annotations

from urllib.parse import unquote

from aiohttp import web

from benchmarks.rig.corpus import Doc
from benchmarks.rig.gate import Call, call_of

LATENCY = 1.0
MAX_QUERY_CHARS = 400
MAX_RESULTS = 20
MAX_EXTRACT_URLS = 20
SEARXNG_PAGE_SIZE = 10


def _find(call: Call, query: str) -> list[tuple[Doc, float]]:
    call.entry.label = query
    return [] if call.entry.fault == "empty" else call.rig.corpus.search(query)


async def tavily_search(request: web.Request) -> web.Response:
    call = call_of(request)
    body = call.body
    query = body.get("query")
    limit = 5 if body.get("max_results") is None else body["max_results"]
    if not isinstance(query, str) or not query.strip():
        return call.error(400, "bad_request", "Query is missing.")
    if len(query) > MAX_QUERY_CHARS:
        message = f"Query is too long. Max query length is {MAX_QUERY_CHARS} characters."
        return call.error(400, "bad_request", message)
    if not isinstance(limit, int) or limit < 0:
        return call.error(400, "bad_request", "max_results must be a whole number.")
    include, exclude = body.get("include_domains") or [], body.get("exclude_domains") or []
    hits = [
        (doc, score)
        for doc, score in _find(call, query)
        if (not include or doc.in_domains(include)) and not doc.in_domains(exclude)
    ]
    results = [
        {
            "url": call.rig.origin + doc.path,
            "title": doc.title,
            "content": doc.snippet(query),
            "score": score,
            "raw_content": doc.text if body.get("include_raw_content") else None,
        }
        for doc, score in hits[: min(limit, MAX_RESULTS)]
    ]
    await call.until(LATENCY)
    return web.json_response(
        {
            "query": query,
            "follow_up_questions": None,
            "answer": None,
            "images": [],
            "results": results,
            "response_time": LATENCY,
            "request_id": call.entry.hash,
        }
    )


async def tavily_extract(request: web.Request) -> web.Response:
    """Reads from the corpus only. It never fetches a URL."""
    call = call_of(request)
    urls = call.body.get("urls")
    urls = [urls] if isinstance(urls, str) else urls
    if not isinstance(urls, list) or not 0 < len(urls) <= MAX_EXTRACT_URLS:
        return call.error(400, "bad_request", f"Send 1 to {MAX_EXTRACT_URLS} URLs.")
    results, failed = [], []
    for url in map(str, urls):
        doc = call.rig.corpus.docs.get(unquote(url.rsplit("/", 1)[-1]))
        if doc and url == call.rig.origin + doc.path:
            results.append({"url": url, "title": doc.title, "raw_content": doc.text, "images": []})
        else:
            failed.append({"url": url, "error": "Failed to fetch url"})
    await call.until(LATENCY)
    return web.json_response(
        {
            "results": results,
            "failed_results": failed,
            "response_time": LATENCY,
            "request_id": call.entry.hash,
        }
    )


async def searxng_search(request: web.Request) -> web.Response:
    call = call_of(request)
    query, page = call.body.get("q", ""), call.body.get("pageno", "1")
    if call.body.get("format") != "json" or not query.strip() or not page.isdecimal():
        return call.error(400, "bad_request", "Send q, format=json and, if any, a whole pageno.")
    first = (max(1, int(page)) - 1) * SEARXNG_PAGE_SIZE
    hits = _find(call, query)
    results = [
        {
            "url": call.rig.origin + doc.path,
            "title": doc.title,
            "content": doc.snippet(query),
            "score": score,
            "engine": "rig",
            "engines": ["rig"],
            "category": "general",
        }
        for doc, score in hits[first : first + SEARXNG_PAGE_SIZE]
    ]
    await call.until(LATENCY)
    return web.json_response(
        {
            "query": query,
            "number_of_results": len(hits),
            "results": results,
            "answers": [],
            "corrections": [],
            "infoboxes": [],
            "suggestions": [],
            "unresponsive_engines": [],
        }
    )
