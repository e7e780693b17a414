from types import SimpleNamespace

import pytest

from deskhand.core.effects import Handle
from deskhand.core.messages import Call
from deskhand.core.replays import Attempt
from deskhand.harness.replaying.standing import has_lasted


def lasts(on, action, *, private=False, last=False, **control):
    started = SimpleNamespace(effects=[Handle(on, "x", action, "Field", None, private=private)])
    call = Call("", "act", {"action": action, "control": control})
    task = SimpleNamespace(step=lambda n: SimpleNamespace(call=call, started=started, ended=None))
    return has_lasted(task, Attempt(1, 1, 1, [1]), links_too=last)


@pytest.mark.parametrize(
    ("on", "action", "private", "last", "lasted"),
    [
        ("site", "type", False, True, False),
        ("site", "upload", False, False, False),
        ("site", "upload", False, True, True),
        ("program", "type", True, True, False),
        ("program", "type", False, False, True),
    ],
)
def test_an_entry_that_a_second_try_would_make_twice_is_beyond_undo(on, action, private, last, lasted):
    assert lasts(on, action, private=private, last=last) == lasted


def test_a_search_changes_nothing():
    assert not lasts("site", "press", role="searchbox", name="Name or number")
    assert not lasts("site", "click", role="button", name="Search")
    assert lasts("site", "click", role="button", name="Search and replace")
