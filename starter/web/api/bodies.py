"""What a request may say. No field names a path, a model, an address to call or a command."""

from typing import Literal

from pydantic import Field

from masthead.models.outline import Outline
from masthead.models.shapes import ShapeName
from masthead.models.team import Strict
from masthead.settings.files import validated
from masthead.settings.options import RunOptions

_SECTION = "Its number or heading, introduction or conclusion."


class RequestBody(Strict):
    model_config = {"defer_build": False}  # FastAPI warns when it meets a deferred one.


class OptionsBody(RequestBody):
    def options(self) -> RunOptions:
        return validated(
            RunOptions,
            self.model_dump(exclude={"id", "check_files", "reuse"}, exclude_none=True),
            str,
        )


class RequestedCaps(OptionsBody):
    budget: float | None = Field(None, description="Park before models cost more, in US dollars.")
    max_tokens: int | None = None
    deadline: str | None = Field(None, description="Publish what is ready after this long: 10m.")


class Reuse(RequestBody):
    """Files to take from an earlier run, in place of sending them again."""

    run_id: str
    files: list[str] = Field([], description="Names from that run's `/request`.")
    template: bool = False


class NewRun(RequestedCaps):
    """The options of `masthead run`. One that is left out follows the server's settings."""

    model_config = {"json_schema_extra": {"examples": [{"question": "Why did Rome fall?"}]}}

    question: str
    id: str | None = Field(None, description="Starting the same id again gives the same run.")
    project: str | None = None
    language: str | None = None
    depth: Literal["quick", "standard", "deep"] | None = None
    read: int | str | None = Field(None, description='Tokens that the Reader may read, or "all".')
    shape: ShapeName | None = None
    outline_text: str | None = Field(
        None, alias="outline", description="Your own sections and front matter, as Markdown."
    )
    sections: int | None = None
    words: int | None = None
    guidelines: list[str] | None = None
    web: bool | None = None
    library: bool | None = Field(None, description="Whether the project's library may be cited.")
    share: list[str] | None = Field(None, description="Private terms that may go in web queries.")
    urls: list[str] | None = None
    domains: list[str] | str | None = None
    exclude_domains: list[str] | str | None = None
    since: str | None = None
    until: str | None = None
    fresh: bool | None = None
    approve: bool | None = None
    clarify: bool | None = None
    formats: list[str] | str | None = None
    style: str | None = None
    paper: str | None = None
    mark: str | None = None
    edition: Literal["full", "brief"] | None = None
    reuse: Reuse | None = None
    check_files: bool = Field(False, description="Start nothing if a file cannot be read.")


class OutlineAnswer(RequestBody):
    """With feedback, the Editor plans again from the outline. Without, the outline is accepted."""

    outline_id: str | None = Field(None, description="The outline that you saw. A stale one fails.")
    feedback: str | None = None
    outline: Outline | None = None


class GivenAnswers(RequestBody):
    answers: list[str] = Field(description="In order. A blank one leaves its question open.")


class FollowUpQuestion(RequestBody):
    question: str
    language: str | None = None
    wait: bool = Field(True, description="False: return at once, and look under `/answers` later.")


class Rewrite(RequestBody):
    """A section with an instruction, a change of sources, or both."""

    section: str | int | None = Field(None, description=_SECTION)
    instruction: str | None = None
    urls: list[str] = Field([], description="Pages to add.")
    exclude: list[str | int] = Field(
        [],
        max_length=1000,
        description="Each a reference's number, a file's name, a page or a site.",
    )
    version: int | None = Field(None, description="The one you saw. It must be the latest.")


class Placing(RequestBody):
    section: str | int = Field(description=_SECTION)


class Interval(RequestBody):
    every: str = Field(examples=["7d"])


class ReportToAudit(RequestBody):
    markdown: str
    by_model: bool = True


class NewPreference(RequestBody):
    text: str
    project: str | None = None


class TableQuery(RequestBody):
    sql: str
