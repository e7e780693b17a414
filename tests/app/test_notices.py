"""From a task that nobody watches, by a real notification, to the task; and the inbox."""

from playwright.async_api import expect

from deskhand.desk.notices import wording
from deskhand.settings.folders import Folders
from tests.app.browsing import assert_accessible
from tests.driver import eventually
from tests.scripted import call, say


async def test_a_click_on_a_notification_opens_the_task_and_the_inbox_keeps_count(
    desktop, model, serve, browser, outside
):
    server = serve()
    model.script(call("write_file", path=str(outside / "a.txt"), content="a"))
    task = server.run("Write outside")
    server.stop(kill=True)
    server.start()
    desktop.log_in()

    assert desktop.shown(1) == [("Needs you: Write outside", "A step waits for your approval.", ["default"])]
    link = desktop.click()
    assert link.startswith(f"{server.url}/tasks/{task['id']}#code=")
    assert server.get(f"/tasks/{task['id']}")["state"] == "waiting_user"

    page = await browser.open(server, link, signed_in=False, chinese=True)
    await expect(page.get_by_role("heading", name="Write outside")).to_be_visible()
    eventually(lambda: server.get("/notices")["unread"] == 0 and wording.language(Folders.find()) == "zh")
    model.script(say("Seen as it came."))
    server.post(f"/tasks/{task['id']}/messages", text="Leave it")
    await expect(page.get_by_text("Seen as it came.").first).to_be_visible()

    model.script(
        call("write_file", path="周报.md", content="a"), call("deliver", paths=["周报.md"]), say("**好了**")
    )
    server.run("写周报")
    assert [each[:2] for each in desktop.shown(2)][1:] == [("已完成：写周报", "周报.md\n好了")]

    await page.get_by_role("link", name="设置").click()
    async with page.expect_response(lambda answer: answer.request.method == "PATCH"):
        await page.get_by_role("switch", name="已完成").dispatch_event("click")
    model.script(say("Quietly."))
    server.run("Turned off")
    await page.get_by_role("link", name="收件箱 2 条未读").click()
    entries = page.get_by_role("list", name="收件箱").get_by_role("link")
    await expect(entries).to_contain_text(["Quietly.", "周报.md", "有一个步骤等你确认。"])
    await assert_accessible(page)

    await page.get_by_role("button", name="全部标为已读").click()
    await expect(page.get_by_role("link", name="收件箱", exact=True)).to_be_visible()
    desktop.showing(0)
    assert len(desktop.shown(2)) == 2
