from playwright.async_api import expect

from tests.app.browsing import assert_accessible
from tests.scripted import call, say


async def test_a_memory_is_taken_back_in_the_conversation_and_edited_in_the_settings(server, model, browser):
    model.script(
        call("remember", text="Use A4."), call("remember", text="Sign as <b>Sam</b>."), say("Noted.")
    )
    page = await browser.open(server, f"/tasks/{server.run('My habits')['id']}")
    dialog = page.get_by_role("dialog")

    await page.get_by_role("status").filter(has_text="Use A4.").get_by_role("button", name="Undo").click()
    await expect(page.get_by_text("No longer remembered: Use A4.")).to_be_visible()

    await page.get_by_role("link", name="All memories").click()
    await expect(page.get_by_role("link", name="From “My habits”")).to_be_visible()
    await assert_accessible(page)
    await page.get_by_role("button", name="Edit: Sign as <b>Sam</b>.").click()
    await dialog.get_by_label("What to remember").fill("My PIN is 4821")
    await dialog.get_by_role("button", name="Save").click()
    await expect(dialog.get_by_role("alert")).to_contain_text("looks like a password")
    await dialog.get_by_label("What to remember").fill("Sign as Samuel.")
    await dialog.get_by_label("For", exact=True).select_option(f"Workspace {server.workspace}")
    await dialog.get_by_role("button", name="Save").click()
    await expect(dialog).to_be_hidden()
    [memory] = server.get("/memories")
    assert (memory["owner"]["name"], memory["source"]["edited"]) == (str(server.workspace), True)

    await page.get_by_role("button", name="Delete: Sign as Samuel.").click()
    await dialog.get_by_role("button", name="Delete").click()
    await expect(page.get_by_text("Nothing is remembered yet.")).to_be_visible()
