"""From `deskhand open` to a sent task."""

import re
from types import SimpleNamespace

import psutil
from playwright.async_api import expect

from tests.app.browsing import assert_accessible
from tests.driver import home
from tests.scripted import say


async def test_open_starts_the_server_and_shows_an_unsent_task(
    cli, model, browser, workspace, user_home, monkeypatch
):
    for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    (workspace / '-a "b".txt').write_text("figures")
    (home() / "run").mkdir()
    (home() / "run" / "server").write_text("left by a killed server")
    model.script(say("It has figures."))

    said = cli("open", "--to", "summarise", "--", '-a "b".txt').stdout
    server = psutil.Process(int(re.search(r"as process (\d+)", said)[1]))
    try:
        url, _, rest = said.split()[-1].partition("/#")
        page = await browser.open(SimpleNamespace(url=url), f"/#{rest}", signed_in=False)
        await expect(page.get_by_role("list", name="Attached")).to_contain_text('-a "b".txt')
        await page.reload()
        await expect(message := page.locator("textarea").first).to_have_value("Summarise what is attached.")
        await assert_accessible(page)
        assert model.requests == [] and "#" not in page.url

        await message.press("Enter")
        await expect(page.get_by_text("It has figures.").first).to_be_visible()
        asked = "".join(str(each["content"]) for each in model.requests[0]["messages"])
        assert '\n- -a "b".txt' in asked and str(workspace) in asked
    finally:
        server.kill()
