"""Workers as an operator runs them: several at once, each with its capabilities, and watched."""

import threading
import urllib.request
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchmarks import harness, load
from tests.runs.world import TOPIC, World


def test_workers_that_share_no_disk_take_over_from_one_another(tmp_path, worlds):
    worlds.append(world := World(time_scale=0.5))
    brief = {"question": TOPIC, "sections": 2, "words": 300, "formats": ["md"], "fresh": True}
    briefs = {f"run-{number}": brief for number in range(3)}

    with load.cluster(tmp_path, world.environment()) as (client, workers):
        whole, _ = load.takeover(client, world, workers[0], briefs)

        assert whole == 3
        assert client("resume", "run-0").code == 0
        assert (client.folder / "outputs" / "run-0" / "report.md").exists()
        assert client.stack.running() == {}


@pytest.fixture
def collector():
    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            self.server.spans.append((self.path, body))
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Collector) as server:
        server.spans = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_worker_exports_what_it_does_and_a_capability_that_it_lacks_is_awaited(
    tmp_path, world, collector
):
    address = f"127.0.0.1:{harness.free_port()}"
    watched = {
        "MASTHEAD_METRICS_ADDRESS": address,
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{collector.server_port}",
        "OTEL_BSP_SCHEDULE_DELAY": "100",
    }
    others = ["coordinate", "plan", "search", "read", "rank", "write", "review", "remember"]
    (tmp_path / "masthead.toml").write_text("[agents.researcher]\nconcurrency = 1")
    world.server.time_scale = 0.1
    with harness.installation(tmp_path, world.environment()) as masthead, ExitStack() as started:

        def start(*arguments, **settings):
            process = started.enter_context(masthead.start(*arguments, **settings))
            started.callback(process.kill)
            return process

        worker = start("worker", *(f"--capability={name}" for name in others), **watched)
        assert any("serves" in line for line in worker.stderr)
        size = ["--sections", 2, "--words", 240, "--format", "md"]
        command = start("run", TOPIC, "--id", "seen", *size)
        assert any("--capability publish" in line for line in command.stderr)
        start("worker", "--capability", "publish")
        command.communicate(timeout=120)
        assert command.returncode == 0

        with urllib.request.urlopen(f"http://{address}/metrics") as response:
            metrics = response.read().decode()
        spans = collector.spans
        harness.wait_for(lambda: any(b"RunActivity:Write" in body for _, body in spans), "a span")
        agents = masthead("agents").out

    assert [m for m in metrics.splitlines() if "masthead_tokens_out" in m and "fact_checker" in m]
    assert {path for path, _ in spans} == {"/v1/traces"}
    assert "fact_checker" in agents
    first, second = sorted(world.requests("chat", "draft"), key=lambda draft: draft["start"])
    assert first["end"] <= second["start"]  # One at a time, as masthead.toml asks.
