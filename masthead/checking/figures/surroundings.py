"""What stands before and after a number: hedges, signs, currencies, scales and units."""

import re
from typing import NamedTuple

from masthead.checking.figures.units import (
    BARE,
    CURRENCY_SIGNS,
    SCALE_LETTERS,
    SCALES,
    UNITS,
    Unit,
    any_of,
    units_named,
)
from masthead.wording import FALL, RISE


class Lead(NamedTuple):
    length: int = 0  # Of the sign and currency, which are part of the figure.
    units: tuple[Unit, ...] = ()
    bound: str = ""  # "~" for about, ">" for more than, "<" for less than.
    minus: bool = False
    direction: int = 0  # 1 after "rose by" or a plus, -1 after "fell by" or a minus.


class Tail(NamedTuple):
    end: int
    length: int
    readings: tuple[tuple[float, Unit], ...]  # Each a scale and a unit.
    bound: str = ""


MEASURE_WORD = re.compile(
    r" ?[多余]?(?:[个名人位次家种项座倍件条只所台辆艘架户届场部本篇岁层份支例起批间颗枚国]"
    r"|people\b)"
)
_CURRENCY = re.compile(rf"(?:(?<![a-z])(?:{any_of(CURRENCY_SIGNS)})|[$€£¥]) ?-?$", re.IGNORECASE)
_SIGN = re.compile(
    r"(?:(?<![A-Za-z\d%)\0–-])(?<![\d%] )(?<![年月日万亿元])(?P<sign>[-–+])"
    r"|\bminus |\bnegative |零下|负|△)$"
)
_TAKEN_AWAY = re.compile(r"(?<!\b(?:of|to|at|is|be))(?<!\bwas)(?<!\b(?:were|from)) minus $")
_HEDGE = re.compile(
    r"""(?:(?P<about>\b(?:about|around|approximately|approx\.|roughly|nearly|almost|some|circa
        |close\ to|estimated|c\.)|[~≈约近]|约为|约有)
    |(?P<more>\b(?:over|more\ than|at\ least|above|exceed\w*|upwards\ of)
        |[>≥超逾]|超过|至少|多于|高于|突破)
    |(?P<less>\b(?:under|less\ than|fewer\ than|below|at\ most)
        |[<≤]|不到|不足|少于|低于|至多|最多))了?\ ?$""",
    re.VERBOSE | re.IGNORECASE,
)
_BOUNDS = {"about": "~", "more": ">", "less": "<"}
_OPPOSITE_BOUNDS = {">": "<", "<": ">"}
_DENIED = re.compile(
    r"(?i)(?:\b(?:no|not|never|cannot)|n't)(?: [a-z]+){0,2} $|(?:[不未]|没有)[得会能曾]?$"
)
_MOVE = re.compile(rf"(?:(?P<fall>{FALL})|{RISE})(?: by| of|了|达|为)? ?$", re.IGNORECASE)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_POWER = re.compile(
    r"[eE]([-+]?\d\d?)\b|(?: ?[×x] ?10|(?<=\b10)(?P<alone>))"
    r"(?:\^\{?(-?\d\d?)\}?|(⁻?[⁰¹²³⁴-⁹]{1,2}))"
)
_SCALE = re.compile(rf"[ -]?({any_of(SCALES)})(?![a-z])", re.IGNORECASE | re.ASCII)
_LETTER = re.compile(rf"( ?)({any_of(SCALE_LETTERS)})(?![a-z\d²³/])", re.IGNORECASE | re.ASCII)
_UNIT = re.compile(
    rf"(?P<more>[多余+])?[ -]{{0,2}}(?P<unit>{any_of(UNITS)})(?:(?<![a-z])|(?![a-z\d]))(?!代|级)",
    re.IGNORECASE | re.ASCII,
)
_PER = re.compile(rf"(?i)(?: [a-z]+|.)?? ?(?:per |/|每)({any_of(UNITS)})(?![a-z\d²])")
_EACH = re.compile(rf"每({any_of(UNITS)})\D{{0,4}}$")
_AFTERTHOUGHT = re.compile(r"(?P<more>[多余+]|.?以上| or more)|(?P<about>.?左右| or so)")


def read_lead(text: str, floor: int, start: int) -> Lead:
    """What precedes the number at `start`, looking no further back than `floor`."""

    def before(pattern: re.Pattern[str], end: int, reach: int) -> re.Match[str] | None:
        return pattern.search(text, max(floor, end - reach), end)

    currency = before(_CURRENCY, start, 6)
    begin = currency.start() if currency else start
    units = UNITS.get(currency[0].lower().rstrip(" -"), ()) if currency else ()
    sign = before(_SIGN, begin, 9)
    if sign and sign["sign"] and sign.start() == floor > 0:
        sign = None  # It joins a range.
    if sign and (currency or sign.start() - 1 == floor > 0) and before(_TAKEN_AWAY, begin, 7):
        sign = None  # It subtracts, as in "the bill minus $300" or "12% minus 5%".
    begin = sign.start() if sign else begin
    minus = bool(sign and sign["sign"] != "+") or bool(currency and currency[0].endswith("-"))
    hedge = before(_HEDGE, begin, 15)
    move = before(_MOVE, hedge.start() if hedge else begin, 16)
    direction = -1 if minus or (move and move["fall"]) else int(bool(move or sign))
    bound = _BOUNDS[hedge.lastgroup or ""] if hedge else ""
    if hedge and before(_DENIED, hedge.start(), 30):  # "No more than", "never fell below".
        bound = _OPPOSITE_BOUNDS.get(bound, bound)
    return Lead(start - begin, units, bound, minus, direction)


def read_tail(text: str, start: int, currency: tuple[Unit, ...]) -> Tail:
    """The scale and unit after the number that ends at `start`."""
    end, scale = start, 1.0
    if power := _POWER.match(text, end):
        exponent = (power[1] or power[3] or power[4]).translate(_SUPERSCRIPTS)
        end, scale = power.end(), 10.0 ** (int(exponent) - (power["alone"] is not None))
    while end < start + 30 and (word := _SCALE.match(text, end)):
        end, scale = word.end(), scale * SCALES[word[1].lower()]
    readings: list[tuple[float, Unit]] = []
    letter = _LETTER.match(text, end) if end == start else None
    if letter and currency:
        end, scale = letter.end(), SCALE_LETTERS[letter[2].lower()]
    elif letter and not letter[1] and letter[2] not in ("mm", "t"):
        readings.append((SCALE_LETTERS[letter[2].lower()], BARE))
    unit = _UNIT.match(text, end)
    if unit and len(unit["unit"]) == 1 and unit["unit"] in "GHMT":
        unit = None  # 5G is not five grams.
    if unit and currency and unit["unit"] in "$€£¥":
        unit = None  # It belongs to the next number, as in "$ 709 $ 621".
    units = currency or (BARE,)
    if unit:
        named = units_named(unit["unit"])
        shared = tuple(each for each in named if each in currency)
        if shared or not currency or unit["unit"] == "元":
            units, end = shared or currency or named, unit.end()
    readings = [(scale, each) for each in units] + readings
    if letter and end == start and len(readings) > 1:
        readings, end = readings[::-1], letter.end()
    after = _AFTERTHOUGHT.match(text, end)
    bound = ">" if unit and unit["more"] else _BOUNDS[after.lastgroup or ""] if after else ""
    return Tail(end, end - start, tuple(readings), bound)


def read_denominators(text: str, start: int, end: int) -> tuple[Unit, ...]:
    """The unit after "per" or 每, as in "17,000 people per square mile" or 每平方公里6600人."""
    per = _PER.match(text, end) or _EACH.search(text, max(0, start - 10), start)
    return units_named(per[1]) if per else ()
