"""Small files made in memory."""

import lzma
import zipfile
from io import BytesIO
from pathlib import Path

from masthead.reading.documents import read_document


def read(name, data):
    data = data.encode() if isinstance(data, str) else data
    return [(passage.locator, passage.text) for passage in read_document(name, data).passages]


def text_of(name, data):
    return "\n".join(text for _, text in read(name, data))


def saved(document):
    file = BytesIO()
    document.save(file)
    return file.getvalue()


def sample(name):
    """A file of Office 97, which no Python library writes. LibreOffice 7.4 saved these."""
    return lzma.decompress((Path(__file__).parent / "samples" / f"{name}.xz").read_bytes())


def zipped(parts):
    file = BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return file.getvalue()


def unzipped(data):
    with zipfile.ZipFile(BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(data, old, new):
    """An Office file with some of its XML replaced."""
    parts = unzipped(data)
    assert any(old.encode() in part for part in parts.values())
    return zipped({name: part.replace(old.encode(), new.encode()) for name, part in parts.items()})


def open_document(kind, body, styles=""):
    prefixes = ("office", "text", "style", "table", "draw", "number")
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in prefixes
    )
    content = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    content += f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return zipped(
        {"content.xml": f"<office:document-content {spaces}>{content}</office:document-content>"}
    )


def pdf(*pages, info="", trailer="", marks=(), font=""):
    """A PDF with these content streams. `marks` are annotations, and `font` more of font /F."""
    first = 5 + 2 * len(pages)
    listed = " ".join(f"{first + index} 0 R" for index in range(len(marks)))
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [{listed}] >> >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>",
        f"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica {font} >>",
        f"<< {info} >>",
    ]
    for stream in pages:
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 800 800] "
            f"/Annots [{listed}] /Resources << /Font << /F 3 0 R /S << /Type /Font "
            f"/Subtype /Type1 /BaseFont /Symbol >> >> >> /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    objects += [f"<< /Type /Annot {mark} >>" for mark in marks]
    body, index = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    end = f"<< /Size {size} /Root 1 0 R /Info 4 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n{index}trailer\n{end}".encode()


def words(text, x=50, y=750):
    lines = enumerate(text.split("\n"))
    return "".join(f"BT /F 10 Tf {x} {y - 12 * n} Td ({line}) Tj ET\n" for n, line in lines)


def ruled(rows, top=700):
    """A table that is drawn column by column, as Excel draws some."""
    width, bottom = 150 * len(rows[0]), top - 20 * len(rows)
    lines = [f"50 {y} m {50 + width} {y} l S" for y in range(bottom, top + 1, 20)]
    lines += [f"{x} {bottom} 0.5 {top - bottom} re f" for x in range(50, 51 + width, 150)]
    for left, column in enumerate(zip(*rows, strict=True)):
        lines += [words(cell, 55 + 150 * left, top - 14 - 20 * n) for n, cell in enumerate(column)]
    return "\n".join(lines)


PICTURE = "q 800 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"
