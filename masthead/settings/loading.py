"""The settings of one folder: the environment, then `.env`, then `masthead.toml`, then defaults."""

import difflib
import io
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from dotenv import dotenv_values

from masthead.errors import InputError
from masthead.folders import expanded
from masthead.models.access import Access
from masthead.models.team import Strict, Team
from masthead.phrases import Phrase
from masthead.providers.models.model_endpoints import PROVIDERS
from masthead.providers.search.engines import ENGINES
from masthead.settings import values
from masthead.settings.config import CONFIG_FILE, AgentSettings, Config, read_config
from masthead.settings.files import validated
from masthead.settings.gpt_researcher import unsupported_variables
from masthead.settings.languages import is_gettext_setting
from masthead.settings.network import network_variables
from masthead.settings.staffing import build_team, unsupported_engines
from masthead.text_files import read_text

# The variables that overrule keys of masthead.toml, table by table.
MODEL_VARIABLES = {
    "fast": "FAST_LLM",
    "smart": "SMART_LLM",
    "embedding": "EMBEDDING",
    "reranker": "MASTHEAD_RERANKER",
    "profile": "MASTHEAD_PROFILE",
    "context_window": "MASTHEAD_CONTEXT_WINDOW",
    "timeout": "MASTHEAD_MODEL_TIMEOUT",
}
SEARCH_VARIABLES = {"engines": "RETRIEVER", "results_per_query": "MAX_SEARCH_RESULTS_PER_QUERY"}
EDITOR_VARIABLES = {"models": "STRATEGIC_LLM"}
ACCESS_VARIABLES = frozenset(
    {"MASTHEAD_ALLOW_HOSTS", "MASTHEAD_CONTACT", "DDGS_PROXY"}
    | {name for p in PROVIDERS.values() for name in (p.url_setting, p.key_setting) if name}
    | {f"{engine.upper()}_{end}" for engine in ENGINES for end in ("API_KEY", "BASE_URL", "URL")}
)

_REFERENCE = re.compile(r"\$\{(\w+)\}")
_PASSWORD_REFERENCE = re.compile(r"(?<=:)\$\{(\w+)\}(?=@)")

T = TypeVar("T", bound=Strict)


@contextmanager
def _blamed_on_settings() -> Iterator[None]:
    """Marks an error as one of the settings, which nothing that is typed into a page can mend."""
    try:
        yield
    except InputError as error:
        raise InputError(Phrase("bad_settings", str(error), detail=str(error))) from None


@dataclass(frozen=True)
class Settings:
    folder: Path
    environment: dict[str, str] = field(repr=False)  # The process's variables overrule `.env`.
    config: Config = field(repr=False)  # masthead.toml, with the variables applied.
    warnings: tuple[str, ...] = ()

    @_blamed_on_settings()
    def access(self) -> Access:
        """The keys and addresses that workers need, and no other variable."""
        variables = {n: v.strip() for n, v in self.environment.items() if n in ACCESS_VARIABLES}
        for name, value in variables.items():
            if value and name.endswith(("_URL", "_ENDPOINT", "_BASE")):
                try:
                    values.web_address(value)
                except ValueError as error:
                    raise InputError(f"{name} {error}.") from None
        variables |= network_variables(self.environment, self.folder)

        def look_up(reference: re.Match[str]) -> str:
            name = reference[1]
            if not self.environment.get(name):
                raise InputError(
                    f"{CONFIG_FILE} uses ${{{name}}}. Set it in the environment or in .env."
                )
            # The prefix marks the value as a secret, so that it is removed from messages.
            variables[f"TOOL_SECRET_{name}"] = self.environment[name]
            return self.environment[name]

        def address(url: str) -> str:
            url = _PASSWORD_REFERENCE.sub(lambda found: quote(look_up(found), safe=""), url)
            return _REFERENCE.sub(look_up, url)

        def filled(table: Mapping[str, str]) -> dict[str, str]:
            return {key: _REFERENCE.sub(look_up, text) for key, text in table.items()}

        databases = {
            n: tool.but(url=address(tool.url)) for n, tool in self.config.databases.items()
        }
        endpoints = {
            name: tool.but(url=address(tool.url), headers=filled(tool.headers))
            for name, tool in self.config.endpoints.items()
        }
        # The worker may have been started in another folder, and with another PATH.
        path = {"PATH": self.environment.get("PATH", os.defpath)}
        mcp = {
            name: server.but(url=address(server.url), headers=filled(server.headers))
            if server.url
            else server.but(
                args=tuple(_REFERENCE.sub(look_up, text) for text in server.args),
                env=path | filled(server.env),
                cwd=str(self.folder / expanded(server.cwd)),
            )
            for name, server in self.config.mcp.items()
        }
        return Access(variables=variables, databases=databases, endpoints=endpoints, mcp=mcp)

    @_blamed_on_settings()
    def team(self, model: str | Sequence[str] | None = None, *, web: bool = True) -> Team:
        """`model`, with its fallbacks, overrules every chat model that the settings name."""
        chosen = [model] if isinstance(model, str) else model
        return build_team(self.config, self.access(), chosen or (), web=web)


@_blamed_on_settings()
def load(folder: Path | None = None, exported: Mapping[str, str] = os.environ) -> Settings:
    """Read afresh at each call, so a changed key takes effect without a restart."""
    folder = folder or Path.cwd()
    in_file = read_dotenv(folder)
    environment = merge_environment(in_file, exported)
    config = read_config(folder)
    agents = dict(config.agents)
    if environment.get("STRATEGIC_LLM"):
        agents["editor"] = _overruled(
            agents.get("editor", AgentSettings()), EDITOR_VARIABLES, environment
        )
    config = config.but(
        models=_overruled(config.models, MODEL_VARIABLES, environment),
        search=_overruled(config.search, SEARCH_VARIABLES, environment),
        agents=agents,
    )

    ignored = unsupported_variables(in_file, [name for name in exported if exported[name]])
    ignored += [f"the engine {name}" for name in unsupported_engines(config.search.engines)]
    warnings = [f"Not supported, and ignored: {', '.join(ignored)}."] if ignored else []
    known = [*ACCESS_VARIABLES, *MODEL_VARIABLES.values(), *SEARCH_VARIABLES.values()]
    for name in in_file:
        close = name not in (*known, *ignored) and difflib.get_close_matches(
            name.upper(), known, 1, 0.88
        )
        if close and close[0] not in environment:
            warnings.append(f"{name} in .env is not a setting. Did you mean {close[0]}?")
    return Settings(folder, environment, config, tuple(warnings))


def read_dotenv(folder: Path) -> dict[str, str]:
    path = folder / ".env"
    found = dotenv_values(stream=io.StringIO(read_text(path), None)) if path.is_file() else {}
    return {name: value for name, value in found.items() if value}


def merge_environment(in_file: Mapping[str, str], exported: Mapping[str, str]) -> dict[str, str]:
    """Combine the variables. An empty one counts as unset, since templates leave many empty."""
    merged = dict(in_file)
    for name, value in exported.items():
        if value and not (name == "LANGUAGE" and is_gettext_setting(value)):
            merged[name] = value
    return merged


def _overruled(table: T, variables: Mapping[str, str], environment: Mapping[str, str]) -> T:
    given = {
        key: environment[name].strip() for key, name in variables.items() if name in environment
    }
    if not given:
        return table
    parsed = validated(type(table), given, variables.__getitem__)
    return table.but(**{key: getattr(parsed, key) for key in given})
