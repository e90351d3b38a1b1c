"""From `provider:model` to an address, a key and a dialect of the OpenAI API."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal
from urllib.parse import urlsplit

from masthead.errors import NeedsAttention
from masthead.local_models import served_name
from masthead.models.access import Access
from masthead.phrases import Phrase

SELF_HOSTED = frozenset({"local", "ollama"})
THINKING_TOKENS = 4000

_OPENAI_REASONER = re.compile(r"(gpt-([5-9]|\d\d(?!-turbo))|o[1-9])(?!.*-chat)", re.I)
# From 5.6 on, OpenAI caches each prompt unless told not to, and charges a quarter more for it.
_CHARGES_FOR_CACHING = re.compile(r"gpt-(5\.([6-9]|\d\d)|[6-9]|\d\d(?!-turbo))", re.I)
# Any other model is assumed to think, and gets a higher token limit. Unused tokens cost nothing.
_NEVER_THINKS = re.compile(r"gpt-(3|4)|claude-3-(5|haiku)|gemini-(1|2\.0)", re.I)
_AZURE_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")
# Azure's portal shows addresses with one of these endings, which we replace with our own.
_AZURE_TAIL = re.compile(r"/(openai|models|api/projects)(/.*)?$")
_OPERATION = re.compile(r"/(chat/completions|responses|embeddings)$")


@dataclass(frozen=True)
class Provider:
    url_setting: str
    default_url: str = ""
    path: str = ""  # Added to an address that does not already end in it.
    key_setting: str = ""
    needs_key: bool = True
    price_list: str | None = None  # Its name in genai-prices.
    token_limit: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    structure: Literal["json_schema", "json_object", "prompt"] = "json_schema"
    extras: Mapping[str, object] = field(default_factory=dict)
    embedding_batch: int = 64
    list_needs_key: bool = True  # If anyone may list its models, listing cannot test our key.


_OLLAMA = Provider(
    "OLLAMA_BASE_URL",
    "http://127.0.0.1:11434",
    path="/v1",
    key_setting="OLLAMA_API_KEY",
    needs_key=False,
    extras={"reasoning_effort": "none"},
    embedding_batch=32,
)
PROVIDERS = {
    "openai": Provider(
        "OPENAI_BASE_URL",
        "https://api.openai.com/v1",
        key_setting="OPENAI_API_KEY",
        price_list="openai",
        token_limit="max_completion_tokens",
        embedding_batch=128,
    ),
    "azure_openai": Provider(
        "AZURE_OPENAI_ENDPOINT",
        key_setting="AZURE_OPENAI_API_KEY",
        price_list="azure",
        token_limit="max_completion_tokens",
        embedding_batch=128,
    ),
    "anthropic": Provider(
        "ANTHROPIC_BASE_URL",
        "https://api.anthropic.com",
        path="/v1",
        key_setting="ANTHROPIC_API_KEY",
        price_list="anthropic",
        structure="prompt",
    ),
    "dashscope": Provider(
        "DASHSCOPE_BASE_URL",
        "https://dashscope.aliyuncs.com",
        path="/compatible-mode/v1",
        key_setting="DASHSCOPE_API_KEY",
        structure="json_object",
        extras={"enable_thinking": False},
        embedding_batch=10,
    ),
    "deepseek": Provider(
        "DEEPSEEK_BASE_URL",
        "https://api.deepseek.com",
        key_setting="DEEPSEEK_API_KEY",
        price_list="deepseek",
        structure="json_object",
        extras={"reasoning_effort": "low"},
    ),
    "google_genai": Provider(
        "GOOGLE_GENAI_BASE_URL",
        "https://generativelanguage.googleapis.com",
        path="/v1beta/openai",
        key_setting="GOOGLE_API_KEY",
        price_list="google",
    ),
    "groq": Provider(
        "GROQ_BASE_URL",
        "https://api.groq.com",
        path="/openai/v1",
        key_setting="GROQ_API_KEY",
        price_list="groq",
        token_limit="max_completion_tokens",
    ),
    "openrouter": Provider(
        "OPENROUTER_BASE_URL",
        "https://openrouter.ai/api/v1",
        key_setting="OPENROUTER_API_KEY",
        price_list="openrouter",
        extras={"provider": {"require_parameters": True}},
        list_needs_key=False,
    ),
    "vllm_openai": Provider(
        "VLLM_OPENAI_API_BASE", path="/v1", key_setting="VLLM_OPENAI_API_KEY", needs_key=False
    ),
    "ollama": _OLLAMA,
    "local": replace(_OLLAMA, url_setting="MASTHEAD_LOCAL_URL", default_url="", key_setting=""),
}


@dataclass(frozen=True)
class Endpoint:
    model: str  # As the user names it.
    name: str  # As the server does.
    url: str = field(repr=False)
    key: str = field(repr=False)
    provider: Provider
    self_hosted: bool


def provider_of(model: str) -> str:
    return model.partition(":")[0]


def name_of(model: str) -> str:
    return model.partition(":")[2]


def reasoning_allowance(model: str) -> int:
    """Tokens to add to a prompt's limit, since a model's thinking counts towards it."""
    name = name_of(model).rpartition("/")[2]
    if provider_of(model) in {*SELF_HOSTED, "dashscope"}:  # These are asked not to think.
        return THINKING_TOKENS // 4 if re.search("gpt-oss|r1|qwq|think", name, re.I) else 0
    return 0 if _NEVER_THINKS.match(name) else THINKING_TOKENS


def missing_setting(model: str, access: Access) -> str | None:
    """The variable that must be set before this model can be used, if there is one."""
    if provider_of(model) == "local":  # Its address is known only once its server has started.
        return None
    provider = PROVIDERS[provider_of(model)]
    url = access.get(provider.url_setting, provider.default_url)
    if not url:
        return provider.url_setting
    own_server = provider_of(model) == "openai" and not _is_openai(url)
    if provider.needs_key and not own_server and not access.get(provider.key_setting):
        return provider.key_setting
    return None


def endpoint_for(model: str, access: Access) -> Endpoint:
    kind, name = provider_of(model), name_of(model)
    if kind not in PROVIDERS or not name:
        raise NeedsAttention(f"{model} is not provider:model with one of {', '.join(PROVIDERS)}.")
    provider = PROVIDERS[kind]
    if missing := missing_setting(model, access):
        raise NeedsAttention(
            Phrase(
                "key_missing",
                f"{model} needs {missing}. Set it in the environment or in .env.",
                service=model,
                setting=missing,
            )
        )
    url = access.get(provider.url_setting, provider.default_url)
    if not url:
        raise NeedsAttention(
            f"This worker has no server for {model}. Start it again with that model in SMART_LLM, "
            f"or set {provider.url_setting} to an Ollama that serves it."
        )
    url = _base_of(url, kind)

    reasons = kind in {"openai", "azure_openai"} and bool(_OPENAI_REASONER.match(name))
    if reasons or (kind == "google_genai" and reasoning_allowance(model)):
        provider = replace(provider, extras={"reasoning_effort": "low"})
    elif kind == "openai" and not _is_openai(url):
        # Some compatible servers silently ignore max_completion_tokens, and never stop writing.
        provider = replace(provider, token_limit="max_tokens")
    if kind in {"openai", "azure_openai"} and _CHARGES_FOR_CACHING.match(name):
        # Each of our prompts has its own passages, so no later request would read it back.
        no_caching = {"prompt_cache_options": {"mode": "explicit"}}
        provider = replace(provider, extras={**provider.extras, **no_caching})
    return Endpoint(
        model=model,
        name=served_name(name) if kind == "local" else name,
        url=url,
        key=access.get(provider.key_setting),
        provider=provider,
        self_hosted=kind in SELF_HOSTED,
    )


def _base_of(url: str, kind: str) -> str:
    """The API's base address, from an address that may be copied from a provider's console."""
    parts = urlsplit(url)
    path, ending = _OPERATION.sub("", parts.path.rstrip("/")), PROVIDERS[kind].path
    if kind == "azure_openai" or (parts.hostname or "").endswith(_AZURE_HOSTS):
        parts = parts._replace(query="")  # Its v1 API takes no api-version.
        path = _AZURE_TAIL.sub("", path) + "/openai/v1"
    elif not path.endswith(ending):
        path = path.removesuffix("/openai") + ending
    return parts._replace(path=path).geturl()


def _is_openai(url: str) -> bool:
    return (urlsplit(url).hostname or "").endswith("api.openai.com")
