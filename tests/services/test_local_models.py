import json
import os
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import psutil
import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from masthead.errors import InputError, MastheadError
from masthead.local_models import (
    DEFAULT_LOCAL_MODEL,
    needed_files,
    served_name,
    source_of,
)
from starter.services.model_quirks import chat_format, splits_words_like_gpt2
from starter.services.stack import Stack
from tests.services.waiting import ended, eventually

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        files = [{"rfilename": name} for name in ("m-Q8_0.gguf", "m-Q4_K_M.gguf")]
        body = json.dumps({"id": DEFAULT_LOCAL_MODEL, "siblings": files}).encode()
        self.answer(len(body))
        self.wfile.write(body)

    def do_HEAD(self):
        self.answer(2_500_000_000)

    def answer(self, length):
        self.send_response(next((s for k, s in self.server.faults.items() if k in self.path), 200))
        self.send_header("Content-Length", str(length))
        self.end_headers()


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.faults = {}  # The status of each path that holds these words.
        endpoint = f"http://127.0.0.1:{server.server_port}"
        server.environment = {"HF_ENDPOINT": endpoint, "MASTHEAD_CACHE": str(tmp_path)}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_the_default_comes_as_its_published_gguf_unless_that_is_refused(hub):
    assert source_of(DEFAULT_LOCAL_MODEL, hub.environment) == (
        "ggml-org/SmolLM3-3B-GGUF",
        {"m-Q4_K_M.gguf": 2_500_000_000},
    )

    hub.faults = {"GGUF": 403}
    assert source_of(DEFAULT_LOCAL_MODEL, hub.environment)[0] == DEFAULT_LOCAL_MODEL

    hub.faults = {"GGUF": 500}
    with pytest.raises(MastheadError, match="try again"):
        source_of(DEFAULT_LOCAL_MODEL, hub.environment)


def test_a_model_that_cannot_be_had_is_named(hub):
    hub.faults = {"some/model": 403}
    with pytest.raises(InputError, match="refused the download of some/model"):
        source_of("some/model", hub.environment)
    with pytest.raises(InputError, match="not a Hugging Face repository"):
        source_of("../../model", hub.environment)


@pytest.mark.parametrize(
    ("offered", "needed"),
    [
        ("mmproj-q4_k_m.gguf m-q4_k_m-00001-of-00002.gguf m-f16.gguf m-q8_0.gguf", "m-q8_0.gguf"),
        ("config.json onnx/x.json model.safetensors model.bin", "config.json model.safetensors"),
        ("all_results.json model.safetensors trainer_state.json", "model.safetensors"),
        ("config.json pytorch_model.bin", ""),
    ],
)
def test_only_the_needed_files_are_downloaded(offered, needed):
    assert needed_files(offered.split()) == needed.split()


OTHER_ENTRIES = st.binary().filter(lambda entries: b"chat_template" not in entries)


@given(before=OTHER_ENTRIES, after=OTHER_ENTRIES, thinks=st.booleans())
def test_a_ggufs_own_template_decides_the_chat_format(tmp_path_factory, before, after, thinks):
    template = b"<|im_start|>assistant" + (b"{% if enable_thinking %}" if thinks else b"")
    entry = b"tokenizer.chat_template" + struct.pack("<IQ", 8, len(template)) + template
    file = tmp_path_factory.getbasetemp() / "model.gguf"
    file.write_bytes(before + entry + after + b"enable_thinking")
    chat = chat_format([file])
    assert chat["template"].endswith("</think>\n\n") == thinks
    assert "<|im_end|>" in chat["parameters"]["stop"]

    file.write_bytes(before + b"<|im_start|>" + after)
    assert chat_format([file]) == {}


@pytest.mark.parametrize(
    ("steps", "needs_naming"),
    [
        ({"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel", "use_regex": True}]}, True),
        ({"type": "ByteLevel"}, True),
        ({"pretokenizers": [{"type": "Split"}, {"type": "ByteLevel", "use_regex": False}]}, False),
        ({"type": "Metaspace"}, False),
        (None, False),
    ],
)
def test_only_a_tokenizer_with_gpt2s_rule_is_given_it(tmp_path, steps, needs_naming):
    file = tmp_path / "tokenizer.json"
    file.write_text(json.dumps({"pre_tokenizer": steps}))
    assert splits_words_like_gpt2([file]) == needs_naming


def test_a_real_model_answers_and_comes_back_at_its_address_after_a_kill(tmp_path, one_core):
    stack = Stack({**os.environ, "MASTHEAD_HOME": str(tmp_path)}, print)
    try:
        model = stack.ensure_local_model(SMALL_MODEL, 2048)
        request = {
            "model": served_name(model.repo),
            "messages": [{"role": "user", "content": "Name the capital of France in one word."}],
            "temperature": 0,
            "max_tokens": 50,
        }
        reply = httpx.post(f"{model.base_url}/chat/completions", json=request, timeout=300)
        choice = reply.json()["choices"][0]
        assert "Paris" in choice["message"]["content"]
        assert choice["finish_reason"] == "stop"

        text = "Lincoln's army (the Union's) didn't lose in 1865."
        raw = {"model": request["model"], "prompt": text, "raw": True, "stream": False}
        read = httpx.post(
            f"{model.base_url.removesuffix('/v1')}/api/generate",
            json=raw | {"options": {"num_predict": 1}},
            timeout=300,
        )
        tokenizer = Tokenizer.from_file(hf_hub_download(SMALL_MODEL, "tokenizer.json"))
        assert read.json()["prompt_eval_count"] == len(tokenizer.encode(text).ids)

        server = psutil.Process(stack.running()["ollama"])
        door, runner = sorted(server.children(), key=psutil.Process.create_time)
        only_the_owner_is_served(model, [server, runner])
        server.kill()
        eventually(lambda: stack.crashed() == ["ollama"])
        assert stack.ensure_local_model(SMALL_MODEL, 2048) == model
        assert ended(runner) and ended(door)
    finally:
        stack.down()


def only_the_owner_is_served(model, processes):
    models = f"{model.base_url}/models"
    assert httpx.get(models).status_code == 200
    for header in ({"Origin": "http://localhost:3000"}, {"Host": "rebound.localhost:80"}):
        assert httpx.get(models, headers=header).status_code == 403
    if sys.platform != "linux" or os.geteuid() != 0:
        return
    ask = 'exec 3<>/dev/tcp/127.0.0.1/$0; printf "GET / HTTP/1.0\\r\\n$1\\r\\n\\r\\n" >&3; cat <&3'
    port = httpx.URL(models).port
    command = ["bash", "-c", ask, str(port), f"Host: 127.0.0.1:{port}"]
    assert b" 200 " in subprocess.check_output(command, cwd="/")
    assert b" 403 " in subprocess.check_output(command, cwd="/", user="nobody")
    if subprocess.call(["unshare", "--net", "true"]) == 0:
        ours = Path("/proc/self/ns/net").readlink()
        assert all(Path(f"/proc/{each.pid}/ns/net").readlink() != ours for each in processes)
