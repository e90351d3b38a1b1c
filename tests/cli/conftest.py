"""Runs commands in this process, in an empty folder, with none of the developer's own settings."""

import json
import os
from dataclasses import dataclass
from unittest.mock import patch

import pytest

from masthead import folders
from starter.cli.program import execute
from starter.cli.running import in_session

_INHERITED = ("PATH", "HOME", "TMPDIR", "HF_", "SSL_")


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def masthead(tmp_path, monkeypatch, capsys):
    environment = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)}
    environment |= {
        "MASTHEAD_HOME": str(tmp_path / "home"),
        "MASTHEAD_CACHE": str(folders.cache()),
        "SMART_LLM": "ollama:never-called",
        "EMBEDDING": "none",
    }
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **variables):
        capsys.readouterr()
        with patch.dict(os.environ, variables):
            code = execute([str(argument) for argument in arguments])
        return Result(code, *capsys.readouterr())

    with patch.dict(os.environ, environment, clear=True):
        yield run


@pytest.fixture
def served(servers, database_url, masthead):
    """Points `masthead` at real servers with no worker, and gives a way to reach behind it."""
    os.environ |= {"TEMPORAL_ADDRESS": servers.temporal, "DATABASE_URL": database_url}
    return in_session
