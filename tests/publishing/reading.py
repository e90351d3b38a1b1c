"""Published files, read back as their readers' programs would."""

import io
import zipfile

import openpyxl
import pypdfium2
from lxml import etree, html

from masthead.publishing.formats import publish

WORD = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "c": "http://schemas.openxmlformats.org/drawingml/2006/chart",
}
READABLE = ("md", "html", "pdf", "docx")


def pdf_pages(data):
    pages = (page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data))
    return [" ".join(text.split()) for text in pages]


def docx_part(data, name):
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return etree.fromstring(package.read(f"word/{name}"))


def find(root, path):
    return root.xpath(path, namespaces=WORD)


def paragraphs(root, path="//w:p"):
    return ["".join(find(paragraph, ".//w:t/text()")) for paragraph in find(root, path)]


def sheet_of(data):
    return openpyxl.load_workbook(io.BytesIO(data)).worksheets[0]


def page_of(report):
    return html.fromstring(publish(report, "html").decode())


def text_of(report, format):
    data = publish(report, format)
    if format == "pdf":
        return " ".join(pdf_pages(data))
    if format == "docx":
        parts = (docx_part(data, name) for name in ("document.xml", "footnotes.xml"))
        return "\n".join(line for part in parts for line in paragraphs(part))
    if format == "html":
        return html.fromstring(data.decode()).body.text_content()
    if format == "xlsx":
        return "\n".join(str(cell) for row in sheet_of(data).values for cell in row)
    return data.decode().replace("\\", "")
