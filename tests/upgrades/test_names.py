"""The names that Temporal and Postgres have stored. Add to them freely, and never change one."""

import json

import psycopg
import pytest
from temporalio import workflow

from activities.registry import HANDLERS
from masthead.agents.roster import queue_of
from masthead.models.outline import Outline
from tests.upgrades.releases import RELEASES, histories, saved
from workflows.registry import WORKFLOWS

SIGNALS = {
    "ChiefEditor": {"resume", "approve", "deliver"},
    "Section": {"deliver"},
    "Prefetch": set(),
    "Reflection": set(),
    "IndexLibrary": set(),
    "Ask": set(),
    "Refresh": set(),
    "Upkeep": set(),
}
# By queue, each task with the fields that it has beside those of its base class.
TASKS = {
    "masthead": {
        "OpenRun": "brief",
        "Consult": "",
        "NextEdition": "",
        "Log": "envelopes status message nudge",
        "ProposeOutline": "outline",
        "AdoptOutline": "outline edited",
        "CloseRun": "status message version question failed_formats envelopes",
        "FindStale": "draft before after",
        "Assemble": "results",
        "ComposeAnswer": "result",
    },
    "masthead-search": {
        "Search": "query engines results lane",
        "ProbeEngines": "",
    },
    "masthead-read": {
        "Fetch": "url tries",
        "UseTool": "action",
        "ListUnread": "collection",
        "ReadDocument": "document name",
    },
    "masthead-rank": {
        "Embed": "pool",
        "Rank": "pool shortlist independent_of",
        "EmbedDocuments": "collection model",
    },
    "masthead-plan": {
        "PlanReport": "snippets passages previous feedback",
        "ChooseTools": "turn passages leads tried",
    },
    "masthead-write": {
        "Distil": "passages",
        "Write": "passages notes builds_on earlier",
        "Frame": "findings",
        "Revise": "draft objections independent",
    },
    "masthead-review": {
        "CheckFacts": "draft",
        "Review": "draft member earlier",
        "Arbitrate": "draft votes searched independent",
    },
    "masthead-publish": {
        "Publish": "version format",
        "WarmPress": "",
    },
    "masthead-remember": {
        "Recall": "",
        "NoteFeedback": "feedback",
        "Remember": "version",
        "Reflect": "status",
        "Tidy": "",
    },
}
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


def test_workflows_and_their_signals():
    defined = {d.name: set(d.signals) for d in map(workflow._Definition.must_from_class, WORKFLOWS)}

    assert len(SIGNALS) == 8
    for name, signals in SIGNALS.items():
        assert signals <= defined[name]


def test_tasks_their_queues_and_their_fields():
    assert sum(map(len, TASKS.values())) >= 35
    assert len(BY_NAME) == len(HANDLERS), "Two tasks share a name."
    for queue, tasks in TASKS.items():
        for name, fields in tasks.items():
            assert queue_of(BY_NAME[name].capability) == queue
            assert {"run_id", "edition", "part", *fields.split()} <= set(BY_NAME[name].model_fields)


@pytest.mark.parametrize("release", RELEASES)
def test_no_field_of_a_saved_input_or_result_is_dropped(release):
    for name, asked, result in scheduled(release):
        assert set(asked) <= set(BY_NAME[name].model_fields), name
        assert set(result or ()) <= set(BY_NAME[name].result_type().model_fields), name


@pytest.mark.parametrize("release", RELEASES)
def test_each_recorded_step_is_found_again_under_its_key(release, database_url):
    with psycopg.connect(database_url) as connection:
        connection.execute(saved(release, "database.sql.gz"))
        outlines = dict(connection.execute("SELECT id, outline FROM public.runs").fetchall())
        recorded = set(
            connection.execute(
                "SELECT run_id, key FROM public.records JOIN public.steps USING (run_id, key)"
            )
        )

    tasks = [BY_NAME[name].model_validate(asked) for name, asked, _ in scheduled(release)]
    keys = {
        (task.run_id, task.record_key(Outline.model_validate(outlines[task.run_id])))
        for task in tasks
        if outlines.get(task.run_id)
    }

    assert len(recorded) > 100
    assert recorded - keys == set()
