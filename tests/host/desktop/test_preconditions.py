"""Lock, switching user, sleep, logout and a closed program, under a stand-in logind."""

import asyncio

from deskhand.core.conditions import PAUSED, closed
from deskhand.desk import tasks
from tests.desktops import act, look, sitting
from tests.driver import configure, eventually, outcomes
from tests.scripted import Paused, call, say

WINDOWS = call("desktop_windows", desktop="user")
ENTRY = ("zenity", "--entry", "--text=Name")


async def notices(at):
    return [each.notice.text for each in (await at.desk.notices.inbox(50)).notices]


async def test_a_task_finishes_while_the_screen_is_locked(desk, model, workspace, machine, users_desktop):
    configure("[desktop]\nwhile_locked = true")
    entry = users_desktop.open(*ENTRY)
    machine.lock()
    users_desktop.cover(users_desktop.x.box, grab=True)
    model.script(
        call("run_command", command="echo ran > ran.txt"),
        call("desktop_open", program="sh", arguments=["-c", "zenity --entry --text=Word > word.txt"]),
        act("type", "textbox", "typed\n"),
        WINDOWS,
        look("zenity"),
        act("fill", "textbox", "Lee"),
        act("press", 'button "OK"'),
        say("Done."),
    )

    task = await desk.run(access="full")

    assert (task.state, set(outcomes(task))) == ("completed", {"done"})
    assert (workspace / "word.txt").read_text() == "typed\n" and entry.stdout.readline() == "Lee\n"
    assert task.binding["session"].startswith("2@")


async def test_real_input_waits_and_each_setback_is_named_and_noticed(
    model, workspace, machine, users_desktop
):
    configure("[desktop]\nwhile_locked = true")
    entry = users_desktop.open(*ENTRY)
    closing = Paused(None)

    def close_it(request):
        closing(request)
        return act("press", 'button "OK"')(request)

    model.script(WINDOWS, look("zenity"), act("type", "textbox", "Lee", expect="Lee"), close_it, say("Gone."))
    machine.lock()
    async with sitting(workspace, access="full") as at:
        running = asyncio.create_task(at.go_on())
        for state, next_change in (
            ("locked", machine.switch_user),
            ("switched", machine.sleep),
            ("sleep", machine.wake),
            ("switched", machine.log_out),
            ("logout", lambda: (machine.sessions.clear(), machine.log_in("3", "x11"))),
        ):
            await at.log.until(lambda task, state=state: task.paused == state)
            assert not at.task.step(3).started
            await asyncio.to_thread(next_change)
        await asyncio.to_thread(closing.reached.wait, 60)
        assert at.task.step(3).ended.verified and at.task.step(3).scene.session.startswith("3@")
        entry.kill()
        eventually(lambda: not users_desktop.x.windows())
        closing.released.set()
        await running

        assert at.task.step(4).scene.closed and model.results()[3] == closed("zenity")
        states = ("locked", "switched", "sleep", "logout")
        assert {*await notices(at)} == {*(PAUSED[state] for state in states), closed("zenity")}
        assert at.task.binding.session.startswith("3@")


async def test_without_leave_nothing_is_read_behind_the_lock_and_a_message_ends_the_wait(
    model, workspace, machine, users_desktop
):
    machine.lock()
    model.script(WINDOWS, say("Fine."))
    async with sitting(workspace) as at:
        running = asyncio.create_task(at.go_on())
        await at.log.until(lambda task: task.paused == "locked")

        await tasks.send(at.desk, at.log, "Leave it.", tasks.Choices(), interrupt=True)
        await running

    assert (at.task.reply, at.task.step(1).ended.outcome) == ("Fine.", "denied")
