"""What a page's tags and styles do to its text, written into the text itself."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

import cssselect2
import tinycss2
from lxml.html import HtmlElement

from masthead.reading.layout.numbering import numeral
from masthead.reading.layout.symbols import as_drawn
from masthead.reading.layout.typography import Level, checkbox, level_of, shifted

Style = dict[str, str]

_BY_TAG: dict[str, Style] = {
    "sup": {"vertical-align": "super"},
    "sub": {"vertical-align": "sub"},
    **{tag: {"text-decoration": "line-through"} for tag in ("del", "s", "strike")},
}
_LEVELS: dict[str, Level] = {"super": "raised", "sub": "lowered"}
_TELLING = re.compile(r"line-through|super|sub|relative|symbol|wingdings|none|hidden", re.I)
_PROPERTIES = {"text-decoration", "vertical-align", "font-family", "display", "visibility"}
_PROPERTIES |= {"content", "position", "top", "bottom"}
_FOOTNOTE_MARK = re.compile(r"\[[^\[\]]{1,20}\]")
_OPENS_ON_A_CLICK = re.compile(r"\btab|collaps|accordion|slide|panel|toggle", re.IGNORECASE)
_SIGN = re.compile(r"""(["'])([-−+±$€£¥%°\w ]{1,12})\1""")
_LONGEST_SHIFTED = 40
_UNTYPED = ("hidden", "password", "submit", "button", "reset", "image", "file")


def apply_styles(tree: HtmlElement, linked: Callable[[str], str] | None) -> None:
    """Remove hidden and struck text, and mark raised text.

    For a file, `linked` gives a stylesheet by its address. For a web page it is None, and only tags
    and `style` attributes count, since scripts may change classes and uncover hidden text.
    """
    styles: dict[HtmlElement, Style] = {}
    if linked:
        styles.update(_matched(tree, linked))
    for element in tree.xpath(
        "//*[@style or @hidden or @face] | //sup | //sub | //del | //s | //strike"
    ):
        own = {"display": "none"} if "hidden" in element.attrib else {}
        own |= {"font-family": element.get("face", "")} if "face" in element.attrib else {}
        inline = element.get("style", "")
        inline = _declared(inline) if _TELLING.search(inline) else {}
        styles[element] = own | styles.get(element, {}) | inline | _BY_TAG.get(element.tag, {})
    for element in [element for element in tree.iter() if element in styles][::-1]:
        if element.tag not in ("html", "body", "head"):
            _apply(element, styles[element], is_file=bool(linked))


def write_generated(tree: HtmlElement) -> None:
    """Write out the numbers of list items, and what was entered in forms."""
    for numbered in tree.iter("ol"):
        items = list(numbered.iterchildren("li"))
        step = -1 if "reversed" in numbered.attrib else 1
        count = _count(numbered.get("start"), len(items) if step < 0 else 1) - step
        for item in items:
            count = _count(item.get("value"), count + step)
            while not (item.text or "").strip() and len(item) and item[0].tag in ("p", "div"):
                item = item[0]
            item.text = f"{numeral(count, numbered.get('type', '1'))}. {item.text or ''}"
    for field in list(tree.iter("input", "select")):
        kind = field.get("type", "").lower()
        if field.tag == "select":
            text = ", ".join(one.text_content() for one in field.xpath(".//option[@selected]"))
        elif kind in ("checkbox", "radio"):
            text = checkbox("checked" in field.attrib)
        else:
            text = "" if kind in _UNTYPED else field.get("value", "")
        _replace(field, f" {text} ")
    for field in tree.iter("textarea"):
        field.text = f" {field.text or ''} "


def _apply(element: HtmlElement, style: Style, *, is_file: bool) -> None:
    hidden = style.get("display") == "none" or style.get("visibility") == "hidden"
    if hidden and is_file:
        hidden = not _OPENS_ON_A_CLICK.search(f"{element.get('class')} {element.get('role')}")
    elif hidden:
        hidden = element.tag == "span" and not len(element)  # Such as a table's key for sorting.
    if hidden or "line-through" in style.get("text-decoration", ""):
        _replace(element, "")
        return
    font = style.get("font-family", "").partition(",")[0].strip("'\" ")
    if font and not len(element):
        element.text = as_drawn(element.text or "", font)
    if before := style.get("before"):
        element.text = before + (element.text or "")
    if after := style.get("after"):
        element.append(element.makeelement("span"))
        element[-1].text = after
    level = _LEVELS.get(style.get("vertical-align", "")) or _nudged(element, style)
    if level and len(text := element.text_content()) <= _LONGEST_SHIFTED:
        # A model would copy `[3]` as if it were one of our labels.
        is_mark = _FOOTNOTE_MARK.fullmatch(text.strip())
        _replace(element, "" if is_mark else shifted(text, level, _before(element)))


def _nudged(element: HtmlElement, style: Style) -> Level:
    """Whether CSS moves a few digits off their line, as Word and some e-books do for powers."""
    movable = element.tag == "span" and style.get("position") == "relative"
    if not movable or not re.fullmatch(r"[-−]?\d{1,3}", element.text or ""):
        return ""
    top, bottom = (re.match(r"-?\d*\.?\d+", style.get(side, "")) for side in ("top", "bottom"))
    return level_of(-float(top[0]) if top else float(bottom[0]) if bottom else 0)


def _replace(element: HtmlElement, text: str) -> None:
    """Replace an element's content. The element stays, since a table needs even its empty cells."""
    spans = {name: value for name, value in element.items() if name.endswith("span")}
    element.clear(keep_tail=True)
    element.attrib.update(spans)
    element.text = text
    if element.tag in ("input", "select", *_BY_TAG):
        element.drop_tag()


def _before(element: HtmlElement) -> str:
    earlier = element.getprevious()
    if earlier is None:
        return str(element.getparent().text or "x")[-1:]
    return str(earlier.tail or earlier.text_content())[-1:]


def _matched(
    tree: HtmlElement, linked: Callable[[str], str]
) -> Iterator[tuple[HtmlElement, Style]]:
    sheets = [linked(address) for address in tree.xpath("//link[@rel='stylesheet']/@href")]
    sheets += [style.text or "" for style in tree.iter("style") if style.get("media") != "print"]
    matcher, needed = cssselect2.Matcher(), False
    for rule in tinycss2.parse_stylesheet("\n".join(sheets), skip_comments=True):
        if rule.type == "qualified-rule" and (style := _declared(tinycss2.serialize(rule.content))):
            with suppress(cssselect2.SelectorError):
                for selector in cssselect2.compile_selector_list(rule.prelude):
                    matcher.add_selector(selector, style)
                    needed = (
                        needed
                        or "content" in style
                        or bool(_TELLING.search(" ".join(style.values())))
                    )
    for wrapper in cssselect2.ElementWrapper.from_html_root(tree).iter_subtree() if needed else ():
        found: Style = {}
        for _, _, pseudo, style in matcher.match(wrapper):
            if not pseudo:
                found |= style
            elif pseudo in ("before", "after") and (
                sign := _SIGN.fullmatch(style.get("content", ""))
            ):
                found[pseudo] = sign[2]
        if found:
            yield wrapper.etree_element, found


def _declared(block: str) -> Style:
    style = {}
    for item in tinycss2.parse_blocks_contents(block):
        if (
            item.type == "declaration"
            and (name := item.lower_name.removesuffix("-line")) in _PROPERTIES
        ):
            value = tinycss2.serialize(item.value).strip()
            style[name] = value if name == "content" else value.lower()
    return style


def _count(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r"-?[0-9]{1,9}", text) else default
