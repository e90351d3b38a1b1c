"""The fonts of a PDF. Latin text and symbols use fonts that are installed with Masthead."""

import logging
import os
import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import uharfbuzz

from masthead import programs
from masthead.errors import MastheadError
from masthead.publishing.labels import variant
from masthead.publishing.layout import WIDE

log = logging.getLogger(__name__)

CJK_PLACEHOLDER = "Masthead CJK"

_STAND_INS = dict(zip("✅❌❎⭐🌟❓❗🟢🟡🟠🔴🔵🔹🔸", "✓✗✗★★?!●◐◑○●◆◆", strict=True))
# Each family has a bold weight, and draws Han characters as its region does.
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


class Fonts(NamedTuple):
    faces: list[Face]
    cjk_family: str
    stand_ins: dict[int, str]  # For the symbols that no font has.


def _packaged(package: str, name: str) -> bytes:
    """A package's file, without the cost of importing the package."""
    spec = find_spec(package)
    assert spec
    assert spec.origin
    return (Path(spec.origin).parent / name).read_bytes()


@cache
def _text_faces() -> list[Face]:
    cuts = (
        ("Regular", 400, "normal"),
        ("It", 400, "italic"),
        ("Semibold", 700, "normal"),
        ("SemiboldIt", 700, "italic"),
    )
    return [
        Face(
            f"Source {kind} Pro",
            _packaged(f"font_source_{kind.lower()}_pro", f"files/Source{kind}Pro-{cut}.ttf"),
            weight,
            style,
        )
        for kind in ("Serif", "Sans")
        for cut, weight, style in cuts
    ] + [
        Face("DejaVu Sans", _packaged("ziafont", "fonts/DejaVuSans.ttf")),
        Face("STIX Two Math", _packaged("ziamath", "fonts/STIXTwoMath-Regular.ttf")),
    ]


def choose_fonts(html: str, language: str) -> Fonts:
    wanted = set(map(ord, set(html))) | set(range(32, 127))
    faces = list(_text_faces())
    lacking = {code for code in wanted - _always_there() if chr(code).isprintable()}
    cjk_family = CJK_PLACEHOLDER
    if WIDE.search(html):
        files = _cjk_files(language)
        cjk_family = f"{files[0][1]} Subset"
        faces += [Face(cjk_family, _subset(files, w, wanted), w) for w in (400, 700)]
        lacking -= _characters(faces[-1].data)
    if lacking:
        lacking = _cover(lacking, sorted(set().union(*_installed().values())))[1]
    if any(unicodedata.category(chr(code)).startswith("L") for code in lacking):
        others, lacking = _cover(lacking, _other_scripts())
        faces += [Face("Noto Subset", _subset([(path, "")], 400, wanted)) for path in others]
    return Fonts(faces, cjk_family, {code: _stand_in(chr(code)) for code in lacking})


def _stand_in(character: str) -> str:
    """A similar symbol or the character's name, to print where no font has it."""
    category = unicodedata.category(character)
    if category != "So":
        return "" if category == "Sk" or character in "\ufe0f\u20e3" else character
    name = unicodedata.name(character)
    if name.startswith("REGIONAL INDICATOR"):
        return name[-1]
    return _STAND_INS.get(character, f"[{name.lower()}]")


def _characters(data: bytes) -> set[int]:
    return set(uharfbuzz.Face(data).unicodes)


@cache
def _always_there() -> set[int]:
    return set().union(*(_characters(f.data) for f in _text_faces() if f.style == "normal"))


def _cover(lacking: set[int], paths: list[str]) -> tuple[list[str], set[int]]:
    """The files that have some of these characters, and the characters that none of them has."""
    useful = []
    for path in filter(os.path.isfile, paths):
        has = uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path)).unicodes
        if found := {code for code in lacking if code in has}:
            useful.append(path)
            lacking = lacking - found
        if not lacking:
            break
    return useful, lacking


def _other_scripts() -> list[str]:
    """The Noto fonts that come with conda-forge's Pango, such as Devanagari and Thai."""
    try:
        return sorted(map(str, (programs.ensure("pango") / "fonts").glob("Noto*.ttf")))
    except MastheadError as error:
        log.warning("%s Meanwhile, the PDF lacks some letters.", error)
        return []


def _cjk_files(language: str) -> list[tuple[str, str]]:
    """The files of the best family at hand for the language's region, each with its name."""
    region = {"ja": "jp", "ko": "kr"}.get(language[:2], "sc")
    region = "tc" if variant(language) == "zh-Hant" else region
    installed = _installed()
    family = next((name for name in _GOOD_CJK[region] if name in installed), None)
    if family is None:
        try:
            path = programs.ensure("cjk-fonts") / "fonts" / f"NotoSansCJK{region}-VF.ttf"
            return [(str(path), _GOOD_CJK[region][0])]
        except MastheadError as error:
            family = next((name for name in _PASSABLE_CJK if name in installed), None)
            if family is None:
                raise
            log.warning("%s Meanwhile, the PDF is set in %s.", error, family)
    return [(path, family) for path in sorted(installed[family])]


def _subset(files: list[tuple[str, str]], weight: int, characters: set[int]) -> bytes:
    """A font cut down to these characters. WeasyPrint would take seconds to do the same."""
    faces = []
    for path, family in files:
        blob = uharfbuzz.Blob.from_file_path(path)
        collection = [uharfbuzz.Face(blob, index) for index in range(uharfbuzz.Face(blob).count)]
        faces.append(next((f for f in collection if _family(f) == family), collection[0]))
    face = min(faces, key=lambda face: abs(_weight(face) - weight))
    request = uharfbuzz.SubsetInput()
    request.unicode_set.update(characters)
    for axis in face.axis_infos:
        request.pin_axis_location(
            face, axis.tag, weight if axis.tag == "wght" else axis.default_value
        )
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
