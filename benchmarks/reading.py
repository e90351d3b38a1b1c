"""How a run's time, memory and histories grow with the number of documents that it reads."""

import tempfile
import time

from benchmarks import data, harness

QUESTION = "What do these articles say of performance, cost and risk?"
WORDS = 250  # In each document, so that 1,000 of them fit the default budget.


def documents(folder, texts, count):
    folder.mkdir()
    words = " ".join(texts).split()
    for n in range(count):
        start = n * WORDS % (len(words) - WORDS)
        text = " ".join(words[start : start + WORDS])
        (folder / f"{n}.txt").write_text(f"Article {n}. {text}", encoding="utf-8")
    return folder


def trial(rig, texts, count):
    with (
        tempfile.TemporaryDirectory() as home,
        harness.installation(home, rig.environment()) as masthead,
    ):
        folder = documents(masthead.folder / "documents", texts, count)
        masthead("up")
        rig.reset()
        options = ["--id", "many", "--sections", 3, "--format", "md", "--docs", folder, "--no-web"]
        started = time.monotonic()
        result = masthead("run", QUESTION, *options, timeout=3000)
        seconds = time.monotonic() - started
        if result.code not in {0, 3}:
            raise SystemExit(result.err)
        histories = masthead.histories(sealed=True)
        return {
            "seconds": round(seconds, 1),
            "worker_mb": harness.peak_megabytes(masthead.stack.running()["worker"]),
            "sources_read": masthead.report("many")["sources_read"],
            "reader_calls": len(rig.requests("chat", "read")),
            "most_events": max(len(each.events) for each in histories),
            "most_history_kb": max(sum(e.ByteSize() for e in h.events) for h in histories) // 1000,
        }


def main():
    parser = data.parser(__doc__)
    parser.add_argument("--documents", nargs="+", type=int, default=[100, 1000])
    options = parser.parse_args()
    texts = [row["text"] for row in data.rows(options.data / "haystack" / "docs.jsonl.gz")]
    with harness.rig(harness.corpora(options.data)[:1]) as rig:
        results = {f"{count}_documents": trial(rig, texts, count) for count in options.documents}
    harness.show_trials(results)


if __name__ == "__main__":
    main()
