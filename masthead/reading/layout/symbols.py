"""Fonts that draw other signs than the letters stored: in Symbol, `mg` is shown as µg."""

_PRIVATE = 0xF000  # Word and PDF writers move such a font's codes up by this much.

_SYMBOL = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
    "‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
    0xF1: "⟩∫",
}
_WINGDINGS = {
    0x20: " ",
    0x43: "👍👎",
    0x4A: "☺😐☹",
    0x6C: "●❍■☐☐☐☐⬧⧫◆❖⬥☒",
    0x9E: "·•▪○",
    0xA7: "▪☐",
    0xAB: "★",
    0xD8: "➢▲▼",
    0xDF: "←→↑↓↖↗↙↘←→↑↓",
    0xEF: "⇦⇨⇧⇩",
    0xFB: "✗✓☒☑",
}
_WINGDINGS_2 = {0x20: " ", 0x4F: "✗✓☒☑☒☒", 0x97: "•●", 0xA3: "☐"}
_WINGDINGS_3 = {0x20: " ", 0x66: "←→↑↓", 0x70: "▲▼△▽◀▶"}


def _table(stretches: dict[int, str]) -> dict[int, str | None]:
    """Map a font's codes to characters. Codes that are not listed are ornaments, and dropped."""
    signs: dict[int, str | None] = dict.fromkeys(range(0x20, 0x100))
    for first, letters in stretches.items():
        signs.update(enumerate(letters, first))
    return signs | {code + _PRIVATE: sign for code, sign in signs.items()}


_FONTS = {
    "symbol": _table(_SYMBOL),
    "symbolmt": _table(_SYMBOL),
    "wingdings": _table(_WINGDINGS),
    "wingdings2": _table(_WINGDINGS_2),
    "wingdings3": _table(_WINGDINGS_3),
}
# Text that has lost its font, as when it was pasted. Symbol is by far the likeliest.
_UNKNOWN = {code: sign for code, sign in _FONTS["symbol"].items() if code > _PRIVATE and sign}


def as_drawn(text: str, font: str) -> str:
    """What a font shows for this text."""
    if text.isascii() and not font:
        return text
    name = font.lower().replace(" ", "").removesuffix("-regular")
    return text.translate(_FONTS.get(name, _UNKNOWN))
