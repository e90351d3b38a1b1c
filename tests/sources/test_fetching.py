import asyncio
import gzip
import socket
from ipaddress import ip_address

import httpx
import pytest
from aiohttp import web

from masthead.errors import Transient, Unreadable
from masthead.models.access import Access
from masthead.providers.http import retry_after
from masthead.providers.web import guard
from masthead.providers.web.fetcher import Fetcher, Limits

LOOPBACK = Access(variables={"MASTHEAD_ALLOW_HOSTS": "127.0.0.1"})
PRIVATE = """10.1.2.3 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 ::
fe80::1 fd00::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1"""
PAGE = {"text": "<p>Hello</p>", "content_type": "text/html"}


def allowing(hosts):
    return Access(variables={"MASTHEAD_ALLOW_HOSTS": hosts})


def redirect(server, path, to):
    server.answer(path, status=302, headers={"Location": to})


@pytest.fixture
async def fetcher():
    fetcher = Fetcher(Limits(page_bytes=1000, pdf_bytes=5000))
    yield fetcher
    await fetcher.aclose()


@pytest.fixture
def names(monkeypatch):
    """A name server that gives each answer that is put here once."""
    known = {}

    def getaddrinfo(host, *args, **kwargs):
        if not known.get(host):
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (known[host].pop(0), 0))]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return known


async def test_redirects_are_followed_with_their_cookies(server, fetcher):
    server.answer("/a", status=301, headers={"Location": "b#top", "Set-Cookie": "seen=1"})
    server.answer("/b", **PAGE)
    page = await fetcher.fetch(f"http://me:secret@127.0.0.1:{server.port}/a", LOOPBACK)
    assert (page.url, page.body, page.truncated) == (f"{server.url}/b", b"<p>Hello</p>", False)
    assert server.requests[-1].cookies == {"seen": "1"}


def refreshing(to, text="", delay=0):
    meta = f"<meta content=\"{delay}; URL='{to}'\" http-equiv=Refresh>"
    return {"text": f"<head>{meta}</head><body>{text}</body>", "content_type": "text/html"}


async def test_a_page_that_only_refreshes_is_followed_under_the_same_guard(serve, fetcher):
    server, other = await serve(), await serve()
    access = allowing(f"127.0.0.1:{server.port}")
    server.answer("/b", **PAGE)
    server.answer("/moved", **refreshing("b", "Redirecting…"))
    server.answer("/article", **refreshing("b", "A long story. " * 50))
    server.answer("/news", **refreshing("b", delay=600))
    server.answer("/self", **refreshing("self"))
    server.answer("/inward", **refreshing(other.url))
    server.answer("/ping", **refreshing("pong"))
    server.answer("/pong", **refreshing("ping"))

    assert (await fetcher.fetch(f"{server.url}/moved", access)).url == f"{server.url}/b"
    for url in (f"{server.url}/{path}" for path in ("article", "news", "self")):
        assert (await fetcher.fetch(url, access)).url == url
    for path, reason in (("inward", "private"), ("ping", "more than 8")):
        with pytest.raises(Unreadable, match=reason):
            await fetcher.fetch(f"{server.url}/{path}", access)
    with pytest.raises(Unreadable, match="excluded"):
        await fetcher.fetch(f"{server.url}/moved", access, lambda url: "moved" in url)
    assert not other.requests


async def test_sites_are_told_how_to_reach_the_user(server, fetcher):
    server.answer("/a", **PAGE)
    contact = {"MASTHEAD_CONTACT": "ann@a.test\r\nX: 维"}
    await fetcher.fetch(f"{server.url}/a", Access(variables=LOOPBACK.variables | contact))
    assert all("Masthead/0.1; ann@a.test%0D" in r.headers["User-Agent"] for r in server.requests)


async def test_pages_share_one_robots_txt_and_wait_their_turn(server, fetcher):
    open_now, peak, full = 0, 0, asyncio.Event()

    async def slow(request):
        nonlocal open_now, peak
        open_now += 1
        peak = max(peak, open_now)
        if open_now == 8:
            full.set()
        await full.wait()
        await asyncio.sleep(0.05)
        open_now -= 1
        return web.Response(**PAGE)

    server.routes["*"] = slow
    server.answer("/robots.txt", text="User-agent: *\nDisallow: /*.private$")
    await asyncio.gather(*(fetcher.fetch(f"{server.url}/{n}", LOOPBACK) for n in range(20)))
    with pytest.raises(Unreadable, match=r"robots\.txt"):
        await fetcher.fetch(f"{server.url}/a.private", LOOPBACK)
    assert (server.paths.count("/robots.txt"), len(server.paths), peak) == (1, 21, 8)


async def test_an_outage_of_robots_txt_is_not_remembered(server, fetcher):
    server.answer("/robots.txt", status=503)
    server.answer("/a", **PAGE)
    with pytest.raises(Transient, match=r"robots\.txt"):
        await fetcher.fetch(f"{server.url}/a", LOOPBACK)
    server.answer("/robots.txt", status=404)
    await fetcher.fetch(f"{server.url}/a", LOOPBACK)
    assert server.paths == ["/robots.txt", "/robots.txt", "/a"]


async def test_a_cancelled_page_does_not_cancel_robots_txt_for_the_others(server, fetcher):
    asked, answer = asyncio.Event(), asyncio.Event()

    async def robots(request):
        asked.set()
        await answer.wait()
        return web.Response()

    server.routes["/robots.txt"] = robots
    server.answer("/a", **PAGE)
    first, second = (asyncio.create_task(fetcher.fetch(f"{server.url}/a", LOOPBACK)) for _ in "12")
    await asked.wait()
    first.cancel()
    answer.set()
    assert (await second).body


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        ({"status": 404}, "404"),
        ({"status": 403}, "403"),
        ({"body": b"x", "content_type": "image/png"}, "image/png"),
        ({"body": b"PK"}, "octet-stream"),
        ({"body": b"%PDF-" + bytes(5000)}, "PDF of more than"),
        ({"status": 302, "headers": {"Location": "/a"}}, "more than 8 times"),
        ({"status": 302, "headers": {"Location": "mailto:a@a.test"}}, "http"),
    ],
)
async def test_a_page_that_will_never_be_read_is_unreadable(server, fetcher, response, cause):
    server.answer("/a", **response)
    with pytest.raises(Unreadable, match=cause):
        await fetcher.fetch(f"{server.url}/a", LOOPBACK)


async def test_a_busy_site_is_transient_and_is_asked_once(server, fetcher):
    server.answer("/a", status=429, headers={"Retry-After": "7"})
    with pytest.raises(Transient) as caught:
        await fetcher.fetch(f"{server.url}/a", LOOPBACK)
    assert (caught.value.retry_after, caught.value.rate_limited) == (7, True)
    assert server.paths.count("/a") == 1


@pytest.mark.parametrize(("drops", "cause"), [(True, "dropped"), (False, "in time")])
async def test_a_body_that_never_ends_is_transient(server, drops, cause):
    async def drip(request):
        response = web.StreamResponse(headers={"Content-Type": "text/html"})
        await response.prepare(request)
        while not drops:
            await response.write(b"x")
            await asyncio.sleep(0.02)
        request.transport.abort()
        return response

    server.routes["/a"] = drip
    fetcher = Fetcher(Limits(seconds=30 if drops else 0.3))
    with pytest.raises(Transient, match=cause):
        await fetcher.fetch(f"{server.url}/a", LOOPBACK)
    await fetcher.aclose()


async def test_a_large_page_is_cut_even_if_compressed_and_a_pdf_may_be_larger(server, fetcher):
    headers = {"Content-Encoding": "gzip", "Content-Type": "text/html"}
    server.answer("/packed", body=gzip.compress(b"a" * 5_000_000), headers=headers)
    server.answer("/plain", text="a" * 5_000_000)
    server.answer("/pdf", body=b"%PDF-" + bytes(3000))
    for path in ("packed", "plain"):
        page = await fetcher.fetch(f"{server.url}/{path}", LOOPBACK)
        assert (page.body, page.truncated) == (b"a" * 1000, True)
    assert len((await fetcher.fetch(f"{server.url}/pdf", LOOPBACK)).body) == 3005


async def test_a_redirect_to_an_excluded_source_is_not_followed(server, fetcher):
    redirect(server, "/a", "/blocked")
    with pytest.raises(Unreadable, match="excluded"):
        await fetcher.fetch(f"{server.url}/a", LOOPBACK, lambda url: "blocked" not in url)
    assert "/blocked" not in server.paths


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
async def test_a_private_address_is_refused_in_any_spelling(server, fetcher, host):
    with pytest.raises(Unreadable, match="MASTHEAD_ALLOW_HOSTS"):
        await fetcher.fetch(f"http://{host}:{server.port}/", Access())
    assert not server.requests


async def test_no_redirect_leads_to_a_port_that_is_not_allowed(server, serve, fetcher):
    inner = await serve()
    redirect(server, "*", f"{inner.url}/secret")
    with pytest.raises(Unreadable, match="private"):
        await fetcher.fetch(f"{server.url}/a", allowing(f"wiki.test, 127.0.0.1:{server.port}"))
    assert (server.paths, inner.paths) == (["/robots.txt", "/a"], [])


async def test_an_open_connection_is_no_way_round_the_guard(server, fetcher):
    server.answer("/a", **PAGE)
    await fetcher.fetch(f"{server.url}/a", LOOPBACK)
    with pytest.raises(Unreadable, match="private"):
        await fetcher.fetch(f"{server.url}/a", Access())


async def test_the_connection_goes_to_the_address_that_was_checked(server, fetcher, names):
    server.answer("/a", **PAGE)
    url = f"http://wiki.test:{server.port}/a"
    names["wiki.test"] = ["127.0.0.1"]
    with pytest.raises(Unreadable, match="private"):
        await fetcher.fetch(url, LOOPBACK)
    names["wiki.test"] = ["127.0.0.1"] * 2  # For the page and robots.txt. A third look-up fails.
    assert (await fetcher.fetch(url, allowing("WIKI.test"))).url == url
    assert server.requests[-1].host == f"wiki.test:{server.port}"
    with pytest.raises(Unreadable, match="no host named"):
        await fetcher.fetch(url, LOOPBACK)


async def test_a_proxy_is_asked_for_outside_names_but_not_private_ones(server, fetcher, names):
    access = Access(variables={"HTTP_PROXY": server.url})
    server.answer("/a", **PAGE)
    names["inner.test"] = ["127.0.0.1"]
    await fetcher.fetch("http://outer.test/a", access)
    with pytest.raises(Unreadable, match="private"):
        await fetcher.fetch(f"http://inner.test:{server.port}/a", access)
    assert {request.host for request in server.requests} == {"outer.test"}


@pytest.mark.parametrize("address", PRIVATE.split())
def test_one_private_address_among_public_ones_is_enough_to_refuse(address):
    url, public = httpx.URL("http://a.test/"), [ip_address("1.2.3.4"), ip_address("2600::1")]
    guard.check(url, public, "")
    guard.check(url, [ip_address(address)], f"{address}/{ip_address(address).max_prefixlen}")
    with pytest.raises(Unreadable):
        guard.check(url, [*public, ip_address(address)], "b.test, a.test:81")


@pytest.mark.parametrize("url", ["", "notes.txt", "ftp://a.test/", "http://", "http://a.test:x/"])
async def test_what_is_not_a_web_address_is_refused(fetcher, url):
    with pytest.raises(Unreadable, match="http"):
        await fetcher.fetch(url, Access())


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "3", "retry-after-ms": "250"}, 0.25),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"Retry-After": "nan"}, None),
        ({}, None),
    ],
)
def test_retry_after(headers, seconds):
    assert retry_after(headers) == seconds
