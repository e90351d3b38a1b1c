"""Checks arithmetic over real financial tables: right, and with a wrong result, scale or input."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from benchmarks.data import parser, rows, show
from benchmarks.drafts import HALVES, verdict_of
from benchmarks.mistakes import Trial, lookalike, with_fact_checker, with_wrong_operand
from masthead.checking.claims import check_draft
from masthead.drafts.markup import parse_draft
from masthead.models.draft import Statement
from masthead.models.evidence import Excerpt
from masthead.reading.layout.tables import table_text
from masthead.reading.passages import Block, make_reading

SCALES = ("thousand", "million", "billion")
MISTAKES = ("operand", "row", "column")
FIRMS = ("Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Pine")
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


def evidence_of(row: dict[str, Any], title: str = "Annual report") -> dict[str, Excerpt]:
    """The table and its paragraphs, cut into passages as any document is."""
    text = "\n\n".join([*row["paragraphs"], table_text(row["table"], None)])
    reading = make_reading([Block(text)], kind="document", title=title)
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


def claims(
    row: dict[str, Any], question: dict[str, Any], chance: random.Random
) -> Iterator[tuple[str, str, str]]:
    """The question turned into its answer, rightly and wrongly: the kind, the text and its sum."""
    subject = re.sub(
        r"(?i)^what (?:is|was|are|were) |[?.](?= |$)", "", question["question"].strip()
    )
    if question["answer_type"] == "arithmetic":
        working, told = question["derivation"], dict(results(question, chance))
        yield from ((kind, f"{subject} was {result}", working) for kind, result in told.items())
        cells = " ".join(cell for line in row["table"] for cell in line)
        if wrong := with_wrong_operand(told["right"], working, cells, random.Random(subject)):
            yield "operand", f"{subject} was {wrong[0]}", wrong[1]
    elif question["answer_type"] == "span" and re.match(
        "What (?:is|was|were)", question["question"]
    ):
        yield from _copied(row["table"], subject, question["answer"][0], question["scale"])


def _copied(
    table: list[list[str]], subject: str, answer: str, scale: str
) -> Iterator[tuple[str, str, str]]:
    """An answer that is one cell, and others from its column and its row."""
    places = [
        (r, c) for r, line in enumerate(table) for c, cell in enumerate(line) if cell == answer
    ]
    if len(places) != 1 or not (digits := re.fullmatch(r"\$?([\d,.]{3,})", answer)):
        return
    ((r, c),) = places
    unit = "%" if scale == "percent" else f" {scale}".rstrip()
    yield "copied", f"{subject} was {digits[1]}{unit}", ""
    for kind, cells in (("row", [line[c] for line in table]), ("column", table[r][1:])):
        if other := lookalike(digits[1], " ".join(cells), answer, random.Random(subject)):
            yield kind, f"{subject} was {other}{unit}", ""


def markup(text: str, working: str, own: dict[str, Excerpt], shown: list[str]) -> str:
    """It cites the passages that have the digits of its inputs, or of its figure."""
    inputs = set(_NUMBER.findall(working) or _NUMBER.findall(text)[-1:])
    labels = [
        f"[{shown.index(name) + 1}]"
        for name, excerpt in own.items()
        if inputs.intersection(_NUMBER.findall(excerpt.passage.text))
    ]
    return f"- {text} {''.join(labels)} {working and f'[calc: {working}]'}"


def checked(text: str, working: str, evidence: dict[str, Excerpt]) -> Statement:
    written = markup(text, working, evidence, list(evidence))
    return check_draft(parse_draft(written, list(evidence)), evidence).statements[0]


def trials(tables: list[dict[str, Any]], errors: int, chance: random.Random) -> Iterator[Trial]:
    """As many true claims as mistakes, each on a table of its own, in drafts of ten."""
    picked = []
    for row in chance.sample(tables, len(tables)):
        kinds = ("right", "copied") if len(picked) % 2 else MISTAKES
        found = [c for q in row["questions"] for c in claims(row, q, chance) if c[0] in kinds]
        picked += [(row, *chance.choice(found))] if found else []
    picked = chance.sample(picked[: 2 * errors], len(picked[: 2 * errors]))
    for start in range(0, len(picked), len(FIRMS)):
        evidence: dict[str, Excerpt] = {}
        written, wrong = [], {}
        for firm, (row, kind, text, working) in zip(FIRMS, picked[start:], strict=False):
            evidence |= (own := evidence_of(row, f"{firm}'s annual report"))
            written.append(markup(f"At {firm}, {text}", working, own, list(evidence)))
            wrong |= {len(written): kind} if kind in MISTAKES else {}
        yield Trial(parse_draft("\n".join(written), list(evidence)), evidence, wrong)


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
        "mistakes": sum(counts[kind] for kind in MISTAKES),
        "mistakes_caught": share("wrong", *MISTAKES),
    }


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--seed", type=int, default=0, help="picks the errors")
    options.add_argument("--misses", choices=HALVES, help="list that half's other verdicts")
    options.add_argument("--model", help="add the Fact Checker on this provider:model")
    options.add_argument("--errors", type=int, default=50, help="how many mistakes to show it")
    arguments = options.parse_args()
    chance = random.Random(arguments.seed)
    tables = rows(arguments.data / "tables_tatqa" / "tables.jsonl.gz")
    if arguments.model:
        found = with_fact_checker(arguments.model, list(trials(tables, arguments.errors, chance)))
        show(["claims", "count"], list(found.items()), found)
        return
    counts: dict[str, Counter[str]] = {half: Counter() for half in HALVES}
    for place, row in enumerate(tables):
        half, evidence = HALVES[place % 2], evidence_of(row)
        for kind, text, working in (c for q in row["questions"] for c in claims(row, q, chance)):
            claim = checked(text, working, evidence)
            verdict = verdict_of(claim)
            counts[half].update([kind, f"{kind} {verdict}"])
            expected = "holds" if kind in ("right", "copied", *MISTAKES) else "wrong"
            if arguments.misses == half and verdict != expected:
                print(
                    f"table {place}, {kind}, {verdict}: {text} {working}\n  {claim.fault}".rstrip()
                )
    counts["all"] = sum(counts.values(), Counter())
    summary = figures_of(counts["all"])
    table = [[half, *figures_of(each).values()] for half, each in counts.items()]
    show(["tables", *(key.replace("_", " ") for key in summary)], table, summary)


if __name__ == "__main__":
    main()
