"""Checks a strong writer's true drafts, as they are and with one figure invented or misplaced.

The changing shares no code with the checks, so that they cannot agree by construction.
"""

import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

from benchmarks.data import parser, rows, show
from benchmarks.mistakes import (
    NUMBER,
    Trial,
    is_a_year,
    lookalike,
    with_fact_checker,
    with_wrong_operand,
)
from masthead.checking.claims import check_draft
from masthead.drafts.markup import parse_draft
from masthead.models.draft import Draft, Statement
from masthead.models.evidence import Excerpt, Passage, Source

HALVES = ("tuning", "held out")
_DIGITS = re.compile(r"\d+(?:\.\d+)?")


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
    for found in NUMBER.finditer(text):
        options = [
            found[0][:place] + digit + found[0][place + 1 :]
            for place, old in enumerate(found[0])
            for digit in "123456789"
            if old.isdigit() and digit != old
        ]
        if new := [option for option in options if not is_given(option, given)]:
            yield text[: found.start()] + chance.choice(new) + text[found.end() :]


def verdict_of(statement: Statement) -> str:
    return "wrong" if statement.fault else "unsure" if statement.unplaced else "holds"


def mistakes(
    true: Statement, evidence: dict[str, Excerpt], chance: random.Random
) -> Iterator[tuple[str, Statement]]:
    """The claim with a figure of another row, year or subject, or with a wrong operand."""
    cited = " ".join(evidence[name].passage.text for name in true.passages)
    others = " ".join(e.passage.text for name, e in evidence.items() if name not in true.passages)
    for found in NUMBER.finditer(true.text):
        if len(found[0]) < 2 or found[0] not in NUMBER.findall(cited):
            continue
        kinds = {"year": cited} if is_a_year(found[0]) else {"row": cited, "subject": others}
        for kind, text in kinds.items():
            if other := lookalike(found[0], text, true.text, chance):
                changed = true.text[: found.start()] + other + true.text[found.end() :]
                yield kind, true.but(text=changed)
    if len(true.calculations) == 1 and (
        wrong := with_wrong_operand(true.text, true.calculations[0], cited, chance)
    ):
        yield "operand", true.but(text=wrong[0], calculations=wrong[1:])


def rewritten(draft: Draft, *changed: Statement) -> Draft:
    by_id = {statement.id: statement for statement in changed}
    return draft.but(statements=tuple(by_id.get(s.id, s) for s in draft.statements))


def trials(written: list[dict[str, Any]], errors: int, chance: random.Random) -> Iterator[Trial]:
    """Every draft once, with that many mistakes among them all."""
    drafts = [(parse_draft(row["markdown"], list(e := evidence_of(row))), e) for row in written]
    options = [
        (place, *chance.choice(found))
        for place, (draft, evidence) in enumerate(drafts)
        for statement in draft.statements
        if (found := list(mistakes(statement, evidence, chance)))
    ]
    chosen = chance.sample(options, min(errors, len(options)))
    for place, (draft, evidence) in enumerate(drafts):
        own = {statement: kind for at, kind, statement in chosen if at == place}
        yield Trial(rewritten(draft, *own), evidence, {s.id: kind for s, kind in own.items()})


def measure(row: dict[str, Any], chance: random.Random, *, misses: bool) -> Counter[str]:
    evidence = evidence_of(row)
    written = parse_draft(row["markdown"], list(evidence))
    started = time.process_time()
    checked = check_draft(written, evidence)
    counts = Counter({"drafts": 1, "ms": round(1000 * (time.process_time() - started))})
    seen = " ".join([row["markdown"], *(f"{p['source']} {p['text']}" for p in row["passages"])])
    given = set(map(float, _DIGITS.findall(re.sub(r"(?<=\d),(?=\d{3})|\[\d+\]", "", seen))))
    for place, true in enumerate(checked.statements):
        original = written.statements[place]
        counts.update(["true", f"true {verdict_of(true)}"])
        counts["lost"] += len(set(original.passages) - set(true.passages))
        if misses and verdict_of(true) != "holds":
            print(f"true, {verdict_of(true)}: {true.text}\n  {true.fault}".rstrip())
        for text in () if true.fault else changes(true.text, given, chance):
            changed = check_draft(rewritten(written, original.but(text=text)), evidence).statements[
                place
            ]
            counts.update(["changed", f"changed {verdict_of(changed)}"])
            if misses and not changed.fault:
                print(f"changed, {verdict_of(changed)}: {text}\n  from: {true.text}")
        for _, mistaken in () if true.fault else mistakes(original, evidence, random.Random(place)):
            changed = check_draft(rewritten(written, mistaken), evidence).statements[place]
            counts.update(["mistaken", f"mistaken {verdict_of(changed)}"])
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
        "mistakes": counts["mistaken"],
        "mistakes_caught": share("mistaken", "wrong"),
        "ms_a_draft": round(counts["ms"] / max(1, counts["drafts"])),
    }


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--seed", type=int, default=0, help="picks the changes")
    options.add_argument("--misses", choices=HALVES, help="list that half's other verdicts")
    options.add_argument("--model", help="add the Fact Checker on this provider:model")
    options.add_argument("--errors", type=int, default=50, help="how many mistakes to show it")
    arguments = options.parse_args()
    chance = random.Random(arguments.seed)
    written = rows(arguments.data / "written" / "drafts.jsonl.gz")
    if arguments.model:
        found = with_fact_checker(arguments.model, list(trials(written, arguments.errors, chance)))
        show(["claims", "count"], list(found.items()), found)
        return
    counts: dict[str, Counter[str]] = {half: Counter() for half in HALVES}
    for place, row in enumerate(written):
        half = HALVES[place % 2]
        counts[half] += measure(row, chance, misses=arguments.misses == half)
    counts["all"] = sum(counts.values(), Counter())
    summary = figures_of(counts["all"])
    table = [[half, *figures_of(each).values()] for half, each in counts.items()]
    show(["drafts", *(key.replace("_", " ") for key in summary)], table, summary)


if __name__ == "__main__":
    main()
