"""One `openai` client for each address and key, so that connections are reused."""

import asyncio
from urllib.parse import urlsplit

import openai

from masthead.errors import NeedsAttention
from masthead.providers.model_endpoints import Endpoint

_LOOPBACK = frozenset({"localhost", "127.0.0.1", "::1"})

# A connection belongs to the event loop that opened it.
_clients: dict[tuple[asyncio.AbstractEventLoop, str, str], openai.AsyncOpenAI] = {}


def client_for(endpoint: Endpoint) -> openai.AsyncOpenAI:
    if not (endpoint.key.isascii() and endpoint.key.isprintable()):
        raise NeedsAttention(
            f"{endpoint.provider.key_setting} holds a character that no key has. Paste it again."
        )
    identity = (asyncio.get_running_loop(), endpoint.url, endpoint.key)
    if identity not in _clients:
        # A proxy that the environment names cannot reach this machine's own servers.
        by_proxy = urlsplit(endpoint.url).hostname not in _LOOPBACK
        _clients[identity] = openai.AsyncOpenAI(
            base_url=endpoint.url,
            # Given no key, the client would send OPENAI_API_KEY to whichever server this is.
            api_key=endpoint.key or "none",
            max_retries=0,
            timeout=openai.Timeout(None, connect=10),  # Callers bound the rest.
            http_client=openai.DefaultAsyncHttpxClient(trust_env=by_proxy),
        )
    return _clients[identity]


async def close_clients() -> None:
    loop = asyncio.get_running_loop()
    for identity in [identity for identity in _clients if identity[0] is loop]:
        await _clients.pop(identity).close()
