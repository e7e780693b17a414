import asyncio
import threading
from dataclasses import replace

import pytest

from deskhand.core.desktops import call_for
from deskhand.core.errors import DeskhandError
from deskhand.core.marks import Lost, Mark
from deskhand.desk import tasks
from deskhand.host.desktop import observing
from tests.desktops import FORM, painted, sitting
from tests.driver import configure, eventually
from tests.scripted import call, say
from tests.showing import Person


def brief(worked):
    return [
        (each.action, each.mark and each.mark.name, None if each.secret else each.text) for each in worked
    ]


async def watching(at, hand):
    computer = at.desk.computers.of(at.task.id, at.task.workspace)
    await computer.observe(hand, await at.desk.policies.of(at.task))
    return computer


async def test_a_job_shown_in_an_editor_is_done_again_with_other_values(model, workspace):
    (workspace / "notes.txt").write_text("first\n")
    (workspace / "other.txt").write_text("second\n")
    async with sitting(workspace) as at:
        await at.do(model, "desktop_open", {"program": "mousepad", "arguments": ["notes.txt"]})
        computer = await watching(at, "private_desktop")
        person = Person.at_private_desktop(computer)
        await person.click("textbox")
        await person.type("季度 reporx")
        await person.keys("Backspace", "t", "Enter")
        await person.click("menu", "Edit")
        await person.sees(role="menuitem")
        await person.keys("Escape")
        await person.menu("File", "Save As...")
        await person.sees("Save As", "textbox")
        await person.keys("Control+a")
        await person.type("副本.txt")
        await person.click("button", "Save")
        await person.sees("副本.txt")
        await person.keys("Control+q")
        await person.sees_no_window()
        worked = await computer.observed(True)

        assert brief(worked) == [
            ("keys", "", "Control+End"),
            ("type", "", "季度 report\n"),
            ("menu", "", "File > Save As"),
            ("fill", "Name:", "副本.txt"),
            ("press", "Save", ""),
            ("keys", "", "Control+q"),
        ]
        assert worked[0].mark == Mark("textbox", inside=("notes.txt - Mousepad",))
        assert [each.appeared[:1] for each in worked[2:5]] == [("Save As",), (), ("副本.txt - Mousepad",)]

        await at.do(model, "desktop_open", {"program": "mousepad", "arguments": ["other.txt"]})
        assert (
            Lost.ended((step := await at.do(model, *call_for(worked[2]))).ended.result) and not step.started
        )
        for each in worked[:5]:
            mark = replace(each.mark, inside=(each.mark.inside[0].replace("notes", "other"),))
            tool, arguments = call_for(replace(each, mark=mark, text=each.text.replace("副本", "copy")))
            expect = "".join(each.appeared[:1]).replace("副本", "copy")
            step = await at.do(model, tool, arguments | {"expect": expect})
            assert step.ended.outcome == "done", step.ended.result
            assert (step.scene.worked.action, step.scene.worked.mark) == (each.action, mark)

        assert step.scene.worked.appeared[0] == "copy.txt - Mousepad"
    assert (workspace / "copy.txt").read_text() == "second\n季度 report\n"


async def test_a_row_is_found_in_any_order_and_out_of_view_but_never_among_its_like(model, workspace):
    def listing(*names, height=200):
        cells = " ".join(f"{n} {name} paid" for n, name in enumerate(names))
        columns = "--column=No --column=Name --column=State --print-column=2"
        script = f"zenity --list --title=Payees --height={height} {columns} {cells} > chosen"
        return {"program": "sh", "arguments": ["-c", script]}

    async with sitting(workspace) as at:
        await at.do(model, "desktop_open", listing("Ann", "Lee", "Kim", height=300))
        computer = await watching(at, "private_desktop")
        person = Person.at_private_desktop(computer)
        await person.click("cell", "Ann")
        await person.keys("ArrowDown")
        await person.click("button", "OK")
        await person.sees_no_window()
        first, row, ok = await computer.observed(True)
        assert first.mark == Mark("cell", "Name", ("Payees",), ("Ann",), ("Name",))
        assert row.mark.row == ("Lee",)

        others = [f"P{n}" for n in range(30)]
        await at.do(model, "desktop_open", listing("Ann", *others, "Lee", "Ann"))
        twice = await at.do(model, *call_for(first))
        assert "found 2 times" in twice.ended.result and not twice.started
        for each in (row, ok):
            assert (step := await at.do(model, *call_for(each))).ended.outcome == "done", step.ended.result

        await computer.follow([])  # It may have been stopped before it wrote the file.
        assert await asyncio.to_thread(eventually, (workspace / "chosen").read_text) == "Lee\n"


async def test_what_is_typed_into_a_terminal_is_secret(model, workspace, users_desktop):
    users_desktop.open("xterm", "-e", "cat")
    async with sitting(workspace) as at:
        person = await Person.at_own_desktop(await watching(at, "desktop"))
        await person.sees()
        await person.type("hunter2\n")

        assert brief(await person.finish()) == [("type", "", None), ("keys", "", "Enter")]


async def test_a_tick_is_noted_as_a_state_and_no_model_can_give_a_mark(model, workspace, users_desktop):
    terms = ("zenity", "--text-info", "--title=Terms", "--checkbox=I have read them")
    users_desktop.open(*terms)
    async with sitting(workspace, access="full") as at:
        person = await Person.at_own_desktop(await watching(at, "desktop"))
        await person.click("checkbox")
        [tick] = await person.finish()
        tool, arguments = call_for(tick)

        step = await at.do(model, tool, arguments)
        assert tick.text == "checked" and step.ended.verified and "None of its controls" in step.ended.result

        configure('[[rules]]\ndecision = "deny"\nprogram = "zenity"\nonly = "model"')
        assert "Terms" in repr(step.scene.worked)
        assert "Terms" not in repr((await at.do(model, tool, arguments)).scene.worked)

        await tasks.send(at.desk, at.log, "Tick it", tasks.Choices())
        model.script(call(tool, **arguments), say("No."))
        await at.go_on()
    assert "no argument `control`" in model.results()[-1]


async def test_words_stand_for_the_controls_that_a_program_lacks(model, workspace, users_desktop):
    users_desktop.open(*painted("Print", "Archive"))
    async with sitting(workspace, access="full") as at:
        person = await Person.at_own_desktop(await watching(at, "desktop"))
        box = await person.sees("Painted")
        await person.click_at((box.x + 50, box.y + 90))
        await person.sees("Clicked")
        [clicked] = await person.finish()
        assert (clicked.mark, clicked.appeared) == (
            Mark("text", "Archive", ("Painted",)),
            ("Clicked Archive",),
        )

        users_desktop.clear()
        users_desktop.open(*painted("Archive", "Print"))
        tool, arguments = call_for(clicked)
        step = await at.do(model, tool, arguments | {"expect": "Clicked Archive"})
        assert step.ended.verified and step.scene.worked.mark == clicked.mark


async def test_on_the_users_desktop_a_form_is_noted_and_no_password_or_denied_program(
    model, workspace, users_desktop
):
    configure('[[rules]]\ndecision = "deny"\nprogram = "mousepad"')
    async with sitting(workspace, access="full") as at:
        person = await Person.at_own_desktop(await watching(at, "desktop"))
        for command in (["mousepad"], ["zenity", "--entry", "--title=Job · Deskhand"]):
            users_desktop.open(*command)
            await person.click("textbox")
            await person.type("private")
            await person.keys("Control+a")
            users_desktop.clear()
        more = ("--add-combo=In", "--combo-values=USD|CNY", "--add-entry=Note")
        form = users_desktop.open("zenity", *FORM, *more)
        await person.click("combobox")
        await person.click("menuitem", "CNY")
        await person.click("textbox", "Name")
        await person.type("李雷 Lee\t4711")
        await person.click("textbox", "Note")
        await person.type("at once")
        await person.click("button", "Send")
        assert await asyncio.to_thread(form.stdout.readline) == "李雷 Lee|4711|CNY|at once\n"
        users_desktop.open("zenity", "--entry", "--title=Last", "--text=Word")
        await person.click("textbox")
        await person.type("quick\n")
        await person.sees_no_window()
        noted = await person.finish()

        assert [each for each in brief(noted) if each[0] != "open"] == [
            ("fill", "In", "CNY"),
            ("fill", "Name", "李雷 Lee"),
            ("fill", "PIN", None),
            ("fill", "Note", "at once"),
            ("press", "Send", ""),
            ("fill", "Word", "quick"),
            ("keys", "Word", "Enter"),
        ]
        assert call_for(noted[0]) == ("desktop_open", {"program": "zenity", "desktop": "user"})

        form = users_desktop.open("zenity", *FORM, *more)
        await at.do(model, *call_for(noted[2]))
        asked = (await at.do(model, *call_for(noted[5]))).request
        assert asked.high_risk and "Name: 李雷 Lee" in asked.preview and form.poll() is None
        await at.approve()
        assert form.stdout.readline().startswith("李雷 Lee||")


@pytest.mark.parametrize("end", ["last", "close", "time", "unasked"])
async def test_watching_the_users_desktop_ends(workspace, model, users_desktop, monkeypatch, end):
    def tapping():
        return any(each.name == "recording input" for each in threading.enumerate())

    async with sitting(workspace) as at:
        if end == "time":
            monkeypatch.setattr(observing, "LONGEST_MINUTES", 0)
        computer = await watching(at, "desktop")
        assert end == "time" or tapping()
        if end == "unasked":
            monkeypatch.setattr(observing, "UNASKED_SECONDS", 0)
        elif end != "time":
            await (computer.observed(True) if end == "last" else computer.close())
        await asyncio.to_thread(eventually, lambda: not tapping())
        if end == "time":
            with pytest.raises(DeskhandError, match="ends after 0 minutes"):
                await computer.observed(False)
