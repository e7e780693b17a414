"""A person in the agent's browser, by the API. `tests/app/test_screen.py` goes through the app."""

import json

from tests.driver import configure, eventually
from tests.scripted import call, say
from tests.shop import act


def test_a_closed_browser_opens_where_it_was_and_a_withheld_site_stays_unsaid(shop, cli, server, model):
    model.script(
        call("browser_open", url=f"{shop.url}/"),
        act("click", 'link "Basket"'),
        call("take_over", reason="Pay"),
        say("Done."),
    )
    task = cli.json("run", "Go", "--access", "full", status=3)["id"]
    configure(f'[[rules]]\ndecision = "deny"\nsite = "{shop.site}"\nonly = "model"')

    assert eventually(lambda: server.get(f"/tasks/{task}/screen")["frame"])["title"] == "Basket"
    click = [{"kind": "pointer", "does": does, "x": 650, "y": 420} for does in ("down", "up")]
    server.post(f"/tasks/{task}/screen", status=204, gestures=click)
    eventually(lambda: shop.posted("/paid"))
    done = server.rested(server.post(f"/tasks/{task}/handback"))

    assert [(step["tool"], step["by"]) for step in done["steps"][3:]] == [("by_hand", "user")]
    told = json.dumps(model.requests[-1]["messages"][-1])
    assert "has handed back" in told
    assert "Pay now" not in told
    assert "Receipt" not in told
