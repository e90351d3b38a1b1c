"""What a cell's text stands for."""

import re

_MISSING = re.compile(
    r"\W*|#[A-Z/0]+[!?]?|n[/.]? ?[am]\.?|nan|nil|null|none|tb[acd]|unknown|无|不适用|未知", re.I
)
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–‒‑’￥￡", "----'¥£"
)


def is_missing(cell: str) -> bool:
    """Whether a cell among numbers or dates says that there is none."""
    return bool(_MISSING.fullmatch(cell))


def narrowed(cell: str) -> str:
    """Turn full-width characters into ASCII. NFKC is not used, as it would turn 10⁶ into 106."""
    return cell if cell.isascii() else cell.translate(_NARROW)
