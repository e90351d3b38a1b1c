"""Exponents and Word's equations on one line. Without their structure, 10⁶ would read as 106."""

from lxml.etree import QName
from lxml.etree import _Element as Element

_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_SCRIPTS = {"sub": "_", "lim": "_", "sup": "^"}


def raised(superscript: str) -> str:
    """A raised whole number in raised digits. Any other text is left alone."""
    number = superscript.strip().lstrip("-−").isdecimal()
    return superscript.translate(_RAISED) if number else superscript


def linear(element: Element) -> str:
    name = QName(element).localname
    if name == "t":
        return element.text or ""
    if name.endswith("Pr") or name == "del":
        return ""
    children = [c for c in element.iterchildren("*") if not QName(c).localname.endswith("Pr")]
    parts = [linear(child) for child in children]
    text = "".join(parts)
    match name:
        case "f":
            return "/".join(map(_grouped, parts))
        case "rad" if len(parts) == 2 and parts[0]:
            return f"{_grouped(parts[1])}^(1/{_grouped(parts[0])})"
        case "rad":
            return f"√{_grouped(text)}"
        case "d":
            inside = _sign(element, "sepChr", "|").join(parts)
            return _sign(element, "begChr", "(") + inside + _sign(element, "endChr", ")")
        case "nary":
            return f"{_sign(element, 'chr', '∫')}{''.join(parts[:-1])} {''.join(parts[-1:])}"
        case "func" | "mr":
            return " ".join(parts)
        case "m" | "eqArr":
            return "; ".join(parts)
    return _SCRIPTS[name] + _grouped(text) if name in _SCRIPTS and text else text


def _grouped(text: str) -> str:
    return text if len(text) == 1 or text.isdecimal() else f"({text})"


def _sign(element: Element, name: str, default: str) -> str:
    found = element.find(f"*/{_MATH}{name}")
    return default if found is None else str(found.get(f"{_MATH}val", default))
