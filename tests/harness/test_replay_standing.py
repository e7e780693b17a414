from types import SimpleNamespace

import pytest

from deskhand.core.effects import Handle
from deskhand.core.messages import Call
from deskhand.core.replays import Attempt
from deskhand.harness.replaying.standing import has_lasted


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
    started = SimpleNamespace(effects=[Handle(on, "x", action, "Field", None, private=private)])
    step = SimpleNamespace(call=Call("", "act", {"action": action}), started=started, ended=None)
    task = SimpleNamespace(step=lambda n: step)

    assert has_lasted(task, Attempt(1, 1, 1, [1]), links_too=last) == lasted
