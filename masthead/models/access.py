"""Keys and addresses. Workers hold them in memory; they reach no history, log or table."""

import re
from urllib.parse import quote, quote_plus

from pydantic import Field, PositiveFloat, PositiveInt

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


class Access(Strict):
    # By the names of their settings: OPENAI_API_KEY, SEARX_URL, MASTHEAD_ALLOW_HOSTS and so on.
    variables: dict[str, str] = Field(default={}, repr=False)
    databases: dict[str, DatabaseTool] = {}
    endpoints: dict[str, EndpointTool] = {}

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
