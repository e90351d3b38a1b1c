import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from masthead import folders, programs
from masthead.errors import InputError, MastheadError


def test_folders_follow_the_settings_then_the_platform(tmp_path):
    assert folders.home({"MASTHEAD_HOME": str(tmp_path), "XDG_DATA_HOME": "/x"}) == tmp_path
    assert folders.cache({"MASTHEAD_CACHE": "", "XDG_CACHE_HOME": str(tmp_path)}).parent == tmp_path
    assert folders.home({"MASTHEAD_HOME": "relative"}).is_absolute()


def test_an_interrupted_install_is_redone_once_for_two_callers(tmp_path):
    cache = tmp_path / "a cache"
    prefix = programs.prefix_of("postgres", cache)
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin/postgres").write_text("half of a program")
    assert programs.installed("postgres", cache) is None

    said = []
    with ThreadPoolExecutor() as pool:
        found = set(pool.map(lambda _: programs.ensure("postgres", said.append, cache), range(2)))
    assert found == {prefix}
    assert len(said) == 1 and "PostgreSQL" in said[0] and " MB" in said[0]
    assert b"18." in subprocess.check_output([prefix / "bin/postgres", "--version"])

    assert programs.installed("postgres", cache.rename(tmp_path / "moved")) is None


def test_a_failed_install_says_where_and_what_to_do(tmp_path):
    (tmp_path / "packages").write_text("a file where a folder should be")
    with pytest.raises(MastheadError, match=r"Could not install Ollama .* try again"):
        programs.ensure("ollama", cache=tmp_path)
    assert programs.installed("ollama", tmp_path) is None


def test_a_cache_too_deep_for_the_binaries_is_refused(tmp_path):
    with pytest.raises(InputError, match="shorter"):
        programs.ensure("temporal", cache=tmp_path / ("x" * 240))
