"""Storing credentials, encryption at rest, and the master key."""

import json
import stat

import pytest
from typer.testing import CliRunner

from deskhand.cli.main import app
from deskhand.core.errors import WrongCall
from deskhand.desk.credentials import rotating
from deskhand.host.browser.logins import Logins, stored_key
from deskhand.settings import vault
from deskhand.settings.folders import Folders
from deskhand.settings.keys import Keys
from deskhand.settings.vault import VARIABLE, Locked, Vault
from tests.connectors.making import holders
from tests.credentials.apis import TOKEN, store
from tests.driver import home
from tests.scripted import call, say

MASTER, NEXT = "first-master-key-" * 2, "second-master-key-" * 2


@pytest.fixture
def typing(monkeypatch):
    """A command, and what is typed into it."""

    def run(text, *arguments):
        monkeypatch.setattr(vault, "_withdrawn", {})
        return CliRunner().invoke(app, arguments, input=text, catch_exceptions=False).stdout

    return run


def stored():
    return {
        path: path.read_bytes() for path in home().rglob("*") if path.suffix in (".json", ".key", ".toml")
    }


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"site": "http://example.com"}, "only to an https address"),
        ({"header": "Host"}, "cannot carry"),
        ({"header": "A: b\r\nC"}, "a header's name"),
        ({"secret": "12345678\r\nHost: x"}, "one line of ASCII"),
        ({"secret": "Bearer short"}, "at least 8"),
        ({"scope": "all"}, "has no `scope`"),
        ({"kind": "client", "user": "robot"}, "gets its tokens"),
        ({"kind": "client", "user": "robot", "token_url": "http://example.com"}, "only to an https address"),
        ({"kind": "exchange", "secret": ""}, "Only a person"),
    ],
)
async def test_a_credential_that_could_not_be_used_safely_is_not_stored(fields, why):
    with pytest.raises(WrongCall, match=why):
        await store("crm", **{"site": "https://example.com", **fields})

    assert not stored()


def test_a_secret_opens_only_for_its_own_account_and_name():
    ada, eve = (Keys(Folders.find().of(account)) for account in ("a" * 12, "e" * 12))
    ada.save("credential:crm", TOKEN)
    assert holders("0123456789") == [] and stat.S_IMODE((home() / "secret.key").stat().st_mode) == 0o600

    eve.save("other", "hers")
    eve.file.write_text(ada.file.read_text())
    ada.file.write_text(ada.file.read_text().replace("crm", "mine"))

    for keys, name in ((eve, "credential:crm"), (ada, "credential:mine")):
        with pytest.raises(Locked, match="copied from elsewhere"):
            keys.get(name)


@pytest.mark.parametrize("fault", ["wrong", "missing", "short", "no file", "no data keys"])
async def test_a_wrong_or_missing_key_is_told_and_overwrites_nothing(fault, monkeypatch, tmp_path):
    monkeypatch.setenv(VARIABLE, MASTER)
    await store("crm", "https://example.com")
    Logins(folders := Folders.find()).merge({}, {stored_key("https://a.test", "token"): "1"})
    given = {"wrong": NEXT, "missing": "", "short": "1234", "no file": str(tmp_path / "absent")}
    monkeypatch.setenv(VARIABLE, given.get(fault, MASTER))
    if fault == "no data keys":
        Vault(folders).data_keys.unlink()
    before = stored()

    for use in (lambda: Keys(folders).get(Keys(folders).names()[0]), lambda: Logins(folders).merge({}, {})):
        with pytest.raises(Locked, match=r"master key|data-keys\.json"):
            use()
    with pytest.raises(Locked):
        await store("crm", "https://other.example.com")

    assert stored() == before


def test_the_master_key_is_rotated_for_every_account(cli, typing, monkeypatch):
    assert "https://api.test only" in typing(
        TOKEN, "credential", "add", "crm", "api.test", "--kind", "header"
    )
    ada = Folders.find().of("a" * 12)
    Keys(ada).save("hers", "a secret")
    Logins(ada).merge({}, {stored_key("https://a.test", "token"): "1"})
    before = stored()

    cli("secret-key", "rotate")
    same = {path.name for path, data in stored().items() if data == before.get(path)}
    assert {name for name in same if not name.startswith("journal.")} == {"settings.toml"}
    generated = (home() / "secret.key").read_text()
    assert f"Set {VARIABLE}" in typing(NEXT, "secret-key", "rotate", "--given")

    monkeypatch.setenv(VARIABLE, generated)
    assert "is not the one" in cli("secret-key", "rotate", status=1).stderr
    monkeypatch.setenv(VARIABLE, NEXT)
    assert (Keys(ada).get("hers"), Logins(ada).sites()) == ("a secret", ["a.test"])
    keys = Keys(Folders.find())
    assert [*map(keys.get, keys.names())] == [TOKEN] and not (home() / "secret.key").exists()
    assert json.loads(cli("credential", "list", "--json").stdout)[0]["kind"] == "header"
    cli("credential", "remove", "crm")
    assert Keys(Folders.find()).names() == []


@pytest.mark.parametrize("writes", [1, 2, 3])
def test_a_rotation_that_is_cut_off_loses_nothing(writes, monkeypatch):
    def save_until_cut(file, text):
        save(file, text)
        saved.append(file)
        if len(saved) == writes:
            raise KeyboardInterrupt

    Keys(folders := Folders.find()).save("A_KEY", "kept")
    save, saved = vault.save_private, []
    monkeypatch.setattr(vault, "save_private", save_until_cut)

    with pytest.raises(KeyboardInterrupt):
        rotating.rotate(folders, None)

    assert Keys(folders).get("A_KEY") == "kept"


def test_the_master_key_reaches_no_child_and_its_file_no_tool(
    cli, model, workspace, monkeypatch, closed_port
):
    (file := workspace / "master").write_text(f"{MASTER}\n")
    monkeypatch.setenv(VARIABLE, str(file))
    Keys(Folders.find()).save("A_KEY", "kept")
    looks = (call("read_file", path="master"), call("search_files", pattern="first-"))
    model.script(call("run_command", command="env; cat master"), *looks, say("Done."))

    cli("run", "Look", "--access", "full")

    assert "Permission denied" in model.results()[0] and MASTER not in model.heard()
    assert holders(MASTER) == [] and not (home() / "secret.key").exists()

    (git := workspace / "git").write_text(f"#!/bin/sh\nenv > {workspace}/inherited\nexit 1")
    git.chmod(0o700)
    monkeypatch.setenv("PATH", str(workspace), prepend=":")
    cli.start("skill", "add", f"https://127.0.0.1:{closed_port}/skills.git").communicate(timeout=120)
    inherited = (workspace / "inherited").read_text()
    assert "DESKHAND_HOME" in inherited and VARIABLE not in inherited
