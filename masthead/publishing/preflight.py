"""Checks of the publishing options, made before anything is spent."""

import io
import re

from masthead.errors import InputError
from masthead.phrases import Phrase

DEFAULT_STYLE = "numeric"
# Each style's name in the CSL collection. The default is our own.
CSL_STYLES = {
    "apa": "apa",
    "ieee": "ieee",
    "gb-t-7714": "china-national-standard-gb-t-7714-2015-numeric",
    "mla": "modern-language-association",
    "chicago": "chicago-author-date",
    "harvard": "harvard-cite-them-right",
}
MAX_TEMPLATE_MEGABYTES = 50

_SPELLING = re.compile(
    r"(?P<numeric>numeric|numbered)|(?P<apa>apa(7(th)?)?)|(?P<ieee>ieee)|(?P<mla>mla(9(th)?)?)"
    r"|(?P<gb_t_7714>gbt?(7714(2015)?)?)|(?P<chicago>chicago|cmo?s)|(?P<harvard>harvard(style)?)"
)


def check_style(name: str) -> str:
    """The canonical name of a reference style, however it is spelt."""
    found = _SPELLING.fullmatch(re.sub(r"[\W_]", "", name.lower()))
    if not found or not found.lastgroup:
        known = ", ".join([DEFAULT_STYLE, *CSL_STYLES])
        raise InputError(f"There is no reference style {name!r}. Choose one of: {known}.")
    return found.lastgroup.replace("_", "-")


def check_template(data: bytes) -> None:
    """Refuse a template that the DOCX could not be built on."""
    import zipfile

    import docx

    try:
        size = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if size <= MAX_TEMPLATE_MEGABYTES * 1e6:
            docx.Document(io.BytesIO(data)).element.body.get_or_add_sectPr()
            return
    except Exception as error:  # A damaged package fails in zipfile, zlib, lxml or python-docx.
        raise InputError(
            Phrase(
                "bad_template",
                "The template is not a Word document that can be opened. "
                "Save it from Word as a .docx (not .doc, .dotx or .docm), without a password.",
                field="template",
            )
        ) from error
    raise InputError(
        Phrase(
            "large_template",
            f"The template unpacks to more than {MAX_TEMPLATE_MEGABYTES} MB. "
            "Delete its text and large pictures: only its styles, headers and footers are used.",
            field="template",
        )
    )
