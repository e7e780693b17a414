import threading

import pytest
from playwright.async_api import expect

from tests.app.browsing import assert_accessible
from tests.driver import configure
from tests.models.servers import Answer, RawServer, completion, delta
from tests.models.test_local import ENGINE, WEIGHTS
from tests.scripted import ScriptedModel, error, say

KEY = "sk-typed-0123456789"


@pytest.fixture
def compatible():
    yield (model := ScriptedModel())
    model.close()


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """It also answers for the engine, which is a stand-in."""
    (server := RawServer()).script(completion(delta(content="OK")))
    (tmp_path / "xllamacpp.py").write_text(ENGINE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("HF_ENDPOINT", server.origin)
    yield server
    server.close()


async def test_a_new_user_gets_from_nothing_to_a_finished_task(serve, browser, compatible):
    compatible.script(error(401, "Wrong key"), error(402, "Pay first"), say("OK"), say("Good morning."))
    page = await browser.open(server := serve(), chinese=True)
    await expect(page.get_by_role("heading", name="欢迎使用 Deskhand")).to_be_visible()
    await page.get_by_text("English").click()
    await expect(page.get_by_role("button", name="DeepSeek")).to_be_visible()
    await assert_accessible(page)

    await page.get_by_role("button", name="Another address").click()
    await page.get_by_label("Address").fill(compatible.url)
    await page.get_by_role("combobox", name="Model").fill("mine")
    await page.get_by_label("API key").fill(KEY)
    for cause in ("key is missing or was not accepted", "no credit"):
        await page.get_by_role("button", name="Test and start").click()
        await expect(page.get_by_role("alert")).to_contain_text(cause)
    await page.emulate_media(color_scheme="dark")
    await assert_accessible(page)
    assert server.get("/models")["models"] == []
    await page.get_by_label("API key").press("Enter")

    await page.get_by_role("textbox", name="Message").fill("Greet me")
    await page.keyboard.press("Enter")
    await page.wait_for_url("**/tasks/*")
    task = server.rested({"id": page.url.rpartition("/")[2]})
    assert (task["state"], task["reply"]) == ("completed", "Good morning.")
    assert KEY not in await page.content() + await page.evaluate("JSON.stringify(localStorage)")


async def test_broken_settings_say_why_and_an_open_model_is_downloaded_and_tried(hub, serve, browser):
    seen = threading.Event()

    def slowly():
        yield WEIGHTS
        seen.wait(60)

    hub.routes["/unsloth/Qwen3.5-4B-GGUF/resolve/main/Qwen3.5-4B-Q4_K_M.gguf"] = Answer(slowly(), 200, {})
    server = serve()
    configure('acess = "full"')
    page = await browser.open(server, phone=True)
    await expect(page.get_by_role("dialog")).to_contain_text("acess: there is no such setting")
    await assert_accessible(page)
    configure("")

    await page.get_by_role("button", name="An open model on this computer").click()
    await page.get_by_role("button", name="Test and start").click()
    await expect(page.get_by_role("progressbar", name="Downloading: 2.1 KB")).to_be_visible()
    await assert_accessible(page)
    seen.set()

    await expect(page.get_by_role("textbox", name="Message")).to_be_visible()
    assert server.get("/models")["default"] == "local:qwen3.5-4b"
    assert hub.heard[-1].path == "/v1/chat/completions"
