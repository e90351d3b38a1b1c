"""Recognises the formulas that sum up other rows of their own column."""

import re

from masthead.reading.layout.cells import Formula

_CELLS = r"[A-Z]{1,3}\d{1,7}(?::[A-Z]{1,3}\d{1,7})?"
_CALL = re.compile(
    r"(?P<name>SUM|(?:SUBTOTAL|AGGREGATE)(?=\(\d)|AVERAGE|MEDIAN|MIN|MAX|COUNTA?)"
    rf"\((?P<code>\d+,)?(?:\d,)?(?P<cells>{_CELLS}(?:[,+]{_CELLS})*)\)"
)
_ADDITION = re.compile(rf"(?P<cells>{_CELLS}(?:\+{_CELLS})+)")
_REFERENCE = re.compile(r"([A-Z]+)(\d+)")
_SUMMING_CODES = ("9,", "109,")
# What Excel and OpenDocument write around a formula and its references.
_PUNCTUATION = re.compile(r"^(?:\w+:)?=?\+?(?:_xlfn\.)?|[\s$\[\].]")
_LONGEST = 2000


def own_column_formula(source: str, column: str) -> Formula | None:
    """`column` gives the letters of the formula's own cell. Any other formula gives None."""
    text = _PUNCTUATION.sub("", source[:_LONGEST]).replace(";", ",").upper()
    call = _CALL.fullmatch(text)
    if not (found := call or _ADDITION.fullmatch(text)):
        return None
    references = _REFERENCE.findall(found["cells"])
    if any(letters != column for letters, _ in references):
        return None
    rows = [int(number) for _, number in references]
    adds = bool(call) and (found["name"] == "SUM" or found["code"] in _SUMMING_CODES)
    return Formula(min(rows), max(rows), adds and bool(re.fullmatch(_CELLS, found["cells"])))
