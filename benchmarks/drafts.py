"""Can a strong writer live with the checks? Its true drafts, and each with one figure changed.

The changing shares no code with the checks, so that they cannot agree by construction.
"""

import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

from benchmarks.data import parser, rows, show
from masthead.checking.claims import check_draft
from masthead.drafts.markup import parse_draft
from masthead.models.draft import Draft, Statement
from masthead.models.evidence import Excerpt, Passage, Source

HALVES = ("tuning", "held out")
_DIGITS = re.compile(r"\d+(?:\.\d+)?")
_NUMBER = re.compile(r"(?<![A-Za-z\d.])(?<![A-Za-z]-)\d+(?:,\d{3})*(?:\.\d+)?")


def evidence_of(row: dict[str, Any]) -> dict[str, Excerpt]:
    """The passages in the order of their labels, with all that the prompt said of their sources."""
    evidence = {}
    for shown in sorted(row["passages"], key=lambda passage: passage["label"]):
        title, _, query = shown["source"].partition(", the result of: ")
        source = Source(id=shown["source"], title=title, query=query, retrieved_at="")
        passage = Passage(id=str(shown["label"]), source=source.id, text=shown["text"])
        evidence[passage.id] = Excerpt(passage=passage, source=source)
    return evidence


def is_given(written: str, given: set[float]) -> bool:
    """As it stands or, if it has three digits or more, rounded in some scale."""
    value, digits = float(written.replace(",", "")), re.sub(r"\D", "", written).lstrip("0")
    rounded = {f"{each:.{len(digits) - 1}e}"[: len(digits) + 1].replace(".", "") for each in given}
    return value in given or (len(digits) > 2 and digits in rounded)


def changes(text: str, given: set[float], chance: random.Random) -> Iterator[str]:
    """For each figure in digits, the text with one digit of it changed to make a new number."""
    for found in _NUMBER.finditer(text):
        options = [
            found[0][:place] + digit + found[0][place + 1 :]
            for place, old in enumerate(found[0])
            for digit in "123456789"
            if old.isdigit() and digit != old
        ]
        if new := [option for option in options if not is_given(option, given)]:
            yield text[: found.start()] + chance.choice(new) + text[found.end() :]


def verdict_of(statement: Statement) -> str:
    is_unsure = statement.needs_quote or statement.unplaced
    return "wrong" if statement.fault else "unsure" if is_unsure else "holds"


def rewritten(draft: Draft, place: int, text: str) -> Draft:
    statements = list(draft.statements)
    statements[place] = statements[place].but(text=text)
    return draft.but(statements=tuple(statements))


def measure(row: dict[str, Any], chance: random.Random, *, misses: bool) -> Counter[str]:
    evidence = evidence_of(row)
    written = parse_draft(row["markdown"], list(evidence))
    started = time.process_time()
    checked = check_draft(written, evidence)
    counts = Counter({"drafts": 1, "ms": round(1000 * (time.process_time() - started))})
    seen = " ".join([row["markdown"], *(f"{p['source']} {p['text']}" for p in row["passages"])])
    given = set(map(float, _DIGITS.findall(re.sub(r"(?<=\d),(?=\d{3})|\[\d+\]", "", seen))))
    for place, true in enumerate(checked.statements):
        counts.update(["true", f"true {verdict_of(true)}"])
        counts["lost"] += len(set(written.statements[place].passages) - set(true.passages))
        if misses and verdict_of(true) != "holds":
            print(f"true, {verdict_of(true)}: {true.text}\n  {true.fault}".rstrip())
        for text in () if true.fault else changes(true.text, given, chance):
            changed = check_draft(rewritten(written, place, text), evidence).statements[place]
            counts.update(["changed", f"changed {verdict_of(changed)}"])
            if misses and not changed.fault:
                print(f"changed, {verdict_of(changed)}: {text}\n  from: {true.text}")
    return counts


def figures_of(counts: Counter[str]) -> dict[str, float]:
    def share(kind: str, verdict: str) -> float:
        return round(counts[f"{kind} {verdict}"] / max(1, counts[kind]), 4)

    return {
        "statements": counts["true"],
        "true_failed": share("true", "wrong"),
        "true_unsure": share("true", "unsure"),
        "citations_lost": counts["lost"],
        "changes": counts["changed"],
        "changed_caught": share("changed", "wrong"),
        "changed_unsure": share("changed", "unsure"),
        "ms_a_draft": round(counts["ms"] / max(1, counts["drafts"])),
    }


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--seed", type=int, default=0, help="picks the changes")
    options.add_argument("--misses", choices=HALVES, help="list that half's other verdicts")
    arguments = options.parse_args()
    chance = random.Random(arguments.seed)
    counts: dict[str, Counter[str]] = {half: Counter() for half in HALVES}
    for place, row in enumerate(rows(arguments.data / "written" / "drafts.jsonl.gz")):
        half = HALVES[place % 2]
        counts[half] += measure(row, chance, misses=arguments.misses == half)
    counts["all"] = sum(counts.values(), Counter())
    summary = figures_of(counts["all"])
    table = [[half, *figures_of(each).values()] for half, each in counts.items()]
    show(["drafts", *(key.replace("_", " ") for key in summary)], table, summary)


if __name__ == "__main__":
    main()
