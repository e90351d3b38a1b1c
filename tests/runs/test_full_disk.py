"""A home on a small disk of its own, which the test fills."""

import subprocess
from contextlib import suppress

import pytest

from benchmarks import harness
from tests.runs.world import TOPIC


@pytest.fixture
def disk(tmp_path):
    (folder := tmp_path / "home").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", folder]).returncode:
        pytest.skip("Only root can mount a disk to fill.")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk_is_named_and_the_run_goes_on_once_there_is_room(disk, tmp_path, world):
    def fill(reply, user):
        del world.script["plan"]
        with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
            while True:
                ballast.write(bytes(2**16))
        return reply

    world.script["plan"] = fill
    options = ["--id", "lake", "--sections", 1, "--words", 120, "--format", "md"]
    with (
        harness.installation(tmp_path, world.environment()) as masthead,
        (said := tmp_path / "said").open("w") as stderr,
        masthead.start("run", TOPIC, *options, stderr=stderr) as command,
    ):
        try:
            harness.wait_for(lambda: "is full" in said.read_text(), "the cause to be named")
            assert "is full" in masthead("status", "lake").err
            (disk / "ballast").unlink()
            assert command.wait(timeout=200) == 0, said.read_text()
        finally:
            command.kill()
        assert harness.is_whole(masthead.report("lake"), sections=1)
    assert len(world.asked("plan")) == 1
