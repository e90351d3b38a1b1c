"""The two languages of the web app stay in step with each other, and with the server."""

import json
import re
from typing import get_args

from masthead.agents.roster import AGENTS, CAPABILITIES
from masthead.models.brief import Status
from masthead.models.claims import ClaimStatus
from masthead.models.messages import MessageType, Verdict
from masthead.models.report import Format
from starter.app.runs.overview import SectionStage
from starter.web.pages import STATIC

ENGLISH, CHINESE = (json.loads((STATIC / f"words/{n}.json").read_text()) for n in ("en", "zh"))


def test_each_phrase_is_in_both_languages_with_the_same_blanks():
    def blanks(words):
        return {key: set(re.findall(r"\{\w+\}", phrase)) for key, phrase in words.items()}

    assert blanks(ENGLISH) == blanks(CHINESE)


def test_every_phrase_that_a_screen_asks_for_exists():
    scripts = "".join(file.read_text() for file in STATIC.glob("js/**/*.js"))
    asked = set(re.findall(r'\bt\("([^"]+)"', scripts))
    named = {
        "status": get_args(Status),
        "stage": get_args(SectionStage),
        "message": get_args(MessageType),
        "verdict": get_args(Verdict),
        "claim": get_args(ClaimStatus),
        "format": get_args(Format),
        "doing": CAPABILITIES,
        "agent": [agent.id for agent in AGENTS],
    }
    asked |= {f"{group}.{name}" for group, names in named.items() for name in names}
    assert len(asked) > 200
    assert asked - ENGLISH.keys() == set()
