"""Finds a wrong key or model name at the least cost."""

import asyncio
import uuid

import openai

from masthead.models.access import Access
from masthead.models.prompt import Prompt
from masthead.providers.model_clients import client_for
from masthead.providers.model_endpoints import endpoint_for, provider_of

LISTING_SECONDS = 5


def greeting() -> Prompt:
    """The smallest request, in words that no cache has seen."""
    return Prompt("Reply with one word.", f"Are you there? ({uuid.uuid4().hex[:8]})", 16)


async def is_offered(model: str, access: Access) -> bool:
    """Whether the server's list of models, which is free, vouches for this key and name.

    False proves nothing: lists leave out aliases and deployments, and some keys may not read them.
    """
    endpoint = endpoint_for(model, access)
    if not endpoint.provider.list_needs_key:
        return False
    try:
        async with asyncio.timeout(LISTING_SECONDS):
            answer = await client_for(endpoint, access).get("/models", cast_to=object)
        listed = answer["data"] if isinstance(answer, dict) else []
        names = {each["id"].removeprefix("models/").removesuffix(":latest") for each in listed}
        owners = [each.get("owned_by") for each in listed]
    except (TimeoutError, openai.APIError, ValueError, TypeError, AttributeError, KeyError):
        return False
    # A server of one model, such as llama.cpp's, answers to any name. vLLM does not.
    any_name = provider_of(model) == "openai" and len(owners) == 1 and owners != ["vllm"]
    return any_name or endpoint.name.removeprefix("models/").removesuffix(":latest") in names
