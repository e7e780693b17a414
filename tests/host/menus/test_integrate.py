"""`deskhand integrate`, in a home folder of its own."""

import json
import os
import plistlib
import re
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
from typer.testing import CliRunner

from deskhand.cli.opening import app
from deskhand.host.menus import explorer, finder
from tests.driver import home

NAMES = ["a b.txt", 'it\'s "so"', "two\nlines", "$(touch made)", "`touch made`", "-rf", "*", "caf\udce9"]


@pytest.fixture(autouse=True)
def python(monkeypatch, user_home, tmp_path):
    """Stands in for the installation, at an awkward path, and prints what it was given."""
    for name in ("XDG_DATA_HOME", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)
    program = tmp_path / 'it\'s 100% "$HOME" \\ python'
    tell = "import json, os, sys; print(json.dumps([os.environ['DESKHAND_HOME'], *sys.argv[1:]]))"
    program.write_text(f"#!{sys.executable} -IS\n{tell}\n")
    program.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(program))
    return program


def integrate(*options):
    return CliRunner().invoke(app, ["integrate", *options], catch_exceptions=False).stdout


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def received(command, folder, **variables):
    done = subprocess.run(command, cwd=folder, env={"PATH": os.defpath, **variables}, capture_output=True)
    assert not (folder / "made").exists() and done.stderr == b""
    return json.loads(done.stdout)


def opening(purpose, names):
    return [str(home()), "-P", "-m", "deskhand", "open", "--to", purpose, "--", *names]


def test_nautilus_passes_every_name_as_it_is(user_home, workspace):
    integrate()
    scripts = files_in(user_home / ".local/share/nautilus/scripts")
    addresses = [(workspace / name).as_uri() for name in NAMES]

    assert [each.name for each in scripts] == [
        f"{to} with Deskhand" for to in ("Analyse", "Process", "Summarise")
    ]
    assert received([scripts[2], *NAMES], workspace) == opening("summarise", NAMES)
    found = received([scripts[0]], workspace, NAUTILUS_SCRIPT_SELECTED_URIS="\n".join(addresses) + "\n")
    assert found == opening("analyse", addresses)
    # SC2016 is about the $HOME in the stand-in's path, which is meant to stay as it is.
    subprocess.run(["shellcheck", "--exclude=SC2016", *scripts], check=True)


def test_the_menu_of_dolphin_is_valid_and_quotes_its_command(user_home, tmp_path):
    integrate()
    [menu] = files_in(user_home / ".local/share/kio/servicemenus")
    text = menu.read_text()
    (plain := tmp_path / "plain.desktop").write_text(
        text.replace("Type=Service", "Type=Application\nExec=x %F")
    )

    def complaints(file):
        return subprocess.run(
            ["desktop-file-validate", file], capture_output=True, text=True
        ).stdout.splitlines()

    assert os.access(menu, os.X_OK) and complaints(plain) == []
    # KDE's own format wants both.
    assert {re.search('key "(.*?)"', line)[1] for line in complaints(menu)} <= {"MimeType", "Actions"}
    line = re.findall("^Exec=(.*) %F$", text, re.MULTILINE)[0].replace("\\\\", "\\").replace("%%", "%")
    assert received(["sh", "-c", line], tmp_path) == opening("process", [])


def test_the_entries_follow_the_language_and_leave_nothing_behind(monkeypatch, user_home):
    (own := user_home / ".local/share/nautilus/scripts/Mine").parent.mkdir(parents=True)
    own.touch()
    integrate()
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")

    assert "用 Deskhand 总结" in integrate()
    assert {each.name for each in files_in(own.parent)} == {
        "Mine",
        *(f"用 Deskhand {to}" for to in ("处理", "总结", "分析")),
    }
    assert "Summarise with Deskhand" in integrate("--language", "en")
    assert "Removed" in integrate("--remove") and files_in(user_home) == [own]
    assert "no entries" in integrate("--remove")


def test_finder_gets_workflows_that_take_names_as_arguments(user_home, workspace):
    finder.add("zh")
    contents = user_home / "Library/Services/用 Deskhand 分析.workflow/Contents"
    info, workflow = (
        plistlib.loads((contents / name).read_bytes()) for name in ("Info.plist", "document.wflow")
    )
    step = workflow["actions"][0]["action"]["ActionParameters"]

    assert info["NSServices"][0]["NSMenuItem"] == {"default": "用 Deskhand 分析"} and step["inputMethod"] == 1
    command = [step["shell"], "-c", step["COMMAND_STRING"], "-", *NAMES]
    assert received(command, workspace) == opening("analyse", NAMES)
    assert len(files_in(user_home)) == 6 and finder.remove() and files_in(user_home) == []


class Registry:
    HKEY_CURRENT_USER, REG_SZ = "HKCU", 1

    def __init__(self):
        self.keys = {}

    def CreateKey(self, root, path):
        return nullcontext(self.keys.setdefault(f"{root}\\{path}", {}))

    def SetValueEx(self, key, name, reserved, kind, value):
        key[name] = value

    def DeleteKey(self, root, path):
        if any(key.startswith(f"{root}\\{path}\\") for key in self.keys):
            raise PermissionError
        if self.keys.pop(f"{root}\\{path}", None) is None:
            raise FileNotFoundError


def test_explorer_starts_python_itself_for_files_and_folders(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "winreg", registry := Registry())
    (windowless := Path(sys.executable).with_name("pythonw.exe")).touch()
    explorer.add("en")

    for kind in ("*", "Directory"):
        verb = rf"HKCU\Software\Classes\{kind}\shell\Deskhand.summarise"
        assert registry.keys[verb]["MUIVerb"] == "Summarise with Deskhand"
        line = registry.keys[rf"{verb}\command"][""]
        assert line == f'"{windowless}" -P -m deskhand open --to summarise --gather -- "%1"'
    assert explorer.remove() and registry.keys == {} and not explorer.remove()
