"""How many of a topic's gold facts reach the writers, and where the others are lost."""

import json
import os
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean

from benchmarks import data, harness, responder, speed
from benchmarks.rig.corpus import Corpus, Doc
from benchmarks.rig.recall import carried
from benchmarks.rig.text import count_tokens

SECTIONS = 3
CHUNK_WORDS = 120
PROMPTS = "RECALL_PROMPTS"  # Names the file in which the rig notes what the writers are shown.
LOSSES = ("not_selected", "not_fetched", "not_found", "in_no_page")


def respond(request):
    """The usual responder, which also notes the passages that it was given to write from."""
    answer = responder.respond(request)
    if answer["label"] in {"draft", "revise"}:
        shown = responder.passages(request["messages"][-1]["content"])
        with open(os.environ[PROMPTS], "a", encoding="utf-8") as noted:  # noqa: PTH123
            print(json.dumps([answer["label"], list(shown.values())]), file=noted)
    return answer


def chunked(corpus):
    return Corpus(
        Doc(f"{doc.id}-{start}", doc.host, "", " ".join(words[start : start + CHUNK_WORDS]))
        for doc in corpus.docs.values()
        for words in [doc.text.split()]
        for start in range(0, len(words), CHUNK_WORDS)
    )


def plain_bm25(chunks, question, tokens):
    """The best chunks of the whole web for the question as it stands, up to so many tokens."""
    chosen = []
    for chunk, _ in chunks.search(question):
        tokens -= count_tokens(chunk.text)
        if tokens < 0:
            break
        chosen.append(chunk.text)
    return chosen


def trial(masthead, rig, corpus, chunks, topic, depth):
    question, facts = topic["topic"], [fact["statement"] for fact in topic["facts"]]
    noted = Path(os.environ[PROMPTS])
    noted.write_text("")
    speed.empty_caches(masthead)
    rig.reset()
    run_id = f"recall-{depth}-{topic['number']}"
    options = ["--id", run_id, "--sections", SECTIONS, "--depth", depth, "--format", "md"]
    result = masthead("run", question, *options, timeout=900)
    harness.quiet(masthead)
    sections = masthead.report(run_id)["sections"] if result.code in {0, 3} else []

    def held_by(texts):
        return carried(facts, question, "\n".join(texts))

    def pages(addresses):
        ids = {address.rpartition("/")[2] for address in addresses}
        return [corpus.docs[each].text for each in sorted(ids & corpus.docs.keys())]

    prompts = [json.loads(line) for line in noted.read_text().splitlines()]
    shown = [text for _, texts in prompts for text in texts]
    drafted = [text for label, texts in prompts if label == "draft" for text in texts]
    listed = masthead.sql("SELECT value->'urls' FROM records WHERE key LIKE 'snippets-%%'")
    stages = {
        "reached": held_by(shown),
        "not_selected": held_by(pages(request["label"] for request in rig.requests("page"))),
        "not_fetched": held_by(pages(url for (urls,) in listed for url in urls)),
        "not_found": held_by(pages(topic["doc_ids"])),
    }
    budget = sum(map(count_tokens, shown))
    tokens = Counter()
    for request in rig.requests("chat"):
        tokens[request["label"]] += request["tokens_in"]
    return {
        "fates": [
            next((stage for stage, held in stages.items() if held[n]), "in_no_page")
            for n in range(len(facts))
        ],
        "first_drafts": held_by(drafted),
        "bm25": held_by(plain_bm25(chunks, question, budget)),
        "passage_tokens": budget,
        "tokens": tokens,
        "pages": len(rig.requests("page")),
        "lacks_a_section": sum(section["role"] == "body" for section in sections) < SECTIONS,
    }


def summary(trials):
    fates = Counter(fate for each in trials for fate in each["fates"])
    return {
        "recall": round(fates["reached"] / fates.total(), 3),
        "in_first_drafts": round(mean(held for t in trials for held in t["first_drafts"]), 3),
        "plain_bm25": round(mean(held for each in trials for held in each["bm25"]), 3),
        "facts": fates.total(),
        **{loss: fates[loss] for loss in LOSSES},
        "pages": round(mean(each["pages"] for each in trials)),
        "passage_tokens": round(mean(each["passage_tokens"] for each in trials)),
        "tokens_in": round(mean(each["tokens"].total() for each in trials)),
        "most_tokens_in": max(each["tokens"].total() for each in trials),
        "lacking_a_section": sum(each["lacks_a_section"] for each in trials),
    }


def main():
    parser = data.parser(__doc__)
    parser.add_argument("--depth", nargs="+", default=["standard", "deep"])
    parser.add_argument("--every", type=int, default=1, help="take only every Nth topic")
    options = parser.parse_args()
    docs = options.data / "web_wild" / "docs.jsonl.gz"
    rows = data.rows(docs.with_name("topics.jsonl.gz"))
    topics = [row | {"number": n} for n, row in enumerate(rows)][:: options.every]
    corpus = Corpus.load([docs])
    chunks, results = chunked(corpus), {}
    with tempfile.TemporaryDirectory() as folder:
        os.environ[PROMPTS] = str(Path(folder) / "prompts.jsonl")
        with (
            harness.rig([docs], time_scale=0.02, responder=f"{__file__}:respond") as rig,
            harness.installation(folder, rig.environment()) as masthead,
        ):
            masthead("up")
            for depth in options.depth:
                trials = []
                for topic in topics:
                    trials.append(found := trial(masthead, rig, corpus, chunks, topic, depth))
                    print(
                        f"{depth} {topic['number']}: tokens in {found['tokens'].total()}", end=" "
                    )
                    print(dict(found["tokens"]), flush=True)
                    for fact, fate in zip(topic["facts"], found["fates"], strict=True):
                        if fate != "reached":
                            print(f"  {fate.replace('_', ' ')}: {fact['statement'][:90]}")
                results[depth] = summary(trials)
    names = list(next(iter(results.values())))
    table = [[name, *(found[name] for found in results.values())] for name in names]
    data.show(["", *results], table, results)


if __name__ == "__main__":
    main()
