"""Reworks the sentences that added or withdrawn sources touch, and no others."""

from collections.abc import Collection, Iterable, Sequence

from activities.handlers.drafting import card_of
from activities.runtime import exclusions, marks, pools
from activities.runtime.asking import ask, window_of
from activities.runtime.assignments import assignment_of, drafts_of, excerpts_of
from activities.runtime.step import Step, in_thread
from activities.tasks.ranking import Pool
from activities.tasks.reworking import FindChanges, Requote, Rework, Reworked, SourceChanges
from masthead.agents import updater
from masthead.agents.briefing import Briefing
from masthead.agents.roster import REVISER
from masthead.checking import reworking
from masthead.checking.claims import check_draft
from masthead.checking.settling import settle
from masthead.drafts.limits import with_limits
from masthead.models.draft import Draft, Statement
from masthead.models.evidence import Excerpt
from masthead.models.prompt import Prompt
from masthead.providers.models.replies import parse_reply
from masthead.ranking.selection import in_turns
from masthead.text import one_line
from masthead.wording import plain
from memory import collections
from memory.sources import evidence, library, withdrawals

_SHOWN_WHOLE_TOKENS = 6000  # Added sources that are together this short are shown whole.
_NEW_SHARE, _OTHERS_SHARE = 0.35, 0.15  # Of the Reviser's window.
_MOST_WINDOW = 128_000
_FOR_EACH_SENTENCE = 3  # Passages that a search offers.


async def find_changes(task: FindChanges, step: Step) -> SourceChanges:
    db, run_id = step.db, step.run.id
    waiting = [each for each in step.brief.added if each.edition > task.since]
    paths = {each.path for each in waiting}
    documents = await library.documents(db, collections.docs(run_id))
    unread = [d for d in documents if d.path in paths and (d.state == "skipped" or d.is_outdated)]
    files = await withdrawals.read_additions(db, run_id, waiting)
    read = [source for each, source in files if each.path not in {d.path for d in unread}]
    added = tuple(await exclusions.in_use(step, dict.fromkeys([*read, *task.pages])))

    published = [result for result in task.previous if result.draft]
    drafts = await drafts_of(step, published)
    gone = await _withdrawn(step, (p for draft in drafts for p in draft.evidence), added)
    weakened = (
        result.part
        for result, draft in zip(published, drafts, strict=True)
        if reworking.resting_on(_as_published(draft), gone)
    )
    reasons = " ".join(f"{document.name}: {document.reason}" for document in unread)
    return SourceChanges(added=added, weakened=tuple(weakened), unread=one_line(reasons, 1000))


async def rework(task: Rework, step: Step) -> Reworked:
    (stored,) = await step.load(Draft, task.draft)
    draft, assignment = settle(stored), assignment_of(task, step)
    gone = await _withdrawn(step, draft.evidence, task.added)
    new = await _new_passages(task, step, draft)
    others = await _other_evidence(step, reworking.resting_on(draft, gone), gone)
    premises = await drafts_of(step, task.built_on), await drafts_of(step, task.builds_on)
    opened = reworking.reopened(draft, withdrawn=gone, new=new, others=others, premises=premises)
    if not (new or opened.weakened or opened.has_new_premises):
        return Reworked()
    shown = await excerpts_of(step, opened.draft.evidence)
    await evidence.hold(step.db, collections.report(step.run.id), _sources_of(shown.values()))
    by_need = sorted(opened.draft.statements, key=lambda s: s.id not in opened.weakened)
    offered = [*new, *others, *(passage for each in by_need for passage in each.passages)]

    def build(briefing: Briefing) -> tuple[Prompt, None]:
        return updater.prompt(briefing, assignment, opened, shown, offered), None

    async def read(text: str, _: None) -> Draft:
        updates = updater.updates_of(parse_reply(text, updater.Changes), opened.draft)
        patched = with_limits(reworking.updated(opened, updates), assignment.outline.title)
        return await in_thread(step.resources.checking, lambda: check_draft(patched, shown))

    reworked = await ask(step, build, read)
    if reworked.statements == draft.statements:
        return Reworked()
    _tell(step, draft, reworked)
    return Reworked(draft=card_of(step, reworked))


async def requote(task: Requote, step: Step) -> Reworked:
    draft, *quoted = await step.load(Draft, task.draft, *filter(None, [task.quoted]))
    gone = await _withdrawn(step, draft.evidence, task.added)
    requoted = reworking.requoted(draft, gone, next(iter(quoted), None))
    if requoted.statements == draft.statements:
        return Reworked()
    _tell(step, draft, requoted)
    return Reworked(draft=card_of(step, requoted))


async def _withdrawn(step: Step, passages: Iterable[str], added: Sequence[str]) -> set[str]:
    """The passages that were excluded or replaced. A page that is added again replaces itself."""
    shown = (await evidence.excerpts(step.db, set(passages))).values()
    pages = {s.url: s.id for s in await evidence.sources(step.db, added) if s.kind == "web"}
    older = {e.passage.id for e in shown if pages.get(e.source.url, e.source.id) != e.source.id}
    return older | await exclusions.withdrawn(step, shown)


async def _new_passages(task: Rework, step: Step, draft: Draft) -> list[str]:
    """Short sources whole. Of long ones, what the Reader marked and what each sentence finds."""
    if not task.added:
        return []
    room = _room(step, _NEW_SHARE)
    whole = await pools.documents_that_fit(step, task.added, min(room, _SHOWN_WHOLE_TOKENS))
    if _sources_of(whole) == set(task.added):
        return [excerpt.passage.id for excerpt in whole]
    found = [each for each in await marks.of_run(step) if each.stretch.source in task.added]
    lists = [
        list((await excerpts_of(step, own)).values())
        for question in marks.questions_for(task, step)
        for own in marks.passages_for(question, found).values()
    ]
    told = [s for s in draft.statements if s.passages or s.kind == "limit"]
    lists += await _like(step, told, Pool(queries=(), sources=task.added, alone=True))
    return [excerpt.passage.id for excerpt in in_turns(lists, token_budget=room)]


async def _other_evidence(
    step: Step, weakened: Sequence[Statement], gone: Collection[str]
) -> list[str]:
    """Passages of the remaining sources that may carry the sentences that lost theirs."""
    found = await _like(step, weakened, Pool(queries=(), everything=True)) if weakened else []
    lists = [[excerpt for excerpt in own if excerpt.passage.id not in gone] for own in found]
    return [e.passage.id for e in in_turns(lists, token_budget=_room(step, _OTHERS_SHARE))]


async def _like(step: Step, statements: Sequence[Statement], pool: Pool) -> list[list[Excerpt]]:
    search = await pools.open_pool_search(step, pool)
    return [await search.search(plain(each.text), _FOR_EACH_SENTENCE) for each in statements]


def _room(step: Step, share: float) -> int:
    return int(min(window_of(step, REVISER), _MOST_WINDOW) * share)


def _as_published(draft: Draft) -> Draft:
    return draft if draft.extractive else settle(draft)


def _sources_of(excerpts: Iterable[Excerpt]) -> set[str]:
    return {excerpt.source.id for excerpt in excerpts}


def _tell(step: Step, before: Draft, after: Draft) -> None:
    old, now = ({s.id: s.text for s in draft.statements} for draft in (before, after))
    went = [f"Out: {text}" for key, text in old.items() if key not in now]
    came = [f"In: {text}" for key, text in now.items() if key not in old]
    summary = f"For the changed sources, {len(went)} lines went and {len(came)} came."
    step.say("revision", "\n".join([summary, *went, *came]))
