"""Numbers as people write them: in digits, in English words and in Chinese characters."""

import math
import re
from typing import NamedTuple

from masthead.checking.figures.units import SCALES, any_of
from masthead.numbers import read_digits


class Number(NamedTuple):
    value: float
    step: float = 1.0  # What one unit of its last written digit is worth.


def _counted(words: str, start: int = 0, step: int = 1) -> dict[str, int]:
    return {word: start + step * place for place, word in enumerate(words.split())}


_ONES = _counted("one two three four five six seven eight nine", 1)
_TEENS = _counted(
    "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10
)
_TENS = _counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
ORDINALS = {
    **_counted("first second third fourth fifth sixth seventh eighth ninth tenth eleventh", 1),
    **{"twelfth": 12},
    **{f"{word}th": value for word, value in _TEENS.items() if value > 12},
    **{f"{word[:-1]}ieth": value for word, value in _TENS.items()},
}
MULTIPLES = {"single": 1, "both": 2, "twice": 2, "double": 2, "doubled": 2, "pair": 2}
MULTIPLES |= {"triple": 3, "tripled": 3, "quadrupled": 4, "decade": 10, "century": 100}
_WORDS = {"zero": 0, **_ONES, **_TEENS, **_TENS, **ORDINALS, **MULTIPLES}
_BELOW_100 = rf"(?:(?:{any_of(_TENS)})(?:[- ](?:{any_of(_ONES)})\b)?|{any_of(_TEENS | _ONES)})"
_LARGE = "(?:hundred|thousand|million|billion|trillion|dozen)"
_GROUP = rf"(?:{_BELOW_100}(?: hundred(?: and)? {_BELOW_100}\b)?)"
CARDINAL = (
    rf"(?:(?:half an?|an?)(?: {_LARGE})+|{_GROUP}(?: and a half)?(?: {_LARGE})*|zero)"
    rf"(?:(?:(?<=sand)|(?<=llion)|(?<=dred))(?: and)? {_GROUP}(?: {_LARGE})*){{0,4}}"
).replace(" ", r"\x20")  # It is used in verbose patterns.
ORDINAL = rf"(?:(?:{any_of(_TENS)})-)?(?:{any_of(ORDINALS)})"

DIGITS = r"""(?:
    \d{1,3}(?:\.\d{3}){1,6},\d{1,6}
    |\d{1,3}(?:\.\d{3}){2,6}(?!\d)
    |[1-9]\d{0,2}(?:(?:,\d\d){1,3},\d{3}|(?:,\d{3}){1,6})(?!\d)(?:\.\d{1,12})?
    |[1-9]\d{0,2}(?:[ ']\d{3}){1,6}(?![\d%]|,\d{3})(?:[.,]\d{1,2}(?!\d))?
    |(?<!\d,)\d{1,4},\d{1,2}(?!\d|[.,]\d)|0,\d{3,6}
    |\d{1,30}(?:\.\d{1,20})?
    |(?<![\w.)\]])\.\d{1,20}
)"""

_CHINESE_DIGITS = {**_counted("零 一 二 三 四 五 六 七 八 九"), "两": 2}
_SMALL_UNITS = {"十": 10.0, "百": 100.0, "千": 1e3}
CHINESE_SCALES = {**_SMALL_UNITS, "万": 1e4, "亿": 1e8, "兆": 1e12}
CHINESE_DIGIT = f"[{''.join(_CHINESE_DIGITS)}]"
CHINESE_SCALE = r"(?:[十万亿]|百(?!分[点之比])|千(?![米克瓦卡焦赫]|分之)|兆(?![瓦赫帕字]))"
CHINESE = (
    rf"(?!零下)(?:{CHINESE_DIGIT}|{CHINESE_SCALE}|[多余](?<=[十百千].)(?=[万亿])){{1,24}}"
    rf"(?:点{CHINESE_DIGIT}{{1,6}}(?![十刻]){CHINESE_SCALE}{{0,3}})?"
)
_CHINESE_TOKEN = re.compile(
    rf"\d[\d,.]*|{CHINESE_DIGIT}+(?:点{CHINESE_DIGIT}+)?|点{CHINESE_DIGIT}+|."
)


def read_number(written: str, mark: str = "") -> Number:
    """`mark` is the text's decimal mark. It decides between two readings, as of 1,234."""
    with_point, with_comma = read_digits(written)
    readings = (with_comma, with_point) if mark == "," else (with_point, with_comma)
    value = next((each for each in readings if each is not None), None)
    if value is None:
        return Number(float(re.sub(r"\D", "", written) or 0))
    return Number(float(value), 10.0 ** int(value.as_tuple().exponent))


def read_english(written: str) -> Number:
    total = group = 0.0
    step = 1.0
    words = written.lower().replace("-", " ").split()
    for word in words:
        if word == "half":
            group += 0.5
        elif word in _WORDS:
            group += _WORDS[word]
            step = 1.0
        elif word in ("hundred", "dozen"):
            group = (group or 1) * (100 if word == "hundred" else 12)
        elif word in SCALES:
            step = SCALES[word]
            total = (total + group) * step if 0 < total < step else total + (group or 1) * step
            group = 0
    return Number(total + group, step / 10 if "half" in words else step)


def read_chinese(written: str) -> Number:
    """Characters alone, or mixed with digits: 十二万, 一九五二, 1.2万亿, 3亿2000万."""
    total = group = pending = 0.0
    step = last_scale = 1.0
    tokens = _CHINESE_TOKEN.findall(re.sub("[多余 ]", "", written))
    for token in tokens:
        scale = CHINESE_SCALES.get(token)
        if scale is None:
            pending, step = _read_run(token)
            continue
        if token in _SMALL_UNITS:
            group += (pending or 1) * scale
            step *= scale if written[0].isdigit() else 1
        else:
            group += pending
            total = (total + group) * scale if 0 < total < scale else total + (group or 1) * scale
            group = 0
            step *= scale
        pending, last_scale = 0, scale
    if len(tokens) > 2 and tokens[-1] in _CHINESE_DIGITS:
        pending *= last_scale / 10  # 一万五 is 15,000.
    return Number(math.fsum((total, group, pending)), step)


def _read_run(token: str) -> Number:
    digits = "".join(str(_CHINESE_DIGITS.get(c, c)) for c in token.replace("点", "."))
    digits = digits.strip(",").rstrip(".")
    return read_number(digits)
