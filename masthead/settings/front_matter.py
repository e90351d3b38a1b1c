"""Finds the lines such as "To: The board" that stand above an outline's sections."""

import re
from typing import NamedTuple

# What memos are headed with. Other names count where the sections plainly begin after them.
_USUAL = re.compile(
    r"to|from|date|cc|bcc|re|subject|author|attn|via|through|prepared (?:for|by)|title"
    r"|致|自|由|收件人|[发發寄]件人|收文|[发發]文|主送|抄送|呈[报報送]?|[报報]送|日期|[时時][间間]"
    r"|主[题題旨]|事由|[关關][于於]|作者|撰[写寫]人|[标標][题題]",
    re.IGNORECASE,
)
_PAIR = re.compile(r"([^\W\d][\w ./&'’()-]{0,29}?) ?(?:[:：]|\t)\s*(.*)")
_ROW = re.compile(r"\|\s*([^|]{1,30}?)[:：]?\s*\|\s*([^|]*?)\s*\|?")
_RULE = re.compile(r"[-=_*|:\s─—]*|`{3,}\w*|\|?\s*(?:field|item|项目|項目)\s*\|.*", re.IGNORECASE)
_BULLET = re.compile(r"[-*+•>]\s+")
_BEGINS_A_SECTION = re.compile(r"#{1,6}\s|\d{1,3}[.)、]|[一二三四五六七八九十]{1,3}、")
_NEXT_PAIR = re.compile(rf"(?: {{2,}}|\t+| [|·] )(?=(?:{_USUAL.pattern}) ?[:：])", re.IGNORECASE)
_BLANK = re.compile(r"[_\s.…-]*|[\[<{（(【].*[\]>})）】]|today|今[天日]|y{4}\W?m{2}\W?d{2}", re.I)
_MOST_TITLE_LINES = 2


class Opening(NamedTuple):
    title: str
    pairs: list[tuple[str, str]]
    rest: str  # The sections. It is the whole text if there is no front matter.


def split_opening(text: str) -> Opening:
    titles: list[str] = []
    pairs: list[tuple[str, str]] = []
    ends: list[int] = []  # For each pair, the line after it.
    lines, stop = text.split("\n"), ""
    for number, line in enumerate(lines):
        if _RULE.fullmatch(line.strip()):
            continue
        found = _pairs_in(line)
        if found:
            pairs += found
            ends += [number + 1] * len(found)
        elif not pairs and len(titles) < _MOST_TITLE_LINES and _may_be_a_title(line, titles):
            titles.append(_bare(line).lstrip("# "))
        else:
            stop = line.strip()
            break
    usual = [n for n, (name, _) in enumerate(pairs, 1) if _is_usual(name)]
    is_set_apart = bool(_BEGINS_A_SECTION.match(stop.strip("*")) and (usual or "#" in stop[:1]))
    count = len(pairs) if is_set_apart else max(usual, default=0)
    # Without a blank line or a mark between them, one more name belongs to the same block.
    while usual and count < len(pairs) and _is_same_block(lines, ends, count):
        count += 1
    if not count or (not usual and titles and _is_a_section(lines)):
        return Opening("", [], text)
    named = [value for name, value in pairs[:count] if name.lower() in ("title", "标题", "標題")]
    kept = [pair for pair in pairs[:count] if not (named and pair[1] == named[0])]
    rest = lines[ends[count - 1] :]
    while rest and _RULE.fullmatch(rest[0].strip()):
        del rest[0]
    return Opening(named[0] if named else ": ".join(titles), kept, "\n".join(rest))


def is_blank(value: str) -> bool:
    """Whether it only holds a place, as "[date]" does."""
    return bool(_BLANK.fullmatch(value))


def _pairs_in(line: str) -> list[tuple[str, str]]:
    bare = _bare(line)
    if row := _ROW.fullmatch(bare):
        return [(row[1].strip(), row[2])]
    bare = _BULLET.sub("", bare, count=1) if _BULLET.match(bare) else bare
    matches = [_PAIR.fullmatch(piece.strip(" ")) for piece in _NEXT_PAIR.split(bare)]
    if not all(matches):
        return []
    return [(found[1].strip(), _unquoted(found[2].strip())) for found in matches if found]


def _bare(line: str) -> str:
    return re.sub(r"\*\*|(?<!_)__(?!_)|<br ?/?>|\\$", "", line.strip()).strip()


def _unquoted(value: str) -> str:
    return value[1:-1] if re.fullmatch(r"""(["'])[^"']*\1""", value) else value


def _is_usual(name: str) -> bool:
    """Chinese forms space their names out, as in "日 期"."""
    return any(map(_USUAL.fullmatch, (name, name.replace(" ", ""))))


def _may_be_a_title(line: str, titles: list[str]) -> bool:
    line = line.strip()
    return (not titles and line.startswith("#")) or not _BEGINS_A_SECTION.match(line)


def _is_a_section(lines: list[str]) -> bool:
    """Whether the first heading is a section's, so that a colon beneath it is part of its goal."""
    marks = [found[0] for line in lines if (found := re.match(r"#+ ", line.strip()))]
    return bool(marks) and "#" in "".join(lines).strip()[:1] and marks.count(marks[0]) > 1


def _is_same_block(lines: list[str], ends: list[int], count: int) -> bool:
    """Whether the pairs after the first `count` follow at once, and a blank line ends them."""
    end = ends[count - 1]
    while end < len(lines) and end + 1 in ends:
        end += 1
    is_followed = any(line.strip() for line in lines[end:])
    return ends[count] <= end and is_followed and bool(_RULE.fullmatch(lines[end].strip()))
