"""Why a file or a page was not read, or was read only in part.

A reason is stored as text, in Postgres and in `report.json`. Each is made from a template here, so
that `recognised` can tell its kind and its values again, also in what earlier releases stored.
"""

import re
from functools import cache

from masthead.phrases import Phrase

UNSUPPORTED = "Its type is not supported. Save it as PDF, DOCX, PPTX, XLSX, CSV, HTML or text."
TOO_LARGE = "It is larger than {megabytes} MB. Split it."
EMPTY = "It is empty."
DAMAGED = "It is damaged, or is not really {format} ({detail})."
PASSWORD = "It is protected by a password. Save a copy without one."
NESTED = "It lies within more than {depth} other files."
OFFICE_2003 = "It is in the XML format of Office 2003. Save it in the current one."
WORD_95 = "It is from Word 95 or earlier. Save it again as .docx."
NO_TEXT = "It holds no text."
ZIP_BOMB = (
    "It unpacks to {megabytes:,} MB in {parts:,} parts, which is too much to read safely, as a "
    "zip bomb would be. Split it."
)
NO_TEXT_IN_SCAN = "OCR found no English or Chinese text in it."
WEB_SCAN = "It is a scan. Download it and give it with --docs, to have it read by OCR."
TOO_MANY_PIXELS = "It has over {millions} million pixels. Save a smaller copy."
OPEN_QUOTATION = "A quotation mark in the row on line {line} is never closed."
TOO_MANY_CELLS = "Its sheet {sheet} spans over {cells:,} cells. Split it."
LOCKED = "It is locked by its publisher (DRM). Use a copy that is not."
BINARY = "It is binary, or its encoding is not {encoding}."
BAD_JSON = "It is not valid JSON: see line {line}."
DEEP_JSON = "Its values are nested too deeply. Flatten it."
PARSER_FAILED = "Its parser failed ({detail})."
PARSER_CRASHED = "It crashed its parser. It may be damaged."
TOO_MUCH_MEMORY = "Reading it took over {limit} of memory. Split it."
PARSER_STUCK = "Its parser made no progress for {limit}, and was stopped."
TOO_SLOW = "Reading it took over {seconds:,g} s. Split it."
NOT_STORED = "Its text could not be stored ({detail})."
REMOVED = "it was removed or replaced before it was read"
NOT_A_FILE = "It is not a file that can be read."
LINKED_FOLDER = "It is a link to a folder. Name it too, if it should be read."
REDIRECTS = "It redirects more than {times} times."
OTHER_MEDIA = "It is {type}, not HTML, PDF or text."
LEADS_TO_EXCLUDED = "It leads to a source on {host} that is excluded."
LARGE_WEB_PDF = "It is a PDF of more than {megabytes:g} MB. Download it and pass it with --docs."
ROBOTS = "The site's robots.txt does not allow it to be read."
NO_HOST = "There is no host named {host}."
PRIVATE_ADDRESS = "{host} is a private address. To read it, add {address} to MASTHEAD_ALLOW_HOSTS."
BLOCKED = "it is blocked, or outside the allowed domains"
FILTERED = "it is outside the allowed domains or dates"
NEEDS_SCRIPTS = "It shows its text only after running scripts."
ROBOT_CHECK = "It shows a check for robots in place of its text."
SIGN_IN_WALL = "It shows a consent or sign-in form in place of its text."
PAGE_NOT_FOUND = "It says that the page was not found."
HIDDEN_SHEET = "Its sheet {sheet} was left out, since it is hidden so that Excel cannot unhide it."
FIRST_CHARACTERS = "Only its first {count:,} characters were read."
FIRST_BYTES = "Only its first {count:,} bytes were read."
FIRST_ELEMENTS = "Only its first {count:,} elements were read."
ONLY_ABSTRACT = "Only its abstract was read."
SEARCH_ENGINES_COPY = "The site did not give the page's text, so Tavily's copy of it was read."
SCRIPTED_PARTS = "Parts of it that only its scripts fill in were not read."
UNREAD_PAGES = "No text could be read on page {pages}."
FIRST_PAGES = "Only the first {read} of its {total} pages were read."
MISSING_CHAPTERS = "{count} of its chapters are missing from the file."
EMBEDDED_OBJECTS = "Its charts, equations and other embedded objects were not read."
OLD_SLIDE_OBJECT = "A chart or other object on {place} was not read. Save it as .pptx."
DAMAGED_SLIDE = "Slide {number} is damaged, and was not read."
CHART_WITHOUT_DATA = "The data of a chart is not in the file, and was not read."
MISSING_SHEET = "Its sheet {sheet} is missing from the file."
UNSAVED_FORMULAS = "Some formulas have no saved result. Save it again in Excel."
UNREAD_ATTACHMENT = "{name} within it was not read."
SAVE_AS_UTF8 = "Save it as UTF-8."
SITE_REFUSED = "{who} answered {status}."
# These three are "The site", followed by what `providers.http.failure_of` says.
SITE_SILENT = "The site did not answer in time."
SITE_UNREACHABLE = "The site cannot be reached."
SITE_HUNG_UP = "The site dropped the connection."

# The names above give the kinds, such as "unread.damaged".
TEMPLATES = {
    f"unread.{name.lower()}": text for name, text in dict(vars()).items() if name.isupper()
}
_LONGEST = 2000


def recognised(text: str) -> str:
    """The same text, as a Phrase if it consists of one or more of these reasons."""
    found, rest = [], text
    while rest and len(text) <= _LONGEST and (first := _first_in(rest)):
        found.append(first)
        rest = rest[len(first) :].lstrip()
    if not found:
        return text
    if len(found) == 1 and not rest:
        return found[0]
    return Phrase("several", text, messages=[*found, rest] if rest else found)


def _first_in(text: str) -> Phrase | None:
    for kind, template in TEMPLATES.items():
        if match := _pattern(template).match(text):
            return Phrase(kind, match[0], **match.groupdict())
    return None


@cache
def _pattern(template: str) -> re.Pattern[str]:
    """A value may be any text that does not run past the end of a sentence."""
    pieces = re.split(r"\{(\w+)[^}]*\}", template)
    parts = (
        rf"(?P<{piece}>(?:(?!\. ).){{1,300}}?)" if place % 2 else re.escape(piece)
        for place, piece in enumerate(pieces)
    )
    return re.compile("".join(parts) + r"(?= |$)")
