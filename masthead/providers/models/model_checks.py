"""Finds a wrong key or model name at the least cost."""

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
    """The smallest request, in words that no cache has seen."""
    return Prompt("Reply with one word.", f"Are you there? ({uuid.uuid4().hex[:8]})", 16)


async def offered(endpoint: Endpoint, access: Access) -> list[str]:
    """The names that the server's list, which is free, offers to this key.

    Absence proves nothing: lists omit aliases and deployments, and some keys may not read them.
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
    return clean(name).removeprefix("models/").removesuffix(":latest")  # Gemini's, and Ollama's.
