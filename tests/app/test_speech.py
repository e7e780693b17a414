"""Setting up transcription, dictating, and watching a file being transcribed."""

import re
import threading

import pytest
from playwright.async_api import expect

from deskhand.models.speech.service import wav
from tests.app.browsing import assert_accessible
from tests.driver import configure
from tests.scripted import Paused, call, say
from tests.spoken import fake_microphone, samples, silence


@pytest.fixture
def chromium_flags(tmp_path):
    return ["--use-fake-ui-for-media-stream", *fake_microphone(tmp_path, samples())]


@pytest.mark.timeout(600)
async def test_a_new_user_sets_up_a_service_dictates_and_has_a_file_read(
    speech_service, server, browser, model
):
    configure("")
    page = await browser.open(server)
    await page.get_by_role("button", name="Dictate").click()
    await expect(page.get_by_text("Transcription is not set up")).to_be_visible()

    await page.goto("/settings/speech")
    await page.get_by_label("Transcribed by").select_option("service")
    await page.get_by_label("Address").fill(speech_service.url)
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("button", name="Dictate")).to_be_visible()
    await assert_accessible(page)

    await page.goto("/")
    await (box := page.locator("textarea")).fill("Please")
    speech_service.otherwise = lambda: (401, {"error": "Expired"})
    await page.get_by_role("button", name="Dictate").click()
    await expect(finish := page.get_by_role("button", name="Finish dictating")).to_have_text(
        re.compile(r":(0[3-9]|[1-5]\d)"), timeout=120_000
    )
    await finish.click()
    await expect(page.get_by_text("did not accept the key")).to_be_visible()
    speech_service.otherwise = lambda: (200, {"text": "read talk.wav"})
    await page.get_by_role("button", name="Transcribe it again").click()
    await expect(box).to_have_value(re.compile("^Please read talk.wav"))

    (server.workspace / "talk.wav").write_bytes(wav((samples() + silence(9)) * 2))
    released, answer = threading.Event(), Paused(say("Done."))
    speech_service.replies += [
        speech_service.otherwise,
        lambda: (released.wait(120), (200, {"text": "Bye"}))[1],
    ]
    model.script(call("read_file", path="talk.wav"), answer)
    await page.goto(f"/tasks/{server.begin()['id']}")
    await expect(page.get_by_text(re.compile(r"Transcribing talk.wav 00:00:\d\d / 00:00:40"))).to_be_visible()
    await expect(bar := page.get_by_role("progressbar", name="Progress")).to_be_visible()
    released.set()
    await expect(bar).to_be_hidden()
    answer.released.set()
    await expect(page.get_by_text("Done.", exact=True)).to_be_visible()
