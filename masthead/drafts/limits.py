"""Limits: the things that a draft says it could not find. Each one is searched for again."""

import re

from masthead.keywords import keyword_set
from masthead.models.base import Frozen
from masthead.models.draft import Draft, Statement
from masthead.text import one_line

SEARCH = re.compile(r"[\s(（]*(?:\bsearch|搜索|搜尋|检索|檢索)\s?[:：]\s*", re.IGNORECASE)
_MATERIAL = r"(?:\w+\ )?(?:sources?|passages?|documents?|evidence|material)(?:\ (?:read|provided))?"
_TELLS = (
    r"(?:gives?|states?|says?|reports?|provides?|specif(?:y|ies)|mentions?|discloses?|shows?"
    r"|covers?|contains?|includes?|establish(?:es)?|address(?:es)?|describes?|explains?)"
)
_NO_SOURCE = re.compile(
    rf"""(?:(?:no|none\ of\ the)\ {_MATERIAL}\ {_TELLS}
        |the\ {_MATERIAL}\ (?:do(?:es)?\ ?n[o'’]t\ {_TELLS}|{_TELLS}\ no))\ (?=\w)
    |(?:[现現]有|所[给給]|所有)?的?(?:[来來]源|[资資]料|材料|文[件档檔献獻])中?[均都]?(?:未|[没沒]有)
        (?:[给給]出|提供|提及|[说說]明|披露|[记記][载載])
    |[没沒]有(?:任何)?(?:[来來]源|[资資]料)(?:[给給]出|提供|提及|[说說]明|披露|[记記][载載])""",
    re.VERBOSE | re.IGNORECASE,
)
_LONGEST_QUERY = 300


class MergedLimits(Frozen):
    """The Copy Editor's merged wording of the limits.

    It is kept apart from the drafts, so that redoing one section loses no other section's limits.
    """

    wording: dict[str, str] = {}  # From a limit's text to the line that tells it, if any does.

    def applied_to(self, draft: Draft) -> Draft:
        worded = (
            s.but(text=self.wording.get(s.text, s.text)) if s.kind == "limit" else s
            for s in draft.statements
        )
        return draft.but(statements=tuple(s for s in worded if s.text or s.kind != "limit"))


def with_limits(draft: Draft, subject: str) -> Draft:
    """Rewords each new limit to name only what is missing, and gives it a query on the `subject`.

    An uncited sentence that says "No source gives…" is a limit too, and joins them at the end.
    """
    told = [s for s in draft.statements if _is_an_absence(s)]
    block = 1 + max((statement.block for statement in draft.statements), default=0)
    statements = [s for s in draft.statements if s not in told]
    statements += [Statement(id=s.id, kind="limit", block=block, text=s.text) for s in told]
    return draft.but(
        statements=tuple(
            _worded(s, subject) if s.kind == "limit" and not s.search else s for s in statements
        )
    )


def open_limits(draft: Draft) -> list[Statement]:
    return [s for s in draft.statements if s.kind == "limit" and s.search and not s.looked_up]


def looked_up(draft: Draft) -> Draft:
    ids = {statement.id for statement in open_limits(draft)}
    return draft.but(
        statements=tuple(s.but(looked_up=True) if s.id in ids else s for s in draft.statements)
    )


def _is_an_absence(statement: Statement) -> bool:
    is_uncited = statement.kind in {"sentence", "item"} and not statement.passages
    return is_uncited and bool(_NO_SOURCE.match(statement.text))


def _worded(limit: Statement, subject: str) -> Statement:
    text, *search = SEARCH.split(limit.text, maxsplit=1)
    text = text or "".join(search)
    if opening := _NO_SOURCE.match(text):
        text = text[opening.end() :] or text
        text = text[:1].upper() + text[1:]
    query = ("".join(search) or text).strip(' .。)）"“”')
    if not search and not keyword_set(query) & keyword_set(subject):
        query = f"{subject} {query}"
    return limit.but(text=text, search=one_line(query, _LONGEST_QUERY) or subject)
