"""Small files made in memory."""

from io import BytesIO


def saved(document):
    file = BytesIO()
    document.save(file)
    return file.getvalue()


def pdf(*pages, info="", trailer=""):
    """A PDF with these content streams."""
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        f"<< {info} >>",
    ]
    for stream in pages:
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 800 800] "
            f"/Resources << /Font << /F 3 0 R >> >> /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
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
