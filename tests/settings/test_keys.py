import stat

import keyring
import pytest
from keyring.backends import null
from keyring.errors import KeyringLocked

from deskhand.core.errors import DeskhandError
from deskhand.settings.folders import Folders
from deskhand.settings.keys import Keys


class MemoryKeyring:
    """Not a KeyringBackend, since keyring would then offer it to every other test."""

    name, priority = "memory", 5

    def __init__(self):
        self.entries, self.locked = {}, False

    def get_password(self, service, name):
        return self.entries.get((service, name))

    def set_password(self, service, name, value):
        if self.locked:
            raise KeyringLocked
        self.entries[service, name] = value


@pytest.fixture(autouse=True)
def ring(monkeypatch):
    ring = MemoryKeyring()
    monkeypatch.setattr(keyring, "get_keyring", lambda: ring)
    return ring


@pytest.fixture
def keys(tmp_path):
    return Keys(Folders.find(tmp_path))


def test_a_key_goes_to_the_keyring_and_to_no_file(keys, tmp_path):
    assert "keyring" in keys.save("A_KEY", "hunter2")

    assert keys.get("A_KEY") == "hunter2"
    assert not any(b"hunter2" in file.read_bytes() for file in tmp_path.iterdir())


def test_the_environment_comes_first_unless_it_is_empty(keys, monkeypatch):
    keys.save("A_KEY", "saved")

    monkeypatch.setenv("A_KEY", "given\n")
    assert keys.get("A_KEY") == "given"
    monkeypatch.setenv("A_KEY", "")
    assert keys.get("A_KEY") == "saved"


def test_homes_do_not_share_keyring_entries(tmp_path):
    one, other = Keys(Folders.find(tmp_path / "one")), Keys(Folders.find(tmp_path / "other"))

    one.save("A_KEY", "1")
    assert other.get("A_KEY") is None
    other.save("A_KEY", "2")
    assert one.get("A_KEY") == "1"


def test_with_no_keyring_keys_go_to_a_private_file(keys, tmp_path, monkeypatch):
    monkeypatch.setattr(keyring, "get_keyring", null.Keyring)

    place = keys.save("A_KEY", "1")
    keys.save("B_KEY", "2")

    assert (keys.get("A_KEY"), keys.get("B_KEY")) == ("1", "2")
    assert place == keys.where() and "keys.json" in place
    assert stat.S_IMODE((tmp_path / "keys.json").stat().st_mode) == 0o600


def test_the_latest_key_wins_wherever_it_had_to_go(keys, ring, tmp_path):
    keys.save("A_KEY", "first")
    ring.locked = True
    assert "keys.json" in keys.save("A_KEY", "second")
    assert keys.get("A_KEY") == "second"

    ring.locked = False
    keys.save("A_KEY", "third")
    assert keys.get("A_KEY") == "third"
    assert keys.place("A_KEY") == "keyring"


def test_a_damaged_file_is_reported_and_not_overwritten(keys, tmp_path):
    (tmp_path / "keys.json").write_text('{"A_KEY": "1"')

    with pytest.raises(DeskhandError, match="damaged"):
        keys.save("B_KEY", "2")

    assert (tmp_path / "keys.json").read_text() == '{"A_KEY": "1"'


def test_a_saved_key_is_hidden_before_it_is_first_used(keys, ring, tmp_path):
    keys.save("A_KEY", in_keyring := "sk-first-0123456789")
    ring.locked = True
    Keys(Folders.find(tmp_path)).save("B_KEY", in_file := "sk-second-0123456789")

    assert "sk-" not in keys.hide(f"{in_keyring} {in_file}")
