"""Finds the places that a page's scripts would fill in, so that their stand-ins are not quoted."""

import re

from lxml.html import HtmlElement

UNFILLED = "MastheadUnfilledByScript"  # A word that no page has, and that extraction keeps.

_TEMPLATE = re.compile(r"\{\{[^{}]{1,200}\}\}")
_ZERO = re.compile(r"\W{0,2}0(?:[.,]0+)?\W{0,2}")
_COUNTER = re.compile(r"count(?:er|-?up|-?to)|odometer", re.IGNORECASE)
_BINDING = re.compile(r"id|data-.*|[vx]-(?:text|html)|ng-bind")
_SHOWN_AS_WRITTEN = "ancestor-or-self::*[self::code or self::pre or self::script or self::style]"
_HAS_SCRIPTS = "//script[not(contains(@type, 'json'))]"


def mark_unfilled(tree: HtmlElement) -> None:
    """Put `UNFILLED` in place of each `{{ template }}`, and of each counter that stands at zero."""
    if not tree.xpath(_HAS_SCRIPTS):
        return
    unfilled = []
    for text in tree.xpath("//body//text()[contains(., '{{')]"):
        element = text.getparent()
        holder = element.getparent() if text.is_tail else element
        if _TEMPLATE.search(text) and not holder.xpath(_SHOWN_AS_WRITTEN):
            setattr(element, "tail" if text.is_tail else "text", _TEMPLATE.sub(UNFILLED, text))
            unfilled.append(holder)
    asks_for_scripts = bool(
        tree.xpath("//noscript[contains(translate(., 'JS', 'js'), 'javascript')]")
    )
    for element in tree.xpath("//body//*[not(*) and contains(text(), '0')]"):
        if _ZERO.fullmatch(element.text_content().strip()) and _is_bound(element, asks_for_scripts):
            element.text = UNFILLED
            unfilled.append(element)
    for element in unfilled:
        _move_out_of_table(element)


def without_templates(text: str) -> str:
    """A search engine's copy of a page, without the lines that scripts had not filled in."""
    return "\n".join(line for line in text.split("\n") if not _TEMPLATE.search(line))


def _is_bound(element: HtmlElement, asks_for_scripts: bool) -> bool:
    """Whether a script seems to write this element. A table's zeros are usually real."""
    if _COUNTER.search(element.get("class", "")):
        return True
    if element.xpath(f"ancestor-or-self::td | ancestor-or-self::th | {_SHOWN_AS_WRITTEN}"):
        return False
    is_named = any(map(_BINDING.fullmatch, element.attrib))
    return is_named or (asks_for_scripts and element.tag == "span" and "class" in element.attrib)


def _move_out_of_table(element: HtmlElement) -> None:
    """Only the row is lost, and not the whole table with it."""
    rows = element.xpath("ancestor-or-self::tr[1][ancestor::table]")
    if rows and not rows[0].xpath(".//p | .//table"):
        mark = element.makeelement("p")
        mark.text = UNFILLED
        next(rows[0].iterancestors("table")).addprevious(mark)
        rows[0].drop_tree()
