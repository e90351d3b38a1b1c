"""Formulas as Word's own equations."""

from html import escape
from xml.etree.ElementTree import Element

from masthead.publishing.html.formulas import mathml

_SLOTS = {
    "mfrac": ("f", "num", "den"),
    "msub": ("sSub", "e", "sub"),
    "msup": ("sSup", "e", "sup"),
    "msubsup": ("sSubSup", "e", "sub", "sup"),
    "munder": ("limLow", "e", "lim"),
    "mover": ("limUpp", "e", "lim"),
}
_LIMITS = {
    "msub": ("sub",),
    "munder": ("sub",),
    "msup": ("sup",),
    "mover": ("sup",),
    "msubsup": ("sub", "sup"),
    "munderover": ("sub", "sup"),
}
_LARGE_OPERATORS = frozenset("∑∏∐∫∬∭∮⋃⋂")
_RELATIONS = frozenset("=<>≤≥≈≠+−,")
_ACCENTS = {
    "^": "\u0302",
    "¯": "\u0305",
    "―": "\u0305",
    "~": "\u0303",
    "˙": "\u0307",
    "→": "\u20d7",
}


def equation(tex: str, display: bool) -> str | None:
    """None if the TeX cannot be read."""
    root = mathml(tex, display)
    return None if root is None else _tag("oMath", _row(list(root)))


def _tag(name: str, *content: str) -> str:
    return f"<m:{name}>{''.join(content)}</m:{name}>"


def _setting(name: str, value: str) -> str:
    return f'<m:{name} m:val="{escape(value)}"/>'


def _row(elements: list[Element]) -> str:
    parts, index = [], 0
    while index < len(elements):
        element, end = elements[index], index + 1
        following = [e.tag for e in elements[end : end + 2]]
        if element.tag in _LIMITS and len(element) and element[0].text in _LARGE_OPERATORS:
            # In Word, what follows a summation sign belongs inside its element.
            while end < len(elements) and elements[end].text not in _RELATIONS:
                end += 1
            parts.append(_large_operator(element, _row(elements[index + 1 : end])))
        elif element.tag == "mo" and following == ["mtable", "mo"]:
            end += 2
            parts.append(
                _fenced(element.text, elements[index + 1 : end - 1], elements[end - 1].text)
            )
        elif (
            element.tag == "mo"
            and element.text not in ("(", ")")
            and index in (0, len(elements) - 1)
        ):
            # LibreOffice shows an error for an operator that lacks an operand.
            parts.append(_run(element.text or "", upright=True))
        else:
            parts.append(_element(element))
        index = end
    return "".join(parts)


def _large_operator(element: Element, operand: str) -> str:
    limits = dict(zip(_LIMITS[element.tag], map(_element, element[1:]), strict=False))
    hidden = (_setting(f"{slot}Hide", "1") for slot in ("sub", "sup") if slot not in limits)
    return _tag(
        "nary",
        _tag("naryPr", _setting("chr", element[0].text or ""), *hidden),
        *(_tag(slot, limits.get(slot, "")) for slot in ("sub", "sup")),
        _tag("e", operand),
    )


def _fenced(opening: str | None, inside: list[Element], closing: str | None) -> str:
    ends = _tag("dPr", _setting("begChr", opening or ""), _setting("endChr", closing or ""))
    return _tag("d", ends, _tag("e", _row(inside)))


def _element(element: Element) -> str:
    children, text = list(element), element.text or ""
    match element.tag, children:
        case "mover", [base, accent] if accent.text in _ACCENTS:
            mark = _tag("accPr", _setting("chr", _ACCENTS[accent.text or ""]))
            return _tag("acc", mark, _tag("e", _element(base)))
        case "msqrt", _:
            return _tag(
                "rad",
                _tag("radPr", _setting("degHide", "1")),
                _tag("deg"),
                _tag("e", _row(children)),
            )
        case "mroot", [base, degree]:
            return _tag("rad", _tag("deg", _element(degree)), _tag("e", _element(base)))
        case "munderover", [base, below, above]:
            lower = _tag("limLow", _tag("e", _element(base)), _tag("lim", _element(below)))
            return _tag("limUpp", _tag("e", lower), _tag("lim", _element(above)))
        case "mtable", _:
            width = max(map(len, children), default=0)
            rows = ([*map(_element, row), *[""] * (width - len(row))] for row in children)
            return _tag("m", *(_tag("mr", *(_tag("e", cell) for cell in row)) for row in rows))
        case "mrow", [first, *inside] if first.get("form") == "prefix":
            closing = inside.pop().text if inside and inside[-1].get("form") == "postfix" else ""
            return _fenced(first.text, inside, closing)
        case tag, _ if tag in _SLOTS and len(children) == len(_SLOTS[tag]) - 1:
            name, *slots = _SLOTS[tag]
            no_bar = element.get("linethickness") == "0"
            return _tag(
                name,
                _tag("fPr", _setting("type", "noBar")) if no_bar else "",
                *(_tag(slot, _element(child)) for slot, child in zip(slots, children, strict=True)),
            )
    if not text:
        return _row(children)
    is_word = element.tag == "mtext" or (len(text) > 1 and element.tag != "mn")
    # LibreOffice takes a bare bar or bracket for its own syntax.
    return _run(text, upright=is_word or text in "|‖⟨⟩[]{}*~")


def _run(text: str, upright: bool) -> str:
    look = _tag("rPr", "<m:nor/>") if upright else ""
    return _tag("r", look, f'<m:t xml:space="preserve">{escape(text)}</m:t>')
