"""What each release saved."""

import gzip
import json

from temporalio.client import WorkflowHistory

from tests.upgrades.record import SAVED

RELEASES = sorted(path.name for path in SAVED.iterdir())


def saved(release, name):
    return gzip.decompress((SAVED / release / name).read_bytes()).decode()


def histories(release):
    files = ("histories.json.gz", "mishaps.json.gz")
    found = [each for name in files for each in json.loads(saved(release, name))]
    return [WorkflowHistory.from_json(each["id"], each["history"]) for each in found]
