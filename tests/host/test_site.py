import sys

import pytest

from tests.host.checkpoints.trees import job, names
from tests.scripted import call


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows such a name")
@pytest.mark.parametrize(
    "step", [call("read_file", path="\ud800"), call("write_file", path="~\ud800/a", content="x")]
)
async def test_half_a_character_in_a_path_is_refused(desk, model, workspace, step):
    assert (await job(desk, model, step)).state == "completed"
    assert r"holds '\ud800', which no file name here can" in model.results()[0]
    assert names(workspace) == []


@pytest.mark.skipif(sys.platform != "linux", reason="needs a name that is not UTF-8")
async def test_a_name_that_is_not_text_can_be_read(desk, model, workspace):
    (workspace / "caf\udce9.txt").write_text("some words")

    await job(desk, model, call("read_file", path="caf\udce9.txt"))

    assert "some words" in model.results()[0]


async def test_a_path_of_too_many_folders_is_refused(desk, model, workspace):
    task = await job(desk, model, call("write_file", path="a/" * 1500 + "x", content="x"))

    assert task.state == "completed"
    assert "at most 256 folders deep" in model.results()[0]
    assert names(workspace) == []
