"""The grammar of written numbers, which tables, checks and reports all share."""

import re
from decimal import Decimal
from typing import NamedTuple

# Words that multiply a number, as powers of ten.
SCALE_POWERS = {
    **dict.fromkeys(("k", "thousand", "千"), 3),
    **dict.fromkeys(("万", "萬"), 4),
    **dict.fromkeys(("m", "mn", "mio", "million", "百万", "百萬"), 6),
    **dict.fromkeys(("亿", "億"), 8),
    **dict.fromkeys(("b", "bn", "billion"), 9),
    **dict.fromkeys(("tn", "trillion", "万亿", "萬億"), 12),
}

# Groups of three digits, or India's groups of two, parted by one kind of mark.
_WITH_POINT = re.compile(r"(?=\.?\d)(?:[1-9]\d{0,2}([,' ])(?:\d{2,3}\1)*\d{3}|\d*)(?:\.\d+)?")
_SWAP_MARKS = str.maketrans(".,", ",.")
_GROUPING = str.maketrans("", "", ",' ")


class Digits(NamedTuple):
    """What some digits are worth if the decimal mark is a point, and if it is a comma.

    A reading is None where the digits cannot be meant that way. Each keeps its decimal places.
    """

    with_point: Decimal | None
    with_comma: Decimal | None


def read_digits(written: str) -> Digits:
    """Read digits with their marks, such as `1,234.5` or `1 234,5`, without a sign or a unit."""
    return Digits(_with_point(written), _with_point(written.translate(_SWAP_MARKS)))


def _with_point(written: str) -> Decimal | None:
    return Decimal(written.translate(_GROUPING)) if _WITH_POINT.fullmatch(written) else None
