import json
import subprocess
import sys

import pytest

from tests.server.test_description import sealed

OPEN = ["GET /api/health", "GET /sign-in/provider", "POST /sign-in/finish", "POST /sign-in/start"]


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")
@pytest.mark.timeout(600)
def test_no_route_stream_or_socket_gives_or_changes_anything_of_another_members(tmp_path):
    program = [sys.executable, "-m", "tests.server.walking"]

    process = subprocess.run([*sealed(tmp_path), *program], capture_output=True, text=True)

    assert process.returncode == 0, process.stderr
    seen = json.loads(process.stdout)
    assert not seen["faults"], "\n".join(seen["faults"])
    assert seen["she changed it"]
    auditor = seen["let in"].pop("an auditor")
    assert "GET /api/members" in auditor and not any("/api/tasks" in each for each in auditor)
    assert list(seen["let in"].values()) == [OPEN] * 7, seen["let in"]
    # The calls that the others made were ones that work for her.
    things = (
        "tasks",
        "memories",
        "schedules",
        "recordings",
        "devices",
        "computers",
        "grants",
        "rules",
        "tokens",
    )
    parts = ("events", "conversation", "file/content", "record/export", "approve")
    assert {f"DELETE /api/{each}/{{id}}" for each in things} <= set(seen["working"])
    assert {f"GET /api/tasks/{{id}}/{each}" for each in parts} <= set(seen["working"])
