from playwright.async_api import expect

from deskhand.core.computers import Container, Enrolled
from deskhand.desk.computers import enrolling
from deskhand.desk.desk import Desk
from tests.app.browsing import assert_accessible


async def test_a_cloud_computer_is_asked_for_chosen_and_removed(server, browser):
    """A throwaway one between tasks, which needs no container."""
    async with Desk("test") as desk:
        container = Container(("true",), "", 3 << 29, 100, throwaway=True)
        await enrolling.enrol(desk, Enrolled("c1", "scratch", "cloud", container=container))
    page = await browser.open(server)
    await page.get_by_role("button", name="Computer:").click()
    await expect(page.get_by_role("menuitem", name="scratch")).to_contain_text("Thrown away after the task")
    await page.get_by_role("menuitem", name="Manage computers").click()
    await expect(page.get_by_text("1.5 GiB · 100 processes")).to_be_visible()

    await page.get_by_role("button", name="Make a cloud computer").click()
    await page.get_by_label("Memory (GiB)").fill("0.1")
    await page.get_by_role("button", name="Make", exact=True).click()
    await expect(page.get_by_text("at least 256 MiB")).to_be_visible()
    await assert_accessible(page)
    await page.get_by_role("dialog").get_by_role("button", name="Close").click()

    await page.get_by_role("button", name="Remove scratch").click()
    await page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    await expect(page.get_by_role("region", name="Revoked")).to_contain_text("scratch")
