"""What the central rules keep out of a chat."""

from tests.driver import eventually, govern
from tests.scripted import call, say


def test_a_chat_gets_no_file_and_then_is_closed(chat, model):
    govern("downloads = false")
    model.script(
        call("write_file", path="a.txt", content="7"), call("deliver", paths=["a.txt"]), say("Here.")
    )
    chat.ask("Add it up", "lets no file be taken away")
    assert not any(each.file for each in chat.vendor.shown)

    govern('only.connectors = ["slack from builtin"]')
    model.script(say("Done in the app."))
    chat.server.run()

    eventually(lambda: "does not allow telegram" in chat.channel()["problem"])
    assert not any("Done in the app." in each.text for each in chat.vendor.shown)
    keys = {"secrets": chat.vendor.secrets, "address": chat.vendor.address}
    assert "only.connectors@" in chat.server.call("PUT", chat.path, 409, json=keys)["detail"]
