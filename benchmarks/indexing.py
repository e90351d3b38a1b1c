"""Times `library add` on a long table, long PDFs, files that defeat their parser, and many files.

Memory is the peak of the command, the worker and its parsers together. Linux only.
"""

import random
import tempfile
import threading
import zlib
from collections import Counter
from datetime import date, timedelta
from itertools import cycle
from pathlib import Path

import psutil
import pypdfium2

from benchmarks import data, harness

CORPUS = "web_expertqa/docs.jsonl.gz"
ROWS = 200_000
FOLDER = 200
REGIONS = ("North", "South", "East", "West", "Central")
PRODUCTS = ("Heat pump", "Boiler", "Radiator", "Thermostat", "Water tank", "Solar panel")


def write_orders(path, rows=ROWS):
    """Returns the right sum for each region, in cents."""
    draw, sums = random.Random(1), Counter()
    with path.open("w") as file:
        file.write("Order,Date,Region,Product,Customer,Units,Amount\n")
        for n in range(1, rows + 1):
            day = date(2024, 1, 1) + timedelta(draw.randrange(366))
            region, cents = draw.choice(REGIONS), draw.randrange(500, 900_000)
            sums[region] += cents
            file.write(
                f"A{n:06},{day},{region},{draw.choice(PRODUCTS)},Customer {draw.randrange(9000)},"
                f'{draw.randrange(1, 20)},"${cents / 100:,.2f}"\n'
            )
    return sums


def costly_pdf(form, times):
    """One page that draws the same form many times."""
    packed, page = zlib.compress(form), b"/X Do " * times
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Count 1 /Kids [3 0 R] >>",
        b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 800 800] /Contents 4 0 R "
        b"/Resources << /XObject << /X 5 0 R >> >> >>",
        b"<< /Length %d >>\nstream\n%b\nendstream" % (len(page), page),
        b"<< /Subtype /Form /BBox [0 0 9 9] /Resources << >> /Filter /FlateDecode /Length %d >>"
        b"\nstream\n%b\nendstream" % (len(packed), packed),
    ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer\n<< /Root 1 0 R >>\n%%EOF"


def write_notes(folder, count, sets):
    """Articles, and one small table in ten. No two passages are alike."""
    texts = [row["text"] for row in data.rows(sets / CORPUS)]
    folder.mkdir()
    for n in range(count):
        if n % 10:
            paragraphs = texts[n % len(texts)][:4000].split("\n")
            text = "\n\n".join(f"{line} ({folder.name} {n})" for line in paragraphs if line)
            (folder / f"note {n}.md").write_text(text)
        else:
            write_orders(folder / f"orders {n}.csv", rows=30 + n % 7)
    return folder


def cpu_seconds(masthead):
    """Of all the services and finished commands so far. A busy machine changes it little."""
    services = masthead("doctor", "--json").json["services"].values()
    tops = [psutil.Process(service["pid"]) for service in services]
    family = [member for top in tops for member in (top, *top.children(recursive=True))]
    return sum(sum(p.cpu_times()[:4]) for p in family) + sum(psutil.Process().cpu_times()[2:4])


def added(masthead, path):
    """The command's result, and the peak of memory in MB."""
    worker = psutil.Process(masthead("doctor", "--json").json["services"]["worker"]["pid"])
    peak, done = 0, threading.Event()

    def watch():
        nonlocal peak
        while not done.wait(0.1):
            try:
                command = [p for p in psutil.Process().children() if "library" in p.cmdline()]
                family = [*command, worker, *worker.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family) // 10**6)
            except psutil.Error:
                continue

    threading.Thread(target=watch, daemon=True).start()
    result = masthead("library", "add", path, "--project", path.stem, "--json", timeout=3600)
    done.set()
    if result.code or not worker.is_running():
        raise SystemExit(f"Adding {path.name} failed: {result.err}")
    return result, peak


def long_table(masthead, _):
    path = masthead.folder / "orders.csv"
    right = write_orders(path)
    before = cpu_seconds(masthead)
    result, peak = added(masthead, path)
    spent = cpu_seconds(masthead) - before
    sql = "SELECT region, sum(amount) FROM orders GROUP BY region"
    answer = masthead("library", "query", sql, "--project", "orders", "--json")
    return {
        "seconds": round(result.seconds, 1),
        "cpu_seconds": round(spent, 1),
        "peak_mb": peak,
        "passages": result.json["passages"],
        "embedded": masthead.sql("SELECT count(*) FROM vectors")[0][0],
        "query_seconds": round(answer.seconds, 1),
        "sums_right": dict(answer.json["rows"]) == {r: cents / 100 for r, cents in right.items()},
    }


def bad_files(masthead, sets):
    folder = write_notes(masthead.folder / "mixed", 20, sets)
    (folder / "hangs.pdf").write_bytes(costly_pdf(b"q Q " * 2_000_000, 100_000))
    (folder / "hoards.pdf").write_bytes(costly_pdf(b"0 0 1 1 re f " * 100_000, 100_000))
    result, peak = added(masthead, folder)
    return {
        "seconds": round(result.seconds, 1),
        "peak_mb": peak,
        "indexed": result.json["indexed"],
        **{file["name"]: file["reason"] for file in result.json["skipped"]},
    }


def folder_of(count):
    def trial(masthead, sets):
        result, peak = added(masthead, write_notes(masthead.folder / "notes", count, sets))
        indexed = result.json["indexed"]
        return {"seconds": round(result.seconds, 1), "peak_mb": peak, "indexed": indexed}

    return trial


def annual_report(pages):
    def trial(masthead, sets):
        """The filings are joined into one PDF, and begin again if they have too few pages."""
        filings = sorted((sets / "filings/files").glob("*.pdf"))
        report, path = pypdfium2.PdfDocument.new(), masthead.folder / "annual.pdf"
        for filing in map(pypdfium2.PdfDocument, cycle(filings)):
            report.import_pages(filing, list(range(min(len(filing), pages - len(report)))))
            if len(report) == pages:
                break
        report.save(path)
        before = cpu_seconds(masthead)
        result, peak = added(masthead, path)
        return {
            "seconds": round(result.seconds, 1),
            "cpu_seconds": round(cpu_seconds(masthead) - before, 1),
            "peak_mb": peak,
            "passages": result.json["passages"],
            "embedded": masthead.sql("SELECT count(*) FROM vectors")[0][0],
        }

    return trial


TRIALS = {
    "annual_report": annual_report(300),
    "tenfold_report": annual_report(3000),
    "long_table": long_table,
    "bad_files": bad_files,
    "folder": folder_of(FOLDER),
    "tenfold_folder": folder_of(10 * FOLDER),
}


def main():
    options = data.parser(__doc__)
    options.add_argument("--only", nargs="+", choices=TRIALS, default=list(TRIALS))
    arguments = options.parse_args()
    results = {}
    with harness.rig([(arguments.data / CORPUS).resolve()]) as rig:
        for name in arguments.only:
            with (
                tempfile.TemporaryDirectory() as folder,
                harness.installation(Path(folder), rig.environment()) as masthead,
            ):
                masthead("up")
                results[name] = TRIALS[name](masthead, arguments.data)
    harness.show_trials(results)


if __name__ == "__main__":
    main()
