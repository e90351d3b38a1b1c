"""Where a run waits for its user: for answers, for approval of its outline, or to be resumed."""

from temporalio import workflow
from temporalio.exceptions import ApplicationError

from activities.tasks.coordinating import NoteClarifications, Opening
from activities.tasks.planning import Clarify
from masthead.agents.roster import CHIEF_EDITOR, EDITOR
from masthead.cause_wording import describe_cause
from masthead.models.brief import Brief, Clarification
from masthead.models.causes import Cause
from masthead.models.messages import Answers, Approval
from masthead.models.outline import Outline
from workflows.status import StatusBoard, envelope
from workflows.steps import Steps


class UserInput:
    def __init__(self, steps: Steps, board: StatusBoard) -> None:
        self._steps = steps
        self._board = board
        self._questions: tuple[str, ...] = ()  # Empty unless they await answers.
        self._answers = Answers()
        self._proposal: Outline | None = None  # None unless it awaits approval.
        self._approval = Approval()
        self._early_approval: Approval | None = None

    async def wait_as_before(self, brief: Brief, opening: Opening) -> None:
        """If an earlier execution was parked or had proposed an outline, wait before any work."""
        if opening.parked_by:
            await self._steps.park(opening.parked_by, self._steps.resumes)
        if brief.approve and opening.outline and not opening.outline_accepted:
            self.propose(opening.outline)
            self._early_approval = await self.approval()

    def take_early_approval(self) -> Approval | None:
        """Returns, only once, the user's answer to an earlier execution's outline."""
        approval, self._early_approval = self._early_approval, None
        return approval

    async def clarified(self, brief: Brief) -> Brief:
        """The brief with the user's answers, if the Editor finds that it needs any."""
        if not brief.clarify:
            return brief
        # An earlier execution may have put its questions already.
        if asked := brief.clarifications or await self._put_questions():
            self._questions = tuple(each.question for each in asked)
            self._board.announce("awaiting_approval", Cause(kind="questions"))
            with self._steps.clock.paused():
                await workflow.wait_condition(lambda: not self._questions)
        answered = tuple(
            each.but(answer=answer.strip())
            for each, answer in zip(asked, self._answers.answers, strict=False)
            if answer.strip()
        )
        await self._steps.do(NoteClarifications(clarifications=answered, settled=True))
        return brief.but(clarify=False, clarifications=answered)

    async def _put_questions(self) -> tuple[Clarification, ...]:
        questions = (await self._steps.do(Clarify())).questions
        if asked := tuple(Clarification(question=question) for question in questions):
            await self._steps.do(NoteClarifications(clarifications=asked, settled=False))
        return asked

    def answer(self, answers: Answers) -> None:
        if not self._questions:
            raise _refusal("NotWaiting", "The run has no questions that await answers.")
        if len(answers.answers) > len(self._questions):
            raise _refusal(
                "TooManyAnswers",
                f"There are more answers ({len(answers.answers)}) than questions "
                f"({len(self._questions)}). Put each answer in quotation marks.",
            )
        self._answers, self._questions = answers, ()
        said = " / ".join(answers.answers)
        self._board.post(envelope("feedback", said, sender="user", recipient=EDITOR.id))
        self._board.announce("running")

    def propose(self, outline: Outline) -> None:
        self._proposal = outline
        self._board.announce("awaiting_approval", Cause(kind="outline"))

    async def approval(self) -> Approval:
        with self._steps.clock.paused():
            await workflow.wait_condition(lambda: self._proposal is None)
        return self._approval

    def check_approval(self, approval: Approval) -> None:
        if self._proposal is None:
            raise _refusal("NotWaiting", "The run has no outline that awaits approval.")
        if approval.outline_id != self._proposal.id:
            raise _refusal(
                "StaleOutline",
                f"That answer is not about the outline that awaits approval ({self._proposal.id}). "
                "Read the current one, and answer again.",
            )

    def approve(self, approval: Approval) -> None:
        """A signal cannot be refused, so one that is out of turn or stale is passed over."""
        if self._proposal and approval.outline_id in {"", self._proposal.id}:
            self._approval, self._proposal = approval, None
            self._board.announce("running")

    async def park(self, cause: Cause) -> None:
        if self._board.status == "running":
            self._board.post(envelope("parked", describe_cause(cause, self._steps.run_id)))
            self._board.announce("parked", cause)
            self._steps.on_the_side(self._steps.until_resumed(self._steps.resumes))

    def check_resume(self) -> None:
        if self._board.is_closing:
            raise _refusal("NotWaiting", "The run has ended.")

    def resume(self) -> None:
        self._steps.resumes += 1
        if self._board.status == "parked":
            self._board.post(envelope("resume", sender="user", recipient=CHIEF_EDITOR.id))
            self._board.announce("running")


def _refusal(kind: str, message: str) -> ApplicationError:
    return ApplicationError(message, type=kind, non_retryable=True)
