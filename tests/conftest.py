"""Real servers for every test that needs them, started on first use in a temporary home."""

import os
import shutil
import uuid

import psycopg
import pytest
from hypothesis import settings

from masthead import folders
from starter.services.stack import Stack

settings.register_profile(
    "masthead", derandomize=True, deadline=None, database=None, max_examples=50
)
settings.load_profile("masthead")

# Read now, before any test changes the environment: programs are downloaded only once.
CACHE = folders.cache(os.environ)
BROWSERS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def pytest_collection_modifyitems(items):
    """Whole runs go first, so that the quick tests even out the ends of both processes."""
    items.sort(key=lambda item: "/runs/" not in item.nodeid)


@pytest.fixture(scope="session")
def shared_stack(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    stack = Stack({"MASTHEAD_HOME": str(home), "MASTHEAD_CACHE": str(CACHE)}, say=print)
    yield stack
    stack.down()


@pytest.fixture(scope="session")
def postgres(shared_stack):
    """The URL of a PostgreSQL server with pgvector."""
    return shared_stack.ensure_database()


@pytest.fixture(scope="session")
def servers(shared_stack):
    """The addresses of that PostgreSQL and of a Temporal server."""
    return shared_stack.ensure_servers()


@pytest.fixture
def database_url(postgres):
    """The URL of a new, empty database."""
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    yield f"{postgres.rpartition('/')[0]}/{name}"
    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def chromium():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("The browser tests need Chromium or Chrome on PATH.")
    return path


@pytest.fixture
def one_core():
    """For a real model, whose threads crawl when another test takes one of their cores."""
    if not hasattr(os, "sched_getaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    yield
    os.sched_setaffinity(0, cores)
