"""Who works on a run, with which models and sources. It holds no key and no address."""

from typing import Literal, Self

from pydantic import ConfigDict, PositiveFloat, PositiveInt

from masthead.models.base import Frozen

Tier = Literal["fast", "smart"]

ASSUMED_WINDOW = 64_000
OLLAMA_WINDOW = 4096  # Ollama's default. It silently cuts a longer prompt.


class Strict(Frozen):
    """Users write these, so a misspelt key is an error and not a silent default."""

    model_config = ConfigDict(extra="forbid")


class AgentSetting(Strict):
    models: tuple[str, ...] = ()  # Empty: its tier's.
    concurrency: PositiveInt | None = None  # Calls at once, across all workers.


class Specialist(Strict):
    """A further member of the panel."""

    name: str
    instructions: str


class ServiceLimit(Strict):
    """Limits on one model provider or search engine, across all workers."""

    requests_per_minute: PositiveFloat | None = None
    concurrency: PositiveInt | None = None
    # Past either of these, runs ask a search engine for less, or move to its fallback.
    slow_seconds: PositiveFloat = 5.0
    error_rate: PositiveFloat = 0.5


class Price(Strict):
    """Dollars per million tokens, for a model that the price library does not know."""

    input: float
    output: float = 0.0


class ToolCard(Strict):
    """What the Researcher is told about one of the user's databases, endpoints or MCP tools."""

    name: str
    kind: Literal["sql", "http", "mcp"]
    description: str = ""


class Team(Strict):
    # Each model is `provider:model`. Later ones are fallbacks for earlier ones.
    fast: tuple[str, ...]
    smart: tuple[str, ...]
    agents: dict[str, AgentSetting] = {}
    embedding: str | None = None  # None: rank by keywords alone.
    reranker: str | None = None
    profile: Literal["hosted", "local"] | None = None  # Overrules `is_small` for every model.
    context_window: PositiveInt | None = None  # Overrules `window_of` likewise.
    model_timeout: PositiveFloat | None = None  # Seconds of silence that end an attempt.
    # Every lane is searched. Within a lane, later engines are fallbacks for earlier ones.
    engines: tuple[tuple[str, ...], ...] = ()
    results_per_query: PositiveInt = 5
    specialists: tuple[Specialist, ...] = ()
    tools: tuple[ToolCard, ...] = ()
    limits: dict[str, ServiceLimit] = {}
    prices: dict[str, Price] = {}

    def is_small(self, model: str) -> bool:
        """Whether it is slow, and too weak to be trusted with writing or checking."""
        return self.profile == "local" if self.profile else model.startswith("local:")

    @property
    def is_extractive(self) -> bool:
        """Whether its runs only quote their sources. The Researcher's first model decides."""
        return any(map(self.is_small, self.models_for("researcher", "smart")[:1]))

    def for_a_run(self) -> Self:
        """The team as a run uses it: if a strong model writes, it replaces all small models."""
        if self.is_extractive:
            return self

        def strong(models: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(model for model in models if not self.is_small(model))

        smart = strong(self.smart) or strong(self.models_for("researcher", "smart"))
        agents = {name: own.but(models=strong(own.models)) for name, own in self.agents.items()}
        return self.but(smart=smart, fast=strong(self.fast) or smart, agents=agents)

    def window_of(self, model: str) -> int:
        """The context window to assume for a model, until its server reports a smaller one."""
        is_narrow = self.is_small(model) or model.startswith(("local:", "ollama:"))
        return self.context_window or (OLLAMA_WINDOW if is_narrow else ASSUMED_WINDOW)

    def models_for(self, agent: str, tier: Tier) -> tuple[str, ...]:
        own = self.agents.get(agent, AgentSetting()).models
        return own or (self.fast if tier == "fast" else self.smart)

    def limit_on(self, service: str) -> ServiceLimit:
        return self.limits.get(service, ServiceLimit())
