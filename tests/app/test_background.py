import asyncio

from playwright.async_api import expect

from tests.app.browsing import assert_accessible
from tests.scripted import Paused, call, say
from tests.starters import Starters


async def test_a_pause_shows_its_reason_and_starting_at_login_is_a_switch(
    browser, machine, model, serve, user_home, monkeypatch
):
    starters = Starters(user_home, monkeypatch)
    model.script(
        call("write_file", path="a.txt", content="a"), cut := Paused(say("Never heard.")), say("Done.")
    )
    task = (server := serve()).begin()
    page = await browser.open(server, f"/tasks/{task['id']}", chinese=True)
    assert cut.reached.wait(60)

    await asyncio.to_thread(machine.sleep)
    await expect(page.get_by_role("log")).to_contain_text("电脑进入睡眠，任务已暂停")
    await expect(page.get_by_text("已暂停：睡眠")).to_be_visible()
    await expect(page.get_by_text("正在思考")).to_be_hidden()
    machine.wake()
    await expect(page.get_by_role("log")).to_contain_text("Done.")

    await page.goto("/settings")
    panel = page.get_by_role("region", name="后台运行")
    starters.refusal.write_text("No medium found")
    await panel.get_by_role("switch").press("Space")
    await expect(page.get_by_role("main")).to_contain_text("systemd 未能完成：No medium found")
    starters.refusal.unlink()
    await panel.get_by_role("switch").press("Space")
    await expect(page.get_by_role("main")).to_contain_text(
        "后台服务得不到当前终端环境变量设定的模型：DESKHAND_MODEL"
    )
    await expect(panel.get_by_role("switch")).to_be_checked()
    await assert_accessible(page)
