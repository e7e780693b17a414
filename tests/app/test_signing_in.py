from playwright.async_api import expect

from tests.app.browsing import assert_accessible
from tests.scripted import say


async def test_a_link_signs_in_once_and_the_browser_stays_signed_in(server, model, browser):
    model.script(say("Hello."))
    link = f"/tasks/{server.run('Greet me')['id']}#code={server.post('/sign-in/codes')['code']}"

    page = await browser.open(server, link, signed_in=False)
    await expect(page.get_by_role("heading", name="Greet me")).to_be_visible()
    assert "code" not in page.url
    await page.reload()
    await expect(page.get_by_role("heading", name="Greet me")).to_be_visible()

    other = await browser.open(server, link, signed_in=False)
    await expect(other.get_by_role("heading", name="Sign in to Deskhand")).to_be_visible()
    await assert_accessible(other)


async def test_the_page_says_when_the_server_is_gone_and_carries_on_when_it_is_back(server, page):
    await expect(page.get_by_role("main")).to_be_visible()
    notice = page.get_by_role("alert").filter(has_text="not running").first

    server.stop()
    await expect(notice).to_be_visible()
    server.start()
    await expect(notice).to_be_hidden()
