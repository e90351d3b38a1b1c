import tomllib

from benchmarks.harness import ROOT
from masthead import RELEASE


def test_the_code_knows_its_own_release():
    """Otherwise a new release would try to replay the last one's histories."""
    assert tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"] == RELEASE
