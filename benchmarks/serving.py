"""How quickly the server lists and shows 1,000 stored runs while 200 event streams are open."""

import asyncio
import random
import statistics
import tempfile
import time
from collections import Counter

import aiohttp
import psutil

from benchmarks import data, harness

ORIGINALS = 5
PATHS = {
    "list": "/api/runs",
    "search": "/api/runs?text={word}",
    "report": "/api/runs/{id}/report.json",
    "reader": "/api/runs/{id}/reading",
}


def store(masthead, topics, count):
    """Real runs of five sections, copied with their steps, calls and messages."""
    for number, topic in enumerate(topics[:ORIGINALS]):
        assert masthead("run", topic, "--id", f"real-{number}", "--format", "md").code == 0
    harness.quiet(masthead)
    copy = f"'copy-' || n FROM generate_series(1, {count - ORIGINALS}) n"
    for table, owner, changed in (
        ("runs", "id", {}),
        ("reports", "run_id", {"report": "report || jsonb_build_object('run_id', 'copy-' || n)"}),
        ("steps", "run_id", {}),
        ("calls", "run_id", {"id": "id || n"}),
        ("messages", "run_id", {}),
    ):
        listed = "SELECT column_name FROM information_schema.columns WHERE table_name = %s"
        names = [f'"{n}"' for (n,) in masthead.sql(listed, table) if n not in (owner, "seq")]
        values = ", ".join(changed.get(name.strip('"'), name) for name in names)
        masthead.sql(
            f"INSERT INTO {table} ({', '.join(names)}, {owner}) SELECT {values}, {copy} "
            f"JOIN {table} ON {owner} = 'real-' || mod(n, {ORIGINALS})"
        )
    masthead.sql("ANALYZE")


async def measure(server, followed, stored, words, seconds, stir=None):
    """One request at a time, each for a report that the server has not shown before."""
    events, timings = Counter(), {name: [] for name in PATHS}
    connector = aiohttp.TCPConnector(limit=0)
    async with aiohttp.ClientSession(
        server.url, connector=connector, headers=server.headers
    ) as http:

        async def listen(number, run_id):
            async with http.get(f"/api/runs/{run_id}/events") as stream:
                async for chunk in stream.content.iter_any():
                    events[number] += chunk.count(b"event: ")

        streams = [asyncio.create_task(listen(*each)) for each in enumerate(followed)]
        while sum(map(bool, events.values())) < len(streams):
            await asyncio.sleep(0.1)
        stirring = asyncio.create_task(stir()) if stir else None
        process, before = psutil.Process(server.process.pid), events.total()
        cpu, started = sum(process.cpu_times()[:2]), time.monotonic()
        while time.monotonic() - started < seconds and not any(s.done() for s in streams):
            run_id = stored.pop()
            for name, path in PATHS.items():
                asked = time.perf_counter()
                async with http.get(path.format(id=run_id, word=random.choice(words))) as answer:
                    answer.raise_for_status()
                    await answer.read()
                timings[name].append((time.perf_counter() - asked) * 1000)
            await asyncio.sleep(0.1)
        took = time.monotonic() - started
        for task in filter(None, [*streams, stirring]):
            task.cancel()
    return {
        "streams": len(streams),
        "events_a_second": round((events.total() - before) / took),
        "requests_each": len(timings["list"]),
        **{f"{n}_p95_ms": round(statistics.quantiles(t, n=20)[-1]) for n, t in timings.items()},
        "server_cores": round((sum(process.cpu_times()[:2]) - cpu) / took, 2),
        "server_mb": harness.peak_megabytes(process.pid),
    }


def all_different(masthead, server, streams, *given):
    """Each stream follows a run of its own. In place of a worker, SQL changes them all."""
    followed = [f"copy-{n}" for n in range(1, streams + 1)]
    change = "UPDATE runs SET status = %s, updated_at = now() WHERE id = ANY(%s)"

    async def stir():
        while True:
            await asyncio.to_thread(masthead.sql, change, "running", followed)
            await asyncio.sleep(1)

    masthead.sql(change, "running", followed)
    result = asyncio.run(measure(server, followed, *given, stir))
    masthead.sql(change, "complete", followed)
    return result


def real_runs(masthead, server, streams, topics, *given):
    """The streams are shared among real runs, whose worker has the same cores as the server."""
    for number, topic in enumerate(topics):
        masthead("run", topic, "--id", f"live-{number}", "--fresh", "--detach")
    followed = [f"live-{number % len(topics)}" for number in range(streams)]
    return asyncio.run(measure(server, followed, *given))


def main():
    parser = data.parser(__doc__)
    parser.add_argument("--stored", type=int, default=1000)
    parser.add_argument("--streams", type=int, default=200)
    parser.add_argument("--live", type=int, default=4, help="real runs under way")
    parser.add_argument("--seconds", type=int, default=30)
    options = parser.parse_args()
    topics = [row["topic"] for row in data.rows(options.data / "web_wiki_en" / "topics.jsonl.gz")]
    stored = [f"copy-{n}" for n in range(1, options.stored - ORIGINALS + 1)]
    given = (stored, [topic.split()[0] for topic in topics[:ORIGINALS]], options.seconds)
    corpora = harness.corpora(options.data)
    with (
        tempfile.TemporaryDirectory() as scratch,
        harness.rig(corpora, time_scale=0.02) as quick,
        harness.rig(corpora, time_scale=2) as slow,
        harness.installation(scratch, quick.environment()) as masthead,
    ):
        store(masthead, topics, options.stored)
        masthead.environment |= slow.environment()
        with harness.Server(masthead) as server:
            live = topics[ORIGINALS : ORIGINALS + options.live]
            results = {
                "all_different": all_different(masthead, server, options.streams, *given),
                "real_runs": real_runs(masthead, server, options.streams, live, *given),
            }
    harness.show_trials(results)


if __name__ == "__main__":
    main()
