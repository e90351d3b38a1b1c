"""Has the configured model write short reports from the rig's web, and scores them.

Models come from the environment, as for `masthead run`. With none set, the embedded one is used.
"""

import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks import data, harness
from masthead.checking.grounding import is_grounded
from masthead.drafts.mending import is_lead_in
from masthead.models.draft import Draft
from masthead.settings.loading import ACCESS_VARIABLES, MODEL_VARIABLES
from masthead.wording import letters

RUNS = ("Abraham Lincoln:quick", "Liechtenstein:quick", "Liechtenstein:deep")
SEARCH_SETTINGS = ("RETRIEVER", "TAVILY_BASE_URL", "TAVILY_API_KEY", "MASTHEAD_ALLOW_HOSTS")


def drafted_by_the_model(masthead, run_id):
    """The sentences of its first drafts."""
    drafts = masthead.sql(
        "SELECT value FROM records WHERE run_id = %s AND key IN "
        "(SELECT envelope->'context'->>'draft' FROM messages "
        "WHERE run_id = %s AND envelope->>'type' = 'proposal')",
        run_id,
        run_id,
    )
    statements = (s for (draft,) in drafts for s in Draft.model_validate(draft).statements)
    return [s.text for s in statements if s.is_claim and not is_lead_in(s)]


def score(report, topic, drafted):
    passages = {passage["id"]: passage["text"] for passage in report["passages"]}
    claims = report["claims"]
    everything = list(passages.values())
    unbacked = [
        claim["text"]
        for claim in claims
        if claim["status"] != "derived"
        and not is_grounded(claim["text"], [passages[p] for p in claim["passages"]] or everything)
    ]
    written = letters(" ".join(claim["text"] for claim in claims))
    recalled = [
        any(letters(answer) in written for answer in fact["answers"] if letters(answer))
        for fact in topic["facts"]
    ]
    kept = Counter(map(letters, drafted)) & Counter(letters(claim["text"]) for claim in claims)
    return {
        "status": report["status"],
        "drafted": len(drafted),
        "published": len(claims),
        "kept": round(kept.total() / len(drafted), 2) if drafted else None,
        "removed_share": round(len(report["removed"]) / (len(claims) + len(report["removed"])), 2),
        "figures_without_passage": len(unbacked),
        "gold_recall": round(sum(recalled) / len(recalled), 2),
        "tokens_in": report["usage"]["tokens_in"],
        "tokens_out": report["usage"]["tokens_out"],
    }


def main():
    parser = data.parser(__doc__)
    parser.add_argument("--runs", nargs="+", default=RUNS, metavar="TOPIC:DEPTH")
    parser.add_argument("--out", type=Path, help="keep the reports in this folder")
    parser.add_argument("--upstream", metavar="URL", help="put this chat server behind the rig")
    options = parser.parse_args()
    web = options.data / "web_wiki_en"
    topics = {row["topic"].lower(): row for row in data.rows(web / "topics.jsonl.gz")}
    names = {*ACCESS_VARIABLES, *MODEL_VARIABLES.values()}
    models = {name: value for name, value in os.environ.items() if name in names}
    results = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        harness.rig([web / "docs.jsonl.gz"], upstream=options.upstream) as rig,
    ):
        search = {name: rig.environment()[name] for name in SEARCH_SETTINGS}
        if options.upstream:
            models |= dict.fromkeys(["OPENAI_BASE_URL", "MASTHEAD_LOCAL_URL"], f"{rig.url}/v1")
        with harness.installation(folder, models | search) as masthead:
            for number, run in enumerate(options.runs):
                topic, _, depth = run.rpartition(":")
                run_id, size = f"quality-{number}", ["--sections", 2, "--words", 400]
                command = ["run", topic, "--id", run_id, "--depth", depth, "--fresh", *size]
                result = masthead(*command, "--project", run_id, timeout=7200)
                if result.code not in (0, 3):
                    raise SystemExit(result.err)
                drafted = drafted_by_the_model(masthead, run_id)
                found = score(masthead.report(run_id), topics[topic.lower()], drafted)
                results[run] = found | {"seconds": round(result.seconds)}
                if options.out:
                    shutil.copytree(Path(folder, "outputs"), options.out, dirs_exist_ok=True)
    columns = list(next(iter(results.values())))
    data.show(
        ["Run", *columns], [[run, *found.values()] for run, found in results.items()], results
    )


if __name__ == "__main__":
    main()
