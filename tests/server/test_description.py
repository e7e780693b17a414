"""The OpenAPI description: its names, and that nothing it allows or forbids gives a 5xx."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from deskhand.server.app import api

CHECKOUT = Path(__file__).resolve().parents[2]


def test_schemas_and_operations_have_plain_names_of_their_own():
    description = api().openapi()
    ids = [each["operationId"] for methods in description["paths"].values() for each in methods.values()]

    assert [name for name in description["components"]["schemas"] if re.search("__|-", name)] == []
    assert [each for each in ids if ids.count(each) > 1 or not re.fullmatch("[a-z]+(_[a-z]+)+", each)] == []
    assert "tasks_start" in ids


def sealed(scratch):
    """No network, screen or variables of the user's. Only programs can be seen, and `scratch` written."""
    system = [
        "/usr",
        "/bin",
        "/lib",
        "/lib64",
        "/etc/alternatives",
        "/etc/fonts",
        "/etc/hosts",
        "/etc/passwd",
    ]
    shown = [*system, "/etc/ssl", sys.base_prefix, sys.prefix, CHECKOUT / "src", CHECKOUT / "tests"]
    command = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--clearenv"]
    command += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    for path in shown:
        command += ["--ro-bind-try", path, path]
    for name in ("work", "home"):
        (scratch / name).mkdir()
    variables = {
        "HOME": scratch / "home",
        "PATH": "/usr/bin:/bin",
        "PYTHONPATH": CHECKOUT,
        "PYTHONHASHSEED": "0",
        "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        "LANG": "C.UTF-8",
    }
    for name, value in variables.items():
        command += ["--setenv", name, value]
    return [*command, "--bind", scratch, scratch, "--remount-ro", "/", "--chdir", scratch / "work"]


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")
@pytest.mark.timeout(600)
def test_no_generated_request_gives_a_5xx(tmp_path):
    """Set FUZZ_SEED to try other input."""
    program = [sys.executable, "-m", "tests.server.fuzzing", os.environ.get("FUZZ_SEED", "1")]

    process = subprocess.run([*sealed(tmp_path), *program], capture_output=True, text=True)

    assert process.stdout, process.stderr
    seen = json.loads(process.stdout)
    assert (seen["faults"], process.returncode) == ({}, 0), f"{seen['faults']}\n{process.stderr}"
    assert len(seen["statuses"]) == sum(map(len, api().openapi()["paths"].values()))
    for reached in ("GET /api/tasks/{id}", "POST /api/tasks", "POST /api/tasks/{id}/messages"):
        assert 200 in seen["statuses"][reached]
