"""What each release saved."""

import gzip
import json

from temporalio.client import WorkflowHistory

from tests.upgrades.record import SAVED

RELEASES = sorted(path.name for path in SAVED.iterdir())


def saved(release, name):
    return gzip.decompress((SAVED / release / name).read_bytes()).decode()


def exported_reports(release, connection):
    """`report.json` of each version. Releases before 0.3.0 stored that very file."""
    if release in RELEASES[:2]:
        return [record for (record,) in connection.execute("SELECT report FROM public.reports")]
    return json.loads(saved(release, "exports.json.gz"))["reports"]


def histories(release):
    found = json.loads(saved(release, "histories.json.gz"))
    return [WorkflowHistory.from_json(each["id"], each["history"]) for each in found]
