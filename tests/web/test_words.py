"""The two languages of the web app stay in step with each other, and with the server."""

import ast
import json
import re
from collections import Counter
from typing import get_args

from masthead import reasons
from masthead.agents.roster import AGENTS, CAPABILITIES
from masthead.models.brief import Status
from masthead.models.causes import CauseKind
from masthead.models.claims import ClaimStatus
from masthead.models.messages import MessageType, Verdict
from masthead.models.report import Format
from starter.app.runs.overview import SectionStage
from starter.web.pages import STATIC, words_in

ENGLISH, CHINESE = words_in("en"), words_in("zh")
ROOT = STATIC.parents[2]
# No request can name a path or a process, so only a terminal meets these modules' own errors.
ABOUT_PATHS_AND_PROCESSES = (
    *("app/documents.py", "knowledge/sources.py", "operations/services.py", "reports/rendering.py"),
)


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
    worded_apart = {"questions", "outline", "over_budget", "over_tokens"}
    worded_apart |= {"cancelled", "follow_up_cancelled"}
    asked |= {f"cause.{kind}" for kind in set(get_args(CauseKind)) - worded_apart}
    asked |= {f"said.{kind}" for kind in reasons.TEMPLATES}
    asked |= {f"{group}.{name}" for group, names in named.items() for name in names}
    assert len(asked) > 200
    assert asked - ENGLISH.keys() == set()


def test_no_two_areas_word_the_same_key():
    files = (STATIC / "words/en").glob("*.json")
    keys = Counter(key for file in files for key in json.loads(file.read_bytes()))
    assert [key for key, times in keys.items() if times > 1] == []


def calls(*folders, marker=""):
    for file in (file for folder in folders for file in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())) if marker in file.read_text() else ():
            if isinstance(node, ast.Call) and node.args:
                yield file, getattr(node.func, "id", getattr(node.func, "attr", "")), node


def test_every_message_of_the_server_has_words_and_a_value_for_each_blank():
    lacking = []
    for file, name, call in calls(
        "starter", "workflows", "activities", "memory", "masthead", marker="Phrase("
    ):
        if name == "Phrase" and isinstance(call.args[0], ast.Constant):
            words = ENGLISH.get(f"said.{call.args[0].value}", "{words}")
            blanks = set(re.findall(r"\{(\w+)\}", words)) - {each.arg for each in call.keywords}
            lacking += [(file.name, call.args[0].value, blank) for blank in blanks]
    assert lacking == []


def test_no_error_that_a_page_can_meet_is_only_text():
    errors = {"InputError", "NotFound", "Conflict", "MastheadError", "Unavailable", "Stopped"}
    bare = [
        f"{file.relative_to(ROOT)}:{call.lineno}"
        for file, name, call in calls("starter/app", "starter/web/api")
        if name in errors
        and isinstance(call.args[0], ast.Constant | ast.JoinedStr)
        and not file.as_posix().endswith(ABOUT_PATHS_AND_PROCESSES)
    ]
    assert bare == [], "Wrap the message in a Phrase, and give its kind words in both languages."
