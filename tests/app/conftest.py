"""Real Chromium on the built app."""

import shutil

import pytest
from playwright.async_api import async_playwright, expect

from deskhand.server.pages import BUILT
from tests.app.browsing import Browser

expect.set_options(timeout=30_000)

# Nothing but this computer's own address can be reached, whatever a page or the browser itself asks for.
FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", "--disable-gpu"]
# Each window would spend two seconds on pages for its address bar. The others are Playwright's own choice,
# which this flag replaces.
FLAGS += [
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,"
    "AimEnabled,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch"
]


def program():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert found, "Install Chromium first: scripts/test does."
    return found


@pytest.fixture
def chromium_flags():
    return []


@pytest.fixture
async def browser(chromium_flags):
    assert (BUILT / "index.html").exists(), "Build the app first: scripts/test does."
    async with async_playwright() as playwright:
        browser = Browser(
            await playwright.chromium.launch(executable_path=program(), args=FLAGS + chromium_flags)
        )
        yield browser
        await browser.chromium.close()
    assert browser.crashes == []


@pytest.fixture
async def page(server, browser):
    """The home screen, signed in, at a desktop's width."""
    return await browser.open(server)
