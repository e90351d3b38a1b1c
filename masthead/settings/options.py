"""A run's options, alike on the command line, in a task file and in masthead.toml."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveInt

from masthead.folders import expanded
from masthead.models.brief import MAX_MARK_CHARACTERS, MAX_SECTIONS, MAX_WORDS, Depth
from masthead.models.report import Format, Paper, PrintedEdition
from masthead.models.shapes import ShapeName
from masthead.models.team import Strict
from masthead.publishing.preflight import check_style
from masthead.settings import values
from masthead.settings.languages import language_tag
from masthead.text import one_line

MAX_GUIDELINE_CHARACTERS = 4000
MAX_OUTLINE_CHARACTERS = 100_000

_OTHER_NAMES = {"markdown": "md", "word": "docx", "excel": "xlsx", "bibtex": "bib", "htm": "html"}


def _formats(value: object) -> object:
    names = values.listed(value)
    if not isinstance(names, tuple):
        return value
    words = [word.lower().lstrip(".") for name in names for word in str(name).split()]
    # report.json is always written.
    formats = [_OTHER_NAMES.get(word, word) for word in words if word != "json"]
    for name in formats:
        if name == "zip":
            raise ValueError("a zip is made of a finished run: masthead export ID --format zip")
        if name not in get_args(Format):
            raise ValueError(
                f"there is no format '{name}'. Choose from {', '.join(get_args(Format))}"
            )
    return tuple(dict.fromkeys(formats))


Duration = Annotated[float, BeforeValidator(values.seconds)]
Names = Annotated[tuple[str, ...], BeforeValidator(values.listed)]
_Lower = BeforeValidator(values.lower)
_Several = BeforeValidator(values.one_or_more)
_Domains = Annotated[
    tuple[Annotated[str, AfterValidator(values.domain)], ...], BeforeValidator(values.listed)
]
_Guideline = Annotated[str, Field(max_length=MAX_GUIDELINE_CHARACTERS)]
_Term = Annotated[str, Field(max_length=200), AfterValidator(one_line)]
_Url = Annotated[str, AfterValidator(values.web_address)]


class RunOptions(Strict):
    """None means not set here, so the next source of options or the default applies."""

    question: str | None = None
    model: Names | None = None
    project: Annotated[str, AfterValidator(values.project_name)] | None = None
    language: Annotated[str, AfterValidator(language_tag)] | None = None
    shape: Annotated[ShapeName, _Lower] | None = None
    outline: Path | None = None
    outline_text: Annotated[str, Field(max_length=MAX_OUTLINE_CHARACTERS)] | None = None
    sections: Annotated[int, Field(ge=1, le=MAX_SECTIONS)] | None = None
    words: Annotated[int, Field(ge=30, le=MAX_WORDS)] | None = None
    words_per_section: Annotated[int, Field(ge=30, le=MAX_WORDS)] | None = None
    depth: Annotated[Depth, _Lower] | None = None
    read: Annotated[NonNegativeInt | Literal["all"], BeforeValidator(values.tokens)] | None = None
    guidelines: Annotated[tuple[_Guideline, ...], Field(max_length=100), _Several] | None = None

    web: bool | None = None
    library: bool | None = None
    share: Annotated[tuple[_Term, ...], Field(max_length=200), _Several] | None = None
    docs: Annotated[tuple[Path, ...], _Several] | None = None
    urls: Annotated[tuple[_Url, ...], Field(max_length=200), _Several] | None = None
    domains: _Domains | None = None
    exclude_domains: _Domains | None = None
    since: Annotated[date, BeforeValidator(values.first_day)] | None = None
    until: Annotated[date, BeforeValidator(values.last_day)] | None = None
    fresh: bool | None = None

    clarify: bool | None = None
    approve: bool | None = None
    plan_revisions: Annotated[int, Field(ge=0)] | None = None
    review_rounds: Annotated[int, Field(ge=0, le=10)] | None = None
    budget: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    max_tokens: Annotated[PositiveInt, Field(le=2_000_000_000)] | None = None
    deadline: Duration | None = None
    section_deadline: Duration | None = None

    formats: Annotated[tuple[Format, ...], BeforeValidator(_formats)] | None = None
    style: Annotated[str, AfterValidator(check_style)] | None = None
    paper: Annotated[Paper, _Lower] | None = None
    template: Path | None = None
    mark: Annotated[str, Field(max_length=MAX_MARK_CHARACTERS), AfterValidator(one_line)] | None = (
        None
    )
    edition: Annotated[PrintedEdition, _Lower] | None = None
    verbose: bool | None = None  # False: progress without the drafts.

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self if value is not None}

    def over(self, weaker: "RunOptions") -> Self:
        # `words` would win over `words_per_section`, so a weaker source's total is dropped.
        inherited = weaker.but(words=None) if self.words_per_section else weaker
        return self.but(**inherited.given() | self.given())

    def within(self, folder: Path) -> Self:
        """Resolve relative paths against the folder of the file that they were written in."""
        return self.but(
            docs=self.docs and tuple(folder / expanded(path) for path in self.docs),
            outline=self.outline and folder / expanded(self.outline),
            template=self.template and folder / expanded(self.template),
        )
