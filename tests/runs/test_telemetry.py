import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks import harness
from tests.runs.world import TOPIC


def test_a_worker_exports_metrics_and_traces_and_stats_reads_the_run(tmp_path, world):
    spans = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            spans.append((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    collector = ThreadingHTTPServer(("127.0.0.1", 0), Collector)
    threading.Thread(target=collector.serve_forever, daemon=True).start()
    address = f"127.0.0.1:{harness.free_port()}"
    settings = {
        "MASTHEAD_METRICS_ADDRESS": address,
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{collector.server_port}",
        "OTEL_BSP_SCHEDULE_DELAY": "100",
    }
    (tmp_path / "masthead.toml").write_text("[agents.researcher]\nconcurrency = 1")
    world.server.time_scale = 0.1
    with harness.installation(tmp_path, world.environment() | settings) as masthead:
        size = ["--sections", 2, "--words", 240, "--format", "md"]
        assert masthead("run", TOPIC, "--id", "seen", *size).code == 0
        with urllib.request.urlopen(f"http://{address}/metrics") as response:
            metrics = response.read().decode()
        harness.wait_for(lambda: any(b"RunActivity:Write" in body for _, body in spans), "a span")
        stats, agents = masthead("stats", "seen").out, masthead("agents").out
    collector.shutdown()

    assert [m for m in metrics.splitlines() if "masthead_tokens_out" in m and "fact_checker" in m]
    assert {path for path, _ in spans} == {"/v1/traces"}
    assert "Assemble the report" in stats.partition("Critical path")[2]
    assert "fact_checker" in agents
    first, second = sorted(world.requests("chat", "draft"), key=lambda draft: draft["start"])
    assert first["end"] <= second["start"]  # One at a time, as masthead.toml asks.
