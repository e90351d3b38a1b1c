"""Does right arithmetic over real financial tables pass, and a wrong result or scale fail?"""

import random
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from benchmarks.data import parser, rows, show
from benchmarks.drafts import HALVES, verdict_of
from masthead.checking.claims import check_draft
from masthead.drafts.markup import parse_draft
from masthead.models.draft import Statement
from masthead.models.evidence import Excerpt
from masthead.reading.layout.tables import table_text
from masthead.reading.passages import Block, make_reading

SCALES = ("thousand", "million", "billion")
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


def evidence_of(row: dict[str, Any]) -> dict[str, Excerpt]:
    """The table and its paragraphs, cut into passages as any document is."""
    text = "\n\n".join([*row["paragraphs"], table_text(row["table"], None)])
    reading = make_reading([Block(text)], kind="document", title="Annual report")
    return {each.id: Excerpt(passage=each, source=reading.source) for each in reading.passages}


def results(question: dict[str, Any], chance: random.Random) -> Iterator[tuple[str, str]]:
    """The gold result, one that is 5 to 50% off, and the gold digits in another scale."""
    answer, scale = Decimal(str(question["answer"])), question["scale"]
    unit = "%" if scale == "percent" else f" {scale}".rstrip()
    yield "right", f"{answer:,f}{unit}"
    error = max(abs(answer) * Decimal(chance.uniform(0.05, 0.5)), Decimal("0.02"))
    yield "result", f"{answer + chance.choice((-1, 1)) * error:,.2f}{unit}"
    if answer and scale in SCALES:
        yield "scale", f"{answer:,f} {chance.choice([s for s in SCALES if s != scale])}"
    elif answer and scale:
        yield "scale", f"{answer.scaleb(chance.choice((-2, 2))):,f}%"


def checked(question: dict[str, Any], result: str, evidence: dict[str, Excerpt]) -> Statement:
    """The question turned into its answer, citing the passages that have the inputs' digits."""
    subject = re.sub(
        r"(?i)^what (?:is|was|are|were) |[?.](?= |$)", "", question["question"].strip()
    )
    inputs = set(_NUMBER.findall(question["derivation"]))
    labels = [
        f"[{label}]"
        for label, excerpt in enumerate(evidence.values(), 1)
        if inputs.intersection(_NUMBER.findall(excerpt.passage.text))
    ]
    markup = f"- {subject} was {result} {''.join(labels)} [calc: {question['derivation']}]"
    return check_draft(parse_draft(markup, list(evidence)), evidence).statements[0]


def figures_of(counts: Counter[str]) -> dict[str, float]:
    def share(verdict: str, *kinds: str) -> float:
        tried = sum(counts[kind] for kind in kinds)
        return round(sum(counts[f"{kind} {verdict}"] for kind in kinds) / max(1, tried), 4)

    return {
        "derivations": counts["right"],
        "right_passed": round(1 - share("wrong", "right"), 4),
        "right_unsure": share("unsure", "right"),
        "wrong_caught": share("wrong", "result", "scale"),
        "result_caught": share("wrong", "result"),
        "scale_caught": share("wrong", "scale"),
        "wrong_unsure": share("unsure", "result", "scale"),
    }


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--seed", type=int, default=0, help="picks the errors")
    options.add_argument("--misses", choices=HALVES, help="list that half's other verdicts")
    arguments = options.parse_args()
    chance = random.Random(arguments.seed)
    counts: dict[str, Counter[str]] = {half: Counter() for half in HALVES}
    for place, row in enumerate(rows(arguments.data / "tables_tatqa" / "tables.jsonl.gz")):
        half, evidence = HALVES[place % 2], evidence_of(row)
        for question in (q for q in row["questions"] if q["answer_type"] == "arithmetic"):
            for kind, result in results(question, chance):
                claim = checked(question, result, evidence)
                verdict = verdict_of(claim)
                counts[half].update([kind, f"{kind} {verdict}"])
                if arguments.misses == half and verdict != ("wrong", "holds")[kind == "right"]:
                    said = f"{claim.text} [calc: {question['derivation']}]\n  {claim.fault}"
                    print(f"table {place}, {kind}, {verdict}: {said}".rstrip())
    counts["all"] = sum(counts.values(), Counter())
    summary = figures_of(counts["all"])
    table = [[half, *figures_of(each).values()] for half, each in counts.items()]
    show(["tables", *(key.replace("_", " ") for key in summary)], table, summary)


if __name__ == "__main__":
    main()
