import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from masthead.errors import InputError
from memory.recollection import forgetting, memories, memory_search, memory_upkeep
from memory.search import nearest
from memory.sources import evidence
from tests.memory.samples import page, sql

LESSON = "Queries that name the regulator find the official statistics on battery recycling."


async def add(db, text, kind="lesson", project="p", tier="long-term", **more):
    return await memories.add(db, tier=tier, kind=kind, text=text, project=project, **more)


async def recall(db, text, project="p", vector=None, budget=500):
    found = await memories.recall(
        db, text, project=project, model="m", vector=vector, token_budget=budget
    )
    return [memory.text for memory in found]


def after(days):
    return datetime.now(UTC) + timedelta(days=days, minutes=1)


async def test_recall_gives_preferences_then_own_lessons_then_what_is_related(db):
    await add(db, "Solar output doubled.", "finding", tier="short-term")
    await add(db, "Cheese exports fell.", "finding", tier="short-term")
    await add(db, LESSON)
    await add(db, "Use metric units.", "preference", project=None)
    await add(db, "Solar secret.", "preference", project="other")
    await add(db, "Solar lesson of another project.", project="other")

    assert await recall(db, "solar") == ["Use metric units.", LESSON, "Solar output doubled."]
    assert await recall(db, "solar", budget=6) == ["Use metric units."]
    assert await recall(db, "solar", project=None) == ["Use metric units."]


@pytest.mark.parametrize("exact_limit", [0, nearest.EXACT_SCAN_LIMIT])
async def test_recall_ranks_by_the_vectors_of_the_model_in_use(db, monkeypatch, exact_limit):
    monkeypatch.setattr(nearest, "EXACT_SCAN_LIMIT", exact_limit)
    await add(db, "Near.", "finding", model="m", vector=[1, 0.1])
    await add(db, "Nearish.", "finding", model="m", vector=[1, 1])
    await add(db, "Far.", "finding", model="m", vector=[0, 1])
    await add(db, "Theirs.", "finding", project="other", model="m", vector=[1, 0])
    late = await add(db, "Late.", "finding", model="old", vector=[1, 0])
    assert await recall(db, "光伏", vector=[1, 0]) == ["Near.", "Nearish."]

    assert await memories.unembedded(db, "m", 9) == [late]
    await memories.set_vector(db, late.id, "m", [1, 0])
    assert (await recall(db, "光伏", vector=[1, 0]))[0] == "Late."


async def test_search_and_listing_cover_a_project_or_all(db):
    ours = await add(db, "太陽能產量翻倍。", "finding")
    theirs = await add(db, "太阳能很贵。", "finding", project="other")
    for project, expected in [("p", {ours}), (None, {ours, theirs})]:
        found = await memories.search(
            db, "太阳能 'x' \\", project=project, model=None, vector=None, limit=9
        )
        assert set(found) == set(await memories.listing(db, project)) == expected


async def test_very_common_words_still_find_their_memories(db, monkeypatch):
    monkeypatch.setattr(memory_search, "COMMON_WORD_ROWS", 2)
    for n in range(4):
        await add(db, f"Solar figure {n}.", "finding")
        await add(db, f"Wind figure {n}.", "finding")
    await add(db, "Solar and wind together.", "finding")
    await sql(db, "ANALYZE memories")
    found = await recall(db, "solar wind")
    assert (found[0], len(found)) == ("Solar and wind together.", 9)
    assert len(await recall(db, "solar")) == 5


async def test_a_lesson_learned_again_is_merged_and_worth_more_but_a_retry_is_not(db):
    first, *retries = await asyncio.gather(*(add(db, LESSON, run_id="r1") for _ in range(4)))
    assert retries == [first] * 3
    again = await add(db, LESSON.replace("find", "usually find"), run_id="r2")
    assert (again.id, again.run_id) == (first.id, "r1")
    assert again.value > first.value


async def test_a_model_may_merge_a_rewording_but_never_a_preference(db):
    reworded = LESSON.replace("find", "surface")
    for kind, count in [("lesson", 1), ("preference", 2)]:
        added = [await add(db, t, kind, model="m", vector=[1, 0]) for t in (LESSON, reworded)]
        added.append(await add(db, f"  {LESSON.upper()[:-1]}", kind))
        assert len({memory.id for memory in added}) == count


async def test_a_forgotten_lesson_is_erased_and_not_learned_again(db):
    lesson = await add(db, LESSON, run_id="r1", model="m", vector=[1, 0])
    assert await forgetting.forget(db, lesson.id)
    assert not await forgetting.forget(db, lesson.id)
    assert (await add(db, LESSON, run_id="r2")).state == "forgotten"
    assert await recall(db, LESSON, vector=[1, 0]) == await memories.listing(db, None) == []
    assert await sql(db, "SELECT text || keywords FROM memories") == ""
    assert await sql(db, "SELECT count(*) FROM memory_vectors") == 0


async def test_a_forgotten_preference_can_be_stated_again(db):
    await forgetting.forget(db, (await add(db, "Be brief.", "preference")).id)
    assert await recall(db, "anything") == []
    await add(db, "Be brief.", "preference")
    assert await recall(db, "anything") == ["Be brief."]


@pytest.mark.parametrize("text", [" \0\n", "x" * 4001])
async def test_an_empty_or_endless_memory_is_refused(db, text):
    with pytest.raises(InputError, match="1 to 4,000 characters"):
        await add(db, text)


async def test_deleting_a_run_spares_preferences_and_what_others_confirmed(db):
    await add(db, "Only ours.", run_id="r1")
    await add(db, "Be brief.", "preference")
    for run in ("r1", "r2"):
        await add(db, LESSON, run_id=run)
        await add(db, "A report on tides.", "report", tier="short-term", run_id=run)
    await forgetting.forget_run(db, "r1")
    assert [(m.text, m.run_id) for m in await memories.listing(db, "p")] == [
        ("Be brief.", None),
        (LESSON, "r2"),
        ("A report on tides.", "r2"),
    ]


async def test_unused_memories_fade_useful_ones_last_and_preferences_never_do(db):
    await add(db, "Be brief.", "preference")
    await add(db, "Unused.")
    useful = await add(db, "Useful.")
    for _ in range(2):
        await memories.reward(db, [useful.id])

    assert (await memory_upkeep.upkeep(db, after(90))).decayed == 2
    assert await memory_upkeep.upkeep(db, after(90)) == (0, 0, 0, 0)
    values = {memory.text: memory.value for memory in await memories.listing(db, "p")}
    assert values == pytest.approx({"Be brief.": 1, "Unused.": 0.5, "Useful.": 0.75}, abs=0.01)
    assert (await memory_upkeep.upkeep(db, after(230))).archived == 1
    assert await recall(db, "unused") == ["Be brief.", "Useful."]
    assert (await memory_upkeep.upkeep(db, after(9000))).expired == 1
    assert await recall(db, "useful") == ["Be brief."]


async def test_an_idle_project_is_compacted_and_its_evidence_released(db, monkeypatch):
    monkeypatch.setattr(memory_upkeep, "FINDINGS_KEPT", 1)
    await evidence.save(db, page("https://a.example/", "Tides."), ["project:p", "library:p"])
    await add(db, "Leave out Asia.", "decision", tier="short-term")
    best = await add(db, "Tides rose.", "finding", tier="short-term")
    await add(db, "Waves fell.", "finding", tier="short-term")
    await memories.reward(db, [best.id])

    assert (await memory_upkeep.upkeep(db, after(29))).compacted == 0
    assert (await memory_upkeep.upkeep(db, after(31))).compacted == 1
    assert (await memory_upkeep.upkeep(db, after(32))).compacted == 0
    assert [(m.text, m.tier) for m in await memories.listing(db, "p")] == [
        ("Leave out Asia.", "long-term"),
        ("Tides rose.", "long-term"),
    ]
    assert await evidence.held(db, "project:p") == []
    assert len(await evidence.held(db, "library:p")) == 1
