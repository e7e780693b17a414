"""An account's computers, phones and chats come to its desk, and an administrator sees them all."""

from contextlib import closing

from tests.channels.chatting import Chatting
from tests.channels.vendors.telegram import Telegram
from tests.computers.kinds import Device
from tests.driver import eventually, home, outcomes
from tests.members import Organisation
from tests.pairing import Paired
from tests.scripted import call, say


def test_each_reaches_only_its_owners_desk_until_an_administrator_revokes_it(
    organisation, ada, model, outside
):
    admin, auditor = organisation.member("ines", "administrator"), organisation.member("otto", "auditor")
    with closing(Telegram()) as telegram, closing(Device(organisation.server, outside)) as office:
        chat = Chatting(telegram, lambda: ada, outside, f'[members]\nhosts = ["{telegram.address[7:]}"]')
        phone, office.code = Paired(ada, name="Pixel"), ada.post("/computers/invitations")["code"]
        office.start()
        chat.set_up().pair("ann")

        model.script(call("write_file", path="a.txt", content="1"), say("There."))
        assert outcomes(phone.run(workspace="office:")) == ["done"] and (outside / "a.txt").exists()
        model.script(call("write_file", path="b.txt", content="2"), say("Here."))
        chat.ask("Write it", "Here.")
        assert (ada.workspace / "b.txt").exists() and len(ada.get("/tasks")["tasks"]) == 2
        for other in (organisation.server, admin):
            assert not (other.get("/tasks")["tasks"] or other.get("/computers")["computers"])
            other.post("/tasks", prompt="Go", computer="office", status=404)

        label = f'[environments.production]\ncomputers = ["{ada.get("/computers")["computers"][0]["id"]}"]'
        (home() / "policy.toml").write_text(label)
        listed = auditor.get("/organisation/devices")
        assert [(x["owner"], x["name"], x["kind"], x["environment"], bool(x["heard"])) for x in listed] == [
            ("ada", "office", "joined", "production", True),
            ("ada", "Pixel", "phone", "", True),
            ("ada", "telegram:ann", "chat", "", False),
        ]
        ada.get("/organisation/devices", status=403)
        for device in listed:
            auditor.call("DELETE", path := f"/organisation/devices/{ada.account.id}/{device['id']}", 403)
            admin.call("DELETE", path, 204)
            admin.call("DELETE", path, 404)

        phone.get("/tasks", status=401)
        eventually(lambda: office.process.poll() is not None)
        assert "revoked" in office.process.stderr.read()
        assert all(each["revoked"] for each in admin.get("/organisation/devices"))


def test_a_member_has_containers_within_the_operators_limits_and_no_ssh(podman, model, serve, monkeypatch):
    (hosts := home() / "ssh_config").write_text("Host build\n  HostName 127.0.0.1\n  ProxyCommand false\n")
    monkeypatch.setenv("DESKHAND_SSH_CONFIG", str(hosts))
    podman.configure(more="[members]\ncontainers = 1")
    with closing(Organisation(serve())) as organisation:
        ada = organisation.member("ada")
        assert organisation.server.get("/computers")["ssh_hosts"] == ["build"]
        assert not ada.get("/computers")["cloud_hosts"]
        ada.post("/tasks", prompt="Go", computer="build", status=404)
        for beyond in ({"host": "build"}, {"memory": 0}, {"processes": 100_000}):
            ada.post("/computers/cloud", name="box", status=409, **beyond)

        ada.post("/computers/cloud", name="box", throwaway=True)
        assert "most cloud computers" in ada.post("/computers/cloud", name="more", status=409)["detail"]
        model.script(
            call("write_file", path="a.txt", content="1"), call("deliver", paths=["a.txt"]), say("Done.")
        )
        task = ada.run(workspace="box:")

        eventually(lambda: not podman.containers())
        assert (ada.workspace / "box" / task["id"] / "a.txt").read_text() == "1"
        assert ada.http.get(f"/tasks/{task['id']}/file/content", params={"path": "a.txt"}).content == b"1"
