"""Finds the answer in what a model wrote."""

import json
import re
from collections.abc import Iterator
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from masthead.errors import SpoiledReply
from masthead.text import clean, one_line

T = TypeVar("T", bound=BaseModel)

_THINKING = re.compile(r"\s*<(think|thinking|thought)>.*?(?:</\1>\s*|\Z)", re.S)
# Some chat templates open the tag themselves, so the reply holds only its end.
_END_OF_THINKING = re.compile(r"</think>\s*?\n\s*")
_OBJECT_START = re.compile(r'\{\s*(?:"|\Z)')
_STRING_OR_BRACE = re.compile(r'"(?>(?:[^"\\]+|\\.)*)"?|[{}]', re.S)


def without_thinking(text: str) -> str:
    """The reply without its opening <think> part. It is empty until the thinking has ended."""
    if "<thinking>".startswith(text.lstrip()):
        return ""
    if thinking := _THINKING.match(text):
        return text[thinking.end() :]
    if not text.lstrip().startswith("{") and (end := _END_OF_THINKING.search(text)):
        return text[end.end() :]
    return text


def parse_reply(text: str, schema: type[T]) -> T:
    """The one whole JSON object in `text` that fits `schema`, whatever stands around it."""
    answers: list[T] = []
    problem = "it holds no JSON object of the form asked for"
    for source in _outermost_objects(without_thinking(text)):
        try:
            value = _cleaned(json.loads(source, strict=False))
            # Without this test, any stray object would pass for a reply of defaults.
            if isinstance(value, dict) and value.keys() & schema.model_fields.keys():
                answers.append(schema.model_validate(value))
        except ValidationError as error:
            first = error.errors()[0]
            problem = f"{'.'.join(map(str, first['loc'])) or schema.__name__}: {first['msg']}"
        except (ValueError, RecursionError):
            problem = "its JSON is not valid"
    if answers and all(answer == answers[0] for answer in answers):
        return answers[0]
    if answers:
        problem = "it holds several answers that differ"
    raise SpoiledReply(f"The model's reply could not be used: {one_line(problem)}.")


def _outermost_objects(text: str) -> Iterator[str]:
    """The top-level JSON objects. An inner object of a cut reply could pass for the answer."""
    position = 0
    while start := _OBJECT_START.search(text, position):
        depth = 0
        for token in _STRING_OR_BRACE.finditer(text, start.start()):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            if depth == 0:
                position = token.end()
                yield text[start.start() : position]
                break
        else:
            raise SpoiledReply("The model's reply could not be used: its JSON is cut off.")


def _cleaned(value: object) -> object:
    if isinstance(value, dict):
        return {key: _cleaned(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item) for item in value]
    return clean(value) if isinstance(value, str) else value
