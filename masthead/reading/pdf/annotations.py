"""What lies on top of a PDF's page: a form's fields, typed remarks and strokes through text."""

import ctypes
from collections.abc import Callable
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from masthead.reading.layout.typography import checkbox
from masthead.reading.pdf.geometry import Box

_MOST_ANNOTATIONS = 2000
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


class Entry(NamedTuple):
    """Something that a person filled in."""

    box: Box
    text: str
    name: str = ""
    is_tick: bool = False


def annotations(page: pdfium.PdfPage, upright: pdfium.PdfMatrix) -> tuple[list[Entry], list[Box]]:
    """What was filled in, and the areas that were struck out."""
    entries: list[Entry] = []
    struck: list[Box] = []
    for index in range(min(raw.FPDFPage_GetAnnotCount(page), _MOST_ANNOTATIONS)):
        mark = raw.FPDFPage_GetAnnot(page, index)
        kind = None if raw.FPDFAnnot_GetFlags(mark) & _UNSEEN else raw.FPDFAnnot_GetSubtype(mark)
        area = raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(mark, area)
        box = Box(*upright.on_rect(area.left, area.bottom, area.right, area.top))
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            struck += _lines_of(mark, upright) or [box]
        elif kind == raw.FPDF_ANNOT_FREETEXT:
            entries.append(Entry(box, _string(raw.FPDFAnnot_GetStringValue, mark, b"Contents")))
        elif kind == raw.FPDF_ANNOT_WIDGET:
            entries.append(_field(page.formenv, mark, box))
        raw.FPDFPage_CloseAnnot(mark)
    return [entry for entry in entries if entry.text], struck


def _field(form: Any, mark: Any, box: Box) -> Entry:
    if not form:  # Tools that join PDFs keep the fields, and drop the list of them.
        value, name = (_string(raw.FPDFAnnot_GetStringValue, mark, key) for key in (b"V", b"T"))
        return Entry(box, "" if value == "Off" else value, name)
    kind = raw.FPDFAnnot_GetFormFieldType(form, mark)
    name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, mark)
    name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, mark)
    if kind in _BOXES:
        return Entry(box, checkbox(raw.FPDFAnnot_IsChecked(form, mark)).strip(), name, True)
    chosen = [
        _string(raw.FPDFAnnot_GetOptionLabel, form, mark, index)
        for index in range(raw.FPDFAnnot_GetOptionCount(form, mark) if kind in _TYPED[1:] else 0)
        if raw.FPDFAnnot_IsOptionSelected(form, mark, index)
    ]
    value = ", ".join(chosen) or _string(raw.FPDFAnnot_GetFormFieldValue, form, mark)
    return Entry(box, value if kind in _TYPED else "", name)


def _lines_of(mark: Any, upright: pdfium.PdfMatrix) -> list[Box]:
    boxes = []
    corners = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(mark)):
        raw.FPDFAnnot_GetAttachmentPoints(mark, index, corners)
        xs, ys = ([getattr(corners, f"{axis}{n}") for n in "1234"] for axis in "xy")
        boxes.append(Box(*upright.on_rect(min(xs), min(ys), max(xs), max(ys))))
    return boxes


def _string(getter: Callable[..., int], *arguments: object) -> str:
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    getter(*arguments, buffer, size)
    return " ".join(bytes(buffer).decode("utf-16-le", "ignore").replace("\0", "").split())
