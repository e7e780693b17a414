"""Watching the agent's browser in the app, and taking it over."""

import json

from playwright.async_api import expect

from tests.app.browsing import assert_accessible
from tests.browser.conftest import shop  # noqa: F401
from tests.driver import home
from tests.scripted import Paused, call, say
from tests.shop import PASSWORD, USER, act, page

LOGIN = """<form method=post action=/session><label>Password <input name=password type=password></label>
<input name=user aria-label=User style="position: fixed; left: 500px; top: 300px; width: 200px; height: 60px">
<button>Sign in</button></form>"""


async def test_a_person_signs_in_for_the_agent_and_later_sends_it_back(shop, server, model, browser):  # noqa: F811
    shop.serve("/login", page("Sign in", LOGIN))
    thinking = Paused(say("Never said."))
    model.script(
        call("browser_open", url=f"{shop.url}/login"),
        call("take_over", reason="Please sign in"),
        act("click", 'link "New claim"'),
        act("click", 'button "Save draft"'),
        thinking,
        say("Done."),
    )
    task = server.run("Claim it", access="full")["id"]
    app = await browser.open(server, f"/tasks/{task}")
    screen = app.get_by_role("complementary", name="Screen")
    await expect(app.get_by_role("group", name="It asks you to take over")).to_contain_text("Please sign in")
    await expect(screen.get_by_role("status")).to_have_text("You have the mouse and keyboard")
    await assert_accessible(app)

    picture = screen.get_by_role("img", name="What the task's screen shows")
    scale = await picture.evaluate("img => img.clientWidth / img.naturalWidth")
    await picture.click(position={"x": 600 * scale, "y": 330 * scale})
    await app.keyboard.type(USER)
    await app.keyboard.press("Shift+Tab")
    await app.keyboard.insert_text(PASSWORD)
    await app.keyboard.press("Enter")
    await expect(screen.get_by_role("heading")).to_have_text(f"Welcome, {USER}")
    await screen.get_by_role("button", name="Hand back").click()

    await expect(screen.get_by_role("heading")).to_have_text("Claim 7 is saved")
    await expect(app.get_by_text("Waiting for the model")).to_be_visible()
    assert all(part in model.results()[1] for part in (f"Welcome, {USER}", 'click textbox "User"'))
    refused = server.http.post(f"/tasks/{task}/screen", json={"gestures": [{"chord": "Enter"}]})
    assert "is not taken over" in refused.text

    await screen.get_by_role("button", name="Take over").click()
    await screen.get_by_label("Go on from").select_option("checkpoint")
    await expect(screen).to_contain_text(f"This will not be undone{shop.site}")
    await screen.get_by_role("button", name="Hand back").click()
    await expect(app.get_by_text("Done.")).to_be_visible()
    await expect(screen.get_by_role("heading")).to_have_text("New claim")

    told = model.requests[-1]["messages"][-1]["content"]
    assert 'do not repeat them: click button "Save draft"' in told
    assert 'textbox "Purpose"' in told
    assert len(shop.posted("/claimed")) == 1
    steps = server.get(f"/tasks/{task}")["steps"]
    assert {step["tool"] for step in steps if step["by"] == "user"} == {"by_hand"}
    assert "c0rrect" not in json.dumps(model.requests)
    written = (file for file in home().rglob("*") if file.is_file() and "browser" not in file.parts)
    assert [file for file in written if b"c0rrect" in file.read_bytes()] == []
