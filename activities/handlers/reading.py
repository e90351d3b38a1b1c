"""The Reader's calls, and the choice of what it reads."""

from collections.abc import Mapping, Sequence

from activities.runtime import exclusions, marks, pools
from activities.runtime.asking import ask, window_of
from activities.runtime.assignments import note_key
from activities.runtime.failures import FailsAlone
from activities.runtime.halting import Halted
from activities.runtime.step import Step, in_thread
from activities.tasks.base import Nothing
from activities.tasks.reading import ChooseReading, ReadStretch, ToRead
from masthead.agents import reader
from masthead.agents.roster import READER
from masthead.errors import Rejected, SpoiledReply
from masthead.models.marks import Marks, Question, SourceNote, Stretch
from masthead.providers.models.replies import parse_reply
from masthead.ranking import stretches
from masthead.ranking.selection import interleaved
from masthead.ranking.stretches import Extent, Place
from memory import collections
from memory.sources import evidence, extents

MOST_STRETCHES = 2000  # Per result, since the result must fit in Temporal's history.
_CANDIDATES, _FEWEST_CANDIDATES = 2000, 20  # Passages for all queries together, and for each.
_SHORTEST_STRETCH = 500
_KEPT_FOR_SECOND_LOOKS = 0.1  # Of a budget that is too small for everything.
_STRIKES = 2  # After this many failures, ranking chooses a stretch's passages instead.


async def choose_reading(task: ChooseReading, step: Step) -> ToRead:
    questions = marks.questions_for(task, step, task.questions)
    if not questions:  # A grid answers every section.
        return ToRead()
    earlier, job = await marks.of_run(step), marks.job_of(task)
    # A cap counts every token, and for a short source the questions are most of the call.
    is_capped = step.brief.budget_usd or step.brief.max_tokens
    per_call = reader.overhead(questions) if is_capped else 0
    left = task.budget - _cost([each.stretch for each in earlier if each.job == job], per_call)
    allowance = min(task.allowance, left)
    longest = min(allowance, reader.stretch_tokens(window_of(step, READER), questions))
    if longest < _SHORTEST_STRETCH:
        return ToRead()

    keys = {question.key for question in questions}
    done = marks.positions_read(
        m for m in earlier if keys.issubset(m.asked) and (m.job == job or not m.failed)
    )
    given, best = await _sources_to_read(task, step, questions, allowance)
    relevant = [source for source, _ in best or ()]
    unread = {
        source: [extent for extent in own if extent.position not in done.get(source, ())]
        for source, own in (await extents.of_passages(step.db, [*given, *relevant])).items()
    }
    pieces = await in_thread(
        step.resources.checking,
        lambda: {source: stretches.pieces_of(own, longest) for source, own in unread.items()},
    )
    chosen = _stretches(pieces, longest)
    if _cost(chosen, per_call) > allowance:
        if task.new_pages and not task.questions:  # They compete with the rest once all is in.
            return ToRead()
        best = await _best_places(task, step, questions) if best is None else best
        # Keywords miss much, so the room that they leave goes to the rest of what was given.
        rest = [] if task.questions and not task.new_pages else _openings_first(unread, given)
        kept = 0 if task.questions else int(task.budget * _KEPT_FOR_SECOND_LOOKS)
        room = min(allowance, left - kept)
        chosen = _stretches(stretches.choose(pieces, [*best, *rest], room, per_call), longest)
    listed = chosen[:MOST_STRETCHES]
    return ToRead(
        stretches=tuple(listed), tokens=_cost(listed, per_call), more=len(listed) < len(chosen)
    )


async def read_stretch(task: ReadStretch, step: Step) -> Nothing:
    stretch, questions = task.stretch, marks.questions_for(task, step, task.questions)
    # A source's opening says what it is, so every stretch of it begins with that.
    excerpts = await extents.at(step.db, stretch.source, [0, *stretch.positions])
    if not excerpts:  # The file has been removed since.
        return Nothing()
    found = Marks(job=marks.job_of(task), stretch=stretch, asked=tuple(q.key for q in questions))

    async def read(text: str, _: None) -> tuple[Marks, SourceNote]:
        reply = parse_reply(text, reader.Report)
        note = reader.note_of(reply, excerpts, step.run.started_on)
        return found.but(passages=reader.marked(reply, questions, excerpts)), note

    try:
        found, note = await ask(step, lambda b: (reader.prompt(b, questions, excerpts), None), read)
    except Halted as error:
        if error.cause.kind not in ("over_budget", "over_tokens"):
            raise
        step.worth_recording = False  # At the cap, skip this reading and do not park.
        return Nothing()
    except (Rejected, SpoiledReply, FailsAlone) as error:
        if not isinstance(error, Rejected) and step.outcome.strikes < _STRIKES:
            raise
        step.say("note", f"The Reader failed, so ranking stands in. {error}", once=True)
        found = found.but(failed=True)
    else:
        # A later stretch may take an exhibit or an auditor's letter for the source itself.
        has_opening = 0 in stretch.positions
        note = note if has_opening else note.but(published=None)
        step.outcome.records[note_key(stretch.source, from_opening=has_opening)] = note.model_dump()
    marks.keep(step, found)
    return Nothing()


async def _sources_to_read(
    task: ChooseReading, step: Step, questions: Sequence[Question], allowance: int
) -> tuple[list[str], list[Place] | None]:
    """The sources that are all to be read, and the relevant places in a library, if there is one.

    A library is searched and not listed, so a large one costs no more than a search.
    """
    if task.new_pages or task.pool.alone:
        return list(task.pool.sources), None
    db, brief = step.db, step.brief
    given = await exclusions.held(step, collections.docs(step.run.id))
    given += (await pools.scope_of(step, task.pool)).sources
    library = await exclusions.held(step, collections.library_for(brief))
    if library and not brief.web and await evidence.size(db, library) <= allowance // 20:
        given += library  # The question can only be about these, whatever words they use.
    is_searched = library or task.pool.project
    return given, await _best_places(task, step, questions) if is_searched else None


async def _best_places(
    task: ChooseReading, step: Step, questions: Sequence[Question]
) -> list[Place]:
    """The best passage for each query, then the second best for each, and so on."""
    search = await pools.open_pool_search(step, task.pool)
    asked = dict.fromkeys([*filter(None, (q.search for q in questions)), *task.pool.queries])
    each = max(_FEWEST_CANDIDATES, min(100, _CANDIDATES // max(1, len(asked))))
    ranked = [await search.search(text, each) for text in asked]
    return [(e.source.id, e.position) for e in interleaved(ranked)]


def _openings_first(unread: Mapping[str, Sequence[Extent]], sources: Sequence[str]) -> list[Place]:
    """Every source's first passage, then every second one, so that none goes wholly unread."""
    places = [(source, each.position) for source in sources for each in unread.get(source, ())]
    return sorted(places, key=lambda place: place[1])


def _stretches(pieces: Mapping[str, Sequence[stretches.Piece]], longest: int) -> list[Stretch]:
    return [s for key, own in pieces.items() for s in stretches.stretches_of(key, own, longest)]


def _cost(chosen: Sequence[Stretch], per_call: int) -> int:
    return sum(stretch.tokens + per_call for stretch in chosen)
