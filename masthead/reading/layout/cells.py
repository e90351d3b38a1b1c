"""The text of a table's cell, with what its file says about it besides."""

from datetime import date
from typing import Self


class Shown(str):
    """A cell's text, with the exact value that its format has rounded or made ambiguous."""

    value: float | date  # A number is in the unit that is shown: 12.34 for 12%.

    def __new__(cls, text: str, value: float | date) -> Self:
        shown = super().__new__(cls, " ".join(text.split()))
        shown.value = value
        return shown
