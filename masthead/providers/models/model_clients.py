"""One `openai` client for each address and key, so that connections are reused."""

import asyncio

import openai

from masthead.errors import NeedsAttention
from masthead.models.access import Access
from masthead.phrases import Phrase
from masthead.providers.models.model_endpoints import Endpoint
from masthead.providers.network import proxy_for, ssl_context

# A connection works only in the event loop that opened it, so each key starts with that loop.
_clients: dict[tuple[object, ...], openai.AsyncOpenAI] = {}


def client_for(endpoint: Endpoint, access: Access) -> openai.AsyncOpenAI:
    if not (endpoint.key.isascii() and endpoint.key.isprintable()):
        raise NeedsAttention(
            Phrase(
                "key_malformed",
                f"{endpoint.provider.key_setting} holds a character that no key has. "
                "Paste it again.",
                setting=endpoint.provider.key_setting,
            )
        )
    proxy, trusted = proxy_for(endpoint.url, access), ssl_context(access)
    identity = (asyncio.get_running_loop(), endpoint.url, endpoint.key, proxy, trusted)
    if identity not in _clients:
        _clients[identity] = openai.AsyncOpenAI(
            base_url=endpoint.url,
            # Given no key, the client would send OPENAI_API_KEY to whichever server this is.
            api_key=endpoint.key or "none",
            max_retries=0,
            timeout=openai.Timeout(None, connect=10),  # Callers set the other time limits.
            http_client=openai.DefaultAsyncHttpxClient(
                proxy=proxy, verify=trusted, trust_env=False
            ),
        )
    return _clients[identity]


async def close_clients() -> None:
    loop = asyncio.get_running_loop()
    for identity in [identity for identity in _clients if identity[0] is loop]:
        await _clients.pop(identity).close()
