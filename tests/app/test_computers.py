from contextlib import closing

from playwright.async_api import expect

from tests.app.browsing import assert_accessible
from tests.computers.kinds import Device
from tests.computers.test_cuts import slow
from tests.scripted import call, say


async def test_a_computer_is_joined_chosen_waited_for_and_revoked(
    server, model, browser, workspace, user_home
):
    (folder := workspace / "reports").mkdir()
    page = await browser.open(server, "/settings/computers")
    await page.get_by_role("button", name="Join a computer").click()
    with closing(Device(server, workspace)) as office:
        office.code = (await page.get_by_text("deskhand join http").inner_text()).split()[3]
        office.start()
        await expect(page.get_by_role("dialog")).to_have_count(0)
        await expect(page.get_by_text("Connected", exact=True)).to_be_visible()
        await expect(page.get_by_text("Has: browser, private desktop, LibreOffice")).to_be_visible()
        await assert_accessible(page)

        await page.goto("/")
        await page.get_by_role("button", name="Computer:").click()
        await page.get_by_role("menuitem", name="office").click()
        await page.get_by_role("button", name="Workspace: work").click()
        await page.get_by_role("menuitem", name="Choose a folder").click()
        await page.get_by_role("button", name="reports").click()
        await expect(page.get_by_label("Path")).to_have_value(str(folder))
        await page.get_by_role("button", name="Use this folder").click()
        await page.reload()
        await expect(page.get_by_role("button", name="Computer: office")).to_be_visible()
        model.script(slow("one"), call("deliver", paths=["notes.txt"]), say("All done."))
        attached = {"name": "notes.txt", "mimeType": "text/plain", "buffer": b"Words of mine"}
        await page.locator("input[type=file]").set_input_files(attached)
        await page.get_by_role("textbox").fill("Work there")
        await page.get_by_role("button", name="Send", exact=True).click()

        await expect(page.get_by_role("img", name="Running")).to_be_visible()
        office.relay.cut()
        await expect(page.get_by_text("Waiting for office")).to_be_visible()
        await expect(page.get_by_text("Result not back yet")).to_be_visible()
        await expect(page.get_by_text("Last heard")).to_be_visible()
        await assert_accessible(page)
        (folder / "one.go").touch()
        office.relay.mend()
        await expect(page.get_by_text("office was out of reach")).to_be_visible()
        await page.get_by_role("button", name="Send to another computer").click()
        await page.get_by_role("menuitem").first.click()
        await expect(page.get_by_text("Copied to")).to_be_visible()
        assert (user_home / "Deskhand/notes.txt").read_text() == "Words of mine"

        await page.goto("/settings/computers")
        await page.get_by_role("button", name="Revoke office").click()
        await page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
        await page.get_by_role("region", name="Revoked").get_by_role("button", name="Steps on office").click()
        await expect(page.get_by_role("dialog").get_by_role("link", name="Work there")).to_have_count(2)
