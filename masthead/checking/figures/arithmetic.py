"""Redoes the arithmetic behind a derived figure, and keeps track of its scale."""

import ast
import math
import operator
import re
import statistics
from collections.abc import Callable, Sequence

from masthead.checking.figures.matching import OMITTED_SCALES, rounds_to
from masthead.checking.figures.quantities import Figure, read_figures, scale_of
from masthead.checking.figures.units import BARE, CURRENCIES, PERCENT, RATES, Unit
from masthead.checking.quotations import locate
from masthead.wording import fold

# What a value as written may have to be multiplied by: a million, for the 1200 of "$1,200m".
Scales = frozenset[float]
Finder = Callable[[Figure], Sequence[tuple[Figure, float]]]

_ONE: Scales = frozenset({1.0})
_LONGEST_EXPRESSION = 600
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
_FUNCTIONS: dict[str, Callable[[Sequence[float]], float]] = {
    **dict.fromkeys(("mean", "avg", "average"), statistics.fmean),
    **{"sum": math.fsum, "median": statistics.median, "min": min, "max": max},
    "abs": lambda values: abs(*values),
    "rank": lambda values: 1 + sum(value > values[0] for value in values),
}
_SYMBOL = re.compile(
    r"(\*\*|[-+*/^()\[\]×÷–（），]|(?<=[\d )])x(?=[\d (])|,(?!\d{3}(?!\d))"
    rf"|\b(?:{'|'.join(_FUNCTIONS)})\b)"
)
_PYTHON = {"^": "**", **dict(zip("×x÷–（）[]，", "**/-()(),", strict=True))}
_CALENDAR = frozenset({2, 4, 7, 12, 24, 30, 36, 52, 60, 90, 360, 365, 3600, 8760})
_LARGEST_ASSUMED = 12
_UNREADABLE = "cannot be worked out: use only figures, + - * / ^, brackets and the named functions"


class Miscalculated(Exception):
    """The message tells the Reviser what to mend."""


class Working:
    """One calculation, redone. `find` gives what an input may stand for, and in which scale."""

    def __init__(self, calculation: str, find: Finder, texts: Sequence[str] = ()) -> None:
        sides = re.split("[=≈]", calculation)
        self.expression = max(sides, key=lambda side: len(_SYMBOL.findall(side))).strip()
        self.inputs: list[str] = []
        self.assumed: list[str] = []  # Small factors that no passage gives.
        self._find = find
        self._held: list[Figure] = []
        self._is_ratio, self._per = False, 0.0  # A rate may be worked out per 100, or per 10,000.
        if counted := re.fullmatch(r"count ?[(（](.+)[)）]", self.expression, re.IGNORECASE):
            self.inputs = [item.strip() for item in re.split(r", |[，、]|,(?!\d)", counted[1])]
            for item in self.inputs:
                if not any(locate(item, text) for text in texts):
                    raise Miscalculated(f"counts “{item}”, which is in no cited passage")
            self.value, self.scales = float(len(self.inputs)), _ONE
            return
        # Accounts write a negative figure in brackets.
        signed = re.sub(
            r"\(([\d,.]+)\)",
            lambda at: f"(-{at[1]})" if any(at[0] in text for text in texts) else at[0],
            self.expression,
        )
        tree, self._operands = _parse(signed)
        try:
            self.value, self.scales = self._evaluate(tree)
        except (ArithmeticError, ValueError, TypeError):
            raise Miscalculated(_UNREADABLE) from None
        if texts and (not self.inputs or len(self._operands) < 2):
            raise Miscalculated("must work on figures from the cited passages")

    def gives(self, figure: Figure, scales: Scales | None = None) -> bool:
        """A fall may be worked out as old less new, and a shrinking loss as a negative rate."""
        is_rise = figure.lead.direction > 0 and not re.search(r"(?:^|[(/]) ?[-−]", self.expression)
        if (figure.lead.minus and self.value > 0) or (is_rise and self.value < 0):
            return False
        units = {amount.unit for each in self._held for amount in each.amounts}
        money = {unit.dimension for unit in units} & CURRENCIES
        for stated in figure.amounts[bool(money & figure.barred and not self._is_ratio) :]:
            if money and stated.unit.dimension in CURRENCIES - money:
                continue
            factors = {u.factor for u in units if u.dimension == stated.unit.dimension}
            multipliers = {
                scale * factor / stated.unit.factor
                for scale in scales or self.scales
                for factor in factors or {stated.unit.factor}
            }
            if stated.unit.dimension in RATES:
                multipliers = self._to_rate(stated.unit)
            elif stated == figure.amounts[0] and stated.unit == BARE and scale_of(figure) == 1:
                multipliers.add(1)
            for value in (abs(self.value) * times for times in multipliers):
                if math.isfinite(value) and rounds_to(value, stated, figure.lead.bound):
                    return True
        return False

    def may_give(self, figure: Figure) -> bool:
        """The same, in a scale that the inputs' table may have and does not say."""
        is_open = any(each.unplaced and not each.exact for each in self._held)
        return is_open and scale_of(figure) > 1 and self.gives(figure, frozenset(OMITTED_SCALES))

    def in_full(self) -> str:
        value = self.value * (1 if self._is_ratio or self._per else max(self.scales))
        return f"{round(value, 6):,.15g}"

    def _to_rate(self, unit: Unit) -> set[float]:
        if self._per:
            return {100 / self._per / unit.factor}
        if self._is_ratio or "%" in self.expression:
            return {100 * (1 if 1 in self.scales else min(self.scales)) / unit.factor}
        is_fraction = abs(self.value) < 1 and 0.01 not in self.scales
        return {times / unit.factor for times in (1, 100)[: 1 + is_fraction]}

    def _evaluate(self, node: ast.expr, within: ast.BinOp | None = None) -> tuple[float, Scales]:
        if isinstance(node, ast.Name) and node.id in self._operands:
            return self._operand(node, within)
        if isinstance(node, ast.UnaryOp):
            value, scales = self._evaluate(node.operand, within)
            return -value if isinstance(node.op, ast.USub) else value, scales
        if isinstance(node, ast.Call) and (name := getattr(node.func, "id", "")) in _FUNCTIONS:
            values, each = zip(*map(self._evaluate, node.args), strict=True)
            return _FUNCTIONS[name](values), _ONE if name == "rank" else _shared(*each)
        if not isinstance(node, ast.BinOp) or type(node.op) not in _OPERATORS:
            raise Miscalculated(_UNREADABLE)
        (left, one), before = self._evaluate(node.left, node), len(self.inputs)
        right, other = self._evaluate(node.right, node)
        value, divides = _OPERATORS[type(node.op)](left, right), isinstance(node.op, ast.Div)
        if isinstance(node.op, ast.Add | ast.Sub):
            return value, _shared(one, other)
        self._is_ratio |= divides and len(self.inputs) > before
        if isinstance(node.op, ast.Pow) or (divides and one == other and len(one) == 1):
            return value, _ONE
        return value, frozenset(a / b if divides else a * b for a in one for b in other)

    def _operand(self, node: ast.Name, within: ast.BinOp | None) -> tuple[float, Scales]:
        """An input, or a constant of the formula: growth's 1, a share's 100, a mean's count."""
        figure = self._operands[node.id]
        value, _, unit = figure.amounts[0]
        value = value / 100 if unit == PERCENT else value
        scales: Scales = frozenset()  # A constant that is added takes the scale of the rest.
        is_constant = value in (0, 1, 100)
        if within and not isinstance(within.op, ast.Add | ast.Sub):
            others = sum(getattr(each, "id", "") in self._operands for each in ast.walk(within)) - 1
            if value in (100, 10_000) and isinstance(within.op, ast.Mult):
                self._per = value
                return value, frozenset({1 / value, 1})
            if value == others > 1 and node is within.right:
                return value, _ONE
            is_constant = value in _CALENDAR or figure.text.strip("0,") == "1"
            if is_constant or value in range(_LARGEST_ASSUMED):
                # A power of ten may only change the unit, as from 元 to 万元.
                scales = frozenset({1, 1 / value if value % 100 == 0 < value else 1})
        found = self._find(figure)
        if is_constant:  # The 1 of a growth rate is not the table's 1,000.
            digits = figure.amounts[0].value
            found = [(f, s) for f, s in found if f.required]
            found = [(f, s) for f, s in found if f.amounts[0].value / scale_of(f) == digits]
        if found:
            self.inputs.append(figure.text)
            self._held += [held for held, _ in found]
        elif not is_constant and not scales:
            raise Miscalculated(f"has the input {figure.text}, which is in no cited passage")
        elif not is_constant:
            self.assumed.append(figure.text)
        return value, scales.union(scale for _, scale in found)


def stands_for(operand: Figure, figures: Sequence[Figure]) -> list[tuple[Figure, float]]:
    """The figures that an input may be, each with its scale. Exact digits come before rounding."""
    stated, exact, near = operand.amounts[0], [], []
    for held in figures:
        for value, _, unit in held.amounts[bool(held.barred) and not held.exact :]:
            if stated.unit.dimension not in ("", unit.dimension) and unit != BARE:
                continue
            for scale in (
                (1, *((100,) if unit == PERCENT else OMITTED_SCALES))
                if operand.text[-1].isdigit()
                else (1,)
            ):
                found = held, scale / 100 if unit == PERCENT != stated.unit else scale
                if math.isclose(value / scale, stated.value):
                    exact.append(found)
                elif not held.exact and stated.step < stated.value / 10:
                    near += [found] * (abs(value / scale - stated.value) <= stated.step / 2)
    return exact or near


def calculate(expression: str) -> float:
    """The value of an expression, by the rules that `[calc: …]` is checked with."""
    return Working(expression, lambda figure: [(figure, 1)]).value


def _shared(*scales: Scales) -> Scales:
    """What is added up has one scale."""
    known = [each for each in scales if each] or [_ONE]
    return frozenset.intersection(*known) or frozenset.union(*known)


def _parse(expression: str) -> tuple[ast.expr, dict[str, Figure]]:
    if len(expression) > _LONGEST_EXPRESSION:
        raise Miscalculated(_UNREADABLE)
    operands: dict[str, Figure] = {}
    code = []
    for place, piece in enumerate(_SYMBOL.split(fold(expression).replace("$(", "("))):
        if place % 2:
            code.append(_PYTHON.get(piece, piece))
        elif piece.strip():
            figures = read_figures(piece)
            # The working is published, so it may hold no words beyond a figure's unit.
            if len(figures) != 1 or figures[0].dates or figures[0].text.strip() != piece.strip():
                raise Miscalculated(_UNREADABLE)
            code.append(f"n{place}")
            operands[f"n{place}"] = figures[0]
    try:
        return ast.parse(" ".join(code), mode="eval").body, operands
    except (SyntaxError, MemoryError):
        raise Miscalculated(_UNREADABLE) from None
