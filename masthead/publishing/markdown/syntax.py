"""Markdown as models write it: GitHub's, with math that leaves money alone, and Chinese bold."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter
from mdit_py_plugins.footnote import footnote_plugin

from masthead.publishing.layout import WIDE
from masthead.text import CJK

MAX_NESTING = 40  # A list in a list counts twice: once for the list, once for its item.

_LONGEST_FORMULA_LINES = 60
_MARKER = re.compile(r"\[\^([^\s\[\]]{1,80})\]")
_NUMBER = re.compile(r"\[\d{1,3}\](?!\()")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_STARS = re.compile(r"\*{1,3}(?!\*)")
_MATH = re.compile(
    r"""\$\$(?P<display>[^$]{1,2000})\$\$
    |\\\((?P<round>.{1,1000}?)\\\)
    |\\\[(?P<square>[^\[]{1,1000}?)(?<!\\)\\\]
    |\$(?P<command>\\[A-Za-z]{2,20})\$
    |(?<![A-Za-z0-9$])\$(?![\s$])(?P<dollar>(?:[^$\n\\]|\\.){1,500})(?<!\s)\$(?![A-Za-z0-9$])""",
    re.VERBOSE,
)
_TEX = re.compile(r"\\[A-Za-z]{2}|[\^_=]")
_PROSE = re.compile(rf"[{CJK}]|[A-Za-z]{{3}}|^[\d/].*[A-Za-z]{{2}}|[-–—~/,(，、]$|^[)/,]")


def _marker(state: StateInline, silent: bool) -> bool:
    """Comes before links, or `[1][2]` would be read as a link with the text "1"."""
    found = _MARKER.match(state.src, state.pos) or _NUMBER.match(state.src, state.pos)
    # The parser is silent only while it looks for a link's end. Then these are plain brackets.
    if silent or not found or found.end() > state.posMax:
        return False
    state.push("marker" if found.lastindex else "text", "", 0).content = found[found.lastindex or 0]
    state.pos = found.end()
    return True


def _line_break(state: StateInline, silent: bool) -> bool:
    found = _BREAK.match(state.src, state.pos, state.posMax)
    if found:
        if not silent:
            state.push("hardbreak", "br", 0)
        state.pos = found.end()
    return bool(found)


def _math(state: StateInline, silent: bool) -> bool:
    found = _MATH.match(state.src, state.pos, state.posMax)
    if not found or not found.lastgroup:
        return False
    kind, tex = found.lastgroup, found[found.lastgroup]
    is_prose = kind == "square" or (kind != "round" and _PROSE.search(tex.strip()))
    if not tex.strip() or "[^" in tex or "](" in tex or (is_prose and not _TEX.search(tex)):
        return False
    if not silent:
        token = state.push("math", "", 0)
        token.content, token.markup = " ".join(tex.split()), kind
    state.pos = found.end()
    return True


def _math_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    first = _line(state, start)
    closer = {"$$": "$$", "\\[": "\\]"}.get(first[:2])
    if not closer or state.is_code_block(start):
        return False
    tex = []
    for number in range(start, min(end, start + _LONGEST_FORMULA_LINES)):
        line = _line(state, number) if number > start else first[2:]
        before, closed, after = line.partition(closer)
        tex.append(before)
        if after or (number > start and not line):
            return False
        if closed:
            is_bracket = closer != "$$" and (before.endswith("\\") or not _TEX.search(before))
            if number == start and is_bracket:
                return False
            if not silent:
                state.push("math_block", "", 0).content = "\n".join(tex).strip()
                state.line = number + 1
            return True
    return False


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _wide_emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark refuses `**要点：**正文`, because it expects a space after the punctuation."""
    stars = _STARS.match(state.src, state.pos, state.posMax)
    if silent or not stars:
        return False
    before = state.src[state.pos - 1] if state.pos else " "
    after = state.src[stars.end() : stars.end() + 1] or " "
    if not WIDE.search(before + after):
        return False
    for star in stars[0]:
        state.push("text", "", 0).content = star
        opens, closes = not after.isspace(), not before.isspace()
        state.delimiters.append(
            Delimiter(ord(star), len(stars[0]), len(state.tokens) - 1, -1, opens, closes)
        )
    state.pos = stars.end()
    return True


def _keep_surplus_cells(state: StateCore) -> None:
    """GitHub drops the cells that a row has beyond its header's. They join the last cell."""
    source = state.src.split("\n")
    row: list[int] = []
    for index, token in enumerate(state.tokens):
        if token.type == "td_open":
            row.append(index + 1)
        elif token.type == "tr_close" and row:
            last = state.tokens[row[-1]]
            line = source[last.map[0]].lstrip("> \t") if last.map else ""
            cells = escapedSplit(line.rstrip().removeprefix("|"))
            if any(cell.strip() for cell in cells[len(row) :]):
                last.content = "|".join(cells[len(row) - 1 :]).strip("| ")
            row = []


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Accepts any address. `parsing.safe_link` decides which become links."""
        return True


def _parser() -> MarkdownIt:
    parser = _Parser("js-default", {"inline_definitions": True, "maxNesting": MAX_NESTING + 4})
    parser.use(footnote_plugin, inline=False, move_to_end=False).disable("footnote_ref")
    parser.inline.ruler.before("link", "marker", _marker)
    parser.inline.ruler.before("autolink", "line_break", _line_break)
    parser.inline.ruler.before("escape", "math", _math)
    parser.inline.ruler.before("emphasis", "wide_emphasis", _wide_emphasis)
    parser.block.ruler.before("table", "math_block", _math_block, {"alt": ["paragraph"]})
    parser.core.ruler.before("inline", "surplus_cells", _keep_surplus_cells)
    parser.parse("Rules are compiled on first use, which must not happen in two threads at once.")
    return parser


PARSER = _parser()
