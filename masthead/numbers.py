"""The grammar of written numbers, which tables, checks and reports all share."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

# Words that multiply a number, as powers of ten.
SCALE_POWERS = {
    word: power
    for power, words in {
        3: "k thousand 千",
        4: "万 萬",
        5: "lakh",
        6: "m mn mln mio million millions millionen millones 百万 百萬",
        7: "crore",
        8: "亿 億",
        9: "b bn bln mrd billion billions milliard milliards milliarden",
        12: "tn trn trillion 万亿 萬億",
    }.items()
    for word in words.split()
}

# Groups of three digits, or India's groups of two, parted by one kind of mark.
_WITH_POINT = re.compile(r"(?=\.?\d)(?:[1-9]\d{0,2}([,' ])(?:\d{2,3}\1)*\d{3}|\d*)(?:\.\d+)?")
_SWAP_MARKS = str.maketrans(".,", ",.")
_GROUPING = str.maketrans("", "", ",' ")
# In running text, "1,2" may be a list. It shows a decimal comma only beside a unit or a scale.
_SHOWS_A_COMMA = re.compile(
    r"(?<![\d.,])(?:\d{1,3}(?:\.\d{3})+,\d|[1-9]\d?(?:\.\d{3}){2}|0,\d+(?![,.]\d)"
    r"|(?<=€)\d+,\d\d(?!\d)|\d+,\d\d? ?(?:[%€]|(?i:eur|mi[ol]|mrd|pro[zc]|k[mgw])))"
)
_SHOWS_A_POINT = re.compile(r"(?<![\d.,])(?:\d+(?:,\d{3})*\.\d\d?|\d+(?:,\d{3}){2,})(?![.,]?\d)")


class Digits(NamedTuple):
    """What some digits are worth if the decimal mark is a point, and if it is a comma.

    A reading is None where the digits cannot be meant that way. Each keeps its decimal places.
    """

    with_point: Decimal | None
    with_comma: Decimal | None


def read_digits(written: str) -> Digits:
    """Read digits with their marks, such as `1,234.5` or `1 234,5`, without a sign or a unit."""
    return Digits(_with_point(written), _with_point(written.translate(_SWAP_MARKS)))


def decimal_mark(text: str) -> str:
    """The mark that most of a text's numbers show, or nothing if they leave it open."""
    commas = len(_SHOWS_A_COMMA.findall(text))
    points = len(_SHOWS_A_POINT.findall(text))
    return "," if commas > points else "." if points else ""


@lru_cache(maxsize=64)
def decimal_mark_of_language(tag: str) -> str:
    """Nothing, if the language is unknown."""
    from babel import Locale, UnknownLocaleError  # Its tables take a while to load.

    try:
        return str(Locale.parse(tag.replace("-", "_")).number_symbols["latn"]["decimal"])
    except (ValueError, UnknownLocaleError):
        return ""


def _with_point(written: str) -> Decimal | None:
    return Decimal(written.translate(_GROUPING)) if _WITH_POINT.fullmatch(written) else None
