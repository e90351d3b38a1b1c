"""The markers that end a statement: passage labels, [analysis], [disputed] and [calc: …]."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from masthead.text import CJK

_LITERAL = r"`[^`\n]{1,300}`|\$(?![\d\s])[^$\n]{1,300}(?<!\s)\$(?!\d)|\\\(.{1,300}?\\\)"
_NAMED = r"(?:passages?|sources?|refs?|citations?|cite|docs?|documents?|来源|來源|资料|段落)"
_BRACKET = re.compile(
    rf"""{_LITERAL}
    |\\?[\[【［〔](?P<inner>(?:[^\[\]【】［］〔〕\n]|\[[^\[\]\n]{{1,80}}\]){{0,600}}+)[\]】］〕]
    |[(（](?P<aside>(?:{_NAMED}[ :：]{{0,2}}|(?-i:P))\d[\dP,，、 and-]{{0,40}}
        |analysis|disputed)[)）]""",
    re.VERBOSE | re.IGNORECASE,
)
_SPELLED_OUT = re.compile(
    r"(?<=ccording to )[Pp]assage (\d{1,3})\b|\bPassage (\d{1,3})(?= (?:states|says|notes) that)"
)
_CALCULATION = re.compile(r"(?:calc\w*|计算|計算) ?[:：=] ?(.*)", re.IGNORECASE)
_CITED_INPUT = re.compile(r"\[P?\d{1,3}(?:, ?\d{1,2})*\]")
_ANALYSIS = re.compile(r"\^?(?:analysis|inference|分析|推论|推論)\b", re.IGNORECASE)
_DISPUTED = re.compile(r"disputed|有?[争爭][议議]", re.IGNORECASE)
_LABELS = re.compile(
    rf"(?:{_NAMED}[ :：_#]{{0,2}}|[\^#PS])?(\d{{1,4}})(?: ?[-–~] ?[PS]?(\d{{1,4}}))?(?:†.*)?",
    re.IGNORECASE,
)
_MADE_UP = re.compile(rf"\d|^\^|^{_NAMED}|^\W*$|^n$|^id$|^unknown$|^\w+[-_:]\w", re.IGNORECASE)
_LONGEST_RANGE = 30

# While a paragraph is split into sentences, each marker stands in it as one of these.
_STAND_IN = re.compile("\\[\ue000(\\d+)\\]")
_ONE = "\\[\ue000\\d+\\]"
_RUN = rf"{_ONE}(?>(?:(?:[ ,，、;]|and ){{0,3}}{_ONE})*)"
_WRAPPED = re.compile(rf"[(（](?:see |{_NAMED}[:：]? ?)?({_RUN})[)）]|({_RUN})", re.IGNORECASE)
_AS_A_NOUN = re.compile(
    rf"""^(?:(?:according\ to|as\ \w+\ (?:in|by)|in|based\ on|根据|根據|据)\ ?
        (?:{_NAMED}\ ?)?{_RUN}\ ?[,，]
    |(?:{_NAMED}\ ?)?{_RUN}\ (?:states|says|notes|shows|reports|mentions)\ that)\ ?
    |,?\ (?:according\ to|as\ \w+\ in)\ (?:{_NAMED}\ )?{_RUN}(?=[.,]|$)""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass
class Marks:
    labels: list[int] = field(default_factory=list)
    analysis: bool = False
    disputed: bool = False
    calculations: list[str] = field(default_factory=list)
    written: bool = False  # Even if only a made-up label.

    def add(self, other: "Marks") -> None:
        self.labels += other.labels
        self.analysis |= other.analysis
        self.disputed |= other.disputed
        self.calculations += other.calculations
        self.written |= other.written


class Markers:
    """Lifts the markers out of text, and gives them back piece by piece."""

    def __init__(self) -> None:
        self._lifted: list[Marks] = []

    def lift(self, text: str) -> str:
        text = _BRACKET.sub(self._stand_in, _SPELLED_OUT.sub(r"[\1\2]", text))
        return _WRAPPED.sub(lambda run: "".join(re.findall(_ONE, run[0])), text)

    def take(self, piece: str) -> tuple[str, Marks]:
        """A piece of lifted text without its markers, and what they said."""
        marks = Marks()
        for index in _STAND_IN.findall(piece):
            marks.add(self._lifted[int(index)])
        text = _AS_A_NOUN.sub("", piece)
        if not piece.startswith(text[:5]):
            text = text[:1].upper() + text[1:]
        text = re.sub(rf" ?{_RUN}", "", " ".join(text.split()))
        text = (
            re.sub(r"(?<=[.。!?！？]) ?[.。]$", "", text)
            if marks.written and "..." not in text
            else text
        )
        text = re.sub(rf" (?=[.,;:!?。，；](?: |$))|(?<=[{CJK}，。；]) (?=[{CJK}，。；])", "", text)
        return text.strip(), marks

    def _stand_in(self, bracket: re.Match[str]) -> str:
        inner = bracket["aside"] or bracket["inner"]
        marks = None if inner is None else _read(inner.strip(" \\"))
        if marks is None:
            return bracket[0]
        self._lifted.append(marks)
        return f"[\ue000{len(self._lifted) - 1}]"


def ends_in_a_marker(lifted: str) -> bool:
    return bool(re.search(f"{_ONE}$", lifted[-12:]))


def read_labels(text: str) -> Iterator[int]:
    """The numbers of "3", "P3", "3, 7" or "3-5"."""
    for part in re.split(r"[,，、;；\[\]&]| and | (?=P?\d)(?<=\d )", text):
        if label := _LABELS.fullmatch(part.strip()):
            first, last = int(label[1]), int(label[2] or label[1])
            yield from range(first, last + 1) if 0 <= last - first <= _LONGEST_RANGE else [first]


def _read(inner: str) -> Marks | None:
    marks = Marks(written=True)
    if calculation := _CALCULATION.search(inner):
        cited = _CITED_INPUT.findall(calculation[1])
        several = re.split(r"[;；] ?(?:calc ?[:：])?", _CITED_INPUT.sub("", calculation[1]))
        marks.calculations = [" ".join(each.split()) for each in several if each.strip()]
        inner = inner[: calculation.start()] + "".join(cited)
    marks.labels = list(read_labels(inner))
    parts = [part.strip() for part in re.split("[,，;；]", inner)]
    marks.analysis = any(map(_ANALYSIS.match, parts))
    marks.disputed = any(map(_DISPUTED.fullmatch, parts))
    return marks if marks != Marks(written=True) or _MADE_UP.search(inner) else None
