import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from masthead.errors import NeedsAttention
from masthead.keywords import keywords
from masthead.providers.models import local_encoders
from masthead.ranking import reranking
from masthead.ranking.duplicates import restates
from masthead.ranking.relevance import is_relevant, is_thin
from masthead.ranking.selection import Sections, in_turns
from masthead.text import estimate_tokens
from tests.memory.samples import excerpt, texts

OTTAWA = [
    excerpt(f"{words} " * 6, title="Ottawa")
    for words in (
        "The population of the city passed one million after steady growth.",
        "The economy of the city rests on government jobs and technology firms.",
        "Winters are cold, and the climate brings heavy snow to the city.",
    )
]


def choose(candidates, budget=1000):
    return in_turns(candidates, token_budget=budget)


@given(st.text())
def test_any_text_gives_keywords_that_need_no_escaping(text):
    assert all(word and not set(word) & set("'\\\0") for word in keywords(text))


def test_every_query_is_served_whatever_the_scale_of_its_scores():
    tides = [excerpt(f"Tide table {n}.", 0.9 - n / 100) for n in range(9)]
    waves = [excerpt("Wave heights.", 0.05)]
    assert "Wave heights." in texts(choose([tides, waves], budget=8))


def test_a_copy_is_skipped_unless_it_gives_another_figure():
    release = "The company said that sales of its electric vans rose {}% in Europe last year."
    found = [
        excerpt(release.format(12), 0.9, "https://a.example"),
        excerpt("Reuters: " + release.format(12), 0.8, "https://b.example"),
        excerpt(release.format(15), 0.7, "https://c.example"),
    ]
    assert choose([found]) == [found[0], found[2]]


def test_sections_that_find_the_same_page_own_different_passages():
    plans = ["Ottawa population growth", "Ottawa economy jobs", "Ottawa climate"]
    assert [Sections(plans).owner(found.passage) for found in OTTAWA] == plans


WORDS = st.lists(st.sampled_from(["tide", "moon", "wind", "潮汐", "the"]), max_size=6).map(" ".join)


@given(WORDS, st.lists(WORDS, min_size=1, max_size=4))
def test_every_section_names_the_same_owner(words, plans):
    passage = excerpt(words).passage
    assert Sections(plans).owner(passage) == Sections(plans[::-1]).owner(passage)


@given(st.lists(st.lists(st.tuples(WORDS, st.floats(0, 1)))), st.integers(0, 20))
def test_a_selection_fits_its_budget_and_repeats_nothing(lists, budget):
    chosen = texts(choose([[excerpt(*found) for found in ranked] for ranked in lists], budget))
    assert sum(map(estimate_tokens, chosen)) <= budget
    assert len(set(chosen)) == len(chosen)


@pytest.mark.parametrize(
    ("queries", "thin"),
    [
        (["Ottawa"], False),
        (["Ottawa population trends", "Ottawa economy"], False),
        (["Describe the population, economy and climate of Melbourne"], True),
        (["melbourne city population growth", "melbourne city economy"], True),
        (["melbourne city population growth"], True),
        (["Ottawa hockey arenas", "Ottawa football clubs"], True),
        ([], True),
    ],
)
def test_evidence_is_thin_for_another_topic_but_not_for_other_wording(queries, thin):
    assert is_thin(queries, OTTAWA, 150) is thin


def test_evidence_is_thin_for_a_section_far_longer_than_itself():
    assert is_thin(["Ottawa"], OTTAWA * 9, 600)


def test_chinese_evidence_is_judged_alike():
    saved = [excerpt("東德成立於1949年，其經濟以工業為主，歷史上與蘇聯關係密切。" * 8)]
    assert not is_thin(["东德 历史 经济"], saved, 100)
    assert is_thin(["日本 历史 经济"], saved, 100)


def test_a_close_vector_stands_in_for_words_across_languages():
    close = [found.but(similarity=0.6) for found in OTTAWA]
    assert is_relevant(["渥太华的人口"], close[0])
    assert not is_relevant(["渥太华的人口"], close[0].but(similarity=0.1))
    assert not is_thin(["渥太华的人口"], close, 150)


def test_plainly_unrelated_passages_are_not_relevant():
    handbook = excerpt("Staff may leave early on Fridays.", similarity=0.36)
    assert not is_relevant(["Abraham Lincoln early career"], handbook)
    assert not is_relevant(["东德的经济"], excerpt("员工周五可以提前下班。", similarity=0.8))
    assert is_relevant(["When may employees leave on a Friday?"], handbook)


@pytest.mark.parametrize(
    "change",
    [
        ("reliable", "unreliable"),
        ("were", "were not"),
        ("2024", "2025"),
        ("iea.org", "eia.gov"),
        ("Spain", "Italy"),
    ],
)
def test_a_memory_that_differs_in_substance_is_no_restatement(change):
    old = "Tables on iea.org were reliable sources of solar capacity figures for Spain in 2024."
    assert restates(old.replace("Tables", "The tables"), old, None)
    assert not restates(old.replace(*change), old, 0.99)


def test_the_reranker_reorders_the_best_and_leaves_the_rest_below(monkeypatch):
    monkeypatch.setattr(reranking, "DEPTH", 2)
    monkeypatch.setattr(reranking, "rerank", lambda repo, query, texts: [0.01, 0.9])
    ranked = [excerpt("a", 0.5), excerpt("b", 0.45), excerpt("c", 0.44)]
    assert texts(reranking.reranked("repo", "query", ranked)) == ["b", "a", "c"]


def test_the_default_model_puts_like_meanings_together():
    cat, kitten, tax, endless = local_encoders.embed(
        local_encoders.DEFAULT_EMBEDDING,
        ["A cat sleeps.", "The kitten is napping.\ud800", "Tax law changed.", "word " * 5000],
    )

    def cosine(first, second):
        return sum(a * b for a, b in zip(first, second, strict=True))

    assert cosine(cat, kitten) > cosine(cat, tax) + 0.3
    assert cosine(endless, endless) == pytest.approx(1, abs=1e-4)


def test_another_model_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    for use in (local_encoders.embed, lambda repo, texts: local_encoders.rerank(repo, "q", texts)):
        with pytest.raises(NeedsAttention, match="`multilingual` extra"):
            use("some/model", ["text"])


def test_importing_the_encoders_loads_no_model_library():
    script = (
        "import sys, masthead.providers.models.local_encoders\n"
        "sys.exit(bool({'numpy', 'onnxruntime', 'huggingface_hub'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
