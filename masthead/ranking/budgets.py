"""How much each agent is shown, in tokens of passage text."""

from dataclasses import dataclass

from masthead.models.brief import Brief, Depth

ARBITER = 900

# For a model with the usual window. A larger one reads up to twice as much, a smaller one less.
_USUAL_WINDOW = 64_000
_PER_WORD_WRITTEN: dict[Depth, float] = {"quick": 6, "standard": 8.3, "deep": 30}
_PER_QUESTION: dict[Depth, int] = {"quick": 1000, "standard": 1600, "deep": 3500}
_PER_OPEN_QUESTION: dict[Depth, int] = {"quick": 700, "standard": 1500, "deep": 2500}
_FOR_THE_EDITOR: dict[Depth, int] = {"quick": 800, "standard": 800, "deep": 4000}
_FEWEST_QUESTIONS = 2
_RESERVE = 6000
# Shares of the window. Together they leave room for the instructions and the reply.
_PASSAGES_SHARE, _DOCUMENTS_SHARE, _FINDS_SHARE = 0.33, 0.4, 0.15
_MARKS_SHARE = 0.6  # Documents that are shown whole take their room from this.


@dataclass(frozen=True)
class Budget:
    passages: int
    documents: int  # Further tokens, for documents that are shown whole.
    reserve: int = 0  # The next best passages, for the Distiller.


def for_a_section(words: int, *, needs: int, depth: Depth, window: int) -> Budget:
    """`needs` counts the questions that it must answer, or the things that it must cover."""
    wanted = max(
        words * _PER_WORD_WRITTEN[depth], max(needs, _FEWEST_QUESTIONS) * _PER_QUESTION[depth]
    )
    wanted *= min(2, max(1, window / _USUAL_WINDOW))
    return Budget(
        passages=int(min(wanted, window * _PASSAGES_SHARE)),
        documents=int(min(window, 4 * _USUAL_WINDOW) * _DOCUMENTS_SHARE),
        reserve=_RESERVE if depth == "deep" else 0,
    )


def for_marked_passages(*, depth: Depth, window: int) -> Budget:
    """All that the Reader marked is worth showing, so only the writer's window limits it."""
    window = min(window, 4 * _USUAL_WINDOW)
    return Budget(
        passages=int(window * _MARKS_SHARE),
        documents=int(window * _DOCUMENTS_SHARE),
        reserve=_RESERVE if depth == "deep" else 0,
    )


def for_open_questions(count: int, *, depth: Depth, window: int) -> int:
    return int(min(count * _PER_OPEN_QUESTION[depth], window * _FINDS_SHARE))


def for_the_editor(brief: Brief) -> int:
    """A run without the web gets the largest budget, since it plans from documents alone."""
    return _FOR_THE_EDITOR[brief.depth if brief.web else "deep"]
