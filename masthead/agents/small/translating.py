"""Translates quoted sentences. Nothing checks the wording, so each source's sentence stays."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, create_model

from masthead.agents.briefing import Briefing, at_most, lines, tagged
from masthead.agents.small.picking import literal
from masthead.checking.figures.quantities import read_figures
from masthead.models.draft import Draft, Statement
from masthead.models.evidence import Excerpt
from masthead.models.prompt import Prompt
from masthead.text import estimate_tokens, is_mostly_cjk, one_line
from masthead.wording import plain

INSTRUCTIONS = """\
You are the Translator. Translate each sentence faithfully. Leave each sum of money, number and \
name exactly as it is written. Reply in JSON."""
_LARGE = re.compile(
    r"\d[\d,.]* ?(?:[mb]illion|[千百]?[万萬亿億]+)(?!\d)|\d+(?:,\d{3}){2,}(?:\.\d+)?"
)
_SCALES, _CHINESE_SCALES = {10**6: " million", 10**9: " billion"}, {10**4: "万", 10**8: "亿"}


def other_language(excerpt: Excerpt, language: str) -> str:
    """The passage's language, or nothing if that is `language`."""
    # A page's template often declares another language than its text is in.
    declared, is_cjk = excerpt.source.language, is_mostly_cjk(excerpt.passage.text)
    is_credible = declared.startswith(("zh", "ja", "ko")) == is_cjk
    own = (declared if is_credible else "") or ("zh" if is_cjk else "en")
    return own if own.partition("-")[0] != language.partition("-")[0] else ""


def schema(sentences: Sequence[Statement]) -> type[BaseModel]:
    """A field for each sentence, so that none can take another's place."""
    fields: dict[str, Any] = {
        f"s{s.id}": (str, at_most(characters=len(s.text) * 6)) for s in sentences
    }
    return create_model("Translations", **fields)


def prompt(briefing: Briefing, sentences: Sequence[Statement]) -> Prompt:
    said = (f"s{s.id}: {_rescaled(plain(s.text), briefing.language)}" for s in sentences)
    shown = tagged("claims", lines(*said))
    user = lines(shown, f"Translate them into {briefing.language_name}.")
    reply_tokens = briefing.reply_tokens(estimate_tokens(shown) * 3)
    return Prompt(INSTRUCTIONS, user, reply_tokens, schema(sentences))


def with_translations(draft: Draft, translations: Mapping[str, str]) -> Draft:
    """Each follows its sentence, unless it has changed a figure."""
    statements: list[Statement] = []
    for statement in draft.statements:
        statements.append(statement)
        text = one_line(translations.get(f"s{statement.id}", ""), 4000)
        original = plain(statement.text)
        if text and text != original and _figures(text) == _figures(original):
            own = {"text": literal(text), "original": original, "quote": "", "spans": ()}
            statements.append(statement.but(id=draft.next_id + statement.id, **own))
    return draft.but(statements=tuple(statements), next_id=2 * draft.next_id)


def _rescaled(text: str, language: str) -> str:
    """A small model copies "510万" rightly, but makes "500万" of "5.1 million"."""
    scales = _CHINESE_SCALES if language.startswith("zh") else _SCALES

    def rescale(large: re.Match[str]) -> str:
        values = [each.amounts[0].value for each in read_figures(large[0]) if each.amounts]
        size = max((size for size in scales if len(values) == 1 and size <= values[0]), default=0)
        return f"{values[0] / size:.12g}{scales[size]}" if size else large[0]

    return _LARGE.sub(rescale, text)


def _figures(text: str) -> Counter[object]:
    values = (f.dates[0] if f.dates else round(f.amounts[0].value, 6) for f in read_figures(text))
    # One language counts where another has an article, as in "一座桥".
    return Counter(value for value in values if value != 1)
