from contextlib import closing

from playwright.async_api import expect

from tests.app.browsing import assert_accessible
from tests.channels.vendors.telegram import Telegram


async def test_a_channel_is_set_up_and_a_person_is_paired_and_revoked(server, browser):
    page = await browser.open(server, "/settings/channels")
    with closing(Telegram()) as telegram:
        await page.get_by_role("button", name="Set up Telegram").click()
        await page.get_by_role("button", name="More", exact=True).click()
        await page.get_by_label("Server address").fill(telegram.address)
        await (token := page.get_by_label("Bot token")).fill("42:mistyped")
        await token.press("Enter")
        await expect(page.get_by_role("alert")).to_contain_text("does not accept the bot token")
        await token.fill(telegram.secrets["token"])
        await token.press("Enter")

        telegram.say(await page.get_by_role("dialog").locator("pre").inner_text())
        await expect(page.get_by_role("switch", name="Notices for telegram:ann")).to_be_checked()
        await expect(page.get_by_role("dialog")).to_have_count(0)
        await assert_accessible(page)
        await page.get_by_role("button", name="Revoke telegram:ann").click()
        await page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
        await expect(page.get_by_text("Revoked")).to_be_visible()
        server.stop()
