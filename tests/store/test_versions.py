"""Events that a newer Deskhand wrote and signed."""

from dataclasses import make_dataclass

import pytest

from deskhand.core.errors import DeskhandError
from deskhand.core.events import SYSTEM, Granted, UserTold
from deskhand.store import audit, versions
from deskhand.store.grants import Grants
from deskhand.store.journal import DESK

pytestmark = pytest.mark.both_stores


@pytest.mark.parametrize(
    "event",
    [Granted({"id": "g", "rules": [], "only_on_mondays": True}), make_dataclass("Suspended", ["grant"])("g")],
    ids=["field", "type"],
)
async def test_what_is_not_known_is_refused_and_not_left_out(journal, event):
    await journal.append(DESK, [event], SYSTEM)

    with pytest.raises(DeskhandError, match=r"Event 1 of desk .* newer Deskhand.*Update Deskhand"):
        await Grants(journal).current()


async def test_a_newer_version_is_refused_but_still_verifies(task, journal, cli, monkeypatch):
    monkeypatch.setattr(versions, "VERSION", versions.VERSION + 1)
    await journal.append(task.id, [UserTold("Hello")], SYSTEM)

    assert "version 2) was written by a newer Deskhand" in cli("show", task.id, status=1).stderr
    assert (await audit.verify_store(journal)).faults == []
