"""Tells running text from the headings, tables and code that a passage may also hold."""

import re

_CODE_SPAN = re.compile(r"(?<!`)`[^`]+`(?!`)")
_LAYOUT = re.compile(r"^#{1,6} (?!\d)| #{2,6} |```|\| ?:?-{3}| \| \| ")


def has_layout(sentence: str) -> bool:
    """Writers see each passage on one line, and may copy its table or heading just so."""
    return bool(_LAYOUT.search(_CODE_SPAN.sub("code", sentence)))
