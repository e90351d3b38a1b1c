"""Sorts words into the lines of the page, and cuts each line into phrases at its wide gaps."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from masthead.reading.pdf.geometry import Box, RuledLine, Word, around, line_text
from masthead.reading.pdf.tables.values import CLOSER, CURRENCY, NUMBER, UNIT_WORD, is_amount

TYPED_RULE = re.compile(r"[-_=─━]{5,}")

# As shares of the size of the type.
_COLUMN_GAP, _THIN_SPACE = 0.7, 0.45
_DOTS = re.compile(r"[.·…]+")
_MARKER = re.compile(
    r"[•▪●■◦·○□☐☒✓➢\uf000-\uf0ff]|\(?(?:\d{1,2}|[a-zA-Z]|[ivx]{1,4})[.)]|[⁰¹²³⁴-⁹⁽⁾]+"
)
_NOTE_MARK = re.compile(r"(?:\(\w\) ?)+|[⁰¹²³⁴-⁹⁽⁾]+")
_GROUP_START = re.compile(r"[-+−–(]?[$€£]?\d{1,3}")
_GROUP = re.compile(r"\d{3}(?:[.,]\d+)?[%)]*")


@dataclass(slots=True, eq=False)
class Phrase(Box):
    """Words that stand close together on a line: a cell, or one line of a cell.

    Its box leaves out a currency sign that stands apart, since a long label may reach that far.
    """

    words: list[Word]
    text: str

    @classmethod
    def of(cls, words: list[Word]) -> "Phrase":
        signed = len(words) > 1 and CURRENCY.fullmatch(words[0].text)
        text = line_text(words[1:] if signed else words)
        if len(words) > 1 and CLOSER.fullmatch(words[-1].text) and text[-1] in "%)":
            text = re.sub(r"(?<=[\d)]) (?=[%)]+$)", "", text)
        if signed:
            text = words[0].text + (" " if text[0].isalpha() else "") + text
        return cls(*around(words[1:] if signed else words).edges(), words, text)


@dataclass(slots=True, eq=False)
class Line(Box):
    phrases: list[Phrase]

    @classmethod
    def of(cls, phrases: list[Phrase]) -> "Line":
        longest = max(phrases, key=lambda phrase: len(phrase.text))
        left, right = phrases[0].words[0].left, max(phrase.right for phrase in phrases)
        return cls(left, longest.top, right, longest.bottom, phrases)

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    @property
    def words(self) -> list[Word]:
        return [word for phrase in self.phrases for word in phrase.words]

    @property
    def amounts(self) -> list[Phrase]:
        """The amounts after its first phrase, which is taken for a label."""
        return [phrase for phrase in self.phrases[1:] if is_amount(phrase.text)]

    @property
    def has_amounts(self) -> bool:
        return bool(self.amounts)


def level_words(words: Iterable[Word]) -> list[list[Word]]:
    """The words of each line, from top to bottom and from left to right."""
    lines: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.y):
        first = lines[-1][0] if lines else None
        if first and word.y - first.y < 0.42 * min(word.height, first.height) + 0.5:
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=lambda word: word.left) for line in lines]


def lines_of(words: Iterable[Word], down: Sequence[RuledLine]) -> list[Line]:
    """The lines that these words form. A vertical rule of `down` also ends a phrase."""
    lines = []
    for level in level_words(words):
        walls = [rule.at for rule in down if rule.start < level[0].y < rule.end]
        if kept := _without_fillers(level):
            lines.append(Line.of([Phrase.of(group) for group in _groups(kept, walls)]))
    return lines


def is_filler(word: Word) -> bool:
    """Dots or dashes that are typed to guide the eye."""
    return bool(_DOTS.fullmatch(word.text) or TYPED_RULE.fullmatch(word.text))


def _without_fillers(words: list[Word]) -> list[Word]:
    fillers = [word for word in words if is_filler(word)]
    if sum(len(word.text) for word in fillers) < 2:
        return words  # A full stop.
    return [word for word in words if not is_filler(word)]


def _groups(words: list[Word], walls: list[float]) -> list[list[Word]]:
    # A typewriter's space is wide, so measure gaps by the width of the letters too.
    latin = [word for word in words if word.text.isascii()]
    letter = sum(w.width for w in latin) / sum(len(w.text) for w in latin) if latin else 0
    # A line that ends as in "1 200 €" puts all its currency signs after their figures.
    signs_follow = len(words) > 1 and _is_sign(words[-1]) and is_amount(words[-2].text)
    groups = [[words[0]]]
    for before, word in pairwise(words):
        size = min(before.height, word.height)
        gap = word.left - before.right
        walled = gap > 0.1 * size and any(before.right - 1 < at < word.left + 1 for at in walls)
        wide = gap > _COLUMN_GAP * max(size, min(2.2 * letter, 1.4 * size))
        apart = walled or wide or _begins_figure(groups[-1], word, gap / size)
        if apart and not (signs_follow and _is_sign(word)):
            groups.append([])
        groups[-1].append(word)
    return _with_signs_attached(groups, signs_follow)


def _is_sign(word: Word) -> bool:
    return bool(CURRENCY.fullmatch(word.text))


def _begins_figure(group: list[Word], word: Word, gap: float) -> bool:
    """Whether `word` begins another figure after a figure, though the gap is narrow."""
    texts = [each.text for each in (group[1:] if _is_sign(group[0]) else group)]
    if not texts or not all(map(_is_part_of_figure, texts)):
        return False
    if _is_sign(word):
        return True
    if gap < _THIN_SPACE and _GROUP_START.fullmatch(texts[-1]) and _GROUP.fullmatch(word.text):
        return False  # 1 649 692
    is_range = texts[-1] in "-–"
    return gap > 0.15 and not is_range and bool(NUMBER.fullmatch(word.text))


def _is_part_of_figure(text: str) -> bool:
    return bool(NUMBER.fullmatch(text) or CLOSER.fullmatch(text)) or text in "-–—"


def _with_signs_attached(groups: list[list[Word]], signs_follow: bool) -> list[list[Word]]:
    """Accounts print $, ) and % in columns of their own, and lists their bullets."""
    joined = [groups[0]]
    for group in groups[1:]:
        last, text = joined[-1], line_text(group)
        is_bullet = len(joined) == len(last) == 1 and _MARKER.fullmatch(last[0].text)
        if not signs_follow and _is_sign(last[-1]) and is_amount(last[-1].text + text):
            sign = last.pop()
            joined[-1:] = [last, [sign, *group]] if last else [[sign, *group]]
        elif _ends_figure(last, group) or (is_bullet and not is_amount(text)):
            last += group
        else:
            joined.append(group)
    return joined


def _ends_figure(figure: list[Word], group: list[Word]) -> bool:
    """Whether `group` is the closing sign, unit or footnote mark of the figure before it."""
    text, size = line_text(group), figure[-1].height
    reach = 5 if text[0] in "%)" else 2
    if group[0].left - figure[-1].right > reach * size or not is_amount(line_text(figure)):
        return False
    is_note = _NOTE_MARK.fullmatch(text) and (group[0].height < 0.85 * size or not text.isascii())
    return bool(CLOSER.fullmatch(text) or UNIT_WORD.fullmatch(text) or is_note)
