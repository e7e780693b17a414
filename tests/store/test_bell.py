import asyncio
import os

import pytest

from deskhand.core.messages import Progress
from deskhand.store.sqlite.pipes import PipeBell


@pytest.fixture
async def heard(tmp_path):
    queue = asyncio.Queue()
    with PipeBell(tmp_path).listening("task", queue.put_nowait):
        yield queue


async def test_long_text_arrives_whole_and_in_order(heard, tmp_path):
    text = "发票\n\x01😀" * 500
    PipeBell(tmp_path).ring("task", Progress("text", text))
    PipeBell(tmp_path).ring("task")

    pieces = []
    while piece := await heard.get():
        pieces.append(piece.text)

    assert "".join(pieces) == text


async def test_a_long_notice_keeps_the_end_that_says_what_happens_next(heard, tmp_path):
    PipeBell(tmp_path).ring("task", Progress("retry", "Busy. " * 500 + "Trying again in 7 s."))

    assert (await heard.get()).text.endswith("Busy. Trying again in 7 s.")


async def test_a_listener_that_does_not_read_holds_up_nobody(heard, tmp_path):
    for _ in range(100):
        PipeBell(tmp_path).ring("task", Progress("text", "x" * 10_000))

    assert set((await heard.get()).text) == {"x"}


def test_the_pipe_of_a_dead_listener_is_removed(tmp_path):
    os.mkfifo(tmp_path / "task.dead")

    PipeBell(tmp_path).ring("task")

    assert list(tmp_path.iterdir()) == []
