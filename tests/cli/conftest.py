"""Runs commands in this process, in an empty folder, with none of the developer's own settings."""

import json
import os
import uuid
from dataclasses import dataclass
from unittest.mock import patch

import pytest
from sqlalchemy import text

from masthead import folders
from masthead.agents.roster import CAPABILITIES
from masthead.models.brief import Brief
from masthead.models.evidence import Passage, Source
from masthead.models.outline import Outline, SectionPlan
from masthead.models.parts import ReportParts
from memory.coordination import workers
from memory.history import reports, runs
from starter.cli.program import execute
from starter.cli.running import in_session
from tests.publishing.samples import report_of

URL = "https://example.org/tides"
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


@pytest.fixture
def run_id(served):
    """An id for a run, and a worker on another machine that never gets round to it."""

    async def register(session):
        db = await session.db()
        await workers.beat(db, "1@elsewhere", set(CAPABILITIES) - {"coordinate"})
        async with db.begin() as connection:  # It must stay live, however slow the machine is.
            await connection.execute(text("UPDATE workers SET beat_at = now() + interval '1 hour'"))

    served(register)
    return f"r{uuid.uuid4().hex[:8]}"


@pytest.fixture
def stored(served, run_id):
    """Calls a function of `memory` on the run."""

    def call(function, *arguments, **named):
        async def work(session):
            return await function(await session.db(), run_id, *arguments, **named)

        return served(work)

    return call


@pytest.fixture
def workflow(served, run_id):
    """Calls a function with a Temporal client and the run's id."""

    def call(function):
        async def work(session):
            return await function(await session.client(), run_id)

        return served(work)

    return call


@pytest.fixture
def publish(stored, run_id):
    passage = Passage(id="p", source="s", text="The Moon causes the tides.")
    outline = Outline(title="Tides", sections=(SectionPlan(heading="Causes"),))

    async def add(db, _, title):
        report = report_of(
            [("Causes", "body", f"⟦{passage.text}¦p⟧")],
            run_id=run_id,
            title=title,
            passages=(passage,),
            sources=(Source(id="s", title="Tides", url=URL, retrieved_at="2026-01-01T00:00:00Z"),),
        )
        version = await reports.add(db, report, ReportParts(outline=outline, results=()), title)
        await reports.put_file(db, run_id, version, "md", title.encode())
        await runs.set_status(db, run_id, "complete", version=version)

    return lambda title: stored(add, title)


@pytest.fixture
def published(stored, publish):
    stored(runs.create, Brief(question="Why are there tides?", formats=("md",)))
    publish("First")
    publish("Second")
