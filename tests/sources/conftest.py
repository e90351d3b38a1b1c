import traceback

import pytest
from aiohttp import web


class Server:
    """A loopback server. It keeps the requests that it gets."""

    def __init__(self):
        self.routes = {}
        self.requests = []
        self.port = 0

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def answer(self, path, json=None, **response):
        async def handler(request):
            return web.Response(**response) if json is None else web.json_response(json, **response)

        self.routes[path] = handler

    async def handle(self, request):
        self.requests.append(request)
        await request.read()
        handler = self.routes.get(request.path) or self.routes.get("*")
        return await handler(request) if handler else web.Response(status=404)


@pytest.fixture
async def serve(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    runners = []

    async def start(tls=None):
        server = Server()
        runners.append(web.ServerRunner(web.Server(server.handle, handler_cancellation=True)))
        await runners[-1].setup()
        await web.TCPSite(runners[-1], "127.0.0.1", 0, ssl_context=tls).start()
        server.port = runners[-1].addresses[0][1]
        return server

    yield start
    for runner in runners:
        await runner.cleanup()


@pytest.fixture
async def server(serve):
    return await serve()


@pytest.fixture
def whole_story():
    """Everything that a log or a history would hold of an error."""
    return lambda caught: "".join(traceback.format_exception(caught.value))
