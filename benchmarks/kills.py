"""Kills processes at seeded moments of runs, grids, edits and refreshes, and counts the losses."""

import json
import os
import random
import signal
import subprocess
import tempfile
import time
import uuid
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle, islice

import httpx

from benchmarks import data, harness
from benchmarks.faults import SERVICES, Trials

VICTIMS = ("cli", "worker", "temporal", "postgres", "all")
SERVED_VICTIMS = ("web", "all")
# A reply that ended this close to a kill was still on its way to Postgres.
IN_FLIGHT_SECONDS = 0.5
GRID_ROWS = 12


class Work:
    """Each method does one job, calls `strike` in its course, and says whether nothing was lost.

    After a kill it does what the user would: resume, or type the command again if that never began.
    """

    def __init__(self, trials, server):
        self.trials, self.server = trials, server
        self.masthead = trials.masthead
        self.edited, command = trials.begin()
        self.masthead(*command)
        self.edits = {}  # Every edit that a command has confirmed, by its sentence's id.

    def run(self, strike):
        run_id, command = self.trials.begin()
        return self.trials.is_whole(run_id, self._resumed(run_id, command, strike))

    def served_run(self, strike):
        run_id, _ = self.trials.begin()
        trials, server = self.trials, self.server
        body = {"question": trials.topic, "id": run_id, "sections": trials.sections, "fresh": True}

        def ask():
            return httpx.post(
                f"{server.url}/api/runs", json=body, headers=server.headers, timeout=90
            )

        with ThreadPoolExecutor() as asking:
            asking.submit(ask)  # Its answer may die with the server.
            strike(web=server.process.pid)
        server.kill()
        server.start()
        ask().raise_for_status()
        return trials.is_whole(run_id, self.masthead("watch", run_id))

    def grid(self, strike):
        run_id, _ = self.trials.begin()
        folder = self.masthead.folder / run_id
        folder.mkdir()
        rents = {f"{n:02}.txt": 900 + n for n in range(GRID_ROWS)}
        for name, rent in rents.items():
            (folder / name).write_text(f"Lease {run_id}.\n\nThe monthly rent is ${rent} in all.")
        column = "Rent (number): What is the monthly rent?"
        command = ["grid", "--id", run_id, "--docs", folder, "--column", column]
        if not _succeeded(self._resumed(run_id, command, strike)):
            return False
        grid = json.loads((self.masthead.folder / "outputs" / run_id / "grid.json").read_text())
        return {row["name"]: row["cells"][0]["value"] for row in grid["rows"]} == rents

    def edit(self, strike):
        self.trials.begin()
        claims = self.masthead.report(self.edited)["claims"]
        claim = next(each for each in claims if each.get("author") != "user")
        text = f"As noted in file {uuid.uuid4().hex[:6].translate(_NO_DIGITS)}, {claim['text']}"
        command = ["edit", self.edited, claim["id"], text]
        with self.masthead.start(*command) as cli:
            strike(cli=cli.pid)
            _, said = cli.communicate(timeout=120)
        if "Stored as version" not in said:
            self.masthead(*command)
        self.edits[claim["id"]] = text
        return _succeeded(self.masthead("edit", self.edited, "--check")) and self._has_edits()

    def refresh(self, strike):
        self.trials.begin()
        before = self._edition()
        command = ["refresh", self.edited]
        result = self._resumed(self.edited, command, strike, lambda: self._edition() > before)
        return _succeeded(result) and self._edition() == before + 1 and self._has_edits()

    def _resumed(self, run_id, command, strike, has_begun=None):
        with self.masthead.start(
            *command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as cli:
            strike(cli=cli.pid)
            is_known = self.masthead("status", run_id).code != 2
            goes_on = has_begun() if has_begun else is_known
            if not goes_on and cli.poll() is None:  # It lives, and has yet to begin.
                goes_on = cli.wait(timeout=300) == 0
            result = self.masthead(*(["resume", run_id] if goes_on else command))
            cli.wait(timeout=60)
        return result

    def _edition(self):
        return self.masthead.sql("SELECT brief->'edition' FROM runs WHERE id = %s", self.edited)[0][
            0
        ]

    def _has_edits(self):
        claims = self.masthead.report(self.edited)["claims"]
        checked = (c for c in claims if c.get("author") == "user" and c["status"] != "unchecked")
        return {claim["id"]: claim["text"] for claim in checked} == self.edits


_NO_DIGITS = str.maketrans("0123456789", "ghijklmnop")


def _succeeded(result):
    if result.code:
        print(f"A command ended with {result.code}: {result.err[-1500:]}")
    return result.code == 0


def trial(trials, job, victim, seconds):
    """Whether all was whole, how many calls were repeated, and how many of them were answered."""
    killed_at = 0

    def strike(**client):
        nonlocal killed_at
        time.sleep(seconds)
        pids = trials.masthead.stack.running() | client
        killed_at = trials.rig.ledger()["now"]
        for name in pids if victim == "all" else [victim]:
            with suppress(ProcessLookupError):
                os.kill(pids[name], signal.SIGKILL)

    trials.masthead("up")  # Some jobs end without needing what the last trial killed.
    outcome = Counter(kills=1, whole=job(strike))
    first = {}
    for request in (r for kind in SERVICES for r in trials.rig.requests(kind)):
        earlier = first.setdefault(request["hash"], request)
        if earlier is not request and earlier["end"] < killed_at - IN_FLIGHT_SECONDS:
            outcome["answered_repeated"] += 1
            print(f"Repeated {earlier}, after a kill at {killed_at}")
    outcome["repeated"] = trials.rig.repeated()
    return outcome


def span_of(job):
    """How long the job's command takes when nothing is killed."""
    spans = []

    def wait(cli):
        started = time.monotonic()
        os.waitid(os.P_PID, cli, os.WEXITED | os.WNOWAIT)
        spans.append(time.monotonic() - started)

    if not job(wait):
        raise SystemExit(f"The job {job.__name__} fails even when nothing is killed.")
    return spans[0]


def kills(trials, count, seed):
    draw, totals = random.Random(seed), defaultdict(Counter)
    with harness.Server(trials.masthead) as server:
        work = Work(trials, server)
        spans = {job: span_of(job) for job in (work.run, work.grid, work.edit, work.refresh)}
        ways = [(job, victim) for victim in VICTIMS for job in (work.run, work.grid, work.edit)]
        ways += [(work.served_run, victim) for victim in SERVED_VICTIMS]
        ways += [(work.refresh, victim) for victim in ("worker", "postgres", "all")]
        spans[work.served_run] = spans[work.run]
        for job, victim in islice(cycle(ways), count):
            outcome = trial(trials, job, victim, draw.uniform(0.02, 0.95) * spans[job])
            totals[job.__name__].update(outcome)
            print(job.__name__, victim, dict(outcome), flush=True)
    return {name: dict(total) for name, total in totals.items()}


def main():
    parser = data.parser(__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--time-scale", type=float, default=0.1)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        harness.rig(harness.corpora(options.data), time_scale=options.time_scale) as rig,
        harness.installation(folder, rig.environment()) as masthead,
    ):
        masthead("up")
        results = kills(Trials(masthead, rig, sections=2), options.kills, options.seed)
    harness.show_trials(results)


if __name__ == "__main__":
    main()
