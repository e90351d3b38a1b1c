"""Office's equations on one line. Without their structure, 10⁶ would read as 106."""

from lxml.etree import _Element as Element

from masthead.reading.office.archive import is_on

_SCRIPTS = {"sub": "_", "lim": "_", "sup": "^"}


def linear(element: Element) -> str:
    name = element.tag
    if name == "t":
        return element.text or ""
    if name.endswith("Pr") or name == "del" or is_on(element.find("rPr/strike")):
        return ""
    children = [c for c in element.iterchildren("*") if not c.tag.endswith("Pr")]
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
    found = element.find(f"*/{name}")
    return default if found is None else str(found.get("val", default))
