"""Shows the Editor's questions, and gets the user's answers."""

from collections.abc import Sequence

from masthead.text import clean
from starter.cli import terminal


def offer(questions: Sequence[str], command: str) -> None:
    """Print the questions, and the command that answers them."""
    for number, question in enumerate(questions, 1):
        terminal.say(f"{number:>3}. {question}")
    blanks = " ".join('"..."' for _ in questions)
    terminal.say(f"To answer, in that order: {command} {blanks}")


def ask(questions: Sequence[str]) -> list[str] | None:
    """Ask at the terminal. Returns None if the user will answer later."""
    terminal.say("\nThe Editor has questions. Press Enter to leave one open.", "bold")
    answers = []
    for question in questions:
        terminal.say(question)
        try:
            answers.append(clean(terminal.console().input("> ")))
        except EOFError:
            terminal.say()
            return None
    return answers
