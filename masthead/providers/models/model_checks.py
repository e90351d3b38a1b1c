"""Cheap ways to find a wrong key or model name before a run pays for anything."""

import asyncio
import uuid
from collections.abc import Collection

import openai

from masthead.models.access import Access
from masthead.models.prompt import Prompt
from masthead.providers.models.model_clients import client_for
from masthead.providers.models.model_endpoints import Endpoint, provider_of
from masthead.text import clean

LISTING_SECONDS = 5
_ANY_NAME = "*"


def greeting() -> Prompt:
    """A tiny request. Its random part keeps a cache from answering in the server's place."""
    return Prompt("Reply with one word.", f"Are you there? ({uuid.uuid4().hex[:8]})", 16)


async def offered(endpoint: Endpoint, access: Access) -> list[str]:
    """The models that the server lists for this key. Asking for the list is free.

    A model that is missing may still work: lists omit aliases and deployments, and some keys may
    not read them.
    """
    if not endpoint.provider.list_needs_key:
        return []
    try:
        async with asyncio.timeout(LISTING_SECONDS):
            answer = await client_for(endpoint, access).get("/models", cast_to=object)
        listed = answer["data"] if isinstance(answer, dict) else []
        names = [_plain(each["id"]) for each in listed]
        owners = [each.get("owned_by") for each in listed]
    except (TimeoutError, openai.APIError, ValueError, TypeError, AttributeError, KeyError):
        return []
    # A server of one model, such as llama.cpp's, answers to any name. vLLM does not.
    if provider_of(endpoint.model) == "openai" and len(owners) == 1 and owners != ["vllm"]:
        return [_ANY_NAME]
    return names


def is_among(endpoint: Endpoint, names: Collection[str]) -> bool:
    return _ANY_NAME in names or endpoint.name in names or _plain(endpoint.name) in names


def _plain(name: str) -> str:
    """The name without Gemini's prefix or Ollama's suffix."""
    return clean(name).removeprefix("models/").removesuffix(":latest")
