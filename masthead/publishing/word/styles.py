"""The styles that the DOCX is written in. A template's own styles of the same names win."""

from typing import Any

from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import qn

from masthead.publishing.fitting import MEMO_LEADING
from masthead.publishing.html.hypertext import asset
from masthead.publishing.labels import variant

_MEMO_SIZES = {"Title": 32, "Subtitle": 19, "Heading1": 23, "Heading2": 20}  # In half points.
_MEMO_SPACING = 0.7
_EAST_ASIAN = {
    "zh-Hans": ("zh-CN", "Microsoft YaHei"),
    "zh-Hant": ("zh-TW", "Microsoft JhengHei"),
    "ja": ("ja-JP", "Yu Gothic"),
    "ko": ("ko-KR", "Malgun Gothic"),
}


def install_styles(styles: Any, language: str, *, keep_own: bool) -> dict[str, str]:
    """Add the styles that are missing, and say what each of ours is called in this file.

    Names are the same everywhere, but ids are not: Chinese Word calls "heading 1" `1`.
    """
    ours = parse_xml(asset("word-styles.xml"))
    if not keep_own:
        styles[:] = [ours.find(qn("w:docDefaults"))]
    theirs = {(s.name_val or "").lower(): s.styleId for s in styles.findall(qn("w:style"))}
    taken = set(theirs.values())
    ids, missing = {}, []
    for style in ours.findall(qn("w:style")):
        own_id = theirs.get(style.name_val.lower())
        ids[style.styleId] = own_id or style.styleId + "Report" * (style.styleId in taken)
        if not own_id:
            missing.append(style)
    for style in missing:
        style.styleId = ids[style.styleId]
        for link in style.xpath("w:basedOn | w:next"):
            link.set(qn("w:val"), ids[link.get(qn("w:val"))])
        styles.append(style)
    _set_language(styles, language)
    return ids


def set_as_memo(styles: Any, scale: float) -> None:
    """Sets our own styles tighter. Lines get an exact height, which no reader's font can change."""
    for style in styles.findall(qn("w:style")):
        for size in style.xpath("w:rPr/w:sz"):
            size.set(qn("w:val"), str(_MEMO_SIZES.get(style.styleId) or size.get(qn("w:val"))))
    for size in styles.xpath("//w:sz"):
        size.set(qn("w:val"), str(round(int(size.get(qn("w:val"))) * scale)))
    for style in styles.xpath("w:style[@w:type='paragraph']"):
        own = style
        while own is not None and not own.xpath("w:rPr/w:sz"):
            own = own.base_style
        points = own.rPr.sz_val.pt if own is not None else 10 * scale
        spacing = style.get_or_add_pPr().get_or_add_spacing()
        for side in map(qn, ("w:before", "w:after")):
            if spacing.get(side):
                spacing.set(side, str(round(int(spacing.get(side)) * scale * _MEMO_SPACING)))
        spacing.set(qn("w:line"), str(round(20 * points * MEMO_LEADING)))
        spacing.set(qn("w:lineRule"), "exact")


def _set_language(styles: Any, language: str) -> None:
    code, font = _EAST_ASIAN.get(variant(language)) or _EAST_ASIAN.get(
        language[:2], _EAST_ASIAN["zh-Hans"]
    )
    for defaults in styles.xpath("w:docDefaults/w:rPrDefault/w:rPr"):
        fonts = defaults.get_or_add_rFonts()
        if not fonts.get(qn("w:eastAsia")) and not fonts.get(qn("w:eastAsiaTheme")):
            fonts.set(qn("w:eastAsia"), font)
        languages = defaults.find(qn("w:lang"))
        if languages is None:
            languages = OxmlElement("w:lang")
            defaults.append(languages)
        languages.set(qn("w:val"), "en-US" if code[:2] == language[:2] else language)
        languages.set(qn("w:eastAsia"), code)
