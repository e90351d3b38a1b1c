"""Redoes the arithmetic behind a derived figure, and keeps track of its scale."""

import ast
import math
import operator
import re
import statistics
from collections.abc import Callable, Sequence
from typing import NamedTuple

from masthead.checking.figures.matching import OMITTED_SCALES, rounds_to
from masthead.checking.figures.mismatches import shown
from masthead.checking.figures.quantities import Figure, read_figures, scale_of
from masthead.checking.figures.units import BARE, CURRENCIES, PERCENT, RATES, Unit
from masthead.drafts.markers import BINDING
from masthead.models.draft import Result
from masthead.wording import fold

# What a value as written may have to be multiplied by: a million, for the 1200 of "$1,200m".
Scales = frozenset[float]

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
    rf"({BINDING}|\*\*|[-+*/^()\[\]×÷–（），]|(?<=[\d )])x(?=[\d (])|(?<!\d),|,(?!\d{{3}}(?!\d))"
    rf"|\b(?:{'|'.join(_FUNCTIONS)})\b)"
)
_PYTHON = {"^": "**", **dict(zip("×x÷–（）[]，", "**/-()(),", strict=True))}
_CALENDAR = frozenset({2, 4, 7, 12, 24, 30, 36, 52, 60, 90, 360, 365, 3600, 8760})
_LARGEST_ASSUMED = 12
_UNREADABLE = "cannot be worked out: use only figures, + - * / ^, brackets and the named functions"


class Miscalculated(Exception):
    """The message tells the Reviser what to mend."""


class Place(NamedTuple):
    """Where a calculation may find an input: in a passage, an earlier result or an assumption."""

    figures: Sequence[Figure]
    passage: str = ""
    result: Result | None = None
    assumption: str = ""  # The sentence that sets it.


class Input(NamedTuple):
    written: Figure
    place: Place
    held: Figure  # As its place has it.
    scale: float
    has_namesake: bool = False  # The same digits stand there with another unit too.

    @property
    def distance(self) -> tuple[bool, bool]:
        """If a place has both "4" and "$4 million", an input of 4 more likely means the first."""
        return self.scale != 1, self.held.text != self.written.text

    @property
    def with_unit(self) -> str:
        written, held = self.written.text, self.held
        if self.has_namesake:  # Either unit would be a guess.
            return written
        if self.scale == 0.01:  # The sum itself divides by 100, so "10% / 100" would mislead.
            return f"{written} (%)"
        is_part = held.exact and held.text != written
        return written if is_part or not re.search(r"\d", held.text) else shown(held).lstrip("-−–+")


# Given an input's binding (such as "@result", or none) and whether it is a small number, this
# gives the places to look in, as groups in order of preference.
Places = Callable[[str, bool], Sequence[Sequence[Place]]]


class Working:
    """One calculation, redone. Without `places`, its numbers are taken as they are written."""

    def __init__(self, calculation: str, places: Places | None = None, text: str = "") -> None:
        """`text` is that of the cited passages."""
        sides = re.split("[=≈]", calculation)
        bound = max(sides, key=lambda side: len(_SYMBOL.findall(side))).strip()
        self.expression = re.sub(BINDING, "", bound)
        self.inputs: list[Input] = []
        self.constants: list[float] = []
        self.unplaced: list[str] = []  # Small factors that no place has, and that are no constant.
        self._places = places
        self._held: list[Figure] = []
        self._is_ratio, self._per = False, 0.0  # A rate may be worked out per 100, or per 10,000.
        # Accounts write a negative figure in brackets.
        signed = re.sub(
            r"\(([\d,.]+)\)", lambda at: f"(-{at[1]})" if at[0] in text else at[0], bound
        )
        tree, self._pieces, self._operands = _parse(signed)
        try:
            self.value, self.scales = self._evaluate(tree)
        except (ArithmeticError, ValueError, TypeError):
            raise Miscalculated(_UNREADABLE) from None
        if places and (not self.inputs or len(self._operands) < 2):
            raise Miscalculated("must work on figures from the cited passages")

    def with_units(self) -> str:
        return re.sub(r"(?<!\*)\*(?!\*)", "×", "".join(self._pieces))

    def gives(self, figure: Figure, scales: Scales | None = None) -> bool:
        """Whether the figure states the result, in a right scale, unit and rounding."""
        # A fall may be worked out as old less new, and a shrinking loss as a negative rate.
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
        """Whether it would state the result, if an input has a scale that code did not find."""
        is_open = any(each.unplaced and not each.exact for each in self._held)
        scales = OMITTED_SCALES if scale_of(figure) > 1 else (1.0,) * self._is_ratio
        return is_open and bool(scales) and self.gives(figure, frozenset(scales))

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
        """The value and scales of an input, or of a constant such as the 100 of a percentage."""
        figure, binding = self._operands[node.id]
        value, _, unit = figure.amounts[0]
        value = value / 100 if unit == PERCENT else value
        scales: Scales = frozenset()  # A constant that is added takes the scale of the rest.
        is_constant = value in (0, 1, 100)
        if within and not isinstance(within.op, ast.Add | ast.Sub):
            others = sum(getattr(each, "id", "") in self._operands for each in ast.walk(within)) - 1
            if value in (100, 10_000) and isinstance(within.op, ast.Mult) and not binding:
                self._per = value
                return value, frozenset({1 / value, 1})
            if value == others > 1 and node is within.right and not binding:
                self.constants.append(value)
                return value, _ONE
            is_constant = value in _CALENDAR or figure.text.strip("0,") == "1"
            if is_constant or value in range(_LARGEST_ASSUMED):
                # A power of ten may only change the unit, as from 元 to 万元.
                scales = frozenset({1, 1 / value if value % 100 == 0 < value else 1})
        found = self._find(figure, binding, is_small=is_constant or bool(scales))
        if is_constant and not binding:  # The 1 of a growth rate is not the table's 1,000.
            digits = figure.amounts[0].value
            found = [each for each in found if each.held.required]
            found = [e for e in found if e.held.amounts[0].value / scale_of(e.held) == digits]
        if found:
            self.inputs.append(found[0])
            # A constant may match by chance, so the result does not take the unit of its match.
            self._held += [each.held for each in found if binding or not is_constant]
            piece = self._pieces[index := int(node.id[1:])]
            self._pieces[index] = piece.replace(piece.strip(), found[0].with_unit)
        elif is_constant or scales:
            self.constants.append(value)
            self.unplaced += [figure.text] * (not is_constant)
        else:
            where = "not where its @ says" if binding else "in no cited passage"
            raise Miscalculated(
                f"has the input {figure.text}, which is {where}. Give its place with an @, or set "
                "it in a sentence marked [assumption]"
            )
        return value, scales.union(each.scale for each in found)

    def _find(self, figure: Figure, binding: str, *, is_small: bool) -> list[Input]:
        groups = self._places(binding, is_small) if self._places else [[Place([figure])]]
        return next(filter(None, (inputs_for(figure, group) for group in groups)), [])


def inputs_for(operand: Figure, places: Sequence[Place]) -> list[Input]:
    """The figures that an input may be. Roundings count only if none has its exact digits."""
    stated, exact, near = operand.amounts[0], [], []
    # The 500 of "KX-500" is part of a name, and no quantity.
    for place, held in ((p, f) for p in places for f in p.figures if not f.name):
        for value, _, unit in held.amounts[bool(held.barred) and not held.exact :]:
            if stated.unit.dimension not in ("", unit.dimension) and unit != BARE:
                continue
            omitted = (100,) if unit == PERCENT else OMITTED_SCALES
            for scale in (1, *omitted) if operand.text[-1].isdigit() else (1,):
                times = scale / 100 if unit == PERCENT != stated.unit else scale
                found = Input(operand, place, held, times)
                if math.isclose(value / scale, stated.value):
                    exact.append(found)
                elif not held.exact and stated.step < stated.value / 10:
                    near += [found] * (abs(value / scale - stated.value) <= stated.step / 2)
    if not exact:
        return near
    first, *rest = sorted(exact, key=lambda each: each.distance)
    units = {each.held.amounts[0].unit for each in exact if each.distance == first.distance}
    return [first._replace(has_namesake=len(units) > 1), *rest]


def calculate(expression: str) -> float:
    """The value of an expression, by the rules that `[calc: …]` is checked with."""
    return Working(expression).value


def _shared(*scales: Scales) -> Scales:
    """The scales that figures which are added up have in common."""
    known = [each for each in scales if each] or [_ONE]
    return frozenset.intersection(*known) or frozenset.union(*known)


def _parse(expression: str) -> tuple[ast.expr, list[str], dict[str, tuple[Figure, str]]]:
    """Its syntax tree, its pieces as written, and each operand by name, with its binding."""
    if len(re.sub(BINDING, "", expression)) > _LONGEST_EXPRESSION:
        raise Miscalculated(_UNREADABLE)
    operands: dict[str, tuple[Figure, str]] = {}
    code = []
    pieces = _SYMBOL.split(fold(expression).replace("$(", "("))
    for place, piece in enumerate(pieces):
        if piece.startswith("@") and operands:
            last = next(reversed(operands))
            operands[last], pieces[place] = (operands[last][0], piece), ""
        elif place % 2:
            code.append(_PYTHON.get(piece, piece))
        elif piece.strip():
            figures = read_figures(piece)
            # The working is published, so it may hold no words beyond a figure's unit.
            if len(figures) != 1 or figures[0].dates or figures[0].text.strip() != piece.strip():
                raise Miscalculated(_UNREADABLE)
            code.append(f"n{place}")
            operands[f"n{place}"] = figures[0], ""
    try:
        return ast.parse(" ".join(code), mode="eval").body, pieces, operands
    except (SyntaxError, MemoryError):
        raise Miscalculated(_UNREADABLE) from None
