"""What the Compose file gives its containers. `.ci/run` has Compose itself check the file."""

from pathlib import Path

import pytest
import yaml

from masthead.settings.loading import load

ROOT = Path(__file__).parents[2]
COMPOSE = (ROOT / "docker-compose.yml").read_text()


def test_the_database_has_no_default_password():
    assert "${POSTGRES_PASSWORD:?" in COMPOSE
    assert "${POSTGRES_PASSWORD:-" not in COMPOSE


@pytest.mark.parametrize("name", ["worker", "web"])
def test_masthead_gets_the_settings_file_and_a_route_to_the_host(name):
    service = yaml.safe_load(COMPOSE)["services"][name]
    assert ".:/settings:ro" in service["volumes"]
    assert "ln -s /settings/masthead.toml masthead.toml" in (ROOT / "Dockerfile").read_text()
    assert "host.docker.internal:host-gateway" in service["extra_hosts"]


def test_the_images_link_to_the_settings_may_lead_nowhere(tmp_path):
    (tmp_path / "masthead.toml").symlink_to(mounted := tmp_path / "mounted.toml")
    assert load(tmp_path, {}).config.run.sections is None
    mounted.write_text("[run]\nsections = 2")
    assert load(tmp_path, {}).config.run.sections == 2
