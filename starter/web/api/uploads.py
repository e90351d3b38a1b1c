"""Files that come with a request. A name is only a label: nothing is written under it."""

from collections.abc import Sequence
from typing import Any, TypeVar

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile

from masthead.errors import InputError
from masthead.models.grid import MAX_ROWS
from masthead.phrases import Phrase
from starter.app.documents import Upload

Body = TypeVar("Body", bound=BaseModel)
FILE = {"type": "string", "format": "binary"}
_MOST_FILES = MAX_ROWS + 1  # A file for each row of a grid, and one more.


def either_body(model: type[BaseModel], **parts: dict[str, Any]) -> dict[str, Any]:
    """For OpenAPI: a request is JSON, or a form with that JSON and these parts."""
    schema = model.model_json_schema()
    nested = schema.pop("$defs", {})

    def written_out(node: Any) -> Any:
        """OpenAPI would not find a definition that is nested here."""
        if isinstance(node, list):
            return [*map(written_out, node)]
        if isinstance(node, dict) and "$ref" in node:
            return written_out(nested[node["$ref"].rpartition("/")[2]])
        return {k: written_out(v) for k, v in node.items()} if isinstance(node, dict) else node

    form = {"request": {"type": "string", "description": "The same JSON, as text."}, **parts}
    content = {
        "application/json": {"schema": written_out(schema)},
        "multipart/form-data": {"schema": {"type": "object", "properties": form}},
    }
    return {"requestBody": {"required": True, "content": content}}


async def body_with_files(
    request: Request, model: type[Body], *parts: str
) -> tuple[Body, dict[str, list[Upload]]]:
    """Reads either kind of request. The files come by the names of their parts."""
    try:
        if not request.headers.get("content-type", "").startswith("multipart/form-data"):
            return model.model_validate_json(await request.body()), {part: [] for part in parts}
        async with request.form(max_files=_MOST_FILES) as form:
            given = form.get("request", "{}")
            text = given if isinstance(given, str) else await given.read()
            files = {part: await uploads_in(form.getlist(part)) for part in parts}
        return model.model_validate_json(text), files
    except ValidationError as error:
        problems = [each | {"loc": ("body", *each["loc"])} for each in error.errors()]
        raise RequestValidationError(problems) from None


async def uploads_in(parts: Sequence[UploadFile | str]) -> list[Upload]:
    files = [part for part in parts if isinstance(part, UploadFile)]
    if len(files) < len(parts):
        raise InputError(
            Phrase(
                "not_a_file", "Send each document as a file. The server reads no path of its own."
            )
        )
    return [Upload(file.filename or "", await file.read()) for file in files]
