"""A page, or a part of it, as a snapshot, text, tables or a screenshot."""

import asyncio
import csv
import io
import json
import os

from deskhand.core import tokens
from deskhand.core.errors import DeskhandError, Refused
from deskhand.core.orders import ReadTab, Report
from deskhand.core.pages import Move
from deskhand.core.wording import counted
from deskhand.host import writing
from deskhand.host.browser import aiming, paging, telling
from deskhand.host.browser.aiming import Spot
from deskhand.host.browser.browser import Browser
from deskhand.host.browser.chromium import HEIGHT, WIDTH

_MOST_TABLES = 20


async def read(browser: Browser, action: ReadTab, step: int, said: list[str]) -> Report:
    if action.mark:
        await browser.target(Move("wait", mark=action.mark))
        said = [*said, f"The control {action.mark} is there."]
    outline, tab = await browser.see(), browser.tabs.active
    body, picture = "", b""
    if telling.unseen(tab, browser.traffic):
        pass
    elif action.what == "snapshot" and action.find:
        body = paging.matching(outline, action.tokens // 2, action.find, action.ref, action.offset or 1)
    elif action.what == "snapshot" and action.offset:
        body = paging.stretch(outline, action.tokens // 2, action.offset)
    elif action.what == "snapshot":
        body = telling.first_look(outline, action.tokens, action.ref)
    elif tab.dialog:
        raise DeskhandError("A dialog is open. First answer it with `accept` or `dismiss`.")
    elif action.what == "screenshot":
        if browser.withheld_frames(tab):
            raise Refused("A rule keeps a frame of this page from models, so there is no screenshot of it.")
        picture = await browser.screenshot()
        body = f"The screenshot is {WIDTH}×{HEIGHT}. A point in it can be a `ref`, such as 640,400."
    else:
        extracting = _text(browser, action) if action.what == "text" else _tables(browser, action, step)
        body = await browser.tabs.unless_dialog(tab, extracting) or "(There is none.)"
    return await browser.report(said, body, browser.scene(f"read {action.what}"), picture)


async def _parts(browser: Browser, action: ReadTab) -> list[Spot]:
    tab = browser.tabs.active
    if action.ref or action.mark:
        spots = [await browser.locate(tab, action.ref, action.mark)]
    else:
        spots = [spot for frame in tab.page.frames if frame.url for spot in await aiming.whole(frame)]
    return [s for s in spots if not browser.traffic.policy.withholding("site", aiming.site_of(s.frame))]


async def _text(browser: Browser, action: ReadTab) -> str:
    """Whole: the gate pages what is too long."""
    texts = [str(await spot.run("text") or "") for spot in await _parts(browser, action)]
    return "\n\n".join(filter(None, map(str.strip, texts)))


async def _tables(browser: Browser, action: ReadTab, step: int) -> str:
    grids = [json.loads(each) for spot in await _parts(browser, action) for each in await spot.run("tables")]
    grids = [grid for grid in grids if grid]
    room = action.tokens // 3 // max(min(len(grids), _MOST_TABLES), 1)
    shown = []
    for n, grid in enumerate(grids[:_MOST_TABLES], 1):
        rows = [[browser.secrets.hide(cell or "") for cell in row] for row in grid]
        csv.writer(whole := io.StringIO(), lineterminator="\n").writerows(rows)
        name, text = f"table-{step}-{n}.csv", whole.getvalue()
        path, data = os.path.join(browser.site.scratch, name), text.encode("utf-8", "replace")
        await asyncio.to_thread(writing.save, browser.site, path, name, data)
        if tokens.estimate(text) > room:
            text = tokens.head(text, min(room, 300)).rpartition("\n")[0] + "\n…"
        shown.append(f"Table {n}, {counted(len(rows), 'row')}, whole in $TMPDIR/{name}:\n{text.rstrip()}")
    more = [f"There are {len(grids)} tables. Give the `ref` of another."] * (len(grids) > _MOST_TABLES)
    return "\n\n".join([*shown, *more])
