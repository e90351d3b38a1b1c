"""Takes out of a model's text all that could link, load or hide something."""

import html
import re

from masthead.checking.quotations import ADDRESS
from masthead.text import clean

# Invisible characters could split a figure in two; the private ones are kept for our own use.
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\ue000-\uf8ff]")
_ENTITY = re.compile(r"&(?>(?:amp;)*)(#?\w{1,10};)")
_THOUGHT = re.compile(r"<(think|thinking|reasoning|script|style)\b.*?(?:</\1>|\Z)", re.S | re.I)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_TARGET = r"\((?>(?:[^()\n]|\([^()\n]{0,200}\)){0,2000})\)"
LINK = re.compile(
    rf"(?P<image>!?)\[(?P<text>(?:[^\[\]\n]|\[[^\[\]\n]{{0,40}}\]){{0,400}}+)\](?P<target>{_TARGET})"
)
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_TAG = re.compile(r"</?[A-Za-z][^<>\n]{0,1000}>")
_TEX_COMMAND = re.compile(r"\\(?:href|url|includegraphics|input)\b ?(?:\{[^{}]{0,2000}\})?")
_ASIDE = re.compile(r" ?[(（\[]([^()（）\[\]\n]{4,600})[)）\]](?!:)")
_SOURCE_WORDS = re.compile(
    r"(?i)\b(?:see|also|sources?|available|at|via|from|and|url|doi)\b|来源|[参详]?见"
)
_LABEL = re.compile(r"\[?\^?[A-Za-z]?\d{1,3}\]?")
_MOST_NESTING = 4


def visible(reply: str) -> str:
    """A reply without its reasoning, comments and hidden characters."""
    text = reply.replace("\r\n", "\n").replace("\r", "\n")
    text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text)
    text = _COMMENT.sub("", _THOUGHT.sub("", _INVISIBLE.sub("", clean(text))))
    return text.rpartition("</think>")[2]


def without_tags(text: str) -> str:
    return _TAG.sub("", _BREAK.sub(" ", text))


def unlinked(text: str) -> str:
    """Keeps a link's words. An address that is part of a sentence is left for the checks."""
    for _ in range(_MOST_NESTING):
        text = without_tags(LINK.sub(_words_of, text))
    return _ASIDE.sub(_unless_only_addresses, _TEX_COMMAND.sub("", text))


def inert(text: str) -> str:
    """The last step: whatever earlier removals brought together, it opens no link or tag."""
    text = re.sub(r"<(?=[A-Za-z/!?])", "< ", text)
    text = re.sub(r"&(?=#?\w{1,32};)", "& ", text)
    return re.sub(r"\](?=[(:\[])|\[(?=\^)|\^(?=\[)", r"\g<0> ", text)


def _words_of(link: re.Match[str]) -> str:
    words = link["text"]
    if link["image"] and not _LABEL.fullmatch(words):
        return ""
    if _LABEL.fullmatch(words):
        target = link["target"]
        is_address = ADDRESS.search(target) or not re.search(r"[ \u0080-\uffff]", target)
        return f"{link['image']}[{words.strip('[]')}]{'' if is_address else ' ' + target}"
    return "" if is_only_addresses(words) else words


def is_only_addresses(text: str) -> bool:
    rest, found = ADDRESS.subn("", text)
    return bool(found) and not re.search(r"[^\W_]", _SOURCE_WORDS.sub("", rest))


def _unless_only_addresses(aside: re.Match[str]) -> str:
    return "" if is_only_addresses(aside[1]) else aside[0]
