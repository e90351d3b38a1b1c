"""A model server on loopback that gives the answers it is told to give."""

import asyncio
import json

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from masthead.models.access import Access
from masthead.providers.models import chat_requests, cut_prompts, embeddings
from masthead.providers.models.model_clients import close_clients
from tests.memory.conftest import db  # noqa: F401


class ModelServer:
    key = "sk-a-secret-key"

    def __init__(self):
        self.url = ""
        self.answers = []
        self.requests = []
        self.bodies = []

    def access(self, **variables):
        usual = {"OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": self.key}
        return Access(variables=usual | variables)

    def will_answer(self, body, status=200, headers=None):
        self.answers.append(web.json_response(body, status=status, headers=headers))

    def will_stream(self, *events):
        """A string is text, a number a pause, None a dropped connection, a dict a whole chunk."""
        self.answers.append(events)

    def will_say(self, *pieces, finish="stop"):
        self.will_stream(*pieces, {"choices": [{"delta": {}, "finish_reason": finish}]})

    async def handle(self, request):
        self.requests.append(request)
        is_json = "json" in request.content_type and request.can_read_body
        self.bodies.append(await request.json() if is_json else None)
        answer = self.answers.pop(0)
        if isinstance(answer, web.Response):
            return answer
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for event in answer:
            if event is None:
                request.transport.close()
                return response
            if isinstance(event, float):
                await asyncio.sleep(event)
                continue
            chunk = (
                {"choices": [{"delta": {"content": event}}]} if isinstance(event, str) else event
            )
            await response.write(f"data: {json.dumps(chunk)}\n\n".encode())
        await response.write_eof(b"data: [DONE]\n\n")
        return response


@pytest.fixture
async def model_server():
    server = ModelServer()
    app = web.Application()
    app.router.add_route("*", "/{path:.*}", server.handle)
    async with TestServer(app) as running:
        server.url = f"http://127.0.0.1:{running.port}"
        yield server
        await close_clients()
    # A later server may be given the same port.
    for learned in (chat_requests._refused, chat_requests._ceilings, embeddings._largest_batches):
        learned.clear()
    cut_prompts._read_whole.clear()
