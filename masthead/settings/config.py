"""The tables of masthead.toml."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AliasChoices, BeforeValidator, Field, PositiveInt

from masthead.models.access import DatabaseTool, EndpointTool, McpServer
from masthead.models.team import Price, ServiceLimit, Specialist, Strict
from masthead.settings import values
from masthead.settings.files import read_mapping, validated
from masthead.settings.options import Duration, Names, RunOptions

CONFIG_FILE = "masthead.toml"
SMALLEST_WINDOW = 2048

# Tools are named SERVER.TOOL and split at the first dot, so a server's name may hold none.
McpName = Annotated[str, Field(pattern=r"^[^.]+$")]


class Models(Strict):
    fast: Names = ()
    smart: Names = ()
    embedding: str | None = None
    reranker: str | None = None
    profile: Annotated[Literal["hosted", "local"], BeforeValidator(values.lower)] | None = None
    context_window: Annotated[int, Field(ge=SMALLEST_WINDOW)] | None = None
    timeout: Duration | None = None


class SearchSettings(Strict):
    engines: Names = ()
    results_per_query: Annotated[int, Field(ge=1, le=20)] = 5


class AgentSettings(Strict):
    models: Names = Field(default=(), validation_alias=AliasChoices("models", "model"))
    concurrency: PositiveInt | None = None


class Config(Strict):
    run: RunOptions = Field(default_factory=RunOptions.model_construct)
    models: Models = Field(default_factory=Models.model_construct)
    search: SearchSettings = Field(default_factory=SearchSettings.model_construct)
    agents: dict[str, AgentSettings] = Field(default={})
    specialists: tuple[Specialist, ...] = Field(default=(), max_length=10)
    databases: dict[str, DatabaseTool] = Field(default={})
    endpoints: dict[str, EndpointTool] = Field(default={})
    mcp: dict[McpName, McpServer] = Field(default={})
    limits: dict[str, ServiceLimit] = Field(default={})
    prices: dict[str, Price] = Field(default={})


def read_config(folder: Path) -> Config:
    path = folder / CONFIG_FILE
    if not path.is_file():
        return Config.model_construct()
    config = validated(Config, read_mapping(path), lambda key: f"{key} in {CONFIG_FILE}")
    return config.but(run=config.run.within(folder))
