"""These tests type real commands, which start real Temporal, Postgres and a worker."""

import os
import signal
import uuid

import pytest

from activities.temporal import executions
from benchmarks import harness
from tests.runs import forking
from tests.runs.world import TOPIC, World


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    with harness.installation(tmp_path_factory.mktemp("runs")) as masthead:
        yield masthead


@pytest.fixture(scope="session")
def worlds():
    """They stay up to the end, since a run reflects after its command has returned."""
    made = []
    yield made
    for world in made:
        world.close()


@pytest.fixture
def world(worlds):
    worlds.append(World())
    yield worlds[-1]
    worlds[-1].faults()
    worlds[-1].script.clear()  # A worker that this test started may go on using its world.


class Masthead(forking.Installation):
    """The shared home, from a new folder, with settings that point at one test's world."""

    def __init__(self, folder, installed, world):
        super().__init__(folder, world.environment() | {"MASTHEAD_HOME": str(installed.home)})
        self.home = installed.home
        self.id = f"t{uuid.uuid4().hex[:8]}"

    def arguments(self, *options, question=TOPIC, sections=2, formats="md"):
        size = ["--sections", sections, "--words", 120 * sections]
        return ["run", question, "--id", self.id, *size, "--format", formats, "--json", *options]

    def run(self, *options, settings=(), **named):
        return self(*self.arguments(*options, **named), **dict(settings))

    def report(self, run_id=None):
        return super().report(run_id or self.id)

    def file(self, name):
        return self.folder / "outputs" / self.id / name

    def configure(self, toml):
        (self.folder / "masthead.toml").write_text(toml)

    def steps(self, task, state="done"):
        query = "SELECT count(*) FROM steps WHERE run_id = %s AND task = %s AND state = %s"
        return self.sql(query, self.id, task, state)[0][0]

    def kill_worker(self):
        """The next command starts another, with that command's settings."""
        if pid := self.stack.running().get("worker"):
            os.kill(pid, signal.SIGKILL)
            harness.wait_for(lambda: "worker" not in self.stack.running(), "the worker to end")

    def delete_history(self):
        id = self.key.workflow_id(self.id)
        self.temporal(lambda client: executions.delete_history(client, id, ""))


@pytest.fixture
def masthead(tmp_path, installed, world):
    return Masthead(tmp_path, installed, world)
