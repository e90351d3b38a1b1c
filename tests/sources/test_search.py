import json
import logging
from datetime import date

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from masthead.errors import Blocked, NeedsAttention, Rejected, Transient
from masthead.models.access import Access
from masthead.models.brief import SourceFilter
from masthead.providers.search.engines import ENGINES, missing_setting, search
from masthead.providers.search.filters import admits_date, admits_url, normal_url

KEY = "key-0123/456+789"
URL = "https://a.test/1"
FEED = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:o="http://a9.com/-/spec/opensearch/1.1/">
<o:totalResults>{}</o:totalResults>{}</feed>"""
ENTRY = f"""<entry><id>{URL}</id><title>Tides</title><summary>Tides rose
 twice.</summary><published>2024-05-09T10:00:00Z</published>
<author><name>Ann</name></author></entry>"""
WORK = {
    "doi": URL,
    "title": "Tides",
    "publication_date": "2024-05-09",
    "authorships": [{"author": {"display_name": "Ann"}}, {"author": None}],
    "primary_location": None,
    "abstract_inverted_index": {"twice.": [2], "Tides": [0], "rose": [1]},
}
PLAIN = {"json": {"results": [{"url": URL, "title": "Tides", "content": "Tides rose twice."}]}}
ORGANIC = {
    "json": {"organic_results": [{"link": URL, "title": "Tides", "snippet": "Tides rose twice."}]}
}
FOUND = {
    "tavily": PLAIN,
    "searx": PLAIN,
    **dict.fromkeys(("serpapi", "google", "baidu", "bing"), ORGANIC),
    "duckduckgo": {
        "text": f'<div class="body"><h2>Tides</h2><a href="{URL}">Tides rose twice.</a></div>'
    },
    "arxiv": {"text": FEED.format(1, ENTRY)},
    "openalex": {"json": {"results": [WORK]}},
}


@pytest.fixture
def ask(server):
    hosted = ("TAVILY", "SERPAPI", "OPENALEX", "ARXIV", "DUCKDUCKGO")
    variables = {f"{name}_BASE_URL": server.url for name in hosted}
    variables |= {f"{name}_API_KEY": KEY for name in hosted} | {"SEARX_URL": f"{server.url}/"}

    async def ask(engine, reply, query="the tides", limit=5, **filter):
        server.answer("*", **reply)
        access = Access(variables=variables)
        return await search(
            engine, query, limit=limit, filter=SourceFilter(**filter), access=access
        )

    return ask


@pytest.mark.parametrize("engine", ENGINES)
async def test_every_engine_gives_hits_and_is_filtered_by_us(ask, server, engine, caplog):
    caplog.set_level(logging.INFO)
    [hit] = await ask(engine, FOUND[engine])
    assert (hit.url, hit.title, hit.snippet) == (URL, "Tides", "Tides rose twice.")
    assert await ask(engine, FOUND[engine], exclude_domains=("a.test",)) == []
    assert len(server.requests) == 2
    assert not [r for r in caplog.records if "0123" in r.message and r.name != "aiohttp.access"]


@pytest.mark.parametrize("engine", ["arxiv", "openalex"])
async def test_a_scholarly_hit_has_its_abstract_authors_and_date(ask, engine):
    [hit] = await ask(engine, FOUND[engine])
    assert (hit.abstract, hit.authors, hit.published) == (
        "Tides rose twice.",
        ("Ann",),
        "2024-05-09",
    )
    assert await ask(engine, FOUND[engine], until=date(2024, 5, 8)) == []


@pytest.mark.parametrize(
    ("engine", "sent"),
    [
        ("bing", {"engine": "bing", "api_key": KEY, "q": "the tides site:a.test"}),
        ("serpapi", {"engine": "google", "tbs": "cdr:1,cd_min:01/02/2024"}),
        ("searx", {"format": "json", "q": "the tides site:a.test"}),
        ("arxiv", {"search_query": "(all:tides) AND submittedDate:[202401020000 TO 299912312359]"}),
        ("openalex", {"filter": "from_publication_date:2024-01-02", "api_key": KEY}),
    ],
)
async def test_the_filter_is_passed_on_in_each_engines_words(ask, server, engine, sent):
    await ask(engine, FOUND[engine], domains=("www.a.test",), since=date(2024, 1, 2))
    assert {name: server.requests[0].query[name] for name in sent} == sent


async def test_searxng_gets_the_headers_that_its_limiter_asks_for(ask, server):
    await ask("searx", PLAIN)
    headers = server.requests[0].headers
    assert headers["Accept-Language"]
    assert "text/html" in headers["Accept"]


async def test_tavily_is_asked_within_its_limits(ask, server):
    await ask("tavily", PLAIN, query="high tides " * 99, limit=50, domains=("*.a.test", "gov"))
    [request] = server.requests
    sent = json.loads(await request.read())
    assert len(sent["query"]) <= 400 and sent["query"].endswith(("high", "tides"))
    assert (sent["max_results"], sent["include_domains"]) == (20, ["a.test", "*.gov"])
    assert request.headers["Authorization"] == f"Bearer {KEY}"


async def test_hits_are_distinct_fetchable_and_limited(ask):
    urls = [f"{URL}#a", f"{URL}?utm_source=x", None, "ftp://a.test/", f"{URL}2", f"{URL}3"]
    reply = {"json": {"results": [{"url": url, "title": None} for url in urls]}}
    assert [hit.url for hit in await ask("searx", reply, limit=2)] == [URL, f"{URL}2"]


@pytest.mark.parametrize(
    ("engine", "reply"),
    [
        ("tavily", {"json": {"results": []}}),
        ("searx", {"json": {"results": [], "unresponsive_engines": []}}),
        ("google", {"json": {"error": "No results.", "search_metadata": {"status": "Success"}}}),
        ("duckduckgo", {"text": '<div class="no-results">No results.</div>'}),
        ("arxiv", {"text": FEED.format(0, "")}),
    ],
)
async def test_finding_nothing_is_no_error(ask, engine, reply):
    assert await ask(engine, reply) == []


def tavily(status):
    return {"status": status, "json": {"detail": {"error": f"About {KEY}"}}}


@pytest.mark.parametrize(
    ("engine", "reply", "error", "message"),
    [
        ("tavily", tavily(400), Rejected, "400"),
        ("tavily", tavily(401), NeedsAttention, "TAVILY_API_KEY"),
        ("tavily", tavily(432), NeedsAttention, "limit"),
        ("tavily", tavily(500), Transient, "500"),
        ("tavily", {"text": "<html>"}, Transient, "no list"),
        ("searx", {"status": 429}, Blocked, "limiter.*pass_ip"),
        ("searx", {"status": 403}, NeedsAttention, "search.formats"),
        (
            "searx",
            {"json": {"results": [], "unresponsive_engines": [["x", "y"]]}},
            Transient,
            "not answer",
        ),
        ("google", {"status": 401, "json": {"error": KEY}}, NeedsAttention, "SERPAPI_API_KEY"),
        (
            "google",
            {"status": 429, "json": {"error": "Your account has run out of searches."}},
            NeedsAttention,
            "Buy",
        ),
        ("google", {"status": 429, "json": {"error": "Hourly limit."}}, Transient, "Hourly"),
        ("google", {"json": {"search_metadata": {"status": "Error"}}}, Transient, "not finish"),
        ("duckduckgo", {"status": 202}, Transient, "refusing"),
        ("arxiv", {"text": FEED.format(9, "")}, Transient, "empty page"),
        ("arxiv", {"status": 406}, Transient, "406"),
        ("arxiv", {"status": 503}, Transient, "503"),
        ("openalex", {"status": 403}, Transient, "403"),
        ("openalex", {"status": 429}, NeedsAttention, "OPENALEX_API_KEY"),
        ("openalex", {"status": 400}, Rejected, "400"),
    ],
)
async def test_failures_are_sorted_and_hold_no_key(
    ask, server, whole_story, engine, reply, error, message
):
    with pytest.raises(error, match=message) as caught:
        await ask(engine, reply)
    assert "0123" not in whole_story(caught)
    assert len(server.requests) == 1


@pytest.mark.parametrize("engine", ["tavily", "searx", "google", "arxiv", "openalex"])
async def test_a_rate_limit_keeps_its_delay(ask, engine):
    with pytest.raises(Transient) as caught:
        await ask(engine, {"status": 429, "headers": {"Retry-After": "7"}})
    assert (caught.value.retry_after, caught.value.rate_limited) == (7, True)


async def test_a_missing_or_malformed_setting_is_named_before_any_request(server):
    assert [missing_setting(e, Access()) for e in ("bing", "duckduckgo")] == [
        "SERPAPI_API_KEY",
        None,
    ]
    for engine, variables, setting in (
        ("tavily", {"TAVILY_BASE_URL": server.url}, "TAVILY_API_KEY"),
        ("tavily", {"TAVILY_BASE_URL": server.url, "TAVILY_API_KEY": "密钥"}, "TAVILY_API_KEY"),
        ("searx", {"SEARX_URL": f"127.0.0.1:{server.port}"}, "SEARX_URL"),
    ):
        access = Access(variables=variables)
        with pytest.raises(NeedsAttention, match=setting):
            await search(engine, "tides", limit=1, filter=SourceFilter(), access=access)
    assert not server.requests


def test_one_page_has_one_address():
    messy = " HTTPS://me:pw@A.Test:443/潮 %e6%b1%90?b=1&utm_source=x&fbclid=2&a=#top"
    assert normal_url(messy) == "https://a.test/%E6%BD%AE%20%E6%B1%90?b=1&a="
    assert normal_url("http://a.test:81") == "http://a.test:81/"


@given(st.text("a1./:?#&=%[]@ 京"))
@example("京..")
def test_normalising_an_address_twice_changes_nothing(rest):
    once = normal_url(f"http://a.test{rest}")
    assert normal_url(once) == once


@pytest.mark.parametrize(
    ("url", "admitted"),
    [
        ("https://who.int/a", True),
        ("https://Data.WHO.int.:8443/", True),
        ("https://nasa.gov/", True),
        ("https://blog.who.int/", False),
        ("https://notwho.int/", False),
        ("https://who.int@a.test/who.int", False),
        ("http://[", False),
    ],
)
def test_a_domain_covers_its_subdomains_and_exclusion_wins(url, admitted):
    lists = SourceFilter(
        domains=("https://www.WHO.int/", ".gov"), exclude_domains=("blog.who.int",)
    )
    assert admits_url(lists, url) is admitted


def test_only_dates_known_to_be_outside_the_range_are_refused():
    span = SourceFilter(since=date(2024, 5, 9), until=date(2024, 6, 1))
    assert all(admits_date(span, day) for day in (None, "2024", "2024-05", "2024-06-01T23:00"))
    assert not any(admits_date(span, day) for day in ("2023", "2024-05-08", "2024-07"))
