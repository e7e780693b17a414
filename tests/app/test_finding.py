"""The sidebar and search."""

import asyncio
import re
import time
from pathlib import Path

from playwright.async_api import expect

from deskhand.core import events as e
from deskhand.desk.desk import Desk
from deskhand.store.tasklog import TaskLog
from tests.app.browsing import assert_accessible
from tests.scripted import Paused, call, say

QUESTION = call("ask_user", questions=[{"question": "Which?"}])


async def earlier_tasks(monkeypatch, like, days_ago):
    """Each is named for its age."""
    async with Desk("test") as desk:
        setup, now = (await desk.open(like["id"])).task.setup, time.time()
        for days in days_ago:
            created = e.TaskCreated(f"Day {days}", like["workspace"], "user", desk.binding, setup)
            with monkeypatch.context() as patch:
                patch.setattr(time, "time", lambda at=now - days * 86400: at)
                await TaskLog.create(
                    desk.journal, desk.bell, f"{days:012}", [created, e.StopRequested()], desk.user
                )


async def choose(page, title, action):
    await page.get_by_role("link", name=title).hover()
    await page.get_by_role("button", name=f"Options for {title}").click()
    await page.get_by_role("menuitem", name=action).click()


async def test_the_list_is_grouped_paged_and_live_and_what_waits_stands_out(
    server, model, browser, monkeypatch
):
    model.script(say("Done."), QUESTION)
    await earlier_tasks(monkeypatch, fresh := server.run("Fresh"), [3, 20, *range(400, 425)])
    page = await browser.open(server, f"/tasks/{fresh['id']}")
    side = page.get_by_role("navigation", name="Tasks")
    rows, waiting = side.get_by_role("listitem"), side.get_by_role("region", name="Waiting for you")
    await expect(rows).to_have_count(20)
    await expect(side.get_by_role("heading")).to_contain_text(["7 days", "30 days", re.compile(r"\w+ \d{4}")])
    await expect(rows.first).to_contain_text(re.compile("Fresh.* · 2 messages"))
    await rows.last.scroll_into_view_if_needed()
    await expect(rows).to_have_count(28)

    await page.evaluate("void (navigator.setAppBadge = async (count) => { window.badge = count })")
    asking = server.run("Asking")
    await expect(waiting.get_by_role("link")).to_have_text(re.compile("Asking.*Has a question"))
    await expect(rows).to_have_count(29)
    await assert_accessible(page)
    await choose(page, "Asking", "Archive")
    await side.get_by_role("button", name="Archived tasks").click()
    await expect(rows).to_have_text([re.compile("Asking")])
    await side.get_by_role("button", name="Back to tasks").click()
    await expect(waiting.get_by_role("link")).to_have_count(1)

    await side.get_by_role("button", name="Hide the sidebar").click()
    await expect(page.get_by_role("button", name="Show the sidebar (1 waiting for you)")).to_be_visible()
    assert await page.evaluate("badge") == 1
    server.post(f"/tasks/{asking['id']}/stop")
    await expect(page.get_by_role("button", name="Show the sidebar", exact=True)).to_be_visible()
    await page.keyboard.press("Control+Shift+O")
    await expect(page).to_have_url(f"{server.url}/")


async def test_a_task_is_renamed_pinned_exported_and_deleted_from_its_menu(server, model, browser):
    model.script(reply := Paused(say("All is well.")))
    task = server.begin("Check")
    page = await browser.open(server, f"/tasks/{task['id']}", dark=True)
    dialog = page.get_by_role("dialog")

    await expect(page.get_by_role("link", name="Check")).to_contain_text("Running")
    await choose(page, "Check", "Delete")
    await expect(dialog.get_by_role("button", name="Delete")).to_be_disabled()
    await assert_accessible(page)
    await page.keyboard.press("Escape")
    reply.released.set()
    await asyncio.to_thread(server.rested, task)

    await page.get_by_role("button", name="Task options").click()
    await page.get_by_role("menuitem", name="Rename").click()
    await dialog.get_by_role("textbox", name="Title").fill("Books <b>")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("heading", name="Books <b>", level=1)).to_be_visible()
    await choose(page, "Books <b>", "Pin")
    await expect(page.get_by_role("region", name="Pinned")).to_contain_text("Books <b>")
    async with page.expect_download() as saving:
        await choose(page, "Books <b>", "Export")
    assert "All is well." in Path(await (await saving.value).path()).read_text("utf-8")

    other_tab = await page.context.new_page()
    await other_tab.goto(page.url)
    await expect(other_tab.get_by_role("heading", name="Books <b>", level=1)).to_be_visible()
    await choose(page, "Books <b>", "Delete")
    await dialog.get_by_role("button", name="Delete").click()
    await expect(page).to_have_url(f"{server.url}/")
    await expect(page.get_by_text("Your tasks will appear here.")).to_be_visible()
    await expect(other_tab.get_by_role("link", name="Start a new task")).to_be_visible()


async def test_search_is_driven_by_keys_takes_filters_and_jumps_to_the_message(server, model, browser):
    model.script(say("发票无误。"), say("No <b>invoice</b>."))
    first = server.run("核对Q3发票和合同")
    server.run("Any 发票?")
    page = await browser.open(server)
    await expect(page.get_by_role("link", name="Any 发票?")).to_be_visible()
    dialog = page.get_by_role("dialog", name="Search")
    field, hits = (
        dialog.get_by_role("combobox", name="Search tasks"),
        dialog.get_by_role("listbox").get_by_role("option"),
    )

    await page.keyboard.press("Control+Shift+F")
    await expect(field).to_be_focused()
    await field.fill("invoice")
    await expect(hits).to_contain_text(["No <b>invoice</b>."])
    await field.fill("发票")
    await expect(hits.locator("mark")).to_have_text(["发票"] * 4)
    await assert_accessible(page)
    for composing in ({"isComposing": True}, {"keyCode": 229}):  # U1
        await field.dispatch_event("keydown", {"key": "Enter", **composing})
    await page.keyboard.press("ArrowDown")
    await page.keyboard.press("Enter")
    [reply] = server.get("/search", words="无误")
    await expect(page).to_have_url(f"{server.url}/tasks/{first['id']}?at={reply['seq']}")
    await expect(dialog).to_be_hidden()

    await page.emulate_media(color_scheme="dark")
    await page.get_by_role("button", name="Search", exact=True).click()
    await field.fill("发票")
    await dialog.get_by_text("This task").click()
    await expect(hits).to_have_count(3)
    await dialog.get_by_label("Author").select_option(label="You")
    await expect(hits).to_have_count(1)
    await assert_accessible(page)
    await dialog.get_by_label("Time").select_option(label="Between dates")
    await dialog.get_by_label("To", exact=True).fill("2020-01-01")
    await expect(dialog.get_by_role("status")).to_contain_text("Nothing found")


async def test_on_a_phone_the_drawer_gives_way_to_what_is_chosen_in_it(server, model, browser):
    model.script(say("Done."))
    server.run("季度报告")
    page = await browser.open(server, phone=True, chinese=True)
    unfold, drawer = (
        page.get_by_role("button", name="展开侧边栏"),
        page.get_by_role("dialog", name="任务", exact=True),
    )

    await unfold.tap()
    await expect(drawer.get_by_role("button", name="“季度报告”的操作")).to_be_in_viewport()
    await expect(drawer.get_by_role("link", name="设置")).to_be_in_viewport()
    await assert_accessible(page)
    await drawer.get_by_role("link", name="新建任务").tap()
    await expect(drawer).to_be_hidden()

    await unfold.tap()
    await drawer.get_by_role("button", name="搜索").tap()
    await page.get_by_role("combobox", name="搜索任务和消息").fill("报告")
    await page.get_by_role("option", name="季度").tap()
    await expect(page.get_by_role("heading", name="季度报告", level=1)).to_be_visible()
