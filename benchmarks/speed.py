"""Times whole runs on the rig, from the command's start to its exit, with empty caches."""

import tempfile
import time
from collections import Counter
from statistics import median

from benchmarks import data, harness
from masthead.text import count_words

TOPIC = "Abraham Lincoln"
SECTION_WORDS, FRAMING_WORDS = 600, 200  # The rig's rule.
LEAST_SHARE = 0.9  # Of those words. Sentences come whole, and one that is told twice is cut.


def empty_caches(masthead, *, keeping_ledger=False):
    """Everything that an earlier run left: pages, vectors, replies and lessons."""
    spared = {
        "masthead_version",
        "release",
        "workers",
        *(["calls", "runs"] if keeping_ledger else []),
    }
    tables = [table for table in masthead.tables() if table not in spared]
    masthead.sql(f"TRUNCATE {', '.join(tables)} CASCADE")


def words_published(report):
    """Of its claims alone, so that headings, citations and appendices count for nothing."""
    return sum(count_words(claim["text"]) for claim in report["claims"])


def require_length(report, sections):
    words, due = words_published(report), sections * SECTION_WORDS + 2 * FRAMING_WORDS
    if words < LEAST_SHARE * due:
        raise SystemExit(f"The run {report['run_id']} published {words:,} words, of {due:,}.")


def timed_run(masthead, rig, sections, *, depth="standard", keeping_ledger=False, **settings):
    empty_caches(masthead, keeping_ledger=keeping_ledger)
    rig.reset()
    run_id = f"speed-{time.time_ns()}"
    options = ["--id", run_id, "--sections", sections, "--depth", depth, "--format", "md,pdf,docx"]
    started, first_text = time.monotonic(), None
    with masthead.start("run", TOPIC, *options, **settings) as command:
        for line in command.stderr:
            if first_text is None and "not yet checked" in line:
                first_text = time.monotonic() - started
    seconds = time.monotonic() - started
    if command.returncode or not harness.is_whole(masthead.report(run_id), sections):
        raise SystemExit(f"The run {run_id} did not give a whole report.")
    require_length(masthead.report(run_id), sections)
    harness.quiet(masthead)
    if len(rig.requests("chat", "revise")) < sections or not rig.requests("chat", "reflect"):
        raise SystemExit(f"The run {run_id} skipped a revision, or its reflection.")
    chat = rig.ledger()["totals"]["chat"]
    fetches = Counter(request["label"] for request in rig.requests("page"))
    return {
        "seconds": seconds,
        "first_text_seconds": first_text,
        "words": words_published(masthead.report(run_id)),
        "model_calls": chat["completed"],
        "tokens_in": chat["tokens_in"],
        "tokens_out": chat["tokens_out"],
        "cents": 100 * masthead("status", run_id, "--json").json["usage"]["cost_usd"],
        "searches": len(rig.requests("search")),
        "pages_fetched_twice": sum(count > 1 for count in fetches.values()),
    }


def medians(runs):
    return {key: round(median(run[key] for run in runs), 1) for key in runs[0]}


def start_up(masthead, repeats):
    helps = [masthead("--help").seconds for _ in range(repeats)]
    starts = []
    for _ in range(repeats):
        masthead("down")
        starts.append(masthead("up").seconds)
    return {"help_seconds": round(median(helps), 2), "up_seconds": round(median(starts), 1)}


def slow_engine(masthead, rig, corpora):
    """The first run meets the slow engine. The two after it are the later runs."""
    with harness.rig(corpora, time_scale=10) as slow:
        engines = {"RETRIEVER": "tavily,searx", "TAVILY_BASE_URL": slow.url, "SEARX_URL": rig.url}
        runs = [timed_run(masthead, rig, 3, keeping_ledger=n > 0, **engines) for n in range(3)]
    later = medians(runs[1:])
    return {
        "first_seconds": round(runs[0]["seconds"], 1),
        "later_seconds": later["seconds"],
        "later_searches_on_fallback": later["searches"],
    }


def main():
    parser = data.parser(__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", nargs="+", metavar="TRIAL")
    options = parser.parse_args()
    corpora, repeats = harness.corpora(options.data), range(options.repeats)
    with (
        tempfile.TemporaryDirectory() as folder,
        harness.rig(corpora) as rig,
        harness.installation(folder, rig.environment()) as masthead,
    ):

        def sections(count, depth="standard"):
            found = medians([timed_run(masthead, rig, count, depth=depth) for _ in repeats])
            return found | {"worker_mb": harness.peak_megabytes(masthead.stack.running()["worker"])}

        masthead("up")
        time.sleep(5)  # A worker that is up has also warmed its fonts.
        plan = {
            "3_sections": lambda: sections(3),
            "quick": lambda: sections(3, "quick"),
            "6_sections": lambda: sections(6),
            "slow_engine": lambda: slow_engine(masthead, rig, corpora),
            "start_up": lambda: start_up(masthead, options.repeats),
        }
        results = {name: plan[name]() for name in options.only or plan}
    harness.show_trials(results)


if __name__ == "__main__":
    main()
