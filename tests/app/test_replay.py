from playwright.async_api import expect

from deskhand.core.procedures import Parameter
from tests.app.browsing import assert_accessible
from tests.recorded import install, step


async def test_a_skill_is_tried_and_run_for_an_uploaded_table_and_an_item_is_settled(
    server, browser, tmp_path
):
    install(
        "greet",
        step("write_file", path="{name}.txt", content="Hello"),
        step("run_command", command="test {name} != Bo # http://"),
        paths=["*.txt"],
        parameters=(Parameter("name", example="Ann", allowed=("A*", "B*"), meaning="Whom to greet"),),
        on_surprise="skip",
    )
    (table := tmp_path / "names.csv").write_text("name\nAnn\nBo\nCy\n")
    page = await browser.open(server, "/settings/skills")
    await page.get_by_role("button", name="greet", exact=True).click()
    await page.get_by_role("button", name="Run…").click()
    await page.get_by_text("A table", exact=True).click()
    await page.locator("form input[type=file]").set_input_files(table)
    await expect(page.get_by_role("textbox", name="Table")).to_have_value("names.csv")

    await page.get_by_role("button", name="Dry run").click()
    await expect(page.get_by_role("region", name="Dry run")).to_contain_text("Would run 2 · Out of scope 1")
    await assert_accessible(page)
    await page.get_by_role("button", name="Run", exact=True).click()

    card = page.get_by_role("group", name="Replay")
    await expect(card).to_contain_text("Done 1 · For you to settle 1 · Out of scope 1")
    await expect(page.get_by_text("Items for you to settle: 1.")).to_be_visible()
    await assert_accessible(page)
    await card.get_by_role("button", name="It was done").click()
    await expect(card).to_contain_text("Done 2 · Out of scope 1")
