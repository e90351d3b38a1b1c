"""Arithmetic for the Researcher, by the rules that its drafts are checked with."""

from masthead.checking.arithmetic import _evaluate, _parse, _value


def calculate(expression: str) -> float:
    tree, operands = _parse(expression)
    return _evaluate(tree, {name: _value(figure, 1) for name, figure in operands.items()})
