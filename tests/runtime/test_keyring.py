"""Each command's work uses its own keys and addresses, or waits for them."""

import pytest

from activities.runtime.keyring import Keyring, KeysAwaited
from masthead.models.access import Access
from masthead.models.jobs import Handover
from masthead.settings.loading import load


def variables(name):
    return {"OPENAI_API_KEY": f"sk-{name}-secret", "OPENAI_BASE_URL": f"https://{name}.example/v1"}


def keys(name):
    return Access(variables=variables(name))


@pytest.fixture
def worker(tmp_path):
    """Starts the same worker again at each call, with the settings of whoever is named."""
    return lambda name: Keyring(lambda: load(tmp_path, variables(name)), tmp_path / "ledger")


def test_a_later_command_does_not_lend_its_keys_to_an_earlier_one(worker):
    keyring = worker("own")
    keyring.receive(Handover(owner="library:1", access=keys("first")))
    keyring.receive(Handover(owner="library:2", access=keys("second")))
    keyring.receive(Handover(access=keys("third")))

    assert keyring.access("library:1") == keys("first")
    assert keyring.access("started-by-another-client") == keys("own")


def test_children_inherit_keys_unless_a_command_gave_them_their_own(worker):
    keyring = worker("own")
    keyring.receive(Handover(owner="lake", access=keys("run")))
    keyring.receive(Handover(owner="lake/ask-1", access=keys("ask")))

    assert keyring.access("lake/1-origins@ab12") == keys("run")
    assert keyring.access("lake/ask-1/answer@cd34") == keys("ask")
    assert keyring.access("lakeside") == keys("own")


def test_a_new_worker_waits_for_the_very_keys_that_the_work_had(worker, tmp_path):
    worker("own").receive(Handover(owner="lake", access=keys("run")))

    keyring = worker("stranger")
    keyring.receive(Handover(owner="other", access=keys("stranger")))
    with pytest.raises(KeysAwaited):
        keyring.access("lake/1-origins@ab12")
    keyring.receive(Handover(access=keys("run")))

    assert keyring.access("lake") == worker("run").access("lake") == keys("run")
    assert "secret" not in (tmp_path / "ledger").read_text()


def test_mended_keys_replace_the_old_ones_for_good(worker):
    keyring = worker("own")
    keyring.receive(Handover(owner="lake", access=keys("wrong")))
    keyring.receive(Handover(owner="lake", access=keys("mended")))

    assert keyring.access("lake") == keys("mended")
    with pytest.raises(KeysAwaited):
        worker("wrong").access("lake")
