import pytest

from tests.upgrades.record import SAVED, commands
from tests.upgrades.releases import RELEASES


def parsed(lines):
    return {name: words.split() for name, _, words in (line.partition(":") for line in lines)}


@pytest.mark.parametrize("release", RELEASES)
def test_every_released_command_keeps_its_arguments_and_options(release):
    now = parsed(commands())
    for name, words in parsed((SAVED / release / "commands.txt").read_text().splitlines()).items():
        options = {word for word in words if word.startswith("-")}
        assert options <= set(now[name]), name
        for place, argument in enumerate(word for word in words if word not in options):
            assert now[name][place] in (argument, f"[{argument}]"), name  # It may become optional.
