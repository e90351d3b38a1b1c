import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from masthead.errors import SpoiledReply
from masthead.providers.models.replies import parse_reply, without_thinking
from masthead.text import clean


class Note(BaseModel):
    text: str = ""


class Notes(BaseModel):
    """With a default for everything, and a key shared with its parts: the easiest to fool."""

    notes: list[Note] = []
    text: str = ""


texts = st.lists(st.sampled_from([*'{}[]"\\ \n:,a中', "<think>", "</think>\n", "```"])).map("".join)
replies = st.builds(Notes, notes=st.lists(st.builds(Note, text=texts), max_size=3), text=texts)
wrappers = st.sampled_from(
    [
        ("", ""),
        ("```json\n", "\n```"),
        ('Sure! In the form {"key": "value"}, with {braces}:\n', "\nAnything else? :-}"),
        ('<think>Perhaps {"text": "wrong"} or {"notes": [\n</think>\n\n', ""),
        ('Perhaps {"text": "wrong"}.\n</think>\n', ""),
    ]
)


@given(replies, wrappers)
def test_a_reply_is_found_in_any_wrapping(reply, wrapper):
    assert parse_reply(reply.model_dump_json(indent=1).join(wrapper), Notes) == reply


@given(replies, wrappers, st.data())
def test_a_cut_reply_is_never_taken_for_whole(reply, wrapper, data):
    whole = reply.model_dump_json()
    cut = whole[: data.draw(st.integers(0, len(whole) - 1))]
    with pytest.raises(SpoiledReply):
        parse_reply(wrapper[0] + cut, Notes)


@given(st.text() | texts)
def test_any_text_gives_a_safe_reply_or_is_spoiled(text):
    try:
        reply = parse_reply('{"text": "\\u0000' + text + '"}', Notes)
    except SpoiledReply:
        return
    assert reply.text == clean(reply.text)


@pytest.mark.parametrize(
    "text",
    [
        "None of this is acceptable.",
        "{}",
        '{"error": "overloaded"}',
        '{"notes": 3}',
        '{"text": "yes"} or rather {"text": "no"}',
        '<think>{"text": "still thinking"}',
        '{"notes": [{"text": "a"},], "text": "b"}',
        '{"text":' * 50_000 + "1" + "}" * 50_000,
    ],
    ids=lambda text: text[:30],
)
def test_what_is_not_an_answer_is_spoiled(text):
    with pytest.raises(SpoiledReply):
        parse_reply(text, Notes)


def test_prose_about_thinking_tags_is_kept():
    prose = "Models wrap their reasoning in <think> and </think> tags [1]."
    assert without_thinking(prose) == prose
