"""Reads anyone's Markdown report into sentences, each with the addresses that it cites."""

import html
import re
from collections import defaultdict
from dataclasses import dataclass, field

from masthead.drafts.blocks import Line, cells, read_lines
from masthead.drafts.inline import LINK, without_tags
from masthead.drafts.markers import read_labels
from masthead.drafts.mending import ends_in_a_colon
from masthead.drafts.sentences import split_sentences
from masthead.drafts.statements import REFERENCES
from masthead.models.base import Frozen
from masthead.text import clean, count_words
from masthead.wording import letters, plain

_URL = re.compile(
    r"""https?://(?:[^\s<>"`|()\[\]，。；、！？（）【】]|\([^\s()]{0,200}\))+""", re.I
)
_DOI = re.compile(r"\bdoi: ?(10\.\d{4,9}/\S+)", re.IGNORECASE)
_ANCHOR = re.compile(
    r"""<a\s[^<>]{0,200}?href=["']([^"'<>]+)["'][^<>]{0,200}>([^<>]{0,400})</a>""", re.I
)
_AUTOLINK = re.compile(r"<(https?://[^\s<>]+)>")
_FRONT_MATTER = re.compile(r"\A---\n\w+:.*?\n---\n", re.DOTALL)
_ENTRY = re.compile(r"[*\\]*[\[【]\^?([^\[\]【】\\]{1,40})[\\]?[\]】]\**(?P<colon>:?)(?!\()")
_NAMED_LINK = re.compile(r"\[([^\[\]]{1,400})\]\[([^\[\]]{0,40})\]")
_BRACKET = re.compile(r"`[^`]{1,300}`|\\?[\[【［]([^\[\]【】［］]{1,60}?)\\?[\]】］]")
_ONE = "\\[\ue000\\d+\\]"
_ASIDE = re.compile(r" ?[(（]([^()（）]{1,1000})[)）]")
_ANCHORED = re.compile(f"\ue001[^\ue001]*?({_ONE})")
_SHORTEST_CLAIM_IN_WORDS = 3
_LONGEST_SOURCE_LABEL_IN_WORDS = 12


class CitedSentence(Frozen):
    text: str
    urls: tuple[str, ...] = ()


@dataclass
class _Entries:
    """The reference lists of a report. Each section may have its own, numbered afresh."""

    by_label: defaultdict[str, list[tuple[int, list[str]]]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def add(self, label: str, place: int, urls: list[str]) -> None:
        self.by_label[label.lower()].append((place, urls))

    def find(self, label: str, place: int) -> list[str] | None:
        entries = self.by_label.get(label.lower().lstrip("^"))
        if not entries:
            return None
        return next((urls for at, urls in entries if at >= place), entries[-1][1])


def parse_report(markdown: str) -> list[CitedSentence]:
    """Each sentence, list item and table row. Headings, code and references are left out."""
    text = clean(markdown.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))
    text = _FRONT_MATTER.sub("", re.sub("[\ue000\ue001]", "", text))
    text = _AUTOLINK.sub(r"\1", _ANCHOR.sub(r"[\2](\1)", text))
    lines = read_lines(text)
    lines = [line for line in lines if not line.fenced] or lines
    body, entries = _split_references(lines)
    found: list[tuple[int, CitedSentence]] = []
    for place, line in _paragraphs(body):
        unit = place if line.kind == "item" else -line.block - 1
        for sentence in _Citing(entries, place).read(line):
            if letters(sentence.text):
                found.append((unit, sentence))
            elif found:
                _lend(sentence.urls, found)
    return [sentence for _, sentence in found if _is_a_claim(sentence)]


def _urls(text: str) -> list[str]:
    urls = [
        url.rstrip(".,;:!?'*\\")
        for url in _URL.findall(html.unescape(text) if "&amp;" in text else text)
    ]
    urls = urls or [f"https://doi.org/{doi.rstrip('.,;')}" for doi in _DOI.findall(text)]
    return list(dict.fromkeys(urls))


def _split_references(lines: list[Line]) -> tuple[list[tuple[int, Line]], _Entries]:
    body = []
    entries = _Entries()
    listed_under = ""  # The hashes of the heading of the reference list that is being read.
    open_entry: list[str] | None = None  # One whose address may stand on the next line.
    for place, line in enumerate(lines):
        label = REFERENCES.fullmatch(line.text) if line.kind in ("heading", "prose") else None
        entry = _ENTRY.match(line.text)
        urls = _urls(line.text)
        if label and not (label["rest"] or "").strip("*_ "):
            following = lines[place + 1 : place + 2]
            is_numbered = any(_ENTRY.match(n.text) or n.prefix.endswith(".") for n in following)
            is_local = line.kind == "prose" and re.search(r"(?i)source|[来來]源", line.text)
            listed_under = "" if is_local and not is_numbered else line.prefix or "######"
        elif line.kind == "heading":
            listed_under = listed_under if len(line.prefix) > len(listed_under) else ""
        elif entry and (listed_under or entry["colon"] or (urls and entry[1].isdigit())):
            entries.add(entry[1], place, open_entry := urls)
        elif listed_under and line.prefix.endswith("."):
            entries.add(line.prefix.strip(" ."), place, open_entry := urls)
        elif listed_under and line.kind == "row":
            entries.add(cells(line.text)[0].strip("[]"), place, urls)
        elif not listed_under:
            body.append((place, line))
        elif open_entry == []:
            open_entry += urls
    # A numbered list of links that closes the report needs no heading.
    while body and body[-1][1].prefix.endswith(".") and (urls := _urls(body[-1][1].text)):
        place, line = body[-1]
        number = line.prefix.strip(" .")
        if number in entries.by_label or not any(f"[{number}]" in each.text for _, each in body):
            break
        entries.add(number, place, urls)
        body.pop()
    return body, entries


def _paragraphs(body: list[tuple[int, Line]]) -> list[tuple[int, Line]]:
    """Joins lines that were wrapped in mid-sentence."""
    joined: list[tuple[int, Line]] = []
    for place, line in body:
        if line.kind == "prose" and joined and joined[-1][1].block == line.block:
            joined[-1][1].text += "\n" + line.text
        elif line.kind in ("prose", "item", "row"):
            joined.append((place, line))
    return joined


def _is_only_sources(line: str) -> bool:
    """Such as "Source: Nature, 2024: https://…", below the paragraph that it is for."""
    if REFERENCES.fullmatch(line):
        return True
    label = _URL.sub("", LINK.sub(lambda link: link["target"][1:-1], line)).strip(" *_-")
    if not _URL.search(line):
        return False
    is_short = count_words(label) <= _LONGEST_SOURCE_LABEL_IN_WORDS
    return not letters(label) or (is_short and ends_in_a_colon(label))


class _Citing:
    """Lifts the citations out of one paragraph, item or row."""

    def __init__(self, entries: _Entries, place: int) -> None:
        self._entries = entries
        self._place = place
        self._lifted: list[list[str]] = []

    def read(self, line: Line) -> list[CitedSentence]:
        if line.kind == "row":
            return [self._take(" | ".join(cells(self._lift(line.text))))]
        prose: list[str] = []
        sentences: list[CitedSentence] = []
        for text in (*line.text.split("\n"), ""):
            if text and not _is_only_sources(text):
                prose.append(
                    text + ("\n\n" if ends_in_a_colon(text) or text.endswith("**") else " ")
                )
                continue
            sentences += map(self._take, split_sentences(self._lift("".join(prose))))
            sentences.append(CitedSentence(text="", urls=self._take(self._lift(text)).urls))
            prose = []
        return sentences

    def _stand_in(self, urls: list[str]) -> str:
        self._lifted.append(urls)
        return f"[\ue000{len(self._lifted) - 1}]"

    def _lift(self, text: str) -> str:
        text = _NAMED_LINK.sub(self._named_link, LINK.sub(self._link, without_tags(text)))
        text = _URL.sub(self._bare, _BRACKET.sub(self._bracket, text))
        # A link in brackets, or after the full stop, names a source and is not part of the prose.
        text = _ASIDE.sub(self._aside, text)
        text = re.sub(
            f"(?<=[.。!?]) ?\ue001[^\ue001]*?({_ONE})(?=[ ,;]*(?:\ue001|$))", r"\1", text.rstrip()
        )
        return re.sub(f"(?<=\\])[ ,，、;]{{1,3}}(?={_ONE})", "", text).replace("\ue001", "")

    def _link(self, link: re.Match[str]) -> str:
        words, urls = link["text"], _urls(link["target"][1:-1])
        if link["image"] and not words.isdigit():
            return ""
        is_label = re.fullmatch(r"[\W\d]*|(?i:source|link|ref|来源|链接)[ \d]*", words)
        if is_label and not urls:
            return f"[{words.strip('[]')}]"
        if is_label or _URL.match(words):
            return link["image"] + self._stand_in(urls[:1])
        return f"\ue001{words}{self._stand_in(urls[:1])}" if urls else words

    def _named_link(self, link: re.Match[str]) -> str:
        urls = self._entries.find(link[2] or link[1], self._place)
        is_prose = letters(link[1]) and not re.match("[\\^\ue000\\d]", link[1])
        return f"\ue001{link[1]}{self._stand_in(urls)}" if urls and is_prose else link[0]

    def _bracket(self, bracket: re.Match[str]) -> str:
        inner = bracket[1]
        if not inner or inner.startswith("\ue000"):
            return bracket[0]
        named = self._entries.find(inner, self._place)
        labels = [self._entries.find(str(label), self._place) for label in read_labels(inner)]
        if named is None and not labels and not inner.startswith("^"):
            return bracket[0]
        return self._stand_in(named or [url for urls in labels for url in urls or ()])

    def _bare(self, url: re.Match[str]) -> str:
        address = _urls(url[0])
        return self._stand_in(address) + url[0][len(url[0].rstrip(".,;:!?")) :]

    def _aside(self, aside: re.Match[str]) -> str:
        cited = re.findall(_ONE, aside[1])
        rest = re.sub(_ONE, "", _ANCHORED.sub("", aside[1]))
        return "".join(cited) if cited and count_words(rest) <= 3 else aside[0]

    def _take(self, sentence: str) -> CitedSentence:
        indexes = re.findall("\ue000(\\d+)", sentence)
        urls = dict.fromkeys(url for index in indexes for url in self._lifted[int(index)])
        text = " ".join(plain(re.sub(f" ?{_ONE}", "", " ".join(sentence.split()))).split())
        return CitedSentence(text=text.strip("| "), urls=tuple(urls))


def _lend(urls: tuple[str, ...], found: list[tuple[int, CitedSentence]]) -> None:
    """Sources on a line of their own are for the paragraph, item or table above them."""
    for place in range(len(found) - 1, -1, -1) if urls else ():
        unit, sentence = found[place]
        if unit != found[-1][0]:
            break
        found[place] = unit, sentence.but(urls=tuple(dict.fromkeys(sentence.urls + urls)))


def _is_a_claim(sentence: CitedSentence) -> bool:
    if sentence.urls:
        return True
    return count_words(sentence.text) >= _SHORTEST_CLAIM_IN_WORDS and not ends_in_a_colon(
        sentence.text
    )
