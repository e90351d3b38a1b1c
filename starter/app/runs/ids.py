"""A run's id, by which commands know it. It also names the folder of its files."""

import re
import secrets
from datetime import date

from masthead.errors import InputError
from masthead.phrases import Phrase
from masthead.text import one_line, terms

_RUN_ID = re.compile(r"[A-Za-z0-9_][A-Za-z0-9._-]{0,99}")


def new_id(question: str) -> str:
    words = [word[:12] for word in terms(question) if word.isascii()][:3]
    return "-".join([*(words or [f"{date.today():%Y%m%d}"]), secrets.token_hex(3)])


def check_run_id(run_id: str) -> None:
    if not _RUN_ID.fullmatch(run_id):
        raise InputError(
            Phrase(
                "bad_id",
                f"'{one_line(run_id, 40)}' cannot be a run's id. Use up to 100 letters, digits, "
                "dots, hyphens and underscores, starting with a letter or digit.",
                id=one_line(run_id, 40),
                field="id",
            )
        )
