"""Keys and addresses. Workers hold them in memory; they reach no history, log or table."""

import re
from typing import Self
from urllib.parse import quote, quote_plus

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from masthead.models.team import Strict

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD")
_URL_PASSWORD = re.compile(r"(://[^/\s:@]*:)[^/\s]+@")
_SHORTEST_SECRET = 6  # Masking a placeholder key such as "x" would only garble the message.


class DatabaseTool(Strict):
    url: str = Field(repr=False)
    description: str = ""
    max_rows: PositiveInt = 200
    timeout: PositiveFloat = 15


class EndpointTool(Strict):
    url: str = Field(repr=False)  # The model fills its `{placeholders}`, and nothing else.
    description: str = ""
    headers: dict[str, str] = Field(default={}, repr=False)
    max_rows: PositiveInt = 200
    timeout: PositiveFloat = 15


class McpServer(Strict):
    """A program to start, or an address to call."""

    command: str = ""
    args: tuple[str, ...] = Field(default=(), repr=False)
    env: dict[str, str] = Field(default={}, repr=False)
    cwd: str = ""
    url: str = Field(default="", repr=False)
    headers: dict[str, str] = Field(default={}, repr=False)
    tools: tuple[str, ...] = Field(default=(), max_length=50)  # No other is shown or called.
    description: str = ""
    max_rows: PositiveInt = 200
    timeout: PositiveFloat = 60

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either a command or a url")
        if (self.url and (self.args or self.env or self.cwd)) or (self.command and self.headers):
            raise ValueError("args, env and cwd go with a command, and headers with a url")
        if not self.tools or "*" in self.tools:
            raise ValueError('name each tool that may be used, as in tools = ["search"]')
        return self


class Access(Strict):
    # By the names of their settings: OPENAI_API_KEY, SEARX_URL, MASTHEAD_ALLOW_HOSTS and so on.
    variables: dict[str, str] = Field(default={}, repr=False)
    databases: dict[str, DatabaseTool] = {}
    endpoints: dict[str, EndpointTool] = {}
    mcp: dict[str, McpServer] = {}

    def get(self, name: str, default: str = "") -> str:
        return self.variables.get(name) or default

    def redact(self, text: str) -> str:
        """Providers echo keys in their errors, so every message from one passes through here."""
        secrets = [value for name, value in self.variables.items() if _SECRET_NAME.search(name)]
        for endpoint in self.endpoints.values():
            secrets += [word for value in endpoint.headers.values() for word in value.split()[-1:]]
        for secret in secrets:
            if len(secret) >= _SHORTEST_SECRET:
                for spelling in {secret, quote(secret, safe=""), quote_plus(secret)}:
                    text = text.replace(spelling, "***")
        return _URL_PASSWORD.sub(r"\1***@", text)
