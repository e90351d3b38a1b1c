"""The gate before every search and every fetch. docs/privacy.md has its rules.

The handlers of `Search` and `Fetch` call it themselves, so no workflow can go round it. A handler
whose model writes queries calls `note_origin`. If it does not, more is held back, never less.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from urllib.parse import unquote_plus, urlsplit

from activities.runtime.step import Step, in_thread
from activities.tasks.searching import Snippets
from masthead.checking.quotations import mask_addresses
from masthead.models.base import Frozen
from masthead.privacy.gate import Decision, Gate
from masthead.privacy.wording import Texts, content_words
from masthead.privacy.words import words_in
from masthead.providers.search.filters import normal_url
from masthead.publishing.edits.lines import lines_of
from masthead.text import digest, one_line
from memory.grids import cells, querying
from memory.history import reports, steps
from memory.recollection import memories
from memory.search import retrieval
from memory.sources import publicity

_DECISION, _ORIGIN, _STRICT = "Gate-", "origin-", "saw-private-text"
_OF_THE_OUTLINE = f"{_ORIGIN}outline"
# With more private passages than this, those that bear on a query are found by searching.
_MOST_COMPARED_WHOLE = 400
_FOR_THE_QUERY, _FOR_EACH_WORD = 40, 8


class Origin(Frozen):
    """What was in the prompt that wrote a query."""

    passages: tuple[str, ...] = ()
    snippets: tuple[str, ...] = ()


@dataclass(frozen=True)
class Exposure:
    """The private text that a run's models may have been shown."""

    passages: int
    other_texts: Sequence[str]  # Memories, edits, and the descriptions of the user's tools.
    is_strict: bool  # See `Gate.is_strict`.

    def __bool__(self) -> bool:
        return self.is_strict or bool(self.other_texts)


def note_origin(
    step: Step, queries: Iterable[str], passages: Iterable[str], snippets: Iterable[str] = ()
) -> None:
    """Record what the model saw when it wrote these queries. They may use its public words."""
    origin = Origin(passages=tuple(passages), snippets=tuple(snippets)).model_dump(mode="json")
    step.outcome.records |= {_ORIGIN + digest(query): origin for query in queries}


async def note_origin_of_outline(
    step: Step, passages: Iterable[str], snippets: Iterable[str]
) -> None:
    """The outline is in every later prompt, so its origin counts for every query."""
    await exposure_of(step)  # It records whether the Editor is about to see private text.
    origin = Origin(passages=tuple(passages), snippets=tuple(snippets))
    step.outcome.records[_OF_THE_OUTLINE] = origin.model_dump(mode="json")


async def exposure_of(step: Step) -> Exposure:
    """What private text the run's models may have seen.

    A strict run stays strict, since its outline may still hold words of a removed file or memory.
    """
    db, run = step.db, step.run
    passages = await publicity.private_passages(db, run.id, run.brief.project)
    recalled = await memories.by_id(db, [memory.id for memory in run.memories])
    is_strict = bool(passages or step.team.tools or run.brief.documents)
    grids = await querying.shared_with(db, run.brief)
    is_strict = is_strict or bool(grids or await steps.recorded(db, run.id, _STRICT))
    if recalled and not is_strict:
        is_strict = await in_thread(step.resources.checking, partial(_may_hold_secrets, recalled))
    edits = await _edits(step)
    if edits and not is_strict:
        unsourced = [text for text, is_sourced in edits if not is_sourced]
        is_strict = await in_thread(
            step.resources.checking, lambda: any(map(_has_names, unsourced))
        )
    if is_strict:
        step.outcome.records[_STRICT] = True
    described = [card.description for card in step.team.tools]
    texts = [*(memory.text for memory in recalled), *(text for text, _ in edits), *described]
    return Exposure(passages, texts, is_strict)


async def clear_query(step: Step, query: str, own_words: Sequence[str] = ()) -> Decision:
    """What may be sent in place of a query. `own_words` are the user's, beside the brief's."""
    exposure = await exposure_of(step)
    if not exposure:
        return Decision(asked=query, sent=query)
    own = [*_own_words(step), *own_words]
    key = _DECISION + digest(query, *own)
    if recorded := await steps.recorded(step.db, step.run.id, key):
        return Decision.model_validate(recorded[key])
    started_at = datetime.now(UTC)
    decision = await _decide(step, query, own, exposure)
    return await _record(step, key, decision, started_at)


async def refusal_of(step: Step, url: str) -> str:
    """Why an address that no search listed may not be fetched. Empty if it may be."""
    db, run, project = step.db, step.run, step.brief.project
    if normal_url(url) in map(normal_url, run.brief.urls) or not (
        exposure := await exposure_of(step)
    ):
        return ""
    read = await publicity.pages_read(db, run.id, project)
    own_sites = {urlsplit(page).netloc for page, is_public in read.items() if not is_public}
    if url in read or urlsplit(url).netloc in own_sites:
        return ""
    if await publicity.is_linked_in_public(db, run.id, project, url):
        return ""
    words = unquote_plus(url.partition("://")[2])
    if not (await _decide(step, words, _own_words(step), exposure)).held:
        return ""
    step.say("note", f"Did not fetch {url}: its address may hold private words.", once=True)
    return "its address may hold private words"


async def as_sent(step: Step, queries: Sequence[str]) -> tuple[str, ...]:
    """Queries as the engines got them, for a reader. One that was never sent is left out."""
    if not (queries and step.brief.web and await exposure_of(step)):
        return tuple(queries)
    decisions = map(
        Decision.model_validate, await steps.recorded_under(step.db, step.run.id, _DECISION)
    )
    wanted = {mask_addresses(query): place for place, query in enumerate(queries)}
    sent = sorted(
        (wanted[asked], mask_addresses(decision.sent))
        for decision in decisions
        if decision.sent and (asked := mask_addresses(decision.asked)) in wanted
    )
    return tuple(dict.fromkeys(query for _, query in sent))


async def _edits(step: Step) -> list[tuple[str, bool]]:
    """What the user wrote into a report or its grid, and whether the run's sources say it too."""
    if step.brief.grid or not (
        step.run.version or (step.run.outline and step.run.outline.grid_columns)
    ):
        return []
    report = await reports.get_if_edited(step.db, step.run.id)
    written = [
        (line.text, all(p.grounds and p.grounds.status == "supported" for p in own))
        for line in (lines_of(report) if report else ())
        if (own := [piece for piece in line.pieces if piece.author == "user"])
    ]
    return written + [(text, False) for text in await cells.corrections(step.db, step.run.id)]


def _has_names(text: str) -> bool:
    """Or figures, or codes."""
    return any(word.kind == "particular" for word in words_in(text))


def _may_hold_secrets(recalled: Sequence[memories.Memory]) -> bool:
    return any(
        _has_names(memory.text) if memory.kind == "preference" else not memory.is_public
        for memory in recalled
    )


def _own_words(step: Step) -> list[str]:
    run = step.run
    words = list(run.brief.own_words)
    if run.outline and run.outline_state in ("approved", "edited"):
        for plan in run.outline.sections:
            words += [plan.heading, *plan.queries]
            # Only someone who edits an outline is sure to have seen these.
            words += [*plan.questions, *plan.covers] if run.outline_state == "edited" else []
    return words


async def _decide(step: Step, query: str, own: Sequence[str], exposure: Exposure) -> Decision:
    keys = (_OF_THE_OUTLINE, _ORIGIN + digest(query))
    recorded = await steps.recorded(step.db, step.run.id, *keys)
    origins = [Origin.model_validate(origin) for origin in recorded.values()]
    public = await publicity.public_texts(step.db, (p for each in origins for p in each.passages))
    shown = await step.load(Snippets, *(key for each in origins for key in each.snippets))
    searches = await steps.recorded_under(step.db, step.run.id, f"{publicity.SNIPPETS}-")
    private = [*exposure.other_texts, *await _private_passages(step, query, exposure.passages)]
    private += await _values_of_other_grids(step)

    def decide() -> Decision:
        said = Texts.of(own)
        returned = [each for each in map(Snippets.model_validate, searches) if _is_of(said, each)]
        lines = [line for each in (*shown, *returned) for line in each.lines]
        today = step.run.started_on.year  # Every prompt gives the date.
        known = Texts.of([*public, *lines, f"{today - 1} {today}"])
        return Gate(said, known, Texts.of(private), exposure.is_strict).decide(query)

    return await in_thread(step.resources.checking, decide)


def _is_of(said: Texts, results: Snippets) -> bool:
    """Whether they are the results of a search for the user's own words."""
    words = content_words(words_in(results.query))
    return bool(words) and all(map(said.has_exactly, words))


async def _private_passages(step: Step, query: str, total: int) -> list[str]:
    db, run_id, project = step.db, step.run.id, step.brief.project
    if total <= _MOST_COMPARED_WHOLE:
        return await publicity.private_texts(db, run_id, project) if total else []
    scope = await publicity.private_scope(db, run_id, project)
    words = await in_thread(step.resources.checking, lambda: content_words(words_in(query)))
    limits = {word.folded: _FOR_EACH_WORD for word in words} | {query: _FOR_THE_QUERY}
    return [
        text
        for sought, limit in limits.items()
        for e in await retrieval.search(db, retrieval.Query(sought), scope, model=None, limit=limit)
        for text in (e.source.title, e.passage.locator, e.passage.text)
    ]


async def _values_of_other_grids(step: Step) -> list[str]:
    """Those that the description of its tables shows to a report's models."""
    shared = await querying.datasets(step.db, await querying.shared_with(step.db, step.brief))
    return [column.examples for table, _ in shared for column in table.columns]


async def _record(step: Step, key: str, decision: Decision, started_at: datetime) -> Decision:
    """Store the decision before the query is sent, so that a retry sends the same query."""
    row = steps.RecordedStep(
        key=key,
        task="Gate",
        part=step.task.part or "",
        agent=step.task.performer(),
        capability=step.task.capability,
        summary="Keep private words out of a query",
        queued_at=started_at,
        started_at=started_at,
    )
    outcome = steps.Outcome(state="done", records={key: decision.model_dump(mode="json")})
    if decision.held:
        held = one_line("; ".join(decision.held), 400)
        result = f"Searched for: {decision.sent}" if decision.sent else "Nothing was searched for."
        step.say("note", f"Held back from a web query: {held}.\n{result}", once=True)
        outcome.envelopes.append(step.outcome.envelopes.pop())
    await steps.begin(step.db, step.run.id, row)
    await steps.end(step.db, step.run.id, key, outcome)
    return decision
