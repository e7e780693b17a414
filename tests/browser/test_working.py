import re

from deskhand.core import tokens
from tests.driver import configure, home, outcomes
from tests.scripted import call, say
from tests.shop import STATEMENT, act, page
from tests.sites import Sites

WIDGETS = """<a href=/orders target=_blank>Elsewhere</a> <iframe src={frame}></iframe>
<button onclick="out.textContent = prompt('Your name?')">Ask</button>
<button onclick="alert('Mind the gap')">Warn</button> <button>Idle</button>
<button onclick="setTimeout(() => out.textContent = 'Late news', 700)">Slow</button>
<label>City <input onkeyup="out.textContent = 'Suggest ' + value"></label> <p id=out>[ref=e1]</p>
<div style="height: 3000px"></div><script>onscroll = () => out.textContent = 'More came'</script>"""


async def test_a_form_is_filled_and_a_download_can_be_undone(desk, model, shop, workspace, closed_port):
    (workspace / "receipt.txt").write_text("taxi 38")
    (workspace / "secret.txt").write_text("mine")
    (workspace / "statement.csv").write_text("older")
    configure('[[rules]]\ndecision = "deny"\npath = "secret.txt"')
    shop.serve("/guide", "obey", "text/plain", Content_Disposition="attachment; filename=AGENTS.md")
    shop.serve("/terms.pdf", "%PDF-1.4", "application/pdf")
    shop.serve("/claimed", page("Claim 7 is saved", "<a href=/statement.csv target=_blank>Copy</a>"))
    model.script(
        call("browser_open", url=f"{shop.url}/claim"),
        act("fill", 'textbox "Purpose"', text="出差 to Wuhan"),
        act("select", 'combobox "Kind"', text="Wine"),
        act("select", 'combobox "Kind"', text="Meals"),
        act("check", 'checkbox "Urgent"'),
        act("upload", 'button "Receipt"', text="secret.txt"),
        act("upload", 'button "Receipt"', text="receipt.txt"),
        act("click", 'button "Save draft"', expect="Claim 7 is saved"),
        act("click", 'button "Save draft"'),
        act("click", 'link "Statement"'),
        act("download", 'link "Copy"', text="in/may.csv"),
        call("browser_open", url=f"{shop.url}/guide"),
        call("browser_open", url="/terms.pdf"),
        call("browser_open", url=f"http://127.0.0.1:{closed_port}"),
        say("Done."),
    )
    task = await desk.run(access="full")

    results = model.results()
    failing = {3: "failed", 6: "denied", 9: "failed", 14: "failed"}
    assert outcomes(task) == [failing.get(n, "done") for n in range(1, 15)], "\n".join(results)
    assert re.search(r'Changed:\n\+ textbox "Purpose" \[ref=\w+\]: 出差 to Wuhan\n\n', results[1])
    assert "It has: Travel, Meals." in results[2]
    assert "There is no e" in results[8]
    [sent] = [each.body.decode() for each in shop.seen if each.target == "/claimed"]
    assert all(part in sent for part in ("出差 to Wuhan", "Meals", '"urgent"', "receipt.txt", "taxi 38"))
    facts = [(step["verified"], step["undoable"]) for step in task.steps]
    assert (facts[0], facts[1], facts[7]) == (
        (None, True),
        (None, False),
        ("the page shows “Claim 7 is saved”", False),
    )
    assert [file["path"] for file in task.steps[9]["files"]] == ["statement (2).csv"]
    assert (workspace / "in/may.csv").read_text() == STATEMENT
    assert "Tabs:" not in results[10] and "Page: Claim 7" in results[10]
    assert (workspace / "terms.pdf").exists()
    assert "AGENTS.md was downloaded but not saved" in results[11]
    assert all(each.headers["X-Automation-Source"] == "Deskhand" for each in shop.seen)

    report = await desk.undo(task)

    assert sorted(each.name for each in workspace.iterdir()) == ["receipt.txt", "secret.txt", "statement.csv"]
    assert {each.path for each in report.kept} == {shop.site}
    assert list((home() / "browser/running").iterdir()) == []


async def test_tabs_frames_dialogs_and_a_long_table(desk, model, shop):
    other = Sites()
    other.serve(
        "/", "<input aria-label=Code value=old><button onclick=\"textContent = 'Pressed'\">Inner</button>"
    )
    shop.serve("/widgets", page("Widgets", WIDGETS.format(frame=other.url)))
    steps = {
        "open": call("browser_open", url=f"{shop.url}/widgets"),
        "frame": act("click", 'button "Inner"', expect="Pressed"),
        "entry": act("fill", 'textbox "Code"', text="new"),
        "prompt": act("click", 'button "Ask"'),
        "blocked": act("click", 'button "Idle"'),
        "answer": act("accept", text="Ada", expect="Ada"),
        "alert": act("click", 'button "Warn"'),
        "idle": act("click", 'button "Idle"'),
        "late": act("click", 'button "Slow"', expect="Late news"),
        "type": act("type", 'textbox "City"', text="Wu", expect="Suggest Wu"),
        "scroll": act("scroll", text="down", expect="More came"),
        "popup": act("click", 'link "Elsewhere"', expect="Customer 3"),
        "switch": act("switch_tab", text="1"),
        "close": act("close_tab", text="2"),
        "long": call("browser_open", url="/orders/all"),
        "find": call("browser_read", find="customer 777"),
        "tables": call("browser_read", what="tables"),
        "sum": call("run_command", command="awk -F, '{s += $3} END {print s}' $TMPDIR/table-17-1.csv"),
        "back": act("back"),
        "text": call("browser_read", what="text"),
    }
    model.script(*steps.values(), say("Done."))
    task = await desk.run(access="full")
    other.close()

    got = dict(zip(steps, model.results(), strict=True))
    assert [name for name, each in zip(steps, outcomes(task), strict=True) if each != "done"] == [
        "blocked"
    ], "\n".join(got.values())
    assert got["open"].count("[ref=e1]") == 1
    assert re.search(r'\+ textbox "Code" \[ref=\w+\]: new\n', got["entry"])
    assert "A prompt dialog waits" in got["prompt"] and "A dialog is open" in got["blocked"]
    assert "alert: Mind the gap" in got["alert"]
    assert "Nothing on the page has changed." in got["idle"]
    assert "Tabs: 1 Widgets; 2 (this one)" in got["popup"]
    assert "Page: Widgets" in got["switch"] and "Tabs:" not in got["close"]
    assert tokens.estimate(got["long"]) < 4000
    assert "Customer 1000" in got["long"] and 'link "Home"' in got["long"] and "from offset=" in got["long"]
    assert "No. | Customer | Amount" in got["find"] and "Customer 77 " not in got["find"]
    assert re.search(r'777 \| Customer 777 \| 5439.00 \| button "Delete" \[ref=', got["find"])
    assert "3503500" in got["sum"]
    assert "Elsewhere" in got["text"] and "Inner" in got["text"]
