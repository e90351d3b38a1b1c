"""Fills a grid of four facts from each of 60 contracts with a real model, and scores it.

With `--upstream`, the model is the chat server at that address. With `--score`, a `grid.json`
that was made in any way is scored. Its columns must be in the order of `COLUMNS`.
"""

import json
import re
import tempfile
import unicodedata
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

from benchmarks import data, harness
from masthead.grids.values import read_numbers

COLUMNS = {
    "party": "Parties (list): Who are the parties to the agreement?",
    "jurisdiction": "Governing law: Which state's or country's law governs the agreement?",
    "effective_date": "Effective date (date): On what date does the agreement take effect?",
    "term": "Term: For how long does the agreement last?",
}
_SHORT_FORMS = {"incorporated": "inc", "corporation": "corp", "limited": "ltd", "company": "co"}
_IGNORED = {"the", "and", "of", "state", "commonwealth"}
_ALIKE = 0.9


def spelling(name):
    """A name without its case, accents, punctuation and long forms."""
    plain = unicodedata.normalize("NFKD", name).lower().replace(".", "")
    words = (_SHORT_FORMS.get(word, word) for word in re.findall(r"[a-z\d]+", plain))
    return "".join(word for word in words if word not in _IGNORED)


def seconds(term):
    """The first length of time in a text, so that 24 months are 2 years."""
    amounts = (figure.amounts[0] for figure in read_numbers(term))
    return next((a.value * a.unit.factor for a in amounts if a.unit.dimension == "time"), None)


def is_same(field, given, gold):
    if field == "term":
        return seconds(given) is not None and seconds(given) == seconds(gold)
    if field == "effective_date":
        return given == gold
    return SequenceMatcher(None, spelling(given), spelling(gold)).ratio() >= _ALIKE


def score(grid, gold):
    """Counts by field. A disputed or unread cell gives no value, and so counts as a miss."""
    counts = {field: Counter() for field in COLUMNS}
    for row in grid["rows"]:
        for field, cell in zip(COLUMNS, row["cells"], strict=True):
            value, wanted = cell["value"], gold[row["name"]][field]
            given = value if isinstance(value, list) else [] if value is None else [str(value)]
            missed = list(wanted)
            for each in given:
                if match := next((w for w in missed if is_same(field, each, w)), None):
                    missed.remove(match)
            right = len(wanted) - len(missed)
            counts[field].update(right=right, given=len(given), wanted=len(wanted))
            counts[field].update(empty=not wanted, filled=bool(given and not wanted))
            if missed or right < len(given):
                print(f"{row['name']} {field}: {given or cell['status']}, not {wanted}")
    return counts | {"all": sum(counts.values(), Counter())}


def f1(count):
    return 2 * count["right"] / max(1, count["given"] + count["wanted"])


def filled(options, files):
    with (
        tempfile.TemporaryDirectory() as folder,
        harness.rig(harness.corpora(options.data)[:1], upstream=options.upstream) as rig,
        harness.installation(folder, rig.environment()) as masthead,
    ):
        named = [word for column in COLUMNS.values() for word in ("--column", column)]
        named += [word for file in files for word in ("--docs", file.absolute())]
        command = ["grid", *named, "--id", "contracts", "--out", options.out.absolute()]
        print(masthead(*command, timeout=7200, MASTHEAD_MODEL_TIMEOUT="3600").err)
    return options.out / "grid.json"


def main():
    parser = data.parser(__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--upstream", metavar="URL", help="such as http://127.0.0.1:8766/v1")
    source.add_argument("--score", metavar="FILE", type=Path)
    parser.add_argument("--first", type=int, help="use only so many contracts")
    parser.add_argument("--out", type=Path, default=Path("outputs/contracts"))
    options = parser.parse_args()
    gold = {row["file"]: row for row in data.rows(options.data / "contracts" / "gold.jsonl.gz")}
    files = [options.data / "contracts" / "files" / name for name in gold][: options.first]
    grid = json.loads((options.score or filled(options, files)).read_text())
    counts = score(grid, gold)
    data.show(
        ["Column", "F1", "Right", "Given", "Wanted", "Should be empty", "Of those, filled"],
        [
            [field, f1(c), c["right"], c["given"], c["wanted"], c["empty"], c["filled"]]
            for field, c in counts.items()
        ],
        {
            "f1": round(f1(counts["all"]), 3),
            "wrongly_filled": round(counts["all"]["filled"] / max(1, counts["all"]["empty"]), 3),
            **grid["usage"],
        },
    )


if __name__ == "__main__":
    main()
