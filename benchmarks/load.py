"""Many runs on separate workers, one of which is killed; and one very long report."""

import asyncio
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from benchmarks import data, harness


@contextmanager
def cluster(folder, settings, workers=2):
    """A client and foreground workers, each with its own folders, on servers given by address."""
    with ExitStack() as stack:
        servers = stack.enter_context(harness.installation(folder / "servers"))
        addresses = servers.stack.ensure_servers()
        given = {"TEMPORAL_ADDRESS": addresses.temporal, "DATABASE_URL": addresses.database_url}
        processes = []
        for number in range(workers):
            own = harness.Installation(folder / f"worker{number}", settings | given)
            # Temporal's core warns on stdout, and would stop for good at a full pipe.
            worker = own.start("worker", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            processes.append(stack.enter_context(worker))
            stack.callback(processes[-1].kill)
        client = stack.enter_context(harness.installation(folder / "client", given))
        client("list")
        live = "SELECT count(*) FROM workers"
        harness.wait_for(lambda: client.sql(live) == [(workers,)], "the workers")
        yield client, processes


def start_all(client, briefs):
    """As any Temporal client would, with no settings of its own: the workers' apply."""

    async def start(temporal):
        for run_id, brief in briefs.items():
            await temporal.start_workflow("ChiefEditor", brief, id=run_id, task_queue="masthead")

    client.temporal(start)


def whole_reports(client, briefs):
    async def finish(temporal):
        results = (temporal.get_workflow_handle(run_id).result() for run_id in briefs)
        return await asyncio.gather(*results, return_exceptions=True)

    client.temporal(finish)
    whole = 0
    for run_id, report in client.sql("SELECT run_id, report FROM reports"):
        if run_id in briefs:
            whole += (sound := harness.is_whole(report, briefs[run_id]["sections"]))
            if not sound:
                print(run_id, report["gaps"])
    return whole


def takeover(client, rig, victim, briefs):
    """Kill a worker while it drafts. Returns the whole reports, and the longest hand-over."""
    start_all(client, briefs)

    def drafting():
        drafts = [r for r in rig.ledger()["requests"] if r["label"] == "draft" and not r["end"]]
        ports = {c.raddr.port for c in psutil.Process(victim.pid).net_connections() if c.raddr}
        # Saturated cores start drafts so slowly that few are ever open together.
        return len(drafts) >= 3 and int(rig.url.rpartition(":")[2]) in ports

    harness.wait_for(drafting, "drafts to be under way", seconds=900)
    killed_at = rig.ledger()["now"]
    victim.kill()
    whole = whole_reports(client, briefs)
    requests = [request for request in rig.ledger()["requests"] if request["kind"] == "chat"]
    lost = {request["hash"] for request in requests if request["status"] == 499}
    again = [r["start"] for r in requests if r["hash"] in lost and r["start"] > killed_at]
    return whole, round(max(again) - killed_at, 1) if again else None


def crowd(folder, rig, topics, count):
    briefs = {
        f"run-{n}": {"question": topics[n % len(topics)], "sections": 3, "fresh": True}
        for n in range(count)
    }
    rig.reset()
    with cluster(folder, rig.environment()) as (client, workers):
        started = time.monotonic()
        whole, seconds = takeover(client, rig, workers[0], briefs)
        return {
            "of": count,
            "whole": whole,
            "seconds": round(time.monotonic() - started),
            "takeover_seconds": seconds,
            "worker_mb": harness.peak_megabytes(workers[1].pid),
        }


def long_report(folder, rig, sections):
    with harness.installation(folder, rig.environment()) as masthead:
        masthead("run", "Warming up", "--sections", 1)
        harness.quiet(masthead)
        worker = psutil.Process(masthead.stack.running()["worker"])
        cpu, memory = sum(worker.cpu_times()[:2]), harness.peak_megabytes(worker.pid)
        result = masthead("run", "Abraham Lincoln", "--id", "long", "--sections", sections)
        histories = masthead.histories(of="long", sealed=True)
        report = masthead.report("long")
        return {
            "whole": int(result.code == 0 and harness.is_whole(report, sections)),
            "claims": len(report["claims"]),
            "largest_history_kb": max(sum(e.ByteSize() for e in h.events) for h in histories)
            // 1000,
            "worker_cpu_seconds": round(sum(worker.cpu_times()[:2]) - cpu, 1),
            "worker_mb_before": memory,
            "worker_mb": harness.peak_megabytes(worker.pid),
        }


def main():
    parser = data.parser(__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--time-scale", type=float, default=0.3)
    parser.add_argument("--only", nargs="+", metavar="TRIAL")
    options = parser.parse_args()
    topics = [row["topic"] for row in data.rows(options.data / "web_wiki_en" / "topics.jsonl.gz")]
    with (
        tempfile.TemporaryDirectory() as scratch,
        harness.rig(harness.corpora(options.data), time_scale=options.time_scale) as rig,
    ):
        plan = {
            "few_runs": lambda folder: crowd(folder, rig, topics, 4),
            "many_runs": lambda folder: crowd(folder, rig, topics, options.runs),
            "3_sections": lambda folder: long_report(folder, rig, 3),
            "30_sections": lambda folder: long_report(folder, rig, 30),
        }
        results = {name: plan[name](Path(scratch) / name) for name in options.only or plan}
    harness.show_trials(results)


if __name__ == "__main__":
    main()
