"""Does a source support a claim? Balanced accuracy on five public sets of labelled pairs."""

import asyncio
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks.data import parser, rows, show
from masthead.checking import audit
from masthead.checking.citations import CitedSentence
from masthead.checking.support import assess
from masthead.providers.models.model_endpoints import name_of, provider_of
from masthead.reading.passages import Block, make_reading
from masthead.settings import loading
from masthead.text import digest
from starter.app.handover import LOCAL_URL
from starter.app.reports.fact_checking import FactChecking
from starter.services.stack import Stack

SETS = ("wice", "expertqa", "scifact", "citecheck_zh", "ragtruth")


class Pair(NamedTuple):
    claim: str
    source: str
    supported: bool

    @property
    def held_out(self) -> bool:
        """Thresholds were chosen on the other half. Pairs with one source stay together."""
        return int(digest(self.source), 16) % 2 == 1


Judge = Callable[[Sequence[Pair]], Sequence[bool]]


def code_layer(pairs: Sequence[Pair]) -> list[bool]:
    return [assess(pair.claim, [pair.source]).supported for pair in pairs]


def fact_checker_on(model: str) -> FactChecking:
    settings = loading.load()
    team, access = settings.team(model, web=False), settings.access()
    if provider_of(model) == "local":
        stack = Stack(settings.environment, print)
        served = stack.ensure_local_model(name_of(model), team.window_of(model))
        access = access.but(variables=access.variables | {LOCAL_URL: served.base_url})
    return FactChecking(team, access)


def with_fact_checker(model: str) -> Judge:
    """As `masthead check` does it: code first, then the model on whatever code leaves open."""
    checker = fact_checker_on(model)
    loop = asyncio.new_event_loop()

    def finding(pair: Pair) -> audit.Finding:
        page = make_reading([Block(pair.source)], kind="web", title="", url="source")
        return audit.judge(CitedSentence(text=pair.claim, urls=("source",)), {"source": page})

    def judge(pairs: Sequence[Pair]) -> list[bool]:
        findings = loop.run_until_complete(checker.review(list(map(finding, pairs))))
        if missed := sum(each.status == "unchecked" for each in findings):
            raise SystemExit(f"{missed} pairs went unjudged. {checker.trouble}")
        return [each.status == "supported" for each in findings]

    return judge


def load(data: Path, name: str, sample: int | None = None) -> list[Pair]:
    """All of a set, or the same `sample` of its pairs each time, half of them supported."""
    found = rows(data / f"support_{name}" / "pairs.jsonl.gz")
    pairs = [Pair(row["claim"], row["source"], row["supported"]) for row in found]
    if not sample:
        return pairs
    pairs.sort(key=lambda pair: digest(pair.claim))
    by_label = ([pair for pair in pairs if pair.supported == label] for label in (True, False))
    chosen = [pair for alike in by_label for pair in alike[: max(1, sample // 2)]]
    return sorted(chosen, key=lambda pair: digest(pair.source, pair.claim))  # Order tells nothing.


def balanced_accuracy(judged: Sequence[tuple[Pair, bool]]) -> float:
    right = [
        [verdict == label for pair, verdict in judged if pair.supported == label]
        for label in (True, False)
    ]
    return fmean(map(fmean, right)) if all(right) else float("nan")


def measure(judge: Judge, data: Path, sample: int | None = None) -> None:
    table = []
    summary = {}
    for name in SETS:
        pairs = load(data, name, sample)
        started = time.perf_counter()
        judged = list(zip(pairs, judge(pairs), strict=True))
        milliseconds = 1000 * (time.perf_counter() - started) / len(pairs)
        summary[name] = round(balanced_accuracy(judged), 4)
        if judge is code_layer:
            others = [[each for each in judged if each[0].held_out == h] for h in (False, True)]
        else:
            others = [list(zip(pairs, code_layer(pairs), strict=True))]
        table.append(
            [
                name,
                len(pairs),
                summary[name],
                *map(balanced_accuracy, others),
                f"{milliseconds:.1f}",
            ]
        )
    beside = ["tuning half", "held-out half"] if judge is code_layer else ["code alone"]
    show(["set", "pairs", "all", *beside, "ms a pair"], table, summary)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--sample", type=int, help="judge only this many pairs of each set")
    options.add_argument("--model", help="add the Fact Checker on this provider:model")
    arguments = options.parse_args()
    judge = with_fact_checker(arguments.model) if arguments.model else code_layer
    measure(judge, arguments.data, arguments.sample)


if __name__ == "__main__":
    main()
