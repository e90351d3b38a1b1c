"""Turns what a validator found into a message that a page can word."""

from collections.abc import Mapping
from typing import Any

from masthead.phrases import Phrase, message_of


def invalid(text: str, field: str, found: Mapping[str, Any]) -> Phrase:
    """`text` is the terminal's wording, and `found` is one of Pydantic's errors."""
    place, problem = list(found["loc"]), _problem(found)
    if "sections" in place[:-1] and isinstance(index := place[place.index("sections") + 1], int):
        return Phrase("invalid_section", text, field=field, problem=problem, number=index + 1)
    return Phrase("invalid", text, field=field, problem=problem)


def _problem(found: Mapping[str, Any]) -> Phrase:
    text, limits = found["msg"], found.get("ctx", {})
    error = limits.get("error")
    if isinstance(error, Exception) and isinstance(own := message_of(error), Phrase):
        return own
    match found["type"]:
        case "missing" | "string_too_short" | "too_short":
            return Phrase("problem.missing", text)
        case "string_too_long":
            return Phrase("problem.too_long", text, most=limits["max_length"])
        case "too_long":
            return Phrase("problem.too_many", text, most=limits["max_length"])
        case "greater_than":
            return Phrase("problem.not_above", text, least=limits["gt"])
        case "greater_than_equal":
            return Phrase("problem.too_low", text, least=limits["ge"])
        case "less_than_equal":
            return Phrase("problem.too_high", text, most=limits["le"])
        case "int_parsing" | "int_from_float" | "int_type":
            return Phrase("problem.not_whole", text)
        case _:
            return Phrase("problem.other", text)
