"""Reads the JSON, YAML and TOML that users write, and says in one line what is wrong with it."""

import difflib
import json
import tomllib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from masthead.errors import InputError
from masthead.settings.problems import invalid
from masthead.text import one_line
from masthead.text_files import read_text

T = TypeVar("T", bound=BaseModel)


def read_mapping(path: Path) -> dict[str, Any]:
    parse = _PARSERS.get(path.suffix.lower())
    if not parse:
        raise InputError(f"{path} must be a .json, .yaml or .toml file.")
    try:
        value = parse(read_text(path))
    except ValueError as error:
        raise InputError(f"Cannot read {path}: {one_line(str(error))}.") from None
    except RecursionError:
        raise InputError(f"Cannot read {path}: it is nested too deeply.") from None
    if not isinstance(value, dict):
        raise InputError(f"{path} must hold keys with their values.")
    return {str(key): item for key, item in value.items()}


def validated(model: type[T], values: Mapping[str, Any], name: Callable[[str], str]) -> T:
    """Validate, or raise InputError. `name` turns a key into the place where the user wrote it."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = error.errors()
    # A misspelt key is reported both as unknown and as missing. The first is more helpful.
    problem = min(problems, key=lambda found: found["type"] != "extra_forbidden")
    path = [str(step) for step in problem["loc"] if not isinstance(step, int)]
    place = name(".".join(path))
    if problem["type"] == "extra_forbidden":
        raise InputError(f"{place} is not a known key.{_key_hint(model, path)}")
    reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "should")
    reason = reason.replace("Tuple should", "should").replace("valid tuple", "list")
    text = f"{place}: {one_line(reason, 300).rstrip('.')}."
    raise InputError(invalid(text, path[0] if path else "", problem))


def suggestion(word: str, known: Iterable[str]) -> str:
    """A hint at what the user meant by an unknown name, to add to an error message."""
    names = list(known)
    close = difflib.get_close_matches(word.lower().replace("-", "_")[:60], names, n=1)
    return f" Did you mean {close[0]}?" if close else f" Choose from {', '.join(names)}."


def _key_hint(model: type[BaseModel], path: list[str]) -> str:
    for step in path[:-1]:
        if field := model.model_fields.get(step):
            model = next(iter(_models_in(field.annotation)), model)
    for table, field in model.model_fields.items():
        if any(path[-1] in inner.model_fields for inner in _models_in(field.annotation)):
            return f" It belongs under [{table}]."
    return suggestion(path[-1], model.model_fields)


def _models_in(annotation: object) -> list[type[BaseModel]]:
    kinds = (annotation, *get_args(annotation))
    return [kind for kind in kinds if type(kind) is type(BaseModel) and isinstance(kind, type)]


def _parse_yaml(text: str) -> object:
    import yaml  # Few commands need it.

    try:
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = f" (line {error.problem_mark.line + 1})" if error.problem_mark else ""
        raise ValueError(f"{error.problem}{line}") from None
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from None


_PARSERS: dict[str, Callable[[str], object]] = {
    ".json": json.loads,
    ".yaml": _parse_yaml,
    ".yml": _parse_yaml,
    ".toml": tomllib.loads,
}
