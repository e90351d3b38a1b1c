import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

PAGE = "The bridge opened in 1932. It carries eight lanes of traffic across the harbour."


class Site(BaseHTTPRequestHandler):
    """One page, and a model that gives the replies in `server.replies`."""

    def do_GET(self):
        self.answer(200 if self.path == "/bridge" else 404, "text/plain", PAGE)

    def do_POST(self):
        self.server.prompts.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        status, text = self.server.replies.pop(0)
        reply = {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}
        self.answer(status, "application/json", json.dumps(reply))

    def answer(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def site(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url, server.prompts = f"http://127.0.0.1:{server.server_port}", []
        (tmp_path / "r.md").write_text(
            f"It carries eight lanes of traffic ([source]({url}/bridge)).\n\n"
            f"Motorists gained a wide crossing over water ([source]({url}/bridge)).\n\n"
            f"The bridge opened in 1957 ([source]({url}/bridge)).\n\n"
            f"Its paint is renewed every year ([source]({url}/gone)).\n\n"
            "Nobody has ever counted its rivets.\n\n"
            "<!-- masthead:about -->\nThis report was written by a program.\n<!-- /masthead -->\n"
        )
        settings = {"MASTHEAD_ALLOW_HOSTS": "127.0.0.1", "OLLAMA_BASE_URL": url}
        (tmp_path / ".env").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        yield server
        server.shutdown()


def statuses(result):
    return [claim["status"] for claim in result.json["claims"]]


def test_by_code_alone(masthead, site, tmp_path):
    result = masthead("check", "r.md", "--no-model", "--json")
    assert result.code == 3
    assert statuses(result) == ["supported", "unsupported", "unsupported", "unreadable", "uncited"]
    assert "404" in result.json["claims"][3]["reason"]
    assert not site.prompts and not (tmp_path / "home").exists()


def test_the_model_judges_wording_but_not_a_wrong_figure(masthead, site):
    failures, verdicts = [{"claim": 1, "problem": "Six lanes."}], [{"n": 2, "v": "yes", "at": [2]}]
    verdict = json.dumps({"failures": failures, "verdicts": verdicts})
    site.replies = [(200, verdict[:20]), (200, f"```json\n{verdict}\n```")]
    result = masthead("check", "r.md", "--json")
    assert statuses(result) == ["unsupported", "supported", "unsupported", "unreadable", "uncited"]
    assert result.json["claims"][1]["quote"] == PAGE.partition(". ")[2]
    assert "1957" not in site.prompts[0] and "tokens in" in result.err


def test_a_claim_is_supported_only_if_the_model_points_at_the_page(masthead, site):
    site.replies = [(200, json.dumps({"verdicts": [{"n": 2, "v": "yes", "at": [9]}]}))] * 2
    assert statuses(masthead("check", "r.md", "--json"))[:2] == ["unchecked", "unsupported"]


def test_a_report_whose_pages_are_all_gone_has_not_passed(masthead, site, tmp_path):
    report = tmp_path / "r.md"
    report.write_text(report.read_text().replace("/bridge", "/gone"))
    assert masthead("check", "r.md", "--no-model").code == 1


def test_a_supported_sentence_is_shown_with_its_pages_words(masthead, site):
    shown = " ".join(masthead("check", "r.md", "--no-model").out.split())
    assert (
        '"It carries eight lanes of traffic across the harbour."' in shown.split("unsupported")[0]
    )


def test_a_model_that_fails_approves_nothing(masthead, site):
    site.replies = [(401, "")]
    result = masthead("check", "r.md", "--json")
    assert statuses(result)[:3] == ["unchecked", "unchecked", "unsupported"]
    assert "No verdict on 2 claims" in result.err
