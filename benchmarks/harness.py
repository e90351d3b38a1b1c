"""Runs the real command against the rig, for benchmarks and for tests."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg
from temporalio.api.common.v1 import Payload
from temporalio.client import Client

from activities.temporal import codec, executions, schedules
from benchmarks import data
from masthead import folders, sealing
from starter.services.stack import Stack

ROOT = Path(__file__).parent.parent
RESPONDER = f"{ROOT / 'benchmarks' / 'responder.py'}:respond"
# Only these come from the caller's environment, so that no real key or server is ever used.
_INHERITED = ("PATH", "HOME", "LANG", "TMPDIR", "HF_", "SSL_", "REQUESTS_CA", "CURL_CA")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.05)
    return value


@dataclass
class Rig:
    url: str

    def _call(self, path, body=None):
        sent = None if body is None else json.dumps(body).encode()
        with urllib.request.urlopen(self.url + path, sent, timeout=60) as response:
            return json.load(response)

    def is_up(self):
        try:
            return bool(self.ledger())
        except OSError:
            return False

    def ledger(self):
        return self._call("/_ledger")

    def requests(self, kind, label=None):
        """Those that were answered."""
        answered = [r for r in self.ledger()["requests"] if (r["kind"], r["status"]) == (kind, 200)]
        return [request for request in answered if label in (None, request["label"])]

    def repeated(self):
        return sum(t["repeated"] for kind, t in self.ledger()["totals"].items() if kind != "robots")

    def reset(self):
        self._call("/_reset", {})

    def faults(self, **settings):
        self._call("/_faults", settings)

    def environment(self):
        return {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": "sk-rig-0123456789abcdef",
            "FAST_LLM": "openai:gpt-6-luna",
            "SMART_LLM": "openai:gpt-6.1-terra",
            "EMBEDDING": "openai:text-embedding-3-small",
            "RETRIEVER": "tavily",
            "TAVILY_BASE_URL": self.url,
            "TAVILY_API_KEY": "tvly-rig-0123456789abcdef",
            "MASTHEAD_ALLOW_HOSTS": "127.0.0.1",
        }


@contextmanager
def rig(docs, *, time_scale=1.0, responder=RESPONDER, upstream=None, port=None):
    port = port or free_port()
    command = [sys.executable, "-m", "benchmarks.rig", "--port", str(port)]
    command += ["--time-scale", str(time_scale), "--docs", *map(str, docs)]
    command += ["--upstream", upstream] if upstream else ["--responder", responder]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL) as process:
        try:
            served = Rig(f"http://127.0.0.1:{port}")
            wait_for(served.is_up, "the rig")
            yield served
        finally:
            process.terminate()


@dataclass
class Result:
    code: int
    out: str
    err: str
    seconds: float

    @property
    def json(self):
        return json.loads(self.out)


class Installation:
    """One home, and a working folder in which commands are typed."""

    def __init__(self, folder, settings=()):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.home = self.folder / "home"
        self.environment = {k: v for k, v in os.environ.items() if k.startswith(_INHERITED)}
        self.environment |= {
            "MASTHEAD_HOME": str(self.home),
            "MASTHEAD_CACHE": str(folders.cache()),
            "PYTHONPATH": str(ROOT),
            **dict(settings),
        }

    def start(
        self, *arguments, cwd=None, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **settings
    ):
        return subprocess.Popen(
            [Path(sys.executable).with_name("masthead"), *map(str, arguments)],
            cwd=cwd or self.folder,
            env=self.environment | settings,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            text=True,
        )

    def __call__(self, *arguments, timeout=300, **settings):
        started = time.monotonic()
        with self.start(*arguments, **settings) as process:
            try:
                out, err = process.communicate(timeout=timeout)
            finally:
                process.kill()
        return Result(process.returncode, out, err, time.monotonic() - started)

    def report(self, run_id):
        return json.loads((self.folder / "outputs" / run_id / "report.json").read_text())

    @property
    def stack(self):
        return Stack(self.environment, say=lambda _: None)

    def sql(self, query, *parameters):
        with psycopg.connect(self.stack.ensure_database(), autocommit=True) as connection:
            cursor = connection.execute(query, parameters or None)
            return cursor.fetchall() if cursor.description else []

    def tables(self):
        listed = self.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        return [table for (table,) in listed]

    @property
    def key(self):
        """None if the Temporal is not this home's own."""
        return sealing.key_for(self.stack.addresses().temporal, self.home)

    def temporal(self, action):
        """Act with the owner's client."""

        async def connected():
            address, converter = (
                self.stack.addresses().temporal,
                codec.converter(self.key, "client"),
            )
            return await action(await Client.connect(address, data_converter=converter))

        return asyncio.run(connected())

    handle = staticmethod(executions.handle)

    def histories(self, query=None, *, of=None, sealed=False):
        """`of` names a run, with all its children. Payloads are opened, as the owner sees them."""

        async def fetch(client):
            prefix = of and f"WorkflowId STARTS_WITH '{executions.workflow_id(client, of)}'"
            listed = client.list_workflows(" AND ".join(filter(None, [prefix, query])))
            return [history async for history in listed.map_histories()]

        found, key = self.temporal(fetch), self.key
        for event in (e for history in found for e in history.events if key and not sealed):
            _unseal(event, key)
        return found

    def refresh_now(self, run_id):
        """As if one more interval of the run's schedule had passed."""
        earlier = "since - seconds * interval '1 second'"
        self.sql(f"UPDATE schedules SET since = {earlier} WHERE run_id = %s", run_id)
        self.temporal(lambda c: c.get_schedule_handle(schedules.id_of(c, run_id)).trigger())


def _unseal(message, key):
    if isinstance(message, Payload):
        if opened := key.open(codec.parcel_of(message)):
            message.CopyFrom(Payload(metadata=opened.content.metadata, data=opened.content.data))
        return
    for field, value in message.ListFields():
        if field.message_type and not field.message_type.GetOptions().map_entry:
            for inner in value if field.is_repeated else [value]:
                _unseal(inner, key)


@contextmanager
def installation(folder, settings=()):
    masthead = Installation(folder, settings)
    try:
        yield masthead
    finally:
        masthead.stack.down()


class Server:
    """`masthead serve`, which can be killed and started again at the same address."""

    def __init__(self, masthead):
        self.masthead = masthead
        self._port = free_port()
        self.url = f"http://127.0.0.1:{self._port}"

    def start(self):
        with (self.masthead.folder / "serve.log").open("a") as log:
            self.process = self.masthead.start("serve", "--port", self._port, stderr=log)
        self.link = self.process.stdout.readline().strip()
        assert self.link.startswith(self.url), (self.masthead.folder / "serve.log").read_text()
        self.headers = {"Authorization": f"Bearer {self.link.partition('token=')[2]}"}

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()


def is_whole(report, sections):
    body = [section for section in report["sections"] if section["role"] == "body"]
    framed = len(report["sections"]) == len(body) + 2
    return (
        report["status"] == "complete" and len(body) == sections and framed and not report["gaps"]
    )


def corpora(folder):
    return [folder / name / "docs.jsonl.gz" for name in ("web_wiki_en", "web_expertqa")]


def quiet(masthead, seconds=120):
    """Wait until no workflow is open, since a run reflects after its command has returned."""

    async def wait(client):
        running = "ExecutionStatus = 'Running' AND WorkflowType = 'Reflection'"
        await asyncio.sleep(0.3)
        while (await client.count_workflows(running)).count:
            await asyncio.sleep(0.2)

    masthead.temporal(lambda client: asyncio.wait_for(wait(client), seconds))


def peak_megabytes(pid):
    """The most resident memory that a process has ever had. Linux only."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) // 1024


def show_trials(results):
    described = (", ".join(f"{k} {v}" for k, v in found.items()) for found in results.values())
    data.show(["Trial", "Result"], list(zip(results, described, strict=True)), results)
