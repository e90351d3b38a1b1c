import json

import pytest

from starter.web.openai.chores import HOW_TO_ASK, reply_to_chore

CHAT = "\nReply in JSON.\n<chat_history>\nUSER: Why do tides rise?\nASSISTANT: …\n</chat_history>"


@pytest.mark.parametrize(
    ("order", "reply"),
    [
        ("Generate a concise title with an emoji.", {"title": "Why do tides rise?"}),
        ("Generate 1-3 broad tags for the main themes.", {"tags": ["Research"]}),
        ("Suggest 3-5 relevant follow-up questions.", {"follow_ups": []}),
        ("Analyze the chat history, for generating search queries.", {"queries": []}),
        ("You are an autocompletion system.", {"text": ""}),
    ],
)
def test_open_webuis_tasks_get_the_json_that_they_ask_for(order, reply):
    assert json.loads(reply_to_chore("", [f"### Task:\n{order}{CHAT}"])) == reply


@pytest.mark.parametrize(
    ("instructions", "questions"),
    [
        ("", ["Tides", "Please generate a four word title summarizing our conversation."]),
        ("", ["Provide a short title for the conversation. Only the title.\nUser: Tides"]),
        ("", ["Based on the chat history, give this conversation a name.\nuser: Tides"]),
        ("", ["Tides", "使用四到五个字直接返回这句话的简要主题，不要解释"]),
        ("你需要将用户的会话总结为 10 个字以内的标题", ["user: Tides"]),
    ],
)
def test_other_front_ends_get_a_title(instructions, questions):
    assert reply_to_chore(instructions, questions) == "Tides"


@pytest.mark.parametrize(
    "question",
    [
        "Write a report on Title IX and the public conversation about it",
        "Give me the history of RFID tags",
        "Hello Fresh's revenue since 2019",
        "总结中美战略对话的主题",
        "### Task:\nCompare the tides of two bays.\n<context>For a harbour master.</context>",
    ],
)
def test_a_real_question_is_no_chore(question):
    instructions = "Be helpful, and suggest follow-up questions as this conversation goes on."
    assert reply_to_chore(instructions, [question], 4096) is None


def test_a_connection_test_is_told_how_to_ask():
    assert reply_to_chore("", ["Say OK"], 5) == reply_to_chore("", ["你好！"]) == HOW_TO_ASK
