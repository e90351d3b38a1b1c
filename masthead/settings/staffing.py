"""Chooses a run's models and search engines."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from masthead.agents.roster import AGENTS
from masthead.errors import InputError
from masthead.local_models import DEFAULT_LOCAL_MODEL
from masthead.models.access import Access
from masthead.models.team import AgentSetting, Team, ToolCard
from masthead.phrases import Phrase
from masthead.providers.models import local_encoders
from masthead.providers.models.model_endpoints import PROVIDERS, missing_setting, provider_of
from masthead.providers.search import engines
from masthead.settings.config import CONFIG_FILE, Config
from masthead.settings.files import suggestion
from masthead.settings.gpt_researcher import UNSUPPORTED_ENGINES
from masthead.text import one_line

OPENAI_FAST = "openai:gpt-6-luna"
OPENAI_SMART = "openai:gpt-6.1-terra"
OPENAI_EMBEDDING = "openai:text-embedding-3-small"

_PROVIDER_NAMES = {"azure": "azure_openai", "gemini": "google_genai", "vllm": "vllm_openai"}
_ENCODER_NAMES = {"huggingface": "local", "custom": "openai"}  # GPT Researcher's.
_ENGINE_NAMES = {"ddg": "duckduckgo", "searxng": "searx"}
_OFF = frozenset({"none", "off", "false"})

T = TypeVar("T")


def build_team(config: Config, access: Access, chosen: Sequence[str], *, web: bool) -> Team:
    """Choose the models, engines and tools. Models in `chosen` replace all chat models."""
    models = config.models
    smart = _models(models.smart or models.fast, "SMART_LLM" if models.smart else "FAST_LLM")
    fast = _models(models.fast, "FAST_LLM") or smart
    usual = provider_of(smart[0]) if smart else "openai"
    if chosen:
        fast = smart = _models(chosen, "--model", "openai" if usual == "local" else usual)
    elif not smart and (access.get("OPENAI_API_KEY") or access.get("OPENAI_BASE_URL")):
        fast, smart = (OPENAI_FAST,), (OPENAI_SMART,)
    elif not smart:
        fast = smart = (f"local:{DEFAULT_LOCAL_MODEL}",)

    members = [agent.id for agent in AGENTS] + [each.name for each in config.specialists]
    if len(set(map(_plain, members))) < len(members):
        raise InputError(f"Each specialist in {CONFIG_FILE} needs a name that no other agent has.")
    agents = {
        name: AgentSetting(
            models=() if chosen else _models(agent.models, f"the {name}'s model", usual),
            concurrency=agent.concurrency,
        )
        for name, agent in _keyed(config.agents, members, "agents").items()
    }
    first_choices = {provider_of(tier[0]) for tier in (fast, smart)}
    embedding, reranker = _encoders(config, openai="openai" in first_choices)
    return Team(
        fast=fast,
        smart=smart,
        agents=agents,
        embedding=embedding,
        reranker=reranker,
        profile=models.profile,
        context_window=models.context_window,
        model_timeout=models.timeout,
        engines=_lanes(config.search.engines, access) if web else (),
        results_per_query=config.search.results_per_query,
        specialists=config.specialists,
        tools=(
            *(
                ToolCard(name=n, kind="sql", description=d.description)
                for n, d in config.databases.items()
            ),
            *(
                ToolCard(name=n, kind="http", description=e.description)
                for n, e in config.endpoints.items()
            ),
            *(
                ToolCard(name=f"{n}.{tool}", kind="mcp", description=server.description)
                for n, server in config.mcp.items()
                for tool in server.tools
            ),
        ),
        limits=_keyed(config.limits, [*PROVIDERS, *engines.ENGINES], "limits"),
        prices={_model(name, "prices", usual): price for name, price in config.prices.items()},
    )


def names_a_model(config: Config) -> bool:
    return bool(config.models.smart or config.models.fast)


def chat_models(team: Team) -> list[str]:
    own = (model for agent in team.agents.values() for model in agent.models)
    return list(dict.fromkeys([*team.smart, *team.fast, *own]))


def require_keys(team: Team, access: Access) -> None:
    """Refuse now if a key is missing, and not after part of the run has been paid for."""
    models = filter(None, [*chat_models(team), team.embedding])
    needs = {model: missing_setting(model, access) for model in models}
    needs |= {name: engines.missing_setting(name, access) for lane in team.engines for name in lane}
    for name, setting in needs.items():
        if setting:
            raise InputError(
                Phrase(
                    "key_missing",
                    f"{name} needs {setting}. Set it in the environment or in .env.",
                    service=name,
                    setting=setting,
                )
            )


def require_prices(team: Team) -> None:
    from masthead.providers.models.prices import cost

    for model in filter(None, [*chat_models(team), team.embedding]):
        if cost(model, 1, 0, prices=team.prices) is None:
            raise InputError(
                Phrase(
                    "price_unknown",
                    f"A budget needs the price of {model}, which is not known. Use --max-tokens, "
                    f'or add [prices."{model}"] to {CONFIG_FILE}, with input and output in dollars '
                    "per million tokens.",
                    model=model,
                    field="budget",
                )
            )


def unsupported_engines(names: Iterable[str]) -> list[str]:
    return [name for item in names for name in _split(item) if name in UNSUPPORTED_ENGINES]


def _models(names: Iterable[str], setting: str, usual: str = "openai") -> tuple[str, ...]:
    return tuple(dict.fromkeys(_model(name, setting, usual) for name in names))


def _model(text: str, setting: str, usual: str = "openai") -> str:
    provider, _, name = (text if ":" in text else f"{usual}:{text}").partition(":")
    provider, name = provider.strip().lower(), name.strip()
    provider = _PROVIDER_NAMES.get(provider, provider)
    if provider not in PROVIDERS:
        raise InputError(
            f"{setting}: '{one_line(provider, 40)}' is not a known provider."
            f"{suggestion(provider, PROVIDERS)} For any other server that speaks OpenAI's API, "
            "write openai:MODEL and set OPENAI_BASE_URL."
        )
    if not name or not name.isprintable():
        raise InputError(f"{setting} should be provider:model, such as {OPENAI_FAST}.")
    return f"{provider}:{name}"


def _encoders(config: Config, *, openai: bool) -> tuple[str | None, str | None]:
    embedding, reranker = config.models.embedding, config.models.reranker
    # A user whose chat models are not OpenAI's does not expect documents to be embedded there.
    if not embedding and openai:
        embedding = OPENAI_EMBEDDING
    elif not embedding and local_encoders.multilingual_installed():
        embedding = f"local:{local_encoders.MULTILINGUAL_EMBEDDING}"
        reranker = reranker or local_encoders.DEFAULT_RERANKER
    return (
        _encoder(embedding or f"local:{local_encoders.DEFAULT_EMBEDDING}", "EMBEDDING", "openai"),
        _reranker(reranker),
    )


def _encoder(text: str, setting: str, usual: str) -> str | None:
    if text.lower() in _OFF:
        return None
    provider, colon, name = text.partition(":")
    return _model(_ENCODER_NAMES.get(provider.lower(), provider) + colon + name, setting, usual)


def _reranker(text: str | None) -> str | None:
    reranker = _encoder(text, "MASTHEAD_RERANKER", "local") if text else None
    if reranker and provider_of(reranker) != "local":
        raise InputError("MASTHEAD_RERANKER should be local:<Hugging Face repo>, or none.")
    return reranker


def _lanes(items: Sequence[str], access: Access) -> tuple[tuple[str, ...], ...]:
    """Group the engines into lanes, each of which is searched.

    Web engines share a lane, as fallbacks for each other. A scholarly index, or an engine
    written after a +, gets a lane of its own.
    """
    if not items:
        return (("tavily",),) if access.get("TAVILY_API_KEY") else (("duckduckgo",),)
    web: list[str] = []
    others: list[str] = []
    for item in items:
        for position, name in enumerate(_split(item)):
            if name not in engines.ENGINES and name not in UNSUPPORTED_ENGINES:
                hint = suggestion(name, engines.ENGINES)
                raise InputError(f"RETRIEVER: '{one_line(name, 40)}' is not a known engine.{hint}")
            if name in engines.ENGINES and name not in (*web, *others):
                (others if position or name in engines.SCHOLARLY else web).append(name)
    if not web and not others:
        known = ", ".join(engines.ENGINES)
        raise InputError(f"RETRIEVER names no engine that Masthead has. Choose from {known}.")
    return tuple(filter(None, [tuple(web), *((name,) for name in others)]))


def _split(item: str) -> list[str]:
    names = (name.strip().lower() for name in item.split("+"))
    return [_ENGINE_NAMES.get(name, name) for name in names if name]


def _keyed(table: Mapping[str, T], known: Iterable[str], title: str) -> dict[str, T]:
    spelled = {_plain(name): name for name in known}
    for name in table:
        if _plain(name) not in spelled:
            hint = suggestion(name, spelled.values())
            raise InputError(f"{title}.{one_line(name, 40)} in {CONFIG_FILE} is not known.{hint}")
    return {spelled[_plain(name)]: value for name, value in table.items()}


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
