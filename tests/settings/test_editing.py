from concurrent.futures import ThreadPoolExecutor

import pytest

from deskhand.core.errors import WrongCall
from deskhand.settings.editing import editing
from deskhand.settings.file import load_settings
from deskhand.settings.folders import Folders
from tests.driver import configure, home

DENY = {"decision": "deny", "host": "c"}
WRITTEN = """\
# mine
access = "full"  # I know

[[rules]]
decision = "deny"
host = "a"

# about b
[[rules]]
decision = "deny"
host = "b"

[models."glm:x"]
window = 2000

# about undo
[undo]
days = 3
"""


def text():
    return (home() / "settings.toml").read_text()


def test_setting_and_removing_keep_the_users_comments():
    configure(WRITTEN)
    with editing(Folders.find()) as edit:
        edit.set(["access"], "workspace")
        edit.remove(["rules", 0])
        edit.remove(["models", "glm:x"])

    left = WRITTEN.replace('"full"', '"workspace"').replace('[models."glm:x"]\nwindow = 2000\n', "")
    assert text() == left.replace('[[rules]]\ndecision = "deny"\nhost = "a"\n', "")


@pytest.mark.parametrize(
    "written",
    [
        WRITTEN,
        'rules = [{decision = "deny", host = "a"}]\nmodels = {"glm:x" = {window = 2000}}',
        'models."glm:x".window = 2000\nundo.days = 3\n[[rules]]\ndecision = "deny"\nhost = "a"',
        '[models."glm:x"]\n[[rules]]\ndecision = "ask"\nhost="a"\n[models."glm:x".price]\ninput=1\noutput=1',
    ],
    ids=["tables", "inline", "dotted", "scattered"],
)
def test_any_way_of_writing_the_file_can_be_edited(written):
    configure(written)
    with editing(Folders.find()) as edit:
        edit.set(["model"], "kimi:y")
        edit.set(["models", "kimi:y", "price"], {"input": 1, "output": 2})
        edit.set(["undo", "quota"], 5)
        edit.append("rules", DENY)
    with editing(Folders.find()) as edit:
        edit.remove(["rules", 0])
        edit.remove(["models", "glm:x"])

    now = load_settings(Folders.find())
    assert (now.model, list(now.models), now.undo.quota) == ("kimi:y", ["kimi:y"], 5)
    assert now.models["kimi:y"].price.output == 2
    assert [rule.host for rule in now.rules if rule.host != "b"] == ["c"]


def test_writers_at_the_same_time_lose_nothing():
    def add(host):
        with editing(Folders.find()) as edit:
            edit.append("rules", DENY | {"host": host})

    with ThreadPoolExecutor(6) as writers:
        list(writers.map(add, "abcdef"))

    assert sorted(rule.host for rule in load_settings(Folders.find()).rules) == list("abcdef")


def test_a_change_that_would_not_load_is_not_saved():
    configure(WRITTEN)
    with pytest.raises(WrongCall, match="days"), editing(Folders.find()) as edit:
        edit.set(["undo", "days"], -1)
    assert text() == WRITTEN


def test_a_linked_file_stays_linked_and_private(tmp_path):
    (real := tmp_path / "mine.toml").touch(0o600)
    (home() / "settings.toml").symlink_to(real)
    with editing(Folders.find()) as edit:
        edit.set(["mode"], "plan")
    assert (real.read_text(), real.stat().st_mode & 0o777) == ('mode = "plan"\n', 0o600)
