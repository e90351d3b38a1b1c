"""A spreadsheet's or a chart's number, as its format shows it."""

import math
import re
from datetime import datetime, timedelta
from functools import lru_cache

from xlfmt import format_value

from masthead.reading.layout.cells import Shown
from masthead.reading.layout.tables import cell_text

_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]', re.IGNORECASE)
_NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?(?:E[-+]\d+)?|\.\d+")
_LAST_PLACE = re.compile(r"0(?:\.[0#]+)?(?![0#]|,[0#])")
_PROBE = 1e12

# What files leave unsaid, by a format's number. Those for dates depend on the reader's country.
BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00"}
BUILT_IN |= {12: "# ?/?", 13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy"}
BUILT_IN |= {18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 48: "##0.0E+0"}
BUILT_IN |= {22: "yyyy-mm-dd h:mm", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0"}
BUILT_IN |= dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)")
BUILT_IN |= dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)")
BUILT_IN |= dict.fromkeys((14, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58), "yyyy-mm-dd")
BUILT_IN |= dict.fromkeys((32, 33, 34, 35, 55, 56), "h:mm:ss")


def shown(value: float, pattern: str, *, from_1904: bool = False) -> str:
    """Format a number. Where that may round it, the text is a `Shown` with the exact value."""
    codes = _codes(pattern)
    if pattern.lower() in ("", "general", "@") or not math.isfinite(value):
        return cell_text(value)  # All its digits: how many Excel shows depends on the column.
    if re.search("[ydhms]", codes):
        return _moment(value, pattern, from_1904)
    text = _formatted(value, pattern)
    if not text or set(pattern) == {"0"} != {pattern}:  # Hidden, or a postcode with its zeros.
        return text
    if value < 0 and text == _formatted(-value, pattern) and re.search("[1-9]", text):
        text = f"-{text}"  # Only its colour showed the sign.
    return Shown(text, float(f"{value * _scale(pattern):.15g}"))


def unrounded(value: float, pattern: str) -> str:
    """Like `shown`, but with all decimals. A chart's format is meant for its axis, not its data."""
    text = shown(value, pattern)
    exact = getattr(text, "value", None)
    if isinstance(exact, float) and not math.isclose(_number_in(text), abs(exact)):
        return shown(value, _LAST_PLACE.sub("0.######", pattern))
    return text


def _formatted(value: float, pattern: str, from_1904: bool = False) -> str:
    # Excel in Chinese writes `!` for `\`, as in the usual format for 万.
    pattern = pattern.replace("0!.", "0\\.")
    try:
        return " ".join(format_value(value, pattern, date1904=from_1904).split())
    except (ValueError, ArithmeticError):
        return cell_text(value)


@lru_cache(maxsize=1000)
def _codes(pattern: str) -> str:
    return _LITERAL.sub("", pattern).lower().replace("general", "").replace("am/pm", "")


@lru_cache(maxsize=1000)
def _scale(pattern: str) -> float:
    """100 for a percentage, 0.001 for thousands, and so on."""
    ratio = _number_in(_formatted(_PROBE, pattern)) / _PROBE
    scaled = re.search(r"[%,.]", pattern) and ratio and math.log10(ratio).is_integer()
    return ratio if scaled else 1.0


def _number_in(text: str) -> float:
    found = _NUMBER.search(text)
    return float(found[0].replace(",", "")) if found else 0.0


def _moment(value: float, pattern: str, from_1904: bool) -> str:
    codes = _codes(pattern)
    if not 0 <= value < 2_900_000:  # Outside the calendar, where Excel shows ####.
        return cell_text(value)
    text = _formatted(value, pattern, from_1904)
    if not re.search("[yd]|mmm", codes):
        return text  # A time of day, or a length of time.
    origin = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 if value > 60 else 31)
    moment = origin + timedelta(seconds=round(value * 86400))
    if "d" in codes and "y" in codes and "mmm" not in codes and "年" not in pattern:
        # Nobody could tell the day from the month in 03/04/24.
        clock = " %H:%M:%S" if "s" in codes else " %H:%M" if "h" in codes else ""
        return moment.strftime(f"%Y-%m-%d{clock if value % 1 else ''}")
    return Shown(text, moment.date())
