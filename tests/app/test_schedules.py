from playwright.async_api import expect

from tests.app.browsing import assert_accessible
from tests.scripted import call, say


async def test_a_job_is_made_run_answered_edited_paused_and_deleted(server, model, browser, workspace):
    (workspace / "old.txt").write_text("mine")
    model.script(call("run_command", command="rm old.txt"), say("Tidied."))
    page = await browser.open(server, "/schedules")
    dialog, history = page.get_by_role("dialog"), page.get_by_role("region", name="History")

    await page.get_by_role("button", name="New job").click()
    await dialog.get_by_label("Title").fill("<b>Tidy</b>")
    await dialog.get_by_label("What to do").fill("Tidy up")
    await dialog.get_by_label("Repeat").select_option("Once")
    await dialog.get_by_label("When").fill("yesterday-ish")
    await expect(dialog.get_by_text("is not understood")).to_be_visible()
    await dialog.get_by_label("When").fill("2099-01-05 09:30")
    await expect(dialog.get_by_text("Once, at 09:30 on Monday 5 January 2099")).to_be_visible()
    await dialog.get_by_role("button", name="Add a grant").click()
    await dialog.get_by_label("Which").fill("example.com")
    await dialog.get_by_role("button", name="More options").click()
    await dialog.get_by_role("combobox", name="Workspace").fill(str(workspace))
    await assert_accessible(page)
    await dialog.get_by_role("button", name="Save").click()

    await expect(page.get_by_role("heading", name="<b>Tidy</b>")).to_be_visible()
    await expect(page.get_by_text("Jobs run only until Deskhand ends")).to_be_visible()
    [before] = server.get("/schedules")["jobs"]
    await page.get_by_role("button", name="Run now").click()
    await history.get_by_role("link", name="Answer").click()
    await expect(page.get_by_text("Started by a schedule")).to_be_visible()
    server.post(f"/tasks/{page.url.rpartition('/')[2]}/approve")
    await page.go_back()
    await expect(history.get_by_role("link", name="Open")).to_be_visible()
    await assert_accessible(page)

    await page.get_by_role("button", name="Pause").click()
    await expect(page.get_by_role("button", name="Resume")).to_be_visible()
    await page.get_by_role("button", name="Edit").click()
    await dialog.get_by_label("Repeat").select_option("Every week")
    await dialog.get_by_label("Time", exact=True).fill("17:05")
    await dialog.get_by_label("Day of the week").select_option("Friday")
    await dialog.get_by_role("button", name="Save").click()
    await expect(dialog).to_be_hidden()
    [after] = server.get("/schedules")["jobs"]
    assert (after["schedule"], after["enabled"], after["grants"]) == ("5 17 * * 5", False, before["grants"])

    await page.get_by_role("button", name="Delete", exact=True).click()
    await dialog.get_by_role("button", name="Delete").click()
    await expect(page.get_by_text("No jobs yet.")).to_be_visible()
