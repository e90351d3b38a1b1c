"""The step runner, on real Postgres, with one task whose handler each test writes."""

import asyncio
import dataclasses
import errno

import pytest
from psycopg.errors import DiskFull
from sqlalchemy.exc import OperationalError
from temporalio.exceptions import ApplicationError
from temporalio.testing import ActivityEnvironment

from activities.runtime import patience
from activities.runtime.failures import MAX_STRIKES
from activities.runtime.keyring import Keyring, KeysAwaited
from activities.runtime.runner import Runner
from activities.runtime.step import Resources
from activities.tasks.base import NEEDS_ATTENTION, Task
from masthead.agents.roster import EDITOR
from masthead.errors import NeedsAttention, SpoiledReply, Transient
from masthead.models.base import Frozen
from masthead.models.brief import Brief
from masthead.settings.loading import load
from memory.database import Database
from memory.history import runs, steps

KEY = "sk-0123456789abcdef"


class Said(Frozen):
    words: str


class Speak(Task[Said]):
    activity = "Speak"
    agent, capability = EDITOR, "plan"
    topic: str = ""


class Mutter(Speak):
    activity, recorded = "Mutter", False


class Bench:
    """Each attempt takes the next of `outcomes`: words to return, or an error to raise."""

    def __init__(self, db, folder):
        self.db, self.outcomes, self.handled = db, [], 0
        self._shop = Resources(db, Keyring(lambda: load(folder, {"OPENAI_API_KEY": KEY})))
        self.restart()

    def restart(self):
        self._runner = Runner(self._shop, {Speak: self._handle, Mutter: self._handle})

    async def _handle(self, task, step):
        self.handled += 1
        await asyncio.sleep(0.05)
        if isinstance(outcome := self.outcomes.pop(0), Exception):
            raise outcome
        return Said(words=outcome)

    async def attempt(self, task, number=1):
        environment = ActivityEnvironment()
        environment.info = dataclasses.replace(environment.info, attempt=number)
        speak, mutter = self._runner.activities("plan")
        return await environment.run(mutter if isinstance(task, Mutter) else speak, task)

    async def failure(self, task, error, number=1):
        self.outcomes.append(error)
        with pytest.raises(ApplicationError) as caught:
            await self.attempt(task, number)
        return caught.value


@pytest.fixture
async def bench(database_url, tmp_path):
    db = await Database.open(database_url)
    await runs.create(db, "lake", Brief(question="Lake Verna"))
    yield Bench(db, tmp_path)
    await db.close()


async def test_a_task_is_done_once_for_all_who_ask_even_after_a_restart(bench):
    bench.outcomes += ["first", "second"]
    task = Speak(run_id="lake")

    together = await asyncio.gather(bench.attempt(task), bench.attempt(task))
    bench.restart()

    assert [said.words for said in [*together, await bench.attempt(task)]] == ["first"] * 3
    assert (await bench.attempt(task.but(topic="another"))).words == "second"


async def test_only_a_steps_own_failures_count_against_it(bench):
    passing = {
        "Postgres cannot be reached": OperationalError("", None, ConnectionError()),
        "disk of Postgres is full": OperationalError("", None, DiskFull()),
        "worker's disk is full": OSError(errno.ENOSPC, "No space left on device"),
        "masthead resume": KeysAwaited(),
    }
    for task in (Speak(run_id="lake"), Mutter()):
        for cause, error in passing.items():
            failure = await bench.failure(task, error, number=50)
            assert cause in failure.message
            assert not failure.non_retryable

        own = [await bench.failure(task, SpoiledReply("No."), 50) for _ in range(MAX_STRIKES)]
        assert [failure.non_retryable for failure in own] == [False] * (MAX_STRIKES - 1) + [True]


@pytest.mark.parametrize(
    ("error", "minutes", "remedy"),
    [
        (Transient("m answered 429 (Nope).", rate_limited=True), 30, "429 (Nope)"),
        (Transient("m answered 503."), 360, "503"),
        (KeysAwaited(), 0.5, "masthead resume"),
    ],
)
async def test_no_failure_is_retried_for_ever(bench, monkeypatch, error, minutes, remedy):
    def after(seconds):
        monkeypatch.setattr(patience, "monotonic", lambda: seconds)
        return bench.failure(Speak(run_id="lake"), error)

    waiting = [await after(0), await after(minutes * 60 - 1)]
    parked, resumed = await after(minutes * 60 + 1), await after(minutes * 60 + 2)

    assert not any(failure.non_retryable for failure in [*waiting, resumed])
    assert (parked.type, parked.non_retryable) == (NEEDS_ATTENTION, True)
    assert remedy in parked.message


async def test_a_wait_of_a_day_parks_at_once(bench):
    error = Transient("m answered 429.", retry_after=86_400, rate_limited=True)
    assert (await bench.failure(Speak(run_id="lake"), error)).type == NEEDS_ATTENTION


async def test_what_needs_a_person_parks_and_a_bug_is_told_without_the_key(bench, caplog):
    parked = await bench.failure(Speak(run_id="lake"), NeedsAttention("The quota is spent."))
    bug = await bench.failure(Speak(run_id="lake", topic="bug"), KeyError(KEY))

    assert (parked.type, parked.non_retryable) == (NEEDS_ATTENTION, True)
    rows = await steps.listing(bench.db, "lake")
    assert {row.state for row in rows} == {"parked", "retrying"}
    assert "KeyError" in bug.message
    assert "KeyError" in caplog.text
    assert KEY not in f"{bug.message} {rows} {caplog.text}"
