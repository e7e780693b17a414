from playwright.async_api import expect

from tests.app.browsing import assert_accessible
from tests.scripted import call, say


async def test_an_expert_is_made_chosen_corrected_filtered_by_and_passed_on(server, model, browser):
    model.script(say("Hello."), call("edit_expert", document="rules", new="Round to cents."), say("Noted."))
    server.run("Say hello")
    page = await browser.open(server, "/settings/experts")
    dialog = page.get_by_role("dialog")

    await page.get_by_role("button", name="New expert").click()
    await dialog.get_by_label("Name").fill("会计 Kim")
    await dialog.get_by_label("Persona").fill("You are a careful clerk.")
    await page.keyboard.press("Escape")
    await dialog.get_by_label("Access").select_option("full")
    await dialog.get_by_role("group", name="Tools").get_by_text("Only these").click()
    await dialog.get_by_role("checkbox", name="Run", exact=True).uncheck()
    await assert_accessible(page)
    await dialog.get_by_role("button", name="Save").click()
    await page.get_by_role("button", name="Options for 会计 Kim").click()
    async with page.expect_download() as exported:
        await page.get_by_role("menuitem", name="Export as a file").click()

    await page.get_by_role("link", name="New task").click()
    await page.get_by_role("button", name="Add files or choose a mode").click()
    await page.get_by_role("menuitem", name="会计 Kim").click()
    await expect(page.get_by_role("button", name="Access: Full access")).to_be_visible()
    await page.keyboard.type("Always round\n")
    asking = page.get_by_role("group", name="High risk")
    await expect(asking).to_contain_text("Round to cents.")
    assert "careful clerk" in model.heard()
    assert "run_command" not in [tool["function"]["name"] for tool in model.requests[-1]["tools"]]
    await asking.get_by_role("button", name="Confirm").click()
    await expect(page.get_by_role("log")).to_contain_text("Noted.")
    await expect(page.get_by_role("button", name="Go on without 会计 Kim")).to_be_enabled()

    await page.get_by_role("button", name="Task options").click()
    await page.get_by_role("menuitem", name="Sync current configuration").click()
    await expect(page.get_by_role("log")).to_contain_text("Expert: 会计 Kim")
    await page.get_by_role("button", name="Show the tasks of").click()
    await page.get_by_role("menuitem", name="会计 Kim").click()
    await expect(page.get_by_role("link", name="Always round")).to_contain_text("会计 Kim")
    await expect(page.get_by_role("link", name="Say hello")).to_have_count(0)

    await page.goto("/settings/experts")
    await page.locator("input[type=file]").set_input_files(await (await exported.value).path())
    await expect(dialog).to_contain_text("start with full access")
    assert server.get("/experts")[1]["rules"] == "Round to cents."
    await dialog.get_by_role("button", name="Replace").click()
    await expect(dialog).to_have_count(0)
    assert server.get("/experts")[1]["rules"] == ""
