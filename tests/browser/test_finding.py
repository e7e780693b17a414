import pytest

from deskhand.core.marks import Lost, Mark, Worked
from deskhand.desk.desk import Desk
from tests.desktops import sitting
from tests.recorded import install, step
from tests.scripted import call, say
from tests.shop import PASSWORD, act, page

TELL = """<p id=said style="position: fixed; right: 0; top: 0"></p><script>const tell = (what) =>
fetch('/told', {method: 'POST', body: `what=${what}`}).then(() => said.append(`Told ${what};`))</script>"""
WAYS = """<style>.tools { visibility: hidden } .card:hover .tools { visibility: visible }</style>
<table><tr><th>Name<th>Hours<th>{rows}</table>
<div class=card><h3>Anna</h3><div class=tools><i title=Star
onclick="tell('star Anna')">&nbsp;</i></div></div>
<div class=card><h3>Ann</h3><div class=tools><i title=Star
onclick="tell('star Ann')">&nbsp;</i></div></div>
<div class=card><h3>Di</h3><div class=tools><button>Ring</button></div></div>
<div class=card><h3>Di</h3><p>twin</p><div class=tools><button>Ring</button></div></div>
<table><tr><th>Team<th>Invoice ▲<th>Replaces<th>
<tr><td rowspan=2>North<td>INV-8<td>INV-9<td><button onclick="tell('INV-8')">File</button>
<tr><td>INV-9<td>INV-2<td><button onclick="tell('INV-9')">File</button></table>
<ul><li onclick="tell('pick Bobby')"><b>Bob</b>by<li onclick="tell('pick Cy')">Cy
<button style="width: 95%" onclick="tell('drop Cy'); event.stopPropagation()">Drop</button></ul>
<button onclick="tell('top')">Keep</button> <button onclick="tell('bottom')">Keep</button>
<button onclick="setTimeout(() => ask.showModal(), 700)">Later</button>
<button onclick="tell('page')">Go</button>
<dialog id=ask><button onclick="tell('dialog'); ask.close()">Go</button></dialog>
<iframe title=Side src=http://side.example/></iframe>"""
ROW = """<tr><td>{0}<td><input onchange="tell('{0} ' + value)">
<td><button onclick="tell('{0}')">Open</button>"""
SIDE = """<x-box id=box></x-box><script>box.attachShadow({mode: 'open'}).innerHTML = '<button>Pin</button>';
box.onclick = () => box.after('Pinned')</script>"""
# Like a list that reuses its elements, at the worst moment: when the pointer has arrived.
REUSING = """<table>{rows}</table><script>let later = {later};
onmouseover = ({{target}}) => {{ if (target.matches('button')) {{
  document.querySelectorAll('tr').forEach((row, n) => row.cells[0].innerText = later[n]) }} }}
onclick = ({{target}}) => tell(target.closest('tr').cells[0].innerText)</script>"""
PAYING = """<form method=post action=/paid><label>Payee <input name=payee></label>
<table>{rows}</table></form>"""


@pytest.fixture(autouse=True)
def told(shop):
    shop.serve("/told")
    return lambda: [each["what"] for each in shop.posted("/told")]


def on(action, role, name="", text="", expect="", **where):
    return {
        "action": action,
        "control": {"role": role, "name": name, **where},
        "text": text,
        "expect": expect,
    }


async def test_a_mark_works_the_one_control_that_it_fits_or_none(shop, workspace, model, told, monkeypatch):
    names = ["Anna", *(f"Person {n}" for n in range(60)), "Ann", "Bobby"]
    shop.serve("/ways", page("Ways", TELL + WAYS.replace("{rows}", "".join(map(ROW.format, names)))))
    shop.serve("http://side.example/", SIDE)
    monkeypatch.setattr("deskhand.host.browser.finding.WAIT_SECONDS", 25)
    async with sitting(workspace, access="full") as one:
        for tool, arguments in (
            ("browser_open", {"url": f"{shop.url}/ways"}),
            ("browser_act", on("fill", "textbox", "Hours", "8", row=["Ann"])),
            ("browser_act", on("click", "button", "Open", expect="Told Ann;", row=["Ann"])),
            ("browser_act", on("click", "img", "Star", expect="Told star", row=["Ann"])),
            (
                "browser_act",
                on("click", "button", "File", "", "Told INV", row=["INV-9"], columns=["Invoice"]),
            ),
            ("browser_act", on("click", "text", "Cy", expect="Told pick")),
            ("browser_act", on("click", "button", "Pin", expect="Pinned", inside=["Side"])),
            ("browser_act", on("click", "button", "Later")),
            ("browser_read", {"control": {"role": "button", "name": "Go", "inside": ["dialog"]}}),
            ("browser_act", on("click", "button", "Go", expect="Told dialog")),
            ("browser_act", on("hover", "text", "twin")),
        ):
            ended = (await one.do(model, tool, arguments)).ended
            assert ended.outcome == "done", ended.result

        monkeypatch.setattr("deskhand.host.browser.finding.WAIT_SECONDS", 0)
        unfit = (
            on("click", "button", "Open", row=["Bob"]),
            on("click", "text", "Bob"),
            on("click", "button", "File", row=["INV-2"], columns=["Invoice"]),
            on("click", "button", "Ring", row=["Di"]),
            on("click", "button", "Keep"),
        )
        lost = [await one.do(model, "browser_act", each) for each in unfit]

    assert all(Lost.ended(each.ended.result) and not each.started for each in lost)
    assert lost[-1].ended.result == "The control button “Keep” was found 2 times, so nothing was done."
    assert set(told()) == {"Ann", "Ann 8", "INV-9", "dialog", "pick Cy", "star Ann"}


async def test_an_element_that_comes_to_show_another_row_is_not_worked(
    shop, workspace, model, told, monkeypatch
):
    monkeypatch.setattr("deskhand.host.browser.finding.WAIT_SECONDS", 0)
    rows, ended = "<tr><td>Ann<td><button>Open</button><tr><td>Bob<td><button>Open</button>", []
    async with sitting(workspace, access="full") as one:
        for later in (["Bob", "Ann"], ["Anna", "Bob"]):
            shop.serve("/list", page("List", TELL + REUSING.format(rows=rows, later=later)))
            await one.do(model, "browser_open", {"url": f"{shop.url}/list"})
            opening = on("click", "button", "Open", expect="Told", row=["Ann"])
            ended.append((await one.do(model, "browser_act", opening)).ended)

    assert ([each.outcome for each in ended], told()) == (["done", "failed"], ["Ann"])
    assert Lost.ended(ended[1].result)


async def test_a_marked_payment_is_confirmed_and_found_again_in_a_new_browser_with_rows_in_another_order(
    shop, desk
):
    def serve(*names):
        rows = "".join(f"<tr><td>{each}<td><button name=to value={each}>Pay now</button>" for each in names)
        shop.serve("/bills", page("Bills", PAYING.format(rows=rows)))

    serve("Ann", "Anna")
    install(
        "pay",
        step("browser_open", url=f"{shop.url}/bills"),
        step("browser_act", **on("fill", "textbox", "Payee", "Acme")),
        step("browser_act", **on("click", "button", "Pay now", row=["Ann"])),
        sites=[shop.site],
    )
    task = await desk.run("/pay", access="full")
    assert task.waiting["high_risk"] and "Payee: Acme" in task.waiting["preview"]

    serve("Anna", "Ann")
    await desk.approve(task)

    assert shop.posted("/paid") == [{"payee": "Acme", "to": "Ann"}]


async def test_each_step_of_the_agent_says_what_it_worked(shop, desk, model):
    sections = "".join(
        f"<section><h2>{each}</h2><button>Edit</button></section>" for each in ("Home", "Work")
    )
    row = """<table><tr><td>17<td>Ann<td>Open<td>{}
    <td><button onclick="closest('tr').cells[2].innerText = 'Shipped'">Ship</button></table>""".format(
        "long " * 40
    )
    shop.serve("/mixed", page("Mixed", f"{row}{sections}<label>Key <input type=password></label>"))
    model.script(
        call("browser_open", url=f"{shop.url}/mixed"),
        act("click", 'button "Ship"'),
        act("click", 'button "Edit"'),
        act("fill", 'textbox "Key"', text=PASSWORD),
        act("click", 'link "Statement"', expect="statement.csv"),
        call("browser_act", **on("click", "button", "Ship")),
        say("Done."),
    )
    task = await desk.run(access="full")

    async with Desk("test") as opened:
        worked = [step.scene.worked for step in (await opened.open(task.id)).task.steps[:-1]]
    assert model.results()[-1].startswith("There is no argument `control`")
    ship = Mark("button", "Ship", row=("17", "Ann"), columns=("column 1", "column 2"))
    assert worked == [
        Worked("browser", shop.site, "open"),
        Worked("browser", shop.site, "click", ship, appeared=("Shipped",)),
        Worked("browser", shop.site, "click", Mark("button", "Edit", row=("Home",))),
        Worked("browser", shop.site, "fill", Mark("textbox", "Key"), secret=True),
        Worked("browser", shop.site, "click", Mark("link", "Statement"), files=("statement.csv",)),
    ]
