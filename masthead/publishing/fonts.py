"""The fonts of a PDF. Latin text and symbols use fonts that are installed with Masthead."""

import logging
import re
import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import uharfbuzz

from masthead import programs
from masthead.errors import MastheadError
from masthead.publishing.labels import variant
from masthead.text import CJK

log = logging.getLogger(__name__)

_WIDE = re.compile(f"[{CJK}\u3000-\u303f\uff00-\uffef]")
_STAND_INS = str.maketrans("✅❌❎⭐🌟❓❗🟢🟡🟠🔴🔵🔹🔸", "✓✗✗★★?!●◐◑○●◆◆")
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
# Each has a bold, and draws Han characters in the manner of its region.
_GOOD_CJK = {
    "sc": ("Noto Sans CJK SC", "Source Han Sans SC", "Microsoft YaHei"),
    "tc": ("Noto Sans CJK TC", "Source Han Sans TC", "Microsoft JhengHei"),
    "jp": ("Noto Sans CJK JP", "Source Han Sans JP"),
    "kr": ("Noto Sans CJK KR", "Source Han Sans KR"),
}
_PASSABLE_CJK = ("PingFang SC", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Droid Sans Fallback")


class Face(NamedTuple):
    family: str
    data: bytes
    weight: int = 400
    style: str = "normal"


def _packaged(package: str, name: str) -> bytes:
    """A package's file, without the cost of importing the package."""
    spec = find_spec(package)
    assert spec
    assert spec.origin
    return (Path(spec.origin).parent / name).read_bytes()


@cache
def text_faces() -> list[Face]:
    cuts = (("Regular", 400, "normal"), ("It", 400, "italic"))
    cuts += (("Semibold", 700, "normal"), ("SemiboldIt", 700, "italic"))
    return [
        Face(
            f"Masthead {kind}",
            _packaged(f"font_source_{kind.lower()}_pro", f"files/Source{kind}Pro-{cut}.ttf"),
            weight,
            style,
        )
        for kind in ("Serif", "Sans")
        for cut, weight, style in cuts
    ] + [
        Face("Masthead Symbols", _packaged("ziafont", "fonts/DejaVuSans.ttf")),
        Face("Masthead Math", _packaged("ziamath", "fonts/STIXTwoMath-Regular.ttf")),
    ]


def cjk_faces(text: str, language: str) -> list[Face]:
    """A regular and a bold for the language's region, if the text needs them.

    They are cut down to the text's own characters, which takes milliseconds. Given the whole
    variable font, WeasyPrint would take seconds.
    """
    if not _WIDE.search(text):
        return []
    region = {"ja": "jp", "ko": "kr"}.get(language[:2], "sc")
    region = "tc" if variant(language) == "zh-Hant" else region
    characters = set(map(ord, set(text)))
    files = _cjk_files(region)
    return [
        Face("Masthead CJK", _subset(files, weight, characters), weight) for weight in (400, 700)
    ]


def with_stand_ins(html: str) -> str:
    """Where no font has emoji, a like symbol or the emoji's name takes the place of an empty box."""
    if any("Emoji" in family for family in _installed()):
        return html

    def stand_in(found: re.Match[str]) -> str:
        character = found[0]
        if character in "\ufe0f\u20e3" or "\U0001f3fb" <= character <= "\U0001f3ff":
            return ""
        if unicodedata.category(character) != "So" or ord(character) in _symbols():
            return character
        if ord(character) in _STAND_INS or "\u2e80" <= character <= "\uffff":
            return character.translate(_STAND_INS)
        return f"[{unicodedata.name(character).lower().removeprefix('regional indicator symbol letter ')}]"

    return _NON_ASCII.sub(stand_in, html)


@cache
def _symbols() -> frozenset[int]:
    return frozenset().union(*(uharfbuzz.Face(face.data).unicodes for face in text_faces()[-2:]))


def _cjk_files(region: str) -> list[tuple[str, str]]:
    """The files of the best family at hand, each with that family's name."""
    installed = _installed()
    family = next((name for name in _GOOD_CJK[region] if name in installed), None)
    if family is None:
        try:
            path = programs.ensure("cjk-fonts") / "fonts" / f"NotoSansCJK{region}-VF.ttf"
            return [(str(path), "")]
        except MastheadError as error:
            family = next((name for name in _PASSABLE_CJK if name in installed), None)
            if family is None:
                raise
            log.warning("%s Meanwhile, the PDF is set in %s.", error, family)
    return [(path, family) for path in sorted(installed[family])]


def _subset(files: list[tuple[str, str]], weight: int, characters: set[int]) -> bytes:
    faces = []
    for path, family in files:
        blob = uharfbuzz.Blob.from_file_path(path)
        collection = [uharfbuzz.Face(blob, index) for index in range(uharfbuzz.Face(blob).count)]
        faces.append(next((f for f in collection if _family(f) == family), collection[0]))
    face = min(faces, key=lambda face: abs(_weight(face) - weight))
    request = uharfbuzz.SubsetInput()
    request.unicode_set.update(characters)
    if face.has_var_data:
        request.pin_axis_location(face, "wght", weight)
    return bytes(uharfbuzz.subset(face, request).blob.data)


def _family(face: uharfbuzz.Face) -> str:
    return str(face.get_name(16) or face.get_name(1))


def _weight(face: uharfbuzz.Face) -> int:
    return int.from_bytes(face.reference_table("OS/2").data[4:6])


@cache
def _installed() -> dict[str, set[str]]:
    """The files of each font family that the system has."""
    from weasyprint.text.ffi import ffi, fontconfig

    config = ffi.gc(fontconfig.FcInitLoadConfigAndFonts(), fontconfig.FcConfigDestroy)
    fonts = fontconfig.FcConfigGetFonts(config, fontconfig.FcSetSystem)
    value = ffi.new("FcChar8 **")

    def read(pattern: object, name: bytes) -> str:
        found = fontconfig.FcPatternGetString(pattern, name, 0, value) == fontconfig.FcResultMatch
        return str(ffi.string(value[0]).decode(errors="replace")) if found else ""

    families: dict[str, set[str]] = {}
    for index in range(fonts.nfont if fonts else 0):
        pattern = fonts.fonts[index]
        families.setdefault(read(pattern, b"family"), set()).add(read(pattern, b"file"))
    return families
