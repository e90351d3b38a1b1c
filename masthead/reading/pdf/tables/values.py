"""What the text of a cell looks like: an amount, a period, a missing value or a unit."""

import re
from functools import lru_cache

CURRENCY = re.compile(r"\(?(?:[A-Z]{0,3}[$€£¥￥₹₩]|RMB|USD|EUR|GBP|CHF)\(?")
CLOSER = re.compile(r"[%)）]{1,2}|[*†‡§¶]+")  # Signs that belong to the figure before them.
UNIT_WORD = re.compile(r"pts?\.?|bps?|years?|months?|days?|[mb]illion|x")
NUMBER = re.compile(r"[-+−–(]{0,2}[$€£¥]?[-−(]?\.?\d(?:[\d,.]*\d)?[%)]{0,2}[*†‡§¶⁰¹²³⁴-⁹]{0,3}")
TITLE = re.compile(
    r"(?:table|tab\.|exhibit|schedule|附?表)\s*[A-Z]{0,3}[-–.]?[\dIVX一二三四五]", re.I
)
UNIT = re.compile(
    r"(?:\b(?:dollars|amounts|figures|shares) )?(?:[$€£¥] ?)?\bin [\w$€£ ]{0,12}?"
    r"(?:thousand|[mb]illion|per ?cent)s?\b|^\(?(?:[$€£¥] ?)?(?:thousand|[mb]illion)s\b"
    r"|[单單]位 ?[:：] ?\S+",
    re.I,
)
INTRODUCES = re.compile(r"\b(?:following|table|below|follows)\b|如下|下表", re.I)

_MISSING = re.compile(r"[$€£¥]? ?(?:[-–—−‒―]{1,3} ?%?|[*†‡#]{1,3}|n[/.]?[am]\.?|nil|不适用)", re.I)
_YEAR = re.compile(r"(?<![\d,.$€£¥])(?:19|20)\d\d(?![\d%]|[,.]\d)")
_DATE = re.compile(r"\d{1,2}([./])\d{1,2}\1\d{2,4}|\d{4}([./])\d{1,2}\2\d{1,2}")
_AMOUNT = re.compile(
    r"[-+−–(（<>≤≥~±△▲\[ ]*(?:[A-Z]{0,3}[$€£¥￥₹₩]|RMB|USD|EUR|GBP|CHF)?[-−–( ]*\.?\d"
    r"[\W\d⁰¹²³⁴-⁹]*(?:[eE][-+]?\d+|\^?[^\W\d]{1,3}\.?|[mb]illion|years?|months?|days?|\(\w{1,3}\))?"
)
_THOUSANDS = re.compile(r"\W*000s?\W*")


@lru_cache(maxsize=4096)
def is_amount(text: str) -> bool:
    """A figure, perhaps with a short unit, or a dash that stands for one. A year is none."""
    if _MISSING.fullmatch(text):
        return True
    return bool(_AMOUNT.fullmatch(text)) and not is_period(text) and not _THOUSANDS.fullmatch(text)


def is_period(text: str) -> bool:
    """Whether it names a year or a date, as the head of a column often does."""
    return bool(_YEAR.search(text) or _DATE.fullmatch(text))


def is_value(text: str) -> bool:
    """An amount, or a bare year or date."""
    return is_amount(text) or (is_period(text) and sum(map(str.isalpha, text)) <= 3)
