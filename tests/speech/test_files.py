"""Reading audio and video."""

import asyncio
import io
import threading
from contextlib import closing

import av
import numpy as np
import pytest

from deskhand.core.errors import DeskhandError
from deskhand.core.speech import BYTES_A_SECOND, RATE
from deskhand.desk.speech import files
from deskhand.documents.formats import has_sound
from deskhand.documents.sound import stretch
from deskhand.models.speech.service import wav
from tests.computers.kinds import Device
from tests.driver import home, outcomes
from tests.scripted import call, say
from tests.spoken import ENGLISH, samples, silence

THRICE = (samples() + silence(9)) * 3


def encoded(sound, container, codec, *, video=False):
    with av.open(file := io.BytesIO(), "w", container) as output:
        picture = output.add_stream("mpeg4", 1, width=16, height=16) if video else None
        stream = output.add_stream(codec, 48_000) if sound else None
        if picture:
            output.mux([*picture.encode(av.VideoFrame(16, 16, "yuv420p")), *picture.encode(None)])
        if stream:
            frame = av.AudioFrame.from_ndarray(np.frombuffer(sound, "<i2")[None], "s16", "mono")
            frame.rate, frame.pts = RATE, 0
            output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def loudness(sound):
    return np.frombuffer(sound, "<i2").reshape(-1, RATE // 2).std(axis=1)


@pytest.mark.parametrize(
    ("container", "codec", "video"),
    [("mp4", "aac", True), ("mp3", "mp3", False), ("webm", "libopus", False), ("flac", "flac", False)],
)
def test_a_stretch_is_the_sound_from_that_second_on(container, codec, video):
    file = io.BytesIO(
        encoded(silence(4) + samples()[: 2 * BYTES_A_SECOND] + silence(1), container, codec, video=video)
    )

    sound, seconds = stretch("a", file, 3, 2)

    assert has_sound("unnamed", file)
    assert seconds == pytest.approx(7, abs=0.2)
    assert list(loudness(sound) > 500) == [False, False, True, True]
    assert len(stretch("a", file, 6, 5)[0]) == pytest.approx(BYTES_A_SECOND, rel=0.2)


def test_what_a_crash_left_is_read_and_what_cannot_be_is_named():
    short = samples()[: 4 * BYTES_A_SECOND]
    for whole in (encoded(short, "webm", "libopus"), wav(short)):
        sound, _ = stretch("a", io.BytesIO(whole[: len(whole) // 2 + 1]), 0, 60)
        assert 1 < len(sound) / BYTES_A_SECOND < 3
    for data, told in (
        (encoded(short, "mp4", "aac")[:5000], "cut off before its index"),
        (encoded(b"", "mp4", "aac", video=True), "a has no sound"),
        (b"ffconcat version 1.0\nfile other.wav\n", "could not be opened"),
    ):
        with pytest.raises(DeskhandError, match=told):
            stretch("a", io.BytesIO(data), 0, 60)
    assert not has_sound("a.mp3", io.BytesIO("ID3 tags".encode("utf-16")))


def test_deskhand_read_pages_a_long_file_and_transcribes_it_once(cli, speech_service, workspace):
    (workspace / "talk.wav").write_bytes(wav(samples() + silence(283) + samples() + silence(20) + samples()))

    first = cli("read", "talk.wav", "--limit", "2")
    second = cli("read", "talk.wav", "--offset", "3")

    assert first.stdout.startswith("[talk.wav, 00:05:36 long]\n[00:00:00] Piece 1.\n[00:04:54] Piece 2.\n")
    assert "Read on with offset=3." in first.stdout and "/ 00:05:36 (100%)" in first.stderr
    assert "[00:05:25] Piece 3." in second.stdout and not second.stderr
    assert speech_service.seconds() == [pytest.approx(11.5, abs=1)] * 3

    (workspace / "talk.wav").write_bytes(wav(silence(5)))
    assert cli("read", "talk.wav").stdout == "[No speech was heard in talk.wav, 00:00:05 long.]\n"


async def test_a_stop_ends_it_and_the_next_read_goes_on_from_there(desk, model, speech_service, cli):
    (desk.workspace / "talk.wav").write_bytes(wav(THRICE))
    reached, released = threading.Event(), threading.Event()
    speech_service.replies += [
        speech_service.otherwise,
        lambda: (reached.set(), released.wait(120), (500, ""))[-1],
    ]
    model.script(call("read_file", path="talk.wav"))
    running = asyncio.create_task(desk.run())
    assert await asyncio.to_thread(reached.wait, 60)

    await asyncio.to_thread(lambda: cli("stop", cli.json("tasks")[0]["id"]))
    task = await running
    released.set()
    model.script(call("read_file", path="talk.wav"), say("Done."))
    await desk.run("Go on", task=task.id)

    stopped, whole = model.results()
    assert "was stopped" in stopped
    assert "[00:00:00] Piece 1.\n[00:00:20] Piece 3.\n[00:00:40] Piece 4." in whole


def test_a_file_on_another_computer_is_transcribed_on_the_hub(speech_service, server, model, outside):
    (outside / "talk.wav").write_bytes(wav(silence(140) + samples()))
    model.script(call("read_file", path="talk.wav"), say("Done."))

    with closing(Device(server, outside)) as device:
        device.start().until("connected")
        task = server.run(workspace=f"office:{outside}")

    assert outcomes(task) == ["done"] and "[00:02:20] Piece 1." in model.results()[0]
    assert not list(home().glob("tasks/*/transcripts/*.copy"))


async def test_without_the_extra_a_service_gets_the_file_as_it_is(desk, model, speech_service, monkeypatch):
    monkeypatch.setattr(files, "can_decode", lambda: False)
    (desk.workspace / "talk.ogg").write_bytes(ENGLISH.read_bytes())
    model.script(call("read_file", path="talk.ogg"), say("Done."))

    await desk.run()

    assert "[00:00:00] Piece 1." in model.results()[0]
    assert speech_service.requests[0]["file"] == ENGLISH.read_bytes()
