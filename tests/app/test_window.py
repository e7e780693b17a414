"""The app as a window of its own: installing it, opening it too early, faults and updates."""

from playwright.async_api import expect

from tests.app.browsing import assert_accessible
from tests.app.conftest import FLAGS, program
from tests.scripted import say
from tests.serving import TOKEN

GROUND = "getComputedStyle(document.body).backgroundColor"


async def with_profile(browser, server, folder):
    """The usual page is a private one, from which nothing can be installed."""
    context = await browser.chromium.browser_type.launch_persistent_context(
        folder,
        executable_path=program(),
        args=FLAGS,
        base_url=server.url,
        color_scheme="dark",
        locale="en-US",
    )
    await context.pages[0].goto(f"/#code={TOKEN}")
    return context.pages[0]


async def test_chromium_can_install_it_and_with_no_server_it_says_how_to_start_one(server, browser, tmp_path):
    page = await with_profile(browser, server, tmp_path / "profile")
    await page.evaluate("navigator.serviceWorker.ready.then(() => {})")
    chromium = await page.context.new_cdp_session(page)
    assert (await chromium.send("Page.getAppManifest"))["errors"] == []
    assert (await chromium.send("Page.getInstallabilityErrors"))["installabilityErrors"] == []
    await page.reload()
    await expect(page.get_by_role("textbox").first).to_be_visible()

    server.stop()
    await page.goto("/settings")
    await expect(page.get_by_role("heading", name="Deskhand is not running")).to_be_visible()
    await assert_accessible(page)
    kept = await page.evaluate("caches.open('stopped').then(c => c.keys()).then(all => all.map(r => r.url))")
    assert kept and not any("/api/" in url for url in kept)

    server.start()
    await expect(page.get_by_role("navigation", name="Tasks")).to_be_visible()
    assert page.url.endswith("/settings")
    await page.context.close()


async def test_the_chosen_theme_is_there_before_the_app_has_loaded(page):
    await page.evaluate("localStorage.setItem('mantine-color-scheme-value', 'dark')")
    await page.route("**/assets/*.js", lambda route: route.abort())

    await page.reload()

    assert await page.evaluate(GROUND) == "rgb(32, 32, 31)"
    await expect(page.locator("meta[name=theme-color]")).to_have_attribute("content", "#20201f")


async def test_a_fault_in_one_screen_leaves_the_rest_and_an_update_reloads(server, model, page):
    model.script(say("Hello."))
    task = server.run()
    fault = page.get_by_role("heading", name="This could not be shown")
    await page.route(f"**/api/tasks/{task['id']}/status", lambda route: route.fulfill(json={"title": {}}))

    await page.evaluate("path => history.pushState(null, '', path)", f"/tasks/{task['id']}")

    await expect(fault).to_be_visible()
    await expect(page.get_by_role("navigation", name="Tasks")).to_be_visible()
    await assert_accessible(page)
    await page.go_back()
    await expect(fault).to_be_hidden()

    await page.evaluate("document.querySelector('script[type=module]').src = '/assets/of-an-older-build.js'")
    async with page.expect_event("load"):
        await page.evaluate("dispatchEvent(new Event('vite:preloadError'))")
