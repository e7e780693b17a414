"""The card of a deliverable, and the panel that previews it."""

import json
import sys

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from playwright.async_api import expect

from deskhand.documents import libreoffice
from tests.app.browsing import assert_accessible
from tests.documents.pdf.making import made, written
from tests.driver import configure, eventually
from tests.scripted import call, say


@pytest.fixture
def delivered(server, model, browser):
    async def page_with(*paths, **screen):
        model.script(call("deliver", paths=list(paths)), say("Here you are."))
        return await browser.open(server, f"/tasks/{server.run()['id']}", **screen)

    return page_with


async def preview(page, name):
    await page.get_by_role("button", name=f"Preview {name}").click()
    await expect(page.get_by_role("heading", name=name)).to_be_focused()


async def test_a_card_says_what_was_verified_and_hands_the_file_over(delivered, workspace, tmp_path):
    (workspace / "out").mkdir()
    (table := workspace / "out" / "销售 #1.csv").write_text("city,total\nBeijing,12\n")
    (workspace / "bad.json").write_text("{")
    noting = "import os, sys; open('%s.new', 'w').write(sys.argv[1]); os.rename('%s.new', '%s')"
    shown_folder = tmp_path / "shown"
    configure(f"file_manager = {json.dumps([sys.executable, '-c', noting % ((shown_folder,) * 3)])}")
    page = await delivered("out/销售 #1.csv", "bad.json")
    card, bad = (page.get_by_role("article", name=name) for name in ("销售 #1.csv", "bad.json"))

    await expect(bad).to_contain_text("UNVERIFIED")
    await expect(bad).to_contain_text("not valid JSON")
    await expect(card).to_contain_text("Verified22 B")
    await expect(card.get_by_text("row lengths")).to_be_hidden()
    await card.get_by_role("button", name="What was checked (2)").click()
    await expect(card.get_by_text("row lengths")).to_be_visible()
    await assert_accessible(page)

    await card.get_by_role("button", name="Copy path").click()
    await expect(card.get_by_role("button", name="Copied")).to_be_visible()
    assert await page.evaluate("navigator.clipboard.readText()") == str(table)
    async with page.expect_download() as saving:
        await card.get_by_role("button", name="Download").click()
    download = await saving.value
    assert (download.suggested_filename, (await download.path()).read_bytes()) == (
        table.name,
        table.read_bytes(),
    )
    await card.get_by_role("button", name="Show in folder").click()
    eventually(shown_folder.exists)
    assert shown_folder.read_text() == str(table.parent)


async def test_a_workbook_shows_its_sheets_formulas_pages_and_charts(delivered, workspace):
    book = openpyxl.Workbook()
    for row in (["Sales"], ["North", 1200.5], ["Total", "=SUM(B2:B2)"]):
        book.active.append(row)
    book.active.merge_cells("A1:B1")
    book.active["B3"].number_format = "#,##0.00"
    (chart := BarChart()).add_data(Reference(book.active, 2, 2, 2, 3))
    book.active.add_chart(chart, "D2")
    orders = book.create_sheet("Orders")
    for n in range(1, 251):
        orders.append([f"Order {n}"])
    book.save(workspace / "sales.xlsx")
    page = await delivered("sales.xlsx", dark=True)
    selected = page.get_by_role("status", name="Selected cell")

    await preview(page, "sales.xlsx")
    await expect(page.get_by_role("gridcell", name="Sales")).to_have_attribute("colspan", "2")
    await page.get_by_role("gridcell", name="1,200.50").click()
    await expect(selected).to_have_text("B3=SUM(B2:B2)")
    await page.keyboard.press("ArrowUp")
    await page.keyboard.press("ArrowUp")
    await expect(selected).to_have_text("A1Sales")
    await assert_accessible(page)

    if libreoffice.program():
        await page.get_by_role("button", name="As a picture").click()
        await expect(page.get_by_role("img", name="Picture of Sheet")).to_be_visible()
        await page.get_by_role("button", name="As cells").click()
    await page.get_by_role("tab", name="Orders").click()
    await page.get_by_role("button", name="Next rows").click()
    await expect(page.get_by_text("Rows 101–200 of 250")).to_be_visible()
    await expect(page.get_by_role("gridcell", name="Order 101")).to_be_visible()

    await page.keyboard.press("Escape")
    await expect(page.get_by_role("grid")).to_be_hidden()
    await expect(page.get_by_role("button", name="Preview sales.xlsx")).to_be_focused()


async def test_on_a_phone_pages_come_as_they_are_reached_and_text_follows_its_file(delivered, workspace):
    (workspace / "long.pdf").write_bytes(made(*(written(f"Chapter {n}") for n in range(1, 13))))
    (notes := workspace / "notes.md").write_text("# Minutes\n\nSee [the script](run.py).")
    (workspace / "run.py").write_text("import os")
    page = await delivered("long.pdf", "notes.md", phone=True)

    await preview(page, "long.pdf")
    await expect(page.get_by_role("img", name="Page 1 of 12")).to_be_visible()
    await page.get_by_text("Page 12 of 12").scroll_into_view_if_needed()
    await expect(page.get_by_role("img", name="Page 12 of 12")).to_be_visible()
    await expect(page.get_by_role("img", name="Page 6 of 12")).to_have_count(0)
    await assert_accessible(page)
    await page.get_by_role("radiogroup", name="Show as").get_by_text("Text").click()
    await expect(page.get_by_text("Chapter 7")).to_be_visible()
    await page.get_by_role("button", name="Close the preview").click()

    await preview(page, "notes.md")
    await page.get_by_role("button", name="the script").click()
    await expect(page.locator(".hljs-keyword")).to_have_text("import")
    await page.get_by_role("button", name="Back").click()
    await expect(page.get_by_role("heading", name="Minutes")).to_be_visible()
    notes.write_text("# Agenda")
    await expect(page.get_by_role("heading", name="Agenda")).to_be_visible()
    await expect(page.get_by_text("The file has changed")).to_be_visible()
    notes.unlink()
    await expect(page.get_by_role("alert").filter(has_text="no longer there")).to_be_visible()
    await assert_accessible(page)


PROBE = """<!doctype html><title>Probe</title><h1>Probe</h1><p id="found"></p>
<button onclick="location = '/frame-online.html'">Leave</button>
<script src="https://cdn.test/library.js"></script>
<script>
const attempts = {
  storage: () => localStorage.length,
  parent: () => parent.localStorage.length,
  api: () => fetch("/api/health", { mode: "no-cors" }),
  internet: () => library,
};
Promise.allSettled(Object.values(attempts).map(async (attempt) => attempt())).then((results) => {
  const reached = Object.keys(attempts).filter((_, n) => results[n].status === "fulfilled");
  found.textContent = `Origin ${origin} reached [${reached}]`;
});
</script>"""


async def test_html_runs_apart_from_the_app_and_goes_online_only_on_a_click(delivered, workspace):
    (workspace / "map.html").write_text(PROBE)
    (workspace / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><script>throw 1</script></svg>'
    )
    page, fetched = await delivered("map.html", "a.svg"), []

    async def stand_in(route):
        fetched.append(route.request.url)
        await route.fulfill(body="var library = 1", content_type="text/javascript")

    await page.context.route("https://cdn.test/**", stand_in)
    frame = page.frame_locator("iframe")

    await preview(page, "map.html")
    await expect(frame.get_by_text("Origin null reached []")).to_be_visible()
    await assert_accessible(page)
    async with page.expect_event("framenavigated", lambda each: each.url.endswith("online.html")) as left:
        await frame.get_by_role("button", name="Leave").click()
    await (elsewhere := await left.value).wait_for_load_state()
    await page.evaluate("document.querySelector('iframe').contentWindow.postMessage('<p>Empty', '*')")
    await expect(elsewhere.get_by_text("Empty")).to_be_visible()
    assert fetched == []

    await page.get_by_role("button", name="Allow internet").click()
    await expect(frame.get_by_text("Origin null reached [internet]")).to_be_visible()
    (workspace / "map.html").write_text(PROBE + "<p>Changed")
    await expect(frame.get_by_text("Changed")).to_be_visible()
    await expect(frame.get_by_text("Origin null reached []")).to_be_visible()
    await frame.get_by_role("heading").click()
    await page.keyboard.press("Escape")
    await expect(page.locator("iframe")).to_have_count(0)

    await preview(page, "a.svg")
    picture = page.get_by_role("img", name="a.svg")
    await expect(picture).to_be_visible()
    assert (await picture.get_attribute("src")).startswith("data:image/svg+xml")
    await page.goto("/frame-online.html")
    assert await page.evaluate("origin") == "null"
