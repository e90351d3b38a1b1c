"""The embedded services serve only their owner.

The stranger has the plain `temporal` client and no key. Under root, it is the account `nobody`.
"""

import asyncio
import base64
import json
import os
import re
import shlex
import subprocess

import httpx
import pytest
from google.protobuf.json_format import ParseDict
from temporalio.api.common.v1 import Payload
from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.common import RawValue

from benchmarks import harness
from tests.runs import forking
from tests.runs.replaying import replay
from tests.runs.world import TOPIC

QUESTION = f"Should Quillfeather acquire the {TOPIC} ferry?"
WORDS = re.compile(rb"quillfeather|acquire|verna|ferry|origins", re.I)
SIZE = ["--sections", 1, "--words", 120, "--format", "md", "--json"]


@pytest.fixture
def masthead(tmp_path, world):
    """A home of its own, so that everything in its Temporal is this test's."""
    masthead = forking.Installation(tmp_path, world.environment())
    yield masthead
    masthead.stack.down()


def temporal(masthead, *arguments, owner=None):
    """`owner` holds the settings that `masthead client` printed. Without them it is a stranger."""
    environment = {"TEMPORAL_ADDRESS": masthead.stack.addresses().temporal, "HOME": "/"}
    account = "nobody" if os.geteuid() == 0 and not owner else None
    with (masthead.home / "services" / "temporal").open("rb") as program:
        return subprocess.run(
            # `nobody` cannot enter the folder that the program is in.
            [
                f"/proc/self/fd/{program.fileno()}" if account else program.name,
                *map(str, arguments),
            ],
            pass_fds=[program.fileno()],
            user=account,
            cwd="/",
            env=environment | (owner or {}),
            capture_output=True,
            timeout=120,
        )


def listed(masthead, *arguments):
    return json.loads(temporal(masthead, *arguments, "--output", "json").stdout or "[]")


def events(masthead, execution):
    ids = ["--workflow-id", execution["workflowId"], "--run-id", execution["runId"]]
    return listed(masthead, "workflow", "show", *ids)["events"]


def payloads(node):
    if isinstance(node, dict) and "metadata" in node:
        yield node
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from payloads(child)


def as_input(payload):
    metadata = (f"{k}={base64.b64decode(v).decode()}" for k, v in payload["metadata"].items())
    return ["--input", payload["data"], "--input-base64", *(f"--input-meta={m}" for m in metadata)]


async def signal_with(masthead, id, copies):
    """By a client with no key, which is quicker than a command for each."""
    handle = (await Client.connect(masthead.stack.addresses().temporal)).get_workflow_handle(id)
    for copy in copies:
        for name in ("approve", "resume"):
            await handle.signal(name, RawValue(ParseDict(copy, Payload())))


def all_that_a_stranger_reads(masthead):
    schedulers = ["--query", "TemporalNamespaceDivision = 'TemporalScheduler'"]
    found = listed(masthead, "workflow", "list") + listed(masthead, "workflow", "list", *schedulers)
    found += [events(masthead, each["execution"]) for each in found]
    found += [listed(masthead, "schedule", "list")]
    contents = [base64.b64decode(each.get("data", "")) for each in payloads(found)]
    assert len(contents) > 50
    # Base64 spells any short word now and then, so what it stands for is searched instead.
    return re.sub(r'"data": "[^"]*"', "", json.dumps(found)).encode() + b"".join(contents)


def test_another_account_reads_nothing_and_starts_no_paid_work(masthead, world):
    def spoil_the_key(reply, user):
        world.faults(rates={"chat": {"401": 1}})
        return reply

    def stranger(*arguments):
        return temporal(masthead, *arguments, "--workflow-id", id)

    def send_copies():
        """Every payload that was ever sealed for this workflow, as each signal."""
        runs = listed(masthead, "workflow", "list", "--query", f"WorkflowId = '{id}'")
        seen = payloads([events(masthead, each["execution"]) for each in runs])
        mine = base64.b64encode(f"workflow {id}".encode()).decode()
        copies = {p["data"]: p for p in seen if p["metadata"].get("for") == mine}
        assert stranger("workflow", "signal", "--name", "resume").returncode == 0
        assert stranger("workflow", "signal", "--name", "approve", "--input", "{}").returncode == 0
        asyncio.run(signal_with(masthead, id, copies.values()))
        for given in ([], as_input([*copies.values()][-1])):
            refused = stranger("workflow", "update", "execute", "--name", "resume", *given)
            assert b"only what its owner has sealed" in refused.stderr

    def ends_without_work(*start):
        assert stranger(*start).returncode == 0
        harness.wait_for(lambda: status() == WorkflowExecutionStatus.FAILED, "the copy to fail", 30)

    def status():
        return masthead.temporal(lambda client: client.get_workflow_handle(id).describe()).status

    def spent():
        return len(world.ledger()["requests"])

    run_id = masthead("run", QUESTION, "--approve", "--project", "acquire", *SIZE).json["run_id"]
    id = masthead.key.workflow_id(run_id)
    assert "quillfeather" in run_id
    send_copies()
    assert masthead("status", run_id, "--json").json["status"] == "awaiting_approval"

    world.script["draft"] = spoil_the_key
    assert masthead("approve", run_id).code == masthead("resume", run_id).code == 4
    harness.wait_for(
        lambda: not masthead.sql("SELECT 1 FROM steps WHERE state = 'running'"), "calm"
    )
    world.script.clear()
    world.faults()
    before = spent()
    send_copies()
    assert masthead("status", run_id, "--json").json["status"] == "parked"

    assert replay(masthead) == {"ChiefEditor", "Section", "Prefetch"}

    # What a stranger can still do is to stop the run. Its unfinished work must stay undone.
    history = listed(masthead, "workflow", "show", "--workflow-id", id)["events"]
    assert stranger("workflow", "terminate").returncode == 0
    sealed = history[0]["workflowExecutionStartedEventAttributes"]["input"]["payloads"][0]
    start = ["workflow", "start", "--type", "ChiefEditor", "--task-queue", "masthead"]
    ends_without_work("workflow", "reset", "--type", "FirstWorkflowTask", "--reason", "test")
    ends_without_work(*start, *as_input(sealed))
    ends_without_work(*start, "--input", json.dumps({"question": "Why?"}))
    elsewhere = ["workflow", "execute", *start[2:], "--workflow-id", "other", *as_input(sealed)]
    assert b"only what its owner has sealed" in temporal(masthead, *elsewhere).stdout
    assert spent() == before

    assert masthead("resume", run_id).code == 0
    assert masthead("ask", run_id, f"Who ran the ferry on {TOPIC}?").code == 0
    assert masthead("refresh", run_id, "--every", "7d").code == 0
    harness.quiet(masthead)
    before = spent()
    temporal(masthead, "schedule", "trigger", "--schedule-id", f"refresh/{id}")
    refused = "WorkflowType = 'Refresh' AND ExecutionStatus = 'Failed'"
    harness.wait_for(lambda: masthead.histories(refused), "the early refresh to fail", 30)
    assert spent() == before
    assert not WORDS.findall(all_that_a_stranger_reads(masthead))

    the_ui_answers_only_the_owner(masthead, sealed)
    the_owner_starts_a_run_from_another_client(masthead)


def the_ui_answers_only_the_owner(masthead, sealed):
    link = masthead("ui").out.strip()
    site, listing = link.partition("/?")[0], "/api/v1/namespaces/default/workflows"
    with httpx.Client(base_url=site, trust_env=False) as browser:

        def decode(**headers):
            return browser.post("/codec/decode", json={"payloads": [sealed]}, headers=headers)

        assert browser.get(listing).status_code == decode().status_code == 401
        assert browser.get("/?token=wrong").status_code == 401
        browser.get(link)
        assert browser.get(listing).json()["executions"]
        assert QUESTION.encode() in base64.b64decode(decode().json()["payloads"][0]["data"])
        assert browser.get(listing, headers={"Host": "rebound.example"}).status_code == 403
        assert decode(Origin="http://127.0.0.1:1").status_code == 403


def the_owner_starts_a_run_from_another_client(masthead):
    exports = shlex.split(masthead("client", "lake-verna").out, comments=True)
    owner = dict(word.split("=", 1) for word in exports if word != "export")
    brief = {"run_id": "lake-verna", "question": TOPIC, "sections": 1, "formats": ["md"]}
    start = ["workflow", "execute", "--type", "ChiefEditor", "--task-queue", "masthead"]
    start += ["--workflow-id", owner["WORKFLOW_ID"], "--input", json.dumps(brief)]

    assert b'"status":"complete"' in temporal(masthead, *start, owner=owner).stdout
    assert masthead("export", "lake-verna").code == 0
