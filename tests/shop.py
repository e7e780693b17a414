"""A small site on loopback for the browser to work in: login, table, form, download, payment.

`Shop` is also an HTTP proxy that plays public sites (see `Sites`), so a test can have a page at any name.
"""

import re
from urllib.parse import parse_qsl

from tests.scripted import call
from tests.sites import Sites

USER, PASSWORD = "ada", "c0rrect h&rse"
STATEMENT = "order,amount\n1,120\n"
_NAVIGATION = """<nav><a href=/orders>Orders</a> <a href=/claim>New claim</a> <a href=/checkout>Basket</a>
<a href=/statement.csv>Statement</a></nav>"""
_LOGIN = """<form method=post action=/session><label>User <input name=user></label>
<label>Password <input name=password type=password></label>
<button type=button onclick="password.type = 'text'">Show</button> <button>Sign in</button></form>"""
_CLAIM = """<form method=post action=/claimed enctype=multipart/form-data>
<label>Purpose <input name=purpose></label>
<label>Kind <select name=kind><option>Travel<option>Meals</select></label>
<label><input type=checkbox name=urgent> Urgent</label> <label>Receipt <input type=file name=receipt></label>
<button>Save draft</button></form>"""
_CHECKOUT = """<form method=post action=/paid><p>Total: ¥120</p><label>Payee <input name=payee></label>
<input type=hidden name=csrf value={token}>
<button style="position: fixed; left: 600px; top: 400px; width: 100px; height: 40px"><b>Pay now</b></button>
</form>"""
_SIGNED_IN = """<script>document.cookie = 'session=open'; localStorage.theme = 'dark theme';
location = '/'</script>"""
_ROW = "<tr><td>{n}<td>Customer {n}<td>{amount}.00<td><button onclick='drop({n}, this)'>Delete</button>"
_DROP = """<script>async function drop(n, button) { if (!confirm(`Delete order ${n}?`)) return;
await fetch('/deleted', {method: 'POST', body: `order=${n}`}); button.closest('tr').remove() }</script>"""


def page(title, body):
    return f"<!doctype html><meta charset=utf-8><title>{title}</title>{_NAVIGATION}<h1>{title}</h1>{body}"


def orders(rows):
    body = "".join(_ROW.format(n=n, amount=n * 7) for n in range(1, rows + 1))
    return page(
        "Orders", f"<table><tr><th>No.<th>Customer<th>Amount<th>{body}</table><a href=/>Home</a>{_DROP}"
    )


class Shop(Sites):
    def __init__(self):
        super().__init__()
        self.site = f"127.0.0.1:{self.port}"
        self.serve("/", self._home)
        self.serve("/login", page("Sign in", _LOGIN))
        self.serve("/session", self._sign_in)
        self.serve("/orders", orders(3))
        self.serve("/orders/all", orders(1000))
        self.serve("/deleted")
        self.serve("/claim", page("New claim", _CLAIM))
        self.serve("/claimed", page("Claim 7 is saved", ""))
        self.serve("/checkout", lambda: page("Basket", _CHECKOUT.format(token=len(self.seen))))
        self.serve("/paid", page("Thank you", "<p>Receipt 42</p>"))
        self.serve("/statement.csv", STATEMENT, "text/csv", Content_Disposition="attachment")

    def posted(self, target):
        """The fields of each form that was sent there."""
        return [dict(parse_qsl(each.body.decode())) for each in self.seen if each.target == target]

    def _home(self):
        asked = next(each for each in reversed(self.seen) if each.target == "/")
        if "session=open" in asked.headers.get("Cookie", ""):
            return page(f"Welcome, {USER}", "<p id=kept></p><script>kept.append(localStorage.theme)</script>")
        return page("Signed out", "<a href=/login>Sign in</a>")

    def _sign_in(self):
        if self.posted("/session")[-1] != {"user": USER, "password": PASSWORD}:
            return page("Wrong password", _LOGIN)
        return _SIGNED_IN


def ref_in(text, control):
    """`control` is the start of its line, such as `button "Pay now"`."""
    found = re.findall(rf"{re.escape(control)}[^\n]*?\[ref=(\w+)\]", text)
    assert found, f"{control} is not in:\n{text}"
    return found[0]


def act(action, control=None, **arguments):
    """A reply of the scripted model, with the control's ref as the latest result that has it gives it."""

    def reply(request):
        results = [each["content"] for each in request["messages"] if each["role"] == "tool"]
        text = next((each for each in reversed(results) if control and control in each), results[-1])
        return call(
            "browser_act", action=action, **{"ref": ref_in(text, control)} if control else {}, **arguments
        )

    return reply
