"""Word's EQ fields, which store no result: their text is found only in their code."""

import re

_ARGUMENTS = r"\((?P<first>.*)[,;](?P<second>[^(),;]*)\)\s*"
# Text with its pronunciation above it, or in a circle: `EQ \* jc2 \o\ad(\s\up 9(bó),亳)`.
_OVERLAID = re.compile(rf"\s*EQ\b[^(]*\\o[^(]*{_ARGUMENTS}", re.IGNORECASE)
_FRACTION = re.compile(rf"\s*EQ\s*\\f{_ARGUMENTS}", re.IGNORECASE)
_FONT = re.compile(r'"[^"]*"')  # Its name may have brackets in it.
_LONGEST_CODE = 1000


def drawn_by_field(code: str) -> str:
    """The text that such a field shows, without any pronunciation. Empty for any other field."""
    code = _FONT.sub("", code[:_LONGEST_CODE])
    if fraction := _FRACTION.fullmatch(code):
        return f" {fraction['first']}/{fraction['second']}"
    overlaid = _OVERLAID.fullmatch(code)
    return overlaid["second"] if overlaid else ""
