"""Recognises the requests that a chat front end makes by itself, so that none starts a paid run.

Front ends ask the chat's model for a title, for tags or for suggestions, and test the connection.
"""

import json
import re
from collections.abc import Sequence

from masthead.errors import InputError
from masthead.text import one_line

HOW_TO_ASK = "Ask a research question, and Masthead answers with a cited report."
NO_FILES = (
    "Masthead takes text here. Add files to its library instead, and turn off the front end's "
    "own file and web search for this chat."
)
FEWEST_TOKENS = 64  # A front end tests its connection with a lower token limit.
# The last line of each of our replies.
SIGNATURE = re.compile(r"Masthead · \[([\w.-]{1,100})\]\(")

_GREETING = re.compile(r"(hi|hello|hey|ping|test|thanks|thank you|你好|您好|谢谢|测试)\W*", re.I)
# A chore has a sentence with a command, a mention of the chat itself, and the thing that it wants.
_COMMAND = re.compile(
    r"\b(generate|create|write|provide|give|suggest|summari[sz]e|come up)|生成|总结|概括|返回|起",
    re.I,
)
_THE_CHAT = re.compile(
    r"\b(this|our|following|above|user's|for the) (conversation|chat)\b|chat history"
    r"|(以上|上述|以下|这段|这个|本次|用户的|给出的)(会话|对话|聊天)|这句话",
    re.I,
)
_WANTED = {
    "title": re.compile(r"\b(title|a name)\b|标题|主题", re.I),
    "tags": re.compile(r"\btags\b|标签", re.I),
    "follow_ups": re.compile(r"follow-up (questions|prompts)", re.I),
    "queries": re.compile(r"search queries", re.I),
}
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？\n]")
_OPENING_CHARACTERS = 600
_QUOTED_QUESTION = re.compile(r"^(?:user|human|用户)[:：] *(.+)", re.I | re.M)
# Open WebUI puts the text of attached files and of its own searches into a message like this.
_RETRIEVED_TEXT = re.compile(r"<context>\s*<source\b|\A### Task:\s*Respond to the user query", re.I)
_MERGING = "You have been provided with a set of responses from"


def reply_to_chore(
    instructions: str,
    questions: list[str],
    most_tokens: int | None = None,
    json_keys: Sequence[str] | None = None,
) -> str | None:
    """The reply to a front end's own request, or None if the last question is the user's.

    `json_keys` is not None if the request demands JSON, and lists any keys that its schema names.
    Raises InputError for a request that is neither, and that we cannot answer.
    """
    last = questions[-1]
    kind = _kind_of_chore(instructions, last)
    quoted = _QUOTED_QUESTION.search(last)
    subject = quoted[1] if quoted else questions[0] if questions[0] != last else "Research report"
    if json_keys and "title" in json_keys and (kind or quoted):
        reply = dict.fromkeys(json_keys, "") | {"title": one_line(subject, 60)}
        return json.dumps(reply, ensure_ascii=False)
    if kind:
        value = {"title": one_line(subject, 60), "tags": ["Research"], "text": ""}.get(kind, [])
        if json_keys is not None or "json" in (instructions + last).lower():
            return json.dumps({kind: value}, ensure_ascii=False)
        return value if isinstance(value, str) else ", ".join(value)
    _refuse_what_is_no_question(instructions, questions, wants_json=json_keys is not None)
    is_test = _GREETING.fullmatch(last) or (most_tokens or FEWEST_TOKENS) < FEWEST_TOKENS
    return HOW_TO_ASK if is_test else None


def _kind_of_chore(instructions: str, message: str) -> str | None:
    opening = message[:_OPENING_CHARACTERS]
    if message.startswith("### Task:") and "<chat_history>" in message:  # One of Open WebUI's.
        command = opening.removeprefix("### Task:").strip().partition("\n")[0]
        return next((kind for kind, thing in _WANTED.items() if thing.search(command)), "text")
    if _asks_for(_WANTED["title"], _SENTENCE_END.split(instructions[:_OPENING_CHARACTERS])):
        return "title"
    # Above a copy of the chat, the command may take several sentences.
    copy = _QUOTED_QUESTION.search(opening)
    sentences = [*_SENTENCE_END.split(opening), opening[: copy.start()] if copy else ""]
    return next((kind for kind, thing in _WANTED.items() if _asks_for(thing, sentences)), None)


def _asks_for(thing: re.Pattern[str], sentences: Sequence[str]) -> bool:
    return any(
        _COMMAND.search(sentence) and _THE_CHAT.search(sentence) and thing.search(sentence)
        for sentence in sentences
    )


def _refuse_what_is_no_question(
    instructions: str, questions: list[str], *, wants_json: bool
) -> None:
    last = questions[-1]
    if _RETRIEVED_TEXT.search(last) or _RETRIEVED_TEXT.search(instructions):
        raise InputError(NO_FILES)
    if wants_json:
        raise InputError("Masthead replies with a report in Markdown, and cannot reply in JSON.")
    # Whatever its wording, a new chat that quotes one of our replies wants that reply worked on.
    if last.startswith(_MERGING) or (len(questions) == 1 and SIGNATURE.search(last)):
        raise InputError(
            "This asks for work on earlier replies, and not for research. Give it to another "
            "model, or ask your question in the chat that holds the report."
        )
