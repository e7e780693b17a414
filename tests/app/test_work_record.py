"""The work record of a job in a real browser: in the app, and exported."""

import pytest
from playwright.async_api import expect

from deskhand.settings.credentials import CredentialSettings, key_name
from deskhand.settings.folders import Folders
from deskhand.settings.keys import Keys
from tests.app.browsing import assert_accessible
from tests.app.test_record import button, step
from tests.browser.conftest import shop  # noqa: F401
from tests.driver import configure, home
from tests.scripted import call, say
from tests.shop import PASSWORD, USER, act


@pytest.fixture
def job(shop, serve, model):  # noqa: F811
    """It signs in, pays, and lends the browser to a person, who follows a link."""
    configure(f'[credentials.shop]\nsite = "{shop.url}"\nuser = "{USER}"')
    Keys(Folders.find()).save(key_name("shop", CredentialSettings(site=shop.url)), PASSWORD)
    model.script(
        call("browser_open", url=f"{shop.url}/login"),
        act("fill", 'textbox "Password"', credential="shop"),
        call("browser_open", url=f"{shop.url}/checkout"),
        act("click", 'button "Pay now"', why="To settle the order"),
        call("take_over", reason="Check the order"),
        say("Paid."),
    )
    server = serve()
    task = server.run("Pay the order", access="full")
    path = f"/tasks/{task['id']}"
    server.rested(server.post(f"{path}/approve"))
    click = [{"kind": "pointer", "does": does, "x": 25, "y": 16} for does in ("down", "up")]
    server.post(f"{path}/screen", gestures=click, status=204)
    assert server.rested(server.post(f"{path}/handback"))["state"] == "completed"
    return server, task["id"], shop.site


async def test_a_browser_job_shows_as_a_timeline_and_exports_as_one_file(job, browser, tmp_path):
    server, task, site = job
    page = await browser.open(server, f"/tasks/{task}/record")

    summary = page.get_by_role("region", name="Summary")
    await expect(summary).to_contain_text(f"shop · Stored credential · {site} · step 2")
    await expect(summary).to_contain_text(f"Snapshot · {site} → openai-compatible:scripted")
    await expect(summary).to_contain_text("6 · by a person: steps 5–6")
    await expect(step(page, 6)).to_contain_text("By a person")
    await expect(step(page, 6)).to_contain_text("Orders")
    await expect(step(page, 4)).to_contain_text("Pay now")
    await step(page, 4).get_by_text("Show").click()
    await expect(step(page, 4)).to_contain_text("Receipt 42")
    await expect(step(page, 4).get_by_role("img", name="Screenshot")).not_to_have_js_property(
        "naturalWidth", 0
    )

    opened = next(each for each in server.get(f"/tasks/{task}/record")["entries"] if each.get("n") == 3)
    (home() / "scenes" / task / opened["scene"]["snapshot"]).write_text("Total: ¥1")
    await step(page, 3).get_by_text("Show").click()
    await expect(step(page, 3)).to_contain_text("Altered after it was taken")
    await assert_accessible(page)

    async with page.expect_download() as started:
        await button(page, "Export").click()
    await (await started.value).save_as(file := tmp_path / "record.html")
    await page.goto(f"/tasks/{task}")
    await page.get_by_role("button", name="4 steps").click()
    await page.get_by_role("button", name="To settle the order").click()
    await expect(page.get_by_role("img", name="Screenshot")).not_to_have_js_property("naturalWidth", 0)

    asked = []
    page.on("request", lambda request: asked.append(request.url))
    await page.goto(file.as_uri())
    await expect(page.get_by_role("img", name="Screenshot").first).not_to_have_js_property("naturalWidth", 0)
    await expect(page.locator(f"[id='{task}-3']")).to_contain_text("Altered after it was taken")
    assert [url for url in asked if not url.startswith(("data:", server.url))] == [file.as_uri()]
    assert [each for each in ("c0rrect", server.url, "<script") if each in file.read_text("utf-8")] == []
