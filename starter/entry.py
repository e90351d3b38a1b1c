"""The `masthead` command. Commands that start another face go here: no face imports another."""

from starter.cli import program


def main() -> None:
    program.main()
