"""TeX formulas as MathML, and from that as HTML."""

import base64
import re
import threading
from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from masthead.publishing.layout import WIDE
from masthead.text import clean

_LONGEST = 2000
_DEEPEST = 40
_DEEPEST_DRAWN = 11  # Each level of nesting multiplies ziamath's time.
_ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|align\*?|gathered|split)\}")
_NOT_IN_THE_FONT = re.compile("[^\x00-\u04ff\u2000-\u2bff]")
_POINTS = 10
_drawing = threading.Lock()  # ziamath keeps its settings and glyph caches in globals.


def mathml(tex: str, display: bool) -> Element | None:
    """None if the TeX cannot be read, and so is best shown as it was written."""
    # Macros could expand without end.
    if len(tex) > _LONGEST or re.search(r"\\(?:def|(?:re)?new(?:command|environment))", tex):
        return None
    try:
        root: Element = convert_to_element(_known(tex), display="block" if display else "inline")
    except Exception:  # The library's errors share no base class.
        return None
    for element in root.iter():
        element.text = clean(unescape(element.text or ""))
    unknown = any(re.match(r"\\[A-Za-z]", element.text or "") for element in root.iter("mi"))
    return None if unknown or _depth(root) > _DEEPEST else root


@lru_cache(maxsize=512)
def formula_html(tex: str, display: bool) -> str:
    root = mathml(tex, display)
    if root is None:
        return f"<code>{escape(tex)}</code>"
    can_be_drawn = not _NOT_IN_THE_FONT.search(tex) and _depth(root) <= _DEEPEST_DRAWN
    picture = _picture(tex, display) if can_be_drawn else ""
    return picture or f'<span class="formula">{_typeset(root)}</span>'


def _depth(root: Element) -> int:
    depth, level = 0, [root]
    while level := [child for element in level for child in element]:
        depth += 1
    return depth


def _known(tex: str) -> str:
    return _ALIGNED.sub(r"\1{matrix}", tex)


def _picture(tex: str, display: bool) -> str:
    from ziamath.config import config
    from ziamath.zmath import Latex

    try:
        with _drawing:
            config.svg2 = False
            config.precision = 2
            drawn = Latex(_known(tex), size=_POINTS, inline=not display).svgxml()
    except Exception:  # What it cannot lay out fails in many ways.
        return ""
    _, top, width, height = (float(number) / _POINTS for number in drawn.attrib["viewBox"].split())
    data = base64.b64encode(tostring(drawn)).decode()
    style = f"width:{width:.2f}em;vertical-align:{-(top + height):.2f}em"
    source = f"data:image/svg+xml;base64,{data}"
    return f'<img class="formula" alt="{escape(tex)}" style="{style}" src="{source}">'


def _typeset(element: Element) -> str:
    """The formula as HTML text. The math font has no Chinese, so not all can be drawn."""
    parts = [_typeset(child) for child in element]
    text = escape(element.text or "")
    match element.tag, parts:
        case "mfrac", [above, below]:
            return f'<span class="fraction"><span>{above}</span><span>{below}</span></span>'
        case "msub" | "munder", [base, below]:
            return f"{base}<sub>{below}</sub>"
        case "msup" | "mover", [base, above]:
            return f"{base}<sup>{above}</sup>"
        case "msubsup" | "munderover", [base, below, above]:
            return f"{base}<sub>{below}</sub><sup>{above}</sup>"
        case "msqrt", _:
            return f'√<span class="radicand">{"".join(parts)}</span>'
        case "mroot", [base, degree]:
            return f'<sup>{degree}</sup>√<span class="radicand">{base}</span>'
        case "mtable", _:
            return f'<span class="matrix">{"<br>".join(parts)}</span>'
        case "mtr", _:
            return " ".join(parts)
        case "mi", _ if len(text) == 1 and not WIDE.match(text):
            return f"<i>{text}</i>"
        case "mo", _ if text not in "()[]{}|,%":
            return f" {text} "
    return text + "".join(parts)
