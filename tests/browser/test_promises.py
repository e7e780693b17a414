import asyncio

from deskhand.core.scenes import Pointer
from deskhand.desk import takeover
from deskhand.desk.record import captures
from tests.desktops import sitting
from tests.driver import configure, eventually, outcomes
from tests.scripted import call, say
from tests.shop import act, page

PAGE = """<form action=/paid method=post><p>Total: ¥120</p><button accesskey=p>Pay</button>
<button formaction=/claimed>Archive</button></form><button>Delete draft</button>"""
CORNER = "style='position: fixed; left: 0; top: 200px; width: 300px; height: 200px'"
FRAMED = f"<a href=/drop?n=1>Remove it</a><iframe src=http://bank.example/ {CORNER}></iframe>"


async def test_a_yes_covers_one_deed_as_shown_and_a_withheld_frame_stays_unsaid(shop, desk, model, workspace):
    configure(
        '[[rules]]\ndecision = "ask"\ncontrol = "Archive"\n'
        '[[rules]]\ndecision = "deny"\nsite = "bank.example"\nonly = "model"'
    )
    shop.serve("/page", page("Page", PAGE))
    shop.serve("/asks", page("Asks", "<script>confirm('Delete everything?')</script>"))
    shop.serve("http://shop.example/", page("Framed", FRAMED))
    shop.serve("http://shop.example/drop", page("Dropped", "<button>Delete more</button>"))
    shop.serve("http://bank.example/", "<button style='width: 250px; height: 150px'>Balance 98765</button>")
    model.script(
        call("browser_open", url=f"{shop.url}/page"),
        act("press", 'button "Delete draft"', text="Alt+p"),
        act("click", 'button "Archive"'),
        act("click", 'button "Delete draft"'),
        call("browser_open", url=f"{shop.url}/asks"),
        act("accept"),
        call("browser_open", url="http://shop.example/"),
        call("take_over", reason="Look"),
        act("click", 'link "Remove it"'),
        act("click", 'button "Delete more"'),
        say("Done."),
    )
    async with sitting(workspace, access="full") as at:
        assert (await at.go_on()).effects[0].control == "Pay"
        assert "Total: ¥120" in (await at.deny()).preview
        await at.deny()
        assert (await at.approve()).effects[0].control == "Delete everything?"
        await at.deny()

        await asyncio.to_thread(eventually, lambda: "http://bank.example/" in shop.targets())
        while "98765" not in (scene := at.task.last_scene).deed:  # The frame may still be loading.
            assert len(at.task.steps) < 100
            await takeover.follow(at.desk, at.log, [Pointer(does, 90, 290) for does in ("down", "up")])
        assert "Framed" in (await captures.capture(at.desk, at.task, scene.snapshot)).text
        await takeover.hand_back(at.desk, at.log)
        await at.go_on()
        await at.approve()

    assert outcomes(await desk.approve(at.task))[-1] == "failed" and "not loaded again" in model.results()[-1]
    assert shop.targets().count("http://shop.example/drop?n=1") == 1 and "98765" not in model.heard()
