"""Which worker gets a task, and what processes do for each other."""

from contextlib import closing

import pytest

from tests.channels.chatting import Chatting
from tests.channels.vendors.wecom import WeCom
from tests.computers.kinds import Device
from tests.driver import eventually, outcomes
from tests.mail.servers import certificate
from tests.members import Organisation
from tests.scripted import Paused, call, say
from tests.sites import Sites
from tests.workers.conftest import in_the_queue


def obstacle(server, task):
    return server.get(f"/tasks/{task['id']}/conversation")["now"]["obstacle"] or ""


def test_a_task_waits_visibly_for_a_worker_that_has_its_folder_and_its_key(
    postgres, model, serve, worker, monkeypatch
):
    monkeypatch.setenv("DESKHAND_MACHINE", "office")
    server = serve("--no-worker")
    worker(DESKHAND_MACHINE="far")
    task = server.begin()
    assert obstacle(server, task).startswith("No worker is running on office")

    worker(DESKHAND_API_KEY="")
    eventually(lambda: "DESKHAND_API_KEY" in obstacle(server, task))
    eventually(lambda: any("DESKHAND_API_KEY" in str(each) for each in server.get("/notices")["notices"]))
    assert not model.requests

    model.script(say("Done."))
    worker()
    done = server.rested(task)
    assert (done["reply"], done["binding"]["device"]) == ("Done.", "office")


def test_a_job_that_is_lost_or_doubled_changes_nothing(postgres, model, serve, worker):
    server = serve("--no-worker")
    worker("--concurrency", 1)
    model.script(busy := Paused(say("First.")), say("Second."), say("Third."))
    first = server.begin()
    busy.reached.wait(60)
    second = server.begin()
    assert in_the_queue(postgres, "DELETE FROM procrastinate_jobs WHERE status = 'todo' RETURNING id")
    again = "INSERT INTO procrastinate_jobs (queue_name, task_name, args) "
    in_the_queue(postgres, again + "SELECT queue_name, task_name, args FROM procrastinate_jobs")
    busy.released.set()

    assert [server.rested(each)["reply"] for each in (first, second)] == ["First.", "Second."]
    eventually(lambda: not in_the_queue(postgres, "SELECT 1 FROM procrastinate_jobs"))
    assert len(model.requests) == 2


def test_a_full_worker_takes_a_dead_ones_task(postgres, model, serve, worker):
    server, dying = serve("--no-worker"), worker("--concurrency", 1)
    model.script(lost := Paused(say("Lost.")), busy := Paused(say("Later.")), say("Taken over."))
    task = server.begin()
    lost.reached.wait(60)
    worker("--concurrency", 1)
    server.begin()
    busy.reached.wait(60)
    dying.process.kill()

    assert server.rested(task)["reply"] == "Taken over."


def test_a_joined_computer_and_a_workers_browser_are_reached_from_every_server(
    postgres, model, serve, worker, outside
):
    holder, other = serve("--no-worker"), serve("--no-worker")
    worker(), worker()
    with closing(Device(holder, outside).start()):
        model.script(call("write_file", path="there.txt", content="there"), say("Done."))
        assert outcomes(other.run(workspace=str(outside), computer="office")) == ["done"]
        assert (outside / "there.txt").read_text() == "there"

    with closing(Sites()) as site:
        site.serve("/", "<input aria-label=Name autofocus>")
        model.script(
            call("browser_open", url=f"{site.url}/"), call("take_over", reason="Name it"), say("Named.")
        )
        task = other.run(access="full")
        path = f"/tasks/{task['id']}"
        assert task["waiting"]["kind"] == "takeover"
        assert eventually(lambda: holder.get(f"{path}/screen")["frame"])
        other.post(f"{path}/screen", status=204, gestures=[{"kind": "typing", "text": "Typed by hand"}])
        holder.post(f"{path}/handback")

        assert other.rested(task)["reply"] == "Named."
        assert "Typed by hand" in model.results()[-1] and site.targets().count("/") == 1


def test_a_worker_sends_over_the_one_connection_that_a_server_holds(
    postgres, model, serve, worker, workspace, monkeypatch, tmp_path
):
    monkeypatch.setenv("SSL_CERT_FILE", str(pem := certificate(tmp_path / "certificate.pem")))
    with closing(WeCom(pem)) as wecom:
        chat = Chatting(wecom, lambda: serve("--no-worker"), workspace).set_up()
        model.script(call("send_message", to=chat.pair("ann"), text="The sum is ready"), say("Sent."))
        worker()
        task = chat.server.run()
        chat.server.post(f"/tasks/{task['id']}/approve")

        assert outcomes(chat.server.rested(task)) == ["done"]
        assert [each.text for each in wecom.shown].count("The sum is ready") == 1


def test_on_sqlite_a_worker_is_one_more_runner(model, serve, worker):
    model.script(say("Done."), say("Done."))
    with closing(Organisation(server := serve("--no-worker"))) as organisation:
        running = worker()
        assert [each.run()["reply"] for each in (server, organisation.member("ada"))] == ["Done."] * 2
    assert (running.stop(), running.process.returncode) == ("", 0)


@pytest.mark.parametrize("address", ["0.0.0.0", "x" * 70], ids=["every", "none"])
def test_an_address_for_peers_that_is_none_is_refused(postgres, cli, monkeypatch, address):
    monkeypatch.setenv("DESKHAND_PEER_ADDRESS", address)
    assert "DESKHAND_PEER_ADDRESS" in cli("worker", status=2).stderr
