"""Has every claim of a draft checked, in calls that run side by side."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from activities.tasks.drafting import DraftCard
from activities.tasks.reviewing import CheckFacts, JoinChecks
from masthead.models.messages import Vote
from workflows.steps import StepFailed

# A call takes as long as its reply, which has a verdict for each claim. So even a short draft is
# shared among a few calls, as long as each has enough claims to be worth its instructions.
_MOST_CLAIMS_PER_CALL, _FEWEST_CLAIMS_PER_CALL = 16, 4
_USUAL_CALLS = 3


def calls_for(claims: int) -> int:
    needed = -(-claims // _MOST_CLAIMS_PER_CALL)
    return max(needed, min(_USUAL_CALLS, claims // _FEWEST_CLAIMS_PER_CALL))


class FactCheck:
    """Adds each call's verdicts to `draft` at once, so a deadline or a failure loses none."""

    def __init__(self, draft: DraftCard, do: Callable[[Any], Awaitable[Any]]) -> None:
        self.draft = draft
        self.vote: Vote | None = None
        self.failure = ""  # Why some claims have no verdict.
        self._do = do
        self._joining = asyncio.Lock()

    async def run(self) -> None:
        """Claims that got no verdict, or did not fit the model's window, go in a further round."""
        while (waiting := self.draft.unchecked - self.draft.unanswered) and not self.failure:
            calls, draft = calls_for(waiting), self.draft.id
            tasks = [CheckFacts(draft=draft, call=call, calls=calls) for call in range(calls)]
            await asyncio.gather(*map(self._call, tasks))
        if self.draft.unchecked and not self.failure:
            self.failure = f"It gave no verdict on {self.draft.unchecked} of the claims."

    async def _call(self, task: CheckFacts) -> None:
        try:
            checked = await self._do(task)
            async with self._joining:
                if self.draft.id != task.draft:
                    checked = await self._do(JoinChecks(drafts=(self.draft.id, checked.draft.id)))
                self.draft, self.vote = checked.draft, checked.vote
        except StepFailed as failure:
            self.failure = str(failure)
