"""Workers and servers that die, freeze or are ended, on PostgreSQL."""

import asyncio
import signal
from contextlib import closing

import psutil

from deskhand.desk.desk import Desk
from deskhand.desk.organisation.services import Services
from deskhand.store.postgres import queue
from tests.channels.chatting import Chatting
from tests.channels.vendors.slack import Slack
from tests.driver import eventually, outcomes
from tests.members import Organisation
from tests.scripted import Paused, call, parts, say
from tests.workers.conftest import in_the_queue

UNTIL_GO = "echo once >> count.txt; until [ -e go ]; do sleep 0.02; done"


def test_a_members_task_outlives_its_worker_and_a_restart_of_the_database(postgres, model, serve, worker):
    first, reply = worker(), Paused(call("write_file", path="b.txt", content="b"))
    model.script(
        call("write_file", path="a.txt", content="a"), lost := Paused(say("Lost.")), reply, say("Done.")
    )
    with closing(Organisation(serve("--no-worker"))) as organisation:
        ada = organisation.member("ada")
        task = ada.begin()
        lost.reached.wait(60)
        worker(DESKHAND_MACHINE="another")
        first.process.kill()
        reply.reached.wait(60)
        postgres.restart()
        reply.released.set()

        done = ada.rested(task)
        assert (done["reply"], outcomes(done)) == ("Done.", ["done", "done"])
        assert done["binding"]["device"] == "another"
        model.script(say("The queue works again."))
        assert ada.run()["reply"] == "The queue works again."


def test_frozen_processes_are_replaced_and_do_nothing_more_when_they_wake(
    postgres, model, serve, worker, workspace
):
    """The worker has a job, a lease and the workspace's lock, and the server has the duties."""
    with closing(Slack()) as slack:
        chat = Chatting(slack, lambda: serve("--no-worker"), workspace).set_up()
        chat.pair("ann")
        frozen, standby = [chat.server.process, worker().process], serve("--no-worker")
        late = Paused(call("write_file", path="late.txt", content="late"))
        scripts = {
            "Command": [
                call("run_command", command=UNTIL_GO),
                call("write_file", path="b", content="b"),
                say("On."),
            ],
            "Think": [late, say("Thought.")],
            "Hello": [say("Hello, Ann.")],
        }
        parts(model, scripts)
        commanding, thinking = standby.begin("Command"), standby.begin("Think")
        eventually(lambda: (workspace / "count.txt").exists() and late.reached.is_set())
        try:
            for each in frozen:
                each.send_signal(signal.SIGSTOP)
            late.released.set()
            worker()

            assert standby.rested(thinking)["reply"] == "Thought."
            cut = standby.rested(commanding)
            assert (cut["waiting"]["kind"], outcomes(cut)) == ("interrupted", ["unknown"])
            standby.post(f"/tasks/{cut['id']}/resume")
            done = standby.rested(cut)
            chat.ask("Hello", "Hello, Ann.")
        finally:
            for each in frozen:
                each.send_signal(signal.SIGCONT)
        eventually(lambda: not psutil.Process(frozen[1].pid).children())  # It has ended its command.
        for each in frozen:
            each.terminate()
        assert [each.wait(60) for each in frozen] == [0, 0]

        assert standby.get(f"/tasks/{done['id']}") == done and outcomes(done) == ["unknown", "done"]
        assert {each.name: each.read_text() for each in workspace.iterdir()} == {
            "count.txt": "once\n",
            "b": "b",
        }
        assert sum("Hello, Ann." in each.text for each in slack.shown) == 1, slack.shown


async def test_a_worker_that_has_lost_only_the_database_is_sent_no_tasks(postgres, monkeypatch):
    async def offered(turns):
        await asyncio.to_thread(eventually, lambda: [x.turns for x in desk.processes.alive()] == [turns])

    monkeypatch.setattr(queue, "_BEAT_SECONDS", 0.1)
    monkeypatch.setattr(queue, "_WAIT_SECONDS", 1)
    async with Desk("app") as desk, Services(desk, works=True, turns=3).working():
        postgres.stop()
        try:
            await offered(0)
        finally:
            postgres.start()
        await offered(3)


def test_a_worker_that_is_ended_lets_its_step_finish(postgres, model, serve, worker, workspace):
    server, leaving = serve("--no-worker"), worker()
    model.script(call("run_command", command=UNTIL_GO))
    model.otherwise = reply = Paused(say("Done."))
    task = server.begin()
    eventually((workspace / "count.txt").exists)
    leaving.process.terminate()
    eventually(lambda: not in_the_queue(postgres, "SELECT 1 FROM procrastinate_workers"))
    (workspace / "go").touch()
    assert leaving.process.wait(60) == 0

    reply.released.set()
    worker()
    assert outcomes(server.rested(task)) == ["done"]
