"""Searches and pages that an earlier release recorded must be found again, and not paid twice."""

import json

import psycopg
import pytest

from activities.registry import HANDLERS
from masthead.models.outline import Outline
from tests.upgrades.releases import RELEASES, histories, saved

BY_NAME = {task.activity: task for task in HANDLERS}


def scheduled(release):
    """Each activity of the saved histories: its name, its input and its result, if it had one."""
    for history in histories(release):
        results = {
            done.scheduled_event_id: json.loads(done.result.payloads[0].data)
            for event in history.events
            if (done := event.activity_task_completed_event_attributes).scheduled_event_id
        }
        for event in history.events:
            if name := (asked := event.activity_task_scheduled_event_attributes).activity_type.name:
                yield name, json.loads(asked.input.payloads[0].data), results.get(event.event_id)


@pytest.mark.parametrize("release", RELEASES)
def test_each_recorded_step_is_found_again_under_its_key(release, database_url):
    with psycopg.connect(database_url) as connection:
        connection.execute(saved(release, "database.sql.gz"))
        outlines = dict(connection.execute("SELECT id, outline FROM public.runs").fetchall())
        recorded = set(
            connection.execute(
                "SELECT run_id, key FROM public.records JOIN public.steps USING (run_id, key) "
                "WHERE task IN ('Search', 'Fetch')"
            )
        )

    tasks = [
        BY_NAME[name].model_validate(asked | {"part": None})
        for name, asked, _ in scheduled(release)
        if name in ("Search", "Fetch")
    ]
    keys = {
        (task.run_id, task.record_key(Outline.model_validate(outlines[task.run_id])))
        for task in tasks
        if outlines.get(task.run_id)
    }

    assert len(recorded) > 20
    assert recorded - keys == set()
