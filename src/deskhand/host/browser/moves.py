"""Making one move on a page."""

import asyncio
import mimetypes
import os
import re

from playwright.async_api import Error, FilePayload, Page

from deskhand.core.errors import DeskhandError
from deskhand.core.pages import Move
from deskhand.host.browser.aiming import Spot, Target
from deskhand.host.existing import existing
from deskhand.host.site import Site

# Playwright cannot be made to give an action up, so a stop waits for this.
PATIENCE_MS = 10_000
LARGEST_UPLOAD = 50 * 10**6
_WHY_NOT = {
    "intercepts pointer events": "Something covers it, such as a dialog or a banner. Close that first.",
    "not enabled": "It is disabled.",
    "not editable": "It cannot be edited.",
    "not visible": "It is not visible.",
    "not stable": "It keeps moving.",
    "detached|not attached": "It has left the page.",
}


async def make(page: Page, move: Move, target: Target, text: str, file: FilePayload | None) -> None:
    """`text` is the move's own, or what its credential stands for."""
    assert target.spot
    element = target.spot.element
    match move.action:
        case "click" | "download" | "double_click":
            await _click(page, target.spot, 1 + (move.action == "double_click"))
        case "fill":
            await _fill(target.spot, text, secret=bool(move.credential))
        case "type":
            await element.type(text)
        case "select":
            await element.select_option(label=target.found["option"])
        case "check" | "uncheck":
            await element.set_checked(move.action == "check", position=target.spot.foothold)
        case "press":
            await element.press(text)
        case "upload" if file and target.found["file"]:
            await element.set_input_files(file)
        case "upload" if file:
            async with page.expect_file_chooser() as opened:
                await _click(page, target.spot, 1)
            await (await opened.value).set_files(file)


async def hover(page: Page, spot: Spot) -> None:
    await (page.mouse.move(*spot.point) if spot.point else spot.element.hover())


async def _fill(spot: Spot, text: str, *, secret: bool) -> None:
    """Playwright types at the page's focus, which another site's frame could take in the instant before."""
    if text and "\n" not in text and await spot.run("enter", text):
        return
    if secret:
        raise DeskhandError("That is no text field that takes input now, so nothing was filled in.")
    await spot.element.fill(text)


async def _click(page: Page, spot: Spot, clicks: int) -> None:
    if spot.point:
        await page.mouse.click(*spot.point, click_count=clicks)
    else:
        await spot.element.click(click_count=clicks, position=spot.foothold)


async def payload(site: Site, path: str) -> FilePayload:
    """Read here, so that no link can be put in the file's place before Chromium gets to it."""

    def read() -> bytes:
        with existing(site, path) as file:
            return file.read(LARGEST_UPLOAD + 1)

    if len(content := await asyncio.to_thread(read)) > LARGEST_UPLOAD:
        raise DeskhandError(
            f"{site.shown(path)} is over {LARGEST_UPLOAD // 10**6} MB, the most for an upload."
        )
    kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
    return {"name": os.path.basename(path), "mimeType": kind, "buffer": content}


def was_made(error: Error) -> bool:
    """Only the wait for the page that it leads to ran out, or the move closed its own tab."""
    closed = "has been closed" in error.message and re.search("performing|\\.press", error.message)
    return bool(closed or re.search("action done|waiting for scheduled navigations", error.message))


def explained(error: Error) -> str:
    """Without Playwright's log, which quotes the page's markup and what was typed."""
    first = re.sub(r"^\w+\.\w+: (Error: )?", "", error.message.splitlines()[0])
    if "filechooser" in first:
        return "It was clicked, and asked for no file."
    if first.startswith("Timeout"):
        return next(
            (why for sign, why in _WHY_NOT.items() if re.search(sign, error.message)), "It took too long."
        )
    if "ERR_CACHE_MISS" in first:
        return "That page was the answer to a form, which is not sent again."
    if found := re.match(r"net::(\w+)", first):
        return f"The site could not be reached ({found[1]})."
    return first.rstrip(".") + "."
