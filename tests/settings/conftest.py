import pytest

from masthead.settings.briefs import from_command_line, prepare
from masthead.settings.loading import load


class Folder:
    """A user's working folder, and the variables that they have exported."""

    def __init__(self, path):
        self.path = path
        self.exported = {}

    def write(self, name, text):
        (self.path / name).write_bytes(text.encode())
        return self.path / name

    def settings(self, **exported):
        return load(self.path, self.exported | exported)

    def prepare(self, task=None, **options):
        question = {} if task else {"question": "Why is the sky blue?"}
        return prepare(self.settings(), from_command_line(**question | options), task)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
