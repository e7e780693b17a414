from deskhand.channels.offered import CHANNELS
from deskhand.core.procedures import Parameter
from deskhand.desk.desk import Desk
from tests.channels.chatting import Lean
from tests.recorded import install, step


def test_a_chat_replays_a_skill_with_no_model_and_gets_each_report(telegram, workspace, monkeypatch):
    monkeypatch.setattr(Desk, "channels", {each.name: each for each in CHANNELS})
    note = step("write_file", path="{name}.txt", content="x")
    install("note", note, paths=["*.txt"], parameters=(Parameter("name"),))
    (workspace / "names.csv").write_text("name\nAnn\nBo\nC/y\n")
    chat = Lean(telegram, workspace)
    try:
        chat.set_up().pair("ann")
        chat.ask("/note name=Ann", "1 item: 1 done")
        chat.ask("/note @names.csv", "1 out of scope, 1 done, 1 skipped")
    finally:
        chat.stop()

    assert sorted(file.name for file in workspace.glob("*.txt")) == ["Ann.txt", "Bo.txt"]
