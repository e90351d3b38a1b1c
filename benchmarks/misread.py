"""Whether files that other readers get wrong are read as they look, and how well a scan is read."""

import json
import os
import re
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks import data
from benchmarks.extraction import token_f1
from masthead import programs
from masthead.errors import Unreadable
from masthead.models.evidence import Reading
from masthead.reading.documents import read_document
from masthead.reading.web.fetched import Fetched
from masthead.reading.web.pages import read_page


def as_page(name: str, content: bytes) -> Reading:
    return read_page(Fetched(f"https://example.com/{name}", "text/html", content))


def faults(case: dict, content: bytes, read: Callable[[str, bytes], Reading]) -> list[str]:
    """Every passage counts, so nothing wrong can hide behind a search's ranking."""
    try:
        text = "\n".join(passage.text for passage in read(case["file"], content).passages)
    except Unreadable as error:
        return [f"refused: {error}"]
    missing = [f"lacks {one}" for one in case["must_match"] if not re.search(one, text)]
    return missing + [f"has {one}" for one in case["must_not_match"] if re.search(one, text)]


def main() -> None:
    folder = data.parser(__doc__).parse_args().data
    table = []
    for cases, read in (("cases.jsonl", read_document), ("pages/cases.jsonl", as_page)):
        lines = (folder / "misread" / cases).read_text(encoding="utf-8").splitlines()
        for case in map(json.loads, filter(None, lines)):
            places = (folder / "misread" / part / case["file"] for part in ("files", "pages"))
            path = next(filter(Path.exists, places))
            # A page may be listed among the files too, and is then read as a saved file.
            found = faults(case, path.read_bytes(), read)
            name = f"{case['file']} (fetched)" if read is as_page else case["file"]
            table.append((name, case["right"], "; ".join(found) or "right"))
    summary = {"passed": sum(row[2] == "right" for row in table), "files": len(table)}

    scan = folder / "documents/files/scanned_brochure.pdf"
    if scan.is_file():
        programs.ensure("tesseract")
        started, used = time.monotonic(), sum(os.times()[:4])
        passages = read_document(scan.name, scan.read_bytes()).passages
        pages = len({passage.locator for passage in passages})
        seconds, cpu = (time.monotonic() - started) / pages, (sum(os.times()[:4]) - used) / pages
        gold = scan.with_suffix(".txt").read_text(encoding="utf-8")
        score = token_f1("\n".join(passage.text for passage in passages), gold)
        table.append(
            (scan.name, "its text", f"F1 {score:.3f}, {seconds:.1f} s a page ({cpu:.1f} s of CPU)")
        )
        summary |= {"scan_f1": round(score, 4), "scan_seconds_a_page": round(seconds, 1)}
    data.show(("File", "Right reading", "Result"), table, summary)


if __name__ == "__main__":
    main()
