"""Reads anyone's Markdown report into sentences, each with the addresses that it cites."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from masthead.drafts.blocks import cells
from masthead.drafts.markers import read_labels
from masthead.drafts.mending import ends_in_a_colon
from masthead.drafts.statements import REFERENCES
from masthead.models.base import Frozen
from masthead.sentences import split_sentences
from masthead.text import clean, count_words
from masthead.wording import letters, plain

_URL = re.compile(
    r"(?i)(?:https?://|\bdoi: ?(?=10\.\d{4}))"
    r"""(?:[^\s<>"`|()\[\]，。；、！？（）【】]|\([^\s()]{0,200}\))+(?<![.,;:!?'*\\])"""
)
# Front matter, formulas, and a citation after a closing fence, which would keep that open.
_NOT_PROSE = re.compile(
    r"(?sm)\A---\n\w+:.*?\n---\n|^\$\$.*?\$\$|^\\\[\s.*?\\\]|(?<=```)(?: ?\[\d+\])+|[\ue000\ue001]"
)
_ENTRY = re.compile(r"\**[\[【]\^?([^\[\]【】\ue000]{1,40})[\]】]\**(?P<colon>:?)")
_BRACKET = re.compile(
    r"`[^`]*`|(?:\[([^\[\]^\d\ue000][^\[\]]*)\])?[\[【［]([^\[\]【】［］]{0,60})[\]】］]"
)
# While a line is read, a citation stands in it as one of these. \ue001 opens a link's words.
_ONE = "\\[\ue000\\d+\\]"
_LINK = f"\ue001[^\ue001]*?({_ONE})"
_SHORTEST_CLAIM_IN_WORDS = 3
_LONGEST_SOURCE_LABEL_IN_WORDS = 12


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url


class CitedSentence(Frozen):
    text: str
    urls: tuple[str, ...] = ()


class _Line(NamedTuple):
    kind: str  # "prose", "row", or a heading's tag.
    unit: int  # Lines of one paragraph, item or table share it.
    text: str
    number: str = ""  # Of the numbered item that it opens.


def parse_report(markdown: str) -> list[CitedSentence]:
    """Each sentence, list item and table row. Headings, code and references are left out."""
    reader = _Reader()
    text = _NOT_PROSE.sub("", clean(re.sub("\r\n?", "\n", markdown.lstrip("\ufeff"))))
    found: list[tuple[int, CitedSentence]] = []
    for unit, sentence in reader.sentences(reader.without_references(list(reader.lines(text)))):
        if letters(sentence.text):
            found.append((unit, sentence))
            continue
        # Sources on a line of their own are for the paragraph, item or table above them.
        for place in range(len(found) - 1, -1, -1) if sentence.urls else ():
            above, cited = found[place]
            if above != found[-1][0]:
                break
            found[place] = above, cited.but(urls=tuple(dict.fromkeys(cited.urls + sentence.urls)))
    return [sentence for _, sentence in found if sentence.urls or _is_a_claim(sentence.text)]


def _is_a_claim(text: str) -> bool:
    return count_words(text) >= _SHORTEST_CLAIM_IN_WORDS and not ends_in_a_colon(text)


class _Reader:
    def __init__(self) -> None:
        # CommonMark's references are off, since each section may number its own from 1 again.
        self._parser = _Parser("commonmark").enable("table")
        self._parser.disable(["reference", "code", "emphasis", "html_block"])
        self._entries: defaultdict[str, list[tuple[int, list[str]]]] = defaultdict(list)
        self._lifted: list[list[str]] = []

    def lines(self, markdown: str) -> Iterator[_Line]:
        tokens, source = self._parser.parse(markdown), markdown.split("\n")
        if [token.type for token in tokens] == ["fence"]:
            yield from self.lines(tokens[0].content)
        unit, number, in_body = 0, "", False
        for place, token in enumerate(tokens):
            opener = tokens[place - 1]
            in_body = token.type == "tbody_open" or (in_body and token.type != "tbody_close")
            unit += token.type in ("paragraph_open", "table_open", "heading_open")
            number = token.info if token.type == "list_item_open" else number
            if token.type == "tr_open" and token.map and in_body:
                (row,) = self._parser.parseInline(source[token.map[0]].lstrip("> "))
                yield _Line("row", unit, self._flat(row))
            elif token.type == "inline" and opener.tag not in ("td", "th"):
                for text in filter(None, map(str.strip, self._flat(token).split("\n"))):
                    is_bold = (
                        re.fullmatch(r"\*\*[^*\[]*[^*.:。：!！\]]\*\*", text) and not opener.level
                    )
                    kind = "h3" if is_bold else "prose" if opener.tag == "p" else opener.tag
                    yield _Line(kind, unit, text, number)
                    number = ""

    def _flat(self, inline: Token) -> str:
        """Its text, with a stand-in for each link and bare address."""
        text, start, target = "", 0, ""
        for token in inline.children or ():
            tag = token.content if token.type == "html_inline" else ""
            anchor = re.match(r"""(?i)<a\s.*?href=["']([^"']+)""", tag)
            if token.type == "link_open" or anchor:
                start, target = len(text), anchor[1] if anchor else str(token.attrs["href"])
            elif token.type == "link_close" or (tag == "</a>" and target):
                text, target = text[:start] + self._link(text[start:], target), ""
            elif token.type == "image":  # "Sales doubled![1](…)"
                text += f"!{self._link('', str(token.attrs['src']))}" * token.content.isdigit()
            else:
                text += "\n" if token.type.endswith("break") else " " * ("br" in tag[:3])
                words = f"`{token.content}`" if token.type == "code_inline" else token.content
                text += "" if tag else words
        return _URL.sub(lambda url: self._link("", url[0]), text)

    def _link(self, words: str, target: str) -> str:
        url = _URL.match(target)
        is_label = re.fullmatch(r"[\W\d]*|(?i:source|link|ref|来源|链接)[ \d]*", words)
        if not url:
            return f"[{words.strip('[]')}]" if is_label else words
        cited = self._stand_in([re.sub("(?i)^doi: ?", "https://doi.org/", url[0])])
        return cited if is_label or _URL.match(words) else f"\ue001{words}{cited}"

    def _stand_in(self, urls: list[str]) -> str:
        self._lifted.append(urls)
        return f"[\ue000{len(self._lifted) - 1}]"

    def _urls(self, text: str) -> list[str]:
        indexes = re.findall("\ue000(\\d+)", text)
        return list(dict.fromkeys(url for index in indexes for url in self._lifted[int(index)]))

    def without_references(self, lines: list[_Line]) -> list[_Line]:
        body: list[_Line] = []
        listed_under = ""  # The tag of the heading of the reference list that is being read.
        last: list[str] | None = None  # An entry's address may stand on the next line.
        for line, after in zip(lines, [*lines[1:], _Line("", 0, "")], strict=False):
            title, entry = REFERENCES.fullmatch(line.text), _ENTRY.match(line.text)
            urls, label = self._urls(line.text), entry[1] if entry else line.number
            if title and not (title["rest"] or "").strip("*_ "):
                is_local = line.kind == "prose" and re.search(r"(?i)source|[来來]源", line.text)
                is_list = not is_local or after.number or _ENTRY.match(after.text)
                listed_under = (line.kind if line.kind[0] == "h" else "h6") if is_list else ""
            elif line.kind[0] == "h":
                listed_under = listed_under if line.kind > listed_under else ""
            elif not listed_under and not (
                entry and (entry["colon"] or (urls and label.isdigit()))
            ):
                body.append(line)
            elif label := cells(line.text)[0].strip("[]") if line.kind == "row" else label:
                self._entries[label.lower()].append((line.unit, last := urls))
            elif last == []:
                last += urls
        # A numbered list of links that closes the report needs no heading.
        while body and (label := body[-1].number) and (urls := self._urls(body[-1].text)):
            if label in self._entries or not any(f"[{label}]" in each.text for each in body):
                break
            self._entries[label].append((body.pop().unit, urls))
        return body

    def sentences(self, body: list[_Line]) -> Iterator[tuple[int, CitedSentence]]:
        prose = ""
        for line, after in zip(body, [*body[1:], None], strict=False):
            text = self._lift(line)
            label = re.sub(_ONE, "", re.sub(_LINK, "", line.text)).strip(" *_-")
            is_short = (
                ends_in_a_colon(label) and count_words(label) <= _LONGEST_SOURCE_LABEL_IN_WORDS
            )
            is_source = REFERENCES.fullmatch(text) or (
                "\ue000" in line.text and (is_short or not letters(label))
            )
            if line.kind == "row":
                yield line.unit, self._take(" | ".join(cells(text)))
            elif not is_source:
                prose += text + ("\n\n" if ends_in_a_colon(text) or text.endswith("**") else " ")
            if is_source or not after or after.unit != line.unit:
                yield from ((line.unit, self._take(each)) for each in split_sentences(prose))
                prose = ""
            if is_source:
                yield line.unit, self._take(text).but(text="")

    def _lift(self, line: _Line) -> str:
        def listed(label: str) -> list[str] | None:
            entries = self._entries.get(label.lower().lstrip("^"))
            later = (urls for unit, urls in entries or () if unit >= line.unit)
            return next(later, entries[-1][1]) if entries else None

        def cite(bracket: re.Match[str]) -> str:
            words, inner = bracket[1] or "", bracket[2] or bracket[1] or ""
            named, labels = listed(inner), [listed(str(label)) for label in read_labels(inner)]
            if named is None and not labels and not inner.startswith("^"):
                return bracket[0]
            return words + self._stand_in(named or [url for urls in labels for url in urls or ()])

        def aside(found: re.Match[str]) -> str:
            cited, rest = re.findall(_ONE, found[1]), re.sub(f"{_LINK}|{_ONE}", "", found[1])
            return "".join(cited) if cited and count_words(rest) <= 3 else found[0]

        # A link in brackets, or after the full stop, names a source and is not part of the prose.
        text = re.sub(r" ?[(（]([^()（）]{1,1000})[)）]", aside, _BRACKET.sub(cite, line.text))
        text = re.sub(f"(?<=[.。!?]) ?{_LINK}(?=[ ,;]*(?:\ue001|$))", r"\1", text)
        return re.sub(f"(?<=\\])[ ,，、;]{{1,3}}(?={_ONE})", "", text).replace("\ue001", "")

    def _take(self, sentence: str) -> CitedSentence:
        text = " ".join(plain(re.sub(f" ?{_ONE}", "", " ".join(sentence.split()))).split())
        return CitedSentence(text=text.strip("| "), urls=tuple(self._urls(sentence)))
