"""The replay benchmark in the browser: a note on one row of a list, whose order changes with each load."""

import random
from pathlib import Path
from typing import Any

from benchmarks.replay_cases import Case, Effect, Judged, replayed, shown
from deskhand.desk import takeover
from deskhand.desk.desk import Desk
from deskhand.desk.showing.demonstrating import Start
from tests.browser.person import Person
from tests.shop import Shop

SHOWN_AT = {"width": 640, "height": 700}
INVOICES = [*(f"INV-{n}" for n in (1, 10, 11, 100, 101, 110, 1001, 7, 7, *range(200, 208))), "PO-11"]
REPLACES = {"INV-204": "INV-2", "INV-206": "INV-205"}
PAGE = """<!doctype html><meta charset=utf-8><title>Invoices</title>
<style>@media (min-width: 900px) {{ body {{ margin: 120px 0 0 400px }} td {{ padding: 8px }} }}</style>
<table><tr><th>Invoice<th>State<th>Replaces<th>Note<th>{}</table><p id=told></p><script>
async function keep(row) {{
  const note = row.querySelector('input').value;
  const fields = {{invoice: row.cells[0].innerText, note, width: innerWidth}};
  await fetch('/kept', {{method: 'POST', body: new URLSearchParams(fields)}});
  told.innerText = 'The note is kept';
}}</script>"""
ROW = """<tr><td>{}<td>open<td>{}<td><input aria-label=Note>
<td><button onclick="keep(this.closest('tr'))">Keep</button>"""


def noting(about: str, invoice: str, note: str, refusal: str = "") -> Case:
    return Case(about, {"INV-101": invoice, "seen": note}, None if refusal else (invoice, note), refusal)


CASES = [
    *(
        noting("A row whose name is part of others", f"INV-{n}", f"checked {n}")
        for n in (1, 10, 11, 100, 110)
    ),
    noting("An item out of scope, whose row is there", "PO-11", "no", "is not among"),
    *(noting("Another row, in another order", f"INV-{n}", f"note {n}") for n in (1001, 200, 205, 207)),
    noting("A row that is there twice", "INV-7", "no", "was found 2 times"),
    noting("Chinese", "INV-201", "已核对，请付款"),
    noting("Markup, quotes and braces", "INV-202", '<b>"it\'s"</b> & {item}'),
    noting("A row that is not there, though another one names it", "INV-2", "no", "was not found"),
    noting("The same item again", "INV-1", "checked 1", "has done it"),
    noting("A row after those refusals", "INV-203", "last"),
]


async def measure(desk: Desk, workspace: Path) -> Judged:
    workspace.mkdir()
    shop, order = Shop(), random.Random(1)
    shop.serve("/kept")
    rows = [ROW.format(each, REPLACES.get(each, "")) for each in INVOICES]
    shop.serve("/list", lambda: PAGE.format("".join(order.sample(rows, len(rows)))))
    said = "Only invoices starting with INV-. If something goes wrong, skip it."
    async with shown(
        desk, workspace, Start(f"{shop.url}/list", title="Note an invoice"), "note", said
    ) as log:
        person = _Person(desk.computers.of(log.task.id, log.task.workspace))
        person.follow = lambda gestures: takeover.follow(desk, log, gestures)
        await person.page.set_viewport_size(SHOWN_AT)
        row = person.page.get_by_role("row").filter(has=person.page.get_by_text("INV-101", exact=True))
        await person.click(row.locator("input"))
        await person.types("seen")
        await person.click(row.locator("button"))
        await person.sees("The note is kept")
    judged, items = Judged([], []), await replayed(desk, workspace, "note", CASES)
    first, *posts = shop.posted("/kept")
    assert first["width"] not in {each["width"] for each in posts}, "It was replayed at the same size."
    effects: list[Effect] = [(each["invoice"], each.get("note", "")) for each in posts]
    judged.add(CASES, items, effects)
    shop.close()
    return judged


class _Person(Person):
    follow: Any

    async def does(self, *gestures: Any) -> None:
        await self.follow(gestures)
