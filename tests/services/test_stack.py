import asyncio
import json
import os
import subprocess
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client

from masthead.errors import InputError, MastheadError
from starter.services.stack import Addresses, Stack
from tests.services.waiting import ended, eventually

ELSEWHERE = Addresses("127.0.0.1:1", "default", "postgresql://127.0.0.1:1/none", None)


def command(environment, call):
    """Another command that uses the same home."""
    code = "import os; from starter.services.stack import Stack; s = Stack(os.environ, id); "
    return subprocess.Popen(
        [sys.executable, "-P", "-c", code + call], env=environment, stdout=subprocess.PIPE
    )


def query(url, sql):
    with psycopg.connect(url) as connection:
        return connection.execute(sql).fetchone()[0]


async def test_runs_are_kept_90_days_and_can_be_filtered_by_project_and_state(servers):
    client = await Client.connect(servers.temporal, namespace=servers.namespace)
    request = DescribeNamespaceRequest(namespace=servers.namespace)
    config = (await client.workflow_service.describe_namespace(request)).config
    assert config.workflow_execution_retention_ttl.ToTimedelta() == timedelta(days=90)
    found = await client.count_workflows("MastheadProject = 'none' AND MastheadState = 'none'")
    assert found.count == 0


def test_postgres_has_pgvector_and_wants_its_password(database_url):
    with psycopg.connect(database_url) as connection:
        connection.execute("CREATE EXTENSION vector")
    assert query(database_url, "SELECT '[3,4]'::vector <-> '[0,0]'") == 5
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(database_url, password="wrong")
    assert query(database_url, "SHOW unix_socket_directories") == ""


def test_the_servers_listen_on_loopback_only(servers, shared_stack):
    sockets = [
        s for p in shared_stack.running().values() for s in psutil.Process(p).net_connections()
    ]
    listening = [s.laddr for s in sockets if s.status == psutil.CONN_LISTEN]
    assert {ip.partition(".")[0] for ip, _ in listening} == {"127"}

    # A web page can find any port of 127.0.0.1, so no API of Temporal's may answer it there.
    for port in (port for ip, port in listening if ip == "127.0.0.1" and sys.platform == "linux"):
        with suppress(httpx.TransportError):
            reply = httpx.get(f"http://127.0.0.1:{port}/api/v1/namespaces", trust_env=False)
            assert reply.is_client_error


def test_two_commands_start_one_stack_which_survives_any_kill(stack, environment, servers):
    environment["OPENAI_API_KEY"] = "sk-never-on-disk"
    commands = [command(environment, "s.ensure_all(); print(s.running())") for _ in range(2)]
    first, second = (each.communicate()[0].decode().strip() for each in commands)
    assert first == second == str(stack.running())
    addresses = stack.addresses()
    assert addresses.temporal != servers.temporal
    assert addresses.database_url != servers.database_url

    async def start_workflow():
        client = await Client.connect(addresses.temporal)
        await client.start_workflow("Kept", id="kept", task_queue="unserved")

    async def workflow_type():
        client = await Client.connect(addresses.temporal)
        return (await client.get_workflow_handle("kept").describe()).workflow_type

    asyncio.run(start_workflow())
    with closing(psycopg.connect(addresses.database_url, autocommit=True)) as busy:
        busy.execute("CREATE TABLE kept AS SELECT 42")
        # A backend at work does not notice that its server has died, and holds on to its memory.
        busy.pgconn.send_query(b"SELECT count(*) FROM (SELECT generate_series(1, 1e12)) AS n")
        for victims in (["postgres"], ["temporal"], ["worker", "temporal", "postgres"]):
            before = stack.running()
            for name in victims:
                psutil.Process(before[name]).kill()
            eventually(lambda victims=victims: stack.crashed() == victims)
            assert stack.addresses() is None

            assert stack.ensure_all() == addresses
            assert [name for name, pid in stack.running().items() if pid != before[name]] == victims
            assert query(addresses.database_url, "TABLE kept") == 42
            assert asyncio.run(workflow_type()) == "Kept"

    assert stack.down() == ["worker", "temporal", "postgres"]
    assert (stack.running(), stack.crashed(), stack.down()) == ({}, [], [])
    home = Path(environment["MASTHEAD_HOME"])
    assert all(folder.stat().st_mode & 0o077 == 0 for folder in (home, *home.iterdir()))
    files = [file for file in home.rglob("*") if file.is_file() and not file.is_symlink()]
    assert not any(b"sk-never-on-disk" in file.read_bytes() for file in files)


def test_a_kill_while_the_database_is_first_made_does_no_harm(stack, environment):
    unfinished = Path(environment["MASTHEAD_HOME"], "postgres/cluster/unfinished/PG_VERSION")
    with command(environment, "s.ensure_database()") as first:
        eventually(unfinished.exists)
        first.kill()
    assert query(stack.ensure_database(), "SELECT 1") == 1


def test_servers_given_by_address_are_not_started(environment):
    given = {"TEMPORAL_ADDRESS": "127.0.0.1:1", "DATABASE_URL": ELSEWHERE.database_url}
    stack = Stack({**environment, **given, "TEMPORAL_NAMESPACE": "desk"}, print)
    assert stack.ensure_servers() == stack.addresses() == replace(ELSEWHERE, namespace="desk")
    assert stack.down() == []
    assert not Path(environment["MASTHEAD_HOME"]).exists()


def test_a_database_url_is_taken_in_any_of_its_spellings(environment):
    for scheme in ("postgres", "postgresql", "postgresql+asyncpg"):
        stack = Stack({**environment, "DATABASE_URL": f"{scheme}://127.0.0.1:1/none"}, print)
        assert stack.ensure_database() == ELSEWHERE.database_url
    with pytest.raises(InputError, match="must begin with postgresql://"):
        Stack({**environment, "DATABASE_URL": "sqlite:///app.db"}, print).ensure_database()


def test_the_worker_is_told_things_and_is_replaced_only_when_its_servers_change(stack, environment):
    assert not stack.tell_worker(b"anyone?")
    stack.ensure_worker(ELSEWHERE)
    worker = psutil.Process(stack.running()["worker"])
    control = Path(worker.environ()["MASTHEAD_CONTROL_SOCKET"])
    assert control.parent.stat().st_mode & 0o077 == 0
    assert os.getsid(worker.pid) != os.getsid(0)
    assert stack.tell_worker(b"new keys")
    assert Path(environment["HEARD"]).read_bytes() == b"new keys\n"

    stack.ensure_worker(ELSEWHERE)
    assert stack.running() == {"worker": worker.pid}
    stack.ensure_worker(replace(ELSEWHERE, temporal="127.0.0.1:2"))
    replacement = psutil.Process(stack.running()["worker"])
    assert replacement.environ()["TEMPORAL_ADDRESS"] == "127.0.0.1:2"
    assert not control.parent.exists()
    assert ended(worker)


def test_a_worker_that_cannot_start_is_quoted(stack, environment):
    environment["BROKEN"] = "1"
    with pytest.raises(MastheadError, match="the worker's last words"):
        stack.ensure_worker(ELSEWHERE)
    assert stack.crashed() == []


def test_a_reused_pid_is_neither_trusted_nor_stopped(stack, environment):
    stack.ensure_worker(ELSEWHERE)
    psutil.Process(stack.running()["worker"]).kill()
    eventually(stack.crashed)
    record = Path(environment["MASTHEAD_HOME"], "services/worker.json")
    time.sleep(0.02)  # Start times are counted in hundredths of a second.
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        record.write_text(json.dumps({**json.loads(record.read_text()), "pid": bystander.pid}))
        assert stack.running() == {}
        assert stack.down() == []
        assert bystander.poll() is None


def test_a_copy_of_a_running_home_leaves_the_originals_servers_alone(stack, environment, tmp_path):

    stack.ensure_worker(ELSEWHERE)
    original, running = stack.ensure_database(), stack.running()
    subprocess.run(["cp", "-a", environment["MASTHEAD_HOME"], tmp_path / "copy"], check=True)
    copy = Stack(environment | {"MASTHEAD_HOME": str(tmp_path / "copy")}, say=print)
    try:
        assert (copy.running(), copy.crashed(), copy.tell_worker(b"{}")) == ({}, [], False)
        with psycopg.connect(copy.ensure_database()) as connection:
            assert "/copy/" in connection.execute("SHOW data_directory").fetchone()[0]
    finally:
        copy.down()
    assert (stack.running(), stack.ensure_database()) == (running, original)
    assert stack.tell_worker(b"{}")


def test_a_home_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="MASTHEAD_HOME"):
        Stack({"MASTHEAD_HOME": str(tmp_path / "file")}, print).ensure_database()
