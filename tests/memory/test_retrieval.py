import math
from datetime import timedelta

import pytest

from masthead.errors import Rejected
from memory.search import nearest, postings, vectors
from memory.search.retrieval import Query, Scope, search
from memory.sources import evidence
from tests.memory.samples import document, page, sql, texts

RUN = Scope(("run:1",))
ANIMALS = page("https://a.example/", "Cats purr.", "Dogs bark.", "Dogs and cats are pets.")
MEANINGS = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.5, 0.5, 0.7]]


async def find(db, words, vector=None, scope=RUN, model="m", limit=10, **options):
    return await search(db, Query(words, vector), scope, model=model, limit=limit, **options)


async def test_words_match_however_they_are_inflected_or_written(db):
    saved = ["The batteries were charging.", "臺灣的經濟發展很快。", "我爱喝茶。", "Café ＧＤＰ"]
    await evidence.save(db, page("https://a.example/", *saved), ["run:1"])
    for words, expected in zip(["battery charges", "经济", "茶", "cafe gdp"], saved, strict=True):
        assert texts(await find(db, words)) == [expected]
    for words in ["", "the of", "'; & | ! (:* \0", "zebra"]:
        assert await find(db, words) == []


async def test_a_rare_word_outweighs_a_repeated_common_one(db):
    common = [f"Energy energy energy report {n}." for n in range(10)]
    await evidence.save(db, page("https://a.example/", *common, "Geothermal wells."), ["run:1"])
    found = await find(db, "geothermal energy")
    assert found[0].passage.text == "Geothermal wells."
    assert all(0 < excerpt.score <= 1 for excerpt in found)


async def test_a_scope_is_a_union_and_other_sources_do_not_sway_it(db):
    named = page("https://b.example/", "Cats sleep.")
    await evidence.save(db, ANIMALS, ["run:1"])
    await evidence.save(db, named)
    scope = Scope(("run:1",), (named.source.id, ANIMALS.source.id))
    before = await find(db, "cats", scope=scope)
    await evidence.save(db, page("https://c.example/", "Cats cats.", "More cats."), ["run:2"])
    assert len(before) == 3
    assert await find(db, "cats", scope=scope) == before
    assert await find(db, "cats", scope=Scope()) == []


async def test_pages_go_stale_but_documents_do_not(db):
    await evidence.save(db, ANIMALS, ["run:1"])
    await evidence.save(db, document("a.txt", "Cats climb."), ["run:1"])
    await sql(db, "UPDATE sources SET seen_at = now() - interval '9 days'")
    scope = Scope(("run:1",), seen_within=timedelta(days=7))
    assert texts(await find(db, "cats", scope=scope)) == ["Cats climb."]


async def test_ties_go_by_id_whatever_the_order_of_saving(db):
    tied = page("https://a.example/", *(f"Harbour {n}." for n in range(300)))
    await evidence.save(db, tied, ["run:1"])
    found = await find(db, "harbour", limit=5)
    assert [e.passage.id for e in found] == sorted(p.id for p in tied.passages)[:5]


async def test_merging_and_sweeping_segments_changes_no_result(db):
    for n in range(postings.MERGE_AT + 2):
        reading = page(f"https://a.example/{n}", "Harbour " + "crane " * n)
        await evidence.save(db, reading, ["run:1"] if n % 2 else [])
    before = await find(db, "harbour crane", limit=50)
    await postings.merge(db)
    assert await sql(db, "SELECT count(*) FROM segments") == 1
    assert await find(db, "harbour crane", limit=50) == before
    size = await sql(db, "SELECT size FROM segments")
    await evidence.sweep(db, timedelta(0))
    assert await sql(db, "SELECT size FROM segments") < size
    assert await find(db, "harbour crane", limit=50) == before


@pytest.mark.parametrize("indexed", [True, False])
@pytest.mark.parametrize("exact_limit", [0, nearest.EXACT_SCAN_LIMIT])
async def test_vectors_find_what_shares_no_word(db, monkeypatch, indexed, exact_limit):
    monkeypatch.setattr(nearest, "EXACT_SCAN_LIMIT", exact_limit)
    private = page("https://b.example/", "Another project's hounds.")
    await evidence.save(db, ANIMALS, ["run:1"])
    await evidence.save(db, private, ["library:other"])
    model = "it's:50%"
    await vectors.store(db, model, ANIMALS.passages, MEANINGS, indexed=indexed)
    await vectors.store(db, model, private.passages, [MEANINGS[1]], indexed=indexed)

    found = await find(db, "狗", [0.0, 3.0, 0.0], model=model)
    assert texts(found) == ["Dogs bark.", "Dogs and cats are pets."]
    assert found[0].similarity == pytest.approx(1, abs=0.01)


async def test_a_passage_with_no_vector_still_ranks_by_keywords(db):
    await evidence.save(db, ANIMALS, ["run:1"])
    await vectors.store(db, "m", ANIMALS.passages[:2], MEANINGS[:2], indexed=False)
    best = (await find(db, "pets", [0.3, 0.3, 0.9]))[0]
    assert (best.passage.text, best.similarity) == ("Dogs and cats are pets.", None)


async def test_a_shortlist_hides_the_vectors_that_others_made(db):
    await evidence.save(db, ANIMALS, ["run:1"])
    await vectors.store(db, "m", ANIMALS.passages[:1], MEANINGS[:1], indexed=False)
    shortlist = [ANIMALS.passages[0].id]
    before = await find(db, "cats", [0.2, 1, 0], shortlist=shortlist)
    await vectors.store(db, "m", ANIMALS.passages, MEANINGS, indexed=False)
    assert await find(db, "cats", [0.2, 1, 0], shortlist=shortlist) == before
    assert await find(db, "cats", [0.2, 1, 0]) != before


async def test_changing_the_model_loses_nothing_and_mixes_nothing(db):
    await evidence.save(db, ANIMALS, ["run:1"])
    await vectors.store(db, "old", ANIMALS.passages, MEANINGS, indexed=True)
    assert await find(db, "狗", [0, 1, 0], model="new") == []
    assert await find(db, "狗", [0, 1], model="old") == []
    assert await vectors.unembedded(db, "new", collection="run:1", limit=9) == [*ANIMALS.passages]

    wide = [[float(n == place) for n in range(4096)] for place in (1, 0, 2)]
    await vectors.store(db, "new", ANIMALS.passages, wide, indexed=True)
    assert texts(await find(db, "狗", wide[0], model="new")) == ["Cats purr."]
    assert texts(await find(db, "狗", [0, 1, 0], model="old"))[0] == "Dogs bark."


async def test_a_text_is_embedded_once_wherever_it_appears(db):
    copy = page("https://b.example/", "Dogs bark.", "Fish swim.")
    await evidence.save(db, ANIMALS)
    await evidence.save(db, copy)
    await vectors.store(db, "m", ANIMALS.passages, MEANINGS, indexed=False)
    ids = [passage.id for passage in copy.passages]
    assert await vectors.unembedded(db, "m", passage_ids=ids, limit=9) == [copy.passages[1]]
    assert await vectors.unembedded(db, "m", passage_ids=[], limit=9) == []
    with pytest.raises(Rejected, match="EMBEDDING"):
        await vectors.store(db, "m", copy.passages[1:], [[math.nan, 1.0]], indexed=False)


async def test_query_vectors_come_back_exactly(db):
    for _ in range(2):
        await vectors.remember(db, "m", ["tides", "tides"], [[0.1, 1 / 3]] * 2)
    assert await vectors.cached(db, "m", ["tides", "waves"]) == {"tides": [0.1, 1 / 3]}
    assert await vectors.cached(db, "other", ["tides"]) == {}
