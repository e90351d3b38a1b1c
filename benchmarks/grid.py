"""Fills a grid of 1,000 documents by 10 columns on the rig, and kills its worker and Temporal.

It is timed against a tenth of the rows, which nothing disturbs.
"""

import json
import math
import os
import random
import signal
import tempfile
import time

from benchmarks import data, harness
from benchmarks.kills import IN_FLIGHT_SECONDS

FACTS = {
    "Rent (number)": "The monthly rent comes to ${n:,}.",
    "Deposit (number)": "The refundable deposit comes to ${n:,}.",
    "Area (number)": "The floor area measures {n:,} in all.",
    "Spaces (number)": "The parking spaces count {n:,} in all.",
    "Start (date)": "The tenancy commences on March 5, {year}.",
    "Review (date)": "The next price review falls on 9 June {year}.",
    "Pets (yes/no)": "Domestic pets stay welcome in unit {n}.",
    "Uses (list)": "The permitted uses cover shop number {n}.",
    "Landlord": "The named landlord is Holding {n} Limited.",
    "Insurer": "The chosen insurer is Mutual {n} Limited.",
}
_CLAUSES = 12  # Of boilerplate between two facts. A lease then has about 2,500 tokens.


def write_leases(folder, rows):
    """Returns each file's rent."""
    folder.mkdir()
    rents = {}
    for row in range(rows):
        draw = random.Random(f"{rows} {row}")
        numbers = [draw.randrange(2100, 99_000) for _ in FACTS]
        paragraphs = [f"This is lease {row} of {rows} in the set."]
        for n, fact in zip(numbers, FACTS.values(), strict=True):
            paragraphs.append(fact.format(n=n, year=1990 + n % 40))
            clauses = range(n, n + _CLAUSES)
            paragraphs.append(
                " ".join(
                    f"Clause {k} binds both sides to act in good faith at all times."
                    for k in clauses
                )
            )
        rents[f"lease-{row:05}.txt"] = numbers[0]
        (folder / f"lease-{row:05}.txt").write_text("\n\n".join(paragraphs))
    return rents


def fill(masthead, rig, rows, victims=()):
    run_id, kills = f"rows-{rows}", []
    rents = write_leases(masthead.folder / run_id, rows)
    command = ["grid", "--id", run_id, "--docs", run_id]
    for name, fact in FACTS.items():
        command += ["--column", f"{name}: {' '.join(fact.split()[:3])}?"]
    rig.reset()
    started = time.monotonic()
    with (masthead.folder / "log").open("w") as log, masthead.start(*command, stderr=log) as cli:
        for turn, victim in enumerate(victims, 1):
            while (
                len(rig.requests("chat")) < rows * turn / (len(victims) + 1) and cli.poll() is None
            ):
                time.sleep(1)
            kills.append(rig.ledger()["now"])
            os.kill(masthead.stack.running()[victim], signal.SIGKILL)
        cli.communicate()
    seconds = time.monotonic() - started
    assert cli.returncode == 0, (masthead.folder / "log").read_text()
    grid = json.loads((masthead.folder / "outputs" / run_id / "grid.json").read_text())
    sizes = [
        sum(event.ByteSize() for event in h.events)
        for h in masthead.histories(of=run_id, sealed=True)
    ]
    return {
        "rows": rows,
        "seconds": round(seconds, 1),
        "found": sum(cell["status"] == "found" for row in grid["rows"] for cell in row["cells"]),
        "right_rents": sum(row["cells"][0]["value"] == rents[row["name"]] for row in grid["rows"]),
        "calls": len(rig.requests("chat", "cell")),
        "answered_repeated": answered_and_repeated(rig, kills),
        "repeated": rig.repeated(),
        "largest_history_kb": max(sizes) // 1000,
    }


def answered_and_repeated(rig, kills):
    """The repeats of calls whose replies were not still on their way to Postgres at a kill."""
    last, count = {}, 0
    for request in rig.requests("chat"):
        if earlier := last.get(request["hash"]):
            gap = min((kill - earlier["end"] for kill in kills), key=abs, default=math.inf)
            print(f"A call was repeated whose reply ended {gap:.2f} s before a kill.")
            count += abs(gap) >= IN_FLIGHT_SECONDS
        last[request["hash"]] = request
    return count


def main():
    parser = data.parser(__doc__)
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--time-scale", type=float, default=1.0)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        harness.rig(harness.corpora(options.data)[:1], time_scale=options.time_scale) as rig,
        harness.installation(folder, rig.environment()) as masthead,
    ):
        fill(masthead, rig, 1)  # So that neither is timed with the start of the services.
        small = fill(masthead, rig, options.rows // 10)
        large = fill(masthead, rig, options.rows, ("worker", "temporal"))
    data.show(
        [name.replace("_", " ").capitalize() for name in large],
        [list(small.values()), list(large.values())],
        large | {"times_as_long": round(large["seconds"] / small["seconds"], 1)},
    )


if __name__ == "__main__":
    main()
