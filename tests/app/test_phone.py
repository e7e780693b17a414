from contextlib import closing
from types import SimpleNamespace

from playwright.async_api import expect

from tests.app.browsing import assert_accessible
from tests.computers.kinds import Device
from tests.driver import home
from tests.pairing import with_tls
from tests.scripted import call, say


async def test_a_phone_is_paired_works_on_a_joined_computer_confirms_and_opens_the_result(
    serve, model, browser, workspace
):
    url = with_tls()
    server = serve()
    for n in range(21):
        (workspace / f"{n}.tmp").write_text("old")
    model.script(
        call("run_command", command="rm *.tmp; echo 'Cleared 21 files' > report.txt"),
        call("deliver", paths=["report.txt"]),
        say("All done."),
    )
    hub = await browser.open(server, "/settings/devices")
    await hub.get_by_role("button", name="Pair a device").click()
    await expect(hub.get_by_role("img", name="QR code for pairing")).to_be_visible()
    code = await hub.get_by_role("dialog").locator("pre").inner_text()

    phone = await browser.open(SimpleNamespace(url=url), f"/#code={code}", phone=True, signed_in=False)
    await expect(hub.get_by_role("dialog")).to_have_count(0)
    with closing(Device(server, workspace, "--certificate", str(home() / "hub.pem"))) as office:
        assert office.launch(url).stdout.readline().startswith("Joined"), office.process.communicate()
        await phone.get_by_role("button", name="Computer:").click()
        await phone.get_by_role("menuitem", name="office").click()
        await phone.get_by_role("textbox").fill("Tidy up")
        await phone.get_by_role("button", name="Send", exact=True).click()
        await phone.get_by_role("button", name="Confirm once").click()
        await expect(phone.get_by_text("All done.")).to_be_visible()
        await phone.get_by_role("button", name="Preview report.txt").click()
        await expect(phone.get_by_role("dialog").get_by_text("Cleared 21 files")).to_be_visible()
        assert [file.name for file in workspace.iterdir()] == ["report.txt"]
        assert server.get(phone.url.removeprefix(url))["binding"]["device"] == "office"

    await phone.keyboard.press("Escape")
    server.stop()
    await expect(phone.get_by_role("alert").filter(has_text="out of reach").first).to_contain_text(
        "Last heard"
    )
    server.start()
    await hub.get_by_role("button", name="Revoke Linux Chrome").click()
    await hub.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    await expect(phone.get_by_role("heading", name="Pair this device")).to_be_visible()
    await assert_accessible(phone)
    await hub.get_by_role("region", name="Revoked").get_by_role("button", name="Actions from").click()
    await expect(hub.get_by_text("Approved a request")).to_be_visible()
