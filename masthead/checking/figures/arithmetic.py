"""Redoes the arithmetic behind a derived figure."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator, Sequence

from masthead.checking.figures.matching import figures_of, rounds_to
from masthead.checking.figures.quantities import Amount, Figure, read_figures
from masthead.checking.figures.surroundings import Lead
from masthead.checking.figures.units import BARE, CURRENCIES, PERCENT, POINTS
from masthead.models.report import Derivation
from masthead.wording import fold

_LONGEST_EXPRESSION = 300
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
_SYMBOL = re.compile(r"(\*\*|[-+*/^()×÷–（）]|(?<=[\d )])x(?=[\d (]))")
_PYTHON = {"^": "**", "×": "*", "x": "*", "÷": "/", "–": "-", "（": "(", "）": ")"}
# Parts of a hundred, a thousand, a year, a day or an hour need no source when they scale a figure.
_FACTORS = frozenset({4, 7, 12, 24, 52, 60, 100, 365, 1000})
# "1.2 + 0.3" may add two figures that the passage gives in billions.
_OMITTED_SCALES = (1, 1e3, 1e4, 1e6, 1e8, 1e9, 1e12)
_UNREADABLE = "Its [calc: …] cannot be worked out: use only figures, + - * / ^ and brackets."


class Miscalculated(Exception):
    """The message tells the Reviser what to mend."""


def derive(
    calculation: str, results: Sequence[Figure], texts: Sequence[str]
) -> tuple[Derivation, list[Figure]]:
    """The working, if its inputs are in `texts`, and those of `results` that it does not give."""
    expression = max(re.split("[=≈]", calculation), key=lambda side: len(_SYMBOL.findall(side)))
    tree, operands = _parse(expression)
    constants = set(_constants(tree, operands))
    inputs = {name: figure for name, figure in operands.items() if name not in constants}
    if not inputs or isinstance(tree, ast.Name):
        raise Miscalculated("Its [calc: …] must work on figures from the cited passages.")
    absent = {
        scale: [figure.text for figure in inputs.values() if not _is_held(figure, scale, texts)]
        for scale in _OMITTED_SCALES
    }
    if fewest := min(absent.values(), key=len):
        raise Miscalculated(f"The input {fewest[0]} of its [calc: …] is not in a cited passage.")
    answers = [
        _evaluate(tree, {n: _value(f, scale if n in inputs else 1) for n, f in operands.items()})
        for scale in _OMITTED_SCALES
        if not absent[scale]
    ]
    given = [figure for figure in results if any(_gives(answer, figure) for answer in answers)]
    if any(_is_in_another_currency(figure, texts) for figure in given):
        raise Miscalculated(f"No cited passage uses the currency of {given[0].text}.")
    if not given:
        raise Miscalculated(f"Its [calc: …] gives {answers[0]:,.10g}, not {results[0].text}.")
    written = tuple(figure.text for figure in inputs.values())
    derivation = Derivation(expression=expression.strip(), inputs=written, result=given[0].text)
    return derivation, [figure for figure in results if figure not in given]


def calculate(expression: str) -> float:
    """The value of an expression, by the rules that `[calc: …]` is checked with."""
    tree, operands = _parse(expression)
    return _evaluate(tree, {name: _value(figure, 1) for name, figure in operands.items()})


def _parse(expression: str) -> tuple[ast.expr, dict[str, Figure]]:
    if len(expression) > _LONGEST_EXPRESSION:
        raise Miscalculated(_UNREADABLE)
    operands: dict[str, Figure] = {}
    code = []
    for place, piece in enumerate(_SYMBOL.split(fold(expression))):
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


def _constants(tree: ast.expr, operands: dict[str, Figure]) -> Iterator[str]:
    """Operands that belong to the formula: the 100 of a share, the 1 of growth, a mean's count."""

    def number(node: ast.expr) -> float | None:
        figure = operands.get(node.id) if isinstance(node, ast.Name) else None
        return figure.amounts[0].value if figure else None

    for node in ast.walk(tree):
        if not isinstance(node, ast.BinOp):
            continue
        for side, other in ((node.right, node.left), (node.left, node.right)):
            if not isinstance(side, ast.Name):
                continue
            terms = [name for name in ast.walk(other) if isinstance(name, ast.Name)]
            is_rate = any(operands[name.id].amounts[0].unit == PERCENT for name in terms)
            if isinstance(node.op, ast.Add | ast.Sub):
                is_ratio = any(isinstance(part, ast.Div) for part in ast.walk(other))
                whole = operands[side.id].text == "100%"
                if (number(side) == 1 or whole) and (is_rate or is_ratio):
                    yield side.id
            elif isinstance(node.op, ast.Div) and side is node.left:
                if number(side) == 1:
                    yield side.id
            elif (number(side) in _FACTORS and number(other) not in _FACTORS) or (
                isinstance(node.op, ast.Div) and number(side) == len(terms) > 1
            ):
                yield side.id


def _is_held(figure: Figure, scale: float, texts: Sequence[str]) -> bool:
    value, step, unit = figure.amounts[0]
    if scale != 1 and not figure.text[-1].isdigit():
        scale = 1
    units = (BARE, PERCENT, POINTS) if unit == BARE else tuple(a.unit for a in figure.amounts)
    amounts = tuple(Amount(value * scale, step * scale, each) for each in units)
    # The expression writes its own signs, so a fall counts as well as a rise.
    wanted = figure._replace(amounts=amounts, lead=Lead())
    return any(figures_of(text).carries(wanted, "negative") for text in texts)


def _is_in_another_currency(result: Figure, texts: Sequence[str]) -> bool:
    stated = {amount.unit.dimension for amount in result.amounts}
    held = {a.unit.dimension for t in texts for f in figures_of(t).figures for a in f.amounts}
    return bool(stated & CURRENCIES and held & CURRENCIES and not stated & held)


def _value(figure: Figure, scale: float) -> float:
    value, _, unit = figure.amounts[0]
    if unit == PERCENT:
        return value / 100
    return value * scale if figure.text[-1].isdigit() else value


def _evaluate(node: ast.expr, values: dict[str, float]) -> float:
    if isinstance(node, ast.Name):
        return values[node.id]
    if isinstance(node, ast.UnaryOp):
        return _evaluate(node.operand, values) * (-1 if isinstance(node.op, ast.USub) else 1)
    if not isinstance(node, ast.BinOp) or type(node.op) not in _OPERATORS:
        raise Miscalculated(_UNREADABLE)
    try:
        return _OPERATORS[type(node.op)](
            _evaluate(node.left, values), _evaluate(node.right, values)
        )
    except (ArithmeticError, ValueError):
        raise Miscalculated(_UNREADABLE) from None


def _gives(answer: float, figure: Figure) -> bool:
    for amount in figure.amounts:
        for times in (1, 100) if amount.unit in (PERCENT, POINTS) else (1,):
            value = abs(answer) * times
            if math.isclose(value, amount.value) or (
                math.isfinite(value) and rounds_to(value, amount, figure.lead.bound)
            ):
                return True
    return False
