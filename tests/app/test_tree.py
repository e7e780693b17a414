"""Delegated parts in the conversation."""

from playwright.async_api import expect

from tests.app.browsing import assert_accessible
from tests.scripted import Paused, call, parts, say, together


async def test_the_tree_is_live_and_a_part_is_approved_at_the_top(server, model, browser, outside):
    items = [{"text": text, "status": "pending"} for text in ("Northern sales", "Southern sales")]
    both = together(
        call("delegate", brief="North", todo=1, checks=["exists north.csv"]),
        call("delegate", brief="South", todo=2),
    )
    slow = Paused(call("write_file", path="north.csv", content="a,b\n1,2\n"))
    parts(
        model,
        {
            "Add up the sales": [call("update_todos", items=items), both, say("Both are ready.")],
            "North": [call("update_todos", items=[{"text": "Clean", "status": "done"}]), slow, say("Done.")],
            "South": [call("delegate", brief="File the report"), say("Done.")],
            "File the report": [call("write_file", path=str(outside / "a.txt"), content="a"), say("Filed.")],
        },
    )
    page = await browser.open(server, f"/tasks/{server.run('Add up the sales')['id']}")
    tree, asking = (
        page.get_by_role("group", name=name) for name in ("Delegated parts", "Needs your approval")
    )
    await expect(tree).to_contain_text("File the reportWaiting for you")
    await expect(tree).to_contain_text("Cleanexists north.csv")
    await expect(asking).to_contain_text("File the report")
    await assert_accessible(page)

    await asking.get_by_role("button", name="Allow", exact=True).click()
    await expect(tree).to_contain_text("1/2 done")
    await expect(page.get_by_role("group", name="To-dos")).to_contain_text("1/2 done")
    slow.released.set()
    await expect(tree.get_by_role("img", name="Passed")).to_be_visible()

    await tree.get_by_role("link", name="Northern sales").click()
    await expect(page.get_by_text("From the parent task")).to_be_visible()
    await page.get_by_role("link", name="Go to the parent task").click()
    await expect(page.get_by_text("Both are ready.")).to_be_visible()
