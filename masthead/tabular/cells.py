"""What a cell's text stands for."""

import re
from datetime import date
from typing import Self

_MISSING = re.compile(
    r"\W*|#[A-Z/0]+[!?]?|n[/.]? ?[am]\.?|nan|nil|null|none|tb[acd]|unknown|无|不适用|未知", re.I
)
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–‒‑’￥￡", "----'¥£"
)


class Shown(str):
    """A cell's text, with the exact value that its format has rounded or made ambiguous."""

    value: float | date  # A number is in the unit that is shown: 12.34 for 12%.

    def __new__(cls, text: str, value: float | date) -> Self:
        shown = super().__new__(cls, " ".join(text.split()))
        shown.value = value
        return shown


def is_missing(cell: str) -> bool:
    """Whether a cell among numbers or dates says that there is none."""
    return bool(_MISSING.fullmatch(cell))


def narrowed(cell: str) -> str:
    """With ASCII for full-width characters. NFKC would also turn 10⁶ into 106."""
    return cell if cell.isascii() else cell.translate(_NARROW)
