import base64
import io
import re

import pytest
from PIL import Image

from deskhand.host.desktop import outline, reaching
from deskhand.host.desktop.chords import Chord
from deskhand.host.desktop.portable import PortableDisplay, PortableReader
from tests.desktops import FORM, act, look, painted, sitting
from tests.driver import configure, eventually, govern, home, outcomes
from tests.scripted import call, say

WINDOWS = call("desktop_windows", desktop="user")
VISION = '[models."openai-compatible:scripted"]\nvision = true\n'


def picture_in(model):
    data = re.findall(r"base64,([\w+/=]+)", model.heard())[-1]
    return Image.open(io.BytesIO(base64.b64decode(data)))


async def test_each_program_needs_a_grant_and_a_yes_holds_for_the_form_as_shown(desk, model, users_desktop):
    """Each answer comes in a new process, as at a terminal."""
    form = users_desktop.open("zenity", *FORM, "--add-combo=In", "--combo-values=USD|CNY")
    users_desktop.open(*painted("Other"))
    model.script(
        WINDOWS,
        look("zenity"),
        act("fill", 'textbox "Name"', "Lee"),
        act("fill", 'combobox "In"', "cny"),
        act("keys", "zenity", "Alt+Tab"),
        look("python"),
        act("press", 'button "Send"'),
        say("Sent."),
    )
    task = await desk.run()
    assert "zenity" in model.results()[0] and "Transfer" not in model.results()[0]
    task = await desk.approve(task, for_task=True)
    assert outcomes(task) == ["done", "done", "done", "done", "denied", None]
    task = await desk.deny(task)
    assert "Name: Lee\nPIN: ••••\nIn: CNY" in task.waiting["preview"]

    display = users_desktop.input
    window = next(each for each in display.windows() if each.program == "zenity")
    display.front(window)
    display.keys(window, Chord("End"))
    display.type(window, "ch")
    task = await desk.approve(task)
    assert form.poll() is None and "Name: Leech" in task.waiting["preview"]

    assert (await desk.approve(task)).state == "completed"
    assert form.stdout.readline() == "Leech||CNY\n"


async def test_a_screenshot_and_a_click_keep_to_the_granted_window(desk, model, users_desktop):
    configure(VISION + '[[rules]]\ndecision = "allow"\nprogram = "python*"')
    users_desktop.open(*painted("One", "Two"))
    [window] = users_desktop.x.windows()
    users_desktop.cover(window.box._replace(height=60))
    model.script(WINDOWS, look("python"), act("drag", "python", x=5, y=500, to_x=1, to_y=1), say("Seen."))

    await desk.run()

    picture = picture_in(model)
    assert picture.size == (240, 120) and "outside the window" in model.results()[2]
    assert picture.getpixel((230, 20)) == (128, 128, 128) and picture.getpixel((230, 100)) == (255, 255, 255)
    display = users_desktop.input
    with pytest.raises(Exception, match="Another window covers"):
        display.click(window, (window.box.x + 30, window.box.y + 30), "left", 1)
    users_desktop.cover(users_desktop.x.box, grab=True)
    with pytest.raises(Exception, match="such as a lock screen"):
        display.keys(window, Chord("a"))


async def test_a_model_that_sees_no_pictures_clicks_what_ocr_finds(model, workspace, users_desktop):
    users_desktop.open(*painted("Refresh", "Delete all"))
    model.script(
        WINDOWS,
        look("python"),
        act("click", 'target "Refresh"', expect="Clicked Refresh"),
        act("click", 'target "Delete all"'),
        act("click", "python", x=60, y=90),
        act("keys", "python", "Enter"),
        say("Done."),
    )
    async with sitting(workspace, access="full") as at:
        asked = [await at.go_on(), await at.deny(), await at.deny()]

    assert [(each.step, each.effects[0].weight) for each in asked] == [(n, "deletes") for n in (4, 5, 6)]
    assert at.task.step(3).ended.verified and "base64" not in model.heard()


async def test_deskhands_own_windows_are_never_shown_and_a_terminal_is_a_shell(
    model, workspace, users_desktop
):
    (home() / "run").mkdir()
    (home() / "run" / "server").write_text("http://127.0.0.1:7007")
    for title in ("Pay the bills · Deskhand — Mozilla Firefox", "DevTools - localhost:7007/", "~/Deskhand"):
        users_desktop.open("xterm", "-T", title, "-e", "cat")
    users_desktop.open("xterm", "-T", "Approve?", "-e", "bash", "-c", "exec -a deskhand cat")
    configure(VISION + '[[rules]]\ndecision = "allow"\nprogram = "*"')

    def rename(request):
        users_desktop.entitle("~/Deskhand", "Tasks · Deskhand - Chromium")
        return act("keys", "xterm", "Enter")(request)

    model.script(WINDOWS, act("type", "xterm", "ls\n"), rename, say("No."))
    async with sitting(workspace) as at:
        asked = await at.go_on()
        assert re.findall(r'xterm "(.*)"', model.results()[0]) == ["~/Deskhand"]
        assert asked.effects[-1].sandbox == "off" and asked.preview == "ls\n"
        await at.deny()

    assert "Deskhand's own, or a notification" in model.results()[2]


async def test_what_a_rule_keeps_from_models_is_only_recorded(model, workspace, users_desktop):
    form = users_desktop.open("zenity", "--entry", "--title=Salaries", "--entry-text=98765")
    configure(VISION + '[[rules]]\ndecision = "deny"\nprogram = "zenity"\nonly = "model"')
    model.script(
        WINDOWS,
        look("zenity", screenshot=True),
        act("keys", "zenity", "End", expect="987"),
        act("keys", "zenity", "Enter"),
        say("Done."),
    )
    async with sitting(workspace, access="full") as at:
        await at.go_on()

    assert not re.search("Salaries|98765|base64|shows\\.", "".join(model.results()) + model.heard()[-2000:])
    scene = at.task.step(2).scene
    assert scene.snapshot and scene.title == "Salaries" and not scene.to_model
    assert form.stdout.readline() == "98765\n"


async def test_a_menus_shortcut_weighs_as_its_item_does(model, workspace, users_desktop):
    users_desktop.open("mousepad")
    configure('[[rules]]\ndecision = "ask"\ncontrol = "mousepad/Quit"')
    model.script(WINDOWS, act("keys", "mousepad", "ctrl+q"), act("menu", "mousepad", "Edit > Delete Line"))
    async with sitting(workspace, access="full") as at:
        asked = [await at.go_on(), await at.deny()]

    assert [(each.high_risk, each.effects[0].control) for each in asked] == [
        (True, "Quit"),
        (True, "Delete Line"),
    ]


async def test_it_starts_a_program_of_the_users_and_works_its_context_menu(
    desk, model, users_desktop, user_home
):
    model.script(
        call("desktop_open", program="zenity", arguments=["--entry", "--entry-text=word"], desktop="user"),
        act("right_click", "textbox", expect="Select All"),
        act("keys", "zenity", "Escape"),
        act("scroll", "zenity", "down 2"),
        act("right_click", "textbox"),
        act("click", 'menuitem "Select All"'),
        act("type", "zenity", "new"),
        act("drag", "textbox", to_x=5, to_y=5),
        act("close", "zenity"),
        say("Done."),
    )

    task = await desk.run(access="full")

    assert set(outcomes(task)) == {"done"} and ': "new"' in model.results()[6]
    assert "zenity has closed" in model.results()[8]


def test_the_way_of_other_systems_reads_fills_and_presses(users_desktop):
    """xa11y runs on Linux too. It takes its bus from the environment once, hence a process of its own."""
    form = users_desktop.open("zenity", *FORM)
    users_desktop.run_python("from tests.host.desktop.test_users import fill_in; fill_in()")
    assert form.stdout.readline() == "李雷|4711\n"


def fill_in():
    import asyncio

    async def work():
        display, reader = PortableDisplay(), PortableReader()
        [window] = eventually(display.windows)
        outline.tidy(root := await reader.read(window, menus=False))
        named = {each.name: each for each in root.all() if each.role != "text"}
        await reader.fill(named["Name"], "李雷")
        await reader.fill(named["PIN"], "4711")
        root = await reader.read(window, menus=False)
        assert {each.role: each.value for each in root.all() if "editable" in each.states} == {
            "textbox": "李雷",
            "password": "",
        }
        assert reaching.by_key(root, None, Chord("Enter"), None)[-1].name == "Send"
        await reader.press(named["Send"], root)

    asyncio.run(work())


async def test_a_rule_closes_one_window_of_a_program_by_its_title(model, workspace, users_desktop):
    users_desktop.open("zenity", "--entry", "--title=Salaries 2026", "--entry-text=98765")
    closing = lambda _: (govern('rules = [{decision = "deny", window = "salaries*"}]'), WINDOWS)[1]  # noqa: E731
    model.script(WINDOWS, closing, look("zenity"), act("keys", "zenity", "Enter"), say("No."))
    async with sitting(workspace, access="full") as at:
        await at.go_on()

    before, after, *tries = model.results()
    assert "Salaries" in before and "zenity" not in after and "98765" not in model.heard()
    assert [each.startswith("Refused: the central rule rules.1@") for each in tries] == [True, True]
