"""Makes a run's brief from its options, its task file and the settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from masthead.errors import InputError
from masthead.folders import expanded
from masthead.models.brief import MAX_QUESTION_CHARACTERS, Brief, SourceFilter
from masthead.models.profile import EXTRACTIVE_DEFAULTS
from masthead.models.shapes import MEMO_DEFAULTS, MOST_MEMO_SECTIONS, MOST_MEMO_WORDS, OwnOutline
from masthead.models.team import Team
from masthead.phrases import Phrase
from masthead.publishing.preflight import check_style
from masthead.settings.files import read_mapping, validated
from masthead.settings.gpt_researcher import TASK_KEYS, translate_task
from masthead.settings.languages import is_gettext_setting, language_of
from masthead.settings.loading import Settings
from masthead.settings.options import RunOptions
from masthead.settings.own_outlines import own_outline_in, read_own_outline
from masthead.settings.staffing import OPENAI_SMART, chat_models, names_a_model, require_prices
from masthead.text import clean

RUN_VARIABLES = {
    "language": "LANGUAGE",
    "words_per_section": "TOTAL_WORDS",
    "style": "REPORT_FORMAT",
    "project": "MASTHEAD_PROJECT",
}

_DEFAULT_DOC_PATH = "my-docs"  # GPT Researcher's.
_FLAGS = {
    "guidelines": "guideline",
    "urls": "url",
    "domains": "domain",
    "exclude_domains": "exclude_domain",
    "formats": "format",
}
_BRIEF_FIELDS = {
    "budget": "budget_usd",
    "deadline": "deadline_seconds",
    "section_deadline": "section_seconds",
    "edition": "report_edition",
}


@dataclass(frozen=True)
class PreparedBrief:
    """A brief, with the files to upload and the warnings to show before the run starts."""

    brief: Brief
    team: Team
    options: RunOptions  # From the command line and the task file.
    # The same brief without a team, for workers that choose their own. None if a model was named.
    for_any_team: Brief | None
    documents: tuple[Path, ...]
    template: Path | None
    verbose: bool
    warnings: tuple[str, ...]


def from_command_line(**given: Any) -> RunOptions:
    def flag(key: str) -> str:
        return "--" + _FLAGS.get(key, key).replace("_", "-")

    return validated(RunOptions, given, flag)


def prepare(
    settings: Settings, options: RunOptions, task: Path | None = None, *, has_uploads: bool = False
) -> PreparedBrief:
    """Build the brief, and find every mistake in the request before anything is spent."""
    warnings = list(settings.warnings)
    doc_path = settings.folder / expanded(settings.environment.get("DOC_PATH", _DEFAULT_DOC_PATH))
    if task:
        options = options.over(_read_task(task, doc_path, warnings))
        if not (options.question or "").strip():
            raise InputError(
                f"The question is empty. Give it in {task.name}, as question or query."
            )
    asked, options = options, options.over(standing_options(settings, warnings))
    if options.shape == "memo":  # A length that is set for every run is meant for reports.
        options = options.but(sections=asked.sections, words=asked.words, words_per_section=None)
    own = _own_outline(options)
    has_default_docs = not (options.docs or has_uploads) and "DOC_PATH" in settings.environment
    if has_default_docs and options.web is False:
        options = options.but(docs=(doc_path,))
    elif has_default_docs and doc_path.is_dir():
        warnings.append('DOC_PATH is read only with --no-web, or a source of "local" or "hybrid".')

    _check(options)
    configured = settings.team(options.model, web=options.web is not False)
    team = configured.for_a_run()
    if unused := [model for model in chat_models(configured) if model not in chat_models(team)]:
        warnings.append(
            f"Too small to write or check a report, and so not used: {', '.join(unused)}. "
            f"{team.fast[0]} does that work."
        )
    if options.budget:
        require_prices(team)
    chosen = options.model or names_a_model(settings.config) or team.smart == (OPENAI_SMART,)
    defaults = EXTRACTIVE_DEFAULTS if team.is_extractive else {}
    documents = bool(options.docs) or has_uploads
    return PreparedBrief(
        brief=_brief(options, defaults, own).but(team=team, documents=documents),
        team=team,
        options=asked,
        for_any_team=None if chosen else _brief(options, {}, own).but(documents=documents),
        documents=options.docs or (),
        template=options.template,
        verbose=options.verbose is not False,
        warnings=tuple(warnings),
    )


def standing_options(settings: Settings, warnings: list[str]) -> RunOptions:
    """The options that the environment and masthead.toml set for every run."""
    given = {key: settings.environment.get(name) for key, name in RUN_VARIABLES.items()}
    if given["language"] and is_gettext_setting(given["language"]):
        given["language"] = None
    try:
        given["style"] = given["style"] and check_style(given["style"])
    except InputError as error:  # GPT Researcher takes any text here.
        warnings.append(f"REPORT_FORMAT is ignored. {error}")
        given["style"] = None
    return validated(RunOptions, given, RUN_VARIABLES.__getitem__).over(settings.config.run)


def checked_text(text: str | None, what: str) -> str:
    """Clean a question or an instruction, and refuse it if it is empty or too long."""
    words = clean(text or "").strip()
    if not words:
        raise InputError(Phrase("empty", f"The {what} is empty.", field=what))
    if len(words) > MAX_QUESTION_CHARACTERS:
        raise InputError(
            Phrase(
                "too_long",
                f"The {what} is over {MAX_QUESTION_CHARACTERS:,} characters. Shorten it.",
                field=what,
                most=MAX_QUESTION_CHARACTERS,
            )
        )
    return words


def _brief(options: RunOptions, defaults: Mapping[str, object], own: OwnOutline | None) -> Brief:
    question = checked_text(options.question, "question")
    given = {_BRIEF_FIELDS.get(key, key): value for key, value in options.given().items()}
    fields: dict[str, Any] = {
        "language": language_of(question),
        **(MEMO_DEFAULTS if options.shape == "memo" else {}),
        **defaults,
        **given,
        **({"sections": len(own.sections)} if own else {}),
        "outline": own,
        "question": question,
        "guidelines": [text for item in options.guidelines or () if (text := clean(item).strip())],
        "filter": {key: given[key] for key in SourceFilter.model_fields if key in given},
        "template": None,
    }
    return Brief(**{key: value for key, value in fields.items() if key in Brief.model_fields})


def _own_outline(options: RunOptions) -> OwnOutline | None:
    own = None
    if options.outline_text and options.outline_text.strip():
        own = own_outline_in(options.outline_text)
    elif options.outline:
        own = read_own_outline(options.outline)
    sections = len(own.sections) if own else options.sections or 0
    is_long = (options.words or 0) > MOST_MEMO_WORDS or sections > MOST_MEMO_SECTIONS
    if options.shape == "memo" and is_long:
        told = (
            f"A memo has at most {MOST_MEMO_WORDS} words and {MOST_MEMO_SECTIONS} sections. "
            "Ask for less, or for a report."
        )
        raise InputError(Phrase("memo_long", told, words=MOST_MEMO_WORDS, most=MOST_MEMO_SECTIONS))
    return own


def _read_task(path: Path, doc_path: Path, warnings: list[str]) -> RunOptions:
    task = read_mapping(path)
    ours, ignored = translate_task(task, str(doc_path.absolute()))
    if ignored:
        warnings.append(f"Not supported in {path.name}, and ignored: {', '.join(ignored)}.")
    written = {key: theirs for theirs, key in TASK_KEYS.items() if theirs in task}
    options = validated(RunOptions, ours, lambda key: f"{written.get(key, key)} in {path.name}")
    return options.within(path.parent)


def _check(options: RunOptions) -> None:
    checked_text(options.question, "question")
    if options.since and options.until and options.since > options.until:
        raise InputError(
            Phrase(
                "dates_crossed",
                f"--since ({options.since}) is later than --until ({options.until}).",
                field="since",
            )
        )
    for path in options.docs or ():
        if not path.exists():
            raise InputError(f"There is no file or folder {path}. Check --docs, or DOC_PATH.")
    if options.template and not options.template.is_file():
        raise InputError(f"There is no template {options.template}.")
