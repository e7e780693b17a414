from playwright.async_api import expect

from tests.app.browsing import assert_accessible
from tests.driver import configure, home
from tests.scripted import call, parts, say


async def as_member(browser, member, path, **options):
    return await browser.open(member, f"{path}#code={member.token}", signed_in=False, **options)


async def test_an_auditor_finds_and_reads_a_task_that_its_owner_has_deleted(organisation, model, browser):
    (home() / "policy.toml").write_text("retention_days = 30")
    configure('[models."openai-compatible:scripted"]\nprice = {input = 1000, output = 0}')
    ada, eve = organisation.member("ada"), organisation.member("eve", "auditor")
    counted = {"usage": {"prompt_tokens": 2000, "completion_tokens": 0}}
    scripts = {
        "Pay the invoices": [call("delegate", brief="Note them") | counted, say("Paid.") | counted],
        "Note them": [call("write_file", path="paid.txt", content="x") | counted, say("Noted.") | counted],
    }
    parts(model, scripts)
    task = ada.run("Pay the invoices")
    own = await as_member(browser, ada, f"/tasks/{task['id']}")
    await own.get_by_role("main").get_by_role("button", name="Task options").click()
    await own.get_by_role("menuitem", name="Delete").click()
    await expect(own.get_by_role("dialog")).to_contain_text(
        "keeps its messages and its record for auditors until"
    )
    await own.get_by_role("button", name="Delete", exact=True).click()
    await expect(own.get_by_role("dialog")).to_be_hidden()
    await own.goto("/organisation/usage")
    await expect(own.get_by_role("region", name="Your usage")).to_contain_text("$8.00")

    page = await as_member(browser, eve, "/organisation/audit")
    await page.get_by_role("button", name="Verify").click()
    await expect(page.get_by_text("The record is whole")).to_be_visible()
    await page.get_by_label("Who asked").fill("ada")
    await page.get_by_role("button", name="More filters").click()
    await page.get_by_label("Tool").fill("write_file")
    await page.get_by_label("Object").fill("paid.txt")
    await page.keyboard.press("Enter")
    found = page.get_by_role("region", name="Newest first").locator("details")
    await expect(found).to_have_count(1)
    await found.get_by_text("Deleted by its owner").click()
    await expect(found).to_contain_text(str(ada.workspace / "paid.txt"))
    await assert_accessible(page)
    async with page.expect_download() as saved:
        await page.get_by_role("button", name="Export as CSV").click()
    assert "paid.txt" in (await (await saved.value).path()).read_text("utf-8-sig")

    await found.get_by_role("link", name="Note them").click()
    step = page.get_by_role("listitem", name="Step 1")
    await step.get_by_text("Show").click()
    await expect(step).to_contain_text("Created paid.txt")
    await page.get_by_role("link", name="Back to the search").click()
    await expect(page.get_by_label("Object")).to_have_value("paid.txt")
    await page.get_by_role("link", name="Usage").click()
    await expect(page.get_by_role("region", name="ada")).to_contain_text("8,000 in")
