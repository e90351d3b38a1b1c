"""What a chat front end asks a model on its own account. None of it is worth a report."""

import json
import re

from masthead.text import one_line

HOW_TO_ASK = "Ask a research question, and Masthead answers with a cited report."
FEWEST_TOKENS = 64  # A front end tests its connection with less.

_GREETING = re.compile(r"(hi|hello|hey|ping|test|thanks|thank you|你好|您好|谢谢|测试)\W*", re.I)
# All three in one sentence make an order about the chat itself.
_ORDER = re.compile(
    r"\b(generate|create|write|provide|give|suggest|summari[sz]e|come up)|生成|总结|概括|返回|起",
    re.I,
)
_THE_CHAT = re.compile(
    r"\b(this|our|following|above|user's|for the) (conversation|chat)\b|chat history"
    r"|(以上|上述|以下|这段|这个|本次|用户的|给出的)(会话|对话|聊天)|这句话",
    re.I,
)
_TITLE = re.compile(r"\b(title|a name)\b|标题|主题", re.I)
_OTHERS = {
    "tags": re.compile(r"\btags\b|标签", re.I),
    "follow_ups": re.compile(r"follow-up (questions|prompts)", re.I),
    "queries": re.compile(r"search queries", re.I),
}
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？\n]")
_OPENING_CHARACTERS = 600
_QUOTED_QUESTION = re.compile(r"^(?:user|human|用户)[:：] *(.+)", re.I | re.M)


def reply_to_chore(
    instructions: str, questions: list[str], most_tokens: int | None = None
) -> str | None:
    """None if the last of the user's messages is a question of the user's own."""
    last = questions[-1]
    opening = last[:_OPENING_CHARACTERS]
    # Open WebUI's tasks all begin so, and hold the chat in a tag.
    is_task = last.startswith("### Task:") and "<chat_history>" in last
    kinds = {"title": _TITLE} | _OTHERS
    if is_task:
        order = opening.removeprefix("### Task:").strip().partition("\n")[0]
        kind = next((name for name, thing in kinds.items() if thing.search(order)), "text")
    elif _orders(instructions[:_OPENING_CHARACTERS], _TITLE):
        kind = "title"
    else:
        kind = next((name for name, thing in kinds.items() if _orders(opening, thing)), "")
    if not kind:
        is_test = _GREETING.fullmatch(last) or (most_tokens or FEWEST_TOKENS) < FEWEST_TOKENS
        return HOW_TO_ASK if is_test else None

    quoted = _QUOTED_QUESTION.search(last)
    subject = quoted[1] if quoted else questions[0] if questions[0] != last else "Research report"
    values = {"title": one_line(subject, 60), "tags": ["Research"], "text": ""}
    value = values.get(kind, [])
    if "json" in (instructions + last).lower():
        return json.dumps({kind: value}, ensure_ascii=False)
    return value if isinstance(value, str) else ", ".join(value)


def _orders(text: str, thing: re.Pattern[str]) -> bool:
    return any(
        _ORDER.search(sentence) and _THE_CHAT.search(sentence) and thing.search(sentence)
        for sentence in _SENTENCE_END.split(text)
    )
