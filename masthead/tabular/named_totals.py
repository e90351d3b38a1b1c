"""Finds the rows whose label or formula says that they sum up others."""

import re
from typing import NamedTuple

from masthead.reading.layout.cells import Formula, marks_of
from masthead.tabular.body import Body

_SUBTOTAL = r"sub[- ]?totals?|sous-total|zwischensumme"
_GRAND = r"grand totals?|gesamt(?:summe|ergebnis)"
_WORD = (
    rf"{_SUBTOTAL}|{_GRAND}|total(?: général| general|s|e|es|t)?|totaal|sum(?:me|ma|a)?"
    r"|(?:ins)?gesamt|итого"
)
_CHINESE = r"[合小总總共] ?[计計]|[汇匯彙][总總]"
_AVERAGE = r"average|avg|mean|median"
_SURE_TOTAL = re.compile(
    rf"^\W*(?:{_SUBTOTAL}|{_GRAND})\b|\b(?:{_SUBTOTAL}|{_GRAND})\W*$"
    rf"|(?:{_CHINESE})\W*(?:[(（].*)?$",
    re.I,
)
_ONLY_THE_WORD = re.compile(
    rf"\W*(?:{_WORD}|{_CHINESE}|overall|{_AVERAGE}|平均值?)\W*(?:[(（].*[)）]\W*)?", re.I
)
_MAYBE_TOTAL = re.compile(
    rf"^\W*(?:{_WORD}|all|overall|{_AVERAGE})\b|\b(?:{_WORD})\W*$"
    rf"|{_CHINESE}|总额|總額|^全[部国國]|^平均",
    re.I,
)
TOTAL_WORD = re.compile(rf"^\W*(?:{_WORD})\b:?|\b(?:{_WORD})\W*$|{_CHINESE}", re.I)
_AN_AVERAGE = re.compile(rf"^\W*(?:{_AVERAGE})\b|^平均", re.I)
_A_SUBTOTAL = re.compile(rf"{_SUBTOTAL}|小 ?[计計]", re.I)
_LONGEST_LABEL = 100


class NamedTotal(NamedTuple):
    """A row that may be a total. A label alone is no proof, since Total is also an oil company."""

    label: str  # Empty for a last row that has figures and no label.
    is_sure: bool  # It is a total even if its figures are not the sums.
    is_alone: bool = True  # The row has no other label.
    must_add_up: bool = True  # False for an average, say.
    is_above: bool = False  # It is known to stand above its rows.

    @property
    def is_bare(self) -> bool:
        """Whether its label is only a word such as "Total", and names no group of rows."""
        return not self.label or bool(_ONLY_THE_WORD.fullmatch(self.label))

    @property
    def says_total(self) -> bool:
        """False for weaker signs, such as "All firms"."""
        return bool(TOTAL_WORD.search(self.label))

    @property
    def says_subtotal(self) -> bool:
        return bool(_A_SUBTOTAL.search(self.label))


def named_totals(body: Body) -> dict[int, NamedTotal]:
    """By row, in order."""
    labels = _labels(body)
    formulas = _formulas(body)
    named = labels.keys() | formulas.keys()
    others = [n for n in range(len(body)) if n not in named] or [0, len(body)]
    found = {}
    for n in sorted(named):
        label = labels.get(n, body.label(n))
        total = NamedTotal(
            label,
            is_sure=n in formulas or _is_sure(body, n, label, not others[0] < n < others[-1]),
            is_alone=all(body.cells[n][place] in ("", label) for place in body.naming),
            must_add_up=not _AN_AVERAGE.search(label),
        )
        if n in formulas and not formulas[n].adds_a_range and not (label and total.is_bare):
            total = total._replace(must_add_up=False)
        found[n] = total
    return found


def _labels(body: Body) -> dict[int, str]:
    texts = {row[place] for place in body.naming for row in body.cells}
    words = {text for text in texts if len(text) < _LONGEST_LABEL and _MAYBE_TOTAL.search(text)}
    labels = {
        n: next(cell for cell in row if cell in words)
        for n, row in enumerate(body.cells if words else ())
        if not words.isdisjoint(row)
    }
    if (last := len(body) - 1) > 1 and not body.label(last):
        labels[last] = ""
    return labels


def _formulas(body: Body) -> dict[int, Formula]:
    """The rows with a formula over other rows of this table, and not of one above or below it."""
    first, last = body.rows[0].number, body.rows[-1].number
    return {
        n: formula
        for place in body.measures
        for n, row in enumerate(body.cells)
        if (formula := marks_of(row[place]).formula)
        and formula.first_row <= last
        and formula.last_row >= first
    }


def _is_sure(body: Body, n: int, label: str, is_at_edge: bool) -> bool:
    if not label:
        return False
    row = body.cells[n]
    place = row.index(label)
    is_alone = all(row[p] in ("", label) for p in body.naming)
    is_innermost = all(row[p] in ("", label) for p in body.naming if p > place)
    gaps = [p for p in body.usually_filled if p != place and row[p] in ("", label)]
    is_bare = bool(_ONLY_THE_WORD.fullmatch(label))
    if _SURE_TOTAL.search(label) and (is_alone or is_bare or (gaps and is_innermost)):
        return True
    if is_bare and ((gaps and is_innermost) or (is_alone and is_at_edge)):
        return True
    # Such as "North total", beside the empty cell where the other rows have a city.
    is_vague = label.lower().startswith(("all", "overall"))
    return is_alone and any(p > place for p in gaps) and not is_vague
