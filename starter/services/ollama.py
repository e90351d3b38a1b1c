"""The embedded Ollama, which serves local models through the OpenAI API."""

from contextlib import closing
from pathlib import Path

from masthead import folders
from starter.services.service import LOOPBACK, Service, bare_environment, own_module


class Ollama(Service):
    name = "ollama"
    strays = ("ollama",)

    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port()}"

    def serves(self, context_window: int) -> bool:
        """Whether it runs with a context window at least this large."""
        record = self.record()
        return bool(record and self.alive(record.stamp) and int(record.stamp) >= context_window)

    def launch(self, prefix: Path, store: Path, context_window: int) -> None:
        self.make_way()
        environment = bare_environment(
            HOME=str(self.folder),
            OLLAMA_MODELS=str(folders.private(store)),
            OLLAMA_CONTEXT_LENGTH=str(context_window),
            OLLAMA_NUM_PARALLEL="1",
            OLLAMA_KEEP_ALIVE="-1",
            OLLAMA_NO_CLOUD="1",
            # Pruning at the start would delete the files of a model that another home is making.
            OLLAMA_NOPRUNE="1",
        )
        front = [*own_module("starter.services.ollama_front"), str(self.reserve_port())]
        self.spawn([*front, prefix / "bin/ollama"], environment, stamp=str(context_window))

    def answers(self) -> bool:
        """The door is open before Ollama is, so only a whole request can tell."""
        from http.client import HTTPConnection, HTTPException

        try:
            with closing(HTTPConnection(LOOPBACK, self.port(), timeout=1)) as connection:
                connection.request("HEAD", "/")
                return connection.getresponse().status == 200
        except (OSError, HTTPException):
            return False
