"""Breaks providers under real runs, and counts the whole reports."""

import tempfile
import uuid
from contextlib import suppress

from benchmarks import data, harness

SERVICES = ("chat", "embedding", "search", "page")


class Trials:
    def __init__(self, masthead, rig, *, topic="Abraham Lincoln", sections=3, options=()):
        self.masthead, self.rig = masthead, rig
        self.topic, self.sections, self.options = topic, sections, options

    def begin(self, **faults):
        """A new id and its command. `--fresh` leaves the run's own records as its only cache."""
        if self.masthead.stack.addresses():
            harness.quiet(self.masthead)
        self.rig.reset()
        self.rig.faults(**faults)
        run_id = f"trial-{uuid.uuid4().hex[:8]}"
        options = ["--sections", self.sections, "--fresh", *self.options]
        return run_id, ["run", self.topic, "--id", run_id, *options]

    def is_whole(self, run_id, result):
        whole = result.code == 0 and harness.is_whole(self.masthead.report(run_id), self.sections)
        if not whole:
            print(f"{run_id} ended with {result.code}: {result.err[-1500:]}")
        return whole

    def under(self, **faults):
        run_id, command = self.begin(**faults)
        return self.is_whole(run_id, self.masthead(*command, timeout=900))

    def outage(self, seconds):
        run_id, command = self.begin()
        self.masthead(*command, "--detach")
        harness.wait_for(lambda: self.rig.requests("chat", "plan"), "the plan")
        self.rig.faults(outage_seconds=seconds)
        return self.is_whole(run_id, self.masthead("watch", run_id, timeout=seconds + 300))

    def park(self, fault):
        """Seconds from the first refusal to exit 4, whether the report was whole, and repeats."""
        run_id, command = self.begin(rates={"chat": {fault: 1}})
        code = self.masthead(*command).code
        ledger = self.rig.ledger()
        refused = min(request["start"] for request in ledger["requests"] if request["fault"])
        self.rig.faults()
        whole = self.is_whole(run_id, self.masthead("resume", run_id))
        return ledger["now"] - refused, code == 4 and whole, self.rig.repeated()


def leaked_keys(masthead):
    """Where a key can be found: in any file of the home, any row, or any history."""
    keys = [value for name, value in masthead.environment.items() if name.endswith("_API_KEY")]
    places = []
    for path in masthead.home.rglob("*"):
        with suppress(OSError):  # Postgres removes files as it goes.
            if path.is_file() and any(key.encode() in path.read_bytes() for key in keys):
                places.append(str(path))
    for table in masthead.tables():
        found = f"SELECT count(*) FROM {table} whole WHERE whole::text ~ %s"
        places += [table] if masthead.sql(found, "|".join(keys))[0][0] else []
    for history in masthead.histories():
        events = b"".join(event.SerializeToString() for event in history.events)
        places += [history.workflow_id] if any(key.encode() in events for key in keys) else []
    return places


def repeatedly(trials, count, rates):
    return {"of": count, "whole": sum(trials.under(seed=n, rates=rates) for n in range(count))}


def parking(trials):
    seconds, whole, repeated = zip(*map(trials.park, ("401", "quota")), strict=True)
    return {
        "of": 2,
        "whole": sum(whole),
        "seconds": round(max(seconds), 1),
        "repeated": sum(repeated),
    }


def limits(trials):
    """With enough sections, and long enough ones, to run into the rate and the window."""
    trials = Trials(trials.masthead, trials.rig, sections=9, options=["--words", 6300])
    rpm = dict.fromkeys(SERVICES, 60)
    whole = trials.under(context_window=4096, rates={"page": {"huge": 0.2}}, rpm=rpm)
    met = {request["fault"] for request in trials.rig.ledger()["requests"]} - {None}
    worker = trials.masthead.stack.running()["worker"]
    return {
        "of": 1,
        "whole": int(whole),
        "worker_mb": harness.peak_megabytes(worker),
        "met": sorted(met),
    }


def main():
    parser = data.parser(__doc__)
    parser.add_argument("--runs", type=int, default=10, help="for each kind of provider fault")
    parser.add_argument("--time-scale", type=float, default=0.1)
    parser.add_argument("--only", nargs="+", metavar="TRIAL")
    options = parser.parse_args()
    errors = {service: {"429": 0.1, "500": 0.1} for service in SERVICES}
    with (
        tempfile.TemporaryDirectory() as folder,
        harness.rig(harness.corpora(options.data), time_scale=options.time_scale) as rig,
        harness.installation(folder, rig.environment()) as masthead,
    ):
        masthead("up")
        trials = Trials(masthead, rig)
        plan = {
            "errors": lambda: repeatedly(trials, options.runs, errors),
            "cut_json": lambda: repeatedly(trials, options.runs, {"chat": {"truncate": 0.2}}),
            "outage": lambda: {"of": 1, "whole": int(trials.outage(120))},
            "parking": lambda: parking(trials),
            "limits": lambda: limits(trials),
            "keys": lambda: {"found_in": leaked_keys(masthead)},
        }
        results = {name: plan[name]() for name in options.only or plan}
    harness.show_trials(results)


if __name__ == "__main__":
    main()
