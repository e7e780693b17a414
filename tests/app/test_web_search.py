import json

from playwright.async_api import expect

from deskhand.settings.folders import Folders
from deskhand.settings.keys import Keys
from tests.app.browsing import assert_accessible
from tests.sites import Sites

KEY = "bocha-key-for-tests"


async def test_a_search_service_is_tested_and_saved_with_its_key(model, serve, browser, monkeypatch):
    (sites := Sites()).serve("/", status=401)
    monkeypatch.setenv("DESKHAND_SEARCH_URL", sites.url)
    page = await browser.open(server := serve(), "/settings/search")
    await page.get_by_label("Service").select_option("bocha")
    await page.get_by_label("Key").fill(KEY)
    await page.get_by_role("button", name="Test").click()
    await expect(page.get_by_role("alert")).to_contain_text("Check the key")

    sites.serve("/", json.dumps({"code": 200, "data": {"webPages": {"value": [{"url": "http://a.test"}]}}}))
    await page.get_by_role("button", name="Test").click()
    await expect(page.get_by_text("It works")).to_be_visible()
    assert server.get("/web-search")["service"] == "duckduckgo"
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_text("A key is saved")).to_be_visible()
    await assert_accessible(page)
    sites.close()

    saved = server.get("/web-search")
    assert (saved["service"], Keys(Folders.find()).get("BOCHA_API_KEY")) == ("bocha", KEY)
    assert KEY not in json.dumps(saved) + Folders.find().settings_file.read_text()
    await page.get_by_role("button", name="Forget the key").click()
    await expect(page.get_by_text("A key is saved")).to_be_hidden()
