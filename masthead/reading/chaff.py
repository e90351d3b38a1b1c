"""Text that is on a page and is no evidence: a wall in the page's place, or a list of works."""

import re
from functools import lru_cache

from masthead import reasons
from masthead.errors import NeedsScripts, Unreadable
from masthead.models.evidence import Passage, Reading
from masthead.text import count_words

# An article may well be about captchas or cookies. A wall is short, and speaks to its visitor.
_LONGEST_WALL = 250  # Words.
_WALLS = {
    reasons.ROBOT_CHECK: r"""
        (?:verify(?:ing)?|confirm|prove)\ (?:that\ )?you(?:\ are|['’]re)
            \ (?:a\ )?(?:human|not\ a\ (?:ro)?bot)
        |are\ you\ a\ (?:robot|human)|checking\ (?:your\ browser|if\ the\ site\ connection)
        |^just\ a\ moment\W*$|^attention\ required|^access\ (?:to\ this\ page\ has\ been\ )?denied
        |unusual\ (?:traffic|activity)\ from\ your|pardon\ our\ interruption
        |(?:complete|solve)\ the\ (?:captcha|security\ check)|you\ have\ been\ blocked
        |you\ don['’]t\ have\ permission\ to\ access
        |(?:please|you\ (?:need\ to|must))\ (?:enable|turn\ on)\ cookies
        |enable\ javascript\ and\ cookies
        |^(?:人机|人機|安全)(?:验证|驗證)|[请請](?:完成|输入|輸入|拖[动動]).{0,8}(?:验证|驗證)|[访訪][问問][过過][于於][频頻]繁""",
    reasons.NEEDS_SCRIPTS: r"""
        (?:please|you\ (?:need\ to|must))\ (?:enable|turn\ on)\ (?:javascript|js)\b
        |(?:requires|needs|work\ (?:properly\ )?without)\ javascript\b
        |javascript\ (?:is|must\ be)\ (?:required|disabled|enabled)
        |[请請].{0,8}[启啟开開][用启啟]\ ?javascript""",
    reasons.SIGN_IN_WALL: r"""
        ^before\ you\ continue|we\ (?:value|care\ about|respect)\ your\ privacy
        |we(?:\ and\ our\ (?:\d+\ )?partners)?\ use\ cookies.{0,600}
            \b(?:accept|agree|consent|reject)
        |(?:sign\ in|log\ in|subscribe)\ to\ (?:continue|read\ th|view\ th)
        |我[们們]使用\ ?cookie|[请請]先?登[录錄入][后後]""",
    reasons.PAGE_NOT_FOUND: r"""
        ^(?:error\W*)?404(?:\ ?[|–-]\ |\W*(?:$|error|(?:page\ |file\ )?not\ found))
        |^(?:page\ )?not\ found\b
        |(?:\||[-–]\ )\ ?(?:404|page\ not\ found)\W*$
        |\b(?:this|that|the(?:\ requested)?)\ (?:page|article|url)
            (?:\ (?:that\ )?you[\w\ '’]{0,30}?)?
            \ (?:(?:could|can)\ ?(?:not|n?['’]t)\ be\ found|was\ not\ found|does\ ?n[o'’]t\ exist
                |no\ longer\ exists|is\ no\ longer\ available)
        |(?:can['’]t|cannot|couldn['’]t|could\ not)\ (?:seem\ to\ )?find\ th\w+\ page
        |(?:[页頁]面|[网網][页頁]|文章)(?:不存在|未找到|找不到|已被?[删刪]除)|找不到.{0,6}(?:[页頁]面|[网網][页頁])""",
}
_WALL_SIGNS = {
    reason: re.compile(signs, re.VERBOSE | re.IGNORECASE | re.MULTILINE)
    for reason, signs in _WALLS.items()
}
_WORDS_PER_SIGN = 80  # Beyond its signs, a wall says little. A short notice with a banner does.

_LIST_OF_WORKS = re.compile(
    r"(?:^|[>›,] ?)[\d. ]*(?:references|bibliography|works cited|literature cited|further reading"
    r"|[参參]考(?:文[献獻]|[资資]料))$",
    re.IGNORECASE,
)
# What an entry has and a sentence that cites a work has not. "(Smith, 2019)" is in neither.
_ENTRY = re.compile(
    r"""\b[A-Z][\w-]+,\ (?:[A-Z]\.[ -]?){1,3}(?:,|\ ?\(|\ ?&|\ ?and\b|\ ?(?:19|20)\d\d)
    |\b[A-Z][a-z]+\ [A-Z]{1,3},\ (?=[A-Z][a-z]+\ [A-Z]{1,3}\b|et\ al)
    |\(\d{4}[a-z]?\)\.\ [A-Z"“]|\b\d{1,4}\ ?\(\d{1,2}\)[:,]\ ?\d+|\b\d{4};\ ?\d+[:(]
    |\b(?:pp|[Vv]ol)\.\ ?\d|\bpages\ \d+[-–]+\d+,\ \d{4}|\bISBN\b|\b(?i:doi)(?::|\.org/)
    |\barXiv(?::|\ preprint)|\bCoRR\b|\bIn\ (?:Proceedings|Advances\ in)\b
    |\bRetrieved\ (?:on|from|\d|[A-Z]\w+\ \d)|\bArchived\ from\ the\ original
    |\[(?:[JMCDRN]|EB/OL)\]|,\ (?:19|20)\d\d\.\s+(?=\[\d+\]\ [A-Z])""",
    re.VERBOSE,
)
_FEWEST_MARKS, _WORDS_PER_MARK = 3, 22


def wall_in(reading: Reading) -> Unreadable | None:
    """Why a page that answered 200 counts as unread. None if it is a real page."""
    text = "\n".join(passage.text for passage in reading.passages[:20])
    words = count_words(text)
    if words > _LONGEST_WALL:
        return None
    for reason, signs in _WALL_SIGNS.items():
        if signs.search(reading.source.title) or (
            words < _WORDS_PER_SIGN * len(signs.findall(text))
        ):
            return (NeedsScripts if reason == reasons.NEEDS_SCRIPTS else Unreadable)(reason)
    return None


def is_bibliography(passage: Passage) -> bool:
    marks, words = _marks_and_words(passage.text)
    if _LIST_OF_WORKS.search(passage.locator):
        return marks > 0 or bool(re.search(r"\b(?:19|20)\d\d\b|https?://", passage.text))
    return marks >= _FEWEST_MARKS and marks * _WORDS_PER_MARK >= words


@lru_cache(maxsize=4096)
def _marks_and_words(text: str) -> tuple[int, int]:
    return len(_ENTRY.findall(text)), count_words(text)
