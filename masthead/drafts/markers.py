"""The markers that end a statement: labels, [analysis], [assumption], [disputed] and [calc: …]."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from masthead.text import CJK

_LITERAL = r"`[^`\n]{1,300}`|\$(?![\d\s])[^$\n]{1,300}(?<!\s)\$(?!\d)|\\\(.{1,300}?\\\)"
_NAMED = r"(?:passages?|sources?|refs?|citations?|cite|docs?|documents?|来源|來源|资料|段落)"
_BRACKET = re.compile(
    rf"""{_LITERAL}
    |\\?[\[【［〔](?P<inner>(?:[^\[\]【】［］〔〕\n]|\[[^\[\]\n]{{1,80}}\]){{0,600}}+)[\]】］〕]
    |[(（](?P<aside>{_NAMED}[ :：]{{0,2}}\d[\dP,，、 and-]{{0,40}}
        |analysis|disputed)[)）]""",
    re.VERBOSE | re.IGNORECASE,
)
_SPELLED_OUT = re.compile(
    r"(?<=ccording to )[Pp]assage (\d{1,3})\b|\bPassage (\d{1,3})(?= (?:states|says|notes) that)"
)
_CALCULATION = re.compile(r"(?:calc\w*|计算|計算) ?[:：=] ?(.*)", re.IGNORECASE)
# An input's place, as a statement stores it: a passage's id, an earlier result or an assumption.
BINDING = r"@\{[^{}]*\}|@result|@assumed"
_PLACE = r"P?\d{1,3}|result|[结結]果|assum\w+|假[设設]"
_PLACE_AS_WRITTEN = re.compile(rf"(?i) ?(?:@ ?({_PLACE})|@?\[({_PLACE})(?:, ?\d{{1,2}})*\])")
_ANALYSIS = re.compile(r"\^?(?:analysis|inference|分析|推论|推論)(?:[:：].*| based on.*)?", re.I)
_ASSUMPTION = re.compile(r"assum(?:ption|ed)|propos(?:al|ed)|假[设設定]|建[议議]", re.IGNORECASE)
_DISPUTED = re.compile(r"disputed|有?[争爭][议議]", re.IGNORECASE)
_LABELS = re.compile(
    rf"(?:{_NAMED}[ :：_#]{{0,2}}|[\^#PS])?(\d{{1,3}})(?: ?[-–~] ?[PS]?(\d{{1,3}}))?(?:†.*)?",
    re.IGNORECASE,
)
# Labels that a model invents. Any other words in brackets are part of the sentence.
_MADE_UP = re.compile(
    rf"\^\S*|(?:{_NAMED}|src)(?:[-_:] ?\S+| needed)?|\??|n|id|unknown|(?=.*[a-f])[\da-f]{{8,}}",
    re.I,
)
_INTERVAL = re.compile(r"(?:\b(?:CI|IQR|interval|range)|[区區][间間])(?: of| is| was|[:：=为])? ?$")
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
    assumption: bool = False
    disputed: bool = False
    calculations: list[str] = field(default_factory=list)
    written: bool = False  # The model gave some marker, even if only an invented label.

    def add(self, other: "Marks") -> None:
        self.labels += other.labels
        self.analysis |= other.analysis
        self.assumption |= other.assumption
        self.disputed |= other.disputed
        self.calculations += other.calculations
        self.written |= other.written


class Markers:
    """Replaces markers with stand-ins, so that text can be split, and then reads them back."""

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
        before = bracket.string[max(0, bracket.start() - 16) : bracket.start()]
        if marks is None or (_INTERVAL.search(before) and re.fullmatch(r"\d+\D+\d+", inner)):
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
    """What stands in a pair of brackets, if it is a marker."""
    marks = Marks(written=True)
    if calculation := _CALCULATION.search(inner):
        bound = _PLACE_AS_WRITTEN.sub(_binding, calculation[1])
        several = re.split(r"[;；] ?(?:calc ?[:：])?", bound)
        marks.calculations = [" ".join(each.split()) for each in several if each.strip()]
        inner = inner[: calculation.start()]
    parts = [part.strip() for part in re.split("[,，;；]", inner)]
    words = (_ANALYSIS, _ASSUMPTION, _DISPUTED, _MADE_UP)
    if not (calculation or [*read_labels(parts[0])] or any(w.fullmatch(parts[0]) for w in words)):
        return None
    marks.labels = [
        *read_labels(inner),
        *map(int, re.findall(r"@\{(\d+)", "".join(marks.calculations))),
    ]
    marks.analysis, marks.assumption, marks.disputed = (
        any(map(word.fullmatch, parts)) for word in words[:3]
    )
    return marks


def _binding(written: re.Match[str]) -> str:
    place = (written[1] or written[2]).lower().lstrip("p")
    return f"@{{{place}}}" if place.isdigit() else "@result" if place[0] in "r结結" else "@assumed"
