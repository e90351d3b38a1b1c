"""Takes out of a model's text all that could link, load or hide something."""

import html
import re

from masthead.text import CJK, clean

_REST = rf"""[^\s<>"`|\[\]{CJK}，。；、！？（）【】“”]"""
ADDRESS = re.compile(
    rf"""(?:\b(?:[a-z][a-z+]{{1,9}}://|www\.|mailto:|doi:\ ?(?=10\.)|10\.\d{{4,9}}/|arxiv:\ ?\d)
    |(?<![a-z\d@.-])(?:[a-z\d@-]{{1,63}}\.){{1,6}}
    (?:(?:com|org|net|gov|edu|io|info|cn|example|invalid|test)\b|(?!js|ts|py)[a-z]{{2,12}}/(?=[\w-]{{3}})))
    (?:{_REST}*(?<![.,;:!?)'*_]))?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# Invisible characters could split a figure in two; the private ones are kept for our own use.
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\ue000-\uf8ff]")
_ENTITY = re.compile(r"&(?>(?:amp;)*)(#?\w{1,10};)")
_THOUGHT = re.compile(
    r"<(think|thinking|reasoning|script|style)\b[^<>]{0,200}>.*?</\1>|\A\s*<(?:think|reason).*",
    re.DOTALL | re.IGNORECASE,
)
_COMMENT = re.compile(r"<!--.*?-->", re.S)
_TARGET = r"\((?>(?:[^()\n]|\([^()\n]{0,200}\)){0,2000})\)"
LINK = re.compile(
    rf"(?P<image>!?)\[(?P<text>(?:[^\[\]\n]|\[[^\[\]\n]{{0,40}}\]){{0,400}}+)\](?P<target>{_TARGET})"
)
_CODE = re.compile(r"(`[^`\n]{1,300}`)")
_ATTRIBUTES = r"""(?:\s+[\w-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s<>]+))*\s*"""
# Only an element that is closed, or that needs no closing, is HTML. "<US$5 or >" is prose.
_ELEMENT = re.compile(rf"(?is)<([a-z]\w*){_ATTRIBUTES}>(.{{0,5000}}?)</\1>")
_EMPTY_ELEMENT = re.compile(rf"(?i)<(?:br|hr|img(?=\s)){_ATTRIBUTES}/?>")
_TEX_COMMAND = re.compile(r"\\(?:href|url|includegraphics|input)\b ?(?:\{[^{}]{0,2000}\})?")
_ASIDE = re.compile(r" ?[(（\[]([^()（）\[\]\n]{4,600})[)）\]](?!:)")
_SOURCE_WORDS = re.compile(
    r"(?i)\b(?:see|also|sources?|available|at|via|from|and|url|doi)\b|来源|[参详]?见"
)
_PATH = re.compile(r"(?i)\((?:[#/.]|[a-z]+:\S|[\w/-]+\.[a-z]{2,5}\)|(?:url|link)?\))")
_LABEL = re.compile(r"\[?\^?[A-Za-z]?\d{1,3}\]?")
_MOST_NESTING = 4


def visible(reply: str) -> str:
    """A reply without its reasoning, comments and hidden characters."""
    text = reply.replace("\r\n", "\n").replace("\r", "\n")
    text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text)
    text = _COMMENT.sub("", _THOUGHT.sub("", _INVISIBLE.sub("", clean(text))))
    return text.rpartition("</think>")[2]


def unlinked(text: str) -> str:
    """Drops HTML tags and the targets of links. An address in a sentence is left for the checks."""
    for _ in range(_MOST_NESTING):
        pieces = _CODE.split(LINK.sub(_words_of, text))
        pieces[::2] = [_EMPTY_ELEMENT.sub(" ", _ELEMENT.sub(r"\2", each)) for each in pieces[::2]]
        text = "".join(pieces)
    text = _TEX_COMMAND.sub("", text)
    return _ASIDE.sub(lambda aside: "" if is_only_addresses(aside[1]) else aside[0], text)


def inert(text: str) -> str:
    """Adds a space wherever a renderer could see a link or a tag, or emphasis in "2*3"."""
    text = re.sub(r"<(?=[A-Za-z/!?])", "< ", text)
    text = re.sub(r"&(?=#?\w{1,32};)", "& ", text)
    text = re.sub(r"(?<=\d)\*(?=\d)", " * ", text)
    return re.sub(r"\](?=[(:\[])|\[(?=\^)|\^(?=\[)", r"\g<0> ", text)


def _words_of(link: re.Match[str]) -> str:
    words, target = link["text"], link["target"]
    if not (ADDRESS.search(target) or _PATH.match(target)):
        return link[0]  # Brackets that only happen to meet: "[95% CI](adjusted)".
    if _LABEL.fullmatch(words):
        return f"{link['image']}[{words.strip('[]')}]"
    return "" if link["image"] or is_only_addresses(words) else words


def is_only_addresses(text: str) -> bool:
    rest, found = ADDRESS.subn("", text)
    return bool(found) and not re.search(r"[^\W_]", _SOURCE_WORDS.sub("", rest))
