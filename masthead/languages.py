"""Whether text is in the language that was asked for, as far as its script can tell."""

from collections.abc import Iterable

from masthead.text import count_words, has_cjk, is_mostly_cjk

_CJK_LANGUAGES = ("zh", "ja", "ko", "yue")
_LONGEST_NAME = 5  # In words. Text this short may be a name, which keeps its own script.


def is_foreign(text: str, language: str) -> bool:
    if count_words(text) <= _LONGEST_NAME:
        return False
    if language.partition("-")[0].lower() in _CJK_LANGUAGES:
        return not has_cjk(text)
    return is_mostly_cjk(text)


def is_largely_foreign(sentences: Iterable[str], language: str) -> bool:
    """Whether over a third of the sentences are foreign, which a few quotations cannot explain."""
    verdicts = [is_foreign(sentence, language) for sentence in sentences]
    return sum(verdicts) * 3 > len(verdicts)
