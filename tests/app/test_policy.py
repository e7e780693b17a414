"""The Policy screen, and what a member is shown and offered."""

from playwright.async_api import expect

from tests.app.browsing import assert_accessible
from tests.cli.test_policy import EXAMPLE
from tests.driver import govern


async def test_an_auditor_asks_the_policy_and_sees_what_bounds_them(organisation, browser):
    ada = organisation.member("ada", "auditor")
    govern(EXAMPLE.read_text())
    page = await browser.open(ada, f"/organisation/policy#code={ada.token}", signed_in=False)
    await expect(page.get_by_role("region", name="In force")).to_contain_text('name = "open-tables"')

    await page.get_by_label("Action").select_option("call")
    await page.get_by_label("Object").fill("warehouse/query")
    await page.get_by_label("Arguments").fill('{"table": "salaries"}')
    await page.get_by_role("button", name="Explain").click()
    await expect(page.get_by_role("alert")).to_contain_text("the central rule open-tables@")
    await assert_accessible(page)

    await page.goto(f"{ada.url}/settings/rules")
    await expect(page.get_by_role("region", name="Set by your organisation")).to_contain_text(
        "Unless table is"
    )
    await page.get_by_role("link", name="General").click()
    await expect(page.get_by_role("radiogroup", name="Starting access").get_by_role("radio")).to_have_count(2)
