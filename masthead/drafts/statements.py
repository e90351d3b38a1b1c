"""Reads the markup of drafts into statements."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from masthead.drafts.blocks import Line, as_row, cells, read_lines
from masthead.drafts.inline import ADDRESS, inert, is_only_addresses, unlinked, visible
from masthead.drafts.limits import SEARCH
from masthead.drafts.markers import Markers, Marks, ends_in_a_marker
from masthead.models.draft import CLAIM_KINDS, Statement
from masthead.sentences import split_sentences
from masthead.text import CJK, is_mostly_cjk
from masthead.wording import letters, plain

REFERENCES = re.compile(
    r"""[\W\d_]{0,8}(?:[一二三四五六七八九十]+、)?(?:(?:key\ |main\ |selected\ )?
    (?:references?|sources?|citations?|bibliography|works\ cited|footnotes|further\ reading)
    (?:\ (?:list|used|cited|and\ references))?
    |(?:主要)?(?:[参參]考(?:文[献獻]|[资資]料|[来來]源|链接)?|(?:[资資]料|信息|数据|引用)?[来來]源|引用(?:文献)?)(?:列表)?
    )[*_ ]{0,3}(?:[:：](?P<rest>.*))?""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_DEFINITION = re.compile(r"\[\^?[\w -]{1,30}\]:")
_STATEMENT_ID = re.compile(r"^[ \t]*S\d{1,5}: ?", re.MULTILINE)
_CHART = re.compile(
    r"[\[【](?:chart|图表|圖表)[:： ]*(\w*)[^\]】]{0,20}[\]】][:： ]*(.*)", re.I | re.S
)
_LIMIT = re.compile(
    r"[*_]*[\[【](?:unknown|未知)[\]】][*_:： ]*(.*)|(.*)\[unknown\][.。]?$", re.I | re.S
)
_CHATTER = re.compile(
    r"""(?:(?:sure|certainly|of\ course|okay|absolutely|好的|当然)[,!.，。！]\ ?)?
    (?:$|(?:here(?:\ is|'s|’s|\ are)|below\ is)\ .{0,80}
        \b(?:section|draft|report|text|version|introduction|conclusion|summary|answer|response)\b
    |let\ me\ know|i\ hope\ this|would\ you\ like|feel\ free\ to|\(?word\ count
    |(?:以下|下面)[是为為].{0,40}(?:章节|章節|草稿|报告|報告|内容|內容|引言|结论)|希望(?:以上|这))""",
    re.VERBOSE | re.IGNORECASE,
)
_NUMBERING = re.compile(
    r"^(?:\d{1,2}(?:\.\d{1,2})*[.)、](?!\d)|\d{1,2}(?:\.\d{1,2})+(?= [A-Z])"
    r"|[一二三四五六七八九十]+、) ?"
)
_ENDED = re.compile(r"""[.!?:。！？：…][”’"'」』）)*_]*$""")
_CUT_MARKER = re.compile(r"[\[【](?:calc[^\]\n]{0,600}|[\w, ]{0,20})\Z")
_FORMULA = re.compile(r"[=<>^_+]|\\(?!text|math[rb])[a-z]")
_TEX_WRAPPING = re.compile(r"\\(?:text|math)\w*|[{}]")


@dataclass
class Piece:
    """A statement that has no id yet."""

    kind: Any
    block: int
    text: str
    prefix: str = ""
    marks: Marks = field(default_factory=Marks)

    def as_statement(self, number: int, block: int, evidence: Sequence[str]) -> Statement:
        marks = self.marks if self.kind in CLAIM_KINDS else Marks()
        labels = [label for label in marks.labels if 0 < label <= len(evidence)]
        ids = {f"@{{{label}}}": f"@{{{evidence[label - 1]}}}" for label in labels}
        bound = (re.sub(r"@\{\d+\}", lambda at: ids.get(at[0], ""), c) for c in marks.calculations)
        return Statement(
            id=number,
            kind=self.kind,
            block=block,
            text=self.text,
            prefix=self.prefix,
            passages=tuple(dict.fromkeys(evidence[label - 1] for label in labels)),
            miscited=bool(marks.labels) and not labels,
            analysis=marks.analysis,
            assumption=marks.assumption,
            disputed=marks.disputed,
            calculations=tuple(dict.fromkeys(bound)),
        )


def read_pieces(markdown: str) -> list[Piece]:
    text = unlinked(_STATEMENT_ID.sub("", visible(markdown)))
    markers = Markers()
    pieces: list[Piece] = []
    lines = _without_references(read_lines(_CUT_MARKER.sub("", text.rstrip())))
    for number, (_, block) in enumerate(
        groupby(lines, lambda line: (line.block, line.kind == "prose"))
    ):
        for piece in _read_block(list(block), markers):
            piece.block = number
            piece.text = inert(_balanced(piece.text))
            if _has_words(piece):
                pieces.append(piece)
            elif pieces and piece.marks.written:
                _lend(piece.marks, pieces)
    for _, run in groupby(pieces, lambda piece: piece.block):
        _share_closing_citation([piece for piece in run if piece.kind == "sentence"])
    # A model talks to its user only before and after the text.
    ends = {piece.block for piece in (*pieces[:1], *pieces[-1:])}
    return [
        p for p in pieces if p.marks.written or p.block not in ends or not _CHATTER.match(p.text)
    ]


def is_unfinished(piece: Piece) -> bool:
    return not piece.marks.written and not _ENDED.search(piece.text)


def finished(text: str) -> str:
    return (
        text
        if _ENDED.search(text)
        else text.rstrip(",;，；") + ("。" if is_mostly_cjk(text) else ".")
    )


def _without_references(lines: list[Line]) -> Iterator[Line]:
    """Drops a reference list that the model wrote, since code makes the references."""
    skipping = False
    for line in lines:
        label = REFERENCES.fullmatch(line.text) if line.kind in ("heading", "prose") else None
        rest = (label["rest"] or "").strip("*_ ") if label else ""
        if label and not rest:
            skipping = True
        elif label and line.kind == "prose" and not _is_cited_prose(line):
            yield Line("prose", line.block, "".join(re.findall(r"\[[^\]]{1,20}\]", rest)))
        elif _DEFINITION.match(line.text) and not _LIMIT.match(line.text):
            continue
        elif (
            not skipping
            or line.kind == "heading"
            or _LIMIT.match(line.text)
            or _is_cited_prose(line)
        ):
            skipping = False
            yield line


def _is_cited_prose(line: Line) -> bool:
    is_cited = re.search(r"(?:[.。] ?(?:\[\d{1,3}\])+|\d\][.。])$", line.text[-40:])
    return bool(is_cited) and not ADDRESS.search(line.text)


def _read_block(lines: list[Line], markers: Markers) -> Iterator[Piece]:
    paragraph = ""
    for line in lines:
        special = _read_special(line, markers) if line.kind in ("prose", "item") else None
        is_prose = line.kind == "prose" or (line.kind == "math" and not _FORMULA.search(line.text))
        if special or not is_prose:
            yield from _sentences(paragraph, markers)
            paragraph = ""
            yield special or _read_whole(line, markers)
            continue
        text = markers.lift(line.text if line.kind == "prose" else _TEX_WRAPPING.sub("", line.text))
        ends = line.fenced or ends_in_a_marker(text) or _ENDED.search(text[-8:])
        paragraph += text + ("\n\n" if ends else " ")
    yield from _sentences(paragraph, markers)


def _read_special(line: Line, markers: Markers) -> Piece | None:
    if chart := _CHART.match(line.text):
        kind = "line" if chart[1].lower() in ("line", "折线", "折线图") else "bar"
        return Piece("chart", 0, markers.take(markers.lift(chart[2]))[0], kind)
    limit = _LIMIT.match(line.text)
    if limit and (limit[1] or len(split_sentences(limit[2] or "")) == 1):
        # Its search is kept as written: the spaces between Chinese words matter to an engine.
        missing, *search = SEARCH.split(limit[1] or limit[2], maxsplit=1)
        text, marks = markers.take(markers.lift(missing))
        text = " Search: ".join([text, *search]).strip()
        return Piece("limit", 0, text) if limit[1] or not marks.labels else None
    return None


def _sentences(paragraph: str, markers: Markers) -> Iterator[Piece]:
    for sentence in split_sentences(paragraph):
        text, marks = markers.take(sentence)
        yield Piece("sentence", 0, _without_closing_address(text), marks=marks)


def _read_whole(line: Line, markers: Markers) -> Piece:
    if line.kind == "math":
        return Piece("math", 0, line.text.replace("$", "").lstrip("#>`~| "))
    if line.kind in ("row", "header"):
        row, wall, after = markers.lift(line.text).rpartition("|")
        trailing, marks = markers.take(after)
        texts = []
        for cell in cells(row + wall + (after if trailing else "")):
            text, found = markers.take(cell)
            texts.append(_balanced(text))
            marks.add(found)
        return Piece(line.kind, 0, as_row(texts), marks=marks)
    text, marks = markers.take(markers.lift(line.text))
    if line.kind == "heading":
        return Piece("heading", 0, _NUMBERING.sub("", text.strip("*: ：")), line.prefix)
    return Piece("item", 0, _without_closing_address(text), line.prefix, marks)


def _without_closing_address(text: str) -> str:
    """Drops an address that follows the full stop, where it is a citation and not prose."""
    stop = re.search(r"[.。] ?(?=(?:Source: ?|来源：)?(?:https?://|www\.)\S*$)", text)
    return text[: stop.start() + 1] if stop else text


def _has_words(piece: Piece) -> bool:
    if piece.kind in ("chart", "header"):
        return True
    return bool(letters(plain(piece.text))) and not is_only_addresses(piece.text)


def _balanced(text: str) -> str:
    """Drops emphasis marks that are left open, and brackets that are left empty."""
    for mark in ("**", "`", "~~"):
        if text.count(mark) % 2:
            text = text.replace(mark, "")
    return re.sub(rf" ?[(（][ ,;]*[)）](?=[ .,。，{CJK}]|$)(?<!\w\(\))", "", text).rstrip("\\ ")


def _lend(marks: Marks, pieces: list[Piece]) -> None:
    """Markers on a line of their own belong to what stands above them."""
    pieces[-1].marks.add(marks)
    for piece in reversed(pieces[:-1]):
        if piece.block != pieces[-1].block:
            break
        if piece.kind != "sentence" and not piece.marks.written:
            piece.marks.add(marks)


def _share_closing_citation(sentences: list[Piece]) -> None:
    """If only a paragraph's last sentence has markers, they are meant for all of it."""
    if sentences and not any(sentence.marks.written for sentence in sentences[:-1]):
        closing = sentences[-1].marks
        for sentence in sentences[:-1]:
            sentence.marks = Marks(closing.labels, closing.analysis, written=closing.written)
