"""The public sites here are played by the shop, as this computer's proxy."""

import pytest

from tests.driver import configure, govern, home, outcomes
from tests.scripted import call, say
from tests.shop import act, page
from tests.sites import Sites

LOADING = """<img src=http://cdn.test/logo><img src=http://ads.test/pixel><img src=/moved-pixel>
<iframe src=http://bank.test/></iframe> <p id=out></p>
<a href=/away>Away</a> <button onclick="window.open('http://other.test/popup')">Popup</button>
<form method=post action=http://other.test/form><input type=hidden name=a value=b><button>Next</button></form>
<script>
const tried = (url, options) => fetch(url, options).then(answer => answer.text(), () => '');
const socket = url => new Promise(done => new WebSocket(url).onclose = () => done(''));
Promise.all([tried('http://api.test/data'), tried('/moved-data'), socket('ws://ads.test/'), socket('ws://live.test/')])
  .then(texts => out.textContent = 'Loaded ' + texts.join(''))</script>"""
PRINTING = "<script>if (top == self) window.open().document.body.append('Balance 9,000')</script>"
PRYING = """<p id=out></p><a href={0}/link>Inside</a> <a href=/inward>Moved</a> <a href=file:///nothing>File</a>
<iframe src={0}/frame></iframe>
<script>Promise.allSettled([
  ...{1}.flatMap(url => [fetch(url, {{mode: 'no-cors'}}),
    fetch(url, {{mode: 'no-cors', referrerPolicy: 'no-referrer'}})]),
  ...{1}.map(url => new Promise(done => new WebSocket(url.replace('http', 'ws')).onclose = done)),
]).then(() => out.textContent = 'Tried')</script>"""


@pytest.fixture
def inside():
    served = Sites()
    served.serve("/", "<h1>Intranet</h1>")
    yield served
    served.close()


def rules(*each):
    configure("".join(f'[[rules]]\ndecision = "{decision}"\n{rest}\n' for decision, rest in each))


async def test_a_page_gets_nothing_from_a_host_that_a_central_rule_asks_about(desk, model, shop):
    govern('rules = [{decision = "ask", host = "ads.test"}, {decision = "ask", host = "api.test"}]')
    shop.serve("http://news.test/", page("News", LOADING))
    model.script(call("browser_open", url="http://news.test/"), act("wait", expect="Loaded"), say("Done."))

    await desk.run(access="full")

    hosts = {each.headers["Host"] for each in shop.seen}
    assert "live.test:80" in hosts and not hosts & {"ads.test", "ads.test:80", "api.test"}


async def test_a_site_is_granted_with_what_it_loads_and_another_is_judged_anew(desk, model, shop):
    rules(
        ("allow", 'site = "news.test"'),
        ("deny", 'host = "ads.test"'),
        ("deny", 'site = "bank.test"\nonly = "model"'),
        ("allow", 'site = "bank.test"'),
    )
    shop.serve("http://news.test/", page("News", LOADING))
    shop.serve("http://bank.test/", page("Balance 9,000", PRINTING))
    shop.serve("http://api.test/data", "across", Access_Control_Allow_Origin="*")
    shop.redirect("http://news.test/moved-data", "http://api.test/data")
    shop.redirect("http://news.test/moved-pixel", "http://ads.test/moved")
    shop.redirect("http://news.test/away", "http://other.test/moved")
    shop.serve("http://other.test/form", page("Other", "<a href=http://third.test/>Third</a>"))

    def granting(_):
        rules(("allow", 'site = "other.test"'))
        assert "other.test" not in {each.headers["Host"] for each in shop.seen}
        return call("browser_open", url="http://other.test/form")

    model.script(
        call("browser_open", url="http://ads.test/"),
        call("browser_open", url="http://bank.test/"),
        call("browser_read", what="text"),
        call("browser_open", url="http://news.test/"),
        act("wait", expect="Loaded acrossacross"),
        call("browser_read", what="text"),
        act("click", 'link "Away"'),
        act("click", 'button "Popup"'),
        act("click", 'button "Next"'),
        granting,
        act("click", 'link "Third"'),
    )
    task = await desk.run()

    results = model.results()
    assert outcomes(task) == ["denied", *["done"] * 9, None], "\n".join(results)
    assert "9,000" not in model.heard() and "keeps this frame from models" in results[4]
    assert all("leads on to other.test" in each and "; 3 " not in each for each in results[6:9]), results[6:9]
    assert [(each["kind"], each["name"]) for each in task.waiting["effects"]] == [
        ("handle", "other.test"),
        ("view", "third.test"),
    ]
    hosts = {each.headers["Host"] for each in shop.seen}
    assert hosts == {"news.test", "bank.test", "cdn.test", "api.test", "live.test:80", "other.test"}
    assert shop.posted("http://other.test/form") == [{"a": "b"}]
    marked = {each.headers["Host"] for each in shop.seen if each.headers["X-Automation-Source"]}
    assert marked == {"news.test", "bank.test", "other.test"}


async def test_a_public_page_reaches_no_private_address_and_nothing_reaches_deskhand(
    desk, model, shop, inside
):
    own = Sites()
    (home() / "run").mkdir()
    (home() / "run/server").write_text(own.url)
    spellings = ("127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]", "app.inside.test")
    to_inside, to_own = ([f"http://{host}:{each.port}/" for host in spellings] for each in (inside, own))
    shop.serve("http://news.test/", page("News", PRYING.format(inside.url, to_inside)))
    shop.redirect("http://news.test/inward", inside.url)
    shop.serve("/local", page("Local", PRYING.format(own.url, [*to_own, f"{inside.url}/neighbour"])))
    shop.redirect("/inward", own.url)
    configure('[[rules]]\ndecision = "allow"\nhost = "*"')
    trying = (act("wait", expect="Tried"), act("click", 'link "Inside"'), act("click", 'link "Moved"'))
    model.script(
        call("browser_open", url="http://news.test/"),
        *trying,
        act("click", 'link "File"'),
        call("browser_open", url=to_inside[-1]),
        call("browser_open", url=f"{shop.url}/local"),
        *trying,
        *(call("browser_open", url=url) for url in (*to_own, "file:///nothing", "chrome://version")),
        say("Done."),
    )
    task = await desk.run(access="full")
    own.close()

    results = model.results()
    assert outcomes(task)[:10] == [*["done"] * 5, "failed", *["done"] * 4], "\n".join(results)
    assert "done" not in outcomes(task)[10:]
    assert all("private address" in each for each in results[2:4])
    assert "Page: News" in results[4]
    assert all("Deskhand's own address" in each for each in results[8:15]), results[8:15]
    assert (set(inside.targets()), own.seen) == ({"/neighbour"}, [])


async def test_the_central_lists_bound_pages_and_what_they_load(desk, model, shop):
    govern("""only = {sites = ["news.test"], hosts = ["news.test", "cdn.test", "other.test", "asks.test"]}
        rules = [{decision = "ask", host = "asks.test"}]""")
    pictures = "".join(f"<img src=http://{name}.test/logo>" for name in ("cdn", "ads", "asks"))
    shop.serve("http://news.test/", page("News", f"{pictures}<a href=/away>Away</a>"))
    shop.redirect("http://news.test/away", "http://other.test/")
    opens = (call("browser_open", url=f"http://{x}") for x in ("other.test", "news.test", "news.test/away"))
    model.script(*opens, say("Done."))

    assert outcomes(await desk.run(access="full"))[:2] == ["denied", "done"]
    assert "only.sites@" in model.results()[2]
    assert {each.split("/")[2] for each in shop.targets()} <= {"news.test", "cdn.test"}
