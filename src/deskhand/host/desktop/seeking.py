"""The one control that a mark stands for, in whichever of a program's windows."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from deskhand.core.errors import DeskhandError, Refused
from deskhand.core.marks import Lost, Mark
from deskhand.documents import ocr
from deskhand.host.desktop import marking
from deskhand.host.desktop.aiming import Target
from deskhand.host.desktop.controls import MOST_CELLS
from deskhand.host.desktop.refs import Referent, Sought

if TYPE_CHECKING:
    from deskhand.host.desktop.hand import Desktops

PATIENCE_SECONDS = 5


async def seek(desktops: "Desktops", sought: Sought) -> Target:
    """It waits for one to show, unless the programs stand still."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while len(found := await candidates(desktops, sought)) != 1:
        seat = desktops.opened(sought.where)
        if not seat or seat.frozen or time.monotonic() > deadline:
            raise Lost(sought.mark, len(found))
        await asyncio.sleep(0.25)
    return found[0]


async def candidates(desktops: "Desktops", sought: Sought) -> list[Target]:
    (seat, windows), mark = await desktops.windows(sought.where), sought.mark
    found: list[Target] = []
    for window in (each for each in windows if each.program == sought.program):
        assert seat
        if window.title.strip() and not _names(mark, marking.title_of(window, None, desktops.site.workspace)):
            continue
        with suppress(Refused):
            target = await desktops.target(seat, window)
            if _names(mark, marking.title_of(window, target.root, desktops.site.workspace)):
                found += await _within(target, mark, await desktops.lit(sought.where))
    return found


def _names(mark: Mark, title: str) -> bool:
    return not mark.inside or marking.same_title(mark.inside[0], title)


async def _within(target: Target, mark: Mark, lit: bool) -> list[Target]:
    if mark.role == "window":
        return [] if mark.name or mark.row else [target]
    paths = marking.matches(target.root, mark) if target.root else []
    if not paths or any("scrolled" in each.states for path in paths for each in path):
        whole = await target.seat.whole(target.window, target.root)
        paths = marking.matches(whole, mark) if whole else []
    if mark.row and any("cut" in each.states for path in paths for each in path):
        raise DeskhandError(
            f"The list has more than {MOST_CELLS:,} cells, so it cannot be told whether {mark} is the only "
            "one. Nothing was done. Narrow the list first."
        )
    if paths or not (mark.role == "text" and mark.name and lit and marking.is_drawn(target.root)):
        return [replace(target, path=path, marked=True) for path in paths]
    if not ocr.installed():
        raise DeskhandError(f"This window's words can be found only by OCR. {ocr.HOW_TO_GET}")
    window, within = target.window, replace(mark, inside=mark.inside[1:])
    return [
        replace(target, spot=Referent(target.seat.where, window.program, window.key, "", text, *box.middle))
        for text, box in ((each.text, each.box) for each in await target.words())
        if within.fits(Mark("text", text))
    ]
