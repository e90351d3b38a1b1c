import asyncio
import random
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from masthead.errors import InputError
from memory.search import postings, vectors
from memory.search.retrieval import Query, Scope, search
from memory.sources import blocklist, evidence
from tests.memory.samples import page, sql, texts

DAY, NOW = timedelta(days=1), timedelta(0)
TIDES = page("https://sea.example/tides", "Tides follow the moon.", "Spring tides are highest.")
WAVES = page("https://sea.example/waves", "Waves follow the wind.")


async def test_a_saved_source_reads_back(db):
    await evidence.save(db, TIDES, ["run:1"])
    first, second = TIDES.passages
    found = await evidence.excerpts(db, [second.id, "unknown", first.id])
    assert [(e.passage, e.source) for e in found.values()] == [
        (second, TIDES.source),
        (first, TIDES.source),
    ]
    assert await evidence.sources(db, ["unknown", TIDES.source.id]) == [TIDES.source]
    assert texts(await evidence.passages_of(db, TIDES.source.id, 1)) == [first.text]
    assert await evidence.held(db, "run:1") == [TIDES.source.id]


async def test_a_source_has_one_page_only_if_no_passage_is_on_another(db):
    def printed(reading, *pages):
        placed = (p.but(locator=f"page {n}") for p, n in zip(reading.passages, pages, strict=True))
        return reading.but(passages=tuple(placed))

    for reading in (printed(TIDES, 1, 2), printed(WAVES, 1)):
        await evidence.save(db, reading, ["run:1"])
    found = await evidence.with_one_page(db, [TIDES.source.id, WAVES.source.id])
    assert found == (WAVES.source.id,)


async def test_awkward_sources_are_saved(db):
    long_url = "https://a.example/" + random.Random(0).randbytes(5000).hex()
    odd = page(long_url, "nul\0 and \ud800 and \\u0000", "!!!", "!!!", title="a\0", authors=("\0",))
    await evidence.save(db, odd, ["run:1"])
    await evidence.save(db, page("https://a.example/empty"), ["run:1"])
    saved = await evidence.passages_of(db, odd.source.id, 9)
    assert texts(saved) == ["nul and  and \\u0000", "!!!"]


async def test_saving_again_freshens_a_page_but_keeps_its_first_retrieval(db):
    await evidence.save(db, TIDES)
    await sql(db, "UPDATE sources SET seen_at = now() - interval '2 days'")
    assert await evidence.recent_source(db, TIDES.source.url, DAY) is None
    await evidence.save(db, TIDES.but(source=TIDES.source.but(retrieved_at="2027-01-01T00:00:00Z")))
    assert await evidence.recent_source(db, TIDES.source.url + "#top", DAY) == TIDES.source


async def test_the_page_cache_gives_the_version_seen_last(db):
    changed = page(TIDES.source.url, "Tides follow the sun too.")
    for reading in (TIDES, changed, TIDES):
        await evidence.save(db, reading)
        assert await evidence.recent_source(db, TIDES.source.url, DAY) == reading.source


async def test_the_sweep_spares_what_is_held_or_recent(db):
    for reading in (TIDES, WAVES):
        await evidence.save(db, reading, ["run:1"])
        ones = [[1.0, 0.0]] * len(reading.passages)
        await vectors.store(db, "m", reading.passages, ones, indexed=False)
    await evidence.hold(db, "report:1", [WAVES.source.id, "unknown"])
    await evidence.release(db, "run:1")

    assert await evidence.sweep(db, DAY) == 0
    assert await evidence.sweep(db, NOW) == 1
    assert await evidence.sources(db, [TIDES.source.id, WAVES.source.id]) == [WAVES.source]
    for table in ("passages", "segments", "vectors", "vectors WHERE indexed"):
        assert await sql(db, f"SELECT count(*) FROM {table}") == 1


async def test_workers_may_save_hold_release_and_sweep_at_once(db, monkeypatch):
    monkeypatch.setattr(postings, "MERGE_AT", 3)
    pages = [page(f"https://a.example/{n}", f"Harbour {n}.", "A shared footer.") for n in range(8)]
    ids = [reading.source.id for reading in pages]

    async def work(seed):
        chance = random.Random(seed)
        for reading in chance.sample(pages, len(pages)):
            await evidence.save(db, reading, chance.sample(["a", "b"], 2))
            await vectors.store(db, "m", reading.passages, [[1, 0], [0, 1]], indexed=seed % 2 == 0)
            await evidence.hold(db, chance.choice("ab"), chance.sample(ids, len(ids)))
            await evidence.release(db, chance.choice("ab"))
            await evidence.sweep(db, NOW)
        for reading in pages:
            await evidence.save(db, reading, ["kept"])

    await asyncio.gather(*map(work, range(5)))
    found = await search(db, Query("harbour"), Scope(("kept",)), model=None, limit=50)
    assert sorted(texts(found)) == [f"Harbour {n}." for n in range(8)]


async def test_a_blocked_source_is_neither_found_nor_served_from_the_cache(db):
    for reading in (TIDES, WAVES):
        await evidence.save(db, reading, ["run:1"])
    scope = Scope(("run:1",), (TIDES.source.id,))
    for _ in range(2):
        await blocklist.block(db, "http://www.sea.example/tides/")

    assert await blocklist.blocked(db) == ["sea.example/tides"]
    found = await search(db, Query("follow"), scope, model=None, limit=9)
    assert texts(found) == ["Waves follow the wind."]
    assert await evidence.recent_source(db, TIDES.source.url, DAY) is None
    assert await blocklist.unblock(db, "sea.example/tides")
    assert not await blocklist.unblock(db, "sea.example/tides")
    assert len(await search(db, Query("follow"), scope, model=None, limit=9)) == 2
    with pytest.raises(InputError, match="not a web address"):
        await blocklist.block(db, "two words")


@pytest.mark.parametrize(
    ("rule", "url", "covered"),
    [
        ("example.com", "https://www.example.com/a?b=1", True),
        (" HTTPS://WWW.Example.com/ ", "http://news.example.com:8080/a", True),
        ("example.com/a", "https://example.com/a/?utm_source=x#top", True),
        ("example.com/wiki/茶", "https://example.com/wiki/%E8%8C%B6", True),
        ("例子.cn", "https://xn--fsqu00a.cn/a", True),
        ("example.com", "https://notexample.com/", False),
        ("example.com", "https://other.example/example.com", False),
        ("example.com/a", "https://example.com/a/b", False),
        ("example.com/?p=1", "https://example.com/?p=2", False),
        ("example.com:8001", "http://example.com:8002/a", False),
        ("example.com", "", False),
        ("", "", False),
    ],
)
def test_what_a_rule_covers(rule, url, covered):
    assert blocklist.covers(rule, url) is covered


@given(st.sampled_from(["", "https://", "a.example/"]), st.text("aw.:/?#%2F5[] 茶\0", max_size=20))
def test_a_stored_rule_covers_the_address_it_was_made_from(start, rest):
    for rule in blocklist.addresses(start + rest)[:1]:
        assert blocklist.covers(rule, start + rest)
