"""How much of the sources a model reads, and how many gold facts reach the writers."""

import json
import os
import re
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean

from benchmarks import data, harness, responder, speed
from benchmarks.rig.recall import carried
from benchmarks.rig.text import count_tokens

SECTIONS = 3
PROMPTS = "RECALL_PROMPTS"  # Names the file in which the rig notes what the models are shown.
WRITERS = {"draft", "revise"}
CONTRACTS_QUESTION = "For each contract: its parties, governing law, effective date and term."


def respond(request):
    """The usual responder, which also notes the passages that it was shown."""
    answer = responder.respond(request)
    if answer["label"] in {"read", *WRITERS}:
        shown = responder.passages(request["messages"][-1]["content"])
        with open(os.environ[PROMPTS], "a", encoding="utf-8") as noted:  # noqa: PTH123
            print(json.dumps([answer["label"], list(shown.values())]), file=noted)
    return answer


def shown_in_a_run(masthead, rig, question, *options):
    """The passages that any model read, and those that a writer got, from the prompts."""
    noted = Path(os.environ[PROMPTS])
    noted.write_text("")
    speed.empty_caches(masthead)
    rig.reset()
    result = masthead(
        "run", question, "--sections", SECTIONS, "--format", "md", *options, timeout=1800
    )
    if result.code not in {0, 3}:
        print(f"No report for {question[:60]!r}: {result.err[-300:]}")
    harness.quiet(masthead)
    prompts = [json.loads(line) for line in noted.read_text().splitlines()]
    read = [text for _, texts in prompts for text in texts]
    return read, [text for label, texts in prompts if label in WRITERS for text in texts]


def letters(text):
    """A prompt shows a passage on one line, with bars round its rows and without footnote marks."""
    return re.sub(r"\[\d{1,3}\]|\W", "", text)


def share_read(masthead, read):
    """Of the text of all the sources that the run stored."""
    seen = set(map(letters, read))
    stored = [letters(text) for (text,) in masthead.sql("SELECT text FROM passages")]
    return sum(len(text) for text in stored if text in seen) / max(1, sum(map(len, stored)))


def measured(masthead, rig, read, facts_read, facts_reached):
    return {
        "facts_read": facts_read,
        "facts_reached": facts_reached,
        "text_read": share_read(masthead, read),
        "tokens_in": sum(request["tokens_in"] for request in rig.requests("chat")),
    }


def with_statements(masthead, rig, topic, *options):
    question, facts = topic["topic"], [fact["statement"] for fact in topic["facts"]]
    read, reached = shown_in_a_run(masthead, rig, question, *options)
    held = (carried(facts, question, "\n".join(texts)) for texts in (read, reached))
    return measured(masthead, rig, read, *held) | {
        "writers_tokens": sum(map(count_tokens, reached))
    }


def web_wild(masthead, rig, options):
    for topic in data.rows(options.data / "web_wild" / "topics.jsonl.gz")[:: options.every]:
        yield with_statements(masthead, rig, topic, "--depth", options.depth)


def haystack(masthead, rig, options):
    """The first topic of each stack of 100 articles."""
    folder = options.data / "haystack"
    topics = {row["stack"]: row for row in reversed(data.rows(folder / "topics.jsonl.gz"))}
    for doc in data.rows(folder / "docs.jsonl.gz"):
        (stack := masthead.folder / f"stack-{doc['stack']}").mkdir(exist_ok=True)
        (stack / f"{doc['id']}.txt").write_text(doc["text"], encoding="utf-8")
    for stack, topic in sorted(topics.items())[:: options.every]:
        yield with_statements(masthead, rig, topic, "--docs", f"stack-{stack}", "--no-web")


def contracts(masthead, rig, options):
    """A fact is a party's name, which counts if a passage has its first two words."""
    folder = options.data / "contracts"
    gold = data.rows(folder / "gold.jsonl.gz")
    names = [letters("".join(name.lower().split()[:2])) for row in gold for name in row["party"]]
    docs = ("--docs", folder / "files", "--no-web")
    read, reached = shown_in_a_run(masthead, rig, CONTRACTS_QUESTION, *docs)
    texts = (letters("".join(each).lower()) for each in (read, reached))
    yield measured(masthead, rig, read, *([name in text for name in names] for text in texts))


def filings(masthead, rig, options):
    """A fact is a gold page, which counts if more than half of its text was shown."""
    folder = options.data / "filings"
    for row in data.rows(folder / "questions.jsonl.gz")[:: options.every]:
        docs = ("--docs", folder / "files" / row["file"], "--no-web")
        read, reached = shown_in_a_run(masthead, rig, row["question"], *docs)
        pages = [
            [letters(text) for (text,) in masthead.sql(on_page, f"^page {number}\\y")]
            for on_page in ["SELECT text FROM passages WHERE locator ~ %s"]
            for number in row["pages"]
        ]
        held = (
            [2 * sum(len(t) for t in page if t in seen) > sum(map(len, page)) for page in pages]
            for seen in (set(map(letters, read)), set(map(letters, reached)))
        )
        yield measured(masthead, rig, read, *held)


SETS = {each.__name__: each for each in (web_wild, contracts, filings, haystack)}


def summary(trials):
    def share(name):
        counts = Counter(held for each in trials for held in each[name])
        return round(counts[True] / counts.total(), 3)

    return {
        "runs": len(trials),
        "facts": sum(len(each["facts_read"]) for each in trials),
        "facts_read": share("facts_read"),
        "facts_reached": share("facts_reached"),
        "text_read": round(mean(each["text_read"] for each in trials), 3),
        "tokens_in": round(mean(each["tokens_in"] for each in trials)),
    }


def main():
    parser = data.parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--depth", default="standard", help="of the runs on web_wild")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth question")
    options = parser.parse_args()
    options.data = options.data.resolve()
    docs, results = options.data / "web_wild" / "docs.jsonl.gz", {}
    with tempfile.TemporaryDirectory() as folder:
        os.environ[PROMPTS] = str(Path(folder) / "prompts.jsonl")
        with (
            harness.rig([docs], time_scale=0.02, responder=f"{__file__}:respond") as rig,
            harness.installation(folder, rig.environment()) as masthead,
        ):
            masthead("up")
            for name in options.only:
                trials = []
                for trial in SETS[name](masthead, rig, options):
                    trials.append(trial)
                    print(name, len(trials), summary([trial]), flush=True)
                results[name] = summary(trials)
    columns = list(next(iter(results.values())))
    table = [[name, *found.values()] for name, found in results.items()]
    data.show(["Set", *columns], table, results)


if __name__ == "__main__":
    main()
