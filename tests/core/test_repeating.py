from types import SimpleNamespace

import pytest

from deskhand.core.marks import Mark, Worked
from deskhand.core.messages import Call
from deskhand.core.repeating import repeated


def filling(mark, **worked):
    scene = SimpleNamespace(worked=Worked("browser", "a.test", "fill", mark, **worked))
    call = Call("", "browser_act", {"action": "fill", "ref": "e1", "text": "hunter2", "why": "To go on"})
    return repeated(SimpleNamespace(call=call, scene=scene))


@pytest.mark.parametrize(("secret", "text"), [(False, "hunter2"), (True, "")])
def test_the_agents_step_gets_a_control_for_its_ref_and_never_keeps_a_password(secret, text):
    control = {"role": "textbox", "name": "Word"}
    assert filling(Mark(**control), secret=secret)[1] == {"action": "fill", "control": control, "text": text}


def test_a_step_that_has_no_control_is_not_repeated():
    assert filling(None) is None
