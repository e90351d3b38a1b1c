"""Where sentences end, in English and Chinese."""

import re

from masthead.text import CJK

_OPENERS = {"“": "”", "「": "」", "『": "』", "（": "）", "《": "》", "(": ")"}
# In characters. A quotation mark that is never closed must not hide every later sentence's end.
_LONGEST_QUOTATION = 400
_EVENT = re.compile(
    rf"""(?=[.!?。！？"\n{"".join(_OPENERS)}])
    (?:(?P<wide>[。！？]+|(?<=[{CJK}])[!?]+)
    |(?P<narrow>(?<![.!?])[.!?]++)
    |(?P<opener>[{"".join(_OPENERS)}"])
    |(?P<paragraph>\n[ \t\r]*\n))""",
    re.VERBOSE,
)
# Closing marks and citation markers belong to the sentence before them.
_TAIL = re.compile(r"""[”’」』）》)"'*_]*(?:[ \t]?\[[^\[\]\n]{1,200}\](?!\())*""")
_NEXT = re.compile(rf"""\s+[“‘"'(*_\[]*(\S\S?)|([{CJK}])""")
_LAST_WORD = re.compile(r"[^\W\d_][\w.]*$")
_NUMBERING = re.compile(r"\s*\d{1,2}")
_NEVER_LAST = re.compile(
    r"Mr|Mrs|Ms|Dr|Prof|Rev|Hon|Gen|Col|Lt|Sgt|Capt|Adm|Gov|Sen|Rep|Pres|St|Mt|Ft|Messrs|Mme"
    r"|vs|v|cf|Cf|viz|e\.g|E\.g|i\.e|I\.e|approx|Approx|ca|incl|excl|esp"
)
_BEFORE_A_NUMBER = re.compile(
    r"no|nos|nr|fig|figs|eq|tab|vol|pp|p|ch|art|sec|para|op|c|b|d|r|est|rs|al"
    r"|jan|feb|mar|apr|jun|jul|aug|sep|sept|oct|nov|dec",
    re.IGNORECASE,
)
_SOMETIMES_LAST = re.compile(
    r"[A-Z]|(?:[A-Za-z]{1,2}\.)+[A-Za-z]|Inc|Ltd|Co|Corp|Bros|Jr|Sr|Dept|Univ|Ave|Blvd|etc|al"
)
_USUAL_START = re.compile(
    r"\s+(?:The|This|That|These|Those|It|Its|He|She|They|Their|We|In|On|At|By|For|As|An|A|But"
    r"|However|There|His|Her|After|Since|When|While|Most|Some|Many|Both|If|Yet|According)[ ,]"
)


def split_sentences(text: str) -> list[str]:
    """The sentences of a text, each a verbatim span of it."""
    return [text[start:end] for start, end in sentence_spans(text)]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends. A blank line ends one; a single line break does not."""
    spans = []
    start = 0
    for end in (*_ends(text), len(text)):
        piece = text[start:end]
        if stripped := piece.strip():
            first = end - len(piece.lstrip())
            spans.append((first, first + len(stripped)))
        start = end
    return spans


def _ends(text: str) -> list[int]:
    ends = [0]
    closes_at = -1
    for event in _EVENT.finditer(text):
        if event.start() < ends[-1]:
            continue
        if event.lastgroup == "paragraph":
            ends.append(event.end())
            closes_at = -1
        elif event.lastgroup == "opener":
            if event.start() > closes_at:
                closes_at = _closer(text, event.start())
        else:
            tail = _TAIL.match(text, event.end())
            end = tail.end() if tail else event.end()
            if end > closes_at and _is_end(text, ends[-1], event, end):
                ends.append(end)
    return ends[1:]


def _closer(text: str, opening: int) -> int:
    mark = text[opening]
    if mark == '"' and opening and text[opening - 1].isascii() and text[opening - 1] not in " \n(*":
        return -1
    return text.find(_OPENERS.get(mark, mark), opening + 1, opening + _LONGEST_QUOTATION)


def _is_end(text: str, start: int, stop: re.Match[str], end: int) -> bool:
    if stop.lastgroup == "wide":
        return not text.startswith(("，", "、", "；", "。", "的"), end)
    following = _NEXT.match(text, end)
    if not following:
        return False
    opening = following[1] or following[2]
    if end > stop.end() and text[end - 1] == "]":
        return opening[0] not in ",;" and (not opening[0].islower() or stop[0] == ".")
    if opening[0] in ",;:." or (opening[0].islower() and not opening[1:].isupper()):
        return False
    if stop[0] != "." or end > stop.end():
        return True
    if _NUMBERING.fullmatch(text, start, stop.start()):
        return False
    word = _LAST_WORD.search(text, max(start, stop.start() - 20), stop.start())
    if not word or text[word.start() - 1 : word.start()] == "°":
        return True
    if _NEVER_LAST.fullmatch(word[0]):
        return False
    if opening[0].isdigit() and _BEFORE_A_NUMBER.fullmatch(word[0]):
        return False
    if _SOMETIMES_LAST.fullmatch(word[0]):
        return bool(_USUAL_START.match(text, end))
    return True


def without_last_sentence(text: str) -> str:
    """Drop the last sentence of a text that was cut off, even one that looks complete.

    A text that stops after "in the U.S." ends in a full stop, and is still unfinished.
    """
    spans = sentence_spans(text)
    return text[: spans[-1][0]] if spans else ""
