"""A stored reason gives its kind and values back, so that a page can word it."""

import string

import httpx
import pytest

from masthead import reasons
from masthead.errors import Unreadable
from masthead.models.said import said
from masthead.providers.http import failure_of
from masthead.tabular.files import read_with_tables


@pytest.mark.parametrize(("kind", "template"), reasons.TEMPLATES.items())
def test_each_reason_is_known_again(kind, template):
    blanks = [(name, form) for _, name, form, _ in string.Formatter().parse(template) if name]
    values = {name: 12 if form else f"a.{name}" for name, form in blanks}

    told = said(template.format(**values))

    assert (told.kind, told.values) == (kind, {name: str(each) for name, each in values.items()})


def test_reasons_in_a_row_are_told_apart_and_other_words_are_kept():
    told = said(f"{reasons.UNREAD_PAGES.format(pages='2, 3')} {reasons.EMPTY} And more.")

    first, second, rest = told.values["messages"]
    assert (first["values"], second["kind"], rest) == (
        {"pages": "2, 3"},
        "unread.empty",
        "And more.",
    )
    assert said("Some other program's words.").kind == ""


def test_real_failures_give_known_reasons():
    with pytest.raises(Unreadable) as damaged:
        read_with_tables("plan.docx", b"PK\x03\x04 cut short")
    assert said(str(damaged.value)).kind == "unread.damaged"
    for error in (TimeoutError(), httpx.ConnectError(""), httpx.ReadError("")):
        assert said(f"The site {failure_of(error)}.").kind.startswith("unread.site_")
