"""A small model writes in its sources' language, where code can confirm it, and then translates.

Asked to do both at once, it turns a cost into a saving.
"""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, create_model

from masthead.agents.briefing import Briefing, at_most, lines, tagged
from masthead.checking.figures.quantities import read_figures
from masthead.checking.settling import settle
from masthead.drafts.markup import parse_draft
from masthead.models.draft import Draft, Statement
from masthead.models.prompt import Prompt
from masthead.text import estimate_tokens, is_mostly_cjk
from masthead.wording import is_negated, plain, trend

_INSTRUCTIONS = """\
You are the Translator. Translate each sentence faithfully. Leave each sum of money, number and \
name exactly as it is written. Reply in JSON."""
_TOKENS_PER_TOKEN, _CHARACTERS_PER_CHARACTER = 3, 6
_LARGE = re.compile(
    r"\d[\d,.]* ?(?:[mb]illion|[千百]?[万萬亿億]+)(?!\d)|\d+(?:,\d{3}){2,}(?:\.\d+)?"
)
_SCALES = {10**6: " million", 10**9: " billion"}
_CHINESE_SCALES = {10**4: "万", 10**8: "亿"}


def waiting(draft: Draft) -> list[Statement]:
    return [s for s in settle(draft).statements if s.is_claim] if draft.written_in else []


def schema(draft: Draft) -> type[BaseModel]:
    """A field for each sentence, so that none can take another's place."""
    fields: dict[str, Any] = {
        _key(each): (str, at_most(characters=len(each.text) * _CHARACTERS_PER_CHARACTER))
        for each in waiting(draft)
    }
    return create_model("Translations", **fields)


def prompt(briefing: Briefing, draft: Draft) -> Prompt:
    said = (f"{_key(s)}: {_rescaled(s.text, briefing.language)}" for s in waiting(draft))
    shown = tagged("claims", lines(*said))
    return Prompt(
        _INSTRUCTIONS,
        lines(shown, f"Translate them into {briefing.language_name}."),
        briefing.reply_tokens(estimate_tokens(shown) * _TOKENS_PER_TOKEN),
        schema(draft),
    )


def translated(draft: Draft, translations: Mapping[str, str]) -> Draft:
    """A sentence whose translation code can fault stays as it was."""
    statements = []
    for statement in settle(draft).statements:
        # Read as a draft is, so that it can bring no markup or label that a draft could not.
        read = parse_draft(_with_full_stop(translations.get(_key(statement), "")), []).statements
        text = " ".join(each.text for each in read if each.kind == "sentence")
        is_sound = text and _says_the_same(plain(text), plain(statement.text))
        statements.append(
            statement.but(text=text, original=statement.text) if is_sound else statement
        )
    return settle(draft).but(statements=tuple(statements), written_in="")


def as_written(draft: Draft) -> Draft:
    return draft.but(statements=tuple(s.but(text=s.original or s.text) for s in draft.statements))


def _key(statement: Statement) -> str:
    return f"s{statement.id}"


def _rescaled(markdown: str, language: str) -> str:
    """It copies "510万" rightly, but makes "500万" of "5.1 million" and of "5,100,000"."""
    scales = _CHINESE_SCALES if language.startswith("zh") else _SCALES

    def rescale(large: re.Match[str]) -> str:
        values = [each.amounts[0].value for each in read_figures(large[0]) if each.amounts]
        if len(values) != 1:
            return large[0]
        size = max((size for size in scales if size <= values[0]), default=1)
        return f"{values[0] / size:.12g}{scales.get(size, '')}"

    return _LARGE.sub(rescale, plain(markdown))


def _with_full_stop(text: str) -> str:
    return text + ("。" if is_mostly_cjk(text) else ".") if text[-1:].isalnum() else text


def _says_the_same(translation: str, original: str) -> bool:
    return (
        _numbers(translation) == _numbers(original)
        and is_negated(translation) == is_negated(original)
        and trend(translation) * trend(original) >= 0
    )


def _numbers(text: str) -> Counter[object]:
    values = (f.dates[0] if f.dates else round(f.amounts[0].value, 6) for f in read_figures(text))
    # One language counts where another has an article, as in "一座桥".
    return Counter(value for value in values if value != 1)
