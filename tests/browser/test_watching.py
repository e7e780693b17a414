import io
from base64 import b64decode

from PIL import Image

from tests.driver import eventually
from tests.scripted import call, say

FORM = """<title>Door</title><body style="background: red"><form action=/session onsubmit="fetch('/deleted',
{method: 'POST', body: 'key=' + key.value}); document.body.style.background = 'blue';
out.append('Open'); return false">
<input name=key type=password aria-label=Key
style="position: fixed; left: 0; top: 0; width: 200px; height: 40px">
<button style="margin-top: 60px">Enter</button></form><p id=out>"""


def test_a_person_watches_and_works_the_page_and_what_they_type_is_not_kept(shop, server, model):
    shop.serve("/door", FORM)
    model.script(
        call("browser_open", url=f"{shop.url}/door"), call("take_over", reason="Sign in"), say("Done.")
    )
    task = server.run(access="full")
    screen, numbers = f"/tasks/{task['id']}/screen", [0]

    def shows(band):
        if frame := server.get(screen, after=numbers[-1])["frame"]:
            numbers.append(frame["number"])
            picture = Image.open(io.BytesIO(b64decode(frame["jpeg"])))
            return (
                picture.size == (frame["width"], frame["height"]) and picture.getpixel((600, 400))[band] > 200
            )
        return False

    eventually(lambda: shows(0))
    click = [{"kind": "pointer", "does": does, "x": 50, "y": 20} for does in ("down", "up")]
    keys = [
        *({"kind": "typing", "text": text} for text in ("s", "esame芝麻")),
        {"kind": "keys", "chord": "Enter"},
    ]
    server.post(screen, status=204, gestures=[*click, *keys])
    eventually(lambda: shows(2))
    task = server.rested(server.post(f"/tasks/{task['id']}/handback"))

    assert eventually(lambda: shop.posted("/deleted")) == [{"key": "sesame芝麻"}]
    assert [step["tool"] for step in task["steps"]].count("by_hand") == 3
    assert "Open" in model.heard() and "[hidden]" in model.heard() and "sesame" not in model.heard()
