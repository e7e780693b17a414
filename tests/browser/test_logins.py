import asyncio
import io
import os
import signal
import subprocess
import sys
from base64 import b64decode
from urllib.parse import quote

import psutil
from PIL import Image

from deskhand.host.browser.logins import Logins, stored_key
from deskhand.settings.folders import Folders
from tests.credentials.apis import store
from tests.driver import configure, eventually, home, outcomes
from tests.scripted import Paused, call, parts, say
from tests.shop import PASSWORD, USER, act, page
from tests.sites import Sites

LEAKY = """<table><tr><td>Old <input type=password value=prefilled-77>
<td><input type=password value=4821></table>
<iframe src={0}></iframe><p style="position: fixed; left: 600px; top: 400px; margin: 0">It is {1}</p>
<a href="/reset?to={2}">Reset</a>"""


def deskhand(*arguments, typed=""):
    command = [sys.executable, "-m", "deskhand", *arguments]
    return subprocess.run(command, input=typed, text=True, capture_output=True, check=True).stdout


async def test_a_credential_goes_only_to_its_site_and_no_password_leaves_the_browser(desk, model, shop, cli):
    configure('[models."openai-compatible:scripted"]\nvision = true')
    deskhand("credential", "add", "shop", f"{shop.url}/login", "--user", USER, typed=PASSWORD)
    await store("live", shop.url, "the real one", "login", environment="production")
    other = Sites()
    other.serve("/", "<input aria-label=Foreign type=password value=framed-secret>")
    shop.serve(
        "/leaky", page("Leaky", LEAKY.format(other.url, PASSWORD.replace("&", "&amp;"), quote(PASSWORD)))
    )
    model.script(
        call("browser_open", url=f"{shop.url}/leaky"),
        act("fill", 'textbox "Foreign"', credential="shop"),
        call("browser_read", what="tables"),
        call("browser_read", what="text"),
        call("browser_read", what="screenshot"),
        call("browser_open", url=f"{shop.url}/login"),
        act("fill", 'textbox "User"', credential="shop"),
        act("fill", 'textbox "Password"', credential="shop"),
        act("fill", 'textbox "Password"', credential="live"),
        act("click", 'button "Show"'),
        act("press", 'textbox "Password"', text="Control+v"),
        act("click", 'button "Sign in"', expect="Welcome, ada"),
        say("Done."),
    )
    task = await desk.run(access="full")
    other.close()

    assert [n for n, each in enumerate(outcomes(task), 1) if each != "done"] == [2, 9, 11], "\n".join(
        model.results()
    )
    assert "only, and this field is on" in model.results()[1]
    assert "is for production" in model.results()[8]
    assert "Stored credentials for it: shop" in model.results()[5]
    assert task.steps[-1]["verified"] and shop.posted("/session") == [{"user": USER, "password": PASSWORD}]
    kept = b"".join(f.read_bytes() for f in home().rglob("*") if f.is_file())
    heard = model.heard()
    picture = heard.partition("base64,")[2].partition("'")[0]
    for secret in ("c0rrect", "prefilled-77", "framed-secret"):
        assert secret not in heard and secret.encode() not in kept
    assert ": 4821" not in heard and ",4821" not in heard
    low, high = (
        Image.open(io.BytesIO(b64decode(picture))).convert("L").crop((608, 404, 680, 412)).getextrema()
    )
    assert high - low < 20 and high < 200
    [listed, _] = cli.json("credential", "list")
    assert (listed["name"], listed["site"], listed["user"]) == ("shop", shop.url, USER)
    assert cli.json("browser", "logins") == [{"site": "127.0.0.1"}]


async def test_logins_last_beside_a_crashed_browser_and_are_cleared_under_a_running_one(
    desk, model, shop, cli
):
    waits, goes_on = Paused(say("Never.")), Paused(call("browser_open", url=shop.url))
    signing_in = (
        call("browser_open", url=f"{shop.url}/login"),
        act("fill", 'textbox "User"', text=USER),
        act("fill", 'textbox "Password"', text=PASSWORD),
        act("press", text="Enter", expect="Welcome"),
    )
    parts(
        model,
        {"First": [*signing_in, waits], "Second": [call("browser_open", url=shop.url), goes_on, say(".")]},
    )
    first = cli.start("run", "First", "--access", "full")
    saved = Logins(Folders.find()).saved
    eventually(lambda: waits.reached.is_set() and "theme" in str(saved()))
    assert "theme" not in (home() / "browser/logins.json").read_text()

    # B1: its browser is frozen, so it outlives Deskhand and keeps its profile locked.
    left = psutil.Process(first.pid).children(recursive=True)
    [profile] = (home() / "browser/running").glob("*/profile")
    users_own = subprocess.Popen(
        [sys.executable, "-c", "input()", f"--user-data-dir={profile}-mine"], stdin=-1
    )
    browsers = [each for each in left if f"--user-data-dir={profile}" in each.cmdline()]
    for each in browsers:
        each.suspend()
    for pid in (first.pid, *(each.pid for each in left if each.name().startswith(("node", "MainThread")))):
        os.kill(pid, signal.SIGKILL)
    first.wait()

    second = asyncio.create_task(desk.run("Second", access="full"))
    await asyncio.to_thread(goes_on.reached.wait, 120)
    assert "Welcome, ada" in model.results()[0] and "dark theme" in model.results()[0]
    assert browsers and all(not each.is_running() or each.status() == "zombie" for each in browsers)
    assert not profile.exists() and users_own.poll() is None
    users_own.communicate(b"\n")

    await asyncio.to_thread(cli, "browser", "clear")
    goes_on.released.set()
    await second
    assert "Signed out" in model.results()[1]
    assert saved() == {}


def test_browsers_keep_each_others_logins_and_a_cleared_one_stays_cleared():
    logins = Logins(Folders.find())
    a, b = stored_key("https://a.test", "token"), stored_key("https://www.b.test", "token")
    logins.merge({}, {a: "1"})
    assert logins.merge({}, {b: "2"})[0] == {a: "1", b: "2"}
    assert logins.merge({a: "1"}, {})[0] == {b: "2"}
    logins.clear("b.test")
    assert logins.merge({b: "2"}, {b: "refreshed"})[0] == {}
