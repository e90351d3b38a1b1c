"""A file is read again only if `READER_VERSION` has risen, so it must rise when a reader changes.

After raising it, record the new output: python -m tests.reading.test_reader_version
"""

import json
from pathlib import Path

import pptx

from masthead.reading import documents
from masthead.reading.documents import READER_VERSION
from masthead.tabular.datasets import unpack
from masthead.tabular.files import read_with_tables
from masthead.text import digest
from tests.reading.files import pdf, ruled, sample, saved, words, zipped
from tests.reading.old_files import doc
from tests.tabular.sheets import WRITERS
from tests.tabular.test_random_layouts import RandomSheet

RECORD = Path(__file__).parent / "samples/reader_output.json"
PROSE = "The ferry carried 8,200 people in 2024, and fares rose by 4%. " * 30
HTML = f"""<h1>Ferries</h1><p>{PROSE}<p>It is <s>40</s> 55 m<sup>2</sup> at
    <ruby>亳<rt>bó</rt></ruby>.<ol start=3><li>Pay<li hidden>Wait</ol><input value=Ann>"""


def samples():
    """At least one file for each reader."""
    slides = pptx.Presentation()
    slides.slides.add_slide(slides.slide_layouts[1]).placeholders[1].text = PROSE
    book = '<package><item id="a" href="a.html"/><itemref idref="a"/></package>'
    container = '<container><rootfile full-path="book.opf"/></container>'
    files = {name: sample(name) for name in ("fees.doc", "fees.ppt", "lease.doc", "mill.xls")}
    files |= {
        "a.doc": doc("At \x13EQ \\o(\\s\\up 9(bó),亳)\x15.\r"),
        "a.docx": WRITERS["docx"](RandomSheet(0).grid),
        "a.eml": f"Subject: =?gb2312?B?6UY=?=\nContent-Type: text/html; charset=utf-8\n\n{HTML}",
        "a.epub": zipped({"META-INF/container.xml": container, "book.opf": book, "a.html": HTML}),
        "a.html": HTML,
        "a.json": '{"port": "Oslo", "ships": [{"name": "Tern", "tons": 1.50}, {"name": "Auk"}]}',
        "a.md": f"---\ndate: 2024-05-09\n---\n# Ferries\n\n~~Old~~ 10<sup>6</sup>. {PROSE}",
        "a.pdf": pdf(words("Fares rose.") + ruled([["Town", "Fare"], ["A", "5"], ["B", "7"]])),
        "a.pptx": saved(slides),
        "a.rtf": r"{\rtf1 It is {\b\*\cs7 not }{\strike 40}55 m{\super 2}.\par}",
        "a.txt": f"Effective 1 March 2024\n\n£5. {PROSE}".encode("cp1252"),
    }
    for seed in range(30):
        sheet = RandomSheet(seed)
        files[f"sheet{seed}.{sheet.suffix}"] = WRITERS[sheet.suffix](sheet.grid)
    return {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}


def output():
    """A digest of what is stored for each sample."""
    found = {}
    for name, data in samples().items():
        reading, datasets = read_with_tables(name, data)
        passages = [(passage.locator, passage.text) for passage in reading.passages]
        tables = [
            (table.model_dump(exclude={"grid"}), list(unpack(packed))) for table, packed in datasets
        ]
        about = (reading.source.title, reading.source.published, reading.note)
        found[name] = digest(json.dumps([about, passages, tables]), length=8)
    return found


def test_readers_store_what_they_stored_when_their_version_was_set():
    recorded, now = json.loads(RECORD.read_text()), output()
    assert recorded["version"] == READER_VERSION, __doc__
    changed = [name for name in now if now[name] != recorded["files"].get(name)]
    assert not changed, f"These are now read differently. {__doc__}"
    # Pictures are left out, since their text depends on the build of Tesseract.
    untried = set(documents._FORMATS) - {documents._READERS[Path(name).suffix] for name in now}
    assert untried == {"pictures.files"}


if __name__ == "__main__":
    earlier = json.loads(RECORD.read_text()) if RECORD.exists() else {"version": 0, "files": {}}
    files = output()
    is_same = all(files.get(name, old) == old for name, old in earlier["files"].items())
    if earlier["version"] >= READER_VERSION and not is_same:
        raise SystemExit("Raise READER_VERSION in masthead/reading/documents.py first.")
    RECORD.write_text(json.dumps({"version": READER_VERSION, "files": files}, indent=1) + "\n")
