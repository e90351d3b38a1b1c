"""Numbers as people write them: `1.234,50 €`, `(300)`, `12%`."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from babel.numbers import list_currencies

from masthead.numbers import SCALE_POWERS, read_digits
from masthead.reading.layout.cells import Shown
from masthead.tabular.cells import narrowed

_MOST_DIGITS = 15  # A longer run is an account's number, and a float could not hold it.
_LONGEST = 60
_TRIANGLES = ("△", "▲", "▽", "▼")
_CURRENCIES = frozenset({*list_currencies(), "RMB"})
_SYMBOL = r"[A-Z]{0,3}[$€£¥₹₩₽₺₪฿₫₱₦]|Rs\.?|Fr\.|kr\.?|RM |Rp ?|R "
_NUMBER = re.compile(
    rf"(?P<before>[-+( ]*)(?P<currency>{_SYMBOL}|[A-Z]{{3}})?(?P<inside>[-+( ]*)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?:[.,]-{1,2}|\.)?(?P<exponent>[eE][-+]?\d{1,3})?"
    r"(?P<closed> ?[-)])?(?P<unit> ?[^\d\s()⁺⁻⁰¹²³⁴-⁹+-][^\d()+-]{0,15}?)?(?P<after> ?[-)])?"
)
_USUAL = re.compile(r"(-?)([$£€]?)((?:[1-9]\d{0,2}(?:,\d{3}){1,4}|\d{1,15})\.(?:\d\d?|\d{4,20}))")
_FOOTNOTE = re.compile(
    r"(?<=[\d%)])(?<!\b10(?=[⁰¹²³⁴-⁹])) ?(?:[*†‡]+|[⁰¹²³⁴-⁹]{1,2}|\[\^?\w{1,2}\]|\([a-z1-9]\))$"
)
_POWER = re.compile(r"(?<=\d) ?[×x·] ?10([⁺⁻]?[⁰¹²³⁴-⁹]+)")
_LOWERED = str.maketrans("⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "+-0123456789")
_SCALE = re.compile(
    f"({'|'.join(sorted(SCALE_POWERS, key=len, reverse=True))})(?![a-z/²³])\\.?", re.I
)
_MONEY = re.compile(rf"{_SYMBOL}|RM?|zł|Kč|Ft|[美欧歐港日]?[元圆円]")
_JOINED_UNIT = re.compile(r"[^A-Za-z].*|[kmc]?[gmlt][²³]?|[kMGT]?(?:Wh?|B)|[hsx]|ms|min|bps?|pp")

Number = int | float


class WrittenNumber(NamedTuple):
    """What a cell is worth if its decimal mark is a point, and if it is a comma."""

    with_point: Number | None
    with_comma: Number | None
    unit: str = ""
    triangle: str = ""  # The one before its digits, if any. Its values are then negative.

    @property
    def is_ambiguous(self) -> bool:
        both = self.with_point is not None and self.with_comma is not None
        return both and self.with_point != self.with_comma

    def value(self, decimal_comma: bool) -> Number:
        as_comma = self.with_point is None or (decimal_comma and self.with_comma is not None)
        return (self.with_comma if as_comma else self.with_point) or 0


def read_number(cell: str) -> WrittenNumber | None:
    if cell.isdecimal() and not isinstance(cell, Shown):  # The two usual cases, read quickly.
        return None if is_code(cell) else WrittenNumber(int(cell), int(cell))
    if not isinstance(cell, Shown) and (usual := _USUAL.fullmatch(cell)):
        return WrittenNumber(_whole(float(usual[1] + usual[3].replace(",", ""))), None, usual[2])
    text = narrowed(cell) if len(cell) <= _LONGEST else ""
    triangle = text[0] if text.startswith(_TRIANGLES) else ""
    text = f"-{text[1:].lstrip('- ')}" if triangle else text
    text = (
        _POWER.sub(lambda power: "e" + power[1].translate(_LOWERED), text) if "10" in text else text
    )
    text = text if text[-1:].isdecimal() else _FOOTNOTE.sub("", text)
    found = _NUMBER.fullmatch(text)
    unit = _unit(found) if found else None
    if isinstance(cell, Shown):
        exact = cell.value
        return WrittenNumber(exact, exact, unit or "") if isinstance(exact, Number) else None
    if not found or unit is None or text.count("(") != text.count(")"):
        return None
    signs = "".join(filter(None, found.group("before", "inside", "closed", "after")))
    if signs.count("-") + signs.count("+") > 1 or is_code(found["digits"]):
        return None
    sign = -1 if "-" in signs or "(" in signs else 1
    exponent = found["exponent"] or ""
    point, comma = (_value(each, exponent, sign) for each in read_digits(found["digits"]))
    return None if point is None and comma is None else WrittenNumber(point, comma, unit, triangle)


def is_code(cell: str) -> bool:
    """Whether digits would lose something as a number, as a postcode loses its leading zero."""
    return cell.isdecimal() and (len(cell) > _MOST_DIGITS or (len(cell) > 1 and cell[0] == "0"))


def comma_votes(numbers: Iterable[WrittenNumber]) -> int:
    """Above zero if more of these need a decimal comma than need a point."""
    return sum((each.with_point is None) - (each.with_comma is None) for each in numbers)


def without_scale(value: Number, unit: str) -> tuple[Number, str]:
    """Multiply a scale out: 1.2 in "$ bn" is 1200000000 in "$". A lone "m" may be metres."""
    currency, _, rest = unit.rpartition(" ") if is_money(unit.partition(" ")[0]) else ("", "", unit)
    scale = _SCALE.match(rest)
    if not scale or unit == "m":
        return value, unit
    scaled = float(Decimal(str(value)).scaleb(SCALE_POWERS[scale[1].lower()]))
    return _whole(scaled), f"{currency} {rest[scale.end() :].strip()}".strip()


@lru_cache(maxsize=256)
def is_money(unit: str) -> bool:
    return unit in _CURRENCIES or bool(_MONEY.fullmatch(unit))


def _unit(found: re.Match[str]) -> str | None:
    """A number's unit, or None if the letters make it a name, as in 5G, 1st and TOP-10."""
    currency, written = (found["currency"] or "").strip(), found["unit"] or ""
    unit = written.strip()
    hyphenated = currency.isalpha() and found["inside"] == "-" and found["digits"].isdecimal()
    if hyphenated or (currency and not is_money(currency)):
        return None
    known = is_money(unit) or _JOINED_UNIT.fullmatch(unit) or _SCALE.fullmatch(unit)
    if unit and written == unit and not known:
        return None
    return f"{currency} {unit}".strip()


def _value(digits: Decimal | None, exponent: str, sign: int) -> Number | None:
    if digits is None:
        return None
    value = sign * float(f"{digits:f}{exponent}")
    return _whole(value) if math.isfinite(value) else None


def _whole(value: float) -> Number:
    return int(value) if value.is_integer() and abs(value) < 10**_MOST_DIGITS else value
