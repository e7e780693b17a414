from dataclasses import asdict

from deskhand.core.marks import Mark, Worked
from deskhand.core.rules import Rule
from deskhand.core.scenes import Typing, Wheel
from tests.browser.person import PATIENCE, demonstrating
from tests.driver import outcomes
from tests.recorded import install, step
from tests.shop import PASSWORD, STATEMENT, page

FORM = """<form method=post action=/filed><p id=words>Fill this in.</p>
<label>Purpose <input id=purpose name=purpose></label>
<div>Payee <input id=payee name=payee></div>
<label>Kind <select id=kind name=kind><option>Travel<option>Meals<option>Books</select></label>
<label>Team <select id=team name=team><option>North<option>South</select></label>
<label>Day <input id=day name=day type=date></label> <label>Due <input id=due name=due type=date></label>
<label id=urgent><input type=checkbox name=urgent hidden> Urgent</label>
<label><input id=copy type=checkbox name=copy checked> Copy</label>
<fieldset><legend>By</legend><label><input id=cash type=radio name=by value=cash> Cash</label>
<label><input type=radio name=by value=card> Card</label></fieldset>
<label>Notes <textarea id=notes name=notes></textarea></label> <button>File</button></form>"""

DESK = """<table><tr><th>Name<th>State<th>
<tr><td>Anna<td>Open<td><button onclick="shut(this)">Close</button>
<tr><td ondblclick="out.innerText = 'Card of Ann'">Ann<td>Open
<td><button id=close onclick="shut(this)">Close</button></table>
<label>Find <input id=who role=combobox oninput="hits.hidden = false"
onkeydown="if (event.key == 'ArrowDown') setAttribute('aria-activedescendant', 'bobby')"></label>
<ul id=hits hidden><li role=option><b>Bob</b><li role=option id=bobby><b>Bob</b>by</ul>
<div><span>Bobby Lee</span> <a id=view href=#1>View</a></div><p id=out role=status></p>
<button id=rename onclick="out.innerText = 'Now called ' + prompt('New name?', 'x')">Rename</button>
<label>Receipt <input id=receipt type=file onchange="out.innerText = 'Got ' + files[0].name"></label>
<a id=help href=/help target=_blank>Help</a> <iframe title=Notes src=/inner></iframe>
<script>function shut(button) { button.closest('tr').cells[1].innerText = 'Closed';
out.innerText = 'It is closed'; document.querySelector('table').outerHTML += '' }</script>"""

# As some frameworks do, showing the password makes its field anew.
LOGIN = """<form onsubmit="out.innerText = 'Welcome'; echo.innerText = 'You gave ' + key.value; return false">
<label>User <input id=user></label> <label>Password <input id=key type=password></label>
<button id=show type=button onclick="key.outerHTML = '<input id=key>'">Show</button> <button>Enter</button>
<div>交易PIN码 <input id=code></div>
</form><x-pad id=pad style="display: block"></x-pad><h2 id=out></h2><p id=echo></p>
<script>pad.attachShadow({mode: 'closed'}).innerHTML = '<input type=password style="width: 100%">'</script>"""


def briefly(worked):
    return [(each.action, each.mark and each.mark.name, each.text) for each in worked]


def again(worked):
    return step("browser_act", action=worked.action, control=asdict(worked.mark), text=worked.text)


async def test_a_form_filled_by_hand_is_noted_by_its_last_values_and_can_be_filled_again(
    shop, workspace, desk
):
    shop.serve("/form", page("Claim", FORM))
    shop.serve("/filed", page("Claim is filed", ""))
    async with demonstrating(workspace, f"{shop.url}/form") as person:
        await person.click("#words")
        await person.click("#purpose")
        await person.types("Tx")
        await person.presses("Backspace")
        await person.does(Typing("axi 出租车"), Wheel(300, 300, 0, 100))
        await person.presses("Tab")
        await person.types("A")
        await person.click("#kind")
        await person.click("#kind option:text('Books')")
        await person.presses("Tab", "Enter", "ArrowDown", "Enter")
        await person.click("#day", across=0.93)
        await person.types("03032026")
        await person.click("#due", across=0.1)
        await person.does(Typing("2026-04-01"))
        await person.click("#urgent")
        await person.click("#copy")
        await person.click("#cash")
        await person.presses("ArrowDown")
        await person.click("#notes")
        await person.does(Typing("one"))
        await person.presses("Enter")
        await person.does(Typing("two"))
        await person.click("#payee", times=2)
        await person.presses("Control+a")
        await person.does(Typing("Acme"))
        await person.presses("Enter")
        await person.sees("Claim is filed")
        worked = await person.finish()

    assert briefly(worked) == [
        ("fill", "Purpose", "Taxi 出租车"),
        ("fill", "Payee", "Acme"),
        ("select", "Kind", "Books"),
        ("select", "Team", "South"),
        ("fill", "Day", "2026-03-03"),
        ("fill", "Due", "2026-04-01"),
        ("check", "Urgent", ""),
        ("uncheck", "Copy", ""),
        ("check", "Card", ""),
        ("fill", "Notes", "one\ntwo"),
        ("press", "Payee", "Enter"),
    ]
    assert (worked[8].mark, worked[-1].appeared) == (Mark("radio", "Card", ("By",)), ("Claim is filed",))

    install("claim", step("browser_open", url=f"{shop.url}/form"), *map(again, worked), sites=[shop.site])
    task = await desk.run("/claim", access="full")

    assert set(outcomes(task)) == {"done"}, task.reply
    by_hand, replayed = shop.posted("/filed")
    assert replayed == by_hand and by_hand["kind"] == "Books"


async def test_rows_dialogs_files_tabs_and_frames_are_noted(shop, workspace, outside):
    (workspace / "taxi.txt").write_text("12.50")
    (outside / "diary.txt").write_text("private")
    shop.serve("/desk", page("Desk", DESK))
    shop.serve("/help", page("How it works", ""))
    shop.serve(
        "/inner",
        "<x-box id=box></x-box><script>box.attachShadow({mode: 'open'}).innerHTML = "
        "'<button>Pin</button>'</script>",
    )
    async with demonstrating(workspace, f"{shop.url}/desk") as person:
        await person.is_told("Desk")
        await person.click("td:text-is('Ann')", times=2)
        await person.click("#close")
        await person.click("#who")
        await person.does(Typing("Bob"))
        await person.presses("ArrowDown", "Enter")
        await person.click("#view")
        await person.click("#rename")
        await person.is_told("New name?")
        await person.types("小安")
        await person.presses("Enter")
        await person.sees("Now called 小安")
        await person.click("#receipt", across=0.1)
        await person.is_told("Type the path")
        await person.does(Typing(str(outside / "diary.txt")))
        await person.presses("Enter")
        await person.is_told("Type another path")
        await person.does(Typing("taxi.txt"))
        await person.presses("Enter")
        await person.sees("Got taxi.txt")
        async with person.page.expect_download(timeout=PATIENCE * 1000):
            await person.click("text=Statement")
        await person.is_told("Desk")
        async with person.page.expect_popup(timeout=PATIENCE * 1000):
            await person.click("#help")
        await person.sees("How it works")
        await person.presses("Alt+ArrowLeft")
        await person.click(person.page.frame_locator("iframe").locator("button"))
        worked = await person.finish()

    assert [(each.action, each.mark, each.text) for each in worked] == [
        ("double_click", Mark("text", "Ann", ("Name",), ("Open",), ("State",)), ""),
        ("click", Mark("button", "Close", (), ("Ann",), ("Name",)), ""),
        ("fill", Mark("combobox", "Find"), "Bob"),
        ("click", Mark("option", "Bobby"), ""),
        ("click", Mark("link", "View", row=("Bobby Lee",)), ""),
        ("click", Mark("button", "Rename"), ""),
        ("accept", None, "小安"),
        ("upload", Mark("button", "Receipt"), "taxi.txt"),
        ("click", Mark("link", "Statement"), ""),
        ("click", Mark("link", "Help"), ""),
        ("close_tab", None, ""),
        ("click", Mark("button", "Pin", ("Notes",)), ""),
    ]
    assert [worked[n].appeared[0] for n in (0, 1, 9)] == ["Card of Ann", "It is closed", "How it works"]
    assert worked[8].files == ("statement.csv",) and (workspace / "statement.csv").read_text() == STATEMENT


async def test_no_password_is_noted_nor_anything_of_a_site_that_is_kept_from_models(shop, workspace):
    shop.serve("/door", page("Door", f"{LOGIN}<a id=bank href=http://bank.example/>Bank</a>"))
    shop.serve("http://bank.example/", "<h1>Balance: plenty</h1><button>Details</button>")
    kept = Rule("deny", "site", "bank.example", only="model")
    async with demonstrating(workspace, f"{shop.url}/door", kept) as person:
        await person.click("#pad")
        await person.types("47")
        await person.presses("Backspace")
        await person.types("1")
        await person.click("#user")
        await person.does(Typing("ada"))
        await person.click("#code")
        await person.does(Typing("9052"))
        await person.click("#show")
        await person.click("#key")
        await person.does(Typing(PASSWORD))
        await person.presses("Enter")
        await person.click("#bank")
        await person.sees("Balance")
        await person.click("button")
        worked = await person.finish()

    fills = [(each.text, each.secret) for each in worked if each.action == "fill"]
    assert fills == [("", True), ("ada", False), ("", True), ("", True)]
    assert worked[-3].appeared == ("Welcome",) and worked[-1] == Worked("browser", "bank.example", "click")
    assert not any(text in repr(worked) for text in (PASSWORD, "'4'", "'1'", "'9052'", "plenty"))


async def test_a_name_tells_its_row_and_what_every_row_offers_does_not(shop, workspace):
    rows = (
        f"<tr><td>M-{n}<td><a href=#{n}>{name}</a><td><a id=renew{n} href=#r>Renew</a> | <a href=#d>Drop</a>"
        for n, name in enumerate(("Ann Lee", "Bo Chen", "Cy Park"))
    )
    shop.serve("/members", page("Members", f"<table>{''.join(rows)}</table>"))
    async with demonstrating(workspace, f"{shop.url}/members") as person:
        await person.click("text=Bo Chen")
        await person.click("#renew1")
        worked = await person.finish()

    assert [(each.mark.name, each.names_row) for each in worked] == [("Bo Chen", True), ("Renew", False)]
