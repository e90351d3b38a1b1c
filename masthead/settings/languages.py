"""The report's language as a BCP 47 tag, from its name or from the question."""

import re

from masthead.phrases import Phrase
from masthead.text import STOP_WORDS, is_mostly_cjk, one_line

_NAMES = {
    "en": "en|english|英语|英文|英語",
    "zh-Hans": "zh|zh-cn|zh-sg|zh-hans(-..)?|cn|(mandarin )?chinese|mandarin|中文|汉语|普通话"
    "|simplified chinese|chinese simplified|简体(中文)?|简中|中文 简体",
    "zh-Hant": "zh-tw|zh-hk|zh-mo|zh-hant(-..)?|traditional chinese|chinese traditional|cantonese"
    "|[繁正][體体](中文)?|繁中|中文 繁[體体]|漢語",
}
# Scripts that identify a language. Japanese is tried first, since it also uses Chinese characters.
_SCRIPTS = {
    "ja": "[\u3041-\u3096\u30a1-\u30fa]",
    "ko": "[\uac00-\ud7af]",
    "zh": "[\u3400-\u9fff]",
    "uk": "[їєіґ]",
    "ru": "[а-я]",
    "el": "[α-ω]{3}",
    "he": "[\u05d0-\u05ea]",
    "fa": "[پچژگی]",
    "ar": "[\u0621-\u064a]",
    "hi": "[\u0904-\u0939]",
    "th": "[\u0e01-\u0e2e]",
}
_COMMON_WORDS = {
    "es": "qué cómo cuál cuáles por el los las del es son y en de la para una",
    "fr": "quel quelle quels quelles comment pourquoi le les des du est sont et en de la une sur",
    "de": "wie welche warum was der die das den ist sind und von auf für hat ein eine",
    "pt": "quais qual como são os da do dos das não é em de uma para na",
    "it": "quali come perché il gli della delle del è sono di la che una sul",
    "nl": "wat hoe waarom welke het een van zijn is en de op voor",
}
_FEWEST_COMMON_WORDS = 3  # Fewer may be a name, such as "Tour de la Provence".


def is_gettext_setting(value: str) -> bool:
    """Whether LANGUAGE holds the desktop's own setting, such as `en_US:en`, and not a report's."""
    return bool(re.fullmatch(r"C|POSIX|C\..*|.*:.*|[a-z]{2,3}_[A-Z]{2}([.@].*)?", value))


def language_tag(name: str) -> str:
    wanted = " ".join(re.sub("[(),（）]", " ", name[:60]).replace("_", "-").lower().split())
    for tag, names in _NAMES.items():
        if re.fullmatch(names, wanted):
            return tag

    from babel import Locale, localedata  # Its tables take a while to load.

    for spoken_in in ("en", "zh"):
        for code, known in Locale(spoken_in).languages.items():
            if wanted in {known.lower(), code.lower().replace("_", "-")}:
                return str(code).replace("_", "-")
    language, _, region = wanted.partition("-")
    if re.fullmatch("[a-z]{2}|[0-9]{3}", region) and language in Locale("en").languages:
        return f"{language}-{region.upper()}"
    for code in localedata.locale_identifiers():
        if len(code) == 2 and (Locale(code).language_name or "").lower() == wanted:
            return code
    raise ValueError(
        Phrase(
            "not_a_language",
            f"'{one_line(name, 40)}' is not a known language. Give a name or a tag, "
            "such as English, Chinese or pt-BR",
            given=one_line(name, 40),
        )
    )


def language_of(question: str) -> str:
    """English, unless the question is plainly in another language."""
    text = question.lower()
    words = set(re.findall(r"[a-zà-ÿ]+", text))
    english = len({word for word in words & STOP_WORDS if len(word) > 1})
    # An English question may quote a foreign name, and a Chinese one may be mostly product names.
    if not english or is_mostly_cjk(text) or re.search("[？。]", text):
        for tag, script in _SCRIPTS.items():
            if re.search(script, text):
                return _chinese_script(text) if tag == "zh" else tag
    shared = {tag: len(words & set(common.split())) for tag, common in _COMMON_WORDS.items()}
    best = max(shared, key=shared.__getitem__)
    return best if shared[best] >= max(_FEWEST_COMMON_WORDS, english + 1) else "en"


def _chinese_script(text: str) -> str:
    """Simplified or Traditional, by whether GB2312 or Big5 can encode more of the characters."""
    characters = "".join(re.findall(_SCRIPTS["zh"], text))
    simplified, traditional = (
        len(characters.encode(name, "ignore")) for name in ("gb2312", "big5")
    )
    return "zh-Hant" if traditional > simplified else "zh-Hans"
