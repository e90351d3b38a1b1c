"""Proxies and certificates follow each command's settings, within one process."""

import asyncio
import ssl

import pytest
import trustme

from masthead.errors import NeedsAttention, Unreadable
from masthead.models.brief import SourceFilter
from masthead.providers import network
from masthead.providers.models.chat import Prompt, complete
from masthead.providers.models.model_clients import close_clients
from masthead.providers.search.engines import search
from masthead.providers.web.fetcher import Fetcher
from masthead.settings.loading import load

REPLY = {"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}], "results": []}


@pytest.fixture
async def clients(tmp_path):
    """A model, an engine and a page at one address, each as a call to make."""
    fetcher = Fetcher()

    def at(url, **variables):
        variables |= {"OPENAI_BASE_URL": url, "SEARX_URL": url, "MASTHEAD_ALLOW_HOSTS": "127.0.0.1"}
        access = load(tmp_path, variables).access()
        return (
            lambda: complete("openai:m", Prompt("", "Hi?", 9), access, timeout=5),
            lambda: search("searx", "tides", limit=1, filter=SourceFilter(), access=access),
            lambda: fetcher.fetch(f"{url}/page", access),
        )

    yield at
    await fetcher.aclose()
    await close_clients()


def answering(server):
    server.answer("*", REPLY)
    server.answer("/page", text="Hello")
    return server


@pytest.fixture
def no_names(monkeypatch):
    async def resolve(url):
        raise Unreadable("Only the proxy knows this name.")

    monkeypatch.setattr("masthead.providers.web.guard.resolve", resolve)


async def test_an_untrusted_certificate_names_the_setting_that_mends_it(
    serve, clients, tmp_path, monkeypatch
):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ours.pem")
    url = f"https://127.0.0.1:{answering(await serve(tls)).port}"

    for call, kind in zip(clients(url), (NeedsAttention, NeedsAttention, Unreadable), strict=True):
        with pytest.raises(kind, match="set SSL_CERT_FILE"):
            await call()
    for call in clients(url, SSL_CERT_FILE="ours.pem"):
        await call()
    with pytest.raises(NeedsAttention, match="not a readable file"):
        await clients(url, SSL_CERT_FILE="missing.pem")[0]()

    monkeypatch.setattr(network, "_SYSTEM_BUNDLES", [tmp_path / "ours.pem"])
    monkeypatch.setattr(network, "_context", network._context.__wrapped__)
    await clients(url)[0]()


async def test_a_changed_proxy_is_used_at_once(serve, clients, no_names):
    for name in ("http_proxy", "ALL_PROXY"):
        proxy = answering(await serve())
        for call in clients("http://outer.test", **{name: proxy.url}):
            await call()
        assert proxy.paths == ["/chat/completions", "/search", "/robots.txt", "/page"]


async def test_a_socks_proxy_works(server, clients, no_names):
    asked = []

    async def pipe(reader, writer):
        while data := await reader.read(65536):
            writer.write(data)
        writer.close()

    async def socks(reader, writer):
        await reader.readexactly((await reader.readexactly(2))[1])
        writer.write(b"\x05\x00")
        asked.append((await reader.readexactly((await reader.readexactly(5))[4] + 2))[:-2])
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        back, onward = await asyncio.open_connection("127.0.0.1", answering(server).port)
        await asyncio.gather(pipe(reader, onward), pipe(back, writer))

    proxy = await asyncio.start_server(socks, "127.0.0.1", 0)
    address = f"socks5://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
    for call in clients("http://outer.test", ALL_PROXY=address):
        await call()
    proxy.close()
    assert asked == [b"outer.test"] * 3


async def test_a_proxy_that_wants_a_password_parks_the_run(clients):
    async def refuse(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1", 0) as proxy:
        address = f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        for call in clients("https://outer.test", HTTPS_PROXY=address)[:2]:
            with pytest.raises(NeedsAttention, match="wants a password"):
                await call()


def test_loopback_and_exempt_hosts_are_reached_directly(tmp_path):
    access = load(tmp_path, {"HTTPS_PROXY": "proxy.test:3128", "no_proxy": ".corp.test"}).access()
    assert network.proxy_for("https://outer.test/", access) == "http://proxy.test:3128"
    for url in ("https://llm.corp.test:8443/v1", "https://localhost/", "http://outer.test/"):
        assert network.proxy_for(url, access) is None
    with pytest.raises(NeedsAttention, match="ALL_PROXY should be"):
        network.proxy_for("http://a.test", load(tmp_path, {"ALL_PROXY": "socks4://p"}).access())
