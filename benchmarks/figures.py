"""Do true figures pass the checks, also when reformatted, and do changed ones fail?

The rewriting here shares no code with the checks, so that they cannot agree by construction.
"""

import random
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path
from statistics import median

from benchmarks.data import parser, rows, show
from masthead.checking.claims import check_draft
from masthead.drafts.markup import parse_draft
from masthead.models.evidence import Excerpt, Passage, Source
from masthead.sentences import split_sentences
from masthead.text import count_words

CORPORA = {
    "en": ("web_wiki_en/docs.jsonl.gz", "web_expertqa/docs.jsonl.gz"),
    "zh": ("web_wiki_zh/docs.jsonl.gz", "retrieval_cmrc_zh/corpus.jsonl.gz"),
}
PER_CORPUS = 125
LONGEST_PASSAGE = 1500

_START = r"(?<![A-Za-z\d.,:/–-])"
_NUMBER = rf"{_START}(\d{{1,3}}(?:,\d{{3}})+|\d+(?:\.\d+)?)(?![\d:/]|[.,]\d)"
_MONTHS = "January February March April May June July August September October November December"
_MONTH = f"({_MONTHS.replace(' ', '|')})"
_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_HAN = "〇一二三四五六七八九"

Rewrite = tuple[str, str, Callable[[re.Match[str]], str]]


def _value(found: re.Match[str]) -> Decimal:
    return Decimal(found[1].replace(",", ""))


def _times(found: re.Match[str], factor: str) -> str:
    return f"{(_value(found) * Decimal(factor)).normalize():,f}"


def _about(value: Decimal, digits: int) -> str:
    return f"{Decimal(f'{value:.{digits - 1}e}'):,f}"


def _month(name: str) -> int:
    return _MONTHS.split().index(name) + 1


def _in_han(number: int) -> str:
    tens, ones = divmod(number, 10)
    return (_HAN[tens] * (tens > 1) + "十") * (tens > 0) + _HAN[ones] * (ones > 0)


def _converted(factor: str, unit: str) -> Callable[[re.Match[str]], str]:
    return lambda found: _about(_value(found) * Decimal(factor), 3) + unit


REWRITES: dict[str, list[Rewrite]] = {
    "en": [
        ("separators", rf"{_START}(\d{{1,3}}(?:,\d{{3}})+)(?!\d)", lambda m: m[1].replace(",", "")),
        ("scales", rf"{_NUMBER} million", lambda m: _times(m, "1e6")),
        ("scales", rf"{_NUMBER} billion", lambda m: _times(m, "1e3") + " million"),
        ("scales", rf"{_START}(\d{{1,3}},\d00,000)(?!,)", lambda m: _times(m, "1e-6") + " million"),
        ("other language", rf"{_NUMBER} million", lambda m: _times(m, "100") + "万"),
        ("percentages", rf"{_NUMBER} ?%", lambda m: f"{m[1]} per cent"),
        ("percentages", rf"{_NUMBER} per ?cent\b", lambda m: f"{m[1]}%"),
        ("decimal commas", rf"{_START}(\d+)\.(\d\d?)(?![\d.])", lambda m: f"{m[1]},{m[2]}"),
        ("dates", rf"{_MONTH} (\d\d?), (\d{{4}})", lambda m: f"{m[2]} {m[1]} {m[3]}"),
        ("dates", rf"(\d\d?) {_MONTH} (\d{{4}})", lambda m: f"{m[3]}-{_month(m[2]):02}-{m[1]:0>2}"),
        (
            "other language",
            rf"(?<=[Ii]n ){_MONTH} (\d{{4}})",
            lambda m: f"{m[2]}年{_month(m[1])}月",
        ),
        (
            "number words",
            r"(?<=[a-z] )([2-9]|1[012])(?= [a-z])",
            lambda m: _WORDS.split()[int(m[1])],
        ),
        (
            "number words",
            rf"(?<= )({'|'.join(_WORDS.split()[2:])})(?= [a-z])(?! hundred| and a)",
            lambda m: str(_WORDS.split().index(m[1])),
        ),
        (
            "units",
            rf"{_NUMBER} (?:km|kilomet(?:re|er)s)(?![\w/²])",
            _converted("0.621371", " miles"),
        ),
        ("units", rf"{_NUMBER} (?:kg|kilograms)\b", _converted("2.204623", " lb")),
        ("units", rf"{_NUMBER} (?:feet|ft)\b", _converted("0.3048", " metres")),
        ("units", rf"{_NUMBER} (?:cm|centimet(?:re|er)s)\b", lambda m: _times(m, "10") + " mm"),
        ("currencies", rf"(?:US)?\${_NUMBER}", lambda m: f"USD {m[1]}"),
        ("ranges", r"\b(\d{4})[-–](\d{4})\b", lambda m: f"{m[1]} to {m[2]}"),
        (
            "rounding",
            r"(?<=[a-z] )(\d+,\d\d[1-9]|\d\d\.\d+)\b(?!,\d)",
            lambda m: f"about {_about(_value(m), 2)}",
        ),
    ],
    "zh": [
        ("separators", rf"{_START}(\d{{5,}})(?![\d.])", lambda m: _times(m, "1")),
        ("scales", rf"{_NUMBER}[万萬](?![\d亿億千])", lambda m: _times(m, "1e4")),
        ("scales", rf"{_NUMBER}[亿億](?!\d)", lambda m: _times(m, "1e4").replace(",", "") + "万"),
        ("scales", rf"{_START}(\d+,?\d00)(?=[人名个個])", lambda m: _times(m, "1e-4") + "万"),
        ("other language", rf"{_NUMBER}[亿億](?!\d)", lambda m: _times(m, "100") + " million "),
        ("percentages", rf"{_START}([1-9]\d?)[%％]", lambda m: f"百分之{_in_han(int(m[1]))}"),
        ("percentages", rf"{_NUMBER}[%％]", lambda m: f"百分之{m[1]}"),
        (
            "dates",
            r"(\d{4})年(\d\d?)月(\d\d?)日(?![至到])",
            lambda m: f"{m[1]}-{m[2]:0>2}-{m[3]:0>2} ",
        ),
        ("dates", r"(\d{4})年", lambda m: "".join(_HAN[int(digit)] for digit in m[1]) + "年"),
        (
            "other language",
            r"(\d{4})年(1[0-2]|[1-9])月(?!\d)",
            lambda m: f" {_MONTHS.split()[int(m[2]) - 1]} {m[1]} ",
        ),
        (
            "number words",
            rf"{_START}([1-9]\d?)(?=[个個名人座次条條])",
            lambda m: _in_han(int(m[1])),
        ),
        ("units", rf"{_NUMBER}公里", lambda m: _times(m, "1e3") + "米"),
        ("units", rf"{_NUMBER}(?:米|公尺)", _converted("3.28084", "英尺")),
        ("units", rf"{_NUMBER}平方公里", lambda m: _times(m, "100") + "公顷"),
        ("rounding", rf"{_START}(\d\d\.\d+)(?![\d.])", lambda m: f"约{_about(_value(m), 2)}"),
    ],
}


def rewrites(sentence: str, language: str) -> Iterator[tuple[str, str]]:
    """Each honest way to write the sentence's figures again, with its kind."""
    for kind, pattern, rewrite in REWRITES[language]:
        if (rewritten := re.sub(pattern, rewrite, sentence)) != sentence:
            yield kind, rewritten


def changed(sentence: str, passage: str, chance: random.Random) -> str:
    """The sentence with one digit changed, to make a figure that the passage lacks."""
    found = chance.choice(list(re.finditer(_NUMBER, sentence)))
    held = set(re.findall(r"\d+(?:\.\d+)?", passage.replace(",", "")))
    options = [
        found[1][:place] + digit + found[1][place + 1 :]
        for place, old in enumerate(found[1])
        for digit in "123456789"
        if old.isdigit() and digit != old
    ]
    lacking = [option for option in options if option.replace(",", "") not in held]
    new = chance.choice(lacking) if lacking else f"9{found[1]}7"
    return sentence[: found.start()] + new + sentence[found.end() :]


def true_sentences(path: Path, language: str, chance: random.Random) -> list[tuple[str, str]]:
    """Sentences whose figures can be rewritten, each with the paragraph that it stands in."""
    found = {
        sentence: paragraph
        for document in rows(path)
        for paragraph in document["text"].split("\n")
        if len(paragraph) <= LONGEST_PASSAGE and re.search(r"\d", paragraph)
        for sentence in split_sentences(paragraph)
        if sentence.endswith((".", "。")) and 6 <= count_words(sentence) <= 60
        if re.search(_NUMBER, sentence) and any(rewrites(sentence, language))
    }
    return chance.sample(list(found.items()), min(PER_CORPUS, len(found)))


def evidence_of(passages: list[str]) -> dict[str, Excerpt]:
    source = Source(id="source", title="", retrieved_at="")
    return {
        str(place): Excerpt(
            passage=Passage(id=str(place), source=source.id, text=text), source=source
        )
        for place, text in enumerate(passages)
    }


def passes(sentence: str, passage: str) -> bool:
    evidence = evidence_of([passage])
    draft = check_draft(parse_draft(f"{sentence} [1]", list(evidence)), evidence)
    return bool(draft.statements) and not any(statement.fault for statement in draft.statements)


def milliseconds_a_draft(pairs: list[tuple[str, str]]) -> float:
    """Drafts of 25 sentences, each on 25 passages that were not seen before. A fifth miscite."""
    times = []
    for start in range(0, len(pairs) - 24, 25):
        sentences, passages = zip(*pairs[start : start + 25], strict=True)
        evidence = evidence_of([f"{passage} " for passage in passages])
        markup = " ".join(f"{s} [{n if n % 5 else 1}]" for n, s in enumerate(sentences, 1))
        started = time.process_time()
        check_draft(parse_draft(markup, list(evidence)), evidence)
        times.append(1000 * (time.process_time() - started))
    return median(times)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--seed", type=int, default=0, help="picks the sentences and the changes")
    options.add_argument("--misses", action="store_true", help="list each wrong verdict")
    arguments = options.parse_args()
    chance = random.Random(arguments.seed)
    right: Counter[tuple[str, str]] = Counter()
    tried: Counter[tuple[str, str]] = Counter()
    sampled = []
    for language, paths in CORPORA.items():
        for path in paths:
            for sentence, passage in true_sentences(arguments.data / path, language, chance):
                sampled.append((sentence, passage))
                trials = {
                    "verbatim": sentence,
                    "reformatted": chance.choice(list(rewrites(sentence, language)))[1],
                    "changed": changed(sentence, passage, chance),
                }
                for trial, claim in trials.items():
                    is_right = passes(claim, passage) != (trial == "changed")
                    tried.update([(trial, language), (trial, "all")])
                    right.update([(trial, language), (trial, "all")] * is_right)
                    if arguments.misses and not is_right:
                        print(f"{trial}: {claim}\n  from: {sentence}")
    share = {key: round(right[key] / count, 4) for key, count in tried.items()}
    names = ("verbatim", "reformatted", "changed")
    table = [[n, tried[n, "all"], *(share[n, each] for each in ("all", *CORPORA))] for n in names]
    summary = {name: share[name, "all"] for name in names}
    summary["ms_a_draft"] = round(milliseconds_a_draft(sampled), 1)
    show(["sentences", "count", "judged rightly", "English", "Chinese"], table, summary)


if __name__ == "__main__":
    main()
