from tests.driver import configure, outcomes
from tests.scripted import call, say, together
from tests.shop import act, page, ref_in

WAYS = """<form action=/paid method=post><label>Sum <input name=sum></label><button>立即 支付</button></form>
<div><textarea aria-label=Message></textarea><button>发送</button></div>
<table><tr><td style="width: 300px; text-align: center"><button aria-label=More>Delete</button></table>
<button title=×><i class=icon-delete></i></button>
<div role=dialog aria-label=Question>Remove this member?<button>OK</button></div>
<select aria-label=Action><option>Choose<option>Approve all</select>
<button onclick="confirm('Really delete it all?')">Tidy</button> <button>Post to ledger</button>
<button>Archive</button> <a href=/orders>How we decided to delete our old billing system</a>
<button style="position: fixed; left: 600px; top: 400px; width: 100px; height: 40px"><b>Buy</b></button>"""


def test_a_weighty_control_is_confirmed_however_it_is_reached(shop, server, model):
    configure(
        '[[rules]]\ndecision = "allow"\ncontrol = "Post to *"\n'
        f'[[rules]]\ndecision = "ask"\ncontrol = "{shop.site}/archive"'
    )
    shop.serve("/ways", page("Ways", WAYS))
    refused = [
        (act("press", text="NumpadEnter"), "立即 支付", "pays"),
        (act("press", 'textbox "Sum"', text="Enter"), "立即 支付", "pays"),
        (act("press", 'button "立即 支付"', text=" "), "立即 支付", "pays"),
        (act("press", 'textbox "Message"', text="Control+Enter"), "发送", "sends"),
        (act("click", "- row"), "More", "deletes"),
        (act("click", 'button "×"'), "×", "deletes"),
        (act("click", 'button "OK"'), "OK", "deletes"),
        (act("select", 'combobox "Action"', text="Approve all"), "Action", "approves"),
        (act("click", ref="650,420"), "Buy", "pays"),
        (act("click", 'button "Archive"'), "Archive", None),
    ]
    model.script(
        call("browser_open", url=f"{shop.url}/ways"),
        act("fill", 'textbox "Sum"', text="5"),
        *(reply for reply, *_ in refused),
        act("click", 'button "Tidy"'),
        act("accept"),
        act("dismiss"),
        act("press", "- heading", text="Enter"),
        act("click", 'button "Post to ledger"'),
        act("click", 'link "How we'),
        act("click", 'button "Delete"'),
        act("accept"),
        say("Done."),
    )
    task = server.run(access="full")
    path = f"/tasks/{task['id']}"

    for _, control, weight in [*refused, (None, "Really delete it all?", "deletes")]:
        [effect] = task["waiting"]["effects"]
        assert (effect["control"], effect["weight"], task["waiting"]["high_risk"]) == (control, weight, True)
        task = server.rested(server.post(f"{path}/deny"))
    assert "1 Customer 1 7.00" in task["waiting"]["preview"]
    task = server.rested(server.post(f"{path}/approve"))

    assert outcomes(task)[-6:] == ["done", "failed", "done", "done", "done", "done"], model.results()[-6:]
    assert (shop.posted("/deleted"), shop.posted("/paid")) == ([{"order": "1"}], [])


async def test_a_confirmed_form_is_found_again_by_another_process_and_never_with_other_contents(
    desk, model, shop
):
    def fill_and_pay(request):
        snapshot = request["messages"][-1]["content"]
        return together(
            call("browser_act", action="fill", ref=ref_in(snapshot, 'textbox "Payee"'), text="Acme"),
            call("browser_act", action="click", ref=ref_in(snapshot, 'button "Pay now"'), expect="Receipt"),
        )

    paying = (call("browser_open", url=f"{shop.url}/checkout"), fill_and_pay)
    model.script(*paying, *paying, say("Done."))

    task = await desk.run(access="full")
    assert "Total: ¥120" in task.waiting["preview"] and "Payee: Acme" in task.waiting["preview"]
    assert shop.posted("/paid") == []

    task = await desk.approve(task)
    assert [form["payee"] for form in shop.posted("/paid")] == ["Acme"]
    assert task.steps[2]["verified"] == "the page shows “Receipt”"

    shop.serve("/checkout", shop.pages["/checkout"][2]().replace("¥120", "¥920"))
    task = await desk.approve(task)
    assert outcomes(task)[-1] == "failed" and "no longer what was checked" in model.results()[-1]
    assert len(shop.posted("/paid")) == 1
