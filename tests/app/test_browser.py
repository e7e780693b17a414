import re

from playwright.async_api import expect

from deskhand.host.browser.logins import Logins, stored_key
from deskhand.settings.folders import Folders
from deskhand.settings.keys import Keys
from tests.app.browsing import assert_accessible
from tests.driver import govern


async def test_a_credential_is_stored_and_removed_and_a_login_is_cleared(server, browser):
    folders = Folders.find()
    Logins(folders).merge({}, {stored_key(f"https://{site}", "token"): "1" for site in ("a.test", "b.test")})
    page = await browser.open(server, "/settings/credentials")
    await page.get_by_role("button", name="Add a credential").click()
    fields = {"Name": "My ERP", "Address": "ERP.test/login", "User name": "ada", "Password": "open sesame"}
    for label, value in fields.items():
        await page.get_by_role("dialog").get_by_label(re.compile(f"^{label}")).fill(value)
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("alert")).to_contain_text("small letters")
    # With no accounts and no policy, nothing of an organisation's shows.
    await expect(
        page.get_by_text(re.compile("^(Environment|Organisation|Usage|Server's operator)$"))
    ).to_have_count(0)
    await page.get_by_label(re.compile("^Name")).fill("erp")
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_text("https://erp.test · ada")).to_be_visible()
    await assert_accessible(page)
    assert Keys(folders).get("credential:erp:login https://erp.test") == "open sesame"
    assert "sesame" not in str(server.get("/credentials")) + folders.settings_file.read_text()

    govern("retention_days = 1")
    await page.reload()
    await page.get_by_role("button", name="Edit erp").click()
    await page.get_by_label("Kind").select_option("header")
    await page.get_by_role("dialog").get_by_label("Token or key").fill("a-token-of-the-api")
    await page.get_by_label("Environment").select_option("production")
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_text("Token for an API · https://erp.test · Production")).to_be_visible()
    await expect(page.get_by_text("the computer local is for development")).to_be_visible()

    for section, name, verb in (
        ("Credentials", "Remove erp", "Remove"),
        ("Browser", "Clear a.test", "Clear"),
    ):
        await page.get_by_role("link", name=section, exact=True).click()
        await page.get_by_role("button", name=name).click()
        await page.get_by_role("dialog").get_by_role("button", name=verb, exact=True).click()
        await expect(page.get_by_role("button", name=name)).to_be_hidden()
    assert (Logins(folders).sites(), Keys(folders).names()) == (["b.test"], [])
