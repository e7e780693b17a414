import base64
import hashlib
import json

from tests import forking
from tests.browser.conftest import shop  # noqa: F401
from tests.driver import configure, home, outcomes
from tests.scripted import call, say
from tests.shop import page


def test_what_a_screen_showed_reaches_the_model_and_is_stored_only_on_the_device(
    shop,  # noqa: F811
    lend,
    cli,
    model,
    tmp_path,
    monkeypatch,
):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    configure('[models."openai-compatible:scripted"]\nvision = true')
    shop.serve("/pay", page("Payroll", "<p>Ann earns 4711 quatloos</p>"))
    device = lend("--access", "full").start()
    model.script(
        call("browser_open", url=f"{shop.url}/pay"),
        call("browser_read", what="screenshot"),
        say("Seen."),
        say("Still."),
    )

    task = cli.json("run", "Look", "--computer", "office", "--access", "full")
    cli("run", "Again", "--task", task["id"])

    assert outcomes(task) == ["done", "done"]
    earlier, later = (request["messages"] for request in model.requests[-2:])
    assert "4711 quatloos" in json.dumps(earlier) and later[: len(earlier)] == earlier
    export = ["device", "export", task["id"], tmp_path / "out"]
    assert (
        "their index"
        in forking.start(export, tmp_path, variables={"DESKHAND_HOME": str(device.home)}).communicate(60)[0]
    )
    [picture] = (file.read_bytes() for file in (tmp_path / "out").glob("*.jpg"))
    assert base64.b64encode(picture).decode() in json.dumps(earlier)
    assert any("4711 quatloos" in file.read_text() for file in (tmp_path / "out").glob("*.txt"))
    record = cli("audit", "export", task["id"]).stdout
    assert hashlib.sha256(picture).hexdigest() in record
    stored = record.encode() + b"".join(file.read_bytes() for file in home().rglob("*") if file.is_file())
    assert b"quatloos" not in stored and base64.b64encode(picture)[999:1099] not in stored
