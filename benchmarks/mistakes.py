"""The errors that writers really make, and a trial of the whole check on some of them.

Each uses a figure that the passages do give, but for something else. Code can seldom stop these.
"""

import asyncio
import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from benchmarks.support import fact_checker_on
from masthead.checking.claims import check_draft
from masthead.models.draft import Draft
from masthead.models.evidence import Excerpt

NUMBER = re.compile(r"(?<![A-Za-z\d.])(?<![A-Za-z]-)\d+(?:,\d{3})*(?:\.\d+)?")


class Trial(NamedTuple):
    draft: Draft
    evidence: Mapping[str, Excerpt]
    errors: Mapping[int, str]  # The kind of each wrong statement, by its id. The rest are true.


def value_of(written: str) -> float:
    return float(written.replace(",", ""))


def is_a_year(written: str) -> bool:
    return bool(re.fullmatch(r"(?:19|20)\d\d", written))


def lookalike(written: str, text: str, avoid: str, chance: random.Random) -> str:
    """Another number of `text` that could be taken for this one, and that `avoid` lacks."""
    taken = [value_of(each) for each in NUMBER.findall(avoid)]
    options = [
        other
        for other in dict.fromkeys(NUMBER.findall(text))
        if is_a_year(other) == is_a_year(written) and ("." in other) == ("." in written)
        if value_of(written) / 10 < value_of(other) < value_of(written) * 10
        if value_of(other) not in taken
        if is_a_year(other) or abs(value_of(other) / value_of(written) - 1) > 0.05
    ]
    return chance.choice(options) if options else ""


def worked_out(expression: str) -> float | None:
    """By Python itself, so that the errors owe nothing to the code that is being measured."""
    code = re.sub(r"[$,]", "", expression).replace("[", "(").replace("]", ")")
    if not re.fullmatch(r"[\d. ()+/-]+(?:\*[\d. ()+/-]+)*", code):
        return None
    try:
        return float(eval(code, {"__builtins__": {}}))
    except (ArithmeticError, SyntaxError, TypeError):
        return None


def with_wrong_operand(
    sentence: str, expression: str, passages: str, chance: random.Random
) -> tuple[str, str] | None:
    """The sentence and its sum, with one input from the wrong place and the arithmetic right."""
    inputs = [each for each in NUMBER.findall(expression) if len(each) > 2 and each != "100"]
    if not (inputs and (before := worked_out(expression))):
        return None
    old = chance.choice(inputs)
    new = lookalike(old, passages, expression, chance)
    changed = NUMBER.sub(lambda found: new if found[0] == old else found[0], expression)
    if not (new and (after := worked_out(changed))) or after * before < 0:
        return None
    for found in NUMBER.finditer(sentence):
        stated, places = value_of(found[0]), len(found[0].partition(".")[2])
        for scale in (1, 100, 1e-4):
            is_result = abs(abs(before) * scale - stated) <= 0.51 * 10**-places and stated
            if is_result and (result := f"{abs(after) * scale:,.{places}f}") != found[0]:
                return sentence[: found.start()] + result + sentence[found.end() :], changed
    return None


def with_fact_checker(model: str, trials: Sequence[Trial]) -> dict[str, float]:
    """Checks each draft as a run does, and lists the verdicts that were wrong."""
    checker = fact_checker_on(model)

    async def check_all() -> list[Draft]:
        checks = (checker.check(check_draft(t.draft, t.evidence), t.evidence) for t in trials)
        return await asyncio.gather(*checks)

    counts = Counter[str]()
    for trial, draft in zip(trials, asyncio.run(check_all()), strict=True):
        for claim in (statement for statement in draft.statements if statement.is_claim):
            kind = "errors" if claim.id in trial.errors else "true"
            stopper = "code" if claim.fault else "model" if claim.doubt else "nobody"
            if not (claim.fault or claim.fact_checked):
                raise SystemExit(f"A claim got no verdict. {checker.trouble}")
            counts.update([kind, f"{kind} {stopper}"])
            if (stopper == "nobody") == (kind == "errors"):
                said = f"{claim.text} {claim.calculations or ''}\n  {claim.fault or claim.doubt}"
                print(
                    f"{trial.errors.get(claim.id, 'true')}, stopped by {stopper}: {said}".rstrip()
                )
    stopped = {
        f"{kind}_stopped_by_{stopper}": counts[f"{kind} {stopper}"]
        for kind in ("errors", "true")
        for stopper in ("code", "model")
    }
    return {"errors": counts["errors"], "true": counts["true"], **stopped}
