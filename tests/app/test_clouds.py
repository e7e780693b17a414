from playwright.async_api import expect

from tests.app.browsing import assert_accessible
from tests.scripted import call, say


async def test_a_cloud_computer_is_made_used_thrown_away_and_removed(podman, model, serve, browser):
    podman.configure()
    page = await browser.open(serve(), "/settings/computers")
    await page.get_by_role("button", name="Make a cloud computer").click()
    await page.get_by_label("Memory").fill("0.1")
    await page.get_by_role("checkbox", name="Throw it away").check()
    await page.get_by_role("button", name="Make", exact=True).click()
    await expect(page.get_by_text("at least 256 MiB")).to_be_visible()
    await assert_accessible(page)
    await page.get_by_label("Memory").fill("1.5")
    await page.get_by_role("button", name="Make", exact=True).click()
    await expect(page.get_by_text("podman · 1.5 GiB")).to_be_visible(timeout=150_000)

    await page.goto("/")
    await page.get_by_role("button", name="Computer:").click()
    await page.get_by_role("menuitem", name="Thrown away after the task").click()
    model.script(
        call("write_file", path="a.txt", content="Safe"), call("deliver", paths=["a.txt"]), say("Done.")
    )
    await page.get_by_role("textbox").fill("Work there")
    await page.get_by_role("button", name="Send", exact=True).click()
    await expect(page.get_by_text("fetched and verified")).to_be_visible()
    await expect(page.get_by_role("button", name="Show in folder")).to_be_visible()

    await page.goto("/settings/computers")
    await page.get_by_role("button", name="Remove cloud").click()
    await page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    await expect(page.get_by_role("region", name="Revoked")).to_contain_text("cloud")
    assert not podman.containers()
