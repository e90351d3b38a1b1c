"""The Researcher's turns: in each, it reviews its evidence and chooses what to look up next."""

import asyncio

from temporalio import workflow

from activities.tasks.coordinating import Playbook
from activities.tasks.ranking import Evidence
from activities.tasks.tools import ActionResult, ChooseTools, Turns, UseTool
from masthead.agents.tool_choice import Action
from masthead.text import one_line
from workflows.research import Research
from workflows.steps import StepFailed, Steps

MOST_PAGES = 150  # For one section.
LEADS_KEPT = 60
# A worker that takes over a section replays its history first, so that is kept short.
LONG_HISTORY = 400  # Events.


class HistoryIsLong(Exception):
    """The section should continue as new."""


class Inquiry:
    def __init__(self, steps: Steps, playbook: Playbook, research: Research, turns: Turns) -> None:
        self._steps = steps
        self._playbook = playbook
        self._research = research
        self._seconds_before = turns.seconds
        self.turns = turns

    async def pursue(self, evidence: Evidence) -> Evidence:
        """Take turns until the Researcher is done, or runs out of turns, pages or time."""
        research = self._research
        if not self.turns.taken:
            self.turns = Turns(tried=tuple(f"search: {query}" for query in research.searched))
        while self._may_go_on(evidence) and (actions := await self._choose(evidence)):
            outcomes = await asyncio.gather(*map(self._act, actions))
            done = list(zip(actions, outcomes, strict=True))
            self.turns = self.turns.but(
                taken=self.turns.taken + 1,
                seconds=self._seconds(),
                actions=(*self.turns.actions, *actions),
                tried=(*self.turns.tried, *(_line(action, note) for action, (note, _) in done)),
                latest=tuple(
                    ActionResult(input=action.input, sources=tuple(sources))
                    for action, (_, sources) in done
                    if action.tool in {"search", "read", "library"}
                ),
            )
            await research.read_the_rest()
            if _history_is_long():
                raise HistoryIsLong
            evidence = await research.rank()
        return evidence

    def _may_go_on(self, evidence: Evidence) -> bool:
        playbook = self._playbook
        profile = playbook.profile
        has_tools = playbook.has_tools or evidence.has_long_table
        most = profile.research_turns_with_tools if has_tools else profile.research_turns
        is_spent = (
            len(self._research.pages) >= MOST_PAGES or self._seconds() > playbook.research_seconds
        )
        return self.turns.taken < most and not (is_spent and self.turns.taken)

    def _seconds(self) -> float:
        return self._seconds_before + self._steps.clock.seconds()

    async def _choose(self, evidence: Evidence) -> list[Action]:
        turns = self.turns
        choice = ChooseTools(
            turn=turns.taken + 1,
            passages=evidence.passages,
            leads=self._research.leads[-LEADS_KEPT:],
            snippets=tuple(self._research.snippets),
            tried=turns.tried,
            latest=turns.latest,
            open=turns.open,
        )
        try:
            chosen = await self._steps.do(choice)
        except StepFailed:
            return []
        self.turns = turns.but(open=chosen.open)
        return [action for action in dict.fromkeys(chosen.actions) if action not in turns.actions]

    async def _act(self, action: Action) -> tuple[str, list[str]]:
        """Carry out an action. Returns a note on the outcome, and the sources that it found."""
        research = self._research
        if action.tool == "read":
            await research.fetch([action.input])
            page = research.pages[action.input]
            return ("read", [page.source]) if page.source else (page.reason or "too slow", [])
        if action.tool == "library":
            research.queries.append(action.input)
            return "searched", []
        if action.tool == "search":
            research.queries.append(action.input)
            sources = await research.look_up([action.input])
            return f"{len(sources)} pages read", sources
        try:
            result = await self._steps.do(UseTool(action=action, grid=self._playbook.grid))
        except StepFailed as failure:
            return f"failed: {failure}", []
        research.sources |= dict.fromkeys([result.source] if result.source else [])
        return result.note, []


def _line(action: Action, note: str) -> str:
    return f"{one_line(f'{action.tool} {action.name}')}: {one_line(action.input, 600)} → {note}"


def _history_is_long() -> bool:
    info = workflow.info()
    return info.is_continue_as_new_suggested() or info.get_current_history_length() > LONG_HISTORY
