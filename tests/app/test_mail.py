from contextlib import closing

from playwright.async_api import expect

from tests.app.browsing import assert_accessible
from tests.mail.servers import PASSWORD, Dovecot, Smtp
from tests.scripted import call, say

TEXT = "Dear Ann,\n\n--- this line is no diff\nNothing was sent."


async def test_an_account_is_added_and_a_message_is_confirmed_to_the_letter(server, model, browser):
    page = await browser.open(server, "/settings/mail")
    with closing(Dovecot()) as dovecot, closing(Smtp()) as smtp:
        await page.get_by_role("button", name="Add an account").click()
        await page.get_by_label("Mail address").fill("me@163.com")
        await expect(page.get_by_label("Authorisation code")).to_be_visible()
        await page.get_by_label("Mail address").fill("me@example.com")
        await page.get_by_label("Account name").fill("work")
        await page.get_by_label("Incoming mail").fill(f"imap://127.0.0.1:{dovecot.port}")
        await page.get_by_label("Outgoing mail").fill(f"smtp://127.0.0.1:{smtp.port}")
        await (password := page.get_by_label("Password", exact=True)).fill("mistyped")
        await password.press("Enter")
        await expect(page.get_by_role("alert").first).to_contain_text("did not let me@example.com sign in")
        await assert_accessible(page)
        await password.fill(PASSWORD)
        await password.press("Enter")
        await page.get_by_role("button", name="Test work").click()
        await expect(page.get_by_text("Signed in.")).to_be_visible()
        assert PASSWORD not in str(server.get("/mail"))

        model.script(call("send_message", to="ann@example.org", text=TEXT), say("Done."))
        await page.goto(f"/tasks/{server.run()['id']}")
        card = page.get_by_role("group", name="High risk")
        assert TEXT in await card.inner_text()
        await card.get_by_role("button", name="Confirm").click()

        await expect(page.get_by_text("The mail server accepted the message <")).to_be_visible()
        assert [each.rcpt_tos for each in smtp.received] == [["ann@example.org"]]
