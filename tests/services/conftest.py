import os

import pytest

from masthead import folders
from starter.services.stack import Stack

# Stands in for the worker, so that these tests are of its supervision alone.
LISTENER = """
import os, socket
if os.environ.get("BROKEN"):
    raise SystemExit("the worker's last words")
server = socket.socket(socket.AF_UNIX)
server.bind(os.environ["MASTHEAD_CONTROL_SOCKET"])
server.listen()
while True:
    with server.accept()[0] as connection:
        if line := connection.makefile("rb").readline():
            with open(os.environ["HEARD"], "ab") as heard:
                heard.write(line)
            connection.sendall(b"ok\\n")
"""


@pytest.fixture
def environment(tmp_path):
    """A home with a long, awkward path, beneath a folder that only its owner can enter."""
    tmp_path.chmod(0o700)
    (tmp_path / "worker.py").write_text(LISTENER)
    return {
        "PATH": os.environ["PATH"],
        "PYTHONPATH": str(tmp_path),
        "HEARD": str(tmp_path / "heard"),
        "MASTHEAD_HOME": str(tmp_path / "我的 100% home?" / ("long" * 25)),
        "MASTHEAD_CACHE": str(folders.cache()),
    }


@pytest.fixture
def stack(environment):
    stack = Stack(environment, print)
    yield stack
    stack.down()
